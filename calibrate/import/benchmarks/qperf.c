/* qperf: a test's name, then lines of "name = value unit". Its units are decimal. */
#include <ctype.h>
#include <string.h>

#include "calibrate/import/paste/run_builder.h"

typedef struct qperf {
    gp_word test;
    double results[GP_METRICS];
    double size_bytes;
    bool has_received_rate;
} qperf;

static bool is_test_name(const char *name)
{
    static const char *const FAMILIES[] = {"rc_",  "uc_",  "ud_",   "xrc_",    "tcp_", "udp_",
                                           "sdp_", "rds_", "sctp_", "ver_rc_", NULL};
    static const char *const KINDS[] = {"_bw", "_lat", "_mr", "ver_", NULL};
    return gp_starts_with_any(name, FAMILIES) && gp_holds_any(name, KINDS);
}

/* Returns what follows "rc_bw:". */
static const char *scan_test(const char *text, gp_word *test)
{
    const char *rest = strchr("rutxsvRUTXSV", *text) ? gp_scan(text, "%w: ", test) : NULL;
    return rest && is_test_name(test->text) ? rest : NULL;
}

static bool scan_result(const char *text, gp_metric *metric, double *value)
{
    static const struct {
        const char *pattern;
        gp_metric metric;
    } RESULTS[] = {{"bw = %n %w$", GP_GOODPUT},
                   {"recv_bw = %n %w$", GP_GOODPUT},
                   {"latency = %n %w$", GP_LATENCY},
                   {"msg_rate = %n %w$", GP_MESSAGE_RATE}};
    gp_word unit;
    for (size_t i = 0; i < GP_COUNT(RESULTS); i++) {
        if (!gp_scan(text, RESULTS[i].pattern, value, &unit))
            continue;
        *metric = RESULTS[i].metric;
        *value *= gp_unit_scale(unit.text, gp_metric_dimension(*metric));
        return *value > 0 && (*metric == GP_LATENCY || strchr(unit.text, '/'));
    }
    return false;
}

static bool opens(const char *text)
{
    gp_word test;
    gp_metric metric;
    double value;
    return scan_test(text, &test) ||
           (scan_result(text, &metric, &value) && metric != GP_MESSAGE_RATE);
}

/* "64 KiB (65,536)", "1 bytes" or "10 KB". */
static double size_in(const char *text)
{
    double number = 0;
    gp_word unit = {""};
    if (gp_scan_within(text, "(%n)", &number) || !gp_scan(text, "%n %w", &number, &unit))
        return number;
    const bool is_decimal = strlen(unit.text) == 2 && toupper((unsigned char)unit.text[1]) == 'B';
    return number * (is_decimal ? gp_unit_scale(gp_word_of(unit.text, 1).text, GP_BIT_RATE)
                                : gp_unit_scale(unit.text, GP_BYTES));
}

static bool take_parameter(qperf *state, gp_reading *reading, const char *text)
{
    const char *value, *local = gp_scan(text, "loc_");
    double number;
    gp_word device;
    text = local ? local : text;
    if ((value = gp_scan(text, "msg_size = ")))
        state->size_bytes =
            reading->line->is_unfinished && !strpbrk(value, "Bb") ? 0 : size_in(value);
    else if ((value = gp_scan(text, "mtu_size = ")))
        gp_builder_set(reading, GP_SET_MTU, size_in(value));
    else if (gp_scan(text, "poll_mode = %n", &number))
        gp_builder_set(reading, GP_SET_EVENTS, number == 0);
    else if (gp_scan(text, "rd_atomic = %n", &number))
        gp_builder_set_option(reading, GP_SET_OUTSTANDING_READS, number);
    else if (gp_scan(text, "id = %w", &device))
        reading->run.device = device;
    else
        return false;
    return true;
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    qperf *state = context;
    gp_word test;
    const char *rest = scan_test(text, &test);
    if (rest && !reading->is_start)
        return false;
    if (rest) {
        state->test = test;
        text = rest;
    }
    gp_metric metric;
    double value;
    if (!scan_result(text, &metric, &value))
        return rest || take_parameter(state, reading, text);
    /* Where packets may be lost, the receiver's rate is the goodput. A repeat is another run. */
    const bool is_received = gp_scan(text, "recv_bw");
    if (state->results[metric] > 0 && (!is_received || state->has_received_rate))
        return false;
    state->has_received_rate |= is_received;
    state->results[metric] = value;
    return true;
}

/* The command's only test, for a result that was pasted without its name. */
static gp_word echoed_test(const gp_command *command)
{
    gp_word test = {""}, word;
    for (const char *rest = command->arguments; (rest = gp_scan(rest, "%w ", &word));) {
        if (is_test_name(word.text) && *test.text)
            return (gp_word){""};
        test = is_test_name(word.text) ? word : test;
    }
    return test;
}

static double echoed_size(const gp_command *command, const char *short_name, const char *name)
{
    gp_word value;
    if (!gp_command_option(command, 0, short_name, &value) &&
        !gp_command_option(command, 0, name, &value))
        return 0;
    double number = 0;
    const char *unit = gp_scan(value.text, "%n", &number);
    if (!unit || !*unit)
        return number;
    /* To qperf "k" and "kb" are a thousand, and "K" and "kib" 1024. */
    const bool is_binary = unit[1] ? strpbrk(unit, "iI") != NULL : isupper((unsigned char)*unit);
    return number * gp_unit_scale(gp_word_of(unit, 1).text, is_binary ? GP_BYTES : GP_BIT_RATE);
}

static void take_options(qperf *state, gp_reading *reading, const gp_command *command)
{
    const bool loops =
        gp_command_option(command, 0, "oo", NULL) || gp_command_option(command, 0, "loop", NULL);
    if (state->size_bytes == 0 && !loops)
        state->size_bytes = echoed_size(command, "m", "msg_size");
    if (state->size_bytes == 0 && loops)
        gp_reading_warn(reading, reading->start_line,
                        "qperf prints what its loop varies only with -vu");
    gp_builder_set_option(reading, GP_SET_MTU, echoed_size(command, "mt", "mtu_size"));
    gp_builder_set_option(reading, GP_SET_OUTSTANDING_READS,
                          echoed_size(command, "nr", "rd_atomic"));
    if (gp_command_option(command, 0, "cp1", NULL) || echoed_size(command, "cp", "cq_poll") > 0)
        gp_builder_set(reading, GP_SET_EVENTS, 0);
    if (!*reading->run.device.text)
        gp_command_option(command, 'i', "id", &reading->run.device);
    if (gp_scan_within(command->arguments, "localhost") ||
        gp_scan_within(command->arguments, "127.0.0.1"))
        reading->run.flags |= GP_RUN_LOOPBACK;
}

static void close_run(void *context, gp_reading *reading)
{
    qperf *state = context;
    const gp_command *command = gp_reading_command(reading, "qperf");
    const gp_word test = *state->test.text ? state->test : echoed_test(command);
    const double *results = state->results;
    gp_measurement row = {.line = reading->start_line, .metric = GP_MESSAGE_RATE};
    if (results[GP_GOODPUT] > 0 || results[GP_LATENCY] > 0)
        row.metric = results[GP_GOODPUT] > 0 ? GP_GOODPUT : GP_LATENCY;
    if (results[row.metric] == 0) {
        gp_reading_failed_run(reading, reading->start_line,
                              "qperf's %s has no result: it failed or is cut off", test.text);
        return;
    }
    reading->run.tool = "qperf";
    if (*test.text)
        gp_builder_name(reading, gp_text_of("qperf:%s", test.text).text);
    gp_builder_set_option(reading, GP_SET_BIDIRECTIONAL, strcasestr(test.text, "_bi_") != NULL);
    take_options(state, reading, command);
    row.size_bytes = state->size_bytes;
    row.value = results[row.metric];
    row.also[GP_MESSAGE_RATE] = row.metric == GP_GOODPUT ? results[GP_MESSAGE_RATE] : 0;
    gp_builder_add_row(reading, row);
}

const gp_reader gp_qperf_reader = {sizeof(qperf), opens, take, close_run};
