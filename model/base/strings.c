#include "model/base/strings.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/base/array.h"

const char *gp_string(gp_strings *pool, const char *format, ...)
{
    const bool has_room = GP_ARRAY_GROW(pool->items, pool->count, pool->capacity, NULL) == GP_OK;
    va_list arguments;
    va_start(arguments, format);
    const bool is_made = has_room && vasprintf(&pool->items[pool->count], format, arguments) >= 0;
    va_end(arguments);
    pool->has_failed |= !is_made;
    return is_made ? pool->items[pool->count++] : "";
}

const char *gp_join(gp_strings *pool, const char *list, const char *separator, const char *item)
{
    return gp_string(pool, "%s%s%s", list, *list && *item ? separator : "", item);
}

gp_status gp_strings_end(gp_strings *pool, gp_error *error)
{
    const bool has_failed = pool->has_failed;
    for (size_t i = 0; i < pool->count; i++)
        free(pool->items[i]);
    free(pool->items);
    *pool = (gp_strings){0};
    return has_failed ? GP_NO_MEMORY(error) : GP_OK;
}

const char *gp_capitalised(gp_strings *pool, const char *words)
{
    return *words ? gp_string(pool, "%c%s", toupper((unsigned char)*words), words + 1) : "";
}
