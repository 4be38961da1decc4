/* NCCL's own estimates, by which it chooses an algorithm and a protocol. The figures are specified:
 * they are those of tuning.cc in release 2.27.7. */
#ifndef GP_MODEL_COLLECTIVE_TUNING_H
#define GP_MODEL_COLLECTIVE_TUNING_H

#include "model/cluster/system.h"

/* Three of its latencies. A GPU's own times scale the others in proportion to these. */
#define GP_NCCL_LAUNCH_S 6.6e-6
#define GP_NCCL_STEP_S 3.4e-6
#define GP_NCCL_PROXY_S 14e-6

/* The share of a PCIe link's rate that it counts on: 12 GB/s of gen3 x16. */
#define GP_NCCL_PCIE_SHARE 0.76

typedef struct gp_nccl_latencies {
    double base_s, local_s, network_s;
} gp_nccl_latencies;

gp_nccl_latencies gp_nccl_latencies_of(const gp_system *system, gp_algorithm algorithm,
                                       gp_nccl_protocol protocol);

/* The time that it expects; INFINITY for a pair that it cannot use here. */
double gp_nccl_estimate_s(const gp_system *system, gp_algorithm algorithm,
                          gp_nccl_protocol protocol);

/* How many rings or trees it builds, or how many channels it gives a peer on another node. */
uint32_t gp_nccl_usual_channels(const gp_system *system);

#endif
