#include "model/base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void gp_error_set(gp_error *error, const char *format, ...)
{
    if (!error)
        return;
    gp_error written; /* the arguments may point into the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(written.message, sizeof written.message, format, arguments);
    va_end(arguments);
    *error = written;
}

void gp_error_locate(gp_error *error, const char *format, ...)
{
    if (!error)
        return;
    char place[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    gp_error_set(error, "%s: %s", place, error->message);
}

void gp_warn(gp_warnings *warnings, const char *format, ...)
{
    if (!warnings)
        return;
    char text[GP_WARNING_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    for (size_t i = 0; i < warnings->count; i++)
        if (strcmp(warnings->text[i], text) == 0)
            return;
    if (warnings->count < GP_MAX_WARNINGS)
        memcpy(warnings->text[warnings->count++], text, sizeof text);
    else
        warnings->omitted++;
}

void gp_warnings_merge(gp_warnings *into, const gp_warnings *from)
{
    if (!into)
        return;
    for (size_t i = 0; i < from->count; i++)
        gp_warn(into, "%s", from->text[i]);
    into->omitted += from->omitted;
}
