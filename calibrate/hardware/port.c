#include "calibrate/hardware/port.h"

#include <math.h>
#include <string.h>

#include "model/base/names.h"

const char *gp_link_layer_name(gp_link_layer layer)
{
    static const char *const NAMES[] = {NULL, "InfiniBand", "Ethernet"};
    return NAMES[layer];
}

uint32_t gp_lanes_of_code(double code)
{
    static const uint32_t LANES[] = {0, 1, 2, 4, 8, 15};
    const size_t count = GP_COUNT(LANES);
    return code >= 0 && code < (double)count ? LANES[(size_t)code] : 0;
}

/* HDR100 and its successors: two lanes, which need be no fault. */
static bool is_sold_at_half_width(gp_link link)
{
    return link.width == 2 && link.speed >= GP_HDR && link.speed != GP_ETHERNET;
}

static size_t links_up_to(gp_speed newest, double gbps, double lanes, const char *generation,
                          gp_link *link, gp_text *names)
{
    /* No adapter's port is wider than four lanes, so wider links count only when stated. */
    static const int WIDTHS[] = {4, 2, 1, 8, 12};
    size_t count = 0;
    *names = (gp_text){""};
    for (size_t i = 0; i < GP_COUNT(WIDTHS); i++) {
        for (gp_speed speed = GP_SDR; speed <= newest; speed++) {
            const gp_link candidate = {speed, WIDTHS[i]};
            const bool exists =
                WIDTHS[i] == 4 || WIDTHS[i] == 1 || (WIDTHS[i] == 2 && speed >= GP_FDR);
            if ((lanes > 0 ? lanes != WIDTHS[i] : !exists) ||
                (gbps > 0 && fabs(gp_link_advertised_bps(candidate) / 1e9 - gbps) > 0.6) ||
                (*generation && !gp_same_name(generation, gp_link_generation(candidate).text)))
                continue;
            /* A link that has lost lanes falls to one far more often than to two. */
            if (!count || (link->width == 2 && !is_sold_at_half_width(*link) && WIDTHS[i] == 1))
                *link = candidate;
            *names = gp_text_of("%s%s%s", names->text, count++ ? " or " : "",
                                gp_link_text(candidate).text);
        }
    }
    return count;
}

size_t gp_links_advertised_as(double gbps, double lanes, const char *generation, gp_link *link,
                              gp_text *names)
{
    return links_up_to(GP_ETHERNET - 1, gbps, lanes, generation, link, names);
}

size_t gp_port_links(const gp_host_port *port, const char *generation, gp_link *link,
                     gp_text *names)
{
    const size_t count = port->best_link.width ? links_up_to(port->best_link.speed, port->rate_gbps,
                                                             port->lanes, generation, link, names)
                                               : 0;
    return count ? count
                 : gp_links_advertised_as(port->rate_gbps, port->lanes, generation, link, names);
}

gp_link gp_port_likely_link(const gp_host_port *port, gp_text *names)
{
    gp_link link = port->link;
    *names = (gp_text){""};
    if (!link.width && port->rate_gbps > 0 && port->layer != GP_LAYER_ETHERNET &&
        !port->is_software)
        gp_port_links(port, "", &link, names);
    return link;
}

/* A rate shows a fault only on a port that is known to be InfiniBand. */
static gp_link infiniband_link(const gp_host_port *port, gp_text *names)
{
    const gp_link link = gp_port_likely_link(port, names);
    return port->layer == GP_LAYER_INFINIBAND ? link : (gp_link){0};
}

static void add_link_finding(gp_link actual, gp_link capable, const char *text,
                             gp_findings *findings, gp_warnings *warnings)
{
    gp_findings_add(findings, warnings,
                    (gp_finding){GP_SHOWS_FAULT, GP_FAULT_LINK_RATE, GP_SET_LINK,
                                 gp_link_text(actual).text, gp_link_text(capable).text,
                                 .text = text});
}

static void add_width_finding(gp_text label, gp_link link, const char *reason,
                              gp_findings *findings, gp_warnings *warnings)
{
    add_link_finding(link, (gp_link){link.speed, GP_FULL_WIDTH},
                     gp_string(&findings->texts, "the link of %s is downgraded to %s (%s), %s",
                               label.text, link.width == 1 ? "one lane" : "two lanes",
                               gp_link_text(link).text, reason),
                     findings, warnings);
}

void gp_port_check_width(const gp_hosts *hosts, const gp_component *port, gp_findings *findings,
                         gp_warnings *warnings)
{
    gp_text names;
    const gp_link link = infiniband_link(&port->port, &names);
    if (link.width && link.width < GP_FULL_WIDTH && !is_sold_at_half_width(link))
        add_width_finding(gp_component_label(hosts, port), link,
                          strstr(names.text, " or ")
                              ? "or perhaps to two of an older speed, which is usually a bad cable"
                              : "which is usually a bad cable",
                          findings, warnings);
}

/* One tool may give the speed, and another the widths. */
static uint32_t enabled_lanes(const gp_hosts *hosts, uint32_t lanes)
{
    for (const gp_component *at = hosts->components; at < hosts->components + hosts->count; at++)
        if (at->kind == GP_COMPONENT_PORT && at->port.lanes == lanes &&
            at->port.enabled_lanes > lanes)
            return at->port.enabled_lanes;
    return 0;
}

/* A rate alone may be that of half the stated link, or of an older one. Either is a fault. */
static bool may_be_half_of(const gp_host_port *port, gp_link stated)
{
    const gp_link half = {stated.speed, 2};
    gp_text names;
    return !port->link.width && infiniband_link(port, &names).width &&
           is_sold_at_half_width(half) &&
           fabs(gp_link_advertised_bps(half) / 1e9 - port->rate_gbps) < 1;
}

void gp_port_check_half_width(const gp_hosts *hosts, const gp_component *port, gp_link stated,
                              gp_findings *findings, gp_warnings *warnings)
{
    const bool may_be_half = may_be_half_of(&port->port, stated);
    const gp_link link = may_be_half ? (gp_link){stated.speed, 2} : port->port.link;
    if (!is_sold_at_half_width(link))
        return;
    const bool is_stated = stated.width && stated.speed == link.speed;
    const uint32_t enabled = enabled_lanes(hosts, (uint32_t)link.width);
    const char *reason = NULL;
    if (is_stated && stated.width > link.width)
        reason = gp_string(&findings->texts, "%sthough the link is given as %s",
                           may_be_half ? "or to an older speed, " : "", gp_link_text(stated).text);
    else if (!is_stated && enabled)
        reason = gp_string(&findings->texts,
                           "though the port has %u enabled; if it was bought so, as with a "
                           "splitter cable, give --link %s",
                           enabled, gp_link_text(link).text);
    else if (!is_stated)
        gp_warn(warnings,
                "a link of %s is taken to be meant, as with a splitter cable; if four lanes were "
                "bought, give --link %s",
                gp_link_text(link).text, gp_link_generation(link).text);
    if (reason)
        add_width_finding(gp_component_label(hosts, port), link, reason, findings, warnings);
}

void gp_port_check_speed(const gp_hosts *hosts, const gp_component *port, gp_link stated,
                         gp_findings *findings, gp_warnings *warnings)
{
    gp_text names;
    const gp_host_port *own = &port->port;
    const gp_link link = gp_port_likely_link(own, &names);
    if (!stated.width || !link.width || own->is_software || own->state == GP_PORT_DOWN ||
        !gp_same_fabric(link, stated))
        return;
    const double gap_bps =
        own->link.width ? gp_link_data_bps(stated) - fmax(own->members, 1) * gp_link_data_bps(link)
                        : gp_link_advertised_bps(stated) - gp_link_advertised_bps(link);
    /* The checks of width speak of the rest. */
    const bool is_older =
        link.speed == GP_ETHERNET || (link.speed < stated.speed && !may_be_half_of(own, stated));
    if (is_older && gap_bps > 0)
        add_link_finding(link, stated,
                         gp_string(&findings->texts,
                                   "the link of %s has trained to %s, though it is given as %s",
                                   gp_component_label(hosts, port).text,
                                   *names.text ? names.text : gp_link_text(link).text,
                                   gp_link_text(stated).text),
                         findings, warnings);
}
