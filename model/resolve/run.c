#include "model/resolve/steps.h"

#include <math.h>

/* Specified: perftest's parameters, Linux's ib_addr.h and ipoib.h, and IEEE 802.3. */
enum {
    ROCE_USUAL_MTU = 1024,
    LARGEST_MODERATED_BYTES = 8192,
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
        const double most = gp_value_at(parts, GP_SET_HCA_MTU, end);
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
        fits_under(settings, GP_SET_MTU, gp_value_at(settings, GP_SET_HCA_MTU, end));
    GP_TRY(gp_check_mtu(settings, number[GP_SET_MTU], error));
    if (benchmark->pattern != GP_COLLECTIVE && number[GP_SET_SIZE] > GP_LARGEST_MESSAGE_BYTES)
        return GP_REFUSE(error, "size: a message is at most 2GiB; only a collective can be larger");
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
    if (qps * depth > MOST_POSTED_MESSAGES) {
        const gp_setting lowered = qps > MOST_POSTED_MESSAGES ? GP_SET_QPS : GP_SET_TX_DEPTH;
        return GP_REFUSE(error, "%sqps times tx-depth is at most %d; use --%s %.0f",
                         number[GP_SET_PROCESSES] > 1 ? "processes times " : "",
                         MOST_POSTED_MESSAGES, gp_setting_name(lowered).text,
                         floor(MOST_POSTED_MESSAGES * number[lowered] / (qps * depth)));
    }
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

/* The first value that a setting is given stays. */
static void assume_defaults(const gp_benchmark *benchmark, bool is_roce, double usual_mtu_bytes,
                            gp_settings *settings)
{
    static const gp_setting PLAIN_DEFAULTS[] = {GP_SET_QPS,       GP_SET_PROCESSES,
                                                GP_SET_POST_LIST, GP_SET_BIDIRECTIONAL,
                                                GP_SET_EVENTS,    GP_SET_EAGER_LIMIT};
    if (is_roce && benchmark->pattern != GP_COLLECTIVE)
        gp_assume(settings, GP_SET_MTU, ROCE_USUAL_MTU, GP_FROM_DEFAULT);
    if (benchmark->inlines_unasked && !gp_opcode_fetches(benchmark->verb))
        gp_assume(settings, GP_SET_INLINE,
                  fmin(settings->number[GP_SET_HCA_INLINE],
                       gp_value_at(settings, GP_SET_HCA_INLINE, GP_PEER)),
                  GP_FROM_CATALOGUE);
    /* These tools drive one adapter, so several adapters in use mean as many copies. */
    if (!gp_settings_has(settings, GP_SET_QPS) &&
        (benchmark->pattern == GP_STREAM || benchmark->pattern == GP_TCP_STREAM))
        gp_assume(settings, GP_SET_PROCESSES, settings->number[GP_SET_ADAPTERS], GP_FROM_DEFAULT);
    gp_benchmark_fill(benchmark, settings);
    gp_assume(settings, GP_SET_MTU, usual_mtu_bytes, GP_FROM_CATALOGUE);
    for (size_t i = 0; i < GP_COUNT(PLAIN_DEFAULTS); i++)
        gp_assume_default(settings, PLAIN_DEFAULTS[i]);
}

gp_status gp_resolve_run(const gp_parts *parts, gp_system *system, gp_warnings *warnings,
                         gp_error *error)
{
    *system = (gp_system){.settings = parts->settings,
                          .progress = parts->progress,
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
    assume_defaults(benchmark, is_roce, parts->usual_mtu_bytes, settings);
    /* The benchmark's own transport needs no check. */
    if (gp_settings_has(&parts->settings, GP_SET_TRANSPORT))
        GP_TRY(check_transport(benchmark, settings, error));
    GP_TRY(settle_sizes(benchmark, settings, error));
    GP_TRY(settle_queue(benchmark, settings, error));
    if (gp_opcode_fetches(benchmark->verb) || gp_pattern_is_mpi(benchmark->pattern))
        settle_reads(settings, warnings);
    gp_describe_work(system, warnings);
    for (int end = 0; end < GP_ENDS; end++)
        system->nodes[end] = gp_node_spec_of(settings, end, &system->work);
    system->framing = framing_of(system);
    return gp_resolve_collective(system, warnings, error);
}
