/* Changes that might speed a set-up up, each simulated, with those that give nothing. */
#ifndef GP_SIM_STUDY_TUNE_EVALUATE_H
#define GP_SIM_STUDY_TUNE_EVALUATE_H

#include "sim/study/predict/predict.h"

enum { GP_MAX_FIXES = 32 };

/* A smaller gain than this is no reason to act. */
#define GP_LEAST_GAIN 0.005

/* `changes`, given to `predict` after the user's own settings, reproduce `value`. */
typedef struct gp_fix {
    gp_settings changes;
    gp_setting setting;       /* the chief one of them */
    bool is_combined;         /* there are others */
    bool needs_hardware;      /* it costs money, not just a setting */
    bool is_doubtful;         /* firmware may withhold the gain; more queue pairs are surer */
    gp_text title;            /* "fewer virtual lanes" */
    gp_text how;              /* how to apply it, in sentences */
    double value[GP_METRICS]; /* simulated */
    double gain;              /* in speed, by the benchmark's own metric: 0.25 is a quarter more */
    gp_bottleneck bottleneck; /* afterwards */
} gp_fix;

/* The greatest gain first. */
typedef struct gp_fixes {
    gp_fix items[GP_MAX_FIXES];
    size_t count;
} gp_fixes;

/* `prediction` is the one for `given`. */
gp_status gp_fixes_find(const gp_parameter_sources *sources, const gp_settings *given,
                        const gp_prediction *prediction, gp_fixes *fixes, gp_error *error);

/* "+47%", "+0%" or "x12". */
gp_text gp_gain_text(double gain);

/* The greatest gain first; but of fixes whose gains read the same, the cheapest, and a doubtful
 * one after the surer way to its gain. */
void gp_fixes_in_reading_order(const gp_fixes *fixes, const gp_fix *order[GP_MAX_FIXES]);

#endif
