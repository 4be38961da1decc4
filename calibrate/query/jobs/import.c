#include "calibrate/query/jobs/import.h"

#include "calibrate/query/server_summary.h"
#include "model/settings/scenario.h"
#include "sim/present/json/prediction.h"

gp_status gp_import_job_run(gp_query *query, const char *const *paths, size_t count,
                            gp_import *import, gp_error *error)
{
    GP_TRY(gp_query_blame(query, GP_CODE_BAD_INPUT,
                          gp_query_import(query, paths, count, import, error)));
    gp_query_warn_all(query, &import->warnings);
    gp_warnings_merge(&import->warnings, &query->server_warnings);
    for (size_t i = 0; i < query->servers.count; i++)
        GP_TRY(gp_servers_add(&import->servers, &query->servers.items[i], error));
    return GP_OK;
}

gp_settings gp_import_job_settings(const gp_query *query, const gp_import *import)
{
    gp_settings read = import->inventory;
    for (gp_setting setting = 0; query->servers.count && setting < GP_SETTING_COUNT; setting++)
        if (query->settings.origin[setting] == GP_FROM_INVENTORY)
            gp_settings_copy(&read, setting, &query->settings, setting);
    return read;
}

static json_t *device_json(const gp_listing *device)
{
    static const char *const STATES[] = {NULL, "up", "down"};
    const gp_host_port *port = &device->port;
    return json_pack(
        "{s:s, s:o, s:o, s:s?, s:s?, s:o, s:o, s:o, s:o}", "tool", device->tool, "device",
        gp_json_text_or_null(device->name.text), "port",
        port->number ? json_integer(port->number) : json_null(), "state", STATES[port->state],
        "link_layer", gp_link_layer_name(port->layer), "advertised_bps",
        port->rate_gbps > 0 ? json_real(port->rate_gbps * 1e9) : json_null(), "hca",
        gp_json_text_or_null(device->pci.hca), "netdev", gp_json_text_or_null(device->netdev.text),
        "members",
        port->members > 1 || device->is_bond_of_kernel ? json_integer(port->members) : json_null());
}

static json_t *bridge_json(const gp_listing *bridge)
{
    const gp_pci_device *pci = &bridge->pci;
    return json_pack("{s:o, s:o, s:o}", "device", gp_json_text_or_null(bridge->name.text), "pcie",
                     gp_json_text_or_null(
                         gp_slot_is_stated(pci->trained) ? gp_slot_text(pci->trained).text : ""),
                     "acs_redirects",
                     pci->acs ? json_boolean(pci->acs == GP_ACS_REDIRECTS) : json_null());
}

static json_t *finding_json(const gp_finding *finding)
{
    return json_pack("{s:s, s:s, s:o, s:o}", "setting", gp_setting_name(finding->setting).text,
                     "value", finding->actual, "capable", gp_json_text_or_null(finding->capable),
                     "text", gp_json_text(finding->text));
}

static json_t *observation_json(const gp_finding *finding)
{
    const gp_source *source = &finding->source;
    return json_pack(
        "{s:s, s:s?, s:o, s:o, s:o, s:o, s:o, s:o}", "type", gp_finding_type_name(finding->type),
        "fault", finding->type < GP_FAILED_RUN ? gp_fault_kind_name(finding->kind) : NULL, "host",
        gp_json_text_or_null(source->host), "device", gp_json_text_or_null(source->device), "file",
        gp_json_text_or_null(source->file), "line",
        source->line ? json_integer((json_int_t)source->line) : json_null(), "text",
        gp_json_text(finding->text), "cure", gp_json_text_or_null(finding->cure));
}

json_t *gp_import_job_json(const gp_query *query, const gp_import *import)
{
    const gp_settings read = gp_import_job_settings(query, import);
    json_t *devices = json_array(), *bridges = json_array(), *findings = json_array();
    GP_EACH_LISTING (device, &import->devices)
        if (gp_listing_is_card(device))
            devices = gp_json_append(devices, device_json(device));
        else if (device->kind == GP_BRIDGE)
            bridges = gp_json_append(bridges, bridge_json(device));
    json_t *observations = json_array();
    GP_EACH_FINDING (finding, &import->findings) {
        observations = gp_json_append(observations, observation_json(finding));
        if (finding->type == GP_SHOWS_FAULT && *finding->actual)
            findings = gp_json_append(findings, finding_json(finding));
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "settings", gp_json_given(&read),
                     "devices", devices, "bridges", bridges, "servers",
                     gp_servers_json(&import->servers), "findings", findings, "observations",
                     observations, "warnings", gp_warnings_json(&import->warnings));
}
