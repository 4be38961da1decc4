/* Tells a credit deadlock from mere starvation: only a ring of waiting links never frees itself. */
#include <stdlib.h>

#include "sim/study/fabric_rig.h"

#define ALWAYS 0.99

enum { IS_STUCK = 1, WAITS_FOR_STUCK = 2, HOLDS_UP_STUCK = 4, IS_IN_RING = 7 };

static void mark_neighbours(const gp_fabric_rig *rig, uint8_t *marks)
{
    for (size_t trip = 0; trip < 2 * rig->fabric->flows->count; trip++) {
        const gp_port_list route = gp_route(rig->routes, trip / 2, trip % 2);
        for (size_t i = 1; i < route.count; i++) {
            if (marks[route.ids[i - 1]] & marks[route.ids[i]] & IS_STUCK) {
                marks[route.ids[i - 1]] |= WAITS_FOR_STUCK;
                marks[route.ids[i]] |= HOLDS_UP_STUCK;
            }
        }
    }
}

/* Strips the ends from chains of stuck links. Returns whether there were any. */
static bool strip_ends(const gp_fabric_rig *rig, uint8_t *marks, size_t count)
{
    bool has_stripped = false;
    mark_neighbours(rig, marks);
    for (size_t port = 0; port < count; port++) {
        has_stripped |= marks[port] && marks[port] != IS_IN_RING;
        marks[port] = marks[port] == IS_IN_RING ? IS_STUCK : 0;
    }
    return has_stripped;
}

gp_status gp_fabric_check_deadlock(const gp_fabric_rig *rig, gp_error *error)
{
    const size_t count = 2 * rig->fabric->topology->cable_count;
    uint8_t *marks = calloc(count, sizeof *marks);
    if (!marks)
        return GP_NO_MEMORY(error);
    for (size_t port = 0; port < count; port++)
        marks[port] = rig->ports[port] && gp_port_stall(rig->ports[port]) > ALWAYS ? IS_STUCK : 0;
    while (strip_ends(rig, marks, count))
        continue;
    gp_port_id first = 0;
    while (first < count && !marks[first])
        first++;
    free(marks);
    return first == count ? GP_OK
                          : GP_FAIL(error,
                                    "credit deadlock: %s is in a ring of links that each wait for "
                                    "the next one's buffer",
                                    gp_fabric_link_name(rig->fabric, first).text);
}
