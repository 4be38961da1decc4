/* A fabric's links and bottlenecks, in words. */
#include "sim/study/fabric/fabric.h"

#include "model/cluster/names.h"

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

gp_text gp_fabric_cause_place(const gp_fabric *fabric, gp_flow_cause cause)
{
    if (cause.limit == GP_LIMIT_WIRE || cause.limit == GP_LIMIT_CREDITS)
        return gp_link_name(fabric->cluster, cause.port);
    return gp_text_of("%s", gp_port_device(fabric->cluster, cause.port)->name);
}

static gp_text cause_text(const gp_fabric *fabric, gp_flow_cause cause)
{
    const gp_text place = gp_fabric_cause_place(fabric, cause);
    const gp_port_result *port = &fabric->results.ports[cause.port];
    const gp_hop *hop = &gp_port_cable(fabric->cluster, cause.port)->hop;
    switch (cause.limit) {
    case GP_LIMIT_WIRE:
        return port->flows > 1
                   ? gp_text_of("link %s, shared by %u", place.text, port->flows)
                   : gp_text_of("link %s, at %s", place.text, gp_link_text(hop->link).text);
    case GP_LIMIT_CREDITS:
        return gp_text_of("%s on %s, over %s", bottleneck_word(fabric, GP_BY_CREDITS), place.text,
                          gp_length_text(hop->length_m).text);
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
