#include "sim/run/reactions.h"

#include <math.h>

#include "model/bounds/recovery.h"
#include "sim/node/dcqcn.h"
#include "sim/run/fair_start.h"

/* In increases. A settled queue pair is cut after about four; after its first deep cuts it takes
 * some tens to find the link's rate again. */
enum { SETTLED_CYCLE = 4, FIRST_CYCLE = 10 };

static double note(double *seen_ps, bool has_happened, double cycle_ps)
{
    return has_happened && *seen_ps == 0 ? *seen_ps = cycle_ps : 0;
}

static bool was_cut(const gp_job *job)
{
    return gp_dcqcn_has_cut(job->ranks[GP_NEAR]->qps) || gp_dcqcn_has_cut(job->ranks[GP_PEER]->qps);
}

double gp_new_reaction_ps(gp_reactions *seen, const gp_network *network, bool is_any_silent)
{
    const gp_system *system = network->experiment.system;
    if (!system->loss.may_overflow && !system->congestion.uses_dcqcn)
        return 0;
    bool has_overflowed = seen->overflow_ps > 0, has_cut = false, has_timed_out = false;
    for (size_t port = 0; port < gp_network_port_count(network); port++)
        has_overflowed |= network->ports[port] && network->ports[port]->dropped_packets > 0;
    for (size_t flow = 0; flow < network->experiment.flows->count; flow++) {
        const gp_job *job = network->jobs[flow];
        has_cut |= job && was_cut(job);
        has_timed_out |= job && has_overflowed && (is_any_silent || job->loss.counts.timeouts > 0);
    }
    const gp_adapter_spec *adapter = &system->nodes[gp_system_source_end(system)].adapter;
    /* A buffer refills in no more than the time that it took at first. */
    const double overflow_ps =
        note(&seen->overflow_ps, has_overflowed, (double)network->engine.now_ps);
    const double timeout_ps = note(&seen->timeout_ps, has_timed_out,
                                   GP_PS_PER_S * gp_timeout_s(&system->loss, adapter, 0, 0));
    const double increases =
        gp_starts_fairly(system, network->experiment.flows->count) ? SETTLED_CYCLE : FIRST_CYCLE;
    const double dcqcn_ps = note(&seen->dcqcn_ps, has_cut,
                                 GP_PS_PER_S * increases * adapter->dcqcn.increase_interval_s);
    return fmax(overflow_ps, fmax(timeout_ps, dcqcn_ps));
}

void gp_forget_losses(gp_network *network)
{
    for (size_t port = 0; port < gp_network_port_count(network); port++)
        if (network->ports[port])
            network->ports[port]->dropped_packets = 0;
    for (size_t flow = 0; flow < network->experiment.flows->count; flow++)
        if (network->jobs[flow])
            network->jobs[flow]->loss.counts = (gp_loss_counts){.since_ps = network->engine.now_ps};
}

void gp_record_losses(const gp_network *network, gp_results *results)
{
    for (size_t flow = 0; flow < network->experiment.flows->count; flow++) {
        const gp_job *job = network->jobs[flow];
        if (!job)
            continue;
        const gp_loss_counts *counts = &job->loss.counts;
        const double packets = fmax(1, (double)counts->arrived);
        const double span_s = (double)(network->engine.now_ps - counts->since_ps) / GP_PS_PER_S;
        results->flows[flow].losses = (gp_flow_losses){
            .overflowed = (double)counts->overflowed / packets,
            .corrupted = (double)counts->corrupted / packets,
            .discarded = (double)counts->discarded / packets,
            .repeated = (double)counts->repeats / packets,
            .timeouts = counts->timeouts,
            .waiting = counts->timeouts ? counts->waited_s / span_s / gp_data_qps(&job->work) : 0,
            .has_failed = job->loss.has_failed,
            .was_cut = was_cut(job),
        };
        if (job->loss.has_failed)
            results->flows[flow].goodput_bps = 0;
    }
}
