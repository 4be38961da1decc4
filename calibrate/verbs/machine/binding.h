/* Where one end's memory and cores are: near each port's adapter, unless it is told otherwise. */
#ifndef GP_CALIBRATE_VERBS_MACHINE_BINDING_H
#define GP_CALIBRATE_VERBS_MACHINE_BINDING_H

#include "calibrate/verbs/machine/machine.h"
#include "calibrate/verbs/runs/job.h"

typedef struct gp_binding_request {
    int end;
    int cpu, numa_node; /* or -1 */
    bool is_far;
} gp_binding_request;

typedef struct gp_binding {
    const gp_machine *machine;
    gp_binding_request request;
    hwloc_obj_t numa_nodes[GP_VERBS_MOST_PORTS]; /* of each port's buffers */
    size_t port_count;
    gp_placement placement;

    /* What the thread had, as taskset, numactl or a batch system left it. */
    hwloc_cpuset_t cpus_before;
    hwloc_nodeset_t nodes_before;
    hwloc_membind_policy_t policy_before;
} gp_binding;

/* Close the binding even after a failure, which gives the thread back what it had. */
gp_status gp_binding_open(gp_binding *binding, const gp_machine *machine,
                          const gp_binding_request *request, gp_error *error);
void gp_binding_close(gp_binding *binding);

/* Chooses the NUMA node of the next port. It is refused if its placement is not the others'. */
gp_status gp_binding_add_port(gp_binding *binding, const char *device, gp_warnings *warnings,
                              gp_error *error);

/* Gives each process a core of its own, near the memory of its first queue pair. */
gp_status gp_binding_choose_cpus(const gp_binding *binding, uint32_t processes, uint32_t qps,
                                 unsigned *cpus, gp_warnings *warnings, gp_error *error);

/* From now on, memory that the calling thread first touches lies on that port's NUMA node. */
gp_status gp_binding_place_memory(const gp_binding *binding, size_t port, gp_error *error);

/* Keeps the calling thread on one core. */
gp_status gp_binding_pin(const gp_binding *binding, unsigned cpu, gp_error *error);

#endif
