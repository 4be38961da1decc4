/* How far a run's GPU is from its adapter, by a topology of its node. */
#include <string.h>

#include "calibrate/hardware/distance.h"
#include "calibrate/hardware/functions.h"
#include "calibrate/hardware/server_settings.h"
#include "calibrate/import/devices/servers.h"

/* What a run says of one end; each may be empty. */
typedef struct named_devices {
    const char *host, *gpu_index, *gpu_bus, *adapter;
} named_devices;

/* nvidia-smi gives no addresses, and calls its GPUs by their numbers. */
static bool may_be_gpu(const gp_component *gpu, const named_devices *names)
{
    const char *index = gp_scan(gpu->name, "GPU");
    return index ? !*names->gpu_index || strcmp(index, names->gpu_index) == 0
                 : !*names->gpu_bus || gp_is_same_device(gpu->name, names->gpu_bus);
}

static bool has_port(const gp_hosts *tree, const gp_component *top, const char *device)
{
    GP_EACH_COMPONENT (port, tree, top, GP_COMPONENT_PORT)
        if (strlen(port->name) == strcspn(device, ":") &&
            strncmp(port->name, device, strlen(port->name)) == 0)
            return true;
    return false;
}

/* True if all the pairs that the names allow are equally far apart. */
static bool find_distance(const gp_hosts *tree, const named_devices *names, gp_distance *found)
{
    const gp_component *host = tree->components;
    bool is_named = false, has_some = false;
    GP_EACH_COMPONENT (port, tree, host, GP_COMPONENT_PORT)
        is_named |= *names->adapter && !gp_scan(port->name, "NIC%n$", NULL);
    GP_EACH_COMPONENT (card, tree, host, GP_COMPONENT_CARD) {
        if (is_named ? !has_port(tree, card, names->adapter) : !gp_card_is_adapter(tree, card))
            continue;
        GP_EACH_COMPONENT (gpu, tree, host, GP_COMPONENT_GPU) {
            if (!may_be_gpu(gpu, names))
                continue;
            const gp_distance own = gp_distance_between(tree, card, gpu);
            if (has_some && own.placement != found->placement)
                return false;
            *found = own;
            has_some = true;
        }
    }
    return has_some;
}

/* The server of the run's own host if one is named so, and otherwise those of its end. */
static bool is_meant(const gp_servers *servers, const gp_server *server, const char *host, int end)
{
    for (size_t i = 0; *host && i < servers->count; i++)
        if (strcmp(servers->items[i].tree.components->name, host) == 0)
            return strcmp(server->tree.components->name, host) == 0;
    return server->end == end;
}

static void place_end(const gp_servers *servers, const named_devices *names, int end, gp_run *run,
                      gp_warnings *warnings)
{
    const gp_setting setting = gp_setting_at(GP_SET_PLACEMENT, end);
    if ((!*names->gpu_index && !*names->gpu_bus) || gp_settings_has(&run->settings, setting))
        return;
    const gp_text gpu = gp_text_of("GPU %s", *names->gpu_index ? names->gpu_index : names->gpu_bus);
    const char *adapter = *names->adapter ? names->adapter : "its adapter";
    bool is_open = false;
    for (size_t i = 0; i < servers->count; i++) {
        const gp_server *server = &servers->items[i];
        gp_distance distance;
        if (!is_meant(servers, server, names->host, end))
            continue;
        is_open = true;
        if (!find_distance(&server->tree, names, &distance))
            continue;
        gp_settings_put(&run->settings, setting, distance.placement, GP_FROM_INVENTORY);
        if (!distance.is_unsure)
            return;
    }
    if (gp_settings_has(&run->settings, setting))
        gp_warn(warnings,
                "the topology does not show whether %s and %s are on one socket; %s is assumed, "
                "and --%s changes it",
                gpu.text, adapter, gp_settings_text(&run->settings, setting).text,
                gp_setting_name(setting).text);
    else if (is_open)
        gp_warn(warnings,
                "the topology does not show how far %s is from %s; add the whole of 'nvidia-smi "
                "topo -m', or give --%s",
                gpu.text, adapter, gp_setting_name(setting).text);
}

void gp_servers_place_runs(const gp_servers *servers, gp_measurements *table, gp_warnings *warnings)
{
    for (size_t i = 0; servers->count && i < table->run_count; i++) {
        gp_run *run = &table->runs[i];
        const named_devices near = {gp_run_label(run, "node"), gp_run_label(run, "gpu-index"),
                                    gp_run_label(run, "gpu-bus"), gp_run_label(run, "device")};
        const named_devices peer = {
            gp_run_label(run, "peer-node"), gp_run_label(run, "peer-gpu-index"),
            gp_run_label(run, "peer-gpu-bus"), gp_run_label(run, "peer-device")};
        place_end(servers, &near, GP_NEAR, run, warnings);
        place_end(servers, &peer, GP_PEER, run, warnings);
    }
}
