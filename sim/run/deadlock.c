#include "sim/run/deadlock.h"

#include "model/cluster/names.h"

#define ALWAYS 0.99

enum { IS_STUCK = 1, WAITS_FOR_STUCK = 2, HOLDS_UP_STUCK = 4, IS_IN_RING = 7 };

/* Only a caller's own routes can form a ring, since every choice of next hops is up/down. */
static void mark_neighbours(const gp_network *network, uint8_t *marks)
{
    for (size_t trip = 0; trip < 2 * network->experiment.flows->count; trip++) {
        const gp_port_list route = gp_route(network->experiment.routes, trip / 2, trip % 2);
        for (size_t i = 1; i < route.count; i++) {
            if (marks[route.ids[i - 1]] & marks[route.ids[i]] & IS_STUCK) {
                marks[route.ids[i - 1]] |= WAITS_FOR_STUCK;
                marks[route.ids[i]] |= HOLDS_UP_STUCK;
            }
        }
    }
}

/* Strips the ends from chains of stuck links. Returns whether there were any. */
static bool strip_ends(const gp_network *network, uint8_t *marks, size_t count)
{
    bool has_stripped = false;
    mark_neighbours(network, marks);
    for (size_t port = 0; port < count; port++) {
        has_stripped |= marks[port] && marks[port] != IS_IN_RING;
        marks[port] = marks[port] == IS_IN_RING ? IS_STUCK : 0;
    }
    return has_stripped;
}

gp_status gp_check_deadlock(gp_network *network, gp_error *error)
{
    const size_t count = gp_network_port_count(network);
    uint8_t *marks = gp_engine_allocate(&network->engine, count);
    if (!marks)
        return GP_NO_MEMORY(error);
    for (size_t port = 0; port < count; port++)
        marks[port] =
            network->ports[port] && gp_port_stall(network->ports[port]) > ALWAYS ? IS_STUCK : 0;
    while (strip_ends(network, marks, count))
        continue;
    for (gp_port_id port = 0; port < count; port++)
        if (marks[port] && network->ports[port])
            return GP_FAIL(error,
                           "%s deadlock: %s is in a ring of links that each wait for the next "
                           "one's buffer",
                           network->ports[port]->uses_pause ? "PFC" : "credit",
                           gp_link_name(network->experiment.cluster, port).text);
    return GP_OK;
}
