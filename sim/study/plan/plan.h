/* Searching the catalogue for the least hardware that meets a target. */
#ifndef GP_SIM_STUDY_PLAN_PLAN_H
#define GP_SIM_STUDY_PLAN_PLAN_H

#include "sim/study/plan/option.h"

enum { GP_MAX_PLAN_OPTIONS = 12, GP_MAX_BLOCKING_SETTINGS = 3 };

/* A setting of the user's without which the target can be met. */
typedef struct gp_blocking_setting {
    gp_setting setting;
    gp_text value;
    gp_settings choices; /* that then meet it */
    int parallel_links;
} gp_blocking_setting;

/* A plain value of about 350 KiB, with nothing to free. */
typedef struct gp_plan {
    gp_target target;
    gp_plan_option options[GP_MAX_PLAN_OPTIONS]; /* the sure ones, then cheaper ones that are not */
    size_t count, sure_count;
    bool is_partial; /* the job was cancelled, so other options may be missing */

    /* Only when no option is sure: */
    gp_plan_option nearest; /* the best that the user's settings allow */
    enum {
        GP_TOO_SLOW,
        GP_WOULD_DROP,
        GP_BUFFER_UNKNOWN,
        GP_RANGE_TOO_WIDE,
        GP_NOT_SEARCHED
    } obstacle;
    gp_blocking_setting blocking[GP_MAX_BLOCKING_SETTINGS];
    size_t blocking_count;
} gp_plan;

/* A profile's hardware is the user's own, and so is fixed as well. */
gp_status gp_fix_profile_parts(const gp_parameter_sources *sources, gp_settings *fixed,
                               gp_error *error);

/* Whatever is in `given` is fixed. A target that cannot be met is no failure, but settings that no
 * part can satisfy are refused. */
gp_status gp_plan_search(const gp_parameter_sources *sources, const gp_settings *given,
                         gp_target target, gp_plan *plan, gp_error *error);

#endif
