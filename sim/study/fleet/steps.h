/* The steps of an acceptance, in their order, and what they share. */
#ifndef GP_SIM_STUDY_FLEET_STEPS_H
#define GP_SIM_STUDY_FLEET_STEPS_H

#include "model/resolve/resolve.h"
#include "sim/study/fleet/acceptance.h"
#include "sim/study/fleet/tally.h"

/* Guessed. A cluster of figures is large if it has so many members, and one in so many. */
enum { GP_LEAST_CLUSTER = 4, GP_LARGE_ONE_IN = 5 };

typedef struct gp_accepting {
    gp_acceptance *result;
    const gp_parameter_sources *sources;
    gp_tally tally;
    uint32_t *first_ends; /* for each run and one more: where its ports start in `ends` */
    const gp_measurement **unusable; /* for each run: its row, if that gave no sample */
    double *scratch;                 /* a number for each row of the table */
    size_t port_capacity, remark_capacity, path_capacity, diagnoses;
    bool uses_several_ports; /* some node does */
    bool has_failed;         /* to keep a remark */
} gp_accepting;

typedef gp_status gp_accept_step(gp_accepting *work, gp_error *error);
gp_accept_step gp_fleet_list_ports, gp_fleet_compare_hardware, gp_fleet_take_samples,
    gp_fleet_set_yardsticks, gp_fleet_blame_paths, gp_fleet_blame_nodes, gp_fleet_find_absences,
    gp_fleet_choose_pairs;

/* A remark of no kind, to add to. */
gp_remark gp_remark_on(const gp_node_port *port, gp_remark_reason reason);
void gp_remark_add(gp_accepting *work, gp_remark remark);

/* The port of this name, or GP_NO_INDEX. */
uint32_t gp_port_find(const gp_accepting *work, uint32_t host, const char *name);

/* The fastest sample that a port has in a test, or NULL. Set by gp_fleet_set_yardsticks. */
const gp_sample *gp_best_sample(const gp_accepting *work, uint32_t test, uint32_t port);

/* Whether an end of a slow sample has shown, in another, that it can do clearly better. */
bool gp_is_cleared_for(const gp_accepting *work, const gp_sample *sample, size_t end);

/* Whether two slow samples are about as slow. */
bool gp_is_as_slow(const gp_acceptance *result, const gp_sample *a, const gp_sample *b);

/* Whether a latency is no longer than more switches could make it. */
bool gp_may_be_only_further(const gp_acceptance *result, const gp_sample *sample);

/* Holds a figure against the model of the group's typical run, and fills in the group's verdict. */
gp_status gp_group_ask_model(gp_accepting *work, gp_peer_group *group, gp_error *error);

/* The kind of the likeliest cause of a slow sample, or GP_FAULT_KINDS. */
gp_status gp_sample_cause(gp_accepting *work, const gp_sample *sample, gp_fault_kind *kind,
                          gp_error *error);

/* Sorts them, and returns the middle one, or the greater of the two. */
double gp_sorted_median(double *values, size_t count);

/* A figure as a number that rises with speed, and back again. */
static inline double gp_as_speed(gp_metric metric, double value)
{
    return metric == GP_LATENCY ? 1 / value : value;
}

#define GP_EACH_SAMPLE(sample, result)                                                             \
    for (gp_sample * (sample) = (result)->samples;                                                 \
         (sample) != (result)->samples + (result)->sample_count; (sample)++)

#endif
