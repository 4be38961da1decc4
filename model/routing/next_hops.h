/* A switch's equal next hops towards each leaf, which is a switch that has adapters. Leaves that
 * follow one another and have the same next hops share a group, as under a network prefix. So a
 * tree's switch has about as many groups as ports, however large the fabric. */
#ifndef GP_MODEL_ROUTING_NEXT_HOPS_H
#define GP_MODEL_ROUTING_NEXT_HOPS_H

#include "model/base/status.h"

#include <stdint.h>

/* It serves the leaves from its first to the next group's. */
typedef struct gp_hop_group {
    uint16_t first_leaf, count;
    uint32_t first_member;
} gp_hop_group;

/* Zero it to start. */
typedef struct gp_next_hops {
    gp_hop_group *groups;
    uint16_t *members; /* places among the switch's cabled ports */
    size_t group_count, group_capacity;
    size_t member_count, member_capacity;
    uint32_t leaf; /* its own number, from 1; or 0 */
} gp_next_hops;

/* Leaves must come in rising order. Those that no traffic here is for can be left out. */
gp_status gp_next_hops_add(gp_next_hops *hops, uint32_t leaf, const uint16_t *members, size_t count,
                           gp_error *error);
void gp_next_hops_free(gp_next_hops *hops);

static inline const gp_hop_group *gp_next_hops_to(const gp_next_hops *hops, uint32_t leaf)
{
    const gp_hop_group *group = hops->groups;
    for (size_t left = hops->group_count; left > 1; left -= left / 2)
        group += group[left / 2].first_leaf <= leaf ? left / 2 : 0;
    return group;
}

#endif
