#include "sim/study/uncertainty/input_sensitivity.h"

#include <math.h>

#include "model/settings/refinements.h"
#include "sim/study/whatif/override.h"

/* A guess that moves the answer by more than this gets a warning. */
#define NOTABLE_FACTOR 1.1

/* Guessed: a library that does not overlap its copies with the transfer takes twice as long. */
#define UNPIPELINED_SHARE 0.5

/* ConnectX's time to resend was measured as 2 to 6 us. The other two are guessed. */
#define RESEND_FACTOR 2.0
#define GUESSED_RESEND_FACTOR 4.0
#define OVERFLOW_FACTOR 3.0

/* Guessed: as the catalogue's Tomahawk, which many makers' switches are built on. */
#define SLOW_ETHERNET_SWITCH_S 1e-6

/* Guessed: half a microsecond for a page at each end. */
#define PINNING_S_PER_BYTE (1e-6 / 4096)

enum { MOST_ALTERNATIVES = 3, MOST_USUAL_LANES = 8 };

/* Other values that a setting could well have. */
typedef struct alternatives {
    bool applies;
    gp_setting setting;
    size_t count;
    double values[MOST_ALTERNATIVES];
    const char *warning; /* or NULL */
} alternatives;

static bool is_assumed(const gp_prediction *prediction, gp_setting setting)
{
    return !gp_settings_given(&prediction->system.settings, setting);
}

/* Whether less buffer could matter at all. It spares most predictions the work of finding out. */
static bool credits_are_near(const gp_prediction *prediction)
{
    const gp_bounds *bounds = &prediction->bounds;
    return prediction->system.protocol == GP_INFINIBAND && gp_cable_matters(prediction) &&
           bounds->limit_bps[GP_LIMIT_CREDITS] < 2 * GP_BUFFER_FACTOR * gp_least_limit_bps(bounds);
}

/* An InfiniBand generation outlives a PCIe one: DDR began in gen1 slots, and QDR in gen2. */
static alternatives other_slots(const gp_catalogue *catalogue, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    if (system->protocol != GP_INFINIBAND || !is_assumed(prediction, GP_SET_PCIE) ||
        !is_assumed(prediction, GP_SET_HOST))
        return (alternatives){0};
    for (const gp_part *part = catalogue->parts; part < catalogue->parts + catalogue->count;
         part++) {
        if (part->kind != GP_PART_HCA || !gp_settings_has(&part->own, GP_SET_HCA_LINK) ||
            gp_link_decode(part->own.number[GP_SET_HCA_LINK]).speed != system->link.speed)
            continue;
        const double slot = gp_part_values(catalogue, part).number[GP_SET_HCA_PCIE];
        return (alternatives){true, GP_SET_PCIE, 1, .values = {slot},
                              .warning = "the slot is assumed, and many such nodes have another; "
                                         "read LnkSta with 'lspci -vv' and give --pcie"};
    }
    return (alternatives){0};
}

/* An unnamed host may have any named processor of its PCIe generation. */
static alternatives other_cores(const gp_catalogue *catalogue, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const int generation = system->nodes[GP_NEAR].pcie.trained.generation;
    const double now_s = system->settings.number[GP_SET_POST_COST];
    alternatives others = {is_assumed(prediction, GP_SET_HOST) &&
                               is_assumed(prediction, GP_SET_POST_COST) &&
                               prediction->bounds.limit_bps[GP_LIMIT_CORE] <
                                   2 * gp_least_limit_bps(&prediction->bounds),
                           GP_SET_POST_COST, 2, .values = {now_s, now_s}};
    for (size_t i = 0; others.applies && i < catalogue->count; i++) {
        const gp_part *part = &catalogue->parts[i];
        if (part->kind != GP_PART_HOST || part->is_family ||
            gp_slot_decode(gp_part_number(catalogue, part, GP_SET_PCIE)).generation != generation)
            continue;
        others.values[0] =
            fmin(others.values[0], gp_part_number(catalogue, part, GP_SET_POST_COST));
        others.values[1] =
            fmax(others.values[1], gp_part_number(catalogue, part, GP_SET_POST_COST));
    }
    return others;
}

/* The subnet manager may enable as many as both ends have. */
static double most_lanes(const gp_system *system)
{
    double most = MOST_USUAL_LANES;
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_setting own = gp_setting_at(GP_SET_HCA_VLS, end);
        if (system->longest_hop == (end == GP_NEAR ? 0 : system->hop_count - 1) &&
            system->settings.mark[own] != GP_GUESSED)
            most = fmin(most, system->settings.number[own]);
    }
    return most;
}

/* One message on an idle path: its flight, and its bytes through the narrowest stage. */
static double least_time_s(const gp_system *system, const gp_bounds *bounds)
{
    const double narrowest_bps = bounds->limit_bps[gp_narrowest_limit(bounds)];
    const double lost_s_per_bit =
        gp_pattern_measures_latency(system->work.pattern)
            ? fmax(0, 1 / bounds->limit_bps[GP_LIMIT_LOSS] - 1 / bounds->lossless_bps)
            : 0;
    return bounds->one_way_s + 8.0 * system->work.size_bytes * (1 / narrowest_bps + lost_s_per_bit);
}

static void widen(gp_factors *factors, double ratio)
{
    if (!isfinite(ratio) || ratio <= 0)
        return;
    factors->low = fmin(factors->low, ratio);
    factors->high = fmax(factors->high, ratio);
}

static gp_sensitivity try_alternatives(const gp_parameter_sources *sources,
                                       const gp_settings *given, const gp_prediction *prediction,
                                       const alternatives *others)
{
    gp_sensitivity sensitivity = {.rate = {1, 1}, .time = {1, 1}};
    for (size_t i = 0; others->applies && i < others->count; i++) {
        gp_settings changed = *given;
        gp_settings_put(&changed, others->setting, others->values[i], GP_FROM_FLAG);
        gp_scale_refinements(&prediction->system.settings, others->setting, 1, GP_FROM_FLAG,
                             &changed);
        gp_system system;
        if (gp_system_resolve(sources, &changed, &system, NULL, NULL) != GP_OK)
            continue;
        const gp_bounds bounds = gp_bounds_of(&system);
        const gp_bounds *assumed = &prediction->bounds;
        widen(&sensitivity.rate, gp_least_limit_bps(&bounds) / gp_least_limit_bps(assumed));
        widen(&sensitivity.time,
              least_time_s(&system, &bounds) / least_time_s(&prediction->system, assumed));
        sensitivity.ceiling_bps = fmax(sensitivity.ceiling_bps, bounds.ceiling_bps);
    }
    return sensitivity;
}

/* From HDR on, optics are sold for lengths that our guesses cannot fill, and with no caveat. So the
 * guesses may all be too low together, and by any amount. */
static void allow_full_rate(const gp_parameter_sources *sources, const gp_settings *given,
                            gp_prediction *prediction, gp_sensitivity *sensitivity)
{
    const gp_system *system = &prediction->system;
    const gp_bounds *assumed = &prediction->bounds;
    if (!credits_are_near(prediction) || system->link.speed < GP_HDR ||
        !prediction->cable.is_sold || gp_has_extenders(system))
        return;
    gp_settings ample = *given;
    const double unlimited = gp_setting_describe(GP_SET_CREDIT_LIMIT)->maximum;
    if (is_assumed(prediction, GP_SET_CREDIT_LIMIT))
        gp_settings_put(&ample, GP_SET_CREDIT_LIMIT, unlimited, GP_FROM_FLAG);
    if (is_assumed(prediction, GP_SET_VLS))
        gp_settings_put(&ample, GP_SET_VLS, 1, GP_FROM_FLAG);
    for (gp_setting buffer = 0; buffer < GP_SETTING_COUNT; buffer++)
        if ((buffer == GP_SET_SWITCH_BUFFER ||
             gp_setting_at(buffer, GP_NEAR) == GP_SET_HCA_BUFFER) &&
            system->settings.mark[buffer] == GP_GUESSED)
            gp_settings_put(&ample, buffer, unlimited, GP_FROM_FLAG);
    gp_system best;
    if (gp_system_resolve(sources, &ample, &best, NULL, NULL) != GP_OK)
        return;
    const gp_bounds bounds = gp_bounds_of(&best);
    const double best_bps = gp_least_limit_bps(&bounds);
    widen(&sensitivity->time, least_time_s(&best, &bounds) / least_time_s(system, assumed));
    if (assumed->tightest != GP_LIMIT_CREDITS || best_bps <= gp_least_limit_bps(assumed))
        return;
    widen(&sensitivity->rate, best_bps / prediction->estimate[GP_GOODPUT].value);
    prediction->may_reach_full_rate = bounds.tightest != GP_LIMIT_CREDITS;
}

gp_factors gp_factors_combine(gp_factors a, gp_factors b)
{
    return (gp_factors){exp(-hypot(log(a.low), log(b.low))), exp(hypot(log(a.high), log(b.high)))};
}

/* Widens `all` by each of the candidates, taken as independent. */
static void try_all(const gp_parameter_sources *sources, const gp_settings *given,
                    gp_prediction *prediction, const alternatives *candidates, size_t count,
                    gp_sensitivity *all)
{
    for (size_t i = 0; i < count; i++) {
        const gp_sensitivity one = try_alternatives(sources, given, prediction, &candidates[i]);
        all->rate = gp_factors_combine(all->rate, one.rate);
        all->time = gp_factors_combine(all->time, one.time);
        all->ceiling_bps = fmax(all->ceiling_bps, one.ceiling_bps);
        if (candidates[i].warning && one.rate.high / one.rate.low > NOTABLE_FACTOR)
            gp_warn(&prediction->warnings, "the range is wide because %s", candidates[i].warning);
    }
}

static void try_other_hardware(const gp_parameter_sources *sources, const gp_settings *given,
                               gp_prediction *prediction, gp_sensitivity *all)
{
    const gp_system *system = &prediction->system;
    const double *now = system->settings.number;
    const alternatives candidates[] = {
        other_slots(sources->catalogue, prediction),
        /* Retransmission and the like can be off, and then the link reaches its wire ceiling. */
        {is_assumed(prediction, GP_SET_LINK_OVERHEAD) && now[GP_SET_LINK_OVERHEAD] != 0,
         GP_SET_LINK_OVERHEAD, 1, .values = {0}},
        /* On InfiniBand the port's MTU is the adapter's. On RoCE it turns on jumbo frames. */
        {is_assumed(prediction, GP_SET_MTU) && system->protocol != GP_INFINIBAND, GP_SET_MTU, 1,
         .values = {4096}},
        {is_assumed(prediction, GP_SET_MPS) && system->settings.mark[GP_SET_MPS] != GP_SPECIFIED,
         GP_SET_MPS, 1, .values = {now[GP_SET_MPS] == 256 ? 512 : 256}},
        {is_assumed(prediction, GP_SET_PLACEMENT) && system->nodes[GP_NEAR].buffer.gpus &&
             system->settings.mark[GP_SET_SERVER_PLACEMENT] == GP_GUESSED &&
             is_assumed(prediction, GP_SET_SERVER),
         GP_SET_PLACEMENT, 1, .values = {GP_NODE},
         .warning = "the GPU is assumed to share a PCIe switch with the adapter; read 'nvidia-smi "
                    "topo -m' and give --placement or --server"},
        /* Few sockets have the lanes for more than two adapters and their GPUs. */
        {is_assumed(prediction, GP_SET_SERVER) &&
             is_assumed(prediction, GP_SET_SERVER_ADAPTERS_PER_SWITCH) &&
             now[GP_SET_SERVER_ADAPTERS_PER_SWITCH] == 0 &&
             now[GP_SET_ADAPTERS] > 2 * now[GP_SET_SOCKETS],
         GP_SET_SERVER_ADAPTERS_PER_SWITCH, 1, .values = {2},
         .warning =
             "each adapter is assumed to have a root port of its own, but so many often share "
             "PCIe switches; give --server"},
        other_cores(sources->catalogue, prediction),
        {system->protocol != GP_INFINIBAND && is_assumed(prediction, GP_SET_SWITCH) &&
             is_assumed(prediction, GP_SET_SWITCH_LATENCY) && now[GP_SET_SWITCHES] > 0,
         GP_SET_SWITCH_LATENCY, 1, .values = {SLOW_ETHERNET_SWITCH_S}},
        /* Leaf, spine, leaf. */
        {is_assumed(prediction, GP_SET_SWITCHES) && given->cable_count <= 1, GP_SET_SWITCHES, 1,
         .values = {3}},
    };
    try_all(sources, given, prediction, candidates, GP_COUNT(candidates), all);
}

static void try_other_credits(const gp_parameter_sources *sources, const gp_settings *given,
                              gp_prediction *prediction, gp_sensitivity *all)
{
    const gp_system *system = &prediction->system;
    const gp_credit_loop *loop = &prediction->bounds.credits;
    const double lanes = system->settings.number[GP_SET_VLS], most = most_lanes(system);
    const double bytes =
        system->hops[loop->hop].ends[1 - gp_system_source_end(system)].buffer_bytes;
    const alternatives candidates[] = {
        {is_assumed(prediction, GP_SET_VLS), GP_SET_VLS, 3,
         .values = {ceil(lanes / 2), fmin(2 * lanes, most), most},
         .warning = "the number of virtual lanes is assumed; read OperVLs with 'smpquery portinfo' "
                    "and give --vls"},
        /* `buffer` is the longest hop's, which an extender's short hops can be tighter than. */
        {loop->buffer_is_guess && loop->hop == system->longest_hop, GP_SET_BUFFER, 2,
         .values = {bytes / GP_BUFFER_FACTOR, bytes * GP_BUFFER_FACTOR},
         .warning = "the receive buffer's size is a guess, since vendors do not publish it; give "
                    "--buffer, or calibrate on a long cable"},
        {system->link.speed >= GP_HDR && is_assumed(prediction, GP_SET_CREDIT_LIMIT),
         GP_SET_CREDIT_LIMIT, 1, .values = {gp_setting_describe(GP_SET_CREDIT_LIMIT)->maximum},
         .warning = "HDR and later may advertise more credits than the classic limit; give "
                    "--credit-limit if you know it"},
    };
    try_all(sources, given, prediction, candidates, GP_COUNT(candidates), all);
}

static void try_other_recovery(const gp_parameter_sources *sources, const gp_settings *given,
                               gp_prediction *prediction, gp_sensitivity *all)
{
    const gp_settings *settings = &prediction->system.settings;
    const int source_end = gp_system_source_end(&prediction->system);
    const gp_setting resend = gp_setting_at(GP_SET_HCA_RESEND_TIME, source_end);
    const gp_setting timeout = gp_setting_at(GP_SET_HCA_FIRST_TIMEOUT, source_end);
    const double factor =
        settings->mark[resend] == GP_GUESSED ? GUESSED_RESEND_FACTOR : RESEND_FACTOR;
    const alternatives candidates[] = {
        {is_assumed(prediction, resend), resend, 2,
         .values = {settings->number[resend] / factor, settings->number[resend] * factor},
         .warning = "the adapter's time to recover from a loss is not well known; calibrate on a "
                    "lossy run, or give --hca-resend-time"},
        {is_assumed(prediction, timeout) && settings->number[timeout] > 0, timeout, 1,
         .values = {0},
         .warning = "adaptive retransmission may be off, and timeouts then take ten times as long; "
                    "give --hca-first-timeout"},
    };
    try_all(sources, given, prediction, candidates, GP_COUNT(candidates), all);
}

/* No closed form says what overflow or DCQCN costs, and it turns on thresholds that few users know.
 */
static gp_factors overflow_factors(const gp_prediction *prediction)
{
    const double room =
        gp_least_limit_bps(&prediction->bounds) / prediction->estimate[GP_GOODPUT].value;
    return (gp_factors){1 / OVERFLOW_FACTOR, fmax(1, fmin(OVERFLOW_FACTOR, room))};
}

/* The MPI libraries of PCIe gen1's time did not all keep buffers registered: Open MPI does so by
 * default only since 1.3. One that does not pins the pages of every large message anew. */
static double registration_slowing(const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const bool may_register = gp_pattern_is_mpi(system->work.pattern) &&
                              system->work.size_bytes > system->work.eager_limit_bytes &&
                              system->nodes[GP_NEAR].pcie.trained.generation == 1;
    return may_register ? 1 + PINNING_S_PER_BYTE * gp_least_limit_bps(&prediction->bounds) / 8 : 1;
}

static void allow_slowing(double slowing, gp_sensitivity *all)
{
    all->rate = gp_factors_combine(all->rate, (gp_factors){1 / slowing, 1});
    all->time = gp_factors_combine(all->time, (gp_factors){1, slowing});
}

gp_sensitivity gp_sensitivity_of(const gp_parameter_sources *sources, const gp_settings *given,
                                 gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    gp_sensitivity all = {
        .rate = {1, 1}, .time = {1, 1}, .ceiling_bps = prediction->bounds.ceiling_bps};
    try_other_hardware(sources, given, prediction, &all);
    if (credits_are_near(prediction))
        try_other_credits(sources, given, prediction, &all);
    if (system->nodes[GP_NEAR].buffer.is_staged || system->nodes[GP_PEER].buffer.is_staged)
        allow_slowing(1 / UNPIPELINED_SHARE, &all);
    allow_slowing(registration_slowing(prediction), &all);
    if (gp_cable_loses(&system->loss) && system->framing.transport == GP_RC)
        try_other_recovery(sources, given, prediction, &all);
    if (prediction->losses.overflowed > 0 || gp_is_held_by_dcqcn(prediction))
        all.rate = gp_factors_combine(all.rate, overflow_factors(prediction));
    allow_full_rate(sources, given, prediction, &all);
    return all;
}
