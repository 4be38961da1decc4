#include "sim/study/diagnose/verdict/what_ifs.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "sim/study/predict/predict.h"
#include "sim/study/whatif/override.h"

typedef struct answered_set_up {
    uint64_t hash;
    gp_what_if answer;
} answered_set_up;

/* FNV-1a. */
static uint64_t mixed(uint64_t hash, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

uint64_t gp_set_up_hash(const gp_settings *given)
{
    uint64_t hash = mixed(UINT64_C(0xcbf29ce484222325), given->origin, sizeof given->origin);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_has(given, setting))
            hash = mixed(hash, &given->number[setting], sizeof(double));
    for (size_t i = 0; i < GP_NAMED_SETTINGS; i++)
        hash = mixed(hash, given->names[i], strlen(given->names[i]) + 1);
    return mixed(hash, given->cable_m, given->cable_count * sizeof(double));
}

static int by_hash(const void *a, const void *b)
{
    const answered_set_up *first = a, *second = b;
    return (first->hash > second->hash) - (first->hash < second->hash);
}

static bool recall(gp_what_ifs *tried, answered_set_up *asked)
{
    bool is_known;
#pragma omp critical(gp_what_ifs)
    {
        answered_set_up *const *found = tfind(asked, &tried->tree, by_hash);
        is_known = found != NULL;
        if (found)
            *asked = **found;
    }
    return is_known;
}

/* Without memory it is only worked out again. */
static void remember(gp_what_ifs *tried, const answered_set_up *answered)
{
    answered_set_up *copy = malloc(sizeof *copy);
    if (!copy)
        return;
    *copy = *answered;
#pragma omp critical(gp_what_ifs)
    {
        answered_set_up *const *kept = tsearch(copy, &tried->tree, by_hash);
        if (kept && answered->answer.is_predicted)
            **kept = *answered;
        if (!kept || *kept != copy)
            free(copy);
    }
}

static gp_what_if limits_of(const gp_prediction *bound)
{
    return (gp_what_if){.exists = true,
                        .are_ports_sold = gp_ports_are_sold(&bound->system),
                        .bottleneck = gp_limit_bottleneck(bound->bounds.tightest),
                        .least_limit_bps = gp_least_limit_bps(&bound->bounds),
                        .window_bps = bound->bounds.limit_bps[GP_LIMIT_WINDOW],
                        .ceiling_bps = bound->bounds.ceiling_bps};
}

gp_what_if gp_what_if_bounds(gp_what_ifs *tried, const gp_settings *given)
{
    answered_set_up asked = {.hash = gp_set_up_hash(given)};
    if (recall(tried, &asked))
        return asked.answer;
    gp_prediction bound;
    if (gp_resolve_bounds(tried->sources, given, &bound))
        asked.answer = limits_of(&bound);
    remember(tried, &asked);
    return asked.answer;
}

gp_status gp_what_if_predict(gp_what_ifs *tried, const gp_settings *given, gp_what_if *answer,
                             gp_error *error)
{
    answered_set_up asked = {.hash = gp_set_up_hash(given)};
    if (!recall(tried, &asked) || !asked.answer.is_predicted) {
        gp_prediction prediction;
        const gp_status status = gp_predict(tried->sources, given, 0, &prediction, error);
        if (status == GP_FAILED)
            return status;
        asked.answer = (gp_what_if){0};
        if (status == GP_OK) {
            asked.answer = limits_of(&prediction);
            asked.answer.bottleneck = prediction.bottleneck;
            memcpy(asked.answer.estimate, prediction.estimate, sizeof prediction.estimate);
        }
        asked.answer.is_predicted = true;
        remember(tried, &asked);
    }
    *answer = asked.answer;
    return GP_OK;
}

void gp_what_ifs_free(gp_what_ifs *tried)
{
    tdestroy(tried->tree, free);
    tried->tree = NULL;
}
