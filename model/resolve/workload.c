/* A run's settings as plain numbers. */
#include "model/resolve/steps.h"

#include <math.h>

/* Specified: UCX's parameters. */
enum { UCX_QUEUE_DEPTH = 256, UCX_MODERATION = 64 };

/* A setting that the benchmark has no use for takes its neutral value. */
static uint32_t if_used(bool used, gp_system *system, gp_setting setting, uint32_t otherwise,
                        gp_warnings *warnings)
{
    gp_settings *settings = &system->settings;
    if (used)
        return (uint32_t)settings->number[setting];
    if (warnings && settings->origin[setting] == GP_FROM_FLAG &&
        settings->number[setting] != otherwise)
        gp_set_aside(settings, setting, gp_text_of("on %s", system->work.benchmark->name).text,
                     warnings);
    else
        gp_set_aside(settings, setting, "", NULL);
    return otherwise;
}

uint32_t gp_qps_for_all_parts(const gp_system *system)
{
    const gp_settings *settings = &system->settings;
    double qps = settings->number[GP_SET_ADAPTERS] * settings->number[GP_SET_PORTS];
    for (int end = 0; end < GP_ENDS; end++) {
        const double step = qps, slots = gp_value_at(settings, GP_SET_ADAPTERS, end) *
                                         gp_value_at(settings, GP_SET_PCIE_LINKS, end);
        while (fmod(qps, slots) > 0)
            qps += step;
    }
    return (uint32_t)qps;
}

/* MPI splits a message that is not eager over all those parts, if it has so many pieces. */
static uint32_t count_pieces(const gp_system *system)
{
    const double *number = system->settings.number;
    if (number[GP_SET_SIZE] <= number[GP_SET_EAGER_LIMIT])
        return 1;
    return (uint32_t)fmin(gp_qps_for_all_parts(system),
                          ceil(number[GP_SET_SIZE] / GP_LEAST_PIECE_BYTES));
}

void gp_describe_work(gp_system *system, gp_warnings *warnings)
{
    gp_workload *work = &system->work;
    const gp_benchmark *benchmark = work->benchmark;
    const double *number = system->settings.number;
    const bool stream = benchmark->pattern == GP_STREAM, tcp = benchmark->pattern == GP_TCP_STREAM;
    const bool mpi = gp_pattern_is_mpi(benchmark->pattern),
               windowed = benchmark->pattern == GP_MPI_WINDOW;
    const bool slides = stream || benchmark->pattern == GP_MPI_STREAM;
    const bool fetches = gp_opcode_fetches(benchmark->verb);
    const bool many_qps =
        stream || benchmark->reports_round_trip || benchmark->pattern == GP_COLLECTIVE;

    work->pattern = benchmark->pattern;
    work->verb = benchmark->verb;
    work->size_bytes = number[GP_SET_SIZE];
    work->iterations = number[GP_SET_ITERATIONS];
    work->rate_limit_bps = number[GP_SET_RATE_LIMIT];
    work->uses_events = number[GP_SET_EVENTS] != 0;
    work->qps = if_used(many_qps, system, GP_SET_QPS, 1, warnings);
    work->processes = if_used(slides || windowed || tcp, system, GP_SET_PROCESSES, 1, warnings);
    work->rails = mpi ? count_pieces(system) : 1;
    work->tx_depth = if_used(slides || windowed, system, GP_SET_TX_DEPTH, 1, NULL);
    work->cq_mod = if_used(slides, system, GP_SET_CQ_MOD, 1, NULL);
    /* A send that is copied is done at once, so only the queue itself holds it back. */
    if (benchmark->waits_if_uncopied && work->size_bytes <= number[GP_SET_EAGER_LIMIT]) {
        work->tx_depth = UCX_QUEUE_DEPTH;
        work->cq_mod = UCX_MODERATION;
    }
    work->post_list = if_used(stream, system, GP_SET_POST_LIST, 1, warnings);
    work->outstanding_reads = if_used(fetches || mpi, system, GP_SET_OUTSTANDING_READS, 1, NULL);
    work->inline_bytes = if_used(!fetches && !tcp && work->pattern != GP_COLLECTIVE, system,
                                 GP_SET_INLINE, 0, warnings);
    work->bidirectional =
        if_used(stream || windowed || tcp, system, GP_SET_BIDIRECTIONAL, 0, warnings);
    work->eager_limit_bytes = if_used(mpi, system, GP_SET_EAGER_LIMIT, 0, warnings);
    work->ip_mtu_bytes = if_used(tcp, system, GP_SET_IP_MTU, 0, warnings);
    work->tcp_window_bytes = if_used(tcp, system, GP_SET_TCP_WINDOW, 0, warnings);
    if (!tcp)
        gp_set_aside(&system->settings, GP_SET_IPOIB, "but on netperf and iperf", warnings);
}
