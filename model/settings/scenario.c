#include "model/settings/scenario.h"

#include "model/base/names.h"
#include "model/io/ini_file.h"

static gp_status take_setting(void *context, const gp_ini_entry *entry, gp_error *error)
{
    gp_settings *read = context;
    if (gp_same_name(entry->key, "format"))
        return gp_format_check(entry->value, GP_SCENARIO_FORMAT, error);

    gp_setting setting;
    GP_TRY(gp_setting_find(entry->key, &setting, error));
    if (gp_same_name(entry->section, "peer"))
        setting = gp_setting_at(setting, GP_PEER);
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

gp_status gp_scenario_read(const char *path, gp_settings *settings, gp_error *error)
{
    gp_settings read = {0};
    GP_TRY(gp_ini_read_file(path, take_setting, &read, error));
    gp_settings_merge(settings, &read);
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
