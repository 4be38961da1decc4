#include "model/system.h"

#include <math.h>

#include "model/profile.h"
#include "model/resolve.h"

void gp_assume(gp_settings *settings, gp_setting setting, double number, gp_origin origin)
{
    if (!gp_settings_has(settings, setting))
        gp_settings_put(settings, setting, number, origin);
}

void gp_assume_default(gp_settings *settings, gp_setting setting)
{
    if (!gp_settings_has(settings, setting))
        gp_settings_parse(settings, setting, gp_setting_describe(setting)->fallback,
                          GP_FROM_DEFAULT, NULL);
}

void gp_set_aside(gp_settings *settings, gp_setting setting, const char *reason,
                  gp_warnings *warnings)
{
    if (settings->origin[setting] == GP_FROM_FLAG)
        gp_warn(warnings, "%s has no effect %s", gp_setting_name(setting).text, reason);
    if (!gp_settings_given(settings, setting))
        gp_settings_unset(settings, setting);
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

static gp_protocol settle_protocol(gp_system *system, gp_warnings *warnings)
{
    if (system->link.speed != GP_ETHERNET) {
        gp_set_aside(&system->settings, GP_SET_ROCE, "on an InfiniBand link", warnings);
        return GP_INFINIBAND;
    }
    gp_assume_default(&system->settings, GP_SET_ROCE);
    return system->settings.number[GP_SET_ROCE] == 0 ? GP_ROCE_V1 : GP_ROCE_V2;
}

gp_status gp_system_resolve(const gp_basis *basis, const gp_settings *given, gp_system *system,
                            gp_warnings *warnings, gp_error *error)
{
    *system = (gp_system){.settings = *given};
    gp_settings *settings = &system->settings;
    if (basis->profile)
        gp_profile_apply(basis->profile, settings);

    gp_adapter_habits habits;
    GP_TRY(gp_resolve_nodes(basis->catalogue, settings, &habits, warnings, error));
    gp_profile_warn_of_servers(basis->profile, settings, warnings);
    for (int end = 0; end < GP_ENDS; end++)
        system->nodes[end] = describe_node(settings, end);
    system->link = gp_link_decode(settings->number[GP_SET_LINK]);
    system->protocol = settle_protocol(system, warnings);
    GP_TRY(gp_resolve_run(system, &habits, warnings, error));
    return gp_resolve_path(basis->catalogue, system, warnings, error);
}

int gp_system_source_end(const gp_system *system)
{
    return gp_opcode_fetches(system->work.verb) ? GP_PEER : GP_NEAR;
}

bool gp_link_is_known(const gp_system *system)
{
    return system->settings.origin[GP_SET_LINK] != GP_FROM_DEFAULT ||
           gp_settings_given(&system->settings, GP_SET_LINK_RATE);
}
