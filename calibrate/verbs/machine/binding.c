#include "calibrate/verbs/machine/binding.h"

#include <errno.h>
#include <string.h>

enum { THREAD_NODES = HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET };

gp_status gp_binding_open(gp_binding *binding, const gp_machine *machine,
                          const gp_binding_request *request, gp_error *error)
{
    *binding = (gp_binding){machine, *request, .cpus_before = hwloc_bitmap_alloc(),
                            .nodes_before = hwloc_bitmap_alloc()};
    if (!binding->cpus_before || !binding->nodes_before)
        return GP_NO_MEMORY(error);
    hwloc_topology_t topology = machine->topology;
    if (hwloc_get_cpubind(topology, binding->cpus_before, HWLOC_CPUBIND_THREAD) != 0)
        return GP_FAIL(error, "cannot read which cores may be used: %s", strerror(errno));
    if (hwloc_get_membind(topology, binding->nodes_before, &binding->policy_before, THREAD_NODES)) {
        hwloc_bitmap_fill(binding->nodes_before);
        binding->policy_before = HWLOC_MEMBIND_DEFAULT;
    }
    return GP_OK;
}

void gp_binding_close(gp_binding *binding)
{
    if (binding->port_count) {
        hwloc_topology_t topology = binding->machine->topology;
        hwloc_set_cpubind(topology, binding->cpus_before, HWLOC_CPUBIND_THREAD);
        hwloc_set_membind(topology, binding->nodes_before, binding->policy_before, THREAD_NODES);
    }
    hwloc_bitmap_free(binding->cpus_before);
    hwloc_bitmap_free(binding->nodes_before);
    *binding = (gp_binding){0};
}

static bool is_far(const struct hwloc_obj *numa_node, const struct hwloc_obj *socket)
{
    return socket && !hwloc_bitmap_intersects(numa_node->cpuset, socket->cpuset);
}

/* 0 for a node that cannot serve. What the process was confined to outranks what it would like. */
static int rank_of(const gp_binding *binding, const struct hwloc_obj *node, hwloc_obj_t function)
{
    const gp_machine *machine = binding->machine;
    const gp_binding_request *request = &binding->request;
    if (request->numa_node >= 0 && node->os_index != (unsigned)request->numa_node)
        return 0;
    const bool has_memory =
        node->attr->numanode.local_memory &&
        hwloc_bitmap_isset(hwloc_topology_get_allowed_nodeset(machine->topology), node->os_index);
    if (!has_memory && request->numa_node >= 0)
        return 0;
    const bool has_cores = request->cpu >= 0
                               ? hwloc_bitmap_isset(node->cpuset, (unsigned)request->cpu)
                               : hwloc_bitmap_intersects(node->cpuset, binding->cpus_before);
    hwloc_obj_t socket = function ? gp_machine_near(machine, function, HWLOC_OBJ_PACKAGE) : NULL;
    return 1 + 16 * has_memory + 8 * hwloc_bitmap_isset(binding->nodes_before, node->os_index) +
           4 * has_cores + 2 * (is_far(node, socket) == request->is_far) +
           (function && node == gp_machine_near(machine, function, HWLOC_OBJ_NUMANODE));
}

gp_status gp_binding_add_port(gp_binding *binding, const char *device, gp_warnings *warnings,
                              gp_error *error)
{
    const gp_machine *machine = binding->machine;
    hwloc_obj_t function = gp_machine_function(machine, device), best = NULL;
    int best_rank = 0;
    for (hwloc_obj_t at = NULL;
         (at = hwloc_get_next_obj_by_type(machine->topology, HWLOC_OBJ_NUMANODE, at));) {
        const int rank = rank_of(binding, at, function);
        if (rank > best_rank) {
            best = at;
            best_rank = rank;
        }
    }
    if (!best)
        return GP_REFUSE(error,
                         "cannot bind to NUMA node %d: there is none such, or this process may "
                         "not use its memory; 'numactl --hardware' lists them",
                         binding->request.numa_node);

    hwloc_obj_t socket = function ? gp_machine_near(machine, function, HWLOC_OBJ_PACKAGE) : NULL;
    const gp_placement placement = is_far(best, socket) ? GP_SYS : GP_NODE;
    if (binding->port_count && placement != binding->placement)
        return GP_REFUSE(error,
                         "NUMA node %u is on the socket of some of the adapters and not of others, "
                         "such as %s, which no one placement describes; use adapters of one "
                         "socket, or leave this end unbound and give --placement",
                         best->os_index, device);
    if (!socket && hwloc_get_nbobjs_by_type(machine->topology, HWLOC_OBJ_PACKAGE) > 1)
        gp_warn(warnings,
                "this node does not say which socket %s is on; it is taken to be that of "
                "NUMA node %u, which --bind-numa changes",
                device, best->os_index);
    if (placement == GP_SYS && !binding->request.is_far)
        gp_warn(warnings, "NUMA node %u is not on the socket of %s, so the rows have placement SYS",
                best->os_index, device);
    binding->placement = placement;
    binding->numa_nodes[binding->port_count++] = best;
    return GP_OK;
}

/* The listener takes cores from the top, since core 0 has the most interrupts, and the client from
 * the middle, so that two ends on one host do not share one. NULL if `free` has none `within`. */
static hwloc_obj_t choose_within(const gp_binding *binding, hwloc_const_cpuset_t free,
                                 hwloc_const_cpuset_t within, hwloc_cpuset_t both)
{
    hwloc_bitmap_and(both, free, within);
    const unsigned count = (unsigned)hwloc_bitmap_weight(both);
    const unsigned index = binding->request.end == GP_NEAR ? (count - 1) / 2 : count - 1;
    return count ? hwloc_get_obj_inside_cpuset_by_type(binding->machine->topology, both,
                                                       HWLOC_OBJ_PU, index)
                 : NULL;
}

typedef struct free_cpus {
    hwloc_cpuset_t cores;   /* the hardware threads of the cores that nothing uses yet */
    hwloc_cpuset_t threads; /* all that are unused */
    hwloc_cpuset_t scratch;
} free_cpus;

/* A whole core comes before a near one, unless the end is bound to the NUMA node. */
static hwloc_obj_t choose_cpu(const gp_binding *binding, const free_cpus *free, hwloc_obj_t node)
{
    hwloc_obj_t root = hwloc_get_root_obj(binding->machine->topology);
    hwloc_obj_t socket = gp_machine_near(binding->machine, node, HWLOC_OBJ_PACKAGE);
    const hwloc_obj_t rings[] = {node, socket ? socket : root, root};
    const hwloc_cpuset_t pools[] = {free->cores, free->threads};
    const size_t ring_count = binding->request.numa_node >= 0 ? 1 : GP_COUNT(rings);
    hwloc_obj_t cpu = NULL;
    for (size_t i = 0; !cpu && i < GP_COUNT(pools) * ring_count; i++)
        cpu = choose_within(binding, pools[i / ring_count], rings[i % ring_count]->cpuset,
                            free->scratch);
    return cpu;
}

static gp_status choose_cpus(const gp_binding *binding, const free_cpus *free, uint32_t processes,
                             uint32_t qps, unsigned *cpus, gp_warnings *warnings, gp_error *error)
{
    for (uint32_t i = 0; i < processes; i++) {
        hwloc_obj_t node = binding->numa_nodes[(size_t)i * qps % binding->port_count];
        hwloc_obj_t cpu = choose_cpu(binding, free, node);
        if (!cpu)
            return GP_REFUSE(
                error, "processes is %u, but each needs a core, and this end may use only %u%s",
                processes, i, binding->request.numa_node >= 0 ? " on its NUMA node" : "");
        if (!hwloc_bitmap_isset(free->cores, cpu->os_index))
            gp_warn(warnings,
                    "there are more processes than cores, so some are two threads of one");
        else if (!hwloc_bitmap_isset(node->cpuset, cpu->os_index))
            gp_warn(
                warnings,
                "NUMA node %u has too few cores, so some processes post to its memory from others",
                node->os_index);
        cpus[i] = cpu->os_index;
        hwloc_obj_t core = cpu->parent->type == HWLOC_OBJ_CORE ? cpu->parent : cpu;
        hwloc_bitmap_andnot(free->cores, free->cores, core->cpuset);
        hwloc_bitmap_clr(free->threads, cpu->os_index);
    }
    return GP_OK;
}

gp_status gp_binding_choose_cpus(const gp_binding *binding, uint32_t processes, uint32_t qps,
                                 unsigned *cpus, gp_warnings *warnings, gp_error *error)
{
    if (binding->request.cpu >= 0) {
        cpus[0] = (unsigned)binding->request.cpu;
        return processes == 1
                   ? GP_OK
                   : GP_REFUSE(error,
                               "--cpu names one core; for several processes, give --bind-numa");
    }
    const free_cpus free = {hwloc_bitmap_dup(binding->cpus_before),
                            hwloc_bitmap_dup(binding->cpus_before), hwloc_bitmap_alloc()};
    const gp_status status =
        free.cores && free.threads && free.scratch
            ? choose_cpus(binding, &free, processes, qps, cpus, warnings, error)
            : GP_NO_MEMORY(error);
    hwloc_bitmap_free(free.cores);
    hwloc_bitmap_free(free.threads);
    hwloc_bitmap_free(free.scratch);
    return status;
}

gp_status gp_binding_place_memory(const gp_binding *binding, size_t port, gp_error *error)
{
    hwloc_topology_t topology = binding->machine->topology;
    const struct hwloc_obj *node = binding->numa_nodes[port];
    /* A container may forbid a memory policy, but pages still lie near the core that touches them.
     */
    if (hwloc_set_membind(topology, node->nodeset, HWLOC_MEMBIND_BIND,
                          THREAD_NODES | HWLOC_MEMBIND_STRICT) == 0 ||
        hwloc_set_cpubind(topology, node->cpuset, HWLOC_CPUBIND_THREAD) == 0)
        return GP_OK;
    return GP_FAIL(error, "cannot use the memory of NUMA node %u: %s", node->os_index,
                   strerror(errno));
}

gp_status gp_binding_pin(const gp_binding *binding, unsigned cpu, gp_error *error)
{
    hwloc_topology_t topology = binding->machine->topology;
    const struct hwloc_obj *found = hwloc_get_pu_obj_by_os_index(topology, cpu);
    if (found && hwloc_set_cpubind(topology, found->cpuset, HWLOC_CPUBIND_THREAD) == 0)
        return GP_OK;
    return GP_REFUSE(
        error, "cannot run on core %u: there is none such, or this process may not use it", cpu);
}
