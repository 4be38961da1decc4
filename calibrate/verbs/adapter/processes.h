/* One end's processes for one run. Each is a thread on its own core, with its own queue pairs and
 * completion queues. The calling thread is the first, and alone uses the side channel. */
#ifndef GP_CALIBRATE_VERBS_ADAPTER_PROCESSES_H
#define GP_CALIBRATE_VERBS_ADAPTER_PROCESSES_H

#include "calibrate/verbs/adapter/traffic.h"
#include "calibrate/verbs/machine/binding.h"

/* Zero it, and set the first five, which last from run to run. */
typedef struct gp_processes {
    gp_adapters *adapters;
    const gp_binding *binding;
    const gp_verbs_node *nodes; /* both ends */
    gp_channel *channel;
    int end;

    gp_verbs_job job; /* with the MTU, inline size and read depth that were granted */
    unsigned cpus[GP_VERBS_MOST_QPS];
    gp_endpoint *endpoints; /* these two have an item for each share */
    gp_verbs_traffic *traffic;
    uint32_t share_count;
} gp_processes;

/* Connects every share to the other end, which does the same. Close them even after a failure. */
gp_status gp_processes_open(gp_processes *processes, const gp_verbs_job *job, gp_warnings *warnings,
                            gp_error *error);
void gp_processes_close(gp_processes *processes);

/* All start together. The time runs from the first post of any to the last completion of all. */
gp_status gp_processes_stream(gp_processes *processes, uint64_t iterations, double *elapsed_s,
                              gp_error *error);

/* These do as their namesakes in traffic.h. */
gp_status gp_processes_ping(gp_processes *processes, uint64_t iterations, double *round_trips_s,
                            gp_error *error);
gp_status gp_processes_serve(gp_processes *processes, gp_error *error);

#endif
