#include "model/catalogue/switch_ports.h"

#include <math.h>
#include <string.h>

#include "model/catalogue/top_link.h"

enum { USUAL_PORTS = 64 }; /* what the makers' reference designs are drawn for */

/* An InfiniBand port splits by lanes, whatever their speed, and an Ethernet port by rate. */
static uint32_t ports_at(const gp_settings *values, gp_link link)
{
    const gp_link top = gp_link_decode(values->number[GP_SET_SWITCH_ETHERNET]);
    const double ports = values->number[GP_SET_SWITCH_PORTS];
    const double share = link.speed != GP_ETHERNET ? (double)GP_PORT_LANES / link.width
                                                   : fmax(1, floor((double)top.width / link.width));
    return (uint32_t)fmin(ports * share, fmax(ports, values->number[GP_SET_SWITCH_SPLIT_PORTS]));
}

const gp_part *gp_switch_generation(const gp_catalogue *catalogue, const gp_part *part,
                                    gp_link link)
{
    if (gp_part_number(catalogue, part, GP_SET_SWITCH_PORTS) > 0)
        return part;
    const size_t length = strlen(part->name);
    const gp_part *newest = NULL;
    for (size_t i = 0; i < catalogue->count; i++) {
        const gp_part *other = &catalogue->parts[i];
        if (other->kind != GP_PART_SWITCH || !other->is_sold || other->is_family ||
            strncmp(other->name, part->name, length) != 0 || other->name[length] != '-' ||
            !gp_part_can_run(catalogue, other, link))
            continue;
        const gp_settings values = gp_part_values(catalogue, other);
        if (ports_at(&values, link) >= USUAL_PORTS)
            return other;
        newest = other;
    }
    return newest;
}

uint32_t gp_switch_ports_at(const gp_catalogue *catalogue, const gp_settings *parts)
{
    const gp_link link = gp_link_decode(parts->number[GP_SET_LINK]);
    if (gp_settings_has(parts, GP_SET_SWITCH_PORTS))
        return ports_at(parts, link);
    const gp_part *part = NULL;
    gp_error unused;
    if (gp_catalogue_find(catalogue, GP_PART_SWITCH, gp_settings_name(parts, GP_SET_SWITCH), &part,
                          &unused) != GP_OK ||
        !(part = gp_switch_generation(catalogue, part, link)))
        return 0;
    const gp_settings values = gp_part_values(catalogue, part);
    return ports_at(&values, link);
}
