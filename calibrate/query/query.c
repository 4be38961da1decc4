#include "calibrate/query/query.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

gp_status gp_query_set(gp_query *query, gp_setting setting, const char *value, gp_error *error)
{
    if (gp_setting_at(setting, GP_NEAR) == GP_SET_SERVER) {
        query->server_flags[setting == GP_SET_SERVER ? GP_NEAR : GP_PEER] = value;
        return GP_OK;
    }
    const gp_settings before = query->flags;
    GP_TRY(gp_settings_parse(&query->flags, setting, value, GP_FROM_FLAG, error));
    if (gp_settings_has(&before, setting) &&
        !gp_settings_same(&before, setting, &query->flags, setting))
        gp_settings_copy(&query->replaced, setting, &before, setting);
    return GP_OK;
}

const char *gp_query_nth_value(const gp_query *query, const char *name, size_t index)
{
    for (size_t i = 0; i < query->option_count; i++)
        if (strcmp(query->options[i].name, name) == 0 && index-- == 0)
            return query->options[i].value;
    return NULL;
}

const char *gp_query_value(const gp_query *query, const char *name)
{
    for (size_t i = query->option_count; i-- > 0;)
        if (strcmp(query->options[i].name, name) == 0)
            return query->options[i].value;
    return NULL;
}

gp_status gp_query_quantity(const gp_query *query, const char *name, gp_dimension dimension,
                            double minimum, double maximum, double *value, gp_error *error)
{
    const char *text = gp_query_value(query, name);
    if (!text)
        return GP_OK;
    double read = 0;
    gp_status status = gp_quantity_parse(text, dimension, &read, error);
    if (status == GP_OK && (read < minimum || read > maximum))
        status = GP_REFUSE(error, "'%s' is not between %s and %s", text,
                           gp_quantity_exact(minimum, dimension).text,
                           gp_quantity_exact(maximum, dimension).text);
    if (status == GP_OK)
        *value = read;
    else
        gp_error_locate(error, "--%s", name);
    return status;
}

gp_status gp_query_target(const gp_query *query, gp_target *target, gp_error *error)
{
    const char *text = gp_query_value(query, "target");
    *target = (gp_target){GP_GOODPUT, 0};
    if (!text || gp_measured_parse(text, &target->metric, &target->value, error) == GP_OK)
        return GP_OK;
    gp_error_locate(error, "--target");
    return GP_INVALID;
}

bool gp_query_is_file(const gp_query *query, const char *path)
{
    return gp_memory_file_find(&query->files, path) || strcmp(path, "-") == 0 ||
           access(path, F_OK) == 0;
}

void gp_query_warn(const gp_query *query, const char *format, ...)
{
    char text[PATH_MAX + GP_WARNING_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    query->warn(query->context, text);
}

void gp_query_warn_all(const gp_query *query, const gp_warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        query->warn(query->context, warnings->text[i]);
    if (warnings->omitted)
        gp_query_warn(query, "and %zu more", warnings->omitted);
}

void gp_query_free(gp_query *query)
{
    free(query->operands);
    free(query->options);
    free(query->files.items);
    gp_servers_free(&query->servers);
    gp_catalogue_free(&query->catalogue);
}
