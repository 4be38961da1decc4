/* The server round the adapters: its layout, what of it is in use, and where the buffer is. */
#include "model/resolve/steps.h"

#include <math.h>

#include "model/catalogue/top_link.h"

#define PLAIN_SERVER "root-ports"
#define TYPICAL_GPU "typical-gpu"

static bool has_at(const gp_settings *settings, gp_setting setting, int end)
{
    return gp_settings_has(settings, gp_setting_at(setting, end));
}

static const char *name_at(const gp_settings *settings, gp_setting setting, int end)
{
    return gp_settings_name(settings, gp_setting_at(setting, end));
}

/* Finds the part that a setting names, or else `usual`, and records it by its own name. */
static gp_status settle_part(const gp_catalogue *catalogue, gp_part_kind kind, gp_setting setting,
                             const char *usual, gp_settings *settings, gp_settings *values,
                             gp_error *error)
{
    const bool is_named = gp_settings_has(settings, setting);
    const gp_part *part = NULL;
    GP_TRY(gp_catalogue_find(catalogue, kind,
                             is_named ? gp_settings_name(settings, setting) : usual, &part, error));
    gp_settings_put_name(settings, setting, part->name,
                         is_named ? settings->origin[setting] : GP_FROM_DEFAULT);
    *values = gp_part_values(catalogue, part);
    return GP_OK;
}

/* A server's usual adapter and host give way to a link or a slot that they cannot run. */
static void drop_unsuitable_parts(const gp_catalogue *catalogue, const gp_settings *settings,
                                  int end, gp_settings *server)
{
    const gp_part *part = NULL;
    if (gp_settings_has(settings, GP_SET_LINK) &&
        gp_catalogue_find(catalogue, GP_PART_HCA, gp_settings_name(server, GP_SET_HCA), &part,
                          NULL) == GP_OK &&
        !gp_part_can_run(catalogue, part, gp_link_decode(settings->number[GP_SET_LINK])))
        gp_settings_unset(server, GP_SET_HCA);
    const int generation = gp_slot_decode(gp_value_at(settings, GP_SET_PCIE, end)).generation;
    if (generation > gp_slot_decode(server->number[GP_SET_PCIE]).generation &&
        gp_catalogue_find(catalogue, GP_PART_HOST, gp_settings_name(server, GP_SET_HOST), &part,
                          NULL) == GP_OK &&
        generation > gp_slot_decode(gp_part_number(catalogue, part, GP_SET_PCIE)).generation)
        gp_settings_unset(server, GP_SET_HOST);
}

/* The host's, if it has one, or else the GPU's; unless the layout itself is given. No host's has
 * PCIe switches. */
static const char *usual_server(const gp_catalogue *catalogue, const gp_settings *settings,
                                const gp_settings *gpu, int end)
{
    const gp_part *host = NULL;
    if (has_at(settings, GP_SET_SERVER_ADAPTERS_PER_SWITCH, end))
        return PLAIN_SERVER;
    const bool needs_switch = gp_settings_has(gpu, GP_SET_SERVER) &&
                              has_at(settings, GP_SET_PLACEMENT, end) &&
                              gp_value_at(settings, GP_SET_PLACEMENT, end) <= GP_PXB;
    if (!needs_switch && has_at(settings, GP_SET_HOST, end) &&
        gp_catalogue_find(catalogue, GP_PART_HOST, name_at(settings, GP_SET_HOST, end), &host,
                          NULL) == GP_OK &&
        (host = gp_part_holder(catalogue, host, GP_SET_SERVER)))
        return gp_settings_name(&host->own, GP_SET_SERVER);
    return gp_settings_has(gpu, GP_SET_SERVER) ? gp_settings_name(gpu, GP_SET_SERVER)
                                               : PLAIN_SERVER;
}

/* How such a server is usually cabled, where the user has said nothing that bears on it. */
static void take_usual_path(const gp_settings *server, int end, gp_settings *settings)
{
    const gp_setting hca = gp_setting_at(GP_SET_HCA, end);
    if (!gp_settings_has(settings, GP_SET_LINK) &&
        (!gp_settings_has(settings, hca) || gp_settings_same(settings, hca, server, GP_SET_HCA)))
        gp_settings_copy(settings, GP_SET_LINK, server, GP_SET_LINK);
    if (!gp_settings_has(settings, GP_SET_SWITCHES) && !gp_settings_has(settings, GP_SET_SWITCH) &&
        !gp_settings_has(settings, GP_SET_CABLE))
        gp_settings_copy(settings, GP_SET_SWITCHES, server, GP_SET_SWITCHES);
}

gp_status gp_resolve_server(const gp_catalogue *catalogue, int end, gp_settings *settings,
                            gp_error *error)
{
    const gp_setting gpu_name = gp_setting_at(GP_SET_GPU, end);
    gp_assume_default(settings, gp_setting_at(GP_SET_MEMORY, end));
    const bool needs_gpu = gp_value_at(settings, GP_SET_MEMORY, end) == GP_GPU_MEMORY;
    const bool is_gpu_named = gp_settings_has(settings, gpu_name);
    gp_settings gpu = {0}, server;
    if (is_gpu_named || needs_gpu)
        GP_TRY(settle_part(catalogue, GP_PART_GPU, gpu_name, TYPICAL_GPU, settings, &gpu, error));
    GP_TRY(settle_part(catalogue, GP_PART_SERVER, gp_setting_at(GP_SET_SERVER, end),
                       usual_server(catalogue, settings, &gpu, end), settings, &server, error));
    if (!is_gpu_named && gp_settings_has(&server, GP_SET_GPU)) {
        gp_settings_copy(settings, gpu_name, &server, GP_SET_GPU);
        GP_TRY(settle_part(catalogue, GP_PART_GPU, gpu_name, NULL, settings, &gpu, error));
    }
    drop_unsuitable_parts(catalogue, settings, end, &server);
    take_usual_path(&server, end, settings);
    gp_take_node_values(&server, end, settings);
    if (needs_gpu)
        gp_take_node_values(&gpu, end, settings);
    return GP_OK;
}

/* Refuses more of something than a part has. A server that is only assumed grows to fit. */
static gp_status check_count(const gp_settings *settings, gp_setting used, gp_setting present,
                             gp_setting part, int end, gp_error *error)
{
    const bool is_known = part == GP_SET_HCA ||
                          gp_settings_given(settings, gp_setting_at(present, end)) ||
                          gp_settings_given(settings, gp_setting_at(part, end));
    const double most = gp_value_at(settings, present, end);
    if (!is_known || !has_at(settings, present, end) || gp_value_at(settings, used, end) <= most)
        return GP_OK;
    const bool is_named = !gp_settings_given(settings, gp_setting_at(present, end));
    return GP_REFUSE(error, "%s %.0f is more than %s%s has; the most is %.0f",
                     gp_setting_name(gp_setting_at(used, end)).text,
                     gp_value_at(settings, used, end), is_named ? "" : "the ",
                     is_named ? name_at(settings, part, end) : gp_setting_name(part).text, most);
}

/* One slot carries about what an adapter is sold as, so only with more would the answer be wrong.
 */
static gp_status check_total_rate(const gp_settings *settings, int end, gp_warnings *warnings,
                                  gp_error *error)
{
    const gp_link link = gp_link_decode(settings->number[GP_SET_LINK]);
    const double ports = gp_value_at(settings, GP_SET_PORTS, end);
    const double most_bps = gp_value_at(settings, GP_SET_HCA_TOTAL_RATE, end);
    if (most_bps == 0 || ports == 1 || ports * gp_link_data_bps(link) <= most_bps)
        return GP_OK;
    const gp_text text =
        gp_text_of("%s is sold with at most %s over all its ports, so none has %.0f ports of %s",
                   name_at(settings, GP_SET_HCA, end), gp_rate_text(most_bps).text, ports,
                   gp_link_text(link).text);
    if (gp_value_at(settings, GP_SET_PCIE_LINKS, end) > 1)
        return GP_REFUSE(error, "%s; use --adapters, or a slower link", text.text);
    gp_warn(warnings, "%s", text.text);
    return GP_OK;
}

static gp_status settle_counts(gp_settings *settings, int end, gp_warnings *warnings,
                               gp_error *error)
{
    static const gp_setting DEFAULTS[] = {GP_SET_ADAPTERS, GP_SET_PORTS, GP_SET_PCIE_LINKS,
                                          GP_SET_RELAXED_ORDERING};
    for (size_t i = 0; i < GP_COUNT(DEFAULTS); i++)
        gp_assume_default(settings, gp_setting_at(DEFAULTS[i], end));
    GP_TRY(
        check_count(settings, GP_SET_ADAPTERS, GP_SET_SERVER_ADAPTERS, GP_SET_SERVER, end, error));
    GP_TRY(check_count(settings, GP_SET_GPUS, GP_SET_SERVER_GPUS, GP_SET_SERVER, end, error));
    GP_TRY(check_count(settings, GP_SET_PORTS, GP_SET_HCA_PORTS, GP_SET_HCA, end, error));
    GP_TRY(check_count(settings, GP_SET_PCIE_LINKS, GP_SET_HCA_PCIE_LINKS, GP_SET_HCA, end, error));
    return check_total_rate(settings, end, warnings, error);
}

static gp_status settle_gpu_buffer(gp_settings *settings, int end, gp_error *error)
{
    const gp_setting placement = gp_setting_at(GP_SET_PLACEMENT, end);
    const gp_setting best = gp_setting_at(GP_SET_SERVER_PLACEMENT, end);
    const bool has_count = has_at(settings, GP_SET_SERVER_GPUS, end);
    const double present = has_count ? gp_value_at(settings, GP_SET_SERVER_GPUS, end) : INFINITY;
    if (present == 0)
        return GP_REFUSE(error, "the server has no GPU; use --memory host, or another --server");
    gp_assume(settings, gp_setting_at(GP_SET_GPUS, end),
              fmin(gp_value_at(settings, GP_SET_ADAPTERS, end), present), GP_FROM_DEFAULT);
    gp_assume_default(settings, gp_setting_at(GP_SET_GPUDIRECT, end));
    gp_assume_default(settings, gp_setting_at(GP_SET_ACS, end));
    const bool has_switches = gp_value_at(settings, GP_SET_SERVER_ADAPTERS_PER_SWITCH, end) > 0;
    gp_assume(settings, best, has_switches ? GP_PXB : GP_NODE, GP_FROM_DEFAULT);
    gp_assume(settings, placement, settings->number[best], GP_FROM_CATALOGUE);
    if (settings->number[placement] <= GP_PXB && !has_switches)
        return GP_REFUSE(error,
                         "placement %s needs a PCIe switch, and this server's adapters are on root "
                         "ports; use --placement NODE, or a --server with switches",
                         gp_settings_text(settings, placement).text);
    return GP_OK;
}

static gp_status settle_buffer(gp_settings *settings, int end, gp_error *error)
{
    if (gp_value_at(settings, GP_SET_PLACEMENT, end) == GP_SYS &&
        gp_value_at(settings, GP_SET_SOCKETS, end) == 1)
        return GP_REFUSE(error, "placement SYS is the other socket, and this host has only one; "
                                "use --placement NODE, or --sockets 2");
    return gp_value_at(settings, GP_SET_MEMORY, end) == GP_GPU_MEMORY
               ? settle_gpu_buffer(settings, end, error)
               : GP_OK;
}

/* The most adapters of an end among which so many ports can be shared evenly; 0 if there is none.
 */
static uint32_t adapters_for(const gp_settings *settings, int end, uint32_t ports)
{
    uint32_t adapters = (uint32_t)gp_value_at(settings, GP_SET_ADAPTERS, end);
    while (ports % adapters != 0)
        adapters--;
    return ports <= adapters * gp_value_at(settings, GP_SET_PORTS, end) ? adapters : 0;
}

/* Each port talks to one port of the far end, so both ends use as many. */
static void pair_ports(gp_settings *settings, gp_warnings *warnings)
{
    double counts[GP_ENDS];
    for (int end = 0; end < GP_ENDS; end++)
        counts[end] =
            gp_value_at(settings, GP_SET_ADAPTERS, end) * gp_value_at(settings, GP_SET_PORTS, end);
    if (counts[GP_NEAR] == counts[GP_PEER])
        return;
    uint32_t ports = (uint32_t)fmin(counts[GP_NEAR], counts[GP_PEER]);
    while (!adapters_for(settings, GP_NEAR, ports) || !adapters_for(settings, GP_PEER, ports))
        ports--;
    gp_warn(warnings,
            "the two ends have %.0f and %.0f ports, and each port talks to one other, so each end "
            "uses %u",
            counts[GP_NEAR], counts[GP_PEER], ports);
    for (int end = 0; end < GP_ENDS; end++) {
        const double adapters = adapters_for(settings, end, ports);
        settings->number[gp_setting_at(GP_SET_ADAPTERS, end)] = adapters;
        settings->number[gp_setting_at(GP_SET_PORTS, end)] = ports / adapters;
    }
}

static void warn_of_idle_gpu(const gp_settings *settings, gp_warnings *warnings)
{
    static const gp_setting FOR_GPUS[] = {GP_SET_GPU, GP_SET_GPUS, GP_SET_GPUDIRECT, GP_SET_ACS,
                                          GP_SET_PLACEMENT};
    if (gp_value_at(settings, GP_SET_MEMORY, GP_NEAR) == GP_GPU_MEMORY ||
        gp_value_at(settings, GP_SET_MEMORY, GP_PEER) == GP_GPU_MEMORY ||
        gp_settings_given(settings, GP_SET_MEMORY))
        return;
    for (size_t i = 0; i < GP_COUNT(FOR_GPUS); i++)
        if (settings->origin[FOR_GPUS[i]] == GP_FROM_FLAG &&
            (FOR_GPUS[i] != GP_SET_PLACEMENT || settings->number[GP_SET_PLACEMENT] < GP_NODE))
            gp_warn(warnings, "the buffer is taken to be in host memory; for the GPU's, give "
                              "--memory gpu");
}

gp_status gp_resolve_use(gp_settings *settings, gp_warnings *warnings, gp_error *error)
{
    for (int end = 0; end < GP_ENDS; end++)
        GP_TRY(settle_counts(settings, end, warnings, error));
    pair_ports(settings, warnings);
    for (int end = 0; end < GP_ENDS; end++)
        GP_TRY(settle_buffer(settings, end, error));
    warn_of_idle_gpu(settings, warnings);
    return GP_OK;
}
