#include "model/routing/updown.h"

#include <stdlib.h>
#include <string.h>

enum { UP, DOWN };

gp_status gp_updown_create(gp_updown *updown, const gp_cluster *cluster, gp_error *error)
{
    const size_t count = cluster->switch_count, ports = 2 * cluster->cable_count;
    *updown = (gp_updown){
        .cluster = cluster,
        .count = count,
        .rank_of = calloc(cluster->device_count + 1, sizeof *updown->rank_of),
        .adapter_ports = calloc(count + 1, sizeof *updown->adapter_ports),
        .links = calloc(ports + 1, sizeof *updown->links),
        .first_link = calloc(2 * count + 1, sizeof *updown->first_link),
        .distance = calloc(count + 1, sizeof *updown->distance),
        .is_descended_to = calloc(count + 1, sizeof *updown->is_descended_to),
        .choices = calloc(count + 1, sizeof *updown->choices),
        .unsorted = calloc(count + 1, sizeof *updown->unsorted),
        .places = calloc(count + 1, sizeof *updown->places),
        .steps = calloc(ports + 1, sizeof *updown->steps),
    };
    const bool is_whole = updown->rank_of && updown->adapter_ports && updown->links &&
                          updown->first_link && updown->distance && updown->is_descended_to &&
                          updown->choices && updown->unsorted && updown->places && updown->steps;
    return is_whole ? GP_OK : GP_NO_MEMORY(error);
}

void gp_updown_free(gp_updown *updown)
{
    free(updown->rank_of);
    free(updown->adapter_ports);
    free(updown->links);
    free(updown->first_link);
    free(updown->distance);
    free(updown->is_descended_to);
    free(updown->choices);
    free(updown->unsorted);
    free(updown->places);
    free(updown->steps);
}

void gp_updown_arrange(gp_updown *updown, const uint32_t *order)
{
    const gp_cluster *cluster = updown->cluster;
    for (uint32_t rank = 0; rank < updown->count; rank++) {
        updown->rank_of[order[rank]] = rank;
        updown->adapter_ports[rank] = 0;
    }
    uint32_t link_count = 0;
    for (uint32_t run = 0; run < 2 * updown->count; run++) {
        const uint32_t rank = run / 2;
        const gp_port_list ports = gp_device_ports(cluster, order[rank]);
        for (size_t i = 0; i < ports.count; i++) {
            const uint32_t device = gp_port_end(cluster, ports.ids[i] ^ 1)->device;
            const uint32_t to = updown->rank_of[device];
            if (!cluster->devices[device].is_switch)
                updown->adapter_ports[rank] += run % 2 == DOWN;
            else if (run % 2 == UP ? to < rank : to > rank)
                updown->links[link_count++] = (gp_updown_step){to, ports.ids[i]};
        }
        updown->first_link[run + 1] = link_count;
    }
}

/* The least distance beyond a switch's links in one direction, counting the link. */
static uint32_t distance_by(const gp_updown *updown, uint32_t rank, uint32_t direction)
{
    const uint32_t *run = &updown->first_link[2 * rank + direction];
    uint32_t nearest = GP_NO_INDEX;
    for (uint32_t link = run[0]; link < run[1]; link++)
        if (updown->distance[updown->links[link].to] < nearest)
            nearest = updown->distance[updown->links[link].to];
    return nearest == GP_NO_INDEX ? nearest : nearest + 1;
}

/* Switches above have their final distances, and those below their distances downwards. */
static void choose_steps(gp_updown *updown, uint32_t rank, uint32_t *step_count)
{
    const uint32_t downwards = updown->distance[rank];
    const bool may_rise = !updown->is_descended_to[rank];
    const uint32_t upwards = may_rise ? distance_by(updown, rank, UP) : GP_NO_INDEX;
    if (upwards < updown->distance[rank])
        updown->distance[rank] = upwards;
    if (updown->distance[rank] == GP_NO_INDEX)
        return;
    const uint32_t *run = &updown->first_link[2 * rank], first_step = *step_count;
    const uint32_t next = updown->distance[rank] - 1;
    const uint32_t end = updown->distance[rank] == 0 ? 0 : run[downwards == next + 1 ? 2 : DOWN];
    uint32_t count = first_step;
    for (uint32_t link = run[upwards == next + 1 ? UP : DOWN]; link < end; link++) {
        const gp_updown_step step = updown->links[link];
        if (updown->distance[step.to] != next)
            continue;
        updown->steps[count++] = step;
        if (step.to > rank)
            updown->is_descended_to[step.to] = true;
    }
    *step_count = count;
    updown->unsorted[updown->choice_count++] =
        (gp_updown_choice){rank, updown->distance[rank], first_step, *step_count - first_step};
}

/* By distance, and then as they were. No distance reaches the number of choices. */
static void sort_choices(gp_updown *updown)
{
    uint32_t *places = memset(updown->places, 0, (updown->choice_count + 1) * sizeof *places);
    for (size_t i = 0; i < updown->choice_count; i++)
        places[updown->unsorted[i].distance + 1]++;
    for (size_t distance = 1; distance < updown->choice_count; distance++)
        places[distance] += places[distance - 1];
    for (size_t i = 0; i < updown->choice_count; i++)
        updown->choices[places[updown->unsorted[i].distance]++] = updown->unsorted[i];
}

void gp_updown_aim(gp_updown *updown, uint32_t target_rank)
{
    memset(updown->distance, 0xff, updown->count * sizeof *updown->distance);
    memset(updown->is_descended_to, 0, updown->count * sizeof *updown->is_descended_to);
    updown->distance[target_rank] = 0;
    for (uint32_t rank = target_rank; rank-- > 0;)
        updown->distance[rank] = distance_by(updown, rank, DOWN);
    updown->choice_count = 0;
    uint32_t step_count = 0;
    for (uint32_t rank = 0; rank < updown->count; rank++)
        choose_steps(updown, rank, &step_count);
    sort_choices(updown);
}
