/* Profiles as INI files. docs/calibrating.md describes the format. */
#include "model/profile/profile_file.h"

#include <math.h>
#include <string.h>

#include "model/base/names.h"
#include "model/io/ini_file.h"
#include "model/workload/benchmark.h"

static const char *const SCATTER_KEYS[GP_METRICS] = {"goodput-scatter", "message-rate-scatter",
                                                     "latency-scatter"};

/* What each section of parameters says of its own. */
static const gp_profile_parameter FITTED = {.is_determined = true}, BOUNDED = {.is_bounded = true},
                                  UNDETERMINED = {0};

/* Cuts `text` at `mark`, and returns what follows it; or NULL. */
static char *cut_at(char *text, const char *mark)
{
    char *found = strcasestr(text, mark);
    if (!found)
        return NULL;
    *found = '\0';
    return gp_trim(found + strlen(mark));
}

static gp_status take_setting(gp_settings *settings, const char *name, const char *text,
                              gp_error *error)
{
    gp_setting setting;
    GP_TRY(gp_setting_find(name, &setting, error));
    if (gp_settings_has(settings, setting))
        return GP_REFUSE(error, "%s is already given above; keep one of the two", name);
    return gp_settings_parse(settings, setting, text, GP_FROM_PROFILE, error);
}

static gp_status take_parameter(gp_profile *profile, const gp_ini_entry *entry,
                                gp_profile_parameter parameter, gp_error *error)
{
    GP_TRY(gp_setting_find(entry->key, &parameter.setting, error));
    const gp_setting_row *row = gp_setting_describe(parameter.setting);
    if (row->fitting == GP_FIT_NEVER)
        return GP_REFUSE(error, "%s cannot be fitted; move it under [set-up]", entry->key);
    if (gp_profile_find(profile, parameter.setting))
        return GP_REFUSE(error, "%s is already given above; keep one of the two", entry->key);
    if (profile->parameter_count == GP_PROFILE_PARAMETERS)
        return GP_REFUSE(error, "a profile has at most %d parameters", GP_PROFILE_PARAMETERS);

    gp_text value = gp_text_of("%s", entry->value);
    const char *spread = cut_at(value.text, "+-");
    gp_settings parsed = {0};
    GP_TRY(gp_settings_parse(&parsed, parameter.setting, value.text, GP_FROM_PROFILE, error));
    parameter.value = parsed.number[parameter.setting];
    if (spread)
        GP_TRY(gp_quantity_parse(spread, row->dimension, &parameter.error, error));
    if (parameter.error < 0)
        return GP_REFUSE(error, "%s: an error cannot be negative", entry->key);
    const size_t index = profile->parameter_count++;
    profile->parameters[index] = parameter;
    profile->correlation[index][index] = 1;
    return GP_OK;
}

static gp_status find_index(const gp_profile *profile, char *name, size_t *index, gp_error *error)
{
    gp_setting setting;
    GP_TRY(gp_setting_find(gp_trim(name), &setting, error));
    const gp_profile_parameter *parameter = gp_profile_find(profile, setting);
    if (!parameter)
        return GP_REFUSE(error, "%s is not among the parameters above; remove this line too",
                         gp_setting_name(setting).text);
    *index = (size_t)(parameter - profile->parameters);
    return GP_OK;
}

static gp_status take_correlation(gp_profile *profile, const gp_ini_entry *entry, gp_error *error)
{
    gp_text names = gp_text_of("%s", entry->key);
    char *second = cut_at(names.text, " with ");
    if (!second)
        return GP_REFUSE(error, "expected two parameters, as in 'post-cost with poll-cost = -0.5'");
    size_t a = 0, b = 0;
    double correlation = 0;
    GP_TRY(find_index(profile, names.text, &a, error));
    GP_TRY(find_index(profile, second, &b, error));
    GP_TRY(gp_quantity_parse(entry->value, GP_NUMBER, &correlation, error));
    if (a == b || fabs(correlation) > 1)
        return GP_REFUSE(error, "a correlation joins two parameters, and lies from -1 to 1");
    profile->correlation[a][b] = profile->correlation[b][a] = correlation;
    return GP_OK;
}

/* "2 to 8MiB", or one value. */
static gp_status take_bounds(gp_settings *least, gp_settings *most, const char *name, char *text,
                             gp_error *error)
{
    const char *upper = cut_at(text, " to ");
    GP_TRY(take_setting(least, name, text, error));
    GP_TRY(take_setting(most, name, upper ? upper : text, error));
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (least->number[setting] > most->number[setting])
            return GP_REFUSE(error, "%s: write a span with its least first", name);
    return GP_OK;
}

static gp_buffer_place find_place(const char *name)
{
    gp_buffer_place place = 0;
    while (place < GP_BUFFER_PLACES && !gp_same_name(name, gp_buffer_place_name(place)))
        place++;
    return place;
}

static gp_status take_path(gp_profile_span *span, char *text, gp_error *error)
{
    const char *second = cut_at(text, " to ");
    const gp_buffer_place source = find_place(gp_trim(text)),
                          sink = find_place(second ? second : "");
    if (source == GP_BUFFER_PLACES || sink == GP_BUFFER_PLACES)
        return GP_REFUSE(error, "expected two places, as in 'host memory to GPU memory at SYS'");
    span->has_path[source][sink] = true;
    return GP_OK;
}

static gp_status take_span(gp_profile_span *span, const gp_ini_entry *entry, gp_error *error)
{
    gp_text value = gp_text_of("%s", entry->value);
    if (gp_same_name(entry->key, "path"))
        return take_path(span, value.text, error);
    if (!gp_same_name(entry->key, "benchmark"))
        return take_bounds(&span->least, &span->most, entry->key, value.text, error);
    char *sizes = cut_at(value.text, " at ");
    if (!sizes)
        return GP_REFUSE(error,
                         "expected a benchmark and its sizes, as in 'ib_write_bw at 2 to 8MiB'");
    const gp_benchmark *benchmark;
    gp_settings least = {0}, most = {0};
    GP_TRY(gp_benchmark_find(value.text, &benchmark, error));
    GP_TRY(take_bounds(&least, &most, "size", sizes, error));
    span->least_bytes[benchmark - gp_benchmarks] = least.number[GP_SET_SIZE];
    span->most_bytes[benchmark - gp_benchmarks] = most.number[GP_SET_SIZE];
    return GP_OK;
}

static double *quality_figure(gp_profile *profile, const char *key)
{
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        if (gp_same_name(key, SCATTER_KEYS[metric]))
            return &profile->scatter[metric];
    return gp_same_name(key, "error-before")            ? &profile->error_before
           : gp_same_name(key, "error-after")           ? &profile->error_after
           : gp_same_name(key, "error-cross-validated") ? &profile->error_cross_validated
                                                        : NULL;
}

static gp_status take_quality(gp_profile *profile, const gp_ini_entry *entry, gp_error *error)
{
    if (gp_same_name(entry->key, "partial"))
        return gp_yes_no_parse(entry->value, &profile->is_partial, error);
    double rows = (double)profile->row_count;
    const bool is_count = gp_same_name(entry->key, "rows");
    double *figure = is_count ? &rows : quality_figure(profile, entry->key);
    if (!figure)
        return GP_REFUSE(error, "unknown key '%.64s' under [quality]; remove it", entry->key);
    GP_TRY(gp_quantity_parse(entry->value, is_count ? GP_WHOLE : GP_NUMBER, figure, error));
    if (*figure < 0 || rows > GP_MAX_MEASUREMENTS)
        return GP_REFUSE(error, "%s: '%s' is out of range", entry->key, entry->value);
    profile->row_count = (size_t)rows;
    return GP_OK;
}

static gp_status take_entry(void *context, const gp_ini_entry *entry, gp_error *error)
{
    gp_profile *profile = context;
    if (gp_same_name(entry->key, "format")) {
        profile->format = GP_PROFILE_FORMAT;
        return gp_format_check(entry->value, GP_PROFILE_FORMAT, error);
    }
    if (gp_same_name(entry->section, "set-up"))
        return take_setting(&profile->setup, entry->key, entry->value, error);
    if (gp_same_name(entry->section, "parts"))
        return take_setting(&profile->parts, entry->key, entry->value, error);
    if (gp_same_name(entry->section, "fitted"))
        return take_parameter(profile, entry, FITTED, error);
    if (gp_same_name(entry->section, "bounded"))
        return take_parameter(profile, entry, BOUNDED, error);
    if (gp_same_name(entry->section, "undetermined"))
        return take_parameter(profile, entry, UNDETERMINED, error);
    if (gp_same_name(entry->section, "correlations"))
        return take_correlation(profile, entry, error);
    if (gp_same_name(entry->section, "span"))
        return take_span(&profile->span, entry, error);
    if (gp_same_name(entry->section, "quality"))
        return take_quality(profile, entry, error);
    return GP_REFUSE(error,
                     "'%.64s' is not under a profile's section, such as [set-up] or [fitted]; "
                     "'goodput calibrate' writes profiles, and a file of settings goes with "
                     "--scenario",
                     entry->key);
}

gp_status gp_profile_read_from(const gp_memory_files *files, const char *path, gp_profile *profile,
                               gp_error *error)
{
    gp_profile read = {0};
    GP_TRY(gp_ini_read_file(files, path, take_entry, &read, error));
    if (!read.format)
        return GP_REFUSE(error,
                         "%s has no line 'format = %d', so it is not a profile; 'goodput "
                         "calibrate' writes one",
                         path, GP_PROFILE_FORMAT);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (!gp_settings_has(&read.parts, setting))
            gp_settings_copy(&read.parts, setting, &read.setup, setting);
    /* Before paths were listed, all runs used host memory. */
    if (!memchr(read.span.has_path, true, sizeof read.span.has_path))
        read.span.has_path[GP_IN_HOST][GP_IN_HOST] = true;
    *profile = read;
    return GP_OK;
}

gp_status gp_profile_read(const char *path, gp_profile *profile, gp_error *error)
{
    return gp_profile_read_from(NULL, path, profile, error);
}

static void write_settings(FILE *stream, const char *heading, const gp_settings *settings)
{
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        if (!gp_settings_is_listed(settings, setting))
            continue;
        fprintf(stream, "%s%s = %s\n", heading, gp_setting_name(setting).text,
                gp_settings_text(settings, setting).text);
        heading = "";
    }
}

static void write_parameters(FILE *stream, const char *heading, const gp_profile *profile,
                             gp_profile_parameter kind)
{
    for (size_t i = 0; i < profile->parameter_count; i++) {
        const gp_profile_parameter *parameter = &profile->parameters[i];
        if (parameter->is_determined != kind.is_determined ||
            parameter->is_bounded != kind.is_bounded)
            continue;
        const gp_dimension dimension = gp_setting_describe(parameter->setting)->dimension;
        fprintf(stream, "%s%s = %s +- %s\n", heading, gp_setting_name(parameter->setting).text,
                gp_quantity_exact(parameter->value, dimension).text,
                gp_quantity_exact(parameter->error, dimension).text);
        heading = "";
    }
}

static void write_correlations(FILE *stream, const gp_profile *profile)
{
    const char *heading = "\n[correlations]\n";
    for (size_t a = 0; a < profile->parameter_count; a++) {
        for (size_t b = a + 1; b < profile->parameter_count; b++) {
            if (fabs(profile->correlation[a][b]) < 1e-4)
                continue;
            fprintf(stream, "%s%s with %s = %.6f\n", heading,
                    gp_setting_name(profile->parameters[a].setting).text,
                    gp_setting_name(profile->parameters[b].setting).text,
                    profile->correlation[a][b]);
            heading = "";
        }
    }
}

static gp_text bounds_text(gp_text least, gp_text most)
{
    return strcmp(least.text, most.text) == 0 ? least
                                              : gp_text_of("%s to %s", least.text, most.text);
}

static void write_span(FILE *stream, const gp_profile_span *span)
{
    fputs("\n# What was measured. Predictions outside it say that they extrapolate.\n[span]\n",
          stream);
    for (size_t i = 0; gp_benchmarks[i].name; i++)
        if (span->most_bytes[i] > 0)
            fprintf(stream, "benchmark = %s at %s\n", gp_benchmarks[i].name,
                    bounds_text(gp_quantity_exact(span->least_bytes[i], GP_BYTES),
                                gp_quantity_exact(span->most_bytes[i], GP_BYTES))
                        .text);
    for (gp_buffer_place source = 0; source < GP_BUFFER_PLACES; source++)
        for (gp_buffer_place sink = 0; sink < GP_BUFFER_PLACES; sink++)
            if (span->has_path[source][sink])
                fprintf(stream, "path = %s to %s\n", gp_buffer_place_name(source),
                        gp_buffer_place_name(sink));
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_has(&span->least, setting) &&
            !(gp_is_loss_rate(setting) && span->most.number[setting] == 0))
            fprintf(stream, "%s = %s\n", gp_setting_name(setting).text,
                    bounds_text(gp_settings_text(&span->least, setting),
                                gp_settings_text(&span->most, setting))
                        .text);
}

static void write_figure(FILE *stream, const char *key, double fraction)
{
    if (fraction > 0)
        fprintf(stream, "%s = %.6f\n", key, fraction);
}

void gp_profile_write(FILE *stream, const gp_profile *profile)
{
    fprintf(stream, "# A goodput profile. Use it as: goodput predict --profile FILE\nformat = %d\n",
            GP_PROFILE_FORMAT);
    write_settings(stream, "\n[set-up]\n", &profile->setup);
    write_settings(stream, "\n# What the parameters belong to, stated or assumed.\n[parts]\n",
                   &profile->parts);
    write_parameters(stream, "\n# Each with one standard error.\n[fitted]\n", profile, FITTED);
    write_parameters(stream, "\n# Not determined, but the runs need these values.\n[bounded]\n",
                     profile, BOUNDED);
    write_parameters(stream,
                     "\n# The catalogue's values. They only widen ranges.\n[undetermined]\n",
                     profile, UNDETERMINED);
    write_correlations(stream, profile);
    write_span(stream, &profile->span);
    fprintf(stream, "\n# Errors are fractions.\n[quality]\nrows = %zu\n", profile->row_count);
    if (profile->is_partial)
        fputs("# The fit was interrupted.\npartial = yes\n", stream);
    write_figure(stream, "error-before", profile->error_before);
    write_figure(stream, "error-after", profile->error_after);
    write_figure(stream, "error-cross-validated", profile->error_cross_validated);
    for (gp_metric metric = 0; metric < GP_METRICS; metric++)
        write_figure(stream, SCATTER_KEYS[metric], profile->scatter[metric]);
}
