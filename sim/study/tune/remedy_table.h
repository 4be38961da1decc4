/* The changes that an engineer would think of for a set-up: one row of a table for each. */
#ifndef GP_SIM_STUDY_TUNE_REMEDY_TABLE_H
#define GP_SIM_STUDY_TUNE_REMEDY_TABLE_H

#include "sim/study/prediction/prediction.h"

enum { GP_MAX_FIXES = 32 };

typedef struct gp_fix gp_fix;
struct gp_tuning;

typedef struct gp_remedy {
    gp_setting setting; /* the chief one that it changes */
    /* The second is a setting too, but one that the application or the chipset may not allow. */
    enum { GP_SETTING_ONLY, GP_IF_ALLOWED, GP_NEW_HARDWARE } needs;
    /* Fills in the fix's changes, or returns false where the remedy does not apply. */
    bool (*propose)(const struct gp_tuning *now, gp_fix *fix);
    const char *title;
    const char *how;    /* sim/present/text/fixes.c fills in each {name} */
    const char *caveat; /* stands for {caveat}, where the fix has one */
    bool is_per_end;    /* tried at each end apart, where the user described them apart */
} gp_remedy;

/* A remedy for one set-up. `changes`, after the user's own settings, reproduce `value`. */
struct gp_fix {
    const gp_remedy *remedy;
    gp_settings changes;
    gp_setting setting; /* the chief one of them */
    int end;            /* GP_NEAR, GP_PEER, or GP_ENDS for a change at each */
    bool has_caveat;
    bool is_doubtful; /* firmware may withhold the gain; more queue pairs are surer */

    /* Once it is simulated: */
    bool is_combined;          /* it has several changes */
    gp_settings parts_assumed; /* those that the user left open, and that follow the changes */
    bool rests_on_guess;       /* of the buffer of a switch among them */
    double value[GP_METRICS];
    double gain; /* in speed, by the benchmark's own metric: 0.25 is a quarter more */
    gp_bottleneck bottleneck;
};

static inline bool gp_needs_hardware(const gp_fix *fix)
{
    return fix->remedy->needs == GP_NEW_HARDWARE;
}

typedef struct gp_fixes {
    gp_fix items[GP_MAX_FIXES];
    size_t count;
} gp_fixes;

/* A fix for each remedy that applies. None is simulated, and some may turn out not to exist. */
void gp_remedies_propose(const gp_catalogue *catalogue, const gp_settings *given,
                         const gp_prediction *prediction, gp_fixes *fixes);

/* The remedy of a fix that joins others. */
extern const gp_remedy GP_JOINT_REMEDY;

/* How to set OpenSM's code for a number of lanes, which gp_vls_instructions shares. */
#define GP_VLS_HOW(code)                                                                           \
    "Set 'max_op_vls " code "' in /etc/opensm/opensm.conf (Red Hat: /etc/rdma/opensm.conf) and "   \
    "restart OpenSM. That takes ports down across the subnet, so running jobs lose their links: "  \
    "drain it first, and check that QoS and routing need no more lanes. Afterwards read OperVLs "  \
    "on the long link."

#endif
