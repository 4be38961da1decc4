/* Each cable's rate, delay, lanes and buffers, from the parts at its two ends. */
#include "model/resolve/steps.h"

#include <math.h>

#include "model/catalogue/cable_types.h"

/* Guessed: an extender holds two round trips, so that it is never the limit. */
#define EXTENDER_ROUND_TRIPS 2.0

static bool is_extended(const gp_hop_plan *plan, const gp_settings *parts)
{
    return plan->is_long && parts->number[GP_SET_SWITCH_EXTENDS] != 0;
}

static void size_extender(const gp_hop *hop, const gp_framing *framing, gp_hop_end *end)
{
    const double round_trip_bytes =
        (2 * hop->delay_s + hop->credit_delay_s + end->forwarding_s) * hop->rate_bps / 8;
    /* Small packets waste up to half of their blocks. */
    const double lane_bytes = EXTENDER_ROUND_TRIPS * round_trip_bytes +
                              4.0 * GP_CREDIT_BLOCK_BYTES * gp_largest_packet_blocks(framing);
    end->buffer_bytes = fmax(end->buffer_bytes, ceil(lane_bytes) * hop->vls);
    end->headroom_bytes = ceil(lane_bytes);
    end->buffer_is_guess = false;
}

static gp_hop_end describe_end(const gp_hop_plan *plan, gp_device_parts device,
                               const gp_framing *framing)
{
    const gp_settings *parts = device.settings;
    const gp_hop *hop = plan->hop;
    const gp_setting buffer = plan->is_long && gp_settings_given(parts, GP_SET_BUFFER)
                                  ? GP_SET_BUFFER
                              : device.is_switch ? GP_SET_SWITCH_BUFFER
                                                 : gp_setting_at(GP_SET_HCA_BUFFER, device.end);
    gp_hop_end end = {
        .buffer_bytes = plan->buffer_bytes > 0 ? plan->buffer_bytes : parts->number[buffer],
        .forwarding_s = device.is_switch ? parts->number[GP_SET_SWITCH_LATENCY] : 0,
        .buffer_is_guess = plan->buffer_bytes == 0 && parts->mark[buffer] == GP_GUESSED,
    };
    if (is_extended(plan, parts) && buffer != GP_SET_BUFFER && plan->buffer_bytes == 0)
        size_extender(hop, framing, &end);
    if (hop->link.speed == GP_ETHERNET)
        return end;
    end.headroom_bytes = 0;
    end.lane_blocks = floor(end.buffer_bytes / GP_CREDIT_BLOCK_BYTES / hop->vls);
    if (!is_extended(plan, parts) || gp_settings_given(parts, GP_SET_CREDIT_LIMIT))
        end.lane_blocks = fmin(end.lane_blocks, parts->number[GP_SET_CREDIT_LIMIT]);
    return end;
}

static double lanes_at(gp_device_parts device)
{
    const double *number = device.settings->number;
    return device.is_switch
               ? number[GP_SET_VLS]
               : fmin(number[GP_SET_VLS], gp_value_at(device.settings, GP_SET_HCA_VLS, device.end));
}

/* The subnet manager settles each cable's lanes apart, at the least of its two ends and `most_vls`.
 */
static void describe_hop(const gp_hop_plan *plan, const gp_framing *framing, double most_vls)
{
    const double *number = plan->link_parts->number;
    const gp_link link = gp_link_decode(number[GP_SET_LINK]);
    const bool is_fibre = gp_settings_given(plan->link_parts, GP_SET_MEDIUM)
                              ? number[GP_SET_MEDIUM] == GP_FIBRE
                              : plan->length_m > GP_LONGEST_COPPER_M;
    *plan->hop = (gp_hop){
        .link = link,
        .length_m = plan->length_m,
        .rate_bps = gp_data_rate_bps(plan->link_parts) * (1 - number[GP_SET_LINK_OVERHEAD]),
        .delay_s = plan->length_m * (is_fibre ? GP_FIBRE_S_PER_M : GP_COPPER_S_PER_M) +
                   gp_fec_delay_s((gp_fec)number[GP_SET_FEC], link),
        .credit_delay_s = number[GP_SET_CREDIT_DELAY],
        .vls = link.speed == GP_ETHERNET
                   ? 1
                   : fmin(most_vls, fmin(lanes_at(plan->ends[0]), lanes_at(plan->ends[1]))),
        .is_long = plan->is_long,
    };
    for (int side = 0; side < GP_ENDS; side++)
        plan->hop->ends[side] = describe_end(plan, plan->ends[side], framing);
}

static double smaller_buffer_bytes(const gp_hop *hop)
{
    return fmin(hop->ends[GP_NEAR].buffer_bytes, hop->ends[GP_PEER].buffer_bytes);
}

static double lane_bytes(const gp_hop *hop)
{
    return smaller_buffer_bytes(hop) / hop->vls;
}

/* Returns the plan of the hop with the smallest lane. */
static const gp_hop_plan *describe_hops(const gp_hop_plan *plans, size_t count,
                                        const gp_framing *framing, double most_vls)
{
    const gp_hop_plan *smallest = plans;
    for (const gp_hop_plan *plan = plans; plan < plans + count; plan++) {
        describe_hop(plan, framing, most_vls);
        smallest = lane_bytes(plan->hop) < lane_bytes(smallest->hop) ? plan : smallest;
    }
    return smallest;
}

static gp_status check_packet_fits(const gp_system *system, const gp_hop *hop, gp_error *error)
{
    const double credit_limit = system->settings.number[GP_SET_CREDIT_LIMIT];
    const double blocks = gp_largest_packet_blocks(&system->framing);
    const double packet_bytes = blocks * GP_CREDIT_BLOCK_BYTES;
    const double buffer_bytes = smaller_buffer_bytes(hop);
    if (system->protocol == GP_INFINIBAND && credit_limit < blocks)
        return GP_REFUSE(error,
                         "credit-limit %.0f is less than one packet at MTU %u; the least is %.0f",
                         credit_limit, system->framing.mtu_bytes, blocks);
    if (buffer_bytes < packet_bytes)
        return GP_REFUSE(error,
                         "a buffer of %.0f bytes is smaller than one packet at MTU %u; the "
                         "least is %.0f, or lower --mtu",
                         buffer_bytes, system->framing.mtu_bytes, packet_bytes * hop->vls);
    if (lane_bytes(hop) < packet_bytes)
        return GP_REFUSE(error,
                         "a buffer of %.0f bytes split among %.0f VLs is smaller than one "
                         "packet at MTU %u; use --vls %.0f, a buffer of %.0f, or a lower --mtu",
                         buffer_bytes, hop->vls, system->framing.mtu_bytes,
                         exp2(floor(log2(buffer_bytes / packet_bytes))), packet_bytes * hop->vls);
    return GP_OK;
}

/* Records what was assumed for the longest hop, so that it shows among the settings. */
static void record_longest_hop(gp_system *system, const gp_hop_plan *plan)
{
    gp_settings *settings = &system->settings;
    const gp_hop_end *end = &plan->hop->ends[1 - gp_system_source_end(system)];
    const bool has_credits = system->protocol == GP_INFINIBAND;
    if (has_credits && !gp_settings_given(settings, GP_SET_VLS))
        settings->number[GP_SET_VLS] = plan->hop->vls;
    if (!has_credits) {
        gp_assume(settings, GP_SET_PFC_HEADROOM, 0, GP_FROM_DEFAULT);
        settings->number[GP_SET_PFC_HEADROOM] = end->headroom_bytes;
    }
    if (gp_settings_given(settings, GP_SET_BUFFER))
        return;
    gp_settings_put(settings, GP_SET_BUFFER, end->buffer_bytes, GP_FROM_CATALOGUE);
    settings->mark[GP_SET_BUFFER] = end->buffer_is_guess ? GP_GUESSED : GP_UNMARKED;
    if (has_credits && is_extended(plan, settings) &&
        !gp_settings_given(settings, GP_SET_CREDIT_LIMIT))
        gp_settings_unset(settings, GP_SET_CREDIT_LIMIT);
}

gp_status gp_resolve_hops(const gp_catalogue *catalogue, const gp_hop_plan *plans, size_t count,
                          const gp_hop_plan *longest, gp_system *system, size_t *refused,
                          gp_error *error)
{
    const double packet_bytes = GP_CREDIT_BLOCK_BYTES * gp_largest_packet_blocks(&system->framing);
    const gp_hop_plan *smallest = describe_hops(plans, count, &system->framing, INFINITY);
    while (!gp_settings_given(&system->settings, GP_SET_VLS) && smallest->hop->vls > 1 &&
           lane_bytes(smallest->hop) < 2 * packet_bytes)
        smallest =
            describe_hops(plans, count, &system->framing, exp2(ceil(log2(smallest->hop->vls)) - 1));
    for (*refused = 0; *refused < count; ++*refused)
        GP_TRY(gp_check_copper(catalogue, plans[*refused].link_parts, plans[*refused].length_m,
                               error));
    *refused = (size_t)(smallest - plans);
    GP_TRY(check_packet_fits(system, smallest->hop, error));
    if (system->protocol != GP_INFINIBAND)
        GP_TRY(gp_resolve_headroom(plans, count, system, refused, error));
    record_longest_hop(system, longest);
    return GP_OK;
}
