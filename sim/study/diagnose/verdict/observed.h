/* What the inputs show of a run's cause and what they rule out, before any fault is fitted. */
#ifndef GP_SIM_STUDY_DIAGNOSE_VERDICT_OBSERVED_H
#define GP_SIM_STUDY_DIAGNOSE_VERDICT_OBSERVED_H

#include "model/evidence/findings.h"
#include "model/evidence/measurements.h"

#define GP_KIND_BIT(kind) (UINT32_C(1) << (kind))

struct gp_run_verdict;

typedef enum gp_shown_by {
    GP_SHOWN_BY_FINDING,
    GP_SHOWN_BY_SET_UP,     /* a value that was read, and that costs the run something */
    GP_SHOWN_BY_DIFFERENCE, /* the one thing in which a faster run differs */
    GP_SHOWN_BY_VERBS,      /* a verbs run on the path is fast, and this run is of a library */
} gp_shown_by;

typedef struct gp_shown_cause {
    gp_shown_by by;
    gp_fault_kind kind;
    const char *name;  /* of the run's setting or label that shows it */
    const char *words; /* from its row of a table; {value} is the value of `name` */
    const char *cure;  /* likewise; NULL for that of its kind */
    const gp_finding *finding;
    const struct gp_run_verdict *faster;
    gp_source source;
    double without; /* the figure without it: the faster run's, or the model's; 0 if not known */
    bool is_fault;  /* a tool reported it, and it is no choice of hardware or of the run */
    bool accounts_for_rate; /* it may cost more than the prediction allows for */
} gp_shown_cause;

typedef struct gp_clearing {
    enum { GP_CLEARED_BY_RUN, GP_CLEARED_BY_HEADER, GP_CLEARED_BY_INVENTORY } by;
    uint32_t kinds;
    gp_source source;
    const struct gp_run_verdict *run;
    const gp_measurement *row; /* of that run */
} gp_clearing;

enum { GP_MAX_SHOWN = 6, GP_MAX_CLEARINGS = 8, GP_MAX_FITTING = 3 };

typedef struct gp_observed {
    gp_shown_cause shown[GP_MAX_SHOWN];
    gp_clearing clearings[GP_MAX_CLEARINGS];     /* no kind is in two */
    const gp_finding *suggested[GP_MAX_FITTING]; /* one of each kind that is not shown or cleared */
    size_t shown_count, clearing_count, suggested_count;
    uint32_t shown_kinds, cleared_kinds, suggested_kinds;
    uint32_t faulty_kinds; /* that a finding shows, if only of a part that does not limit the run */
} gp_observed;

#define GP_EACH_SHOWN(cause, observed)                                                             \
    for (const gp_shown_cause *(cause) = (observed)->shown;                                        \
         (cause) != (observed)->shown + (observed)->shown_count; (cause)++)

gp_shown_cause gp_shown_by_finding(const gp_finding *finding);

/* Adds what a part would be if it were sound, where the finding shows that. Returns whether. */
bool gp_add_repair(const gp_finding *finding, gp_settings *repaired);

void gp_observed_show(gp_observed *observed, gp_shown_cause cause);

/* Leaves out the kinds that are shown, or cleared already. */
void gp_observed_clear(gp_observed *observed, gp_clearing clearing);

void gp_observed_suggest(gp_observed *observed, const gp_finding *finding);

/* The first cause that is shown in this way, or NULL. */
const gp_shown_cause *gp_observed_by(const gp_observed *observed, gp_shown_by by);

#endif
