/* What mends each kind of fault, in order of cost. */
#ifndef GP_SIM_PRESENT_TEXT_CURES_H
#define GP_SIM_PRESENT_TEXT_CURES_H

#include "sim/study/diagnose/diagnosis.h"

typedef enum gp_cure_cost {
    GP_CURE_SETTING,
    GP_CURE_REPAIR,
    GP_CURE_PURCHASE,
    GP_CURE_COSTS
} gp_cure_cost;

typedef struct gp_cure {
    gp_cure_cost cost; /* a repair is re-seating or firmware */
    gp_fault_kind kind;
    const char *words;
} gp_cure;

typedef struct gp_cures {
    gp_cure items[GP_MAX_SHOWN * GP_CURE_COSTS];
    size_t count;
    bool are_for_guess; /* of the likeliest cause, as none is shown */
} gp_cures;

/* "setting", "repair" or "purchase". */
const char *gp_cure_cost_name(gp_cure_cost cost);

/* Cheapest first. `run` is NULL where there are only findings. */
gp_cures gp_cures_for(const gp_run_verdict *run, const gp_observed *observed);

/* Those of one cause, or all of a list, as a paragraph. */
const char *gp_shown_cure(gp_strings *pool, const gp_shown_cause *cause);
const char *gp_cures_words(gp_strings *pool, const gp_cures *cures);

#endif
