#include "model/catalogue/top_link.h"

#include <math.h>

#define ASSUMED_INFINIBAND ((gp_link){GP_EDR, 4})
#define ASSUMED_ETHERNET ((gp_link){GP_ETHERNET, 100})

enum { INFINIBAND, ETHERNET, FABRICS };
enum { MOST_STATED = GP_ENDS + 1 };

/* A part's fastest link on each fabric; the width is 0 where it has none. */
typedef struct top_links {
    const char *name;
    gp_link on[FABRICS];
    bool is_switch;
    bool is_borrowed; /* a user's switch that gives no rate, but is like one that does */
} top_links;

static const gp_setting TOP[][FABRICS] = {
    [GP_PART_HCA] = {GP_SET_HCA_LINK, GP_SET_HCA_ETHERNET},
    [GP_PART_SWITCH] = {GP_SET_SWITCH_LINK, GP_SET_SWITCH_ETHERNET},
};

static bool has_any(const top_links *top)
{
    return top->on[INFINIBAND].width || top->on[ETHERNET].width;
}

/* A switch makes an 8x or 12x link of two or three of its ports. */
static bool runs(const top_links *top, gp_link link)
{
    if (top->is_switch && link.speed != GP_ETHERNET && link.width > GP_PORT_LANES)
        link.width = GP_PORT_LANES;
    return gp_link_is_within(link, top->on[link.speed == GP_ETHERNET]);
}

static top_links top_of(const gp_catalogue *catalogue, const gp_part *part)
{
    const bool is_switch = part->kind == GP_PART_SWITCH;
    top_links top = {part->name, .is_switch = is_switch,
                     .is_borrowed = is_switch && part->is_users};
    for (int fabric = 0; fabric < FABRICS; fabric++) {
        const gp_setting setting = TOP[part->kind][fabric];
        const gp_part *holder = gp_part_holder(catalogue, part, setting);
        top.on[fabric] = gp_link_decode(gp_part_number(catalogue, part, setting));
        top.is_borrowed &= !holder || !holder->is_users;
    }
    return top;
}

bool gp_part_can_run(const gp_catalogue *catalogue, const gp_part *part, gp_link link)
{
    const top_links top = top_of(catalogue, part);
    return (top.is_switch && !has_any(&top)) || runs(&top, link);
}

/* Adds the top rates of a part that the user has named, or whose rates the user has given. */
static gp_status add_stated(const gp_catalogue *catalogue, const gp_settings *settings,
                            gp_part_kind kind, int end, top_links *stated, size_t *count,
                            gp_error *error)
{
    const bool is_switch = kind == GP_PART_SWITCH;
    const gp_setting name = is_switch ? GP_SET_SWITCH : gp_setting_at(GP_SET_HCA, end);
    top_links top = {.name = is_switch ? "the switch" : "the adapter", .is_switch = is_switch};
    const gp_part *part = NULL;
    if (gp_settings_has(settings, name)) {
        GP_TRY(gp_catalogue_find(catalogue, kind, gp_settings_name(settings, name), &part, error));
        top = top_of(catalogue, part);
    }
    for (int fabric = 0; fabric < FABRICS; fabric++) {
        const gp_setting setting = gp_setting_at(TOP[kind][fabric], end);
        if (!gp_settings_has(settings, setting))
            continue;
        const gp_link link = gp_link_decode(settings->number[setting]);
        top.on[link.speed == GP_ETHERNET] = link;
        top.is_borrowed = false;
    }
    if (has_any(&top))
        stated[(*count)++] = top;
    else if (part && !is_switch)
        return GP_REFUSE(error, "the catalogue gives %s no link; add 'link = …' or 'like = …'",
                         part->name);
    return GP_OK;
}

static gp_link trained_link(gp_link a, gp_link b)
{
    if (gp_link_is_within(a, b))
        return a;
    if (gp_link_is_within(b, a))
        return b;
    return (gp_link){a.speed < b.speed ? a.speed : b.speed, (int)fmin(a.width, b.width)};
}

/* A topology may show the slots but not the adapters, which are then taken to fill them. */
static gp_link link_for_read_slot(const gp_settings *settings, gp_link link)
{
    const bool is_read = settings->origin[GP_SET_SERVER_ADAPTERS] == GP_FROM_INVENTORY &&
                         !gp_settings_has(settings, GP_SET_LINK_RATE);
    const double slot_bps = gp_slot_data_bps(gp_slot_decode(settings->number[GP_SET_PCIE]));
    for (gp_speed speed = GP_HDR; is_read && speed <= GP_NDR; speed++) {
        const gp_link next = {speed, ASSUMED_INFINIBAND.width};
        const double bps = gp_link_advertised_bps(next);
        if (bps <= slot_bps)
            link = link.speed == GP_ETHERNET ? (gp_link){GP_ETHERNET, (int)(bps / 1e9)} : next;
    }
    return link;
}

/* InfiniBand, unless RoCE is asked for or some part has nothing else. */
static void assume_link(const top_links *stated, size_t count, gp_settings *settings,
                        gp_warnings *warnings)
{
    bool ethernet = gp_settings_has(settings, GP_SET_ROCE), found = false;
    for (size_t i = 0; i < count; i++)
        ethernet |= !stated[i].on[INFINIBAND].width;
    gp_link link = link_for_read_slot(settings, ethernet ? ASSUMED_ETHERNET : ASSUMED_INFINIBAND);
    for (size_t i = 0; i < count; i++) {
        const gp_link top = stated[i].on[ethernet];
        if (!top.width)
            continue;
        link = found ? trained_link(link, top) : top;
        found = true;
    }
    if (!found && !gp_settings_has(settings, GP_SET_LINK_RATE))
        gp_warn(warnings, "no link is named, so %s is assumed; give --link or --hca",
                gp_link_text(link).text);
    gp_settings_put(settings, GP_SET_LINK, gp_link_encode(link),
                    found ? GP_FROM_CATALOGUE : GP_FROM_DEFAULT);
}

static gp_status check_link(const top_links *top, gp_link link, gp_warnings *warnings,
                            gp_error *error)
{
    const bool ethernet = link.speed == GP_ETHERNET;
    if (runs(top, link))
        return GP_OK;
    if (top->is_borrowed) {
        gp_warn(warnings,
                "%s is like a switch that cannot run %s, but is taken to run it; give its fastest "
                "link in the catalogue, as 'link = …'",
                top->name, gp_link_text(link).text);
        return GP_OK;
    }
    if (!top->on[ethernet].width)
        return GP_REFUSE(error, "%s has no %s, so it cannot run %s; its fastest link is %s",
                         top->name, ethernet ? "RoCE" : "InfiniBand", gp_link_text(link).text,
                         gp_link_text(top->on[!ethernet]).text);
    return GP_REFUSE(error, "link %s is faster than %s; its fastest link is %s",
                     gp_link_text(link).text, top->name, gp_link_text(top->on[ethernet]).text);
}

static bool is_back_to_back(const gp_settings *settings)
{
    return gp_settings_has(settings, GP_SET_SWITCHES) && settings->number[GP_SET_SWITCHES] == 0 &&
           (settings->cable_count < 2 ||
            settings->origin[GP_SET_SWITCHES] > settings->origin[GP_SET_CABLE]);
}

gp_status gp_resolve_link(const gp_catalogue *catalogue, gp_settings *settings,
                          gp_warnings *warnings, gp_error *error)
{
    top_links stated[MOST_STATED];
    size_t count = 0;
    for (int end = 0; end < GP_ENDS; end++)
        GP_TRY(add_stated(catalogue, settings, GP_PART_HCA, end, stated, &count, error));
    if (!is_back_to_back(settings))
        GP_TRY(add_stated(catalogue, settings, GP_PART_SWITCH, GP_NEAR, stated, &count, error));
    if (!gp_settings_has(settings, GP_SET_LINK))
        assume_link(stated, count, settings, warnings);
    const gp_link link = gp_link_decode(settings->number[GP_SET_LINK]);
    for (size_t i = 0; i < count; i++)
        GP_TRY(check_link(&stated[i], link, warnings, error));
    return GP_OK;
}
