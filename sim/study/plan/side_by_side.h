/* InfiniBand and RoCE over one distance, each as fast as the catalogue's parts can make one link.
 */
#ifndef GP_SIM_STUDY_PLAN_SIDE_BY_SIDE_H
#define GP_SIM_STUDY_PLAN_SIDE_BY_SIDE_H

#include "sim/study/plan/option.h"
#include "sim/study/tune/loss_costs.h"

typedef struct gp_fabric_best {
    gp_plan_option option;
    gp_settings set_aside; /* those of the user's settings that belong to the other fabric */
    gp_loss_costs loss_costs;
} gp_fabric_best;

/* A plain value of about 150 KiB, with nothing to free. */
typedef struct gp_side_by_side {
    /* InfiniBand's, RoCE's, and then InfiniBand's with unconfirmed buffers, if that is faster. */
    gp_fabric_best sides[3];
    size_t count;
    bool is_partial; /* the job was cancelled, so later sides are missing */
    struct {
        bool is_roce;
        gp_error reason;
    } missing[2]; /* a fabric that cannot run the user's settings */
    size_t missing_count;
} gp_side_by_side;

/* Whatever is in `given` is fixed. A link that it names gives the other fabric its top rate. */
gp_status gp_side_by_side_find(const gp_parameter_sources *sources, const gp_settings *given,
                               gp_side_by_side *result, gp_error *error);

#endif
