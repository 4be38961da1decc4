/* Sentences of any length. Each lasts until its pool is freed, so one can be an argument of the
 * next. */
#ifndef GP_MODEL_BASE_STRINGS_H
#define GP_MODEL_BASE_STRINGS_H

#include <stdbool.h>

#include "model/base/status.h"

/* Zero it to start. A failed allocation gives an empty string, and is remembered. */
typedef struct gp_strings {
    char **items;
    size_t count, capacity;
    bool has_failed;
} gp_strings;

const char *gp_string(gp_strings *pool, const char *format, ...) GP_PRINTF(2);
const char *gp_capitalised(gp_strings *pool, const char *words);

/* `list` and then `item`, with `separator` between them unless either is empty. */
const char *gp_join(gp_strings *pool, const char *list, const char *separator, const char *item);

/* Frees the strings, and fails if any could not be made. */
gp_status gp_strings_end(gp_strings *pool, gp_error *error);

#endif
