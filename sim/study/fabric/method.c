#include "sim/study/fabric/method.h"

#include <math.h>

#include "sim/run/flow_rates.h"

/* Adaptive flows never fall into a pattern, so each takes several times as long. */
enum { MOST_QUICK_FLOWS = 2048, MOST_QUICK_ADAPTIVE_FLOWS = 256 };
enum { MOST_HASHED_QPS = 1 << 21 }; /* each takes about 250 bytes */

const char *gp_method_name(gp_method_kind kind)
{
    return kind == GP_FLOW_METHOD ? "flows" : "packets";
}

static uint32_t planes_of(const gp_experiment *experiment)
{
    return gp_port_count(&experiment->system->nodes[GP_NEAR].server);
}

static double flow_copies(const gp_experiment *experiment)
{
    return (double)experiment->flows->count *
           fmax(planes_of(experiment), experiment->system->work.processes);
}

static double data_qps(const gp_experiment *experiment)
{
    const gp_workload *work = &experiment->system->work;
    return (double)experiment->flows->count * gp_data_qps(work) * (work->bidirectional ? 2 : 1);
}

static gp_status check_packets(const gp_experiment *experiment, gp_error *error)
{
    if (flow_copies(experiment) > GP_MAX_FLOWS)
        return GP_REFUSE(error,
                         "the flows count once for each process or port of a node, which makes "
                         "%.0f, and the limit is %d; lower --processes, --adapters or --ports, or "
                         "give --senders or --method flows",
                         flow_copies(experiment), GP_MAX_FLOWS);
    const double links = (double)experiment->cluster->cable_count * planes_of(experiment);
    if (links > GP_MAX_CABLES)
        return GP_REFUSE(error,
                         "%u planes have %.0f links, and the limit is %d; lower --adapters or "
                         "--ports, or give --method flows",
                         planes_of(experiment), links, GP_MAX_CABLES);
    const double requests = data_qps(experiment) * experiment->system->work.tx_depth;
    if (requests > GP_MAX_ITEMS)
        return GP_REFUSE(error,
                         "the flows would queue %.0f requests, and the limit is %d; lower --qps, "
                         "--processes or --tx-depth, or give --method flows",
                         requests, GP_MAX_ITEMS);
    return GP_OK;
}

static gp_status check_flows(const gp_experiment *experiment, gp_error *error)
{
    if (gp_system_routing(experiment->system) == GP_ECMP && data_qps(experiment) > MOST_HASHED_QPS)
        return GP_REFUSE(error,
                         "ECMP would route %.0f queue pairs, and the limit is %d; lower --qps or "
                         "--processes, or give --senders",
                         data_qps(experiment), MOST_HASHED_QPS);
    return GP_OK;
}

static bool is_quick(const gp_experiment *experiment)
{
    const bool adapts = gp_system_routing(experiment->system) == GP_ADAPTIVE &&
                        experiment->cluster->switch_count > 1;
    return flow_copies(experiment) <= (adapts ? MOST_QUICK_ADAPTIVE_FLOWS : MOST_QUICK_FLOWS) &&
           check_packets(experiment, NULL) == GP_OK;
}

gp_status gp_method_choose(gp_fabric_method *method, const gp_experiment *experiment,
                           gp_error *error)
{
    if (method->kind == GP_EITHER_METHOD) {
        method->is_assumed = method->least_packets == 0;
        method->kind =
            is_quick(experiment) || method->least_packets ? GP_PACKET_METHOD : GP_FLOW_METHOD;
    }
    return method->kind == GP_FLOW_METHOD ? check_flows(experiment, error)
                                          : check_packets(experiment, error);
}

gp_status gp_method_run(const gp_fabric_method *method, const gp_experiment *experiment,
                        gp_results *results, gp_error *error)
{
    if (method->kind == GP_FLOW_METHOD)
        return gp_solve_experiment(experiment, results, error);
    return gp_run_experiment(experiment, &(gp_run_length){.least_packets = method->least_packets},
                             results, error);
}
