#include "sim/present/text/plan.h"

#include <math.h>

#include "sim/present/text/collective.h"
#include "sim/present/text/evidence.h"
#include "sim/present/text/headroom.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/prediction.h"
#include "sim/present/text/settings.h"
#include "sim/study/plan/buffer.h"

static const char *slow_end_name(gp_metric metric)
{
    return metric == GP_LATENCY ? "high" : "low";
}

const char *gp_option_title(gp_strings *pool, const gp_plan_option *option)
{
    const gp_system *system = &option->prediction.system;
    const gp_server_spec *server = &system->nodes[GP_NEAR].server;
    const gp_text slot = gp_settings_text(&system->settings, GP_SET_PCIE);
    const int links = option->hardware.links;
    const uint32_t ports = gp_port_count(server);
    return gp_string(
        pool, "%s%s%s, %s%s%s%s %s%s", links > 1 ? gp_string(pool, "%d links of ", links) : "",
        ports > 1 ? gp_string(pool, "%u ports of ", ports) : "", gp_link_text(system->link).text,
        server->adapters > 1 ? gp_string(pool, "%u ", server->adapters)
        : ports > 1          ? "one "
                             : "",
        gp_settings_name(&system->settings, GP_SET_HCA), server->adapters > 1 ? " cards" : "",
        server->adapters > 1 ? ", each" : "",
        server->pcie_links > 1 ? gp_string(pool, "on %u %s links", server->pcie_links, slot.text)
                               : gp_string(pool, "in a %s slot", slot.text),
        option->hardware.is_extended ? ", with range extenders" : "");
}

static const char *chance_text(gp_strings *pool, const gp_plan_option *option)
{
    enum { STEP_PERCENT = 5 }; /* a range supports no finer figure */
    const double percent = STEP_PERCENT * floor(100 * option->chance / STEP_PERCENT);
    if (option->certainty == GP_LIKELY)
        return gp_string(pool, "\nLikely: its chance of meeting the target is about %.0f%%.",
                         percent);
    if (option->certainty != GP_CONDITIONAL)
        return "";
    return gp_string(pool, "\nOnly if the vendor confirms the buffer; then %s.",
                     option->headroom >= 0
                         ? "it is sure"
                         : gp_string(pool, "its chance is about %.0f%%", percent));
}

const char *gp_option_outlook(gp_strings *pool, const gp_plan_option *option, gp_metric metric)
{
    const gp_loss_step *next = gp_next_limit(&option->losses);
    const char *text = gp_string(pool, "%.1f%% %s at the %s end.%s", 100 * fabs(option->headroom),
                                 option->headroom < 0 ? "short" : "headroom", slow_end_name(metric),
                                 chance_text(pool, option));
    if (metric == GP_LATENCY || !next)
        return text;
    return gp_string(pool, "%s\nBottleneck: %s. Next: %s, at %s.", text,
                     gp_limit_name(option->prediction.cause.limit),
                     gp_step_title(&option->prediction, next),
                     gp_work_figure_text(&option->prediction.system.work, GP_GOODPUT,
                                         option->hardware.links * next->limit_bps)
                         .text);
}

static const char *buffer_text(gp_strings *pool, const gp_plan_option *option)
{
    const gp_system *system = &option->prediction.system;
    const double lanes = system->settings.number[GP_SET_VLS];
    size_t other_long_cables = 0;
    for (size_t i = 0; i < system->hop_count; i++)
        other_long_cables += i != system->longest_hop && system->hops[i].length_m > GP_LONG_CABLE_M;
    const char *text = gp_string(
        pool,
        "%s Ask the vendor for at least %.0f KiB of receive buffer per port, at both "
        "ends of the %s cable%s%s.",
        option->hardware.has_deep_buffers
            ? "These optics are sold, but the switches' buffers are not public."
        : option->certainty == GP_CONDITIONAL
            ? "This needs more buffer than can be counted on, and its size is not public."
            : "The buffer size is a guess, with a margin for error.",
        option->buffer_to_ask_bytes / 1024, gp_length_text(gp_longest_cable_m(system)).text,
        other_long_cables ? " and of the other long ones" : "",
        system->protocol == GP_INFINIBAND
            ? gp_string(pool, ", to run %.0f virtual lane%s", lanes, lanes > 1 ? "s" : "")
            : "");
    if (!gp_settings_has(&option->choices, GP_SET_CREDIT_LIMIT))
        return text;
    return gp_string(pool,
                     "%s\nAsk too whether one lane can advertise %.0f credits of 64 bytes, "
                     "which is past the classic limit.",
                     text, option->choices.number[GP_SET_CREDIT_LIMIT]);
}

/* What a second port on a card adds, where its slot holds it back. */
static const char *shared_slot_text(gp_strings *pool, const gp_prediction *prediction)
{
    const gp_bounds *bounds = &prediction->bounds;
    const gp_server_spec *server = &prediction->system.nodes[GP_NEAR].server;
    const double port_bps = bounds->limit_bps[GP_LIMIT_WIRE] / bounds->used.ports;
    const double card_bps =
        fmin(bounds->limit_bps[GP_LIMIT_SOURCE_PCIE], bounds->limit_bps[GP_LIMIT_SINK_PCIE]) /
        bounds->used.adapters[GP_NEAR];
    if (server->ports > 1 && card_bps < 0.9 * server->ports * port_bps)
        return gp_string(pool,
                         "A card's ports share its PCIe, which allows %s; on cards of their own "
                         "they could carry %s.",
                         gp_rate_text(card_bps).text, gp_rate_text(server->ports * port_bps).text);
    if (server->ports > 1 || server->adapters != 2)
        return "";
    const double most_bps = prediction->system.settings.number[GP_SET_HCA_TOTAL_RATE];
    if (most_bps > 0 && most_bps < 2 * gp_link_data_bps(prediction->system.link))
        return "It takes two cards, as this adapter is not sold with two such ports.";
    if (card_bps < 1.5 * port_bps)
        return gp_string(pool,
                         "A second port in place of the second card would gain little: a card's "
                         "ports share its PCIe, which allows %s.",
                         gp_rate_text(card_bps).text);
    return "";
}

static const char *node_conditions(gp_strings *pool, const gp_plan_option *option)
{
    const char *text = shared_slot_text(pool, &option->prediction);
    if (option->prediction.system.work.processes > 1 &&
        !gp_settings_has(&option->settings, GP_SET_PROCESSES))
        text = gp_join(pool, text, "\n", "The figure is for a process on each card.");
    if (gp_settings_has(&option->choices, GP_SET_PCIE_LINKS))
        text = gp_join(pool, text, "\n",
                       "That is the adapter's Socket Direct model, which takes two slots.");
    return text;
}

static const char *ethernet_conditions(gp_strings *pool, const gp_plan_option *option)
{
    const gp_settings *choices = &option->choices;
    const gp_headroom_study *pfc = &option->pfc;
    const char *text = "";
    if (pfc->needed_bytes > 0 && gp_settings_has(choices, GP_SET_SWITCH))
        text = gp_string(pool, "It takes a %s switch at each end of %s cable.",
                         gp_settings_name(choices, GP_SET_SWITCH),
                         gp_cables_of(&option->hardware) > 1 ? "each" : "the");
    if (gp_settings_has(choices, GP_SET_PFC_HEADROOM))
        text = gp_join(pool, text, " ", gp_headroom_needs(pool, pfc));
    if (gp_settings_has(choices, GP_SET_PFC_HEADROOM) && !option->buffer_is_guess)
        text = gp_join(pool, text, "\n", gp_headroom_reach(pool, pfc));
    if (gp_settings_has(choices, GP_SET_RECOVERY))
        text = gp_join(pool, text, "\n",
                       "Selective repeat needs firmware that has RDMA_SELECTIVE_REPEAT_EN.");
    return text;
}

const char *gp_option_conditions(gp_strings *pool, const gp_plan_option *option)
{
    const gp_cable_choice *cable = &option->prediction.cable;
    const char *text = cable->is_known ? gp_cable_summary(pool, cable) : "";
    if (!option->hardware.is_sold && (cable->is_sold || !cable->is_known))
        text = gp_join(pool, text, "\n", "Not all of this hardware is sold today.");
    text = gp_join(pool, text, "\n", node_conditions(pool, option));
    if (option->hardware.links > 1)
        text = gp_join(
            pool, text, "\n",
            gp_string(
                pool,
                "The figures are the sum of %d links, and the flags describe one. Each has its own "
                "adapters and long-haul ports. A queue pair takes one path, so traffic needs "
                "several queue pairs, spread over the ports, to use them all.",
                option->hardware.links));
    if (option->buffer_to_ask_bytes > 0)
        text = gp_join(pool, text, "\n", buffer_text(pool, option));
    text = gp_join(pool, text, "\n", ethernet_conditions(pool, option));
    if (gp_settings_has(&option->choices, GP_SET_MTU) &&
        option->prediction.system.protocol != GP_INFINIBAND)
        text = gp_join(pool, text, "\n", "That MTU needs jumbo frames on every port.");
    if (gp_settings_has(&option->choices, GP_SET_IPOIB))
        text = gp_join(pool, text, "\n",
                       "From ConnectX-4 on, connected mode needs enhanced IPoIB turned off, "
                       "which not every driver allows.");
    return text;
}

const char *gp_plan_summary(gp_strings *pool, const gp_plan *plan)
{
    const gp_system *system = &(plan->count ? plan->options : &plan->nearest)->prediction.system;
    const gp_text target =
        gp_work_figure_text(&system->work, plan->target.metric, plan->target.value);
    if (!plan->sure_count)
        return gp_string(pool, "Nothing in the catalogue is sure to give %s with these settings.",
                         target.text);
    return gp_string(
        pool,
        "The least hardware that gives %s in %s, even at the %s end of its range:", target.text,
        system->work.pattern == GP_COLLECTIVE ? gp_collective_summary(pool, system)
                                              : system->work.benchmark->name,
        slow_end_name(plan->target.metric));
}

const char *gp_plan_obstacle(gp_strings *pool, const gp_plan *plan)
{
    const gp_prediction *nearest = &plan->nearest.prediction;
    if (plan->obstacle == GP_TOO_SLOW)
        return gp_prediction_reason(pool, nearest);
    if (plan->obstacle == GP_BUFFER_UNKNOWN)
        return "The target is met only if the ports have enough buffer for this cable, and vendors "
               "do not publish its size.";
    if (plan->obstacle == GP_WOULD_DROP)
        return gp_string(pool,
                         "It would lose packets whenever it was paused: over this cable a port "
                         "needs %s of buffer, half of it as PFC headroom.",
                         gp_bytes_text(gp_lossless_buffer_bytes(nearest)).text);
    return gp_string(
        pool, "The expected figure meets the target, but the %s end of its range does not. %s",
        slow_end_name(plan->target.metric), gp_prediction_reason(pool, nearest));
}
