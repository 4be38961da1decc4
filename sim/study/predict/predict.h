/* A prediction: what the benchmark would print, with a range and the reason. */
#ifndef GP_SIM_STUDY_PREDICT_PREDICT_H
#define GP_SIM_STUDY_PREDICT_PREDICT_H

#include <jansson.h>

#include "goodput/goodput.h"
#include "sim/run/simulate.h"
#include "sim/study/prediction/cable_choice.h"

/* What stands behind the ranges. */
typedef struct gp_evidence {
    size_t published_runs;
    bool is_extrapolated;
    gp_text summary; /* a sentence without its full stop */
} gp_evidence;

/* A plain value of about 12 KiB, with nothing to free. */
typedef struct gp_prediction {
    gp_system system;
    gp_bounds bounds;
    gp_estimate estimate[GP_METRICS];
    gp_evidence evidence;
    gp_cable_choice cable;
    gp_text unknown; /* what decides whether optics that are sold run at full rate; or empty */
    gp_cause cause;
    gp_bottleneck bottleneck;
    uint64_t simulated_packets;
    gp_warnings warnings;
} gp_prediction;

/* Safe to call from several threads. `least_packets` is usually 0. */
gp_status gp_predict(const gp_parameter_sources *sources, const gp_settings *given,
                     uint64_t least_packets, gp_prediction *prediction, gp_error *error);

/* The bottleneck in a sentence, with its full stop. */
gp_text gp_prediction_reason(const gp_prediction *prediction);

/* The set-up in a line: "ib_write_bw, 64 KiB messages, connectx-2 in gen2x8, 4xQDR, …". */
gp_text gp_system_summary(const gp_system *system);

#define GP_JSON_LAYOUT (JSON_INDENT(2) | JSON_REAL_PRECISION(12))

/* New references, or NULL when memory runs out. Settings become name → {value, from}. */
json_t *gp_prediction_json(const gp_prediction *prediction);
json_t *gp_estimate_json(gp_estimate estimate);
json_t *gp_settings_json(const gp_settings *settings);
json_t *gp_warnings_json(const gp_warnings *warnings);

#endif
