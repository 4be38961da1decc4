#include "sim/study/prediction/prediction.h"

#include <math.h>

#include "model/collective/pipeline.h"

gp_prediction gp_network_prediction(const gp_prediction *prediction)
{
    gp_prediction network = *prediction;
    if (prediction->system.work.pattern != GP_COLLECTIVE)
        return network;
    network.system = gp_collective_stream(&prediction->system);
    network.bounds = gp_bounds_of(&network.system);
    network.estimate[GP_GOODPUT].value = GP_ENDS * prediction->node_bps;
    network.estimate[GP_MESSAGE_RATE].value =
        network.estimate[GP_GOODPUT].value / gp_counted_bits(&network.system.work);
    return network;
}

gp_lane_credits gp_lane_credits_of(const gp_system *system, const gp_credit_loop *loop,
                                   int sink_end)
{
    const gp_hop *hop = &system->hops[loop->hop];
    const double limit_bytes = system->settings.number[GP_SET_CREDIT_LIMIT] * GP_CREDIT_BLOCK_BYTES;
    const bool has_limit = system->protocol == GP_INFINIBAND && loop->at_hand_bytes <= limit_bytes;
    return (gp_lane_credits){loop->needed_bytes, hop->ends[sink_end].buffer_bytes / hop->vls,
                             has_limit ? limit_bytes : INFINITY, hop->vls};
}

bool gp_is_built_in(const gp_system *system, gp_setting part, int end)
{
    const gp_settings *settings = &system->settings;
    return gp_settings_given(settings, gp_setting_at(GP_SET_SERVER, end)) &&
           settings->origin[gp_setting_at(GP_SET_HOST, end)] == GP_FROM_CATALOGUE &&
           settings->origin[gp_setting_at(part, end)] == GP_FROM_CATALOGUE;
}

bool gp_ports_are_sold(const gp_system *system)
{
    for (int end = 0; end < GP_ENDS; end++) {
        const uint32_t ports = system->nodes[end].server.ports;
        const double most_bps = gp_value_at(&system->settings, GP_SET_HCA_TOTAL_RATE, end);
        if (ports > 1 && most_bps > 0 && ports * gp_link_data_bps(system->link) > most_bps)
            return false;
    }
    return true;
}

bool gp_is_held_by_dcqcn(const gp_prediction *prediction)
{
    const double nearly_full = 0.9;
    const gp_bounds *bounds = &prediction->bounds;
    return prediction->losses.was_cut && prediction->bottleneck != GP_BY_LOSS &&
           prediction->system.work.pattern != GP_COLLECTIVE &&
           prediction->estimate[GP_GOODPUT].value <
               nearly_full * bounds->limit_bps[bounds->tightest];
}

gp_text gp_headroom_text(double needed_bytes)
{
    return gp_text_of("%.0f KiB", ceil(needed_bytes / 1024));
}

bool gp_lacks_headroom(const gp_prediction *prediction)
{
    const gp_credit_loop *loop = &prediction->bounds.credits;
    return prediction->system.congestion.has_pfc && loop->needed_bytes > loop->at_hand_bytes;
}

bool gp_may_overflow(const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    return system->protocol != GP_INFINIBAND &&
           (!system->congestion.has_pfc || gp_lacks_headroom(prediction));
}

bool gp_cable_matters(const gp_prediction *prediction)
{
    return gp_longest_cable_m(&prediction->system) > GP_LONG_CABLE_M ||
           prediction->bottleneck == GP_BY_CREDITS;
}
