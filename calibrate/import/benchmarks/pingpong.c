/* rdma-core's ibv_*_pingpong. All of them print the same, so only a command line names one. */
#include <math.h>

#include "calibrate/import/paste/run_builder.h"

typedef struct pingpong {
    gp_measurement row;
    double bytes, iterations;
} pingpong;

static bool opens(const char *text)
{
    return *text >= '1' && *text <= '9' &&
           gp_scan(text, "%n bytes in %n seconds = %n Mbit/sec", NULL, NULL, NULL);
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    pingpong *state = context;
    double count, number;
    if (!state->row.line &&
        gp_scan(text, "%n bytes in %n seconds = %n Mbit/sec", &count, NULL, &number)) {
        state->row = (gp_measurement){.line = reading->line->number, .value = number * 1e6};
        state->bytes = count;
        gp_builder_take_preamble(reading, gp_reading_command(reading, "pingpong"));
        return true;
    }
    if (state->iterations > 0 ||
        !gp_scan(text, "%n iters in %n seconds = %n usec/iter", &count, NULL, &number))
        return false;
    state->iterations = count;
    state->row.also[GP_LATENCY] = number * 1e-6;
    return true;
}

static void close_run(void *context, gp_reading *reading)
{
    pingpong *state = context;
    const gp_command *command = gp_reading_command(reading, "pingpong");
    reading->run.tool = "ibv_pingpong";
    gp_builder_name(reading, command->tool.text);
    gp_builder_set_option(reading, GP_SET_MTU, gp_command_number(command, 'm', "mtu"));
    gp_builder_set_option(reading, GP_SET_QPS, gp_command_number(command, 'q', "num-qp"));
    gp_builder_set_option(reading, GP_SET_EVENTS, gp_command_option(command, 'e', "events", NULL));
    gp_builder_set_option(reading, GP_SET_ITERATIONS, state->iterations);
    gp_command_option(command, 'd', "ib-dev", &reading->run.device);

    /* The byte count is of both directions. */
    const double size_bytes = state->iterations > 0 ? state->bytes / state->iterations / 2 : 0;
    const bool is_known = size_bytes > 0 && size_bytes == floor(size_bytes);
    state->row.size_bytes = is_known ? size_bytes : gp_command_number(command, 's', "size");
    if (state->iterations == 0)
        gp_reading_failed_run(reading, state->row.line,
                              "the output is cut off before its count of iterations");
    gp_builder_add_row(reading, state->row);
}

const gp_reader gp_pingpong_reader = {sizeof(pingpong), opens, take, close_run};
