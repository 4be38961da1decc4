#include "cli/inputs/scenarios.h"

#include <string.h>
#include <unistd.h>

#include "calibrate/hardware/host_settings.h"
#include "calibrate/import/import.h"
#include "cli/call/overwrite.h"
#include "cli/output/terminal.h"
#include "model/settings/scenario.h"

/* The settings that a topology gives are those of one end, whichever the text took it for. */
static gp_status read_server(cli_call *call, const gp_catalogue *catalogue, const char *path,
                             int end, gp_settings *settings, gp_error *error)
{
    GP_TRY(cli_check_overwriting(call, path, error));
    gp_import import;
    GP_TRY(gp_import_files(&path, 1, &(gp_import_options){.catalogue = catalogue}, &import, error));
    gp_status status = GP_OK;
    if (!import.servers.count)
        status = GP_REFUSE(error,
                           "%s holds no whole topology; give hwloc's XML ('lstopo node.xml'), "
                           "NCCL's, or the output of 'nvidia-smi topo -m' or 'lspci -tv'",
                           path);
    gp_import_apply(&import, &call->flags);
    gp_warnings_merge(&call->server_warnings, &import.warnings);
    *settings = import.inventory;
    for (size_t i = 0; status == GP_OK && !call->scenario_count && i < import.servers.count; i++) {
        gp_server *server = &import.servers.items[i];
        server->end = end == GP_NEAR ? server->end : server->end == GP_NEAR ? GP_PEER : GP_ENDS;
        status = gp_servers_add(&call->servers, server, error);
    }
    gp_import_free(&import);
    return status;
}

static bool is_file(const gp_catalogue *catalogue, const char *value)
{
    const gp_part *part;
    return gp_catalogue_find(catalogue, GP_PART_SERVER, value, &part, NULL) != GP_OK &&
           (gp_is_server_path(value) || strcmp(value, "-") == 0 || access(value, F_OK) == 0);
}

/* `paths` has an empty one for an end without a file. */
static gp_status read_servers(cli_call *call, const gp_catalogue *catalogue,
                              const char *const paths[GP_ENDS], gp_settings *both, gp_error *error)
{
    gp_settings ends[GP_ENDS] = {0};
    for (int end = 0; end < GP_ENDS; end++)
        if (*paths[end])
            GP_TRY(read_server(call, catalogue, paths[end], end, &ends[end], error));
    *both = ends[GP_NEAR];
    gp_join_peer(both, &ends[GP_PEER], &call->server_warnings);
    return GP_OK;
}

static gp_status read_flags(cli_call *call, const gp_catalogue *catalogue, gp_settings *read,
                            gp_error *error)
{
    const char *paths[GP_ENDS] = {"", ""};
    for (int end = 0; end < GP_ENDS; end++) {
        const char *value = call->server_flags[end];
        if (value && is_file(catalogue, value))
            paths[end] = value;
        else if (value)
            GP_TRY(gp_settings_parse(&call->flags, gp_setting_at(GP_SET_SERVER, end), value,
                                     GP_FROM_FLAG, error));
    }
    return read_servers(call, catalogue, paths, read, error);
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

static gp_status read_scenario(cli_call *call, const gp_catalogue *catalogue, const char *path,
                               const gp_settings *of_flags, gp_settings *settings, gp_error *error)
{
    gp_settings own = {0};
    gp_server_paths files = {0};
    GP_TRY(gp_scenario_read_with_paths(path, &own, &files, error));
    const char *paths[GP_ENDS];
    for (int end = 0; end < GP_ENDS; end++) {
        paths[end] = call->server_flags[end] ? "" : files.of_end[end];
        if (call->server_flags[end])
            forget_server(end, &own);
    }
    const gp_status status = read_servers(call, catalogue, paths, settings, error);
    if (status != GP_OK) {
        gp_error_locate(error, "%s: server", path);
        return status;
    }
    gp_settings_merge(settings, &own);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_has(of_flags, setting))
            gp_settings_copy(settings, setting, of_flags, setting);
    gp_settings_merge(settings, &call->flags);
    return GP_OK;
}

gp_status cli_read_scenarios(cli_call *call, const gp_catalogue *catalogue, gp_error *error)
{
    gp_settings of_flags;
    GP_TRY(read_flags(call, catalogue, &of_flags, error));
    const size_t most = call->command->compares_scenarios ? GP_MAX_SCENARIOS : 1;
    for (const char *path; (path = cli_nth_value(call, "scenario", call->scenario_count));) {
        if (call->scenario_count == most)
            return GP_REFUSE(error, "%s takes at most %zu --scenario", call->command->name, most);
        gp_scenario *scenario = &call->scenarios[call->scenario_count];
        scenario->path = path;
        GP_TRY(read_scenario(call, catalogue, path, &of_flags, &scenario->settings, error));
        call->scenario_count++;
    }
    gp_settings_merge(&of_flags, &call->flags);
    call->settings = call->scenario_count ? call->scenarios[0].settings : of_flags;
    cli_print_warnings(&call->server_warnings);
    return GP_OK;
}
