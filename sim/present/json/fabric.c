#include "sim/present/json/fabric.h"

#include "model/cluster/names.h"
#include "sim/present/text/fabric.h"

static json_t *ends_json(const gp_fabric *fabric, gp_port_id from, gp_port_id to)
{
    return json_pack("{s:s, s:s}", "from", gp_port_name(fabric->cluster, from).text, "to",
                     gp_port_name(fabric->cluster, to).text);
}

static json_t *cause_json(const gp_fabric *fabric, gp_flow_cause cause)
{
    return json_pack("{s:s, s:s}", "bottleneck",
                     gp_bottleneck_name(gp_limit_bottleneck(cause.limit)), "at",
                     gp_fabric_cause_place(fabric, cause).text);
}

static json_t *flow_json(const gp_fabric *fabric, size_t index)
{
    const gp_flow *flow = &fabric->flows->items[index];
    const gp_flow_result *result = &fabric->results.flows[index];
    json_t *object = gp_json_merge(
        ends_json(fabric, flow->from, flow->to),
        json_pack("{s:i, s:f, s:i, s:b, s:s}", "vl", (int)flow->lane, "goodput_bps",
                  result->goodput_bps, "hops", (int)result->links, "many_routes",
                  result->has_many_routes, "bottleneck", gp_flow_bottleneck_name(result)));
    if (result->links)
        object = gp_json_merge(object, cause_json(fabric, result->cause));
    if (gp_may_lose(&fabric->system.loss))
        object =
            gp_json_merge(object, json_pack("{s:o}", "losses", gp_losses_json(&result->losses)));
    if (result->is_victim)
        object =
            gp_json_merge(object, json_pack("{s:o}", "behind", cause_json(fabric, result->root)));
    return object;
}

static json_t *ranking_json(const gp_fabric *fabric, const gp_port_ranking *ranking)
{
    json_t *array = json_array();
    for (size_t i = 0; i < ranking->count; i++) {
        const gp_port_id port = ranking->ports[i];
        const gp_port_result *result = &fabric->results.ports[port];
        const gp_hop *hop = &gp_port_cable(fabric->cluster, port)->hop;
        json_t *load =
            json_pack("{s:s, s:f, s:i, s:f, s:f, s:b, s:I}", "link", gp_link_text(hop->link).text,
                      "length_m", hop->length_m, "flows", (int)result->flows, "busy", result->busy,
                      "stalled", result->stalled, "backed_up", result->is_backed_up,
                      "dropped_packets", (json_int_t)result->dropped_packets);
        array = gp_json_append(array, gp_json_merge(ends_json(fabric, port, port ^ 1), load));
    }
    return array;
}

static json_t *ratio_json(double ratio)
{
    return ratio > 0 ? json_real(ratio) : json_null();
}

static json_t *oversubscription_json(const gp_oversubscription *ratios)
{
    if (!ratios->is_known)
        return json_null();
    return json_pack("{s:o, s:o, s:o}", "leaves", ratio_json(ratios->leaves), "upper",
                     ratio_json(ratios->upper), "sites", ratio_json(ratios->sites));
}

static json_t *inventory_json(const gp_fabric *fabric)
{
    const gp_cluster *cluster = fabric->cluster;
    json_t *rates = json_array(), *slow = json_array();
    gp_link_count counts[GP_MAX_LINK_KINDS];
    const size_t kinds = gp_cluster_count_links(cluster, counts);
    for (size_t i = 0; i < kinds; i++)
        if (*counts[i].name.text)
            rates = gp_json_append(rates, json_pack("{s:s, s:I}", "link", counts[i].name.text,
                                                    "count", (json_int_t)counts[i].count));
    for (size_t i = 0; i < fabric->slow_links.count; i++) {
        const gp_slow_link *item = &fabric->slow_links.items[i];
        json_t *rate =
            json_pack("{s:s, s:s}", "link", gp_link_text(cluster->cables[item->cable].link).text,
                      "expected", gp_link_text(item->expected).text);
        slow = gp_json_append(
            slow, gp_json_merge(ends_json(fabric, 2 * item->cable, 2 * item->cable + 1), rate));
    }
    return json_pack("{s:i, s:i, s:i, s:I, s:o, s:o, s:o}", "switches", (int)cluster->switch_count,
                     "hcas", (int)cluster->adapter_count, "links", (int)cluster->cable_count,
                     "unconnected_ports", (json_int_t)cluster->unconnected_ports, "link_rates",
                     rates, "slow_links", slow, "oversubscription",
                     oversubscription_json(&fabric->oversubscription));
}

static json_t *seeds_json(const gp_seeds *seeds)
{
    json_t *aggregates = json_array();
    for (size_t i = 0; i < seeds->count; i++)
        aggregates = gp_json_append(aggregates, json_real(seeds->aggregates_bps[i]));
    return json_pack("{s:I, s:o, s:f, s:o, s:f, s:f}", "first", (json_int_t)seeds->first,
                     "aggregates_bps", aggregates, "mean_bps", seeds->mean_bps, "deviation_bps",
                     seeds->count > 1 ? json_real(seeds->deviation_bps) : json_null(), "lowest_bps",
                     seeds->lowest_bps, "highest_bps", seeds->highest_bps);
}

static json_t *routing_json(const gp_fabric *fabric)
{
    const gp_settings *settings = &fabric->system.settings;
    if (fabric->flows->count == 0)
        return json_pack("{s:n, s:n, s:n, s:n}", "method", "routing", "routing_assumed", "seeds");
    return json_pack("{s:s, s:s, s:b, s:o}", "method", gp_method_name(fabric->method.kind),
                     "routing", gp_settings_text(settings, GP_SET_ROUTING).text, "routing_assumed",
                     !gp_settings_given(settings, GP_SET_ROUTING), "seeds",
                     seeds_json(&fabric->seeds));
}

json_t *gp_fabric_json(const gp_fabric *fabric)
{
    gp_strings pool = {0};
    const gp_warnings warnings = gp_fabric_warnings(&pool, fabric);
    json_t *flows = json_array();
    for (size_t i = 0; i < fabric->flows->count; i++)
        flows = gp_json_append(flows, flow_json(fabric, i));
    json_t *run = json_pack(
        "{s:i, s:o, s:f, s:o, s:o, s:o, s:f, s:I, s:o, s:o}", "planes",
        (int)gp_fabric_planes(fabric), "pattern", gp_json_text(fabric->pattern), "aggregate_bps",
        fabric->aggregate_bps, "flows", flows, "busiest_links",
        ranking_json(fabric, &fabric->busiest), "starved_links",
        ranking_json(fabric, &fabric->starved), "drift", fabric->results.convergence.drift,
        "simulated_packets", (json_int_t)fabric->results.packets, "settings",
        gp_settings_json(&fabric->system.settings), "warnings", gp_warnings_json(&warnings));
    run = gp_json_merge(run, json_pack("{s:o, s:s?}", "dropping_links",
                                       ranking_json(fabric, &fabric->dropping), "shortcut",
                                       gp_fabric_shortcuts(&pool, fabric)));
    return gp_json_end(
        &pool, gp_json_merge(gp_json_merge(inventory_json(fabric), routing_json(fabric)), run));
}
