/* iperf 2 and 3. The result is a test's summary, by the receiver where there is one, and of all
 * streams together. Intervals are not results. */
#include "calibrate/import/benchmarks/iperf.h"

#include <string.h>

enum { MAX_STREAMS = 260 };

typedef enum rank { INTERVAL, FROM_START, SENDER, RECEIVER } rank;

typedef struct report {
    gp_word id; /* "3", "SUM" or "5 TX-C" */
    double start_s, end_s, bps;
    rank rank;
    size_t line;
} report;

typedef struct iperf {
    report best[MAX_STREAMS];
    size_t count;
    gp_iperf_test test;
    bool is_version_3, is_summary;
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
    state->test.is_udp |= strstr(text, " ms ") != NULL;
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

static void note_ends(gp_reading *reading, const char *text)
{
    gp_word near, far;
    if (gp_scan(text, "[ %w] local %w port %n connected %w %w", NULL, &near, NULL, NULL, &far) &&
        (gp_is_localhost(far.text) ||
         (!strpbrk(near.text, "xX*") && strcmp(near.text, far.text) == 0)))
        reading->run.flags |= GP_RUN_LOOPBACK;
    if (is_banner(text) && gp_scan(text, "%w %w %w %w,", NULL, NULL, NULL, &far) &&
        gp_is_localhost(far.text))
        reading->run.flags |= GP_RUN_LOOPBACK;
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    iperf *state = context;
    report read = {.line = reading->line->number};
    text = untitled(text);
    if (scan_report(text, &read))
        return take_report(state, read, text);
    double bytes;
    if (gp_scan(text, "Write buffer size: %n Byte", &bytes) ||
        (gp_scan(text, "Starting Test:") && gp_scan_within(text, "%n byte blocks", &bytes)))
        state->test.size_bytes = bytes;
    const bool starts_test = is_banner(text) || gp_scan(text, "[ %w] local", NULL);
    if (starts_test && state->count)
        return false;
    if (gp_is_abort(text) && (*text != '^' || !has_summary(state)) &&
        !strstr(text, "the server has terminated"))
        reading->run.flags |= GP_RUN_ABORTED;
    state->test.has_started |=
        gp_scan(text, "[ %w] local", NULL) || gp_scan(text, "iperf3: error") ||
        gp_scan(text, "Connecting to host") || gp_scan(text, "Client connecting");
    state->is_version_3 |= gp_scan(text, "Connecting to host") ||
                           gp_scan(text, "Accepted connection") ||
                           (*text == '[' && (strstr(text, "Bitrate") || strstr(text, "Retr Cwnd")));
    /* Older releases mark a UDP summary only by its heading. */
    const bool is_heading = gp_scan(text, "[ ID]");
    state->is_summary |=
        is_heading && state->is_version_3 && state->count && strstr(text, "Jitter");
    state->test.is_udp |=
        (starts_test || is_heading) && (strstr(text, "UDP") || strstr(text, "Datagrams"));
    note_ends(reading, text);
    return starts_test || is_heading;
}

void gp_iperf_add_result(const gp_iperf_test *test, gp_reading *reading, double bps, size_t line)
{
    const gp_command *command = gp_reading_command(reading, "iperf");
    const bool is_udp = test->is_udp || gp_command_option(command, 'u', "udp", NULL);
    gp_builder_name(reading, is_udp ? "iperf:udp" : "iperf");
    gp_builder_set_option(reading, GP_SET_TCP_WINDOW, gp_command_number(command, 'w', "window"));
    if (test->has_several_streams)
        reading->run.unmodelled = "several TCP streams at once";
    const double size_bytes =
        test->size_bytes > 0 ? test->size_bytes : gp_command_number(command, 'l', "length");
    gp_builder_add_row(reading,
                       (gp_measurement){.line = line, .size_bytes = size_bytes, .value = bps});
}

/* A server that only waited has not failed. */
void gp_iperf_close(const gp_iperf_test *test, gp_reading *reading)
{
    if (!reading->run.row_count && (test->has_started || !reading->found_some))
        gp_reading_report(
            reading, test->has_started, reading->start_line,
            "this iperf run is cut off before its summary, and intervals are not results");
}

static void close_run(void *context, gp_reading *reading)
{
    iperf *state = context;
    bool has_sum = false;
    for (size_t i = 0; i < state->count; i++)
        has_sum |= gp_scan(state->best[i].id.text, "SUM") != NULL;
    state->test.has_started |= state->count > 0;
    state->test.has_several_streams = state->count > 1 || has_sum;
    for (const report *best = state->best; best != state->best + state->count; best++)
        if (best->rank > INTERVAL && has_sum == (gp_scan(best->id.text, "SUM") != NULL))
            gp_iperf_add_result(&state->test, reading, best->bps, best->line);
    gp_iperf_close(&state->test, reading);
}

const gp_reader gp_iperf_reader = {sizeof(iperf), opens, take, close_run};
