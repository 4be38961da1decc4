#include "sim/study/predict/credit_timeline.h"

#include <math.h>

#include "model/bounds/bounds.h"
#include "model/routing/pair.h"
#include "sim/run/network.h"

enum { ROUND_TRIPS = 4, MOST_EVENTS = 10000000 };

typedef struct recorder {
    gp_timeline *timeline;
    gp_engine *engine;
    gp_ps first_ps;
} recorder;

static void record(void *context, gp_ps time_ps, gp_ps duration_ps, int64_t credit_blocks)
{
    recorder *state = context;
    gp_timeline *timeline = state->timeline;
    if (timeline->count == 0)
        state->first_ps = time_ps;
    const double time_s = (double)(time_ps - state->first_ps) / GP_PS_PER_S;
    if (timeline->count == GP_TIMELINE_STEPS || time_s > timeline->span_s) {
        timeline->span_s = fmin(timeline->span_s, time_s);
        gp_engine_stop(state->engine);
        return;
    }
    timeline->steps[timeline->count++] = (gp_timeline_step){
        time_s, (double)duration_ps / GP_PS_PER_S, (double)credit_blocks * GP_CREDIT_BLOCK_BYTES};
}

static gp_status observe(const gp_experiment *experiment, gp_timeline *timeline, gp_error *error)
{
    gp_network network;
    recorder state = {timeline, &network.engine, 0};
    const gp_port_observer observer = {record, &state};
    gp_workload work = experiment->system->work;
    work.iterations = 0;
    gp_status status = gp_network_start(&network, experiment, &work, error);
    if (status == GP_OK) {
        const size_t port = 2 * timeline->hop + (size_t)gp_system_source_end(experiment->system);
        gp_port_observe(network.ports[port], &observer);
        status = gp_engine_run(&network.engine, GP_END_OF_TIME_PS, MOST_EVENTS, error);
    }
    gp_network_free(&network);
    return status;
}

gp_status gp_timeline_record(const gp_system *system, gp_timeline *timeline, gp_error *error)
{
    if (system->protocol != GP_INFINIBAND)
        return GP_REFUSE(error, "RoCE has no credits, so there is no timeline of them");
    const gp_credit_loop loop = gp_bounds_of(system).credits;
    *timeline = (gp_timeline){
        .hop = loop.hop,
        .buffer_bytes = loop.at_hand_bytes,
        .packet_bytes = loop.packet_blocks * GP_CREDIT_BLOCK_BYTES,
        .round_trip_s = loop.round_trip_s,
        .span_s = ROUND_TRIPS * loop.round_trip_s,
    };

    gp_pair pair;
    gp_status status = gp_pair_create(&pair, system, error);
    if (status == GP_OK)
        status =
            observe(&(gp_experiment){&pair.cluster, &pair.flows, &pair.routes, system, .seed = 0},
                    timeline, error);
    gp_pair_free(&pair);
    return status;
}

double gp_timeline_idle_share(const gp_timeline *timeline)
{
    double sending_s = 0;
    for (size_t i = 0; i < timeline->count; i++)
        sending_s +=
            fmin(timeline->steps[i].sending_s, timeline->span_s - timeline->steps[i].time_s);
    return fmax(0, 1 - sending_s / timeline->span_s);
}
