/* The parameters that a calibration fits, which rows can show each, and the run that would. */
#include <math.h>

#include "calibrate/fit/site/site.h"
#include "sim/study/uncertainty/range_table.h"

typedef enum need {
    ANY_ROW,
    A_LONG_CREDIT_LOOP,
    AN_ATOMIC,
    AN_EVENT,
    AN_MPI_ROW,
    A_TCP_ROW,
    A_KNOWN_LOSS,
    A_KNOWN_READ_LOSS,
    /* Large messages for which this is the limit. */
    A_FULL_WIRE,
    A_FULL_SLOT,
    ALL_TAGS_BUSY,
    A_FULL_ADAPTER,
    A_BUSY_DRIVER,
    A_FULL_NVLINK,
    /* Paths inside the node. A rate on them needs a plateau that crosses it. */
    A_PCIE_SWITCH,
    GPUDIRECT,
    A_STAGED_COPY,
    THE_OTHER_SOCKET,
    A_PATH_RATE,
    A_PLATEAU_APART, /* never met, as gp_site_fit_overhead comes before the search */
    NEEDS,
} need;

typedef struct candidate {
    gp_setting setting;
    need need;
    const char *run;
} candidate;

#define NEAR_A_LIMIT (1 + GP_PLATEAU_TOLERANCE)
/* Adapters' recovery times are from microseconds to hundreds of them. */
#define RECOVERY_SPREAD 2.0

#define WIRE_RUN "ib_write_bw -s 1M, in a slot that is faster than the link"
#define SLOT_RUN "ib_write_bw and ib_read_bw at -s 1M, in a slot that is slower than the link"
#define LATENCY_RUN "ib_write_lat -a and ib_read_lat -a, with and without -I 0"
#define CREDIT_RUN "ib_write_bw over two long cables of different lengths, or one at several MTUs"
#define LOSS_RUN "ib_write_bw -s 1M at two MTUs, or the ports' counters from 'goodput measure'"
#define MPI_RUN "osu_bw and osu_latency over all sizes"
#define TCP_RUN "netperf or iperf at two IP MTUs"
#define NEAR_GPU_RUN "ib_write_bw -s 1M from a GPU at NODE to host memory, and the reverse"
#define FAR_GPU_RUN "ib_write_bw -s 1M from a GPU at SYS to host memory, and the reverse"
#define GPU_LATENCY_RUN "ib_read_lat in host memory, and in GPU memory at PXB, NODE and SYS"

static const candidate CANDIDATES[] = {
    {GP_SET_LINK_OVERHEAD, A_FULL_WIRE, WIRE_RUN},
    {GP_SET_VLS, A_LONG_CREDIT_LOOP, CREDIT_RUN},
    {GP_SET_BUFFER, A_LONG_CREDIT_LOOP, CREDIT_RUN},
    {GP_SET_CREDIT_LIMIT, A_LONG_CREDIT_LOOP, CREDIT_RUN},
    {GP_SET_CREDIT_DELAY, A_LONG_CREDIT_LOOP, CREDIT_RUN},
    {GP_SET_SWITCH_LATENCY, ANY_ROW, "ib_write_lat across two different numbers of switches"},
    {GP_SET_HCA_LATENCY, ANY_ROW, LATENCY_RUN},
    {GP_SET_HCA_QP_RATE, ANY_ROW, "ib_write_bw -s 8 --post_list 32"},
    {GP_SET_HCA_MESSAGE_RATE, ANY_ROW,
     "ib_write_bw -s 8 -q 16 --post_list 32, or osu_mbw_mr on every core"},
    {GP_SET_HCA_ATOMIC_RATE, AN_ATOMIC, "ib_atomic_bw"},
    {GP_SET_HCA_BANDWIDTH, A_FULL_ADAPTER, "ib_write_bw -b -s 1M"},
    {GP_SET_HCA_TAGS, ALL_TAGS_BUSY, "ib_write_bw -s 1M with the adapter's MRRS lowered to 128"},
    {GP_SET_HCA_ONLOAD_COST, A_BUSY_DRIVER, "ib_write_bw -s 1M at two MTUs"},
    {GP_SET_HCA_RESEND_TIME, A_KNOWN_LOSS, "ib_write_bw -s 1M at a known loss that slows it"},
    {GP_SET_HCA_READ_NAK_TIME, A_KNOWN_READ_LOSS,
     "ib_read_bw and ib_write_bw -s 1M at a known loss that slows them"},
    {GP_SET_COMPLETION_SIZE, A_FULL_SLOT, SLOT_RUN},
    {GP_SET_TLP_GAP, A_FULL_SLOT, SLOT_RUN},
    {GP_SET_MEMORY_LATENCY, ANY_ROW, LATENCY_RUN},
    {GP_SET_POST_COST, ANY_ROW, "ib_write_bw -s 8"},
    {GP_SET_POLL_COST, ANY_ROW, "ib_write_bw -s 8, with --cq-mod 1 and with --cq-mod 100"},
    {GP_SET_MMIO_COST, ANY_ROW, LATENCY_RUN},
    {GP_SET_WAKEUP_LATENCY, AN_EVENT, "ib_send_lat, with and without --events"},
    {GP_SET_MPI_COST, AN_MPI_ROW, MPI_RUN},
    {GP_SET_COPY_RATE, AN_MPI_ROW, MPI_RUN},
    {GP_SET_EAGER_LIMIT, AN_MPI_ROW, MPI_RUN},
    {GP_SET_IP_PACKET_COST, A_TCP_ROW, TCP_RUN},
    {GP_SET_IP_COPY_RATE, A_TCP_ROW, TCP_RUN},
    {GP_SET_IP_WRITE_COST, A_TCP_ROW, "netperf or iperf with 64-byte writes"},
    {GP_SET_P2P_READ_RATE, A_PATH_RATE, NEAR_GPU_RUN},
    {GP_SET_P2P_WRITE_RATE, A_PATH_RATE, NEAR_GPU_RUN},
    {GP_SET_P2P_FAR_READ_RATE, A_PATH_RATE, FAR_GPU_RUN},
    {GP_SET_P2P_FAR_WRITE_RATE, A_PATH_RATE, FAR_GPU_RUN},
    {GP_SET_ORDERED_WRITE_RATE, A_PATH_RATE,
     "ib_write_bw -s 1M --disable_pcie_relaxed, on a link that outruns it"},
    {GP_SET_SOCKET_RATE, A_PATH_RATE,
     "ib_write_bw -s 1M on several adapters at once, with host memory in the other socket"},
    {GP_SET_SOCKET_LATENCY, THE_OTHER_SOCKET, "ib_read_lat with host memory in each socket"},
    {GP_SET_GPU_MEMORY_LATENCY, GPUDIRECT, GPU_LATENCY_RUN},
    {GP_SET_SERVER_SWITCH_LATENCY, A_PCIE_SWITCH, GPU_LATENCY_RUN},
    {GP_SET_GPU_COPY_COST, A_STAGED_COPY, "osu_latency D D without GPUDirect, and H H"},
};

#define SMALL_COLLECTIVES "all_reduce_perf -b 8 -e 16M -f 2, on one node and on several"
#define LARGE_COLLECTIVE(name, how) name " -b 64M -e 8G -f 2, " how

/* These take the place of all the others. */
static const candidate OF_COLLECTIVES[] = {
    {GP_SET_LINK_OVERHEAD, A_PLATEAU_APART,
     LARGE_COLLECTIVE("all_gather_perf", "on two or more nodes")},
    {GP_SET_GPU_LAUNCH_TIME, ANY_ROW, SMALL_COLLECTIVES},
    {GP_SET_GPU_STEP_TIME, ANY_ROW, SMALL_COLLECTIVES},
    {GP_SET_GPU_PROXY_TIME, ANY_ROW, SMALL_COLLECTIVES},
    {GP_SET_GPU_NVLS_TIME, ANY_ROW, "all_reduce_perf -b 1M -e 64M -f 2, with NCCL_ALGO=NVLSTree"},
    {GP_SET_GPU_NVLINK_RATE, A_FULL_NVLINK, LARGE_COLLECTIVE("all_gather_perf", "on one node")},
    {GP_SET_GPU_CHANNEL_RATE, ANY_ROW,
     LARGE_COLLECTIVE("all_gather_perf", "with NCCL_MAX_NCHANNELS=2")},
    {GP_SET_GPU_HOST_CHANNEL_RATE, A_STAGED_COPY,
     LARGE_COLLECTIVE("all_gather_perf", "with NCCL_NET_GDR_LEVEL=LOC")},
    {GP_SET_GPU_PEER_CHANNEL_RATE, ANY_ROW, LARGE_COLLECTIVE("sendrecv_perf", "on two nodes")},
    {GP_SET_GPU_TREE_IDLE, ANY_ROW, LARGE_COLLECTIVE("all_reduce_perf", "with NCCL_ALGO=Tree")},
    {GP_SET_GPU_ALLTOALL_IDLE, ANY_ROW, LARGE_COLLECTIVE("alltoall_perf", "on two or more nodes")},
};

typedef struct candidates {
    const candidate *items;
    size_t count;
} candidates;

static candidates candidates_of(const gp_site *site)
{
    return site->is_of_collectives ? (candidates){OF_COLLECTIVES, GP_COUNT(OF_COLLECTIVES)}
                                   : (candidates){CANDIDATES, GP_COUNT(CANDIDATES)};
}

_Static_assert(GP_COUNT(CANDIDATES) + GP_MAX_UNKNOWNS + 1 <= GP_PROFILE_PARAMETERS,
               "a profile must hold every parameter");

const char *gp_determining_run(const gp_site *site, gp_setting setting)
{
    const candidates all = candidates_of(site);
    const gp_setting near = gp_setting_at(setting, GP_NEAR);
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].setting == near)
            return all.items[i].run;
    switch (near) {
    case GP_SET_CABLE:
        return "ib_read_lat, on a path so long that its delay outweighs the nodes'";
    case GP_SET_LINK_RATE:
    case GP_SET_RATE_LIMIT:
        return WIRE_RUN;
    case GP_SET_LOSS:
    case GP_SET_BIT_ERROR_RATE:
        return LOSS_RUN;
    case GP_SET_HCA_NAK_TIME:
    case GP_SET_HCA_FIRST_TIMEOUT:
        return "ib_write_bw and ib_write_lat, each at two known losses";
    case GP_SET_PACKET_OVERHEAD:
        return "ib_write_bw -s 1M at MTU 256 and at the largest";
    case GP_SET_MPS:
    case GP_SET_MRRS:
        return SLOT_RUN;
    default:
        return CREDIT_RUN;
    }
}

/* What the rows have between them. */
typedef struct survey {
    bool meets[NEEDS];
    bool has_switch, shows_rate, has_gpu, is_strictly_ordered;
    gp_settings values; /* the reference's, and any that only other rows use */
    bool is_given[GP_SETTING_COUNT];
} survey;

/* A port is built to hold its rate within a rack, so a slow run there says nothing of its buffer,
 * unless the stated lanes and MTU leave it short. */
static bool could_lack_credits(const gp_system *system, bool is_large)
{
    const gp_bounds bounds = gp_bounds_of(system);
    return (is_large && system->hops[system->longest_hop].length_m > GP_LONG_CABLE_M) ||
           gp_limit_bottleneck(bounds.tightest) == GP_BY_CREDITS;
}

/* MPI libraries copy and register large buffers in ways that the model lacks, so their transfer
 * times say little of the hardware's rate. */
static bool shows_rate(const gp_calibration_row *row, const gp_workload *work)
{
    return row->regime == GP_REGIME_PLATEAU ||
           (row->regime == GP_REGIME_LATENCY && row->size_bytes >= GP_LARGE_MESSAGE_BYTES &&
            !gp_pattern_is_mpi(work->pattern));
}

/* Any limit could be lowered to match a slow run, and would then cap other links and benchmarks
 * that never met it. So one is fitted only where it is the tightest, or where the run came near it.
 * The wire wins a near tie: its overhead stays with this link, while a slot's goes wherever the
 * host does. A guess about the inside of the node comes before them all.
 */
static void note_limits(const gp_calibration_row *row, const gp_system *system, bool rests_on_guess,
                        bool adds_limits, survey *seen)
{
    static const need NEED_OF[GP_LIMITS] = {
        [GP_LIMIT_WIRE] = A_FULL_WIRE,
        [GP_LIMIT_SOURCE_PCIE] = A_FULL_SLOT,
        [GP_LIMIT_SINK_PCIE] = A_FULL_SLOT,
        [GP_LIMIT_READ_TAGS] = ALL_TAGS_BUSY,
        [GP_LIMIT_ADAPTER_PATH] = A_FULL_ADAPTER,
        [GP_LIMIT_ONLOAD] = A_BUSY_DRIVER,
    };
    const gp_bounds bounds = gp_bounds_of(system);
    const gp_limit tightest = gp_narrowest_limit(&bounds);
    const double measured_bps =
        row->measurement->metric == GP_GOODPUT ? row->measurement->value : 0;
    const bool is_wire_tightest =
        bounds.limit_bps[GP_LIMIT_WIRE] <= NEAR_A_LIMIT * bounds.limit_bps[tightest];
    seen->meets[NEED_OF[is_wire_tightest ? GP_LIMIT_WIRE : tightest]] |= !rests_on_guess;
    for (gp_limit limit = 0; limit < GP_LIMITS; limit++)
        seen->meets[NEED_OF[limit]] |= (adds_limits && !rests_on_guess) ||
                                       bounds.limit_bps[limit] <= NEAR_A_LIMIT * measured_bps;
    seen->shows_rate = true;
}

static void note_node(const gp_system *system, int end, survey *seen)
{
    const gp_node_spec *node = &system->nodes[end];
    seen->meets[A_PCIE_SWITCH] |= node->server.adapters_per_switch > 0;
    seen->meets[GPUDIRECT] |= node->buffer.gpus && !node->buffer.is_staged;
    seen->meets[A_STAGED_COPY] |= node->buffer.is_staged;
    seen->meets[THE_OTHER_SOCKET] |= node->buffer.placement == GP_SYS;
    seen->has_gpu |= node->buffer.gpus > 0;
    seen->is_strictly_ordered |= gp_value_at(&system->settings, GP_SET_RELAXED_ORDERING, end) == 0;
    /* Only one end may have used its GPU. */
    for (gp_setting setting = GP_SET_GPU_PCIE; setting < GP_SET_PEER; setting++)
        if (!gp_settings_has(&seen->values, setting))
            gp_settings_copy(&seen->values, setting, &system->settings,
                             gp_setting_at(setting, end));
}

/* A counted loss that costs next to nothing must not be made to, by a slow recovery. */
static void note_loss(const gp_site *site, const gp_system *system, survey *seen)
{
    if (!gp_cable_loses(&system->loss) || site->loss.is_unknown)
        return;
    const gp_bounds bounds = gp_bounds_of(system);
    if (gp_site_has_counted_loss(site) &&
        NEAR_A_LIMIT * bounds.limit_bps[GP_LIMIT_LOSS] > bounds.lossless_bps)
        return;
    seen->meets[A_KNOWN_LOSS] = true;
    seen->meets[A_KNOWN_READ_LOSS] |= gp_opcode_fetches(system->work.verb);
}

static gp_status summarise_rows(const gp_site *site, bool adds_limits, survey *seen,
                                gp_error *error)
{
    *seen = (survey){.meets[ANY_ROW] = true, .values = site->reference.settings};
    for (size_t row = 0; row < site->row_count; row++) {
        gp_system system;
        GP_TRY(gp_site_system(site, row, NULL, &system, NULL, error));
        const gp_workload *work = &system.work;
        const bool is_large = !site->is_of_collectives && shows_rate(&site->rows[row], work);
        if (is_large)
            note_limits(&site->rows[row], &system, gp_site_rests_on_guess(site, row, &system),
                        adds_limits, seen);
        for (int end = GP_NEAR; end < GP_ENDS; end++)
            note_node(&system, end, seen);
        seen->meets[A_LONG_CREDIT_LOOP] |= could_lack_credits(&system, is_large);
        note_loss(site, &system, seen);
        seen->meets[A_FULL_NVLINK] |= site->is_of_collectives &&
                                      site->rows[row].regime == GP_REGIME_PLATEAU &&
                                      gp_bounds_of(&system).tightest == GP_LIMIT_NVLINK;
        seen->meets[AN_ATOMIC] |= work->verb == GP_ATOMIC;
        seen->meets[AN_EVENT] |= work->uses_events;
        seen->meets[AN_MPI_ROW] |= gp_pattern_is_mpi(work->pattern);
        seen->meets[A_TCP_ROW] |= work->pattern == GP_TCP_STREAM;
        seen->has_switch |= system.hop_count > 1;
        for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
            seen->is_given[setting] |= gp_settings_given(&system.settings, setting);
            if (!gp_settings_has(&seen->values, setting))
                gp_settings_copy(&seen->values, setting, &system.settings, setting);
        }
    }
    if (seen->is_strictly_ordered) /* where the catalogue knows of no such limit */
        gp_assume(&seen->values, GP_SET_ORDERED_WRITE_RATE,
                  gp_setting_describe(GP_SET_ORDERED_WRITE_RATE)->maximum, GP_FROM_DEFAULT);
    return GP_OK;
}

static bool is_unknown(const gp_site *site, gp_setting setting)
{
    for (size_t i = 0; i < site->request->unknown_count; i++)
        if (site->request->unknowns[i] == setting)
            return true;
    return false;
}

static bool is_settled(const gp_site *site, const survey *seen, gp_setting setting)
{
    return seen->is_given[setting] || is_unknown(site, setting);
}

/* Runs show only a lane's share of the buffer, so they tell the lanes only if the buffer is known.
 */
static bool is_buffer_known(const gp_site *site, const survey *seen)
{
    return seen->values.mark[GP_SET_BUFFER] != GP_GUESSED && !is_unknown(site, GP_SET_BUFFER);
}

static bool is_open(const gp_site *site, const survey *seen, gp_setting setting)
{
    if (!gp_settings_has(&seen->values, setting) || is_settled(site, seen, setting))
        return false;
    const bool is_extended = seen->values.number[GP_SET_SWITCH_EXTENDS] != 0;
    const bool needs_credits = seen->meets[A_LONG_CREDIT_LOOP] && !is_extended;
    switch (setting) {
    case GP_SET_LINK_OVERHEAD:
        return !is_settled(site, seen, GP_SET_LINK_RATE) && !site->loss.is_unknown;
    case GP_SET_VLS:
        return needs_credits && is_buffer_known(site, seen);
    case GP_SET_BUFFER:
        return !is_extended && !is_settled(site, seen, GP_SET_SWITCH_BUFFER) &&
               !is_settled(site, seen, GP_SET_HCA_BUFFER);
    case GP_SET_CREDIT_LIMIT: /* it is specified for earlier links */
        return needs_credits && site->reference.link.speed >= GP_HDR;
    case GP_SET_SWITCH_LATENCY:
        return seen->has_switch;
    case GP_SET_HCA_ONLOAD_COST:
        return seen->values.number[setting] > 0;
    /* These are not listed for a site whose runs have nothing to do with them. */
    case GP_SET_P2P_READ_RATE:
    case GP_SET_P2P_WRITE_RATE:
    case GP_SET_P2P_FAR_READ_RATE:
    case GP_SET_P2P_FAR_WRITE_RATE:
    case GP_SET_GPU_MEMORY_LATENCY:
    case GP_SET_GPU_COPY_COST:
        return seen->has_gpu;
    case GP_SET_SOCKET_RATE:
    case GP_SET_SOCKET_LATENCY:
        return seen->meets[THE_OTHER_SOCKET];
    case GP_SET_ORDERED_WRITE_RATE:
        return seen->is_strictly_ordered;
    case GP_SET_HCA_RESEND_TIME:
        return gp_site_has_counted_loss(site) || site->loss.is_unknown || seen->meets[A_KNOWN_LOSS];
    case GP_SET_HCA_READ_NAK_TIME:
        return seen->meets[A_KNOWN_READ_LOSS];
    case GP_SET_SERVER_SWITCH_LATENCY:
        return seen->meets[A_PCIE_SWITCH];
    default:
        return true;
    }
}

static gp_fit_parameter candidate_parameter(const gp_site *site, const survey *seen,
                                            gp_setting setting)
{
    double prior = seen->values.number[setting];
    if (setting == GP_SET_COMPLETION_SIZE)
        prior = site->reference.nodes[GP_NEAR].pcie.completion_bytes;
    gp_fit_parameter parameter = gp_fit_parameter_of(setting, prior, seen->values.mark[setting]);
    /* For most adapters the catalogue says only that this is no limit, so any value down to the
     * link's rate must be within the prior's reach. */
    if (setting == GP_SET_HCA_BANDWIDTH)
        parameter.spread = fmax(parameter.spread, log(prior / site->reference.data_rate_bps) / 2.5);
    /* No figure for these is public at all. */
    if (setting == GP_SET_CREDIT_DELAY || setting == GP_SET_CREDIT_LIMIT)
        parameter.spread = 2 * gp_fit_parameter_of(setting, prior, GP_GUESSED).spread;
    if (gp_is_recovery_time(setting))
        parameter.spread = RECOVERY_SPREAD;
    /* A guessed buffer stands for the lanes too, which are as doubtful. */
    if (setting == GP_SET_BUFFER && seen->meets[A_LONG_CREDIT_LOOP] &&
        !is_settled(site, seen, GP_SET_VLS) && !is_buffer_known(site, seen))
        parameter.spread *= M_SQRT2;
    parameter.is_power_of_two |= setting == GP_SET_VLS;
    return parameter;
}

/* Where a search starts for a setting that the catalogue leaves unset. */
static double start_of(const gp_site *site, const survey *seen, gp_setting setting)
{
    if (gp_is_path_rate(setting) && gp_site_least_rate_bps(site, setting, NULL) > 0)
        return gp_site_least_rate_bps(site, setting, NULL);
    if (gp_settings_has(&seen->values, setting))
        return seen->values.number[setting];
    if (setting == GP_SET_LINK_RATE || setting == GP_SET_RATE_LIMIT)
        return site->reference.data_rate_bps;
    return setting == GP_SET_PACKET_OVERHEAD ? (double)site->reference.framing.overhead_bytes : NAN;
}

static gp_status add_unknown(gp_site *site, const survey *seen, gp_setting setting, gp_error *error)
{
    const gp_text name = gp_setting_name(setting);
    const double start = start_of(site, seen, setting);
    if (isnan(start))
        return GP_REFUSE(error, "%s has no effect on any of these runs, so it cannot be fitted",
                         name.text);
    const gp_measurements *table = site->request->table;
    const gp_settings *first = NULL;
    for (const gp_run *run = table->runs; run != table->runs + table->run_count; run++) {
        if (!gp_settings_given(&run->settings, setting))
            continue;
        if (first && !gp_settings_same(first, setting, &run->settings, setting))
            return GP_REFUSE(error,
                             "one value of %s cannot be fitted to runs that state both %s and %s; "
                             "leave it out of --fit, or choose rows with --only",
                             name.text, gp_settings_text(first, setting).text,
                             gp_settings_text(&run->settings, setting).text);
        first = &run->settings;
    }
    site->parameters[site->parameter_count++] = gp_fit_unknown_of(setting, start);
    return GP_OK;
}

static bool has_rows(const gp_site *site, const survey *seen, const candidate *wanted)
{
    return wanted->need == A_PATH_RATE ? gp_site_least_rate_bps(site, wanted->setting, NULL) > 0
                                       : seen->meets[wanted->need];
}

static void add_candidates(gp_site *site, const survey *seen, bool with_rows)
{
    const candidates all = candidates_of(site);
    for (size_t i = 0; i < all.count; i++)
        if (has_rows(site, seen, &all.items[i]) == with_rows &&
            is_open(site, seen, all.items[i].setting))
            site->parameters[site->parameter_count++] =
                candidate_parameter(site, seen, all.items[i].setting);
}

gp_status gp_site_choose_parameters(gp_site *site, bool adds_limits, gp_error *error)
{
    survey seen;
    GP_TRY(summarise_rows(site, adds_limits, &seen, error));
    site->shows_rate = seen.shows_rate;
    site->parameter_count = 0;
    for (size_t i = 0; i < site->request->unknown_count; i++)
        GP_TRY(add_unknown(site, &seen, site->request->unknowns[i], error));
    if (gp_site_has_counted_loss(site))
        site->parameters[site->parameter_count++] = site->loss;
    add_candidates(site, &seen, true);
    site->fitted_count = site->parameter_count;
    add_candidates(site, &seen, false);
    if (!site->fitted_count)
        return GP_REFUSE(error, "every parameter is given, so nothing is left to fit");
    return GP_OK;
}
