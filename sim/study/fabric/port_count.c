#include "sim/study/fabric/port_count.h"

#include "model/catalogue/switch_ports.h"
#include "model/cluster/patterns.h"
#include "model/resolve/steps.h"

#define FULL (1 + 1e-9)

typedef struct switch_model {
    const gp_catalogue *catalogue;
    gp_settings parts; /* with the link that was last asked about */
    uint32_t ports;    /* at that link; 0 if that is not known */
    gp_link usual_link;
    bool overrules_links;
} switch_model;

typedef struct port_use {
    double share; /* of the whole switch */
    size_t device, cables;
    gp_link fastest;
} port_use;

static uint32_t ports_at(switch_model *model, gp_link link)
{
    if (gp_link_encode(link) != model->parts.number[GP_SET_LINK]) {
        model->parts.number[GP_SET_LINK] = gp_link_encode(link);
        model->ports = gp_switch_ports_at(model->catalogue, &model->parts);
    }
    return model->ports;
}

static gp_link link_of(const switch_model *model, const gp_cable *cable)
{
    if (cable->hop.link.width)
        return cable->hop.link;
    const bool is_own = cable->link.width && (cable->is_link_chosen || !model->overrules_links);
    return is_own ? cable->link : model->usual_link;
}

static port_use use_of(switch_model *model, const gp_cluster *cluster, size_t device)
{
    const gp_port_list ports = gp_device_ports(cluster, device);
    port_use use = {.device = device};
    for (size_t i = 0; cluster->devices[device].is_switch && i < ports.count; i++) {
        const gp_link link = link_of(model, gp_port_cable(cluster, ports.ids[i]));
        if (gp_is_aggregation_node(gp_port_device(cluster, ports.ids[i] ^ 1)) ||
            ports_at(model, link) == 0)
            continue;
        use.share += 1.0 / model->ports;
        if (use.cables++ == 0 || gp_link_data_bps(link) > gp_link_data_bps(use.fastest))
            use.fastest = link;
    }
    return use;
}

gp_status gp_check_port_counts(const gp_cluster *cluster, const gp_parameter_sources *sources,
                               const gp_settings *given, gp_warnings *warnings, gp_error *error)
{
    const bool is_named =
        gp_settings_given(given, GP_SET_SWITCH) || gp_settings_given(given, GP_SET_SWITCH_PORTS);
    if (!is_named && !cluster->is_generated)
        return GP_OK;
    gp_parts parts;
    GP_TRY(gp_resolve_parts(sources, given, &parts, NULL, error));
    switch_model model = {
        sources->catalogue,
        parts.settings,
        gp_switch_ports_at(sources->catalogue, &parts.settings),
        gp_link_decode(parts.settings.number[GP_SET_LINK]),
        gp_settings_given(given, GP_SET_LINK),
    };
    port_use fullest = {0};
    for (size_t device = 0; device < cluster->device_count; device++) {
        const port_use use = use_of(&model, cluster, device);
        fullest = use.share > fullest.share ? use : fullest;
    }
    if (fullest.share <= FULL)
        return GP_OK;
    const bool is_certain = is_named && gp_settings_has(&parts.settings, GP_SET_SWITCH_PORTS);
    const gp_text excess = gp_text_of(
        "'%.64s' has %zu links, but %s %.64s switch has %u ports at %s",
        cluster->devices[fullest.device].name, fullest.cables, is_certain ? "the" : "the assumed",
        gp_settings_name(&parts.settings, GP_SET_SWITCH), ports_at(&model, fullest.fastest),
        gp_link_text(fullest.fastest).text);
    if (is_certain)
        return GP_REFUSE(error,
                         "%s; give each switch fewer links, as rail-tree:ports=N does, or "
                         "give --switch-ports for a larger one",
                         excess.text);
    gp_warn(warnings, "%s; it is simulated as one larger switch", excess.text);
    return GP_OK;
}
