/* A fabric's links and bottlenecks, in words. */
#include "sim/study/fabric.h"

#include "model/topology_names.h"

const char *gp_flow_bottleneck_name(const gp_flow_result *result)
{
    return result->links ? gp_bottleneck_name(gp_limit_bottleneck(result->cause.limit))
                         : "disconnected";
}

int gp_flow_class(const gp_flow_result *result)
{
    if (!result->links)
        return GP_FLOW_DISCONNECTED;
    return result->is_victim ? GP_FLOW_VICTIM : (int)gp_limit_bottleneck(result->cause.limit);
}

static const char *bottleneck_word(const gp_fabric *fabric, gp_bottleneck bottleneck)
{
    if (bottleneck == GP_BY_CREDITS && fabric->system.protocol != GP_INFINIBAND)
        return "PFC";
    return bottleneck == GP_BY_PCIE ? "PCIe" : gp_bottleneck_name(bottleneck);
}

gp_text gp_flow_class_text(const gp_fabric *fabric, int class)
{
    if (class >= GP_FLOW_VICTIM)
        return gp_text_of(class == GP_FLOW_VICTIM ? "stuck behind others" : "disconnected");
    return gp_text_of("bound by %s", bottleneck_word(fabric, class));
}

gp_text gp_fabric_link_name(const gp_fabric *fabric, gp_port_id port)
{
    return gp_text_of("%s -> %s", gp_port_name(fabric->topology, port).text,
                      gp_port_name(fabric->topology, port ^ 1).text);
}

gp_text gp_fabric_cause_place(const gp_fabric *fabric, gp_fabric_cause cause)
{
    if (cause.limit == GP_LIMIT_WIRE || cause.limit == GP_LIMIT_CREDITS)
        return gp_fabric_link_name(fabric, cause.port);
    return gp_text_of("%s", gp_port_device(fabric->topology, cause.port)->name);
}

static gp_text cause_text(const gp_fabric *fabric, gp_fabric_cause cause)
{
    const gp_text place = gp_fabric_cause_place(fabric, cause);
    const gp_port_result *port = &fabric->port_results[cause.port];
    switch (cause.limit) {
    case GP_LIMIT_WIRE:
        return port->flows > 1
                   ? gp_text_of("link %s, shared by %u", place.text, port->flows)
                   : gp_text_of("link %s, at %s", place.text, gp_link_text(port->link).text);
    case GP_LIMIT_CREDITS:
        return gp_text_of("%s on %s, over %s", bottleneck_word(fabric, GP_BY_CREDITS), place.text,
                          gp_length_text(port->length_m).text);
    case GP_LIMIT_STATIC_RATE:
        return gp_text_of("its rate limit");
    case GP_LIMIT_WINDOW:
        return gp_text_of("its window");
    default:
        return gp_text_of("%s of %s", bottleneck_word(fabric, gp_limit_bottleneck(cause.limit)),
                          place.text);
    }
}

gp_text gp_fabric_flow_reason(const gp_fabric *fabric, const gp_flow_result *result)
{
    if (!result->links)
        return gp_text_of("disconnected");
    return gp_text_of("%s%s", result->is_victim ? "stuck behind " : "",
                      cause_text(fabric, result->root).text);
}

static gp_text kind_name(const gp_cable *cable)
{
    if (cable->link.width == 0)
        return (gp_text){""};
    return cable->lacks_speed ? gp_text_of("%dx", cable->link.width) : gp_link_text(cable->link);
}

size_t gp_fabric_count_links(const gp_fabric *fabric, gp_link_count counts[GP_MAX_LINK_KINDS])
{
    double codes[GP_MAX_LINK_KINDS];
    size_t kinds = 0;
    for (size_t i = 0; i < fabric->topology->cable_count; i++) {
        const gp_cable *cable = &fabric->topology->cables[i];
        const double code = gp_link_encode(cable->link) * (cable->lacks_speed ? -1 : 1);
        size_t kind = 0;
        while (kind < kinds && codes[kind] != code)
            kind++;
        if (kind == GP_MAX_LINK_KINDS)
            continue;
        if (kind == kinds)
            counts[kinds++] = (gp_link_count){kind_name(cable), 0};
        counts[kind].count++;
        for (; kind > 0 && counts[kind].count > counts[kind - 1].count; kind--) {
            const gp_link_count overtaken = counts[kind - 1];
            counts[kind - 1] = counts[kind];
            counts[kind] = overtaken;
            codes[kind] = codes[kind - 1];
        }
        codes[kind] = code;
    }
    return kinds;
}
