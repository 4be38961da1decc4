#include "sim/run/fair_start.h"

#include <stdlib.h>

#include "model/base/array.h"
#include "sim/flow/max_min.h"
#include "sim/node/dcqcn.h"

/* The first resources are the network's ports, and the rest are queue pairs' static rates. */
typedef struct shares {
    gp_network *network;
    gp_max_min problem;
    gp_qp **senders; /* by demand */
    size_t count, capacity;
} shares;

static gp_status add_ports(shares *state, gp_error *error)
{
    const gp_network *network = state->network;
    for (size_t i = 0; i < network->plane_count * gp_network_port_count(network); i++) {
        const gp_port *port = network->ports[i];
        GP_TRY(gp_max_min_add_resource(
            &state->problem, port ? 8 * GP_PS_PER_S / port->wire->ps_per_byte : 0, error));
    }
    return GP_OK;
}

/* An adaptive flow is taken to find room between the switches. */
static gp_status add_sender(shares *state, gp_qp *qp, gp_error *error)
{
    const bool adapts = gp_system_routing(state->network->experiment.system) == GP_ADAPTIVE &&
                        state->network->routes.next_hops;
    const gp_packet packet = gp_control_packet(qp, GP_ACK, 0);
    const uint32_t demand = (uint32_t)state->count;
    GP_TRY(GP_ARRAY_GROW(state->senders, state->count, state->capacity, error));
    state->senders[state->count++] = qp;
    for (const gp_port *port = qp->sender->port; port;
         port = port->far->is_adapter ? NULL : gp_switch_output(port->far->owner, &packet))
        if (!adapts || port->is_adapter || port->far->is_adapter)
            GP_TRY(
                gp_max_min_use(&state->problem, (gp_resource_use){demand, port->index, 1}, error));
    if (qp->paced_ps_per_byte == 0)
        return GP_OK;
    const gp_resource_use own = {demand, (uint32_t)state->problem.resource_count, 1};
    GP_TRY(
        gp_max_min_add_resource(&state->problem, 8 * GP_PS_PER_S / qp->paced_ps_per_byte, error));
    return gp_max_min_use(&state->problem, own, error);
}

static gp_status solve(shares *state, gp_error *error)
{
    const gp_network *network = state->network;
    const int source_end = gp_system_source_end(network->experiment.system);
    GP_TRY(add_ports(state, error));
    for (size_t trip = 0; trip < 2 * network->experiment.flows->count; trip++) {
        const gp_job *job = network->jobs[trip / 2];
        const int end = (int)(trip % 2);
        for (uint32_t i = 0;
             job && (end == source_end || job->work.bidirectional) && i < gp_job_qps(job); i++)
            GP_TRY(add_sender(state, &job->ranks[end]->qps[i], error));
    }
    return gp_max_min_solve(&state->problem, state->count, error);
}

/* A queue pair that only its own port or rate holds back would never be marked. */
gp_status gp_start_fairly(gp_network *network, gp_error *error)
{
    shares state = {.network = network};
    const gp_status status = solve(&state, error);
    for (size_t i = 0; status == GP_OK && i < state.count; i++) {
        const uint32_t limit = state.problem.limits[i];
        if (limit < network->plane_count * gp_network_port_count(network) &&
            !network->ports[limit]->is_adapter)
            gp_dcqcn_start_at(state.senders[i], state.problem.rates[i]);
    }
    free(state.senders);
    gp_max_min_free(&state.problem);
    return status;
}
