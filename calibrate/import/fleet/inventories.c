#include "calibrate/import/fleet/inventories.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/import/devices/repeats.h"
#include "calibrate/import/fleet/hosts.h"
#include "calibrate/import/import.h"
#include "model/base/array.h"

enum { MOST_PORTS = 256 };

typedef enum item_kind { LISTING, NOTE, SERVER, NEAR_RUN, PEER_RUN } item_kind;

/* One of the import's, or a run of the fleet, with the host that it is of. */
typedef struct item {
    uint32_t host;
    item_kind kind;
    size_t index;
} item;

typedef struct items {
    item *all;
    size_t count, capacity;
} items;

typedef struct host_items {
    gp_fleet_reader *state;
    const item *first, *end;
    gp_inventory listed;       /* with repeats merged */
    const gp_fleet_host *like; /* one with the same inventory, whose ports serve; or NULL */
    bool has_findings;         /* of any port, in use or not */
} host_items;

/* A host's items are in the order of their kinds. */
static const item *first_of(const host_items *host, item_kind kind)
{
    const item *own = host->first;
    while (own != host->end && own->kind < kind)
        own++;
    return own;
}

static bool is_of(const host_items *host, const item *own, item_kind kind)
{
    return own != host->end && own->kind == kind;
}

static gp_status add_item(items *list, item own, gp_error *error)
{
    if (list->count == 2 * (size_t)GP_MAX_FLEET_DEVICES)
        return GP_REFUSE(error, "the hosts have too many ports and devices; split the fleet");
    GP_TRY(GP_ARRAY_GROW(list->all, list->count, list->capacity, error));
    list->all[list->count++] = own;
    return GP_OK;
}

static gp_status enter_item(gp_fleet_reader *state, const char *name, gp_place place, item own,
                            items *list, gp_error *error)
{
    if (!*name)
        gp_warn(state->warnings,
                "%s: an inventory is left out, as nothing shows which host it is of; see --names",
                place.file);
    gp_strings names = {0};
    gp_status status = gp_fleet_spread(state, name, &names, error);
    for (size_t i = 0; status == GP_OK && i < names.count; i++) {
        status = gp_fleet_enter_host(state, names.items[i], &own.host, error);
        if (status == GP_OK && !gp_lookup_enter(&state->printers, names.items[i]))
            status = GP_NO_MEMORY(error);
        if (status != GP_OK)
            break;
        gp_fleet_note(state->fleet, own.host, GP_LOG_HAS_NO_RUN, "", place.file, place.line);
        status = list ? add_item(list, own, error) : GP_OK;
    }
    gp_strings_end(&names, NULL);
    return status;
}

/* `list` may be NULL. */
static gp_status enter_items(gp_fleet_reader *state, items *list, gp_error *error)
{
    const gp_import *import = &state->import;
    for (size_t i = 0; i < import->devices.count; i++) {
        const gp_listing *listing = &import->devices.listings[i];
        GP_TRY(enter_item(state, listing->host.text, listing->places[GP_LISTED_DEVICE],
                          (item){0, LISTING, i}, list, error));
    }
    for (size_t i = 0; i < import->devices.notes.count; i++) {
        const gp_note *note = &import->devices.notes.items[i];
        GP_TRY(enter_item(state, note->host.text, note->place, (item){0, NOTE, i}, list, error));
    }
    for (size_t i = 0; i < import->servers.count; i++) {
        const gp_server *server = &import->servers.items[i];
        GP_TRY(enter_item(state, server->tree.components->name, server->start, (item){0, SERVER, i},
                          list, error));
    }
    return GP_OK;
}

gp_status gp_fleet_enter_listed_hosts(gp_fleet_reader *state, gp_error *error)
{
    return enter_items(state, NULL, error);
}

static gp_text port_name(const gp_listing *listing)
{
    return listing->port.number > 1 ? gp_listing_name(listing, false)
                                    : gp_text_of("%s", listing->name.text);
}

static bool is_port(const gp_listing *listing)
{
    return listing->kind == GP_RDMA_DEVICE && *listing->name.text &&
           !strchr(listing->name.text, '.');
}

/* lspci names a card by its address, which ibdev2netdev -v gives for a port. */
static gp_text finding_device(const host_items *host, const char *device)
{
    const char *address = gp_scan(device, "0000:") ? gp_scan(device, "0000:") : device;
    GP_EACH_LISTING (listing, &host->listed)
        if (*address && is_port(listing) && strstr(listing->address.text, address))
            return port_name(listing);
    return gp_text_of("%s", device);
}

static void keep_findings(const host_items *host, const gp_findings *findings, const char *port)
{
    GP_EACH_FINDING (finding, findings) {
        gp_finding own = *finding;
        const bool is_of_port = *own.source.device && port &&
                                strncmp(port, gp_text_of("%s:", own.source.device).text,
                                        strlen(own.source.device) + 1) == 0;
        const gp_text device = finding_device(host, is_of_port ? port : own.source.device);
        own.source.device = device.text;
        gp_fleet_add_finding(host->state->fleet, host->first->host, own);
    }
}

static gp_status copy_server(const gp_server *server, const char *name, gp_servers *servers,
                             gp_error *error)
{
    gp_server own = *server;
    const size_t bytes = own.tree.count * sizeof *own.tree.components;
    if (!(own.tree.components = malloc(bytes)))
        return GP_NO_MEMORY(error);
    memcpy(own.tree.components, server->tree.components, bytes);
    own.tree.capacity = own.tree.count;
    snprintf(own.tree.components->name, sizeof own.tree.components->name, "%s", name);
    return gp_servers_add(servers, &own, error);
}

/* The host as if it alone had been imported, with --device naming `device`, if that is not NULL. */
static gp_status import_host(const host_items *host, const char *device, gp_import *view,
                             gp_error *error)
{
    const gp_fleet_reader *state = host->state;
    const size_t bytes = host->listed.count * sizeof(gp_listing);
    view->devices = host->listed;
    if (!(view->devices.listings = malloc(bytes + 1)))
        return GP_NO_MEMORY(error);
    if (bytes)
        memcpy(view->devices.listings, host->listed.listings, bytes);
    for (const item *own = first_of(host, NOTE); is_of(host, own, NOTE); own++) {
        gp_note note = state->import.devices.notes.items[own->index];
        note.host = gp_word_of(state->fleet->hosts[own->host].name, GP_NAME_BYTES);
        GP_TRY(gp_notes_add(&view->devices.notes, &note, error));
    }
    for (const item *own = first_of(host, SERVER); is_of(host, own, SERVER); own++)
        if (view->servers.count < GP_MAX_SERVERS / 2) /* each round may have printed one */
            GP_TRY(copy_server(&state->import.servers.items[own->index],
                               state->fleet->hosts[own->host].name, &view->servers, error));
    GP_TRY(gp_import_settle_inventory(
        view, &(gp_import_options){.catalogue = state->options->catalogue, .device = device},
        error));
    gp_import_apply(view, state->options->given ? state->options->given : &(gp_settings){0});
    gp_settings_merge(&view->inventory, &view->likely);
    return view->findings.texts.has_failed ? GP_NO_MEMORY(error) : GP_OK;
}

static const char *device_in(const host_items *host, const item *run)
{
    return host->state->fleet->runs[run->index].ends[run->kind == PEER_RUN].device;
}

/* Whether a run names this port of the host; or with NULL, any that the host lists. */
static bool is_used(const host_items *host, const char *port)
{
    const gp_fleet_host *own = &host->state->fleet->hosts[host->first->host];
    for (const item *run = host->first; run != host->end; run++)
        if (run->kind >= NEAR_RUN &&
            (port ? strcmp(device_in(host, run), port) == 0
                  : gp_fleet_port_named(own, device_in(host, run)) != NULL))
            return true;
    return false;
}

static gp_status describe_port(host_items *host, gp_fleet_port *port, gp_error *error)
{
    gp_text device = gp_text_of("%s", port->name);
    GP_EACH_LISTING (listing, &host->listed) {
        if (strcmp(port_name(listing).text, port->name) != 0)
            continue;
        port->is_down |= listing->port.state == GP_PORT_DOWN && !*listing->netdev.text;
        port->advertised_bps = fmax(port->advertised_bps, 1e9 * listing->port.rate_gbps);
        if (*listing->firmware.text && !*port->firmware)
            port->firmware = gp_string(&host->state->fleet->texts, "%s", listing->firmware.text);
        const gp_place *link = &listing->places[GP_LISTED_LINK];
        const gp_place *place = link->file ? link : &listing->places[GP_LISTED_DEVICE];
        if (place->file && (link->file || !port->source.file))
            port->source =
                (gp_source){.file = gp_string(&host->state->fleet->texts, "%s", place->file),
                            .line = place->line};
        if (listing->port.number) /* which leaves out the other ports of its card */
            device = gp_listing_name(listing, false);
    }
    const gp_fleet_port *like = host->like ? gp_fleet_port_named(host->like, port->name) : NULL;
    if (like) {
        port->settings = like->settings;
        return GP_OK;
    }
    gp_import view = {0};
    gp_status status = import_host(host, device.text, &view, error);
    if (status == GP_OK)
        status = gp_fleet_share(host->state->fleet, &view.inventory, &port->settings, error);
    host->has_findings |= view.findings.count > 0;
    if (status == GP_OK && is_used(host, port->name))
        keep_findings(host, &view.findings, port->name);
    gp_import_free(&view);
    return status;
}

static gp_status list_ports(host_items *host, gp_error *error)
{
    gp_fleet *fleet = host->state->fleet;
    gp_fleet_host *own = &fleet->hosts[host->first->host];
    bool has_ports = false;
    GP_EACH_LISTING (listing, &host->listed)
        has_ports |= is_port(listing);
    GP_EACH_LISTING (listing, &host->listed) {
        const gp_text name = port_name(listing);
        if ((has_ports ? !is_port(listing) : listing->kind != GP_RDMA_DEVICE || !*name.text) ||
            gp_fleet_port_named(own, name.text))
            continue;
        if (own->port_count == MOST_PORTS)
            return GP_REFUSE(error, "%s lists more than %d ports", own->name, MOST_PORTS);
        GP_TRY(GP_ARRAY_GROW(own->ports, own->port_count, own->port_capacity, error));
        own->ports[own->port_count] =
            (gp_fleet_port){gp_string(&fleet->texts, "%s", name.text), .firmware = ""};
        GP_TRY(describe_port(host, &own->ports[own->port_count++], error));
    }
    return GP_OK;
}

static bool is_of_earlier_path(const gp_fleet_reader *state, size_t file, size_t later_file)
{
    const size_t *end = state->path_ends;
    while (*end <= file)
        end++;
    return *end <= later_file;
}

/* The last listing replaces those of its device under an earlier path, as after a repair. Within
 * one folder, the order of names need not be that of time. */
static void drop_replaced(host_items *host)
{
    gp_inventory *listed = &host->listed;
    for (size_t i = listed->count - 1; i-- > 0;) {
        gp_listing *own = &listed->listings[i];
        const gp_listing *last = &listed->listings[listed->count - 1];
        if (own->file == last->file || !gp_listings_repeat(own, last) ||
            !is_of_earlier_path(host->state, own->file, last->file))
            continue;
        gp_warn_of_replaced(own, last, host->state->warnings);
        memmove(own, own + 1, (--listed->count - i) * sizeof *own);
    }
}

static gp_status gather_listings(host_items *host, gp_error *error)
{
    gp_fleet *fleet = host->state->fleet;
    const gp_fleet_host *own = &fleet->hosts[host->first->host];
    for (const item *listed = first_of(host, LISTING); is_of(host, listed, LISTING); listed++) {
        gp_listing listing = host->state->import.devices.listings[listed->index];
        listing.host = gp_word_of(own->name, GP_NAME_BYTES);
        const size_t known = host->listed.count;
        GP_TRY(gp_inventory_add(&host->listed, &listing, error));
        if (host->listed.count > known)
            drop_replaced(host);
    }
    GP_EACH_LISTING (listing, &host->listed)
        listing->file = 0; /* or two files would be two ends */
    return GP_OK;
}

/* Without what only names it or places it. Of a serial number, what counts is who shares it. */
static void blank_names(const gp_inventory *inventory, size_t index, gp_listing *plain)
{
    memcpy(plain, &inventory->listings[index], sizeof *plain);
    size_t first = 0;
    while (strcmp(inventory->listings[first].serial.text, plain->serial.text) != 0)
        first++;
    plain->file = *plain->serial.text ? first + 1 : 0;
    plain->host = plain->guid = plain->serial = (gp_word){""};
    memset(plain->places, 0, sizeof plain->places);
}

/* Most of a fleet is alike and sound, and need not be worked out again. */
static bool repeats(const host_items *host, const host_items *sound)
{
    if (!sound->first || host->listed.count != sound->listed.count)
        return false;
    for (size_t i = 0; i < host->listed.count; i++) {
        gp_listing a, b;
        blank_names(&host->listed, i, &a);
        blank_names(&sound->listed, i, &b);
        if (memcmp(&a, &b, sizeof a) != 0) // NOLINT: padding that differs only costs time
            return false;
    }
    return true;
}

static bool repeats_notes(const host_items *host, const host_items *sound)
{
    const gp_note *notes = host->state->import.devices.notes.items;
    const item *own = first_of(host, NOTE), *other = first_of(sound, NOTE);
    for (; is_of(host, own, NOTE) && is_of(sound, other, NOTE); own++, other++) {
        const gp_note *a = &notes[own->index], *b = &notes[other->index];
        if (a->setting != b->setting || a->number != b->number || a->end != b->end ||
            strcmp(a->name.text, b->name.text) != 0 ||
            memcmp(&a->cpus, &b->cpus, sizeof a->cpus) != 0)
            return false;
    }
    return !is_of(host, own, NOTE) && !is_of(sound, other, NOTE);
}

static gp_status describe_host(host_items *host, gp_error *error)
{
    gp_fleet *fleet = host->state->fleet;
    gp_fleet_host *own = &fleet->hosts[host->first->host];
    GP_TRY(list_ports(host, error));
    bool has_gpu = false; /* which its runs must be placed beside */
    GP_EACH_LISTING (listing, &host->listed)
        has_gpu |= listing->kind == GP_GPU;
    if (host->like && !has_gpu) {
        own->inventory = host->like->inventory;
        return GP_OK;
    }
    gp_import view = {0};
    gp_status status = import_host(host, NULL, &view, error);
    if (status == GP_OK)
        status = gp_fleet_share(fleet, &view.inventory, &own->inventory, error);
    host->has_findings |= view.findings.count > 0;
    if (status == GP_OK && !is_used(host, NULL))
        keep_findings(host, &view.findings, NULL);
    for (const item *run = first_of(host, NEAR_RUN); is_of(host, run, NEAR_RUN); run++)
        gp_servers_place_runs(&view.servers,
                              &(gp_measurements){&fleet->table.runs[run->index], .run_count = 1},
                              NULL);
    gp_import_free(&view);
    return status;
}

/* `sound` is the last host that had no finding, and no file of its layout. */
static gp_status take_host(host_items *host, host_items *sound, gp_error *error)
{
    GP_TRY(gather_listings(host, error));
    const bool has_layout = is_of(host, first_of(host, SERVER), SERVER);
    if (!has_layout && repeats(host, sound) && repeats_notes(host, sound))
        host->like = &host->state->fleet->hosts[sound->first->host];
    GP_TRY(describe_host(host, error));
    if (!has_layout && !host->has_findings) {
        const host_items earlier = *sound;
        *sound = *host;
        host->listed = earlier.listed;
    }
    return GP_OK;
}

static int compare_items(const void *left, const void *right)
{
    const item *a = left, *b = right;
    if (a->host != b->host)
        return a->host < b->host ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind
                              : (a->index > b->index) - (a->index < b->index);
}

static gp_status describe_hosts(gp_fleet_reader *state, items *list, gp_error *error)
{
    const gp_fleet *fleet = state->fleet;
    GP_TRY(enter_items(state, list, error));
    if (!list->count)
        return GP_OK;
    for (size_t i = 0; i < fleet->table.run_count; i++)
        for (int end = 0; end < GP_ENDS; end++)
            if (fleet->runs[i].ends[end].host != GP_NO_HOST)
                GP_TRY(add_item(list, (item){fleet->runs[i].ends[end].host, NEAR_RUN + end, i},
                                error));
    qsort(list->all, list->count, sizeof *list->all, compare_items);
    const item *const last = list->all + list->count;
    host_items sound = {0};
    gp_status status = GP_OK;
    for (const item *first = list->all, *end = first; status == GP_OK && first != last;
         first = end) {
        while (end != last && end->host == first->host)
            end++;
        host_items host = {state, first, .end = end};
        if (first->kind < NEAR_RUN && (status = take_host(&host, &sound, error)) != GP_OK)
            gp_error_locate(error, "the inventory of %s", fleet->hosts[first->host].name);
        gp_inventory_free(&host.listed);
    }
    gp_inventory_free(&sound.listed);
    return status;
}

/* NULL if it has no inventory. */
static const gp_settings *settings_at(const gp_fleet *fleet, gp_fleet_end end)
{
    if (end.host == GP_NO_HOST)
        return NULL;
    const gp_fleet_port *port = gp_fleet_port_named(&fleet->hosts[end.host], end.device);
    return port ? port->settings : fleet->hosts[end.host].inventory;
}

/* The run is lent to an import that has only it, and its two ends' settings. */
static void lay_over_run(const gp_fleet *fleet, gp_measurement *rows, size_t row_count,
                         const gp_settings *given, gp_import *view)
{
    const size_t run = rows->run;
    const gp_settings *near = settings_at(fleet, fleet->runs[run].ends[GP_NEAR]),
                      *peer = settings_at(fleet, fleet->runs[run].ends[GP_PEER]);
    view->inventory = near ? *near : (gp_settings){0};
    if (peer)
        gp_inventory_join_ends(&view->inventory, peer, NULL);
    view->measurements =
        (gp_measurements){&fleet->table.runs[run], 1, 1, rows, row_count, row_count};
    for (size_t i = 0; i < row_count; i++)
        rows[i].run = 0;
    gp_import_apply(view, given);
    for (size_t i = 0; i < row_count; i++)
        rows[i].run = run;
    view->measurements = (gp_measurements){0};
}

static void lay_over_runs(const gp_fleet_reader *state)
{
    const gp_measurements *table = &state->fleet->table;
    const gp_settings given = state->options->given ? *state->options->given : (gp_settings){0};
    gp_settings for_named = given;
    for (size_t i = 0; i < table->run_count; i++)
        if (!gp_settings_has(&table->runs[i].settings, GP_SET_BENCHMARK))
            gp_settings_unset(&for_named, GP_SET_BENCHMARK);
    gp_import view = {0};
    for (size_t first = 0, end = 0; first < table->row_count; first = end) {
        const size_t run = table->rows[first].run;
        while (end < table->row_count && table->rows[end].run == run)
            end++;
        const bool is_named = gp_settings_has(&table->runs[run].settings, GP_SET_BENCHMARK);
        lay_over_run(state->fleet, &table->rows[first], end - first, is_named ? &for_named : &given,
                     &view);
    }
    gp_warnings_merge(state->warnings, &view.warnings);
    gp_import_free(&view);
}

gp_status gp_fleet_use_inventories(gp_fleet_reader *state, gp_error *error)
{
    items list = {0};
    const gp_status status = describe_hosts(state, &list, error);
    free(list.all);
    if (status == GP_OK)
        lay_over_runs(state);
    return status;
}
