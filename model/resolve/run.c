#include "model/resolve/steps.h"

#include <math.h>

/* Specified: perftest's and UCX's parameters, Linux's ib_addr.h and ipoib.h, and IEEE 802.3. */
enum {
    ROCE_USUAL_MTU = 1024,
    LARGEST_MODERATED_BYTES = 8192,
    UCX_QUEUE_DEPTH = 256,
    UCX_MODERATION = 64,
    UD_INLINE_BYTES = 188,
    IPOIB_USUAL_MTU = 2048,
    IPOIB_DATAGRAM_MOST = 4092,
    IPOIB_CONNECTED_MOST = 65520,
    SHORTEST_ETHERNET_FRAME = 84, /* with its preamble and gap */
    MOST_POSTED_MESSAGES = 1 << 21,
};

enum { IPOIB_CONNECTED, IPOIB_DATAGRAM };

static gp_status choose_benchmark(gp_settings *settings, const gp_benchmark **benchmark,
                                  gp_error *error)
{
    if (!gp_settings_has(settings, GP_SET_BENCHMARK) && gp_settings_has(settings, GP_SET_IPOIB))
        gp_settings_put_name(settings, GP_SET_BENCHMARK, "netperf", GP_FROM_DEFAULT);
    gp_assume_default(settings, GP_SET_BENCHMARK);
    GP_TRY(gp_benchmark_find(gp_settings_name(settings, GP_SET_BENCHMARK), benchmark, error));
    gp_settings_put_name(settings, GP_SET_BENCHMARK, (*benchmark)->name,
                         settings->origin[GP_SET_BENCHMARK]);
    return GP_OK;
}

/* IPoIB's mode decides the transport, and in datagram mode each IP packet must fit in one MTU. */
static gp_status settle_ipoib(gp_settings *settings, bool is_roce, gp_error *error)
{
    double *number = settings->number;
    if (is_roce)
        return GP_REFUSE(error, "TCP is modelled only as IP over InfiniBand; on Ethernet choose an "
                                "RDMA benchmark, such as ib_write_bw");
    gp_assume(settings, GP_SET_IPOIB,
              number[GP_SET_IP_MTU] > IPOIB_DATAGRAM_MOST ? IPOIB_CONNECTED : IPOIB_DATAGRAM,
              GP_FROM_DEFAULT);
    const bool datagram = number[GP_SET_IPOIB] == IPOIB_DATAGRAM;
    gp_settings_put(settings, GP_SET_TRANSPORT, datagram ? GP_UD : GP_RC, GP_FROM_DEFAULT);
    gp_assume_default(settings, GP_SET_TCP_WINDOW);
    if (!datagram) {
        gp_assume(settings, GP_SET_IP_MTU, IPOIB_CONNECTED_MOST, GP_FROM_DEFAULT);
        return GP_OK;
    }
    const bool is_large = number[GP_SET_IP_MTU] + GP_IPOIB_HEADER_BYTES > IPOIB_USUAL_MTU;
    gp_assume(settings, GP_SET_MTU, IPOIB_USUAL_MTU * (is_large ? 2 : 1), GP_FROM_DEFAULT);
    gp_assume(settings, GP_SET_IP_MTU,
              fmin(number[GP_SET_MTU], IPOIB_USUAL_MTU) - GP_IPOIB_HEADER_BYTES, GP_FROM_DEFAULT);
    if (number[GP_SET_IP_MTU] + GP_IPOIB_HEADER_BYTES > number[GP_SET_MTU])
        return GP_REFUSE(error,
                         "ip-mtu %.0f does not fit in a datagram; the most is %.0f, or use "
                         "--ipoib connected",
                         number[GP_SET_IP_MTU], number[GP_SET_MTU] - GP_IPOIB_HEADER_BYTES);
    return GP_OK;
}

static gp_status check_transport(const gp_benchmark *benchmark, const gp_settings *settings,
                                 gp_error *error)
{
    const gp_transport transport = (gp_transport)settings->number[GP_SET_TRANSPORT];
    const gp_text name = gp_settings_text(settings, GP_SET_TRANSPORT);
    if (gp_opcode_fetches(benchmark->verb) && transport != GP_RC)
        return GP_REFUSE(error, "%s cannot run over %s: reads and atomics need --transport rc",
                         benchmark->name, name.text);
    if (benchmark->verb != GP_SEND && transport == GP_UD)
        return GP_REFUSE(error,
                         "%s cannot run over ud, which carries only sends; use --transport "
                         "uc or rc, or ib_send_bw",
                         benchmark->name);
    gp_settings usual = {0};
    gp_benchmark_fill(benchmark, &usual);
    if (benchmark->fixed_transport && benchmark->pattern != GP_TCP_STREAM &&
        usual.number[GP_SET_TRANSPORT] != transport)
        return GP_REFUSE(error, "%s cannot run over %s; it always uses --transport %s",
                         benchmark->name, name.text,
                         gp_settings_text(&usual, GP_SET_TRANSPORT).text);
    return GP_OK;
}

/* A value of our own is lowered to fit. Returns false if the user's own is too high. */
static bool fits_under(gp_settings *settings, gp_setting setting, double most)
{
    if (!gp_settings_given(settings, setting))
        settings->number[setting] = fmin(settings->number[setting], most);
    return settings->number[setting] <= most;
}

gp_status gp_check_mtu(const gp_settings *parts, double mtu_bytes, gp_error *error)
{
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_setting hca = gp_setting_at(GP_SET_HCA, end);
        const double most = parts->number[gp_setting_at(GP_SET_HCA_MTU, end)];
        if (mtu_bytes > most && gp_settings_given(parts, hca))
            return GP_REFUSE(error, "mtu %.0f is more than %s can do; its largest is %.0f",
                             mtu_bytes, gp_settings_name(parts, hca), most);
    }
    return GP_OK;
}

static gp_status settle_sizes(const gp_benchmark *benchmark, gp_settings *settings, gp_error *error)
{
    double *number = settings->number;
    const bool is_datagram =
        number[GP_SET_TRANSPORT] == GP_UD && benchmark->pattern != GP_TCP_STREAM;
    /* A datagram is one packet, so whoever sends a large one has the MTU for it. */
    if (is_datagram && !gp_settings_given(settings, GP_SET_MTU) &&
        gp_settings_given(settings, GP_SET_SIZE))
        number[GP_SET_MTU] = fmax(number[GP_SET_MTU], exp2(ceil(log2(number[GP_SET_SIZE]))));
    for (int end = 0; end < GP_ENDS; end++)
        fits_under(settings, GP_SET_MTU, number[gp_setting_at(GP_SET_HCA_MTU, end)]);
    GP_TRY(gp_check_mtu(settings, number[GP_SET_MTU], error));
    if (benchmark->verb == GP_ATOMIC && number[GP_SET_SIZE] != GP_ATOMIC_BYTES)
        return GP_REFUSE(error, "an atomic moves 8 bytes, not %.0f; use --size 8",
                         number[GP_SET_SIZE]);
    if (!is_datagram)
        return GP_OK;
    if (benchmark->adapts_to_size)
        fits_under(settings, GP_SET_INLINE, UD_INLINE_BYTES);
    if (!fits_under(settings, GP_SET_SIZE, number[GP_SET_MTU]))
        return GP_REFUSE(error,
                         "a ud message is one packet, so size %.0f cannot exceed the MTU; "
                         "use --size %.0f, or --transport rc",
                         number[GP_SET_SIZE], number[GP_SET_MTU]);
    return GP_OK;
}

static gp_status settle_queue(const gp_benchmark *benchmark, gp_settings *settings, gp_error *error)
{
    double *number = settings->number;
    const double depth = number[GP_SET_TX_DEPTH], list = number[GP_SET_POST_LIST];
    const double qps = number[GP_SET_QPS] * number[GP_SET_PROCESSES];
    if (qps * depth > MOST_POSTED_MESSAGES)
        return GP_REFUSE(
            error, "%sqps times tx-depth is at most %d; use %s %.0f",
            number[GP_SET_PROCESSES] > 1 ? "processes times " : "", MOST_POSTED_MESSAGES,
            qps > MOST_POSTED_MESSAGES ? "--qps" : "--tx-depth",
            floor(MOST_POSTED_MESSAGES /
                  (qps > MOST_POSTED_MESSAGES ? depth * number[GP_SET_PROCESSES] : qps)));
    if (benchmark->pattern == GP_MPI_STREAM)
        number[GP_SET_CQ_MOD] = fmin(number[GP_SET_CQ_MOD], depth);
    if (benchmark->pattern != GP_STREAM)
        return GP_OK;
    if (list > depth)
        return GP_REFUSE(error,
                         "post-list %.0f does not fit in the send queue; use --post-list "
                         "%.0f or --tx-depth %.0f",
                         list, depth, list);
    if (!gp_settings_given(settings, GP_SET_CQ_MOD) && list > 1)
        number[GP_SET_CQ_MOD] = list;
    else if (benchmark->adapts_to_size && number[GP_SET_SIZE] > LARGEST_MODERATED_BYTES)
        fits_under(settings, GP_SET_CQ_MOD, 1);
    /* perftest does the same; a larger one would never complete. */
    const double moderation = number[GP_SET_CQ_MOD] = fmin(number[GP_SET_CQ_MOD], depth);
    if (fmod(fmax(moderation, list), fmin(moderation, list)) != 0)
        return GP_REFUSE(error,
                         "of cq-mod %.0f and post-list %.0f one must be a multiple of the "
                         "other; use --cq-mod %.0f",
                         moderation, list, list);
    return GP_OK;
}

static void settle_reads(gp_settings *settings, gp_warnings *warnings)
{
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_setting hca = gp_setting_at(GP_SET_HCA, end);
        const gp_setting reads = gp_setting_at(GP_SET_HCA_READS, end);
        const double most = settings->number[reads];
        gp_assume(settings, GP_SET_OUTSTANDING_READS, most, GP_FROM_CATALOGUE);
        if (fits_under(settings, GP_SET_OUTSTANDING_READS, most))
            continue;
        const bool is_known =
            gp_settings_given(settings, hca) || gp_settings_given(settings, reads);
        gp_warn(warnings, "%s allows %.0f outstanding reads per queue pair, %s",
                gp_settings_name(settings, hca), most,
                is_known ? "so that many are used"
                         : "and was only assumed; check that your adapter allows more");
        if (is_known)
            settings->number[GP_SET_OUTSTANDING_READS] = most;
    }
}

/* A setting that the benchmark has no use for takes its neutral value. */
static uint32_t if_used(bool used, gp_system *system, gp_setting setting, uint32_t otherwise,
                        gp_warnings *warnings)
{
    gp_settings *settings = &system->settings;
    if (used)
        return (uint32_t)settings->number[setting];
    const bool is_neutral = settings->number[setting] == otherwise;
    gp_set_aside(settings, setting, gp_text_of("on %s", system->work.benchmark->name).text,
                 is_neutral ? NULL : warnings);
    return otherwise;
}

/* Enough queue pairs to reach every port and every PCIe link, if the message has so many pieces. */
static uint32_t count_rails(const gp_settings *settings)
{
    const double size_bytes = settings->number[GP_SET_SIZE];
    if (size_bytes <= settings->number[GP_SET_EAGER_LIMIT])
        return 1;
    double rails = 1;
    for (int end = 0; end < GP_ENDS; end++)
        rails = fmax(rails, gp_value_at(settings, GP_SET_ADAPTERS, end) *
                                fmax(gp_value_at(settings, GP_SET_PORTS, end),
                                     gp_value_at(settings, GP_SET_PCIE_LINKS, end)));
    return (uint32_t)fmin(rails, ceil(size_bytes / GP_LEAST_PIECE_BYTES));
}

/* A core cannot read GPU memory, so it inlines none of it. */
static gp_status suit_gpu_memory(const gp_benchmark *benchmark, gp_settings *settings,
                                 gp_error *error)
{
    for (int end = 0; end < GP_ENDS; end++) {
        if (gp_value_at(settings, GP_SET_MEMORY, end) != GP_GPU_MEMORY)
            continue;
        if (benchmark->pattern == GP_TCP_STREAM)
            return GP_REFUSE(error, "%s cannot use GPU memory; use --memory host, or ib_write_bw",
                             benchmark->name);
        if (!gp_pattern_is_mpi(benchmark->pattern))
            gp_assume(settings, GP_SET_INLINE, 0, GP_FROM_DEFAULT);
    }
    return GP_OK;
}

static void describe_work(gp_system *system, gp_warnings *warnings)
{
    gp_workload *work = &system->work;
    const gp_benchmark *benchmark = work->benchmark;
    const double *number = system->settings.number;
    const bool stream = benchmark->pattern == GP_STREAM, tcp = benchmark->pattern == GP_TCP_STREAM;
    const bool mpi = gp_pattern_is_mpi(benchmark->pattern),
               windowed = benchmark->pattern == GP_MPI_WINDOW;
    const bool slides = stream || benchmark->pattern == GP_MPI_STREAM;
    const bool fetches = gp_opcode_fetches(benchmark->verb);
    const bool many_qps = stream || benchmark->reports_round_trip;

    work->pattern = benchmark->pattern;
    work->verb = benchmark->verb;
    work->size_bytes = (uint32_t)number[GP_SET_SIZE];
    work->iterations = number[GP_SET_ITERATIONS];
    work->rate_limit_bps = number[GP_SET_RATE_LIMIT];
    work->uses_events = number[GP_SET_EVENTS] != 0;
    work->qps = if_used(many_qps, system, GP_SET_QPS, 1, warnings);
    work->processes = if_used(slides || windowed || tcp, system, GP_SET_PROCESSES, 1, warnings);
    work->rails = mpi ? count_rails(&system->settings) : 1;
    work->tx_depth = if_used(slides || windowed, system, GP_SET_TX_DEPTH, 1, NULL);
    work->cq_mod = if_used(slides, system, GP_SET_CQ_MOD, 1, NULL);
    /* A send that is copied is done at once, so only the queue itself holds it back. */
    if (benchmark->waits_if_uncopied && work->size_bytes <= number[GP_SET_EAGER_LIMIT]) {
        work->tx_depth = UCX_QUEUE_DEPTH;
        work->cq_mod = UCX_MODERATION;
    }
    work->post_list = if_used(stream, system, GP_SET_POST_LIST, 1, warnings);
    work->outstanding_reads = if_used(fetches || mpi, system, GP_SET_OUTSTANDING_READS, 1, NULL);
    work->inline_bytes = if_used(!fetches && !tcp, system, GP_SET_INLINE, 0, warnings);
    work->bidirectional =
        if_used(stream || windowed || tcp, system, GP_SET_BIDIRECTIONAL, 0, warnings);
    work->eager_limit_bytes = if_used(mpi, system, GP_SET_EAGER_LIMIT, 0, warnings);
    work->ip_mtu_bytes = if_used(tcp, system, GP_SET_IP_MTU, 0, warnings);
    work->tcp_window_bytes = if_used(tcp, system, GP_SET_TCP_WINDOW, 0, warnings);
    if (!tcp)
        gp_set_aside(&system->settings, GP_SET_IPOIB, "but on netperf and iperf", warnings);
}

static gp_framing framing_of(const gp_system *system)
{
    const gp_settings *settings = &system->settings;
    const bool replaced = gp_settings_has(settings, GP_SET_PACKET_OVERHEAD);
    return (gp_framing){
        .mtu_bytes = (uint32_t)settings->number[GP_SET_MTU],
        .overhead_bytes = replaced ? (uint32_t)settings->number[GP_SET_PACKET_OVERHEAD]
                                   : gp_protocol_overhead_bytes(system->protocol),
        .minimum_bytes =
            replaced || system->protocol == GP_INFINIBAND ? 0 : SHORTEST_ETHERNET_FRAME,
        .transport = (gp_transport)settings->number[GP_SET_TRANSPORT],
    };
}

gp_status gp_resolve_run(const gp_parts *parts, gp_system *system, gp_warnings *warnings,
                         gp_error *error)
{
    static const gp_setting PLAIN_DEFAULTS[] = {GP_SET_QPS,       GP_SET_PROCESSES,
                                                GP_SET_POST_LIST, GP_SET_BIDIRECTIONAL,
                                                GP_SET_EVENTS,    GP_SET_EAGER_LIMIT};
    *system = (gp_system){.settings = parts->settings,
                          .link = gp_link_decode(parts->settings.number[GP_SET_LINK]),
                          .data_rate_bps = gp_data_rate_bps(&parts->settings)};
    gp_settings *settings = &system->settings;
    const bool is_roce = system->link.speed == GP_ETHERNET;
    system->protocol = !is_roce                             ? GP_INFINIBAND
                       : settings->number[GP_SET_ROCE] == 0 ? GP_ROCE_V1
                                                            : GP_ROCE_V2;
    GP_TRY(choose_benchmark(settings, &system->work.benchmark, error));
    const gp_benchmark *benchmark = system->work.benchmark;
    if (benchmark->pattern == GP_TCP_STREAM)
        GP_TRY(settle_ipoib(settings, is_roce, error));
    GP_TRY(suit_gpu_memory(benchmark, settings, error));
    if (is_roce)
        gp_assume(settings, GP_SET_MTU, ROCE_USUAL_MTU, GP_FROM_DEFAULT);
    if (benchmark->inlines_unasked && !gp_opcode_fetches(benchmark->verb))
        gp_assume(settings, GP_SET_INLINE,
                  fmin(settings->number[GP_SET_HCA_INLINE],
                       settings->number[gp_setting_at(GP_SET_HCA_INLINE, GP_PEER)]),
                  GP_FROM_CATALOGUE);
    /* These tools drive one adapter, so several adapters in use mean as many copies. */
    if (!gp_settings_has(settings, GP_SET_QPS) &&
        (benchmark->pattern == GP_STREAM || benchmark->pattern == GP_TCP_STREAM))
        gp_assume(settings, GP_SET_PROCESSES, settings->number[GP_SET_ADAPTERS], GP_FROM_DEFAULT);
    gp_benchmark_fill(benchmark, settings);
    gp_assume(settings, GP_SET_MTU, parts->usual_mtu_bytes, GP_FROM_CATALOGUE);
    for (size_t i = 0; i < GP_COUNT(PLAIN_DEFAULTS); i++)
        gp_assume_default(settings, PLAIN_DEFAULTS[i]);

    if (gp_settings_has(&parts->settings,
                        GP_SET_TRANSPORT)) /* the benchmark's own needs no check */
        GP_TRY(check_transport(benchmark, settings, error));
    GP_TRY(settle_sizes(benchmark, settings, error));
    GP_TRY(settle_queue(benchmark, settings, error));
    if (gp_opcode_fetches(benchmark->verb) || gp_pattern_is_mpi(benchmark->pattern))
        settle_reads(settings, warnings);
    describe_work(system, warnings);
    for (int end = 0; end < GP_ENDS; end++)
        system->nodes[end] = gp_node_spec_of(settings, end, &system->work);
    system->framing = framing_of(system);
    return GP_OK;
}
