/* The OSU micro-benchmarks. Their MB/s is decimal. */
#include <ctype.h>
#include <string.h>

#include "calibrate/import/paste/rows.h"
#include "calibrate/import/paste/run_builder.h"

typedef struct osu {
    gp_rows rows;
    gp_metric metric;
    bool has_message_rate;
    gp_word buffers[GP_ENDS]; /* "D", "H" or "M", or the words for them; empty if not shown */
} osu;

/* Titles, after "OSU MPI" and any "One Sided". The rest are named from their words. */
static const char *const TESTS[][2] = {
    {"Bandwidth Test", "osu_bw"},
    {"Bi-Directional Bandwidth Test", "osu_bibw"},
    {"Bidirectional Bandwidth Test", "osu_bibw"},
    {"Latency Test", "osu_latency"},
    {"Multi Latency", "osu_multi_lat"},
    {"Multi-threaded Latency", "osu_latency_mt"},
    {"Multi-process Latency", "osu_latency_mp"},
    {"Multiple Bandwidth", "osu_mbw_mr"},
    {"Get Bandwidth", "osu_get_bw"},
    {"Get Latency", "osu_get_latency"},
    {"Put Bandwidth", "osu_put_bw"},
    {"Put Bi", "osu_put_bibw"},
    {"Put Latency", "osu_put_latency"},
    {"Accumulate Latency", "osu_acc_latency"},
    {"Broadcast", "osu_bcast"},
    {"All-to-All Personalized", "osu_alltoall"},
};

static const char *scan_title(const char *text)
{
    const char *rest = gp_scan(text + strspn(text, "# "), "OSU ");
    return rest && (*text == '#' || gp_scan(rest, "MPI")) && gp_scan_within(rest, "Test") ? rest
                                                                                          : NULL;
}

static bool is_headings(const char *text)
{
    static const char *const RESULTS[] = {"MB/s", "(us)", NULL};
    return gp_scan(text + strspn(text, "#| "), "Size") && gp_holds_any(text, RESULTS) &&
           !strpbrk(text, ",;");
}

static bool opens(const char *text)
{
    return scan_title(text) || is_headings(text);
}

static gp_text name_of(const char *title)
{
    /* "MPI", "MPI-CUDA" or "MPI_Get"; then perhaps "One Sided MPI_Get". */
    const char *rest = gp_scan(title, "MPI-%w ", NULL);
    if (rest || (rest = gp_scan(title, "MPI ")))
        title = rest;
    if ((rest = gp_scan(title, "One Sided ")))
        title = rest;
    if ((rest = gp_scan(title, "MPI_")) || (rest = gp_scan(title, "_")))
        title = rest;
    for (size_t i = 0; i < GP_COUNT(TESTS); i++)
        if (gp_scan(title, TESTS[i][0]))
            return gp_text_of("%s", TESTS[i][1]);
    const char *end = strcasestr(title, " Latency Test");
    end = end ? end : strcasestr(title, " Test");
    gp_text name = gp_text_of("osu_%.*s", end ? (int)(end - title) : 0, title);
    for (char *letter = name.text; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) ? *letter : '_';
    return name;
}

/* The sender's and the receiver's are the last two arguments, as in "osu_bw -d cuda D H". */
static void take_buffers(osu *state, gp_reading *reading, const gp_command *command)
{
    static const char *const ON_GPU[] = {"D", "M", NULL};
    gp_word *shown = state->buffers, near, peer;
    for (const char *word = command->arguments; *word && !*shown->text; word++)
        if ((word == command->arguments || word[-1] == ' ') &&
            gp_scan(word, "%w %w", &near, &peer) && !near.text[strspn(near.text, "DHM")] &&
            !peer.text[strspn(peer.text, "DHM")]) {
            shown[GP_NEAR] = near;
            shown[GP_PEER] = peer;
        }
    gp_buffers_describe(
        (gp_shown_buffer){.is_on_gpu = gp_starts_with_any(shown[GP_NEAR].text, ON_GPU)},
        (gp_shown_buffer){.is_on_gpu = gp_starts_with_any(shown[GP_PEER].text, ON_GPU)},
        &reading->run.settings, &reading->run.flags);
}

static bool take_setup(osu *state, gp_reading *reading, const char *text)
{
    double number;
    const char *rest = gp_scan(text + strspn(text, "# "), "[ pairs: %n ]", &number);
    if (rest) {
        gp_builder_set(reading, GP_SET_PROCESSES, number);
        if (gp_scan(rest, " [ window size: %n", &number))
            gp_builder_set(reading, GP_SET_TX_DEPTH, number);
        else if (strcasestr(rest, "varied"))
            reading->run.unmodelled = "a varied window";
        return true;
    }
    if (!gp_scan_within(text, "Send Buffer on %w", &state->buffers[GP_NEAR]))
        return false;
    state->buffers[GP_PEER] = state->buffers[GP_NEAR];
    gp_scan_within(text, "Receive Buffer on %w", &state->buffers[GP_PEER]);
    return true;
}

static void take_options(osu *state, gp_reading *reading)
{
    const char *named = gp_settings_name(&reading->run.settings, GP_SET_BENCHMARK);
    const bool could_be =
        (state->metric == GP_GOODPUT) == (strstr(reading->command.tool.text, "bw") != NULL);
    const gp_command *command = gp_reading_command(reading, *named     ? named
                                                            : could_be ? "osu_"
                                                                       : " ");
    reading->run.tool = "osu";
    gp_builder_set_rails(reading, command, command->message_rails);
    reading->run.flags |= command->launch.is_on_one_host ? GP_RUN_LOOPBACK : 0;
    if (!*named)
        gp_builder_name(reading, command->tool.text);
    gp_builder_set_option(reading, GP_SET_BIDIRECTIONAL, strstr(named, "bibw") != NULL);
    if (state->metric == GP_GOODPUT)
        gp_builder_set_option(reading, GP_SET_TX_DEPTH,
                              gp_command_number(command, 'W', "window-size"));
    if (strcmp(named, "osu_mbw_mr") == 0)
        gp_builder_set_option(reading, GP_SET_PROCESSES,
                              gp_command_number(command, 'p', "num-pairs"));
    take_buffers(state, reading, command);
}

static void take_row(void *context, gp_reading *reading, const gp_numbers *numbers)
{
    osu *state = context;
    if (!reading->run.row_count)
        take_options(state, reading);
    gp_measurement row = {.line = numbers->line,
                          .size_bytes = numbers->values[0],
                          .is_empty_message = numbers->values[0] == 0,
                          .metric = state->metric,
                          .value = numbers->values[1] * (state->metric == GP_GOODPUT ? 8e6 : 1e-6)};
    row.also[GP_MESSAGE_RATE] = state->has_message_rate ? numbers->values[2] : 0;
    gp_builder_add_row(reading, row);
}

static void start_table(osu *state, bool is_bandwidth, bool has_message_rate)
{
    state->metric = is_bandwidth ? GP_GOODPUT : GP_LATENCY;
    state->has_message_rate = is_bandwidth && has_message_rate;
    state->rows = (gp_rows){.columns = state->has_message_rate ? 3 : 2,
                            .whole_columns = 1,
                            .result_column = 1,
                            .take_row = take_row,
                            .context = state};
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    osu *state = context;
    const char *title = scan_title(text);
    const bool has_headings = is_headings(text);
    if ((title && !reading->is_start) || (has_headings && state->rows.count))
        return false;
    if (title) {
        gp_builder_name(reading, name_of(title).text);
        if (strcasestr(title, "Bandwidth") || strcasestr(title, "Latency"))
            start_table(state, strcasestr(title, "Bandwidth"), false);
    } else if (has_headings) {
        start_table(state, strcasestr(text, "MB/s"), strcasestr(text, "Messages/s"));
    } else if (gp_scan(text, "# Datatype") && state->rows.count) { /* the sweep starts again */
        gp_rows_flush(&state->rows, reading, false);
        start_table(state, state->metric == GP_GOODPUT, state->has_message_rate);
    } else if (reading->run.row_count || !take_setup(state, reading, text)) {
        reading->run.flags |= gp_is_abort(text) ? GP_RUN_ABORTED : 0;
        return state->rows.columns && gp_rows_take(&state->rows, reading, text);
    }
    return true;
}

static void close_run(void *context, gp_reading *reading)
{
    osu *state = context;
    gp_rows_flush(&state->rows, reading, false);
    gp_builder_expect_rows(reading, "this OSU run has no whole row of a size and a result");
}

const gp_reader gp_osu_reader = {sizeof(osu), opens, take, close_run};
