/* The public interface of goodput/goodput.h. */
#include "goodput/goodput.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "model/settings/scenario.h"
#include "sim/present/json/prediction.h"
#include "sim/present/text/prediction.h"
#include "sim/study/predict/predict.h"

struct gp_setup {
    gp_settings settings;
    gp_catalogue catalogue;
    gp_profile profile; /* its format is 0 until one is loaded */
    locale_t plain;     /* the calling thread works in this one, whatever its program has set */
};

struct gp_answer {
    gp_prediction prediction;
    gp_strings strings;
    const char *reason;
    gp_text settings[GP_SETTING_COUNT];
    char *json;
};

const char *gp_version(void)
{
    return GP_VERSION;
}

static gp_status leave(locale_t callers, gp_status status)
{
    uselocale(callers);
    return status;
}

gp_status gp_setup_create(gp_setup **setup, gp_error *error)
{
    gp_setup *made = calloc(1, sizeof *made);
    if (!made || !(made->plain = newlocale(LC_ALL_MASK, "C", (locale_t)0))) {
        free(made);
        return GP_NO_MEMORY(error);
    }
    const locale_t callers = uselocale(made->plain);
    const gp_status status = leave(callers, gp_catalogue_load(&made->catalogue, error));
    if (status == GP_OK)
        *setup = made;
    else
        gp_setup_destroy(made);
    return status;
}

void gp_setup_destroy(gp_setup *setup)
{
    if (!setup)
        return;
    gp_catalogue_free(&setup->catalogue);
    freelocale(setup->plain);
    free(setup);
}

static gp_status set(gp_settings *settings, const char *name, const char *value, gp_error *error)
{
    gp_setting setting;
    GP_TRY(gp_setting_find(name, &setting, error));
    if (value)
        return gp_settings_parse(settings, setting, value, GP_FROM_FLAG, error);
    gp_settings_unset(settings, setting);
    return GP_OK;
}

gp_status gp_setup_set(gp_setup *setup, const char *name, const char *value, gp_error *error)
{
    const locale_t callers = uselocale(setup->plain);
    return leave(callers, set(&setup->settings, name, value, error));
}

gp_status gp_setup_load_scenario(gp_setup *setup, const char *path, gp_error *error)
{
    const locale_t callers = uselocale(setup->plain);
    return leave(callers, gp_scenario_read(path, &setup->settings, error));
}

gp_status gp_setup_load_catalogue(gp_setup *setup, const char *path, gp_error *error)
{
    const size_t count = setup->catalogue.count;
    gp_catalogue draft = {calloc(count, sizeof(gp_part)), count, count};
    if (!draft.parts)
        return GP_NO_MEMORY(error);
    memcpy(draft.parts, setup->catalogue.parts, count * sizeof(gp_part));
    const locale_t callers = uselocale(setup->plain);
    const gp_status status = leave(callers, gp_catalogue_extend(&draft, path, error));
    gp_catalogue_free(status == GP_OK ? &setup->catalogue : &draft);
    if (status == GP_OK)
        setup->catalogue = draft;
    return status;
}

gp_status gp_setup_load_profile(gp_setup *setup, const char *path, gp_error *error)
{
    const locale_t callers = uselocale(setup->plain);
    return leave(callers, gp_profile_read(path, &setup->profile, error));
}

static gp_status fill_answer(const gp_setup *setup, gp_answer *answer, gp_error *error)
{
    const gp_parameter_sources sources = {&setup->catalogue,
                                          setup->profile.format ? &setup->profile : NULL, NULL};
    GP_TRY(gp_predict(&sources, &setup->settings, 0, &answer->prediction, error));
    answer->reason = gp_prediction_reason(&answer->strings, &answer->prediction);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        answer->settings[setting] = gp_settings_text(&answer->prediction.system.settings, setting);

    /* Into our own buffer, since the program may have given Jansson another allocator. */
    json_t *json = gp_prediction_json(&answer->prediction);
    const size_t length = json ? json_dumpb(json, NULL, 0, GP_JSON_LAYOUT) : 0;
    if (length && (answer->json = calloc(length + 1, 1)))
        json_dumpb(json, answer->json, length, GP_JSON_LAYOUT);
    json_decref(json);
    return answer->json && !answer->strings.has_failed ? GP_OK : GP_NO_MEMORY(error);
}

gp_status gp_setup_predict(const gp_setup *setup, gp_answer **answer, gp_error *error)
{
    gp_answer *made = calloc(1, sizeof *made);
    if (!made)
        return GP_NO_MEMORY(error);
    const locale_t callers = uselocale(setup->plain);
    const gp_status status = leave(callers, fill_answer(setup, made, error));
    if (status == GP_OK)
        *answer = made;
    else
        gp_answer_destroy(made);
    return status;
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
    return index < warnings->count ? warnings->text[index] : NULL;
}

const char *gp_answer_json(const gp_answer *answer)
{
    return answer->json;
}
