#include "sim/traffic/program.h"

#include "sim/node/dcqcn.h"

static const gp_program *const PROGRAMS[] = {
    [GP_STREAM] = &GP_STREAM_PROGRAM,       [GP_ONE_AT_A_TIME] = &GP_STREAM_PROGRAM,
    [GP_PING_PONG] = &GP_PING_PONG_PROGRAM, [GP_MPI_WINDOW] = &GP_MPI_PROGRAM,
    [GP_MPI_STREAM] = &GP_MPI_PROGRAM,      [GP_MPI_PING_PONG] = &GP_MPI_PROGRAM,
    [GP_TCP_STREAM] = &GP_TCP_PROGRAM,      [GP_COLLECTIVE] = &GP_COLLECTIVE_PROGRAM,
};

/* Queue pairs are dealt in turn to the adapters, and so to their ports and PCIe links. */
static bool open_qps(gp_rank *rank, uint32_t process, int end, const gp_job_place places[GP_ENDS])
{
    gp_job *job = rank->job;
    const gp_workload *work = &job->work;
    const gp_program *program = PROGRAMS[work->pattern];
    const gp_job_place *place = &places[end];
    const uint32_t count = work->qps * work->rails;
    char *states = gp_engine_allocate(rank->core->engine, count * program->qp_state_bytes);
    for (uint32_t i = 0; states && i < count; i++) {
        const uint32_t turn = process * count + i;
        gp_hca *adapter = &place->node->adapters[turn % place->node->slot_count];
        gp_port *port = place->ports[turn % gp_port_count(&rank->node->server)];
        rank->qps[i] = (gp_qp){
            .adapter = adapter,
            .remote = &job->ranks[1 - end][process].qps[i],
            .core = rank->core,
            .sender = gp_hca_sender(adapter, port, place->lane),
            .destination = places[1 - end].address,
            .flow_label = place->first_label + turn,
            .meter = &job->received[end],
            .listener = {program->completed, rank},
            .state = states + i * program->qp_state_bytes,
            .inline_bytes = work->inline_bytes,
            .most_fetches = work->outstanding_reads,
            .paced_ps_per_byte =
                work->rate_limit_bps > 0 ? 8 * GP_PS_PER_S / work->rate_limit_bps : 0,
        };
        if (!rank->qps[i].sender)
            return false;
    }
    return states != NULL;
}

static bool add_ranks(gp_job *job, int end, gp_node *node)
{
    const gp_workload *work = &job->work;
    const size_t count = (size_t)work->qps * work->rails;
    gp_engine *engine = node->cores->engine;
    gp_rank *ranks = job->ranks[end] = gp_engine_allocate(engine, work->processes * sizeof *ranks);
    gp_qp *qps = gp_engine_allocate(engine, work->processes * count * sizeof *qps);
    for (uint32_t i = 0; ranks && qps && i < work->processes; i++)
        ranks[i] = (gp_rank){job, node->spec, &node->cores[i], qps + i * count,
                             .sends = end == GP_NEAR || work->bidirectional};
    return ranks && qps;
}

static bool add_transport(gp_job *job, int end, unsigned cnp_lane)
{
    const uint32_t count = gp_job_qps(job);
    for (uint32_t i = 0; i < count; i++) {
        gp_qp *qp = &job->ranks[end]->qps[i];
        if ((gp_may_lose(&job->loss.spec) &&
             !gp_recovery_create(qp, &job->loss, (i + 0.5) / count)) ||
            (cnp_lane && !gp_dcqcn_create(qp, cnp_lane)))
            return false;
    }
    return true;
}

gp_job *gp_job_start(const gp_workload *work, const gp_job_place places[GP_ENDS],
                     const gp_job_transport *transport)
{
    gp_job *job = gp_engine_allocate(places[GP_NEAR].node->cores->engine, sizeof *job);
    if (!job)
        return NULL;
    *job = (gp_job){.work = *work, .stop_at = UINT64_MAX, .loss = transport->loss};
    for (int end = 0; end < GP_ENDS; end++)
        if (!add_ranks(job, end, places[end].node))
            return NULL;
    for (int end = 0; end < GP_ENDS; end++)
        for (uint32_t i = 0; i < work->processes; i++)
            if (!open_qps(&job->ranks[end][i], i, end, places))
                return NULL;
    for (int end = 0; end < GP_ENDS; end++)
        if (!add_transport(job, end, transport->cnp_lane))
            return NULL;
    for (int end = 0; end < GP_ENDS; end++)
        for (uint32_t i = 0; i < work->processes && PROGRAMS[work->pattern]->start; i++)
            PROGRAMS[work->pattern]->start(&job->ranks[end][i]);
    return job;
}
