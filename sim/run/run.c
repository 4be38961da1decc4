#include "sim/run/run.h"

#include <math.h>
#include <stdlib.h>

#include "model/routing/pair.h"
#include "sim/run/bottleneck.h"
#include "sim/run/converge.h"
#include "sim/run/even_loss.h"
#include "sim/run/fair_start.h"
#include "sim/run/loads.h"

#define SATURATED_WITH_ENDS 0.9 /* GP_SATURATED over a whole run, with its start and end */
#define DOMINANT 0.5            /* the same for a program that pauses between rounds by design */
#define SAME_LINE 0.003

enum { MOST_EXTRAPOLATED_PACKETS = 1 << 20 }; /* after which the sizes double no more */

typedef struct run {
    const gp_experiment *experiment;
    gp_system path; /* of the flow with the longest way */
    gp_bounds bounds;
    gp_run_length *length;
    gp_results *results;
    gp_network network;
} run;

static gp_system longest_path(const gp_experiment *experiment)
{
    size_t longest = 0;
    double longest_s = -1;
    for (size_t flow = 0; flow < experiment->flows->count; flow++) {
        const gp_port_list route = gp_route(experiment->routes, flow, false);
        double delay_s = 0;
        for (size_t i = 0; i < route.count; i++) {
            const gp_hop hop = gp_port_hop(experiment->cluster, route.ids[i]);
            delay_s += hop.delay_s + hop.ends[GP_PEER].forwarding_s;
        }
        if (route.count > 0 && delay_s > longest_s) {
            longest = flow;
            longest_s = delay_s;
        }
    }
    return gp_route_path(experiment->cluster, gp_route(experiment->routes, longest, false),
                         experiment->system);
}

/* Leaves the network as the run ended. */
static gp_status measure(run *state, uint32_t size_bytes, const gp_run_length *length,
                         unsigned *batches, gp_error *error)
{
    gp_system path = state->path;
    path.work.size_bytes = size_bytes;
    gp_workload work = path.work;
    work.iterations = length->method == GP_TIME_WHOLE_RUN ? work.iterations : 0;
    gp_network_free(&state->network);
    GP_TRY(gp_network_start(&state->network, state->experiment, &work, error));
    if (gp_starts_fairly(state->experiment->system, state->experiment->flows->count))
        GP_TRY(gp_start_fairly(&state->network, error));
    return gp_converge(&state->network, &path, length, batches, state->results, error);
}

/* If rounds are alike and the first gave the settled rate at half the size, one will do here too.
 */
static gp_status measure_double_size(run *state, gp_error *error)
{
    gp_run_length *length = state->length;
    gp_convergence at_half = state->results->convergence;
    const bool needs_one_batch =
        length->rounds_are_alike && at_half.is_settled && length->half_size_batches == 1;
    if (needs_one_batch)
        length->batches = 1;
    GP_TRY(measure(state, length->short_bytes, length, &length->batches, error));
    at_half.batch_bps = state->results->convergence.batch_bps;
    if (needs_one_batch)
        state->results->convergence = at_half;
    return GP_OK;
}

/* Times a message at two shorter sizes, and extends the line between them. The sizes double until
 * the line gives a rate that can last and, where the two directions overlap, the same rate twice.
 * `streaming` is the share of the time that goes with the size. */
static gp_status extrapolate(run *state, double *streaming, gp_error *error)
{
    gp_run_length *length = state->length, unextended = *length;
    double *rate_bps = &state->results->flows[0].goodput_bps;
    const uint32_t size_bytes = gp_message_bytes(&state->path.work);
    unextended.least_packets = 0;
    unextended.is_rate_only = true;
    GP_TRY(measure(state, length->short_bytes / 2, &unextended, &length->half_size_batches, error));
    for (double half_s = 4.0 * length->short_bytes / *rate_bps, earlier_bps = 0;;) {
        GP_TRY(measure_double_size(state, error));
        const double short_s = 8.0 * length->short_bytes / *rate_bps;
        const double byte_s = fmax(0, short_s - half_s) / (length->short_bytes / 2.0);
        *rate_bps = 8.0 * size_bytes / (short_s + byte_s * (size_bytes - length->short_bytes));
        *streaming = byte_s * *rate_bps / 8;
        const bool repeats =
            !state->bounds.is_duplex || fabs(earlier_bps / *rate_bps - 1) < SAME_LINE;
        if (length->is_chosen || (repeats && !gp_is_unsustainable(&state->bounds, *rate_bps)) ||
            length->short_bytes > size_bytes / 2)
            return GP_OK;
        const double round_packets = length->round_messages * state->bounds.message.packets;
        if ((double)state->results->packets > fmin(round_packets, MOST_EXTRAPOLATED_PACKETS)) {
            /* No line fits, so the true size is run, unless that costs too much. */
            state->results->convergence.is_settled = false;
            if (round_packets > MOST_EXTRAPOLATED_PACKETS)
                return GP_OK;
            *streaming = 0;
            length->short_bytes = length->batches = 0;
            return measure(state, size_bytes, length, &length->batches, error);
        }
        earlier_bps = *rate_bps;
        half_s = short_s;
        length->short_bytes *= 2;
        length->half_size_batches = length->batches;
        length->batches = 0;
    }
}

/* What a resource must bear to be the bottleneck, rather than the window. */
static double least_load(const run *state)
{
    const gp_workload *work = &state->path.work;
    if (work->pattern == GP_MPI_WINDOW ||
        (work->pattern != GP_STREAM && state->bounds.round_messages > 0))
        return DOMINANT;
    if (state->length->method == GP_TIME_WHOLE_RUN)
        return SATURATED_WITH_ENDS;
    const bool is_only_flow = state->experiment->flows->count == 1;
    return !is_only_flow || gp_window_may_limit(&state->path, &state->bounds) ? GP_SATURATED : 0;
}

/* Whether the rate took longer to settle than the benchmark runs for. Without acknowledgements a
 * whole run would count what only reached a buffer. */
static bool ends_before_settling(const run *state)
{
    const double run_packets =
        gp_whole_run_messages(&state->path.work) * state->bounds.message.packets;
    return state->experiment->flows->count == 1 && state->length->method == GP_TIME_STEADY_RATE &&
           state->path.framing.transport == GP_RC && state->length->least_packets == 0 &&
           run_packets > 0 && run_packets < (double)state->results->packets;
}

static gp_status run_and_analyse(run *state, gp_error *error)
{
    gp_run_length *length = state->length;
    const uint32_t size_bytes = gp_message_bytes(&state->path.work);
    const bool is_only_flow = state->experiment->flows->count == 1;
    /* A fit can change a parameter so far that the run needs another method than it had. */
    if (!length->is_chosen ||
        (length->method == GP_TIME_ROUNDS) != (state->bounds.round_messages > 0))
        gp_run_length_choose(length, &state->path, &state->bounds, is_only_flow);
    double streaming = 0;
    if (length->short_bytes && length->short_bytes < size_bytes)
        GP_TRY(extrapolate(state, &streaming, error));
    else
        GP_TRY(measure(state, size_bytes, length, &length->batches, error));
    if (!length->is_chosen && ends_before_settling(state)) {
        length->method = GP_TIME_WHOLE_RUN;
        GP_TRY(measure(state, size_bytes, length, &length->batches, error));
    }
    length->is_chosen = true;
    for (int end = 0; length->node_loads && end < GP_ENDS; end++)
        gp_loads_of_node(&state->network, end, state->results, &length->node_loads[end]);
    if (length->is_rate_only)
        return GP_OK;
    /* The pause between rounds weighs less at the true size. */
    const double least = least_load(state);
    return gp_find_bottlenecks(&state->network, streaming > least ? 0 : least, state->results,
                               error);
}

gp_status gp_results_create(gp_results *results, const gp_experiment *experiment, gp_error *error)
{
    *results = (gp_results){
        .flows = calloc(experiment->flows->count, sizeof *results->flows),
        .ports = calloc(2 * experiment->cluster->cable_count, sizeof *results->ports),
    };
    return results->flows && results->ports ? GP_OK : GP_NO_MEMORY(error);
}

static gp_status run_once(gp_experiment experiment, gp_run_length *length, gp_results *results,
                          gp_error *error)
{
    run state = {&experiment, longest_path(&experiment), .length = length, .results = results};
    state.bounds = gp_bounds_of(&state.path);
    experiment.has_tails = state.bounds.recovery.tails > 0;
    const gp_status status = run_and_analyse(&state, error);
    gp_network_free(&state.network);
    return status;
}

static gp_status run_lossless(gp_experiment experiment, gp_run_length *length, gp_results *results,
                              gp_error *error)
{
    gp_system lossless = *experiment.system;
    lossless.loss.packet_share = lossless.loss.bit_error_rate = 0;
    experiment.system = &lossless;
    return run_once(experiment, length, results, error);
}

/* Nothing reacts to an unreliable transport's losses, so they only leave fewer whole messages. */
static gp_status run_unreliably(const gp_experiment *experiment, const gp_bounds *bounds,
                                gp_run_length *length, gp_results *results, gp_error *error)
{
    const double whole_share = bounds->limit_bps[GP_LIMIT_LOSS] / bounds->lossless_bps;
    GP_TRY(run_lossless(*experiment, length, results, error));
    for (size_t flow = 0; flow < experiment->flows->count; flow++) {
        const gp_port_id port = gp_lossy_port(experiment, flow);
        gp_flow_result lossy = results->flows[flow];
        lossy.goodput_bps *= port == GP_NO_INDEX ? 1 : whole_share;
        gp_take_losses(&results->flows[flow], &lossy, 1, port);
    }
    results->loss_boost = 1;
    return GP_OK;
}

/* The run without losses gives the links' loads, and the bottleneck unless that is loss. */
static gp_status run_evenly(gp_experiment experiment, gp_run_length *length, gp_results *lossy,
                            gp_results *results, gp_error *error)
{
    const bool is_rate_only = length->is_rate_only;
    length->is_rate_only = true;
    GP_TRY(run_once(experiment, length, lossy, error));
    length->is_rate_only = is_rate_only;
    const double boost = experiment.system->loss.boost;
    gp_run_length own = {length->least_packets, is_rate_only, length->node_loads,
                         .is_chosen = false};
    if (boost > 1 || !is_rate_only || length->node_loads)
        GP_TRY(run_lossless(experiment, &own, results, error));
    for (size_t flow = 0; flow < experiment.flows->count; flow++)
        gp_take_losses(&results->flows[flow], &lossy->flows[flow], boost,
                       gp_lossy_port(&experiment, flow));
    results->convergence = lossy->convergence;
    results->packets += lossy->packets;
    results->loss_boost = boost;
    return GP_OK;
}

gp_status gp_run_experiment(const gp_experiment *experiment, gp_run_length *length,
                            gp_results *results, gp_error *error)
{
    GP_TRY(gp_results_create(results, experiment, error));
    if (experiment->routes->port_count == 0)
        return GP_OK;
    if (!gp_cable_loses(&experiment->system->loss) || experiment->system->loss.is_random)
        return run_once(*experiment, length, results, error);
    const gp_system path = longest_path(experiment);
    const gp_bounds bounds = gp_bounds_of(&path);
    GP_TRY(gp_check_loss(&path, &bounds, error));
    if (path.framing.transport != GP_RC)
        return run_unreliably(experiment, &bounds, length, results, error);
    gp_system system = *experiment->system;
    gp_experiment boosted = *experiment;
    boosted.system = &system;
    system.loss.boost = gp_loss_boost(&path, &bounds, experiment->flows->count == 1);
    gp_results lossy;
    gp_status status = gp_results_create(&lossy, experiment, error);
    if (status == GP_OK)
        status = run_evenly(boosted, length, &lossy, results, error);
    gp_results_free(&lossy);
    return status;
}

void gp_results_free(gp_results *results)
{
    free(results->flows);
    free(results->ports);
}
