/* Whether a fabric is simulated packet by packet, or solved for its flows' rates. */
#ifndef GP_SIM_STUDY_FABRIC_METHOD_H
#define GP_SIM_STUDY_FABRIC_METHOD_H

#include "sim/run/run.h"

typedef enum gp_method_kind { GP_EITHER_METHOD, GP_PACKET_METHOD, GP_FLOW_METHOD } gp_method_kind;

/* Zero it for the usual choice. */
typedef struct gp_fabric_method {
    gp_method_kind kind;
    uint64_t least_packets; /* implies packets */
    bool is_assumed;
} gp_fabric_method;

/* "packets" or "flows". */
const char *gp_method_name(gp_method_kind kind);

/* Where either will do, takes packets if they need only seconds. Refuses a run that is too large
 * for its method. The experiment needs no routes yet. */
gp_status gp_method_choose(gp_fabric_method *method, const gp_experiment *experiment,
                           gp_error *error);

/* Free the results even on failure. */
gp_status gp_method_run(const gp_fabric_method *method, const gp_experiment *experiment,
                        gp_results *results, gp_error *error);

#endif
