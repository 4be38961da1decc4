/* netperf's classic tests. The line of units tells the layout. */
#include <math.h>
#include <string.h>

#include "calibrate/import/paste/rows.h"
#include "calibrate/import/paste/run_builder.h"

typedef enum layout { NO_LAYOUT, STREAM, DATAGRAMS, TRANSACTIONS } layout;

typedef struct netperf {
    gp_word protocol;
    layout layout;
    double unit;
    gp_rows rows;
    gp_measurement sent; /* a datagram test's first row, until the receiver's follows */
} netperf;

static const char *scan_banner(const char *text, gp_word *protocol)
{
    static const char *const PROTOCOLS[] = {"TCP ", "UDP ", "SDP ", "SCTP ", NULL};
    const char *rest = gp_scan(text, "MIGRATED ");
    text = rest ? rest : text;
    return gp_starts_with_any(text, PROTOCOLS) &&
                   (strstr(text, " TEST from ") || strstr(text, " TEST to "))
               ? gp_scan(text, "%w", protocol)
               : NULL;
}

static layout layout_of(const char *text)
{
    return gp_scan(text, "bytes bytes bytes bytes secs") ? TRANSACTIONS
           : gp_scan(text, "bytes bytes bytes secs")     ? STREAM
           : gp_scan(text, "bytes bytes secs")           ? DATAGRAMS
                                                         : NO_LAYOUT;
}

static bool opens(const char *text)
{
    return scan_banner(text, NULL) || layout_of(text) != NO_LAYOUT;
}

/* Bits come in powers of ten, and bytes in powers of two. */
static double unit_in(const char *text)
{
    double power;
    if (gp_scan_within(text, "10^%n bits", &power))
        return power <= 12 ? pow(10, power) : 0;
    return gp_scan_within(text, "KBytes")    ? GP_MIB_PER_SECOND / 1024
           : gp_scan_within(text, "MBytes")  ? GP_MIB_PER_SECOND
           : gp_scan_within(text, "GBytes")  ? GP_MIB_PER_SECOND * 1024
           : gp_scan_within(text, "per sec") ? 1
                                             : 0;
}

static void take_row(void *context, gp_reading *reading, const gp_numbers *numbers)
{
    netperf *state = context;
    const gp_measurement row = {
        .line = numbers->line,
        .size_bytes = numbers->values[state->layout == DATAGRAMS ? 1 : 2],
        .metric = state->layout == TRANSACTIONS && state->unit == 1 ? GP_MESSAGE_RATE : GP_GOODPUT,
        .value = numbers->values[state->rows.result_column] * state->unit};
    if (state->layout == DATAGRAMS)
        state->sent = row;
    else
        gp_builder_add_row(reading, row);
}

static void start_table(netperf *state, gp_reading *reading, layout found, const char *text)
{
    static const size_t WHOLE_COLUMNS[] = {[STREAM] = 3, [DATAGRAMS] = 2, [TRANSACTIONS] = 4};
    state->layout = found;
    state->unit = unit_in(text);
    const size_t columns = found == STREAM ? 5 : 6;
    state->rows = (gp_rows){.columns = columns,
                            .whole_columns = WHOLE_COLUMNS[found],
                            .result_column = columns - 1,
                            .take_row = take_row,
                            .context = state};
    const char *protocol = *state->protocol.text ? state->protocol.text
                           : found == DATAGRAMS  ? "udp"
                                                 : "tcp";
    const bool is_modelled = found == STREAM && gp_scan(protocol, "tcp$");
    gp_builder_name(
        reading,
        is_modelled
            ? "netperf"
            : gp_text_of("netperf:%s_%s", protocol, found == TRANSACTIONS ? "rr" : "stream").text);
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    netperf *state = context;
    const layout found = layout_of(text);
    if ((!reading->is_start && scan_banner(text, NULL)) || (found && state->layout))
        return false;
    gp_word host;
    if (!state->layout && gp_scan_within(text, "to %w", &host) && gp_is_localhost(host.text))
        reading->run.flags |= GP_RUN_LOOPBACK;
    if (found)
        start_table(state, reading, found, text);
    if (found || scan_banner(text, &state->protocol))
        return true;
    const gp_numbers numbers = gp_numbers_of(text);
    if (state->sent.line && numbers.count >= 4 && numbers.decimals[1] && numbers.decimals[3] >= 2) {
        state->sent.value = numbers.values[3] * state->unit;
        gp_builder_add_row(reading, state->sent);
        state->sent.line = 0;
        return true;
    }
    /* A short line of whole numbers gives the far end's socket sizes. */
    const bool is_sockets =
        state->rows.count && state->layout == TRANSACTIONS && numbers.count == 2;
    return state->unit > 0 && (is_sockets || gp_rows_take(&state->rows, reading, text));
}

static void close_run(void *context, gp_reading *reading)
{
    netperf *state = context;
    gp_rows_flush(&state->rows, reading, false);
    gp_builder_expect_rows(reading, "this netperf run has no whole result with its unit");
}

const gp_reader gp_netperf_reader = {sizeof(netperf), opens, take, close_run};
