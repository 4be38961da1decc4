/* perftest's --out_json. It names no unit, and before 24.01 it was not valid JSON, so it is scanned
 * as pairs of words. They may come in any order, as tools that sort keys leave them. */
#include <string.h>

#include "calibrate/import/benchmarks/perftest_setup.h"
#include "model/base/names.h"

enum { SIZE, ITERATIONS, BANDWIDTH, MPPS, TYPICAL, AVERAGE, RESULTS };

static const char *const RESULT_KEYS[RESULTS] = {"MsgSize", "n_iterations", "BW_average",
                                                 "MsgRate", "t_typical",    "t_avg"};

typedef struct perftest_json {
    double results[RESULTS];
    unsigned seen; /* a bit for each of `results` that was read */
    bool is_perftest, has_info, has_ended, has_results;
} perftest_json;

static bool starts_info(const char *text)
{
    return gp_scan(text + strspn(text, "{[\" "), "test_info") && strchr(text, '{');
}

static bool opens(const char *text)
{
    if (starts_info(text) || gp_scan(text + strspn(text, "{[\" "), "MsgSize:"))
        return true;
    gp_word key, value;
    for (const char *rest = text; strchr("{[\"", *text) && gp_scan_pair(&rest, &key, &value);)
        for (size_t i = 0; i < RESULTS; i++)
            if (strcasecmp(key.text, RESULT_KEYS[i]) == 0)
                return true;
    return false;
}

static void add_bandwidth(gp_reading *reading, const double *results)
{
    const double unit = gp_perftest_implied_unit(results[SIZE], results[BANDWIDTH], results[MPPS]);
    if (unit == 0 && results[MPPS] == 0) {
        gp_reading_warn(reading, reading->start_line,
                        "perftest's JSON names no unit, and here has no message rate to show it, "
                        "so the result is left out");
        return;
    }
    gp_builder_add_row(reading, gp_perftest_bandwidth_row(results[SIZE], results[BANDWIDTH] * unit,
                                                          results[MPPS], reading->start_line));
}

static void add_result(perftest_json *state, gp_reading *reading)
{
    const double *results = state->results;
    const double latency_us = results[TYPICAL] > 0 ? results[TYPICAL] : results[AVERAGE];
    if (results[SIZE] > 0 && (latency_us > 0 || results[BANDWIDTH] > 0 || results[MPPS] > 0)) {
        if (!state->has_results) {
            gp_perftest_complete(reading, latency_us > 0);
            gp_perftest_iterations(reading, results[ITERATIONS]);
        }
        state->has_results = true;
        if (latency_us > 0)
            gp_builder_add_row(reading, (gp_measurement){.line = reading->start_line,
                                                         .size_bytes = results[SIZE],
                                                         .metric = GP_LATENCY,
                                                         .value = latency_us * 1e-6});
        else
            add_bandwidth(reading, results);
    }
    memset(state->results, 0, sizeof state->results);
    state->seen = 0;
}

static bool take_result(perftest_json *state, gp_reading *reading, const char *key,
                        const char *value)
{
    for (size_t i = 0; i < RESULTS; i++) {
        if (!gp_same_name(key, RESULT_KEYS[i]))
            continue;
        if (state->seen & 1U << i)
            add_result(state, reading);
        state->seen |= 1U << i;
        state->is_perftest |= i != ITERATIONS; /* a key that other programs' logs have too */
        if (i == SIZE)
            reading->start_line = reading->line->number;
        return gp_scan(value, "%n", &state->results[i]);
    }
    return false;
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    perftest_json *state = context;
    state->has_ended |= state->seen && text[*text == '['] == '{';
    if (state->has_ended ? opens(text)
                         : (state->has_info || state->has_results) && starts_info(text))
        return false;
    bool is_ours = !state->has_ended && starts_info(text);
    state->has_info |= is_ours;
    gp_word key, value;
    while (!state->has_ended && gp_scan_pair(&text, &key, &value)) {
        if (!*text && reading->line->is_unfinished) /* the value may have lost digits */
            break;
        if (gp_same_name(key.text, "test"))
            is_ours |= gp_perftest_title(reading, value.text);
        else
            is_ours |= take_result(state, reading, key.text, value.text) ||
                       gp_perftest_field(reading, key.text, value.text);
    }
    state->has_ended |= state->results[SIZE] > 0 && strcmp(text + strspn(text, ", "), "}") == 0;
    return is_ours;
}

static void close_run(void *context, gp_reading *reading)
{
    perftest_json *state = context;
    add_result(state, reading);
    if (!state->has_results && (state->has_info || state->is_perftest))
        gp_reading_failed_run(reading, reading->start_line,
                              "perftest's JSON is cut off before its result");
}

const gp_reader gp_perftest_json_reader = {sizeof(perftest_json), opens, take, close_run};
