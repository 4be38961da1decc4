/* libgoodput: what InfiniBand or RoCE throughput to expect, and why. See libgoodput(3).
 *
 * Describe a set-up with the same names and values as the program's flags, and ask for an answer.
 * The library keeps no global state, never prints or exits, and ignores the locale. Any number of
 * threads may use one handle at once, so long as none changes or destroys it. */
#ifndef GOODPUT_GOODPUT_H
#define GOODPUT_GOODPUT_H

#include <stddef.h>

#include "goodput/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gp_setup gp_setup;
typedef struct gp_answer gp_answer;

/* A value and its 90% range. */
typedef struct gp_estimate {
    double value, low, high;
} gp_estimate;

/* The library's release, as "1.0.0". */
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

/* "link", "pcie", "credits", "window", "adapter" or "host"; and the same in a sentence. */
const char *gp_answer_bottleneck(const gp_answer *answer);
const char *gp_answer_reason(const gp_answer *answer);

/* The value that was used, given or assumed; NULL if the name is no setting that applies. */
const char *gp_answer_setting(const gp_answer *answer, const char *name);

/* NULL after the last. */
const char *gp_answer_warning(const gp_answer *answer, size_t index);

/* All that `goodput predict --json` prints. */
const char *gp_answer_json(const gp_answer *answer);

#ifdef __cplusplus
}
#endif

#endif
