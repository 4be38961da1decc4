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

const gp_component *gp_hosts_common(const gp_hosts *hosts, const gp_component *a,
                                    const gp_component *b)
{
    while (a != b) {
        const gp_component **later = a > b ? &a : &b;
        if ((*later)->parent == GP_NO_INDEX)
            return NULL;
        *later = &hosts->components[(*later)->parent];
    }
    return a;
}

const gp_component *gp_hosts_next(const gp_hosts *hosts, const gp_component *top,
                                  gp_component_kind kind, const gp_component *after)
{
    for (const gp_component *at = (after ? after : top) + 1; at < hosts->components + hosts->count;
         at++)
        if (at->kind == kind && gp_hosts_common(hosts, at, top) == top)
            return at;
    return NULL;
}

uint32_t gp_hosts_count(const gp_hosts *hosts, const gp_component *top, gp_component_kind kind)
{
    uint32_t count = 0;
    GP_EACH_COMPONENT (each, hosts, top, kind)
        count++;
    return count;
}
