#include "sim/study/tune/headroom.h"

#include <math.h>

#include "model/hardware/headroom.h"
#include "sim/study/whatif/override.h"

enum { KIB = 1024 };

static double whole_kib(double bytes)
{
    return KIB * ceil(bytes / KIB);
}

static int sink_end(const gp_system *system)
{
    return 1 - gp_system_source_end(system);
}

static const gp_hop *hop_of(const gp_prediction *prediction)
{
    return &prediction->system.hops[prediction->bounds.credits.hop];
}

static gp_headroom_port port_at(const gp_prediction *prediction, int end)
{
    const gp_system *system = &prediction->system;
    const gp_settings *settings = &system->settings;
    const gp_hop *hop = hop_of(prediction);
    const gp_hop_end *port = &hop->ends[end];
    const bool is_switch = hop != &system->hops[end == GP_NEAR ? 0 : system->hop_count - 1];
    const gp_headroom_rule rule =
        gp_headroom_rule_of(settings, is_switch, system->framing.mtu_bytes);
    return (gp_headroom_port){
        .is_switch = is_switch,
        .is_guess = port->buffer_is_guess ||
                    (is_switch && settings->mark[GP_SET_SWITCH_HEADROOM] == GP_GUESSED),
        .part = gp_text_of(
            "%s",
            gp_settings_name(settings, is_switch ? GP_SET_SWITCH : gp_setting_at(GP_SET_HCA, end))),
        .rule_bytes = whole_kib(gp_headroom_for_cable(rule, system->data_rate_bps, hop->length_m)),
        .buffer_bytes = port->shared_bytes > 0 ? settings->number[GP_SET_SWITCH_SHARED_BUFFER]
                                               : port->buffer_bytes};
}

/* With the largest packets, whatever the run sends. */
static double needed_bytes(const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    const gp_hop *hop = hop_of(prediction);
    const double packet_bytes = GP_CREDIT_BLOCK_BYTES * gp_largest_packet_blocks(&system->framing);
    return whole_kib(gp_pause_round_trip_s(hop, sink_end(system), packet_bytes) * hop->rate_bps /
                     8);
}

/* What so much headroom leaves below the receiver's pause threshold; NAN if it is refused. */
static double left_bytes(const gp_parameter_sources *sources, const gp_settings *given,
                         const gp_prediction *prediction, double headroom_bytes)
{
    gp_settings settings = *given;
    gp_settings_put(&settings, GP_SET_PFC_HEADROOM, headroom_bytes, GP_FROM_FLAG);
    gp_system system;
    if (gp_system_resolve(sources, &settings, &system, NULL, NULL) != GP_OK)
        return NAN;
    const gp_hop_end *port = &system.hops[prediction->bounds.credits.hop].ends[sink_end(&system)];
    return port->buffer_bytes - (port->shared_bytes > 0 ? 0 : headroom_bytes);
}

double gp_headroom_to_set(const gp_parameter_sources *sources, const gp_settings *given,
                          const gp_prediction *prediction)
{
    const gp_headroom_port port = port_at(prediction, sink_end(&prediction->system));
    const double least_bytes = needed_bytes(prediction);
    const double rule_bytes = fmax(port.rule_bytes, least_bytes);
    const double most_left_bytes = left_bytes(sources, given, prediction, least_bytes);
    if (isnan(most_left_bytes))
        return 0;
    /* A port's fixed share may be less than a round trip whatever the headroom. */
    return left_bytes(sources, given, prediction, rule_bytes) >= fmin(least_bytes, most_left_bytes)
               ? rule_bytes
               : least_bytes;
}

gp_settings gp_enough_headroom(const gp_parameter_sources *sources, const gp_settings *given,
                               const gp_prediction *prediction)
{
    const double bytes =
        gp_lacks_headroom(prediction) ? gp_headroom_to_set(sources, given, prediction) : 0;
    return bytes > 0 ? gp_change_of(GP_SET_PFC_HEADROOM, bytes) : (gp_settings){0};
}

gp_settings gp_lossless_changes(const gp_parameter_sources *sources, const gp_settings *given,
                                const gp_prediction *prediction)
{
    if (prediction->system.protocol == GP_INFINIBAND || prediction->system.congestion.has_pfc)
        return gp_enough_headroom(sources, given, prediction);
    const gp_settings pfc = gp_change_of(GP_SET_PFC, 1), paused = gp_changed(given, &pfc);
    gp_prediction bound;
    if (!gp_resolve_bounds(sources, &paused, &bound))
        return (gp_settings){0};
    const gp_settings headroom = gp_enough_headroom(sources, &paused, &bound);
    return gp_changed(&pfc, &headroom);
}

/* The longest cable whose headroom leaves so many of its round trips below the threshold. */
static double longest_m(const gp_parameter_sources *sources, const gp_settings *given,
                        const gp_prediction *prediction, double round_trips)
{
    const gp_hop *hop = hop_of(prediction);
    double fits = 0, fails = port_at(prediction, sink_end(&prediction->system)).buffer_bytes;
    while (fails - fits > fmax(1, fails / 2000)) {
        const double bytes = floor((fits + fails) / 2);
        *(left_bytes(sources, given, prediction, bytes) >= round_trips * bytes ? &fits : &fails) =
            bytes;
    }
    const double bytes_per_m = 2 * GP_FIBRE_S_PER_M * hop->rate_bps / 8;
    return fmax(0, hop->length_m + (fits - prediction->bounds.credits.needed_bytes) / bytes_per_m);
}

gp_headroom_study gp_headroom_study_of(const gp_parameter_sources *sources,
                                       const gp_settings *given, const gp_prediction *prediction)
{
    const gp_system *system = &prediction->system;
    if (!system->congestion.has_pfc || gp_has_extenders(system))
        return (gp_headroom_study){0};
    return (gp_headroom_study){
        .length_m = hop_of(prediction)->length_m,
        .needed_bytes = prediction->bounds.credits.needed_bytes,
        .to_set_bytes = gp_headroom_to_set(sources, given, prediction),
        .ports = {port_at(prediction, sink_end(system)), port_at(prediction, 1 - sink_end(system))},
        .lossless_m = longest_m(sources, given, prediction, 0),
        .full_rate_m = longest_m(sources, given, prediction, 1)};
}

/* Lower is better: the least buffer, and any that takes its maker's headroom before one that takes
 * only the need. INFINITY if it will not do. Adds the headroom to `changes`. */
static double rank_of_switch(const gp_parameter_sources *sources, const gp_settings *given,
                             gp_settings *changes)
{
    const gp_settings settings = gp_changed(given, changes);
    gp_prediction bound;
    if (!gp_resolve_bounds(sources, &settings, &bound))
        return INFINITY;
    const gp_headroom_port port = port_at(&bound, sink_end(&bound.system));
    const double bytes = gp_headroom_to_set(sources, &settings, &bound);
    if (bytes == 0 || !gp_is_between_switches(&bound.system) ||
        bound.system.settings.mark[GP_SET_SWITCH_BUFFER] == GP_GUESSED ||
        left_bytes(sources, &settings, &bound, bytes) < needed_bytes(&bound))
        return INFINITY;
    if (gp_lacks_headroom(&bound))
        gp_settings_put(changes, GP_SET_PFC_HEADROOM, bytes, GP_FROM_FLAG);
    return port.buffer_bytes +
           (bytes < port.rule_bytes) * gp_setting_describe(GP_SET_SWITCH_SHARED_BUFFER)->maximum;
}

gp_settings gp_switches_for_cable(const gp_parameter_sources *sources, const gp_settings *given,
                                  bool keeps_switch)
{
    const gp_catalogue *catalogue = sources->catalogue;
    gp_settings open = *given, both_ends = {0}, best = {0};
    gp_settings_unset(&open, GP_SET_PFC_HEADROOM);
    if (!gp_settings_has(given, GP_SET_SWITCHES) && given->cable_count <= 1)
        both_ends = gp_change_of(GP_SET_SWITCHES, 2);
    if (keeps_switch)
        return isfinite(rank_of_switch(sources, &open, &both_ends)) ? both_ends : best;
    double best_rank = INFINITY;
    for (const gp_part *part = catalogue->parts; part < catalogue->parts + catalogue->count;
         part++) {
        if (part->kind != GP_PART_SWITCH || part->is_family || !(part->is_sold || part->is_users) ||
            !(gp_part_number(catalogue, part, GP_SET_SWITCH_SHARED_BUFFER) > 0))
            continue;
        gp_settings changes = both_ends;
        gp_settings_put_name(&changes, GP_SET_SWITCH, part->name, GP_FROM_FLAG);
        const double rank = rank_of_switch(sources, &open, &changes);
        if (rank < best_rank) {
            best_rank = rank;
            best = changes;
        }
    }
    return best;
}
