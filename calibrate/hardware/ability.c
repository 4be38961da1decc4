#include "calibrate/hardware/ability.h"

#include <math.h>
#include <string.h>

#include "calibrate/hardware/port.h"

/* In Gb/s as advertised. Either is 0 if it is not known. */
typedef struct ability {
    double least_gbps, best_gbps;
    bool is_own; /* the best is this port's, and not that of its model's fastest card */
} ability;

static double gbps_of(gp_link link)
{
    return link.width ? gp_link_advertised_bps(link) / 1e9 : 0;
}

gp_link gp_part_best_link(const gp_catalogue *catalogue, const gp_part *part, gp_link link)
{
    return gp_link_decode(gp_part_number(
        catalogue, part, link.speed == GP_ETHERNET ? GP_SET_HCA_ETHERNET : GP_SET_HCA_LINK));
}

static ability ability_of(const gp_port_context *context, const char *device, gp_link link)
{
    const gp_part *part = context->part;
    const gp_port_offers *offers = &context->offers;
    const double own_gbps = fmax(offers->supported_gbps, offers->enabled_gbps);
    const double ddr_gbps = gbps_of((gp_link){GP_DDR, GP_FULL_WIDTH});
    ability able = {0};
    if (part)
        able = (ability){gbps_of(part->sold_from[link.speed == GP_ETHERNET]),
                         .best_gbps = gbps_of(gp_part_best_link(context->catalogue, part, link))};
    /* Guessed: no card is sold at under a quarter of its best rate, and none after DDR at SDR. */
    else if (link.speed != GP_ETHERNET && (own_gbps > ddr_gbps || strstr(device, "mlx5")))
        able.least_gbps = fmax(own_gbps / 4, ddr_gbps);
    /* What is enabled may have been lowered by mistake, so it cannot excuse a port. */
    if (own_gbps > 0 && (offers->supported_gbps > 0 || own_gbps >= able.least_gbps))
        able = (ability){fmin(able.least_gbps, own_gbps), own_gbps, true};
    return able;
}

static gp_text ability_text(ability able, const gp_part *part, bool is_below_all)
{
    if (able.is_own)
        return gp_text_of("though it can do %g Gb/s", able.best_gbps);
    if (!part || able.best_gbps == 0)
        return gp_text_of("the rate that links fall back to");
    if (!is_below_all)
        return gp_text_of("though the fastest %s does %g Gb/s", part->name, able.best_gbps);
    return able.least_gbps < able.best_gbps
               ? gp_text_of("though a %s does %g to %g Gb/s", part->name, able.least_gbps,
                            able.best_gbps)
               : gp_text_of("though a %s does %g Gb/s", part->name, able.best_gbps);
}

static const char *why_slow(const gp_port_offers *offers, double gbps)
{
    if (offers->enabled_gbps > 0 && offers->enabled_gbps <= gbps)
        return "; no faster speed is enabled";
    if (offers->cable_gbps > 0 && offers->cable_gbps <= gbps)
        return "; its cable supports no more";
    return offers->cable_gbps > 0 && offers->enabled_gbps > 0
               ? "; so could its cable, which leaves the far end"
               : "";
}

/* The link that is sold at a rate on the fabric of `like`; of two, the usual one. Or empty. */
static gp_text link_at(double gbps, gp_link like)
{
    gp_text name = {""};
    gp_link link;
    for (size_t i = 0; gp_sold_link(i, &link); i++)
        if (gp_same_fabric(link, like) && gbps_of(link) == gbps && !*name.text)
            name = gp_link_text(link);
    return name;
}

static const char *cure_of(gp_strings *texts, gp_finding_type type, gp_link link, gp_text names)
{
    static const char STEPS[] =
        "that the faster speeds are enabled on the port and on the switch, and update the "
        "firmware. Then re-seat the cable, and try another cable and switch port.";
    const gp_text flag = *names.text ? names : gp_link_text(link);
    return type == GP_SHOWS_FAULT
               ? gp_string(texts, "Check %s If this rate is meant, give --link %s.", STEPS,
                           flag.text)
               : gp_string(texts,
                           "None is needed if the link was bought at %g Gb/s; give --link %s to "
                           "say so. Otherwise check %s",
                           gbps_of(link), flag.text, STEPS);
}

static gp_finding below_faster_port(const gp_port_context *context, gp_strings *texts)
{
    gp_text names;
    const gp_link link = gp_port_likely_link(context->faster, &names);
    return (gp_finding){
        GP_SHOWS_FAULT, .capable = gp_string(texts, "%s", gp_link_text(link).text),
        .text = gp_string(texts, "though %s at %g Gb/s", context->faster_words, gbps_of(link))};
}

/* Its text is NULL if the port is as fast as its card. */
static gp_finding below_card(const gp_port_context *context, const char *device, gp_link link,
                             gp_strings *texts)
{
    const ability able = ability_of(context, device, link);
    const double gbps = gbps_of(link);
    const bool is_below_all = gbps < able.least_gbps;
    /* Ethernet cards are sold at too many rates for a lesser one to mean much. */
    const bool is_below_best =
        (link.speed == GP_ETHERNET && !able.is_own ? 4 * gbps : gbps) < able.best_gbps;
    if (!is_below_all && !is_below_best && (link.speed != GP_SDR || able.best_gbps > 0))
        return (gp_finding){0};
    const bool knows_only_model = is_below_all && !able.is_own && able.best_gbps > 0;
    const gp_text capable = link_at(knows_only_model ? able.least_gbps : able.best_gbps, link);
    return (gp_finding){
        is_below_all && !context->may_be_meant ? GP_SHOWS_FAULT : GP_SUGGESTS_FAULT,
        .capable = gp_string(texts, "%s", capable.text),
        .text = gp_string(texts, "%s", ability_text(able, context->part, is_below_all).text)};
}

void gp_port_check_ability(const gp_component *port, const char *label,
                           const gp_port_context *context, gp_findings *findings,
                           gp_warnings *warnings)
{
    gp_text names;
    gp_strings *texts = &findings->texts;
    const gp_link link = gp_port_likely_link(&port->port, &names);
    /* The checks of width speak of links that are narrower than any sold. */
    const int least_width = link.speed == GP_ETHERNET ? 1
                            : link.speed >= GP_HDR    ? 2
                                                      : GP_FULL_WIDTH;
    if (link.width < least_width || !port->port.layer || port->port.is_software)
        return;
    const gp_finding below = context->faster ? below_faster_port(context, texts)
                                             : below_card(context, port->name, link, texts);
    if (below.text)
        gp_findings_add(findings, warnings,
                        (gp_finding){below.type, GP_FAULT_LINK_RATE, GP_SET_LINK,
                                     gp_link_text(link).text, below.capable,
                                     gp_string(texts, "the link of %s runs at %g Gb/s, %s%s", label,
                                               gbps_of(link), below.text,
                                               why_slow(&context->offers, gbps_of(link))),
                                     .cure = cure_of(texts, below.type, link, names)});
}
