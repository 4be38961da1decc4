/* rdma-core's ibv_*_pingpong. All of them print the same, so only a command line names one. */
#include <math.h>

#include "calibrate/import/paste/run_builder.h"

typedef struct pingpong {
    gp_draft draft;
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
        gp_draft_take_preamble(&state->draft, reading, gp_reading_echo(reading, "pingpong"));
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
    gp_draft *draft = &state->draft;
    const gp_echo *echo = gp_reading_echo(reading, "pingpong");
    draft->tool = "ibv_pingpong";
    gp_draft_name(draft, echo->tool.text);
    gp_draft_set_option(draft, reading, GP_SET_MTU, gp_echo_number(echo, 'm', "mtu"));
    gp_draft_set_option(draft, reading, GP_SET_QPS, gp_echo_number(echo, 'q', "num-qp"));
    gp_draft_set_option(draft, reading, GP_SET_EVENTS, gp_echo_option(echo, 'e', "events", NULL));
    gp_draft_set_option(draft, reading, GP_SET_ITERATIONS, state->iterations);
    gp_echo_option(echo, 'd', "ib-dev", &draft->device);

    /* The byte count is of both directions. */
    const double size_bytes = state->iterations > 0 ? state->bytes / state->iterations / 2 : 0;
    const bool is_known = size_bytes > 0 && size_bytes == floor(size_bytes);
    state->row.size_bytes = is_known ? size_bytes : gp_echo_number(echo, 's', "size");
    if (state->iterations == 0)
        gp_reading_warn(reading, state->row.line,
                        "the output is cut off before its count of iterations");
    gp_draft_add_row(draft, reading, state->row);
    gp_draft_close(draft, reading);
}

const gp_reader gp_pingpong_reader = {sizeof(pingpong), opens, take, close_run};
