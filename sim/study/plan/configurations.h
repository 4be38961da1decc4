/* The hardware that a plan can choose from: every adapter, link and slot that go together, with as
 * many cards, ports and PCIe links as could be of use. */
#ifndef GP_SIM_STUDY_PLAN_CONFIGURATIONS_H
#define GP_SIM_STUDY_PLAN_CONFIGURATIONS_H

#include "sim/study/plan/hardware.h"

typedef struct gp_configurations {
    const gp_parameter_sources *sources;
    const gp_settings *given;
    bool may_multiply; /* cards, ports and PCIe links, which do nothing for a latency */
    double least_bps;  /* several are not listed if they carry less one way, and more would fit */
    gp_settings fixed; /* `given`, and the parts that its server comes with */
    gp_configuration
        *items; /* in the order of gp_configuration_compare; free it, even on failure */
    size_t count, capacity;
} gp_configurations;

/* Adds those that agree with `given`. */
gp_status gp_configurations_list(gp_configurations *list, gp_error *error);

#endif
