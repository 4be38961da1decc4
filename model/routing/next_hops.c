#include "model/routing/next_hops.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"

gp_status gp_next_hops_add(gp_next_hops *hops, uint32_t leaf, const uint16_t *members, size_t count,
                           gp_error *error)
{
    if (hops->group_count > 0 && hops->groups[hops->group_count - 1].count == count &&
        memcmp(&hops->members[hops->member_count - count], members, count * sizeof *members) == 0)
        return GP_OK;
    GP_TRY(GP_ARRAY_GROW(hops->groups, hops->group_count, hops->group_capacity, error));
    hops->groups[hops->group_count++] =
        (gp_hop_group){(uint16_t)leaf, (uint16_t)count, (uint32_t)hops->member_count};
    for (size_t i = 0; i < count; i++) {
        GP_TRY(GP_ARRAY_GROW(hops->members, hops->member_count, hops->member_capacity, error));
        hops->members[hops->member_count++] = members[i];
    }
    return GP_OK;
}

void gp_next_hops_free(gp_next_hops *hops)
{
    free(hops->groups);
    free(hops->members);
}
