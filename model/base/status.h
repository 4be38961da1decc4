/* Reporting errors and warnings without printing them. */
#ifndef GP_MODEL_BASE_STATUS_H
#define GP_MODEL_BASE_STATUS_H

#include <stddef.h>

#include "goodput/status.h"

#define GP_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define GP_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the calling function if `call` failed. */
#define GP_TRY(call)                                                                               \
    do {                                                                                           \
        const gp_status tried_status = (call);                                                     \
        if (tried_status != GP_OK)                                                                 \
            return tried_status;                                                                   \
    } while (0)

/* `return GP_REFUSE(error, "…")` for bad input, GP_FAIL for a failure while running. They are
 * macros so that the compiler and the analyser see that the result is never GP_OK. */
#define GP_REFUSE(error, ...) (gp_error_set(error, __VA_ARGS__), (gp_status)GP_INVALID)
#define GP_FAIL(error, ...) (gp_error_set(error, __VA_ARGS__), (gp_status)GP_FAILED)
#define GP_NO_MEMORY(error) GP_FAIL(error, "out of memory")

void gp_error_set(gp_error *error, const char *format, ...) GP_PRINTF(2);

/* Puts a place, such as "run.csv:12", and a colon before the message. */
void gp_error_locate(gp_error *error, const char *format, ...) GP_PRINTF(2);

enum { GP_MAX_WARNINGS = 16, GP_WARNING_BYTES = sizeof(gp_error) };

/* Zero it to start. Repeats are dropped, and those that do not fit are counted. */
typedef struct gp_warnings {
    size_t count;
    size_t omitted;
    char text[GP_MAX_WARNINGS][GP_WARNING_BYTES];
} gp_warnings;

/* `warnings` may be NULL. */
void gp_warn(gp_warnings *warnings, const char *format, ...) GP_PRINTF(2);
void gp_warnings_merge(gp_warnings *into, const gp_warnings *from);

#endif
