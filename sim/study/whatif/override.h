/* Asking "what if": the user's settings with a few changed, simulated again. */
#ifndef GP_SIM_STUDY_WHATIF_OVERRIDE_H
#define GP_SIM_STUDY_WHATIF_OVERRIDE_H

#include "sim/study/prediction/prediction.h"

/* What a latency is taken to be of, where no benchmark is named. */
#define GP_USUAL_LATENCY_BENCHMARK "ib_write_lat"

/* The parts of a set-up. One that the user leaves open is chosen to suit the others. */
extern const gp_setting GP_PARTS[5];

/* `given` with `changes` on top, exactly as if they were further flags. */
gp_settings gp_changed(const gp_settings *given, const gp_settings *changes);

/* One change, as a flag would make it. */
gp_settings gp_change_of(gp_setting setting, double number);

/* `given` with the parts that `system` assumed, so that they stay when the link or slot changes. */
gp_settings gp_pinned(const gp_settings *given, const gp_system *system);

/* Fills in only the system and its bounds. False if there is no such set-up. */
bool gp_resolve_bounds(const gp_parameter_sources *sources, const gp_settings *given,
                       gp_prediction *bound);

/* A count of queue pairs or of processes; 0 if no more are needed. */
typedef struct gp_spread {
    gp_setting setting;
    uint32_t count;
} gp_spread;

/* What gives a run on so many adapters at least `qps` in all. A verbs benchmark opens one device,
 * so each adapter takes a process. MPI needs nothing for messages that it splits so far. */
gp_spread gp_spread_over(const gp_system *system, uint32_t adapters, uint32_t qps);

/* What reaches the ports and PCIe links that are idle. */
gp_spread gp_spread_of(const gp_system *system);

/* `settings` with a spread on top. */
gp_settings gp_with_spread(const gp_settings *settings, gp_spread spread);

/* Whether two set-ups differ in no setting but those `excepted`. */
bool gp_alike(const gp_settings *a, const gp_settings *b, const gp_setting *excepted, size_t count);

/* How many times as fast `value` is as `other`: for a latency, less is faster. */
double gp_speed_ratio(gp_metric metric, double value, double other);

/* The ends of a range by speed. */
double gp_slow_end(gp_metric metric, gp_estimate estimate);
double gp_fast_end(gp_metric metric, gp_estimate estimate);

/* The least of the closed-form limits. */
double gp_least_limit_bps(const gp_bounds *bounds);

#endif
