#include "calibrate/query/server_summary.h"

#include "calibrate/hardware/distance.h"
#include "calibrate/hardware/pci.h"
#include "calibrate/hardware/server_settings.h"

static const char *distance_name(const gp_hosts *tree, const gp_component *a, const gp_component *b)
{
    return gp_setting_describe(GP_SET_PLACEMENT)
        ->choices[gp_distance_between(tree, a, b).placement];
}

static gp_text slot_text(const gp_component *card)
{
    return gp_slot_is_stated(card->pci.trained) ? gp_slot_text(card->pci.trained) : (gp_text){""};
}

static void print_count(FILE *stream, const gp_hosts *tree, gp_component_kind kind,
                        const char *noun)
{
    const uint32_t count = gp_hosts_count(tree, tree->components, kind);
    if (count || kind == GP_COMPONENT_GPU)
        fprintf(stream, ", %u %s%s", count, noun, count == 1 ? "" : "s");
}

static void print_adapter(FILE *stream, const gp_hosts *tree, const gp_component *card)
{
    const gp_component *gpu = gp_nearest_gpu(tree, card);
    const gp_text slot = slot_text(card);
    fprintf(stream, "#   %.70s: %s%s%s%s", gp_adapter_name(tree, card).text,
            *card->pci.hca ? card->pci.hca : "an adapter", *slot.text ? " at " : "", slot.text,
            gp_switch_root(tree, card) ? " under a switch" : "");
    if (gpu)
        fprintf(stream, ", %s from %.16s %.16s",
                gp_distance_between(tree, card, gpu).is_unsure ? "NODE or SYS"
                                                               : distance_name(tree, card, gpu),
                *gpu->pci.gpu ? gpu->pci.gpu : "GPU",
                gpu->name + (gp_scan(gpu->name, "GPU") ? 3 : 0));
    fputc('\n', stream);
}

void gp_servers_write(FILE *stream, const gp_servers *servers)
{
    for (size_t i = 0; i < servers->count; i++) {
        const gp_hosts *tree = &servers->items[i].tree;
        const gp_component *host = tree->components;
        fprintf(stream, "# %s shows %s", gp_server_tool_name(servers->items[i].tool),
                *host->name ? host->name : "a node");
        if (*host->processor)
            fprintf(stream, ", %s", host->processor);
        print_count(stream, tree, GP_COMPONENT_SOCKET, "socket");
        print_count(stream, tree, GP_COMPONENT_NUMA_NODE, "NUMA node");
        print_count(stream, tree, GP_COMPONENT_GPU, "GPU");
        fputc('\n', stream);
        GP_EACH_COMPONENT (card, tree, host, GP_COMPONENT_CARD)
            if (gp_card_is_adapter(tree, card))
                print_adapter(stream, tree, card);
    }
}

static json_t *adapter_json(const gp_hosts *tree, const gp_component *card)
{
    json_t *devices = json_array(), *distances = json_array();
    GP_EACH_COMPONENT (port, tree, card, GP_COMPONENT_PORT)
        devices = gp_json_append(devices, gp_json_text(port->name));
    GP_EACH_COMPONENT (gpu, tree, tree->components, GP_COMPONENT_GPU)
        distances = gp_json_append(distances, json_string(distance_name(tree, card, gpu)));
    return json_pack("{s:o, s:o, s:o, s:o, s:b, s:o}", "name", gp_json_text(card->name), "devices",
                     devices, "hca", gp_json_text_or_null(card->pci.hca), "pcie",
                     gp_json_text_or_null(slot_text(card).text), "under_switch",
                     gp_switch_root(tree, card) != NULL, "gpu_distances", distances);
}

static json_t *count_json(const gp_hosts *tree, gp_component_kind kind)
{
    const uint32_t count = gp_hosts_count(tree, tree->components, kind);
    return count ? json_integer(count) : json_null();
}

static json_t *server_json(const gp_server *server)
{
    static const char *const ENDS[GP_ENDS + 1] = {"near", "peer"};
    const gp_hosts *tree = &server->tree;
    const gp_component *host = tree->components;
    json_t *gpus = json_array(), *adapters = json_array();
    GP_EACH_COMPONENT (gpu, tree, host, GP_COMPONENT_GPU)
        gpus = gp_json_append(gpus, json_pack("{s:o, s:o}", "name", gp_json_text(gpu->name), "gpu",
                                              gp_json_text_or_null(gpu->pci.gpu)));
    GP_EACH_COMPONENT (card, tree, host, GP_COMPONENT_CARD)
        if (gp_card_is_adapter(tree, card))
            adapters = gp_json_append(adapters, adapter_json(tree, card));
    return json_pack("{s:s, s:o, s:s?, s:o, s:o, s:o, s:o, s:o}", "tool",
                     gp_server_tool_name(server->tool), "node", gp_json_text_or_null(host->name),
                     "end", ENDS[server->end], "host", gp_json_text_or_null(host->processor),
                     "sockets", count_json(tree, GP_COMPONENT_SOCKET), "numa_nodes",
                     count_json(tree, GP_COMPONENT_NUMA_NODE), "gpus", gpus, "adapters", adapters);
}

json_t *gp_servers_json(const gp_servers *servers)
{
    json_t *array = json_array();
    for (size_t i = 0; i < servers->count; i++)
        array = gp_json_append(array, server_json(&servers->items[i]));
    return array;
}
