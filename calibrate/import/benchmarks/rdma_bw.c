/* ib_rdma_bw and ib_rdma_lat, which print sentences in place of a table. */
#include <string.h>

#include "calibrate/import/paste/run_builder.h"

typedef struct rdma_bw {
    double size_bytes;
} rdma_bw;

static bool is_settings(const char *text)
{
    return gp_scan(text, "| port=%n |", NULL);
}

static bool is_result(const char *text, gp_measurement *row)
{
    double number;
    gp_word unit;
    if (gp_scan(text, "Bandwidth average: %n MB/sec", &number))
        *row = (gp_measurement){.metric = GP_GOODPUT, .value = number * GP_MIB_PER_SECOND};
    else if (gp_scan(text, "Latency typical: %n %w", &number, &unit) && gp_scan(unit.text, "usec"))
        *row = (gp_measurement){.metric = GP_LATENCY, .value = number * 1e-6};
    else
        return false;
    return true;
}

static bool opens(const char *text)
{
    gp_measurement row;
    return is_settings(text) || is_result(text, &row);
}

static void take_settings(rdma_bw *state, gp_reading *reading, const char *text)
{
    double number;
    if (gp_scan_within(text, "size=%n", &number))
        state->size_bytes = number;
    if (gp_scan_within(text, "tx_depth=%n", &number))
        gp_builder_set(reading, GP_SET_TX_DEPTH, number);
    if (gp_scan_within(text, "iters=%n", &number))
        gp_builder_set(reading, GP_SET_ITERATIONS, number);
    if (gp_scan_within(text, "duplex=%n", &number))
        gp_builder_set(reading, GP_SET_BIDIRECTIONAL, number != 0);
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    rdma_bw *state = context;
    gp_measurement row;
    if (reading->run.row_count || (!reading->is_start && is_settings(text)))
        return false;
    if (!is_result(text, &row)) {
        const bool has_settings = strchr(text, '|') && strchr(text, '=');
        if (has_settings)
            take_settings(state, reading, text);
        return has_settings;
    }
    const bool is_latency = row.metric == GP_LATENCY;
    const gp_command *command = gp_reading_command(reading, is_latency ? "rdma_lat" : "rdma_bw");
    gp_builder_name(reading, is_latency ? "ib_rdma_lat" : "ib_rdma_bw");
    gp_builder_set_option(reading, GP_SET_TX_DEPTH, gp_command_number(command, 't', "tx-depth"));
    gp_builder_set_option(reading, GP_SET_ITERATIONS, gp_command_number(command, 'n', "iters"));
    gp_builder_set_option(reading, GP_SET_BIDIRECTIONAL,
                          gp_command_option(command, 'b', "bidirectional", NULL));
    gp_builder_take_preamble(reading, command);
    row.line = reading->line->number;
    row.size_bytes =
        state->size_bytes > 0 ? state->size_bytes : gp_command_number(command, 's', "size");
    gp_builder_add_row(reading, row);
    return true;
}

static void close_run(void *context, gp_reading *reading)
{
    (void)context;
    gp_builder_expect_rows(reading, "this ib_rdma_bw run is cut off before its average");
}

const gp_reader gp_rdma_bw_reader = {sizeof(rdma_bw), opens, take, close_run};
