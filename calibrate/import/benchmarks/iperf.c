/* iperf 2 and 3, and iperf3's JSON. The result is a test's summary, by the receiver where there is
 * one, and of all streams together. Intervals are not results. */
#include <stdlib.h>
#include <string.h>

#include "calibrate/import/paste/run_builder.h"
#include "model/base/names.h"

enum { MAX_STREAMS = 260 };

typedef enum rank { INTERVAL, FROM_START, SENDER, RECEIVER } rank;

typedef struct report {
    gp_word id; /* "3", "SUM" or "5 TX-C" */
    double start_s, end_s, bps;
    rank rank;
    size_t line;
} report;

typedef struct iperf {
    gp_run_builder builder;
    report best[MAX_STREAMS];
    size_t count, line;
    double size_bytes, streams;
    bool is_version_3, is_summary, is_udp, is_received;
} iperf;

static const char *const BANNERS[] = {"Connecting to host ", "Client connecting to ",
                                      "Server listening on ", "Accepted connection from ", NULL};

/* -T puts a title before each line. */
static const char *untitled(const char *text)
{
    const char *rest = strchr(text, '[') ? gp_scan(text, "%w: [", NULL) : NULL;
    return rest ? rest - 1 : text;
}

static bool scan_report(const char *text, report *read)
{
    const char *rest = gp_scan(text, "[ %w] ", &read->id);
    gp_word direction, unit;
    if (rest && *rest == '[' && (rest = gp_scan(rest, "[%w] ", &direction)))
        read->id =
            gp_word_of(gp_text_of("%s %s", read->id.text, direction.text).text, GP_NAME_BYTES);
    rest = gp_scan(rest, "%n - %n sec %n %w %n %w/s", &read->start_s, &read->end_s, NULL, NULL,
                   &read->bps, &unit);
    if (!rest)
        return false;
    /* Bits come in powers of ten, and bytes in powers of two. */
    const bool is_binary = unit.text[1] && gp_scan(unit.text + 1, "Bytes");
    read->bps *= is_binary ? 8 * gp_unit_scale(gp_word_of(unit.text, 1).text, GP_BYTES)
                           : gp_unit_scale(unit.text, GP_BIT_RATE);
    return true;
}

static bool is_banner(const char *text)
{
    return gp_starts_with_any(text, BANNERS) && (strstr(text, "port") || strstr(text, "5201"));
}

static bool opens(const char *text)
{
    report read;
    text = untitled(text);
    return is_banner(text) || gp_scan(text, "[ ID] Interval") || scan_report(text, &read) ||
           gp_scan(text, "[ %w] local %w port", NULL, NULL);
}

static bool has_summary(const iperf *state)
{
    for (size_t i = 0; i < state->count; i++)
        if (state->best[i].rank > INTERVAL)
            return true;
    return false;
}

/* Returns false for a report that can only be of the next test. */
static bool take_report(iperf *state, report read, const char *text)
{
    read.rank = strstr(text, "receiver")                      ? RECEIVER
                : strstr(text, "sender") || state->is_summary ? SENDER
                : read.start_s == 0 && !state->is_version_3   ? FROM_START
                                                              : INTERVAL;
    state->is_udp |= strstr(text, " ms ") != NULL;
    report *best = state->best;
    while (best != state->best + state->count && strcmp(best->id.text, read.id.text) != 0)
        best++;
    if (best == state->best + MAX_STREAMS)
        return true;
    if (best == state->best + state->count)
        state->best[state->count++] = (report){.id = read.id};
    else if (best->rank > INTERVAL && read.start_s == 0 && read.rank <= best->rank &&
             read.end_s < best->end_s + 0.5)
        return false;
    /* An end that knows nothing of the other prints zero for it. */
    if (read.rank > INTERVAL && read.bps > 0)
        *best = read;
    else if (read.rank == INTERVAL && best->rank == FROM_START && read.end_s > best->end_s + 0.5)
        best->rank = INTERVAL;
    return true;
}

static void note_ends(iperf *state, const char *text)
{
    gp_word near, far;
    if (gp_scan(text, "[ %w] local %w port %n connected %w %w", NULL, &near, NULL, NULL, &far) &&
        (gp_is_localhost(far.text) ||
         (!strpbrk(near.text, "xX*") && strcmp(near.text, far.text) == 0)))
        state->builder.flags |= GP_RUN_LOOPBACK;
    if (is_banner(text) && gp_scan(text, "%w %w %w %w,", NULL, NULL, NULL, &far) &&
        gp_is_localhost(far.text))
        state->builder.flags |= GP_RUN_LOOPBACK;
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    iperf *state = context;
    report read = {.line = reading->line->number};
    state->line = state->line ? state->line : read.line;
    text = untitled(text);
    if (scan_report(text, &read))
        return take_report(state, read, text);
    double bytes;
    if (gp_scan(text, "Write buffer size: %n Byte", &bytes) ||
        (gp_scan(text, "Starting Test:") && gp_scan_within(text, "%n byte blocks", &bytes)))
        state->size_bytes = bytes;
    const bool starts_test = is_banner(text) || gp_scan(text, "[ %w] local", NULL);
    if (starts_test && state->count)
        return false;
    if (gp_is_abort(text) && (*text != '^' || !has_summary(state)) &&
        !strstr(text, "the server has terminated"))
        state->builder.flags |= GP_RUN_ABORTED;
    state->is_version_3 |= gp_scan(text, "Connecting to host") ||
                           gp_scan(text, "Accepted connection") ||
                           (*text == '[' && (strstr(text, "Bitrate") || strstr(text, "Retr Cwnd")));
    /* Older releases mark a UDP summary only by its heading. */
    const bool is_heading = gp_scan(text, "[ ID]");
    state->is_summary |=
        is_heading && state->is_version_3 && state->count && strstr(text, "Jitter");
    state->is_udp |=
        (starts_test || is_heading) && (strstr(text, "UDP") || strstr(text, "Datagrams"));
    note_ends(state, text);
    return starts_test || is_heading;
}

static void add_results(iperf *state, gp_reading *reading, bool of_sums)
{
    const gp_command *command = gp_reading_command(reading, "iperf");
    gp_run_builder *builder = &state->builder;
    const bool is_udp = state->is_udp || gp_command_option(command, 'u', "udp", NULL);
    gp_builder_name(builder, is_udp ? "iperf:udp" : "iperf");
    gp_builder_set_option(builder, reading, GP_SET_TCP_WINDOW,
                          gp_command_number(command, 'w', "window"));
    if (state->streams > 1 || state->count > 1 || of_sums)
        builder->unmodelled = "several TCP streams at once";
    const double size_bytes =
        state->size_bytes > 0 ? state->size_bytes : gp_command_number(command, 'l', "length");
    for (const report *best = state->best; best != state->best + state->count; best++)
        if (best->rank > INTERVAL && of_sums == (gp_scan(best->id.text, "SUM") != NULL))
            gp_builder_add_row(
                builder, reading,
                (gp_measurement){.line = best->line, .size_bytes = size_bytes, .value = best->bps});
}

static void close_run(void *context, gp_reading *reading)
{
    iperf *state = context;
    bool has_sum = false;
    for (size_t i = 0; i < state->count; i++)
        has_sum |= gp_scan(state->best[i].id.text, "SUM") != NULL;
    add_results(state, reading, has_sum);
    if (!state->builder.row_count && (state->count || !reading->found_some))
        gp_reading_warn(
            reading, state->line,
            "this iperf run is cut off before its summary, and intervals are not results");
    gp_builder_close(&state->builder, reading);
}

const gp_reader gp_iperf_reader = {sizeof(iperf), opens, take, close_run};

static bool opens_json(const char *text)
{
    text += strspn(text, "{ ");
    return gp_scan(text, "\"start\": {") || gp_scan(text, "\"sum_received\": {");
}

/* A line at a time, since a long run's intervals make a large document of which little counts. */
static bool take_json(void *context, gp_reading *reading, const char *text)
{
    iperf *state = context;
    if (state->count && opens_json(text))
        return false;
    state->line = state->line ? state->line : reading->line->number;
    const bool is_json = strchr("\"{}[]", *text) && strchr(text, '"');
    gp_word key, value;
    while (is_json && gp_scan_pair(&text, &key, &value) &&
           (*text || !reading->line->is_unfinished)) {
        const double number = strtod(value.text, NULL);
        if (gp_same_name(key.text, "num_streams"))
            state->streams = number;
        else if (gp_same_name(key.text, "blksize") && number > 0)
            state->size_bytes = number;
        else if (gp_same_name(key.text, "protocol"))
            state->is_udp = gp_same_name(value.text, "UDP");
        else if (gp_same_name(key.text, "remote_host") && gp_is_localhost(value.text))
            state->builder.flags |= GP_RUN_LOOPBACK;
        else if (gp_same_name(key.text, "error"))
            state->builder.flags |= GP_RUN_ABORTED;
        else if (gp_scan(key.text, "sum"))
            state->is_received = gp_same_name(key.text, "sum_received");
        else if (gp_same_name(key.text, "bits_per_second") && state->is_received && !state->count)
            state->best[state->count++] =
                (report){.bps = number, .rank = RECEIVER, .line = reading->line->number};
    }
    return is_json;
}

const gp_reader gp_iperf_json_reader = {sizeof(iperf), opens_json, take_json, close_run};
