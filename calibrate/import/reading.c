#include "calibrate/import/reading.h"

#include <stdarg.h>

void gp_reading_warn(gp_reading *reading, size_t line, const char *format, ...)
{
    char text[GP_WARNING_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    gp_warn(&reading->import->warnings, "%s:%zu: %s", gp_lines_name(reading->lines), line, text);
}
