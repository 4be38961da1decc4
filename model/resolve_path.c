#include "model/resolve.h"

#include <math.h>

#include "model/cable_types.h"

#define SHORT_CABLE_M 3.0
#define LONGEST_COPPER_M 5.0

/* Guessed: an extender holds two round trips, so that it is never what binds. */
#define EXTENDER_ROUND_TRIPS 2.0

/* Specified: Linux's mlx5 port_buffer.c, at the driver's default cable length of 7 m. */
static double connectx_headroom_bytes(double rate_bps, double mtu_bytes)
{
    return round((301 + 2.16 * 7) * rate_bps / 1e9 + 2.72 * mtu_bytes);
}

static gp_status fill_from_parts(const gp_catalogue *catalogue, gp_system *system, gp_error *error)
{
    gp_settings *settings = &system->settings;
    const gp_text generation = gp_link_generation(system->link);
    /* A rate that the user gives is the whole truth about the link. */
    const gp_part *part = gp_catalogue_typical(catalogue, GP_PART_LINK, generation.text, NULL);
    if (part && !gp_settings_has(settings, GP_SET_LINK_RATE))
        gp_part_fill(catalogue, part, GP_NEAR, settings);
    gp_assume_default(settings, GP_SET_FEC);
    gp_assume_default(settings, GP_SET_LINK_OVERHEAD);

    const bool named = gp_settings_has(settings, GP_SET_SWITCH);
    if (named)
        GP_TRY(gp_catalogue_find(catalogue, GP_PART_SWITCH,
                                 gp_settings_name(settings, GP_SET_SWITCH), &part, error));
    else if (!(part = gp_catalogue_typical(catalogue, GP_PART_SWITCH, generation.text, NULL)))
        return GP_REFUSE(error, "no switch is typical for %s; give --switch", generation.text);
    gp_settings_put_name(settings, GP_SET_SWITCH, part->name,
                         named ? settings->origin[GP_SET_SWITCH] : GP_FROM_DEFAULT);
    gp_part_fill(catalogue, part, GP_NEAR, settings);
    gp_assume_default(settings, GP_SET_SWITCH_EXTENDS);
    return GP_OK;
}

static bool is_extended(const gp_system *system)
{
    return system->settings.number[GP_SET_SWITCH_EXTENDS] != 0;
}

/* One, unless the longest cable is of a length that is sold only to run between two. */
static double usual_switches(const gp_catalogue *catalogue, const gp_system *system)
{
    const double length_m = system->settings.number[GP_SET_CABLE];
    const gp_cable_need to_adapter =
        gp_cable_needed(catalogue, system->link, length_m, false, GP_ANY_MEDIUM);
    const gp_cable_need between =
        gp_cable_needed(catalogue, system->link, length_m, true, GP_ANY_MEDIUM);
    return is_extended(system) || (!to_adapter.type && between.farthest != to_adapter.farthest) ? 2
                                                                                                : 1;
}

static gp_status count_hops(const gp_catalogue *catalogue, gp_system *system, gp_error *error)
{
    gp_settings *settings = &system->settings;
    gp_assume_default(settings, GP_SET_CABLE);
    const double listed = (double)settings->cable_count - 1;
    if (listed > 0 && settings->origin[GP_SET_CABLE] > settings->origin[GP_SET_SWITCHES] &&
        settings->number[GP_SET_SWITCHES] != listed)
        gp_settings_put(settings, GP_SET_SWITCHES, listed, settings->origin[GP_SET_CABLE]);
    gp_assume(settings, GP_SET_SWITCHES, usual_switches(catalogue, system), GP_FROM_DEFAULT);

    const double switches = settings->number[GP_SET_SWITCHES];
    if (listed > 0 && switches != listed) {
        if (settings->origin[GP_SET_CABLE] >= settings->origin[GP_SET_SWITCHES])
            return GP_REFUSE(error,
                             "%zu cables have %.0f switches between them, not %.0f; use "
                             "--switches %.0f, or give only the longest cable",
                             settings->cable_count, listed, switches, listed);
        settings->cable_count = 1; /* the overruled list still tells the longest hop */
        settings->cable_m[0] = settings->number[GP_SET_CABLE];
    }
    system->hop_count = (size_t)switches + 1;
    return GP_OK;
}

/* One length goes in the middle of the path; of two middles, in the first. */
static void lay_cables(gp_system *system)
{
    const gp_settings *settings = &system->settings;
    const bool is_list = settings->cable_count > 1;
    system->longest_hop = (system->hop_count - 1) / 2;
    for (size_t i = 0; is_list && i < system->hop_count; i++)
        if (settings->cable_m[i] > settings->cable_m[system->longest_hop])
            system->longest_hop = i;

    for (size_t i = 0; i < system->hop_count; i++) {
        const bool is_longest = i == system->longest_hop;
        const double length_m = is_list      ? settings->cable_m[i]
                                : is_longest ? settings->cable_m[0]
                                             : fmin(SHORT_CABLE_M, settings->cable_m[0]);
        system->hops[i] =
            gp_system_hop(system, length_m, i > 0, i + 1 < system->hop_count, is_longest);
    }
}

static void size_extender(const gp_system *system, const gp_hop *hop, gp_hop_end *end)
{
    const double round_trip_bytes =
        (2 * hop->delay_s + hop->credit_delay_s + end->forwarding_s) * hop->rate_bps / 8;
    /* Small packets waste up to half of their blocks. */
    const double lane_bytes =
        EXTENDER_ROUND_TRIPS * round_trip_bytes +
        4.0 * GP_CREDIT_BLOCK_BYTES * gp_largest_packet_blocks(&system->framing);
    end->buffer_bytes = fmax(end->buffer_bytes, ceil(lane_bytes) * hop->vls);
    if (!gp_settings_given(&system->settings, GP_SET_PFC_HEADROOM))
        end->headroom_bytes = fmax(end->headroom_bytes, ceil(lane_bytes));
    end->buffer_is_guess = false;
}

gp_hop_end gp_system_hop_end(const gp_system *system, const gp_hop *hop, int side, bool is_switch,
                             bool is_longest)
{
    const gp_settings *settings = &system->settings;
    const bool overridden = is_longest && gp_settings_given(settings, GP_SET_BUFFER);
    const bool extended = is_longest && is_extended(system);
    const gp_setting buffer = overridden  ? GP_SET_BUFFER
                              : is_switch ? GP_SET_SWITCH_BUFFER
                                          : gp_setting_at(GP_SET_HCA_BUFFER, side);
    gp_hop_end end = {
        .buffer_bytes = settings->number[buffer],
        .headroom_bytes = settings->number[GP_SET_PFC_HEADROOM],
        .forwarding_s = is_switch ? settings->number[GP_SET_SWITCH_LATENCY] : 0,
        .buffer_is_guess = settings->mark[buffer] == GP_GUESSED,
    };
    if (extended && !overridden)
        size_extender(system, hop, &end);
    if (system->protocol != GP_INFINIBAND)
        return end;
    end.headroom_bytes = 0;
    end.lane_blocks = floor(end.buffer_bytes / GP_CREDIT_BLOCK_BYTES / hop->vls);
    if (!extended || gp_settings_given(settings, GP_SET_CREDIT_LIMIT))
        end.lane_blocks = fmin(end.lane_blocks, settings->number[GP_SET_CREDIT_LIMIT]);
    return end;
}

/* The subnet manager settles each cable's lanes apart, at the lesser of its two ends. */
double gp_system_lanes_at(const gp_system *system, int side, bool is_switch)
{
    return is_switch ? system->most_vls
                     : fmin(system->most_vls,
                            system->settings.number[gp_setting_at(GP_SET_HCA_VLS, side)]);
}

gp_hop gp_system_hop(const gp_system *system, double length_m, bool near_is_switch,
                     bool peer_is_switch, bool is_longest)
{
    const double *number = system->settings.number;
    const bool is_fibre = gp_settings_given(&system->settings, GP_SET_MEDIUM)
                              ? number[GP_SET_MEDIUM] != 0
                              : length_m > LONGEST_COPPER_M;
    gp_hop hop = {
        .length_m = length_m,
        .rate_bps = system->data_rate_bps * (1 - number[GP_SET_LINK_OVERHEAD]),
        .delay_s = length_m * (is_fibre ? GP_FIBRE_S_PER_M : GP_COPPER_S_PER_M) +
                   gp_fec_delay_s((gp_fec)number[GP_SET_FEC], system->link),
        .credit_delay_s = number[GP_SET_CREDIT_DELAY],
        .vls = fmin(gp_system_lanes_at(system, GP_NEAR, near_is_switch),
                    gp_system_lanes_at(system, GP_PEER, peer_is_switch)),
    };
    hop.ends[GP_NEAR] = gp_system_hop_end(system, &hop, GP_NEAR, near_is_switch, is_longest);
    hop.ends[GP_PEER] = gp_system_hop_end(system, &hop, GP_PEER, peer_is_switch, is_longest);
    return hop;
}

static double smaller_buffer_bytes(const gp_hop *hop)
{
    return fmin(hop->ends[GP_NEAR].buffer_bytes, hop->ends[GP_PEER].buffer_bytes);
}

static const gp_hop *hop_of_smallest_lane(const gp_system *system)
{
    const gp_hop *smallest = system->hops;
    for (const gp_hop *hop = system->hops; hop < system->hops + system->hop_count; hop++)
        if (smaller_buffer_bytes(hop) / hop->vls < smaller_buffer_bytes(smallest) / smallest->vls)
            smallest = hop;
    return smallest;
}

/* Firmware can raise an adapter's count, so the catalogue's does not overrule the user's `vls`. */
static void raise_adapter_lanes(gp_settings *settings)
{
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_setting own = gp_setting_at(GP_SET_HCA_VLS, end);
        if (!gp_settings_given(settings, own) &&
            settings->number[own] < settings->number[GP_SET_VLS])
            gp_settings_put(settings, own, settings->number[GP_SET_VLS], GP_FROM_DEFAULT);
    }
}

static void settle_lanes(gp_system *system)
{
    gp_settings *settings = &system->settings;
    const double packet_bytes = GP_CREDIT_BLOCK_BYTES * gp_largest_packet_blocks(&system->framing);
    system->most_vls = settings->number[GP_SET_VLS];
    if (gp_settings_given(settings, GP_SET_VLS))
        raise_adapter_lanes(settings);
    lay_cables(system);
    if (gp_settings_given(settings, GP_SET_VLS))
        return;
    for (const gp_hop *hop; (hop = hop_of_smallest_lane(system))->vls > 1 &&
                            smaller_buffer_bytes(hop) / hop->vls < 2 * packet_bytes;) {
        system->most_vls = exp2(ceil(log2(hop->vls)) - 1);
        lay_cables(system);
    }
    settings->number[GP_SET_VLS] = system->hops[system->longest_hop].vls;
}

static gp_status check_packet_fits(const gp_system *system, gp_error *error)
{
    const double *number = system->settings.number;
    const double blocks = gp_largest_packet_blocks(&system->framing);
    const double packet_bytes = blocks * GP_CREDIT_BLOCK_BYTES;
    const bool has_credits = system->protocol == GP_INFINIBAND;
    const gp_hop *hop = hop_of_smallest_lane(system);
    const double lanes = hop->vls, buffer_bytes = smaller_buffer_bytes(hop);
    if (has_credits && number[GP_SET_CREDIT_LIMIT] < blocks)
        return GP_REFUSE(error,
                         "credit-limit %.0f is less than one packet at MTU %u; the least is "
                         "%.0f",
                         number[GP_SET_CREDIT_LIMIT], system->framing.mtu_bytes, blocks);
    if (buffer_bytes < packet_bytes)
        return GP_REFUSE(error,
                         "a buffer of %.0f bytes is smaller than one packet at MTU %u; the "
                         "least is %.0f, or lower --mtu",
                         buffer_bytes, system->framing.mtu_bytes, packet_bytes * lanes);
    if (buffer_bytes < packet_bytes * lanes)
        return GP_REFUSE(error,
                         "a buffer of %.0f bytes split among %.0f VLs is smaller than one "
                         "packet at MTU %u; use --vls %.0f, a buffer of %.0f, or a lower --mtu",
                         buffer_bytes, lanes, system->framing.mtu_bytes,
                         exp2(floor(log2(buffer_bytes / packet_bytes))), packet_bytes * lanes);
    return GP_OK;
}

/* Records what was assumed for the longest hop, so that it shows among the settings. */
static void record_longest_hop(gp_system *system)
{
    gp_settings *settings = &system->settings;
    const gp_hop *hop = &system->hops[system->longest_hop];
    const gp_hop_end *end = &hop->ends[1 - gp_system_source_end(system)];
    gp_assume(settings, GP_SET_MEDIUM, hop->length_m > LONGEST_COPPER_M, GP_FROM_DEFAULT);
    if (gp_settings_given(settings, GP_SET_BUFFER))
        return;
    gp_settings_put(settings, GP_SET_BUFFER, end->buffer_bytes, GP_FROM_CATALOGUE);
    settings->mark[GP_SET_BUFFER] = end->buffer_is_guess ? GP_GUESSED : GP_UNMARKED;
    if (!is_extended(system))
        return;
    if (system->protocol == GP_INFINIBAND && !gp_settings_given(settings, GP_SET_CREDIT_LIMIT))
        gp_settings_unset(settings, GP_SET_CREDIT_LIMIT);
    else if (system->protocol != GP_INFINIBAND)
        settings->number[GP_SET_PFC_HEADROOM] = end->headroom_bytes;
}

gp_status gp_resolve_path(const gp_catalogue *catalogue, gp_system *system, gp_warnings *warnings,
                          gp_error *error)
{
    gp_settings *settings = &system->settings;
    GP_TRY(fill_from_parts(catalogue, system, error));
    GP_TRY(count_hops(catalogue, system, error));
    GP_TRY(gp_check_copper(catalogue, system, settings->number[GP_SET_CABLE], error));
    system->data_rate_bps = gp_settings_has(settings, GP_SET_LINK_RATE)
                                ? settings->number[GP_SET_LINK_RATE]
                                : gp_link_data_bps(system->link) *
                                      gp_fec_efficiency((gp_fec)settings->number[GP_SET_FEC]);

    if (system->protocol == GP_INFINIBAND) {
        gp_set_aside(settings, GP_SET_PFC_HEADROOM, "on InfiniBand", warnings);
        gp_assume_default(settings, GP_SET_CREDIT_LIMIT);
        settle_lanes(system);
    } else {
        gp_set_aside(settings, GP_SET_VLS, "on RoCE", warnings);
        gp_set_aside(settings, GP_SET_CREDIT_LIMIT, "on RoCE", warnings);
        gp_assume(settings, GP_SET_PFC_HEADROOM,
                  connectx_headroom_bytes(system->data_rate_bps, system->framing.mtu_bytes),
                  GP_FROM_DEFAULT);
        system->most_vls = 1;
        lay_cables(system);
    }
    GP_TRY(check_packet_fits(system, error));
    record_longest_hop(system);
    return GP_OK;
}
