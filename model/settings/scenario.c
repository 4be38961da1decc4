#include "model/settings/scenario.h"

#include <string.h>

#include "model/base/names.h"
#include "model/io/ini_file.h"

typedef struct scenario_file {
    const char *path;
    gp_settings settings;
    gp_server_paths *servers;
} scenario_file;

bool gp_is_server_path(const char *value)
{
    return strpbrk(value, "/.") != NULL;
}

/* A relative path starts at the scenario's folder. */
static gp_status take_server(scenario_file *file, int end, const char *value, gp_error *error)
{
    const gp_setting setting = gp_setting_at(GP_SET_SERVER, end);
    const bool is_path = gp_is_server_path(value);
    if (*file->servers->of_end[end] || (is_path && gp_settings_has(&file->settings, setting)))
        return GP_REFUSE(error, "%s is already given above; keep one of the two",
                         gp_setting_name(setting).text);
    const char *slash = *value == '/' ? NULL : strrchr(file->path, '/');
    if (is_path)
        snprintf(file->servers->of_end[end], PATH_MAX, "%.*s%s",
                 slash ? (int)(slash + 1 - file->path) : 0, file->path, value);
    return GP_OK;
}

static gp_status take_setting(void *context, const gp_ini_entry *entry, gp_error *error)
{
    scenario_file *file = context;
    gp_settings *read = &file->settings;
    if (gp_same_name(entry->key, "format"))
        return gp_format_check(entry->value, GP_SCENARIO_FORMAT, error);

    gp_setting setting;
    GP_TRY(gp_setting_find(entry->key, &setting, error));
    if (gp_same_name(entry->section, "peer"))
        setting = gp_setting_at(setting, GP_PEER);
    if (gp_setting_at(setting, GP_NEAR) == GP_SET_SERVER) {
        GP_TRY(
            take_server(file, setting == GP_SET_SERVER ? GP_NEAR : GP_PEER, entry->value, error));
        if (gp_is_server_path(entry->value))
            return GP_OK;
    }
    const gp_origin origin =
        gp_same_name(entry->section, "inventory") ? GP_FROM_INVENTORY : GP_FROM_FILE;
    gp_settings one = {0};
    GP_TRY(gp_settings_parse(&one, setting, entry->value, origin, error));
    if (read->origin[setting] == origin && !gp_settings_same(read, setting, &one, setting))
        return GP_REFUSE(error, "%s is already %s above; keep one of the two",
                         gp_setting_name(setting).text, gp_settings_text(read, setting).text);
    gp_settings_merge(read, &one);
    return GP_OK;
}

gp_status gp_scenario_read(const gp_memory_files *files, const char *path, gp_settings *settings,
                           gp_server_paths *servers, gp_error *error)
{
    scenario_file file = {.path = path, .servers = servers};
    GP_TRY(gp_ini_read_file(files, path, take_setting, &file, error));
    gp_settings_merge(settings, &file.settings);
    return GP_OK;
}

static void write_section(FILE *stream, const gp_settings *settings, bool from_inventory)
{
    const char *heading = from_inventory ? "\n[inventory]\n" : "\n[scenario]\n";
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        if (!gp_settings_given(settings, setting) ||
            (settings->origin[setting] == GP_FROM_INVENTORY) != from_inventory)
            continue;
        fprintf(stream, "%s%s = %s\n", heading, gp_setting_name(setting).text,
                gp_settings_text(settings, setting).text);
        heading = "";
    }
}

void gp_scenario_write(FILE *stream, const gp_settings *settings)
{
    fprintf(stream, "format = %d\n", GP_SCENARIO_FORMAT);
    write_section(stream, settings, true);
    write_section(stream, settings, false);
}

json_t *gp_json_given(const gp_settings *settings)
{
    json_t *object = json_object();
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_given(settings, setting))
            object = gp_json_merge(
                object, json_pack("{s:o}", gp_setting_name(setting).text,
                                  gp_json_text(gp_settings_text(settings, setting).text)));
    return object;
}
