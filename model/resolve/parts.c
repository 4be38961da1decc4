/* The parts' parameters: from the user, the profile and the catalogue, and then as plain numbers.
 */
#include "model/resolve/steps.h"

#include <math.h>

/* Guessed: of a wake-up, half is the interrupt and half the scheduler. */
#define INTERRUPT_SHARE 0.5

static gp_status add_link_and_switch(const gp_catalogue *catalogue, gp_settings *settings,
                                     gp_error *error)
{
    const gp_text generation = gp_link_generation(gp_link_decode(settings->number[GP_SET_LINK]));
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

/* Firmware can raise an adapter's count, so the catalogue's does not overrule the user's `vls`. */
static void raise_adapter_lanes(gp_settings *settings)
{
    for (int end = 0; end < GP_ENDS && gp_settings_given(settings, GP_SET_VLS); end++) {
        const gp_setting own = gp_setting_at(GP_SET_HCA_VLS, end);
        if (!gp_settings_given(settings, own) &&
            settings->number[own] < settings->number[GP_SET_VLS])
            gp_settings_put(settings, own, settings->number[GP_SET_VLS], GP_FROM_DEFAULT);
    }
}

static void settle_protocol(gp_settings *settings, gp_warnings *warnings)
{
    if (gp_link_decode(settings->number[GP_SET_LINK]).speed == GP_ETHERNET) {
        gp_assume_default(settings, GP_SET_ROCE);
        gp_set_aside(settings, GP_SET_VLS, "on RoCE", warnings);
        gp_set_aside(settings, GP_SET_CREDIT_LIMIT, "on RoCE", warnings);
    } else {
        gp_set_aside(settings, GP_SET_ROCE, "on an InfiniBand link", warnings);
        gp_set_aside(settings, GP_SET_PFC_HEADROOM, "on InfiniBand", warnings);
        gp_assume_default(settings, GP_SET_CREDIT_LIMIT);
        raise_adapter_lanes(settings);
    }
}

gp_status gp_resolve_parts(const gp_parameter_sources *sources, const gp_settings *given,
                           gp_parts *parts, gp_warnings *warnings, gp_error *error)
{
    *parts = (gp_parts){*given, INFINITY};
    gp_profile_apply(sources->profile, &parts->settings);
    GP_TRY(gp_resolve_nodes(sources->catalogue, parts, warnings, error));
    gp_profile_warn_of_servers(sources->profile, &parts->settings, warnings);
    GP_TRY(add_link_and_switch(sources->catalogue, &parts->settings, error));
    settle_protocol(&parts->settings, warnings);
    return GP_OK;
}

double gp_data_rate_bps(const gp_settings *parts)
{
    return gp_settings_has(parts, GP_SET_LINK_RATE)
               ? parts->number[GP_SET_LINK_RATE]
               : gp_link_data_bps(gp_link_decode(parts->number[GP_SET_LINK])) *
                     gp_fec_efficiency((gp_fec)parts->number[GP_SET_FEC]);
}

static double value_at(const gp_settings *settings, gp_setting setting, int end)
{
    return settings->number[gp_setting_at(setting, end)];
}

static gp_pcie describe_pcie(const gp_settings *settings, int end)
{
    const gp_slot slot = gp_slot_decode(value_at(settings, GP_SET_PCIE, end));
    const gp_slot best = gp_slot_decode(value_at(settings, GP_SET_HCA_PCIE, end));
    const double mps_bytes = value_at(settings, GP_SET_MPS, end);
    return (gp_pcie){
        .trained = {(int)fmin(slot.generation, best.generation), (int)fmin(slot.lanes, best.lanes)},
        .mps_bytes = (uint32_t)mps_bytes,
        .mrrs_bytes = (uint32_t)value_at(settings, GP_SET_MRRS, end),
        .completion_bytes =
            (uint32_t)fmin(mps_bytes, value_at(settings, GP_SET_COMPLETION_SIZE, end)),
        .gap_symbols = value_at(settings, GP_SET_TLP_GAP, end),
    };
}

static gp_node_spec describe_node(const gp_settings *settings, int end)
{
    const gp_adapter_spec adapter = {
        .buffer_bytes = value_at(settings, GP_SET_HCA_BUFFER, end),
        .tags = (uint32_t)lround(value_at(settings, GP_SET_HCA_TAGS, end)),
        .cqe_bytes = (uint32_t)value_at(settings, GP_SET_HCA_CQE, end),
        .blueflame = (gp_blueflame)value_at(settings, GP_SET_HCA_BLUEFLAME, end),
        .latency_s = value_at(settings, GP_SET_HCA_LATENCY, end),
        .message_rate_hz = value_at(settings, GP_SET_HCA_MESSAGE_RATE, end),
        .qp_rate_hz = value_at(settings, GP_SET_HCA_QP_RATE, end),
        .atomic_rate_hz = value_at(settings, GP_SET_HCA_ATOMIC_RATE, end),
        .bandwidth_bps = value_at(settings, GP_SET_HCA_BANDWIDTH, end),
        .qp_read_bps = value_at(settings, GP_SET_HCA_QP_READ_RATE, end),
        .onload_cost_s = value_at(settings, GP_SET_HCA_ONLOAD_COST, end),
    };
    const gp_host_spec host = {
        .memory_latency_s = value_at(settings, GP_SET_MEMORY_LATENCY, end),
        .post_cost_s = value_at(settings, GP_SET_POST_COST, end),
        .poll_cost_s = value_at(settings, GP_SET_POLL_COST, end),
        .mmio_cost_s = value_at(settings, GP_SET_MMIO_COST, end),
        .wakeup_latency_s = value_at(settings, GP_SET_WAKEUP_LATENCY, end),
        .mpi_cost_s = value_at(settings, GP_SET_MPI_COST, end),
        .copy_rate_bps = value_at(settings, GP_SET_COPY_RATE, end),
        .ip_packet_cost_s = value_at(settings, GP_SET_IP_PACKET_COST, end),
        .ip_copy_rate_bps = value_at(settings, GP_SET_IP_COPY_RATE, end),
        .ip_write_cost_s = value_at(settings, GP_SET_IP_WRITE_COST, end),
    };
    return (gp_node_spec){adapter, describe_pcie(settings, end), host};
}

/* Verbs go through the vendor's library, and on an onload adapter through the kernel too. MPI
 * libraries go round both where they can write work requests themselves: UCX on mlx5, and PSM.
 * UCX also spreads its reads over several queue pairs from NDR on. */
gp_node_spec gp_node_spec_of(const gp_settings *parts, int end, const gp_workload *work)
{
    gp_node_spec node = describe_node(parts, end);
    if (gp_pattern_is_mpi(work->pattern)) {
        node.adapter.onload_cost_s = 0;
        node.adapter.qp_read_bps = 0;
        node.host.post_cost_s *= value_at(parts, GP_SET_HCA_MPI_POST_SHARE, end);
    } else if (node.adapter.onload_cost_s > 0) {
        node.adapter.latency_s += INTERRUPT_SHARE * node.host.wakeup_latency_s / GP_ENDS;
    }
    return node;
}
