/* Each Ethernet port's headroom, and what that leaves of its switch's shared buffer. */
#include "model/resolve/steps.h"

#include <math.h>
#include <stdlib.h>

/* The cables that headroom is set for until someone says otherwise. */
#define SWITCH_CABLE_M 300.0 /* guessed: the longest in SONiC's tables */
#define ADAPTER_CABLE_M 7.0  /* specified: mlx5's default */

/* Guessed: a maker's own settings leave at least this share of the buffer, since many ports can
 * draw on one pool of headroom. */
#define LEAST_SHARED 0.5

/* The headroom of one switch's ports. */
typedef struct reservation {
    double usual_bytes, chosen_bytes;
    size_t ports, chosen_ports;
} reservation;

gp_headroom_rule gp_headroom_rule_of(const gp_settings *parts, bool is_switch, double mtu_bytes)
{
    if (!is_switch || !gp_settings_has(parts, GP_SET_SWITCH_HEADROOM))
        return gp_connectx_headroom_rule(gp_data_rate_bps(parts), mtu_bytes);
    return (gp_headroom_rule){parts->number[GP_SET_SWITCH_HEADROOM],
                              fmax(1, parts->number[GP_SET_SWITCH_HEADROOM_SLOPE])};
}

/* The user's headroom is the long cables'; one from the catalogue is every port's. */
static bool is_chosen(const gp_hop_plan *plan, int side)
{
    const gp_settings *parts = plan->ends[side].settings;
    return gp_settings_given(parts, GP_SET_PFC_HEADROOM)
               ? plan->is_long
               : gp_settings_has(parts, GP_SET_PFC_HEADROOM);
}

/* An extender has its own already. */
static void set_headroom(const gp_hop_plan *plan, int side, const gp_system *system)
{
    const gp_device_parts device = plan->ends[side];
    const gp_settings *parts = device.settings;
    gp_hop *hop = plan->hop;
    gp_hop_end *end = &hop->ends[side];
    const bool has_own_rule = device.is_switch && gp_settings_has(parts, GP_SET_SWITCH_HEADROOM);
    const double usual_bytes = gp_headroom_for_cable(
        gp_headroom_rule_of(parts, device.is_switch, system->framing.mtu_bytes),
        gp_data_rate_bps(plan->link_parts), has_own_rule ? SWITCH_CABLE_M : ADAPTER_CABLE_M);
    const double chosen_bytes = parts->number[GP_SET_PFC_HEADROOM];
    end->headroom_bytes =
        is_chosen(plan, side) && gp_settings_given(parts, GP_SET_PFC_HEADROOM)
            ? chosen_bytes
            : fmax(end->headroom_bytes, is_chosen(plan, side) ? chosen_bytes : usual_bytes);
    const double packet_bytes = GP_CREDIT_BLOCK_BYTES * gp_largest_packet_blocks(&system->framing);
    end->may_overflow =
        parts->number[GP_SET_PFC] == 0 ||
        end->headroom_bytes < gp_pause_round_trip_s(hop, side, packet_bytes) * hop->rate_bps / 8;
}

/* A port whose buffer the user has described has that to itself. Returns 0 then. */
static double shared_buffer_bytes(const gp_hop_plan *plan, int side)
{
    const gp_settings *parts = plan->ends[side].settings;
    const double bytes = parts->number[GP_SET_SWITCH_SHARED_BUFFER];
    const bool has_own = plan->buffer_bytes > 0 ||
                         (plan->is_long && gp_settings_given(parts, GP_SET_BUFFER)) ||
                         (plan->hop->ends[side].buffer_bytes > bytes &&
                          !gp_settings_given(parts, GP_SET_SWITCH_SHARED_BUFFER));
    return plan->ends[side].is_switch && !has_own ? bytes : 0;
}

static void reserve(const gp_hop_plan *plan, int side, reservation *reserved)
{
    const bool has_pfc = plan->ends[side].settings->number[GP_SET_PFC] != 0;
    const double bytes = has_pfc ? plan->hop->ends[side].headroom_bytes : 0;
    *(is_chosen(plan, side) ? &reserved->chosen_bytes : &reserved->usual_bytes) += bytes;
    reserved->chosen_ports += is_chosen(plan, side);
    reserved->ports++;
}

static gp_status refuse_headroom(const gp_settings *parts, const reservation *reserved,
                                 double room_bytes, gp_error *error)
{
    const bool is_guess = parts->mark[GP_SET_SWITCH_SHARED_BUFFER] == GP_GUESSED;
    return GP_REFUSE(
        error,
        "a pfc-headroom of %s on %zu port%s does not fit in the %s that %s %s for all its ports; "
        "the most is %.0f, or name a --switch with more, or give --switch-shared-buffer",
        gp_bytes_text(parts->number[GP_SET_PFC_HEADROOM]).text, reserved->chosen_ports,
        reserved->chosen_ports == 1 ? "" : "s",
        gp_bytes_text(parts->number[GP_SET_SWITCH_SHARED_BUFFER]).text,
        gp_settings_name(parts, GP_SET_SWITCH), is_guess ? "is taken to have" : "has",
        floor(fmax(0, room_bytes) / fmax(1, (double)reserved->chosen_ports)));
}

static gp_status share_buffer(const gp_hop_plan *plan, int side, const reservation *reserved,
                              const gp_system *system, gp_error *error)
{
    const gp_settings *parts = plan->ends[side].settings;
    const double whole_bytes = shared_buffer_bytes(plan, side), alpha = system->congestion.alpha;
    const double left_bytes = fmax(LEAST_SHARED * whole_bytes, whole_bytes - reserved->usual_bytes);
    const double packet_bytes = GP_CREDIT_BLOCK_BYTES * gp_largest_packet_blocks(&system->framing);
    const double least_bytes = (double)reserved->ports * packet_bytes;
    if (reserved->chosen_bytes > 0 && reserved->chosen_bytes > left_bytes - least_bytes)
        return refuse_headroom(parts, reserved, left_bytes - least_bytes, error);
    gp_hop_end *end = &plan->hop->ends[side];
    end->shared_bytes = left_bytes - reserved->chosen_bytes;
    /* A lone port stops where it holds alpha times what is still free. */
    end->buffer_bytes =
        fmin(end->buffer_bytes, fmax(packet_bytes, floor(alpha / (1 + alpha) * end->shared_bytes)));
    return GP_OK;
}

gp_status gp_resolve_headroom(const gp_hop_plan *plans, size_t count, gp_system *system,
                              size_t *refused, gp_error *error)
{
    uint32_t last_device = 0;
    for (const gp_hop_plan *plan = plans; plan < plans + count; plan++)
        last_device =
            (uint32_t)fmax(last_device, fmax(plan->ends[GP_NEAR].index, plan->ends[GP_PEER].index));
    reservation *reserved = calloc(last_device + 1, sizeof *reserved);
    if (!reserved)
        return GP_NO_MEMORY(error);
    gp_assume_default(&system->settings, GP_SET_SWITCH_ALPHA);
    system->congestion.alpha = system->settings.number[GP_SET_SWITCH_ALPHA];
    for (size_t port = 0; port < 2 * count; port++) {
        const gp_hop_plan *plan = &plans[port / 2];
        const int side = (int)(port % 2);
        set_headroom(plan, side, system);
        system->loss.may_overflow |= plan->hop->ends[side].may_overflow;
        if (shared_buffer_bytes(plan, side) > 0)
            reserve(plan, side, &reserved[plan->ends[side].index]);
    }
    gp_status status = GP_OK;
    for (size_t port = 0; status == GP_OK && port < 2 * count; port++) {
        const gp_hop_plan *plan = &plans[ *refused = port / 2];
        const int side = (int)(port % 2);
        if (shared_buffer_bytes(plan, side) > 0)
            status = share_buffer(plan, side, &reserved[plan->ends[side].index], system, error);
    }
    free(reserved);
    return status;
}
