/* Keeping the calling program's locale and allocator out of the library's work. */
#ifndef GP_CALIBRATE_API_CALLER_H
#define GP_CALIBRATE_API_CALLER_H

#include <locale.h>

#include "model/base/status.h"
#include "model/io/json.h"

typedef struct gp_caller {
    locale_t locale;
    int threads;
} gp_caller;

/* Puts the calling thread in the C locale, with at most `threads` workers unless that is 0. */
gp_status gp_caller_enter(gp_caller *caller, unsigned threads, gp_error *error);

/* Undoes that, and returns `status`. */
gp_status gp_caller_leave(const gp_caller *caller, gp_status status);

/* The text of `json` from malloc, though the program may have given Jansson another allocator. It
 * is NULL if `json` is, or if memory runs out. */
char *gp_caller_json_text(const json_t *json);

#endif
