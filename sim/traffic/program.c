#include "sim/traffic/program.h"

static const gp_program *const PROGRAMS[] = {
    [GP_STREAM] = &GP_STREAM_PROGRAM,       [GP_ONE_AT_A_TIME] = &GP_STREAM_PROGRAM,
    [GP_PING_PONG] = &GP_PING_PONG_PROGRAM, [GP_MPI_WINDOW] = &GP_MPI_PROGRAM,
    [GP_MPI_STREAM] = &GP_MPI_PROGRAM,      [GP_MPI_PING_PONG] = &GP_MPI_PROGRAM,
    [GP_TCP_STREAM] = &GP_TCP_PROGRAM,
};

static bool open_qps(gp_rank *rank, gp_sender *sender, const gp_rank *remote, uint32_t destination)
{
    const gp_workload *work = &rank->job->work;
    const gp_program *program = PROGRAMS[work->pattern];
    char *states = gp_engine_allocate(sender->node->engine, work->qps * program->qp_state_bytes);
    for (uint32_t i = 0; states && i < work->qps; i++) {
        rank->qps[i] = (gp_qp){
            .node = sender->node,
            .remote = &remote->qps[i],
            .sender = sender,
            .destination = destination,
            .meter = &rank->received,
            .listener = {program->completed, rank},
            .state = states + i * program->qp_state_bytes,
            .inline_bytes = work->inline_bytes,
            .most_fetches = work->outstanding_reads,
            .paced_ps_per_byte =
                work->rate_limit_bps > 0 ? 8 * GP_PS_PER_S / work->rate_limit_bps : 0,
        };
    }
    return states != NULL;
}

gp_job *gp_job_start(const gp_workload *work, const gp_rank_place places[GP_ENDS])
{
    gp_engine *engine = places[GP_NEAR].sender->node->engine;
    gp_job *job = gp_engine_allocate(engine, sizeof *job);
    gp_qp *qps = gp_engine_allocate(engine, (size_t)GP_ENDS * work->qps * sizeof *qps);
    if (!job || !qps)
        return NULL;
    *job = (gp_job){
        .work = *work,
        .ranks = {{job, qps, .sends = true}, {job, qps + work->qps, .sends = work->bidirectional}},
        .stop_at = UINT64_MAX,
    };
    for (int end = 0; end < GP_ENDS; end++)
        if (!open_qps(&job->ranks[end], places[end].sender, &job->ranks[1 - end],
                      places[1 - end].address))
            return NULL;
    for (int end = 0; end < GP_ENDS; end++)
        PROGRAMS[work->pattern]->start(&job->ranks[end]);
    return job;
}
