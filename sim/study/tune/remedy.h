/* A row of the tables of remedies, and the fixes that it becomes for one set-up. */
#ifndef GP_SIM_STUDY_TUNE_REMEDY_H
#define GP_SIM_STUDY_TUNE_REMEDY_H

#include "sim/study/prediction/prediction.h"

enum { GP_MAX_FIXES = 40 };
enum { GP_LARGEST_MRRS = 4096, GP_SMALL_MESSAGE_BYTES = 8192, GP_POST_BATCH = 16 };

/* GP_IF_ALLOWED is a setting too, but one that the application or the chipset may not allow. */
typedef enum gp_fix_need { GP_SETTING_ONLY, GP_IF_ALLOWED, GP_REPAIR, GP_NEW_HARDWARE } gp_fix_need;

/* A remedy for one set-up. `changes`, after the user's own settings, reproduce `value`. */
typedef struct gp_fix {
    gp_settings changes;
    gp_setting setting; /* the chief one of them */
    int end;            /* GP_NEAR, GP_PEER, or GP_ENDS for a change at each */
    gp_fix_need needs;
    const char *title, *how; /* the row's; sim/present/text/fixes.c fills in each {name} */
    const char *caveat;      /* stands for {caveat}; or NULL */

    /* Once it is simulated: */
    bool is_combined;          /* it has several changes */
    gp_settings parts_assumed; /* those that the user left open, and that follow the changes */
    bool rests_on_guess;       /* of the buffer of a switch among them */
    double value[GP_METRICS];
    double gain; /* in speed, by the benchmark's own metric: 0.25 is a quarter more */
    gp_bottleneck bottleneck;
} gp_fix;

/* Firmware may withhold its gain; more queue pairs are surer. */
static inline bool gp_fix_is_doubtful(const gp_fix *fix)
{
    return fix->setting == GP_SET_TX_DEPTH && fix->caveat;
}

typedef struct gp_fixes {
    gp_fix items[GP_MAX_FIXES];
    size_t count;
} gp_fixes;

typedef struct gp_remedy {
    bool applies;
    gp_setting setting;
    double number;
    const char *title;
    gp_fix_need needs;
    bool only_if_more; /* than the set-up has */
    const char *how, *caveat;
    const gp_part *part; /* the setting's value, if that is no number */
    gp_settings also;
} gp_remedy;

typedef struct gp_proposal {
    const gp_catalogue *catalogue;
    const gp_settings *given;
    const gp_prediction *prediction;
    double window_growth;
    gp_fixes *fixes;
} gp_proposal;

/* Adds the rows that apply. The far end gets remedies of its own only where the user described it
 * apart. */
void gp_add_fixes(const gp_proposal *job, const gp_remedy *table, size_t count, int end);
bool gp_is_described_apart(const gp_proposal *job, gp_setting setting);

double gp_least_of_ends(const double *now, gp_setting setting);

#endif
