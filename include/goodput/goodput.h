/* libgoodput: what InfiniBand or RoCE throughput to expect, and why. See libgoodput(3).
 *
 * gp_command_run runs one of the program's commands and gives its JSON. A gp_setup is a shorter way
 * to predictions. Both take the same names and values as the program's flags.
 * The library keeps no global state, never prints or exits, and ignores the locale. Any number of
 * threads may use one handle at once, so long as none changes or destroys it. */
#ifndef GOODPUT_GOODPUT_H
#define GOODPUT_GOODPUT_H

#include <stddef.h>

#include "goodput/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* This header has the functions of the symbol versions up to GOODPUT_1.1. */
#define GP_INTERFACE_MAJOR 1
#define GP_INTERFACE_MINOR 1

typedef struct gp_setup gp_setup;
typedef struct gp_answer gp_answer;

/* A value and its 90% range. */
typedef struct gp_estimate {
    double value, low, high;
} gp_estimate;

/* The library's release, as "1.1.0". */
const char *gp_version(void);

/* A set-up with nothing set, and the built-in catalogue. Destroying NULL does nothing. */
gp_status gp_setup_create(gp_setup **setup, gp_error *error);
void gp_setup_destroy(gp_setup *setup);

/* Sets "link" to "HDR", as --link HDR does. A NULL value takes the setting back. */
gp_status gp_setup_set(gp_setup *setup, const char *name, const char *value, gp_error *error);

/* As --scenario, --catalogue and --profile. On failure the set-up is as it was. */
gp_status gp_setup_load_scenario(gp_setup *setup, const char *path, gp_error *error);
gp_status gp_setup_load_catalogue(gp_setup *setup, const char *path, gp_error *error);
gp_status gp_setup_load_profile(gp_setup *setup, const char *path, gp_error *error);

/* Simulates the set-up. The answer does not refer to it, and may outlive it. */
gp_status gp_setup_predict(const gp_setup *setup, gp_answer **answer, gp_error *error);
void gp_answer_destroy(gp_answer *answer);

/* As the benchmark counts them. */
gp_estimate gp_answer_goodput_bps(const gp_answer *answer);
gp_estimate gp_answer_message_rate_hz(const gp_answer *answer);
gp_estimate gp_answer_latency_s(const gp_answer *answer);

/* The texts below belong to the answer. */

/* A name such as "link", "pcie", "credits", "window", "adapter" or "host"; and the same in a
 * sentence. The names are an open set: expect others. */
const char *gp_answer_bottleneck(const gp_answer *answer);
const char *gp_answer_reason(const gp_answer *answer);

/* The value that was used, given or assumed; NULL if the name is no setting that applies. */
const char *gp_answer_setting(const gp_answer *answer, const char *name);

/* NULL after the last. */
const char *gp_answer_warning(const gp_answer *answer, size_t index);

/* All that `goodput predict --json` prints. */
const char *gp_answer_json(const gp_answer *answer);

/* The rest came with GOODPUT_1.1. */

typedef struct gp_result gp_result;

/* One flag or operand of a command line. */
typedef struct gp_argument {
    const char *name;  /* "link" for --link; NULL for an operand */
    const char *value; /* NULL for a flag that takes none, such as "check" */
    /* NULL, or the `size` bytes of the file that `value` names, which then need not exist. Under
     * the name "attach", they serve a file that only a scenario names. */
    const void *bytes;
    size_t size;
} gp_argument;

/* Zero it, and set what you need. */
typedef struct gp_control {
    /* Called many times a second, on any of the command's threads but on one at a time. `units` is
     * what is counted, and may be empty; `total` is 0 if unknown. Return non-zero to cancel. */
    int (*progress)(void *context, const char *units, size_t done, size_t total);
    void *context;
    unsigned threads; /* the most to use; 0 leaves it to OpenMP */
} gp_control;

/* A gp_status with more detail. Later releases may add values, all of which are failures. */
typedef enum gp_code {
    GP_CODE_OK = 0,
    GP_CODE_FAILED = 1,          /* failed while running, as when memory runs out */
    GP_CODE_INVALID = 2,         /* the set-up is impossible, too large, or of unknown parts */
    GP_CODE_UNKNOWN_COMMAND = 3, /* the library has no such command */
    GP_CODE_UNKNOWN_NAME = 4,    /* the command has no such setting or option */
    GP_CODE_BAD_VALUE = 5,       /* an argument is missing, malformed or out of range */
    GP_CODE_BAD_INPUT = 6,       /* a file, text or recipe cannot be read or used */
    GP_CODE_CANCELLED = 7,
} gp_code;

/* Runs "predict", "explain", "import", "fabric", "plan", "accept" or "list". `control` may be NULL.
 * There is a result only after GP_CODE_OK, and it does not refer to the arguments. */
gp_code gp_command_run(const char *command, const gp_argument *arguments, size_t count,
                       const gp_control *control, gp_result **result, gp_error *error);
void gp_result_destroy(gp_result *result);

/* The texts below belong to the result. */

/* What the command prints with --json. */
const char *gp_result_json(const gp_result *result);

/* 0 where the program would exit with 3: a check, a plan or an acceptance that is not met. */
int gp_result_is_met(const gp_result *result);

/* What the program would print on standard error. NULL after the last. */
const char *gp_result_warning(const gp_result *result, size_t index);

/* Members of the JSON, by a path such as "nodes/0/status". Where there is none of that type, they
 * give NULL, NaN and 0. True and false are the numbers 1 and 0. The count is a list's length. */
const char *gp_result_text(const gp_result *result, const char *path);
double gp_result_number(const gp_result *result, const char *path);
size_t gp_result_count(const gp_result *result, const char *path);

#ifdef __cplusplus
}
#endif

#endif
