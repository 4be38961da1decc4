#include "calibrate/import/result/noted.h"

#include <math.h>

#include "calibrate/hardware/static_rate.h"
#include "model/workload/benchmark.h"

static void put(gp_import *import, gp_setting setting, double number, const gp_note *note)
{
    if (note->setting == GP_SET_HOST)
        gp_settings_put_name(&import->inventory, setting, note->name.text, GP_FROM_INVENTORY);
    else
        gp_settings_put(&import->inventory, setting, number, GP_FROM_INVENTORY);
    gp_findings_state(&import->findings, setting, gp_note_source(note));
}

/* Without listings of it, a host is near if it is the client, or else the first. */
static int end_of(const gp_inventory *inventory, const gp_note *note)
{
    const char *near = *inventory->client.text ? inventory->client.text : NULL;
    if (note->end == GP_PEER || !*note->host.text)
        return note->end;
    GP_EACH_LISTING (listing, inventory) {
        if (strcmp(listing->host.text, note->host.text) == 0)
            return listing->end;
        near = !near && listing->end == GP_NEAR && *listing->host.text ? listing->host.text : near;
    }
    near = near ? near : inventory->notes.items->host.text;
    return *near && strcmp(near, note->host.text) != 0 ? GP_PEER : GP_NEAR;
}

/* An interface counts if it is an RDMA port's, or else if its host shows no other of its kind. */
static bool is_of_path(const gp_inventory *inventory, const gp_note *note, gp_link link)
{
    if (!*note->name.text || note->setting != GP_SET_MTU)
        return true;
    if (link.width && link.speed != GP_ETHERNET)
        return false;
    bool knows_interfaces = false;
    GP_EACH_LISTING (port, inventory) {
        if (!port->is_chosen || !*port->netdev.text ||
            strcmp(port->host.text, note->host.text) != 0)
            continue;
        if (strcmp(port->netdev.text, note->name.text) == 0)
            return true;
        knows_interfaces = true;
    }
    GP_EACH_NOTE(other, &inventory->notes)
    if (*other->name.text && strcmp(other->host.text, note->host.text) == 0 &&
        (other->setting == GP_SET_IP_MTU ||
         (other->setting == GP_SET_MTU && other->number != note->number)))
        return false;
    return !knows_interfaces;
}

static double value_of(const gp_note *note, gp_link link)
{
    return note->setting == GP_SET_RATE_LIMIT ? gp_static_rate_bps((uint32_t)note->number, link)
                                              : note->number;
}

/* More lanes and datagram mode are worse, and less of the rest. NULL if there is no note of the
 * setting. */
static const gp_note *worst_of(gp_import *import, gp_setting setting, gp_link link)
{
    const double sign = setting == GP_SET_VLS || setting == GP_SET_IPOIB ? -1 : 1;
    const gp_note *worst = NULL;
    bool differ = false;
    GP_EACH_NOTE(note, &import->devices.notes)
    {
        if (note->setting != setting ||
            (worst && (value_of(note, link) == value_of(worst, link) ||
                       (differ && sign * value_of(note, link) > sign * value_of(worst, link)))) ||
            !is_of_path(&import->devices, note, link))
            continue;
        differ |= worst != NULL;
        if (!worst || sign * value_of(note, link) < sign * value_of(worst, link))
            worst = note;
    }
    if (differ)
        gp_warn(&import->warnings,
                "%s:%zu: the text gives several values of %s; this one, the worst, is used",
                worst->place.file, worst->place.line, gp_setting_name(setting).text);
    return worst;
}

static void use_path_rate(gp_import *import, const gp_note *note, gp_link link)
{
    const double bps = value_of(note, link);
    const bool is_full = link.width && bps >= gp_link_data_bps(link);
    if (!is_full)
        put(import, GP_SET_RATE_LIMIT, bps, note);
    if (!link.width)
        return;
    gp_finding finding = {GP_RULES_OUT_FAULT, GP_FAULT_RATE_LIMIT,
                          .text = "the path record allows the link's full rate",
                          .source = gp_note_source(note)};
    const gp_text rate = gp_rate_text(bps), name = gp_link_text(link);
    if (!is_full)
        finding = (gp_finding){
            GP_SHOWS_FAULT,
            GP_FAULT_RATE_LIMIT,
            GP_SET_RATE_LIMIT,
            rate.text,
            name.text,
            gp_string(&import->findings.texts,
                      "the path record allows %s of data, though the link is %s", rate.text,
                      name.text),
            "Look for a rate in the subnet manager's partitions and QoS policy. If there is none, "
            "'iblinkinfo' shows the slow link on the route.",
            finding.source};
    gp_findings_add(&import->findings, &import->warnings, finding);
}

static void use_mtu(gp_import *import, const gp_note *note)
{
    enum { LARGEST_BYTES = 4096 };
    const double of_port = import->inventory.number[GP_SET_MTU];
    if (of_port > 0 && of_port <= note->number)
        return;
    put(import, GP_SET_MTU, note->number, note);
    const bool is_interface = *note->name.text;
    const double better = is_interface ? LARGEST_BYTES : of_port;
    if (note->number < better)
        gp_findings_add(
            &import->findings, NULL,
            (gp_finding){GP_SUGGESTS_FAULT, GP_FAULT_MTU, GP_SET_MTU,
                         gp_text_of("%g", note->number).text, gp_text_of("%g", better).text,
                         gp_string(&import->findings.texts, "%s allows an MTU of only %g, not %g",
                                   is_interface ? note->name.text : "the path record", note->number,
                                   better),
                         .source = gp_note_source(note)});
}

/* The port's own link, if it has trained below the stated one. */
static gp_link link_of(const gp_import *import, const gp_settings *given)
{
    const gp_settings *const ALL[] = {&import->inventory, &import->likely, given};
    for (size_t i = 0; i < GP_COUNT(ALL); i++)
        if (gp_settings_has(ALL[i], GP_SET_LINK))
            return gp_link_decode(ALL[i]->number[GP_SET_LINK]);
    return (gp_link){0};
}

static bool is_tcp(const gp_settings *settings)
{
    const gp_benchmark *benchmark;
    return gp_settings_has(settings, GP_SET_IPOIB) ||
           (gp_benchmark_find(gp_settings_name(settings, GP_SET_BENCHMARK), &benchmark, NULL) ==
                GP_OK &&
            benchmark->pattern == GP_TCP_STREAM);
}

/* IPoIB's settings would make a figure without a benchmark one of TCP. */
static bool is_asked(const gp_import *import, const gp_settings *given, gp_setting setting)
{
    bool is_used = (setting != GP_SET_IPOIB && setting != GP_SET_IP_MTU) || is_tcp(given);
    for (size_t i = 0; !is_used && i < import->measurements.run_count; i++)
        is_used = is_tcp(&import->measurements.runs[i].settings);
    return is_used;
}

void gp_import_use_notes(gp_import *import, const gp_settings *given)
{
    static const gp_setting OF_PATH[] = {GP_SET_RATE_LIMIT, GP_SET_MTU,    GP_SET_VLS,
                                         GP_SET_IPOIB,      GP_SET_IP_MTU, GP_SET_ROUTING};
    const gp_link link = link_of(import, given);
    for (const gp_setting *setting = OF_PATH; setting != OF_PATH + GP_COUNT(OF_PATH); setting++) {
        const gp_note *note =
            is_asked(import, given, *setting) ? worst_of(import, *setting, link) : NULL;
        if (note && *setting == GP_SET_RATE_LIMIT)
            use_path_rate(import, note, link);
        else if (note && *setting == GP_SET_MTU)
            use_mtu(import, note);
        else if (note)
            put(import, *setting, note->number, note);
    }
    GP_EACH_NOTE(note, &import->devices.notes)
    {
        if (note->setting < GP_SET_HCA || note->setting == GP_SET_NUMA_NODE ||
            (note->setting != GP_SET_SOCKETS &&
             gp_settings_has(&import->inventory, note->setting) &&
             gp_settings_has(&import->inventory, gp_setting_at(note->setting, GP_PEER))))
            continue;
        const gp_setting setting = gp_setting_at(note->setting, end_of(&import->devices, note));
        /* A topology only guesses the sockets from its NUMA nodes. */
        if (!gp_settings_has(&import->inventory, setting) || note->setting == GP_SET_SOCKETS)
            put(import, setting, note->number, note);
    }
}
