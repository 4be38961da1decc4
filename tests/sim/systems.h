/* Set-ups for the simulator's tests. */
#ifndef GP_TESTS_SIM_SYSTEMS_H
#define GP_TESTS_SIM_SYSTEMS_H

#include "sim/run/simulate.h"
#include "tests/check.h"

/* Nodes so fast that only the path can bind. */
#define IDEAL_NODES                                                                                \
    "hca=connectx-8 pcie=gen6x16 mps=512 hca-tags=768 hca-bandwidth=1e5Gb/s link-overhead=0 "

gp_system test_system(const char *flags);
gp_outcome test_outcome(const char *flags);
double test_gbps(const char *flags);

/* Flags for a random set-up that resolves; `streams_only` leaves out the other patterns. */
gp_text test_random_flags(uint64_t *seed, bool streams_only);

#endif
