#include "calibrate/hardware/distance.h"

static const gp_component *bridge_above(const gp_hosts *hosts, const gp_component *from)
{
    return gp_hosts_above(hosts, from, GP_COMPONENT_BRIDGE);
}

static unsigned bridges_between(const gp_hosts *hosts, const gp_component *device,
                                const gp_component *top)
{
    unsigned count = 0;
    while ((device = bridge_above(hosts, device)) != top)
        count++;
    return count;
}

/* A socket may be divided into several NUMA nodes, and nearly all servers have at most two. */
static gp_distance across_host(const gp_hosts *hosts, const gp_component *host,
                               const gp_component *a, const gp_component *b)
{
    if (gp_hosts_above(hosts, a, GP_COMPONENT_SOCKET) &&
        gp_hosts_above(hosts, b, GP_COMPONENT_SOCKET))
        return (gp_distance){GP_SYS, false};
    if (gp_hosts_above(hosts, a, GP_COMPONENT_NUMA_NODE) &&
        gp_hosts_above(hosts, b, GP_COMPONENT_NUMA_NODE))
        return (gp_distance){GP_SYS, gp_hosts_count(hosts, host, GP_COMPONENT_NUMA_NODE) > 2};
    return (gp_distance){GP_NODE, gp_hosts_count(hosts, host, GP_COMPONENT_SOCKET) != 1};
}

gp_distance gp_distance_between(const gp_hosts *hosts, const gp_component *a, const gp_component *b)
{
    const gp_component *common = gp_hosts_common(hosts, a, b);
    if (common->kind == GP_COMPONENT_HOST)
        return across_host(hosts, common, a, b);
    if (common->kind != GP_COMPONENT_BRIDGE)
        return (gp_distance){common->kind == GP_COMPONENT_ROOT_BUS ? GP_PHB : GP_NODE, false};
    if (!gp_switch_root(hosts, a) || !gp_switch_root(hosts, b))
        return (gp_distance){GP_PHB, false};
    const bool is_one_switch =
        bridges_between(hosts, a, common) <= 1 && bridges_between(hosts, b, common) <= 1;
    return (gp_distance){is_one_switch ? GP_PIX : GP_PXB, false};
}

const gp_component *gp_nearest_gpu(const gp_hosts *hosts, const gp_component *card)
{
    const gp_component *host = gp_hosts_above(hosts, card, GP_COMPONENT_HOST), *nearest = NULL;
    gp_placement least = GP_SYS;
    GP_EACH_COMPONENT (gpu, hosts, host, GP_COMPONENT_GPU) {
        const gp_placement own = gp_distance_between(hosts, card, gpu).placement;
        if (!nearest || own < least) {
            nearest = gpu;
            least = own;
        }
    }
    return nearest;
}

const gp_component *gp_switch_root(const gp_hosts *hosts, const gp_component *device)
{
    const gp_component *own = bridge_above(hosts, device), *root = own;
    while (root && bridge_above(hosts, root))
        root = bridge_above(hosts, root);
    return root == own ? NULL : root;
}

gp_acs gp_acs_between(const gp_hosts *hosts, const gp_component *a, const gp_component *b)
{
    const gp_component *common = gp_hosts_common(hosts, a, b), *const ends[] = {a, b};
    gp_acs acs = GP_ACS_UNSTATED;
    for (size_t i = 0; i < GP_COUNT(ends); i++)
        for (const gp_component *at = ends[i]; (at = bridge_above(hosts, at)) && at != common;)
            acs = at->pci.acs > acs ? at->pci.acs : acs;
    return acs;
}
