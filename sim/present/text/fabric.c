#include "sim/present/text/fabric.h"

#include <math.h>

#include "model/cluster/names.h"
#include "sim/present/text/evidence.h"
#include "sim/present/text/packet_loss.h"
#include "sim/present/text/prediction.h"
#include "sim/run/fair_start.h"

#define NOTABLE_DRIFT 0.02
#define NOTABLE_DCQCN_DRIFT 0.1 /* its rates always wander a little */

const char *gp_flow_bottleneck_name(const gp_flow_result *result)
{
    return result->links ? gp_bottleneck_name(gp_limit_bottleneck(result->cause.limit))
                         : "disconnected";
}

static const char *bottleneck_word(const gp_fabric *fabric, gp_bottleneck bottleneck)
{
    if (bottleneck == GP_BY_CREDITS && fabric->system.protocol != GP_INFINIBAND)
        return "PFC";
    return gp_bottleneck_label(bottleneck);
}

gp_text gp_flow_class_text(const gp_fabric *fabric, int class)
{
    if (class >= GP_FLOW_VICTIM)
        return gp_text_of(class == GP_FLOW_VICTIM ? "stuck behind others" : "disconnected");
    return gp_text_of("limited by %s", bottleneck_word(fabric, class));
}

const char *gp_oversubscription_text(gp_strings *pool, const gp_oversubscription *ratios)
{
    static const char *const PLACES[] = {"at the leaves", "above the spines", "between the halves"};
    const double values[] = {ratios->leaves, ratios->upper, ratios->sites};
    const char *text = "";
    bool blocks = false;
    for (size_t i = 0; i < GP_COUNT(values); i++) {
        const double shown = round(100 * values[i]) / 100;
        if (values[i] > 0)
            text = gp_join(pool, text, ", ", gp_string(pool, "%g:1 %s", shown, PLACES[i]));
        blocks |= shown > 1;
    }
    return *text ? gp_string(pool, "%s: %s", blocks ? "oversubscribed" : "non-blocking", text)
                 : NULL;
}

const char *gp_routing_text(gp_strings *pool, const gp_fabric *fabric)
{
    static const char *const WAYS[] = {
        [GP_STATIC] = "with one route to each destination",
        [GP_ECMP] = "by a hash of each queue pair",
        [GP_ADAPTIVE] = "each packet by the least loaded output",
    };
    const gp_settings *settings = &fabric->system.settings;
    const gp_routing routing = gp_system_routing(&fabric->system);
    return gp_string(pool, "%s (%s), %s", gp_settings_text(settings, GP_SET_ROUTING).text,
                     gp_settings_given(settings, GP_SET_ROUTING) ? "as given" : "assumed",
                     routing == GP_STATIC || fabric->has_choice
                         ? WAYS[routing]
                         : "but each flow has only one route");
}

const char *gp_congestion_text(const gp_fabric *fabric)
{
    const gp_congestion_spec *spec = &fabric->system.congestion;
    if (fabric->system.protocol == GP_INFINIBAND)
        return "link credits, and no congestion control";
    if (spec->uses_dcqcn)
        return spec->has_pfc ? "PFC and DCQCN" : "DCQCN without PFC, so full buffers drop packets";
    return spec->has_pfc ? "PFC, and no congestion control"
                         : "no PFC and no congestion control, so full buffers drop packets";
}

static const char *flow_method_text(gp_strings *pool, const gp_fabric *fabric)
{
    return gp_string(
        pool,
        "Flows are given max-min fair shares of the links and nodes, with no queues. That cannot "
        "show flows stuck behind other senders %s the unequal shares of a link whose inputs take "
        "turns, so a congested fabric may do worse. --method packets shows them%s.",
        fabric->system.protocol == GP_INFINIBAND ? "for want of credits, or"
                                                 : "under PFC, nor overflow, DCQCN or",
        fabric->method.is_assumed ? ", but takes longer at this size" : "");
}

const char *gp_fabric_shortcuts(gp_strings *pool, const gp_fabric *fabric)
{
    if (fabric->method.kind == GP_FLOW_METHOD)
        return flow_method_text(pool, fabric);
    const char *losses = gp_loss_shortcut(pool, &fabric->system, fabric->results.loss_boost);
    if (!gp_starts_fairly(&fabric->system, fabric->flows->count))
        return losses;
    return gp_join(pool,
                   "Queue pairs start at their fair shares; --dcqcn-start line-rate shows how "
                   "they get there.",
                   " ", losses ? losses : "");
}

const char *gp_fabric_method_text(gp_strings *pool, const gp_fabric *fabric)
{
    const char *shortcuts = gp_fabric_shortcuts(pool, fabric);
    if (fabric->method.kind == GP_FLOW_METHOD)
        return shortcuts;
    return gp_join(pool, "Packets are simulated one by one.", " ", shortcuts ? shortcuts : "");
}

gp_text gp_fabric_cause_place(const gp_fabric *fabric, gp_flow_cause cause)
{
    if (cause.limit == GP_LIMIT_WIRE || cause.limit == GP_LIMIT_CREDITS ||
        cause.limit == GP_LIMIT_LOSS)
        return gp_link_name(fabric->cluster, cause.port);
    return gp_text_of("%s", gp_port_device(fabric->cluster, cause.port)->name);
}

static const char *cause_text(gp_strings *pool, const gp_fabric *fabric, gp_flow_cause cause)
{
    const gp_text place = gp_fabric_cause_place(fabric, cause);
    const gp_port_result *port = &fabric->results.ports[cause.port];
    const gp_hop *hop = &gp_port_cable(fabric->cluster, cause.port)->hop;
    switch (cause.limit) {
    case GP_LIMIT_WIRE:
        return port->flows > 1
                   ? gp_string(pool, "link %s, shared by %u", place.text, port->flows)
                   : gp_string(pool, "link %s, at %s", place.text, gp_link_text(hop->link).text);
    case GP_LIMIT_CREDITS:
        return gp_string(pool, "%s on %s, over %s", bottleneck_word(fabric, GP_BY_CREDITS),
                         place.text, gp_length_text(hop->length_m).text);
    case GP_LIMIT_LOSS:
        return gp_string(pool, "%s on %s", port->dropped_packets ? "overflow" : "loss", place.text);
    case GP_LIMIT_STATIC_RATE:
        return "its rate limit";
    case GP_LIMIT_WINDOW:
        return "its window";
    default:
        return gp_string(pool, "%s of %s",
                         bottleneck_word(fabric, gp_limit_bottleneck(cause.limit)), place.text);
    }
}

const char *gp_fabric_flow_reason(gp_strings *pool, const gp_fabric *fabric,
                                  const gp_flow_result *result)
{
    if (!result->links)
        return "disconnected";
    if (result->losses.has_failed)
        return gp_string(pool, "ran out of retries, after %s",
                         cause_text(pool, fabric, result->cause));
    const bool is_on_one_route = result->has_many_routes && !result->is_victim &&
                                 gp_cable_joins_switches(fabric->cluster, result->cause.port / 2);
    return gp_string(pool, "%s%s%s", result->is_victim ? "stuck behind " : "",
                     cause_text(pool, fabric, result->root),
                     is_on_one_route ? ", on one of its routes" : "");
}

const char *gp_stall_reason(const gp_fabric *fabric, gp_port_id port)
{
    if (fabric->results.ports[port].is_backed_up)
        return "backed up";
    const gp_lane_credits lane = gp_port_credits(fabric, port);
    if (lane.limit_bytes < lane.needed_bytes && lane.buffer_bytes < lane.needed_bytes)
        return "credit limit and buffer too small";
    return lane.limit_bytes < lane.buffer_bytes ? "credit limit too low" : "buffer too small";
}

static void warn_if_unsettled(gp_strings *pool, const gp_fabric *fabric, gp_warnings *warnings)
{
    const gp_convergence *convergence = &fabric->results.convergence;
    const char *mend = gp_string(pool, "for steadier figures try --packets %.0f",
                                 4 * (double)fabric->results.packets);
    if (convergence->silent_flows > 0)
        gp_warn(warnings,
                "%zu of the flows got so few turns that they delivered nothing in the last %s; %s",
                convergence->silent_flows, gp_time_text(convergence->batch_s).text, mend);
    else if (convergence->drift >
             (fabric->system.congestion.uses_dcqcn ? NOTABLE_DCQCN_DRIFT : NOTABLE_DRIFT))
        gp_warn(warnings, "the flows' rates still moved by %.0f%% when the simulation ended; %s",
                100 * convergence->drift, mend);
    else if (convergence->is_cut_short && !gp_starts_fairly(&fabric->system, fabric->flows->count))
        gp_warn(warnings, "the last batch took only %s, which is short for DCQCN and timeouts; %s",
                gp_time_text(convergence->batch_s).text, mend);
    else if (convergence->is_filling)
        gp_warn(warnings, "buffers were still filling, so some flows may yet slow; %s", mend);
}

static void warn_if_spreading(gp_strings *pool, const gp_fabric *fabric, gp_warnings *warnings)
{
    const gp_system *system = &fabric->system;
    const gp_pause_spread *spread = &fabric->spread;
    const char *plural = spread->victims == 1 ? "" : "s";
    if (spread->victims > 0 && system->congestion.has_pfc)
        gp_warn(warnings,
                "pause storm: pauses have spread back over %zu link%s, and hold up %zu flow%s that "
                "could go faster, the slowest behind %s; %s",
                spread->links, spread->links == 1 ? "" : "s", spread->victims, plural,
                cause_text(pool, fabric, spread->root),
                system->congestion.uses_dcqcn ? "DCQCN acts too late, so lower --ecn-min"
                                              : "try --congestion-control dcqcn");
    else if (spread->victims > 0 && fabric->has_choice && gp_system_routing(system) == GP_ADAPTIVE)
        gp_warn(warnings,
                "adaptive routing spreads a slow flow's backlog over all its routes, which holds "
                "up %zu other%s; InfiniBand's congestion control would ease that, and is not "
                "modelled",
                spread->victims, plural);
}

static void warn_of_unseen_overflow(const gp_fabric *fabric, gp_warnings *warnings)
{
    if (fabric->method.kind == GP_FLOW_METHOD && fabric->system.loss.may_overflow)
        gp_warn(warnings, "buffers here can overflow, which the flow method cannot show, so these "
                          "rates may be far too high; try --method packets");
}

static void warn_of_losses(const gp_fabric *fabric, gp_warnings *warnings)
{
    size_t failed = 0;
    for (size_t flow = 0; flow < fabric->flows->count; flow++)
        failed += fabric->results.flows[flow].losses.has_failed;
    if (failed > 0)
        gp_warn(warnings,
                "%zu of the flows ran out of retries, and would stop with 'transport retry counter "
                "exceeded'",
                failed);
    if (fabric->dropping.count == 0 || !fabric->system.congestion.has_pfc)
        return;
    const gp_port_id port = fabric->dropping.ports[0];
    gp_warn(warnings,
            "more arrives after a pause than the PFC headroom holds, so packets are dropped, most "
            "on %s; that cable needs a --pfc-headroom of %s",
            gp_link_name(fabric->cluster, port).text,
            gp_headroom_text(gp_port_credits(fabric, port).needed_bytes).text);
}

gp_warnings gp_fabric_warnings(gp_strings *pool, const gp_fabric *fabric)
{
    gp_warnings warnings = fabric->warnings;
    if (fabric->doubted.needed_bytes > 0)
        gp_warn(&warnings, "%s", gp_unknown_credits(pool, fabric->doubted));
    if (fabric->unsold_cable.is_known)
        gp_warn(&warnings, "%s", gp_cable_summary(pool, &fabric->unsold_cable));
    warn_if_unsettled(pool, fabric, &warnings);
    if (fabric->method.kind == GP_PACKET_METHOD)
        warn_if_spreading(pool, fabric, &warnings);
    warn_of_losses(fabric, &warnings);
    warn_of_unseen_overflow(fabric, &warnings);
    if (fabric->stalls_on_guess)
        gp_warn(&warnings,
                "links wait for credits, and the size of their buffers is a guess, so these rates "
                "are too; give --buffer if you know it");
    return warnings;
}
