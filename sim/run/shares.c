#include "sim/run/shares.h"

#include <math.h>
#include <stdlib.h>

#define FULL_SHARE 0.8 /* of the largest; ACKs take some turns, and pauses come in bursts */

/* One flow's data leaving by one port. */
typedef struct passage {
    gp_port_id output;
    uint32_t lane;
    uint32_t input; /* a port, or at an adapter the flow */
    uint32_t step;  /* its place among the routes' ports */
    double rate_bps;
} passage;

typedef enum grouping { BY_OUTPUT, BY_LANE, BY_INPUT } grouping;

static int compare_by(const passage *a, const passage *b, grouping by)
{
    if (a->output != b->output)
        return a->output < b->output ? -1 : 1;
    if (by >= BY_LANE && a->lane != b->lane)
        return a->lane < b->lane ? -1 : 1;
    return by == BY_INPUT ? (a->input > b->input) - (a->input < b->input) : 0;
}

static int compare_passages(const void *a, const void *b)
{
    return compare_by(a, b, BY_INPUT);
}

/* Returns the end of the group that starts at `first`. */
static const passage *sum_group(const passage *first, const passage *end, grouping by,
                                double *rate_bps)
{
    const passage *next = first;
    for (*rate_bps = 0; next < end && compare_by(first, next, by) == 0; next++)
        *rate_bps += next->rate_bps;
    return next;
}

static void mark_lesser_groups(const passage *first, const passage *end, grouping by,
                               bool *gets_less)
{
    double most_bps = 0, rate_bps;
    for (const passage *group = first; group < end; most_bps = fmax(most_bps, rate_bps))
        group = sum_group(group, end, by, &rate_bps);
    while (first < end)
        for (const passage *next = sum_group(first, end, by, &rate_bps); first < next; first++)
            gets_less[first->step] |= rate_bps < FULL_SHARE * most_bps;
}

static size_t list_passages(const gp_network *network, passage *passages)
{
    size_t count = 0;
    for (uint32_t flow = 0; flow < network->experiment.flows->count; flow++) {
        for (int end = 0; network->jobs[flow] && end < GP_ENDS; end++) {
            const gp_port_list route = gp_network_route(network, flow, end);
            const double rate_bps = gp_meter_bps(&network->jobs[flow]->received[1 - end]);
            for (size_t i = 0; rate_bps > 0 && i < route.count; i++)
                passages[count++] =
                    (passage){route.ids[i], network->experiment.flows->items[flow].lane,
                              i ? route.ids[i - 1] : flow,
                              (uint32_t)(&route.ids[i] - network->routes.ports), rate_bps};
        }
    }
    return count;
}

const bool *gp_find_empty_queues(gp_network *network)
{
    const gp_routes *routes = &network->routes;
    bool *is_empty = gp_engine_allocate(&network->engine, routes->port_count * sizeof *is_empty);
    for (size_t trip = 0; is_empty && trip < 2 * network->experiment.flows->count; trip++) {
        const gp_route_span span = routes->spans[trip];
        const unsigned lane = network->experiment.flows->items[trip / 2].lane;
        for (size_t i = span.first + 1; network->jobs[trip / 2] && i < span.first + span.count; i++)
            is_empty[i] = !gp_port_has_queue(network->ports[routes->ports[i]], lane,
                                             network->ports[routes->ports[i - 1] ^ 1]);
    }
    return is_empty;
}

const bool *gp_find_lesser_shares(gp_network *network)
{
    const size_t steps = network->routes.port_count;
    bool *gets_less = gp_engine_allocate(&network->engine, steps * sizeof *gets_less);
    passage *passages = gp_engine_allocate(&network->engine, steps * sizeof *passages);
    if (!gets_less || !passages)
        return NULL;
    const size_t count = list_passages(network, passages);
    qsort(passages, count, sizeof *passages, compare_passages);
    for (grouping by = BY_OUTPUT; by < BY_INPUT; by++) {
        for (const passage *first = passages, *next; first < passages + count; first = next) {
            next = sum_group(first, passages + count, by, &(double){0});
            mark_lesser_groups(first, next, by + 1, gets_less);
        }
    }
    return gets_less;
}
