#include "model/cluster/host.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"

gp_status gp_hosts_add(gp_hosts *hosts, gp_component_kind kind, const char *name, uint32_t *at,
                       gp_error *error)
{
    GP_TRY(GP_ARRAY_GROW(hosts->components, hosts->count, hosts->capacity, error));
    gp_component *added = memset(&hosts->components[hosts->count], 0, sizeof *added);
    added->kind = kind;
    added->parent = *at;
    memcpy(added->name, name, strnlen(name, sizeof added->name - 1));
    *at = (uint32_t)hosts->count++;
    return GP_OK;
}

gp_status gp_hosts_enter(gp_hosts *hosts, gp_component_kind kind, const char *name, uint32_t *at,
                         gp_error *error)
{
    for (uint32_t i = *at == GP_NO_INDEX ? 0 : *at + 1; i < hosts->count; i++) {
        const gp_component *known = &hosts->components[i];
        if (known->parent == *at && known->kind == kind && strcmp(known->name, name) == 0) {
            *at = i;
            return GP_OK;
        }
    }
    return gp_hosts_add(hosts, kind, name, at, error);
}

gp_status gp_hosts_enter_numa_node(gp_hosts *hosts, uint32_t number, uint32_t *at, gp_error *error)
{
    GP_TRY(gp_hosts_enter(hosts, GP_COMPONENT_NUMA_NODE, gp_text_of("numa%u", number).text, at,
                          error));
    hosts->components[*at].numa_node = number;
    return GP_OK;
}

void gp_hosts_free(gp_hosts *hosts)
{
    free(hosts->components);
    *hosts = (gp_hosts){0};
}

const gp_component *gp_hosts_above(const gp_hosts *hosts, const gp_component *from,
                                   gp_component_kind kind)
{
    while (from->parent != GP_NO_INDEX) {
        from = &hosts->components[from->parent];
        if (from->kind == kind)
            return from;
    }
    return NULL;
}
