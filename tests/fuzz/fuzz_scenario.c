/* INI files and scenarios: one that is accepted can be written and read again. */
#include "model/settings/scenario.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gp_settings settings = {0}, again = {0};
    gp_error error = {""};
    if (gp_scenario_read(NULL, fuzz_file(data, size).text, &settings, &(gp_server_paths){0},
                         &error) != GP_OK) {
        MUST(*error.message);
        return 0;
    }
    /* Names are checked later, against the catalogue, so here they may be anything. */
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_setting_describe(setting)->kind == GP_KIND_NAME)
            gp_settings_unset(&settings, setting);
    char *text = NULL;
    FILE *stream = open_memstream(&text, &size);
    gp_scenario_write(stream, &settings);
    fclose(stream);
    if (gp_scenario_read(NULL, fuzz_file(text, size).text, &again, &(gp_server_paths){0}, &error) !=
        GP_OK)
        fuzz_stop(error.message, __LINE__);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        MUST(settings.origin[setting] == again.origin[setting]);
    free(text);
    return 0;
}
