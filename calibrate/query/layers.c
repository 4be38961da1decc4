#include "calibrate/query/layers.h"

#include "calibrate/hardware/host_settings.h"
#include "calibrate/import/import.h"
#include "model/catalogue/catalogue_file.h"
#include "model/profile/profile_file.h"
#include "model/settings/scenario.h"

/* The settings that a topology gives are those of one end, whichever the text took it for. */
static gp_status read_server(gp_query *query, const gp_settings *flags, const char *path, int end,
                             struct gp_layer_server *into, gp_error *error)
{
    if (query->check_input)
        GP_TRY(query->check_input(query->context, path, error));
    const gp_import_options options = {.catalogue = query->sources.catalogue,
                                       .files = &query->files};
    gp_import import;
    GP_TRY(gp_import_files(&path, 1, &options, &import, error));
    gp_status status = GP_OK;
    if (!import.servers.count)
        status = GP_REFUSE(error,
                           "%s holds no whole topology; give hwloc's XML ('lstopo node.xml'), "
                           "NCCL's, or the output of 'nvidia-smi topo -m' or 'lspci -tv'",
                           path);
    gp_import_apply(&import, flags);
    into->warnings = import.warnings;
    into->read = import.inventory;
    for (size_t i = 0; status == GP_OK && !query->scenario_count && i < import.servers.count; i++) {
        gp_server *server = &import.servers.items[i];
        server->end = end == GP_NEAR ? server->end : server->end == GP_NEAR ? GP_PEER : GP_ENDS;
        status = gp_servers_add(&query->servers, server, error);
    }
    gp_import_free(&import);
    return status;
}

static bool is_file(const gp_query *query, const char *value)
{
    const gp_part *part;
    return gp_catalogue_find(query->sources.catalogue, GP_PART_SERVER, value, &part, NULL) !=
               GP_OK &&
           (gp_is_server_path(value) || gp_query_is_file(query, value));
}

gp_status gp_layer_set_server(gp_query *query, int end, const char *value, gp_layer *flags,
                              gp_error *error)
{
    const gp_setting setting = gp_setting_at(GP_SET_SERVER, end);
    flags->servers[end] = (struct gp_layer_server){.is_named = true};
    if (!is_file(query, value))
        return gp_query_blame(query, GP_CODE_BAD_VALUE,
                              gp_settings_parse(&flags->own, setting, value, GP_FROM_FLAG, error));
    gp_settings_unset(&flags->own, setting);
    return read_server(query, &flags->own, value, end, &flags->servers[end], error);
}

gp_status gp_layer_read_scenario(gp_query *query, const char *path, const gp_layer *flags,
                                 gp_layer *scenario, gp_error *error)
{
    gp_settings own = {0};
    gp_server_paths files = {0};
    GP_TRY(gp_scenario_read(&query->files, path, &own, &files, error));
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_setting setting = gp_setting_at(GP_SET_SERVER, end);
        const char *file = files.of_end[end];
        if (*file || gp_settings_has(&own, setting)) { /* in place of an earlier file's */
            scenario->servers[end] = (struct gp_layer_server){.is_named = true};
            gp_settings_unset(&scenario->own, setting);
        }
        if (!*file || flags->servers[end].is_named)
            continue;
        const gp_status status =
            read_server(query, &flags->own, file, end, &scenario->servers[end], error);
        if (status != GP_OK) {
            gp_error_locate(error, "%s: server", path);
            return status;
        }
    }
    gp_settings_merge(&scenario->own, &own);
    return GP_OK;
}

/* A flag's server takes the place of the whole of the scenario's, however that was described. */
static void forget_server(int end, gp_settings *settings)
{
    for (gp_setting near = GP_SET_HCA; near < GP_SET_PEER; near++) {
        const gp_setting setting = gp_setting_at(near, end);
        const bool is_layout = gp_setting_describe(near)->group == GP_OF_SERVER ||
                               near == GP_SET_SOCKETS || near == GP_SET_GPU;
        if (near == GP_SET_SERVER || (is_layout && settings->origin[setting] == GP_FROM_INVENTORY))
            gp_settings_unset(settings, setting);
    }
}

/* What a layer's topologies say of the ends whose server `above`, if any, does not name. */
static gp_settings join_servers(const gp_layer *layer, const gp_layer *above, gp_warnings *warnings)
{
    gp_settings ends[GP_ENDS] = {0};
    for (int end = 0; end < GP_ENDS; end++) {
        if (above && above->servers[end].is_named)
            continue;
        ends[end] = layer->servers[end].read;
        gp_warnings_merge(warnings, &layer->servers[end].warnings);
    }
    gp_join_peer(&ends[GP_NEAR], &ends[GP_PEER], warnings);
    return ends[GP_NEAR];
}

gp_settings gp_layers_join(const gp_layer *flags, const gp_layer *scenario, gp_warnings *warnings)
{
    const gp_settings of_flags = join_servers(flags, NULL, warnings);
    gp_settings settings = join_servers(scenario, flags, warnings), own = scenario->own;
    for (int end = 0; end < GP_ENDS; end++)
        if (flags->servers[end].is_named)
            forget_server(end, &own);
    gp_settings_merge(&settings, &own);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_has(&of_flags, setting))
            gp_settings_copy(&settings, setting, &of_flags, setting);
    gp_settings_merge(&settings, &flags->own);
    return settings;
}

static gp_status read_scenarios(gp_query *query, size_t most, gp_error *error)
{
    gp_layer flags = {.own = query->flags};
    for (int end = 0; end < GP_ENDS; end++)
        if (query->server_flags[end])
            GP_TRY(gp_layer_set_server(query, end, query->server_flags[end], &flags, error));
    query->flags = flags.own;
    for (const char *path; (path = gp_query_nth_value(query, "scenario", query->scenario_count));) {
        if (query->scenario_count == most)
            return gp_query_blame(
                query, GP_CODE_BAD_VALUE,
                GP_REFUSE(error, "%s takes at most %zu --scenario", query->command, most));
        gp_layer layer = {0};
        GP_TRY(gp_layer_read_scenario(query, path, &flags, &layer, error));
        gp_scenario *scenario = &query->scenarios[query->scenario_count++];
        scenario->path = path;
        scenario->settings = gp_layers_join(&flags, &layer, &query->server_warnings);
    }
    query->settings = query->scenario_count
                          ? query->scenarios[0].settings
                          : gp_layers_join(&flags, &(gp_layer){0}, &query->server_warnings);
    gp_query_warn_all(query, &query->server_warnings);
    return GP_OK;
}

gp_status gp_query_load(gp_query *query, size_t most_scenarios, gp_error *error)
{
    GP_TRY(gp_catalogue_load(&query->catalogue, error));
    query->sources.catalogue = &query->catalogue;
    const char *path;
    for (size_t i = 0; (path = gp_query_nth_value(query, "catalogue", i)); i++)
        GP_TRY(gp_catalogue_extend_from(&query->catalogue, &query->files, path, error));
    GP_TRY(read_scenarios(query, most_scenarios, error));
    if (!(path = gp_query_value(query, "profile")))
        return GP_OK;
    query->sources.profile = &query->profile;
    return gp_profile_read_from(&query->files, path, &query->profile, error);
}
