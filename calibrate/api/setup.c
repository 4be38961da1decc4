/* The public functions of gp_setup and gp_answer. */
#include "goodput/goodput.h"

#include <stdlib.h>
#include <string.h>

#include "calibrate/api/caller.h"
#include "calibrate/query/layers.h"
#include "sim/present/json/prediction.h"
#include "sim/present/text/prediction.h"
#include "sim/study/predict/predict.h"

struct gp_setup {
    gp_layer flags, scenario;
    gp_catalogue catalogue;
    gp_profile profile; /* its format is 0 until one is loaded */
};

struct gp_answer {
    gp_prediction prediction;
    gp_strings strings;
    const char *reason;
    const char *last_warning; /* of those that did not fit; or NULL */
    gp_text settings[GP_SETTING_COUNT];
    char *json;
};

const char *gp_version(void)
{
    return GP_VERSION;
}

gp_status gp_setup_create(gp_setup **setup, gp_error *error)
{
    gp_caller caller;
    GP_TRY(gp_caller_enter(&caller, 0, error));
    gp_setup *made = calloc(1, sizeof *made);
    const gp_status status =
        made ? gp_catalogue_load(&made->catalogue, error) : GP_NO_MEMORY(error);
    if (status == GP_OK)
        *setup = made;
    else
        gp_setup_destroy(made);
    return gp_caller_leave(&caller, status);
}

void gp_setup_destroy(gp_setup *setup)
{
    if (!setup)
        return;
    gp_catalogue_free(&setup->catalogue);
    free(setup);
}

static gp_status set_server(gp_setup *setup, int end, const char *value, gp_error *error)
{
    gp_query query = {.sources.catalogue = &setup->catalogue};
    gp_layer draft = setup->flags;
    const gp_status status = gp_layer_set_server(&query, end, value, &draft, error);
    if (status == GP_OK)
        setup->flags = draft;
    gp_query_free(&query);
    return status;
}

static gp_status set(gp_setup *setup, const char *name, const char *value, gp_error *error)
{
    gp_setting setting;
    GP_TRY(gp_setting_find(name, &setting, error));
    const bool is_server = gp_setting_at(setting, GP_NEAR) == GP_SET_SERVER;
    const int end = setting == GP_SET_SERVER ? GP_NEAR : GP_PEER;
    if (value)
        return is_server
                   ? set_server(setup, end, value, error)
                   : gp_settings_parse(&setup->flags.own, setting, value, GP_FROM_FLAG, error);
    gp_settings_unset(&setup->flags.own, setting);
    gp_settings_unset(&setup->scenario.own, setting);
    if (is_server)
        setup->flags.servers[end] = setup->scenario.servers[end] = (struct gp_layer_server){0};
    return GP_OK;
}

gp_status gp_setup_set(gp_setup *setup, const char *name, const char *value, gp_error *error)
{
    gp_caller caller;
    GP_TRY(gp_caller_enter(&caller, 0, error));
    return gp_caller_leave(&caller, set(setup, name, value, error));
}

gp_status gp_setup_load_scenario(gp_setup *setup, const char *path, gp_error *error)
{
    gp_caller caller;
    GP_TRY(gp_caller_enter(&caller, 0, error));
    gp_query query = {.sources.catalogue = &setup->catalogue};
    gp_layer draft = setup->scenario;
    const gp_status status = gp_layer_read_scenario(&query, path, &setup->flags, &draft, error);
    if (status == GP_OK)
        setup->scenario = draft;
    gp_query_free(&query);
    return gp_caller_leave(&caller, status);
}

static gp_status extend(gp_catalogue *catalogue, const char *path, gp_error *error)
{
    const size_t count = catalogue->count;
    gp_catalogue draft = {calloc(count, sizeof(gp_part)), count, count};
    if (!draft.parts)
        return GP_NO_MEMORY(error);
    memcpy(draft.parts, catalogue->parts, count * sizeof(gp_part));
    const gp_status status = gp_catalogue_extend(&draft, path, error);
    gp_catalogue_free(status == GP_OK ? catalogue : &draft);
    if (status == GP_OK)
        *catalogue = draft;
    return status;
}

gp_status gp_setup_load_catalogue(gp_setup *setup, const char *path, gp_error *error)
{
    gp_caller caller;
    GP_TRY(gp_caller_enter(&caller, 0, error));
    return gp_caller_leave(&caller, extend(&setup->catalogue, path, error));
}

gp_status gp_setup_load_profile(gp_setup *setup, const char *path, gp_error *error)
{
    gp_caller caller;
    GP_TRY(gp_caller_enter(&caller, 0, error));
    return gp_caller_leave(&caller, gp_profile_read(path, &setup->profile, error));
}

static gp_status fill_answer(const gp_setup *setup, gp_answer *answer, gp_error *error)
{
    const gp_parameter_sources sources = {&setup->catalogue,
                                          setup->profile.format ? &setup->profile : NULL, NULL};
    gp_warnings of_servers = {0}, *warnings = &answer->prediction.warnings;
    const gp_settings settings = gp_layers_join(&setup->flags, &setup->scenario, &of_servers);
    GP_TRY(gp_predict(&sources, &settings, 0, &answer->prediction, error));
    gp_warnings_merge(warnings, &of_servers);
    if (warnings->omitted)
        answer->last_warning = gp_string(&answer->strings, "and %zu more", warnings->omitted);
    answer->reason = gp_prediction_reason(&answer->strings, &answer->prediction);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        answer->settings[setting] = gp_settings_text(&answer->prediction.system.settings, setting);

    json_t *json = gp_prediction_json(&answer->prediction);
    answer->json = gp_caller_json_text(json);
    json_decref(json);
    return answer->json && !answer->strings.has_failed ? GP_OK : GP_NO_MEMORY(error);
}

gp_status gp_setup_predict(const gp_setup *setup, gp_answer **answer, gp_error *error)
{
    gp_caller caller;
    GP_TRY(gp_caller_enter(&caller, 0, error));
    gp_answer *made = calloc(1, sizeof *made);
    const gp_status status = made ? fill_answer(setup, made, error) : GP_NO_MEMORY(error);
    if (status == GP_OK)
        *answer = made;
    else
        gp_answer_destroy(made);
    return gp_caller_leave(&caller, status);
}

void gp_answer_destroy(gp_answer *answer)
{
    if (!answer)
        return;
    gp_strings_end(&answer->strings, NULL);
    free(answer->json);
    free(answer);
}

gp_estimate gp_answer_goodput_bps(const gp_answer *answer)
{
    return answer->prediction.estimate[GP_GOODPUT];
}

gp_estimate gp_answer_message_rate_hz(const gp_answer *answer)
{
    return answer->prediction.estimate[GP_MESSAGE_RATE];
}

gp_estimate gp_answer_latency_s(const gp_answer *answer)
{
    return answer->prediction.estimate[GP_LATENCY];
}

const char *gp_answer_bottleneck(const gp_answer *answer)
{
    return gp_bottleneck_name(answer->prediction.bottleneck);
}

const char *gp_answer_reason(const gp_answer *answer)
{
    return answer->reason;
}

const char *gp_answer_setting(const gp_answer *answer, const char *name)
{
    gp_setting setting;
    if (gp_setting_find(name, &setting, NULL) != GP_OK || !*answer->settings[setting].text)
        return NULL;
    return answer->settings[setting].text;
}

const char *gp_answer_warning(const gp_answer *answer, size_t index)
{
    const gp_warnings *warnings = &answer->prediction.warnings;
    if (index == warnings->count)
        return answer->last_warning;
    return index < warnings->count ? warnings->text[index] : NULL;
}

const char *gp_answer_json(const gp_answer *answer)
{
    return answer->json;
}
