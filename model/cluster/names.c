#include "model/cluster/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/names.h"
#include "model/text/utf8.h"

/* One way to name a device: the start of its name, or else a number. */
typedef enum key_kind { BY_NAME, BY_HOST, BY_GUID, BY_NUMBER } key_kind;

typedef struct gp_device_key {
    key_kind kind;
    const char *text;
    uint64_t number; /* for a text, its length */
    gp_cluster_place place;
} device_key;

void gp_description_copy(char description[GP_DESCRIPTION_BYTES], const char *text)
{
    size_t length = 0;
    for (; *text && length < GP_DESCRIPTION_BYTES - 1; text++) {
        const bool is_blank = *text == ' ' || iscntrl((unsigned char)*text);
        if (!is_blank || (length > 0 && description[length - 1] != ' '))
            description[length++] = is_blank ? ' ' : *text;
    }
    description[length] = '\0';
    while (length > 0 && (description[length - 1] == ' ' || !gp_is_utf8(description)))
        description[--length] = '\0';
}

size_t gp_description_host_length(const char *description)
{
    /* What the firmware says, or a host that had no name yet when its driver started. */
    static const char *const UNSET[] = {"Mellanox Technologies", "QLogic", "localhost"};
    for (size_t i = 0; i < GP_COUNT(UNSET); i++)
        if (strstr(description, UNSET[i]))
            return 0;
    return strcspn(description, " ");
}

static int compare_values(const device_key *a, const device_key *b)
{
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return a->text ? strncasecmp(a->text, b->text, a->number) : 0;
}

static int compare_keys(const void *a, const void *b)
{
    const device_key *first = a, *second = b;
    const int order = compare_values(first, second);
    return order ? order : (int)first->place.device - (int)second->place.device;
}

static void add_key(gp_cluster *cluster, device_key key)
{
    cluster->keys[cluster->key_count++] = key;
}

static void sort_keys(gp_cluster *cluster)
{
    cluster->key_count = 0;
    uint64_t adapters = 0;
    for (uint32_t index = 0; index < cluster->device_count; index++) {
        const gp_device *device = &cluster->devices[index];
        const gp_cluster_place whole = {index, GP_NO_INDEX};
        add_key(cluster, (device_key){BY_NAME, device->name, strlen(device->name), whole});
        add_key(cluster, (device_key){BY_HOST, device->name, strcspn(device->name, " "), whole});
        if (device->guid)
            add_key(cluster, (device_key){BY_GUID, NULL, device->guid, whole});
        if (cluster->is_generated && !device->is_switch)
            add_key(cluster, (device_key){BY_NUMBER, NULL, adapters++, whole});
        const gp_port_list ports = gp_device_ports(cluster, index);
        for (size_t i = 0; i < ports.count && (i == 0 || !device->is_switch); i++) {
            const gp_cluster_place place = {index, device->is_switch ? GP_NO_INDEX : ports.ids[i]};
            const uint16_t lid = gp_port_end(cluster, ports.ids[i])->lid;
            if (lid)
                add_key(cluster, (device_key){BY_NUMBER, NULL, lid, place});
        }
    }
    qsort(cluster->keys, cluster->key_count, sizeof *cluster->keys, compare_keys);
}

static void append_identity(gp_cluster *cluster, uint32_t index)
{
    gp_device *device = &cluster->devices[index];
    const gp_port_list ports = gp_device_ports(cluster, index);
    const unsigned lid = ports.count ? gp_port_end(cluster, ports.ids[0])->lid : 0;
    /* A switch that nobody named is its chip and its maker, and the GUID says the maker too. */
    char *maker = strstr(device->name, " Mellanox Technologies");
    if (maker && device->is_switch && device->guid)
        *maker = '\0';
    const size_t length = strlen(device->name);
    const gp_text identity = device->guid ? gp_text_of("0x%016" PRIx64, device->guid)
                             : lid        ? gp_text_of("lid %u", lid)
                                          : gp_text_of("#%" PRIu32, index);
    snprintf(device->name + length, sizeof device->name - length, "%s%s", length ? " " : "",
             identity.text);
}

gp_status gp_cluster_index_names(gp_cluster *cluster, gp_error *error)
{
    const size_t count = cluster->device_count;
    cluster->keys = calloc(4 * count + 2 * cluster->cable_count + 1, sizeof *cluster->keys);
    if (!cluster->keys)
        return GP_NO_MEMORY(error);
    sort_keys(cluster);

    bool *has_namesake = calloc(count + 1, sizeof *has_namesake);
    if (!has_namesake)
        return GP_NO_MEMORY(error);
    const device_key *keys = cluster->keys; /* whole names sort first */
    for (size_t i = 0; i < count; i++)
        has_namesake[keys[i].place.device] =
            keys[i].number == 0 || (i > 0 && compare_values(&keys[i - 1], &keys[i]) == 0) ||
            compare_values(&keys[i], &keys[i + 1]) == 0;
    for (uint32_t device = 0; device < count; device++)
        if (has_namesake[device])
            append_identity(cluster, device);
    free(has_namesake);
    sort_keys(cluster);
    return GP_OK;
}

/* The first key that equals `wanted`, or NULL; and whether a second does. */
static const device_key *search(const gp_cluster *cluster, device_key wanted, bool *is_ambiguous)
{
    size_t low = 0, high = cluster->key_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (compare_values(&cluster->keys[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const device_key *found = &cluster->keys[low];
    const size_t left = cluster->key_count - low;
    *is_ambiguous = left > 1 && compare_values(found + 1, &wanted) == 0;
    return left > 0 && compare_values(found, &wanted) == 0 ? found : NULL;
}

static bool is_all(const char *text, const char *characters)
{
    return *text && text[strspn(text, characters)] == '\0';
}

static const device_key *search_all(const gp_cluster *cluster, const char *name, bool *is_ambiguous)
{
    for (key_kind kind = BY_NAME; kind <= BY_HOST; kind++) {
        const device_key wanted = {.kind = kind, .text = name, .number = strlen(name)};
        const device_key *found = search(cluster, wanted, is_ambiguous);
        if (found)
            return found;
    }
    /* ibnetdiscover writes a GUID after "S-" or "H-". */
    const bool is_guid = strncasecmp(name, "0x", 2) == 0 || strncasecmp(name, "S-", 2) == 0 ||
                         strncasecmp(name, "H-", 2) == 0;
    if (is_guid && is_all(name + 2, "0123456789abcdefABCDEF"))
        return search(cluster,
                      (device_key){.kind = BY_GUID, .number = strtoull(name + 2, NULL, 16)},
                      is_ambiguous);
    if (is_all(name, "0123456789"))
        return search(cluster, (device_key){.kind = BY_NUMBER, .number = strtoull(name, NULL, 10)},
                      is_ambiguous);
    return NULL;
}

/* Cuts ":17" or "[17]" from the end of a name, and returns the number or -1. */
static long cut_port_number(char *name)
{
    const size_t length = strlen(name);
    const bool is_bracketed = length > 0 && name[length - 1] == ']';
    char *mark = strrchr(name, is_bracketed ? '[' : ':'), *rest;
    if (!mark)
        return -1;
    const long number = strtol(mark + 1, &rest, 10);
    if (rest == mark + 1 || number < 0 || strcmp(rest, is_bracketed ? "]" : "") != 0)
        return -1;
    *mark = '\0';
    return number;
}

static gp_status refuse_unknown(const gp_cluster *cluster, const char *name, gp_error *error)
{
    gp_nearest nearest = gp_nearest_start(name);
    for (size_t device = 0; error && device < cluster->device_count; device++)
        gp_nearest_offer(&nearest, cluster->devices[device].name);
    return GP_REFUSE(error, "the fabric has no '%.80s'; the nearest name is '%s'", name,
                     nearest.name ? nearest.name : "");
}

static gp_status find_port(const gp_cluster *cluster, long number, gp_cluster_place *place,
                           gp_error *error)
{
    const gp_port_list ports = gp_device_ports(cluster, place->device);
    for (size_t i = 0; i < ports.count; i++) {
        if (gp_port_end(cluster, ports.ids[i])->port == number) {
            place->port = ports.ids[i];
            return GP_OK;
        }
    }
    return GP_REFUSE(error, "'%s' has no link at port %ld", cluster->devices[place->device].name,
                     number);
}

gp_status gp_cluster_find(const gp_cluster *cluster, const char *text, gp_cluster_place *place,
                          gp_error *error)
{
    gp_text copy = gp_text_of("%s", text);
    char *name = gp_trim(copy.text);
    if (!*name)
        return GP_REFUSE(error, "the name of an adapter or a switch is missing");
    bool is_ambiguous = false;
    long number = -1;
    const device_key *key = search_all(cluster, name, &is_ambiguous);
    if (!key && (number = cut_port_number(name)) >= 0)
        key = search_all(cluster, gp_trim(name), &is_ambiguous);
    if (!key)
        return refuse_unknown(cluster, name, error);
    if (is_ambiguous)
        return GP_REFUSE(error, "'%s' could be '%s' or '%s'; give the whole name or the GUID", name,
                         cluster->devices[key[0].place.device].name,
                         cluster->devices[key[1].place.device].name);
    *place = key->place;
    return number < 0 ? GP_OK : find_port(cluster, number, place, error);
}

gp_status gp_cluster_find_endpoint(const gp_cluster *cluster, const char *text, gp_port_id *port,
                                   gp_error *error)
{
    gp_cluster_place place = {0};
    GP_TRY(gp_cluster_find(cluster, text, &place, error));
    const gp_device *device = &cluster->devices[place.device];
    const gp_port_list ports = gp_device_ports(cluster, place.device);
    if (device->is_switch)
        return GP_REFUSE(error, "'%s' is a switch; flows run between adapters", device->name);
    if (ports.count == 0)
        return GP_REFUSE(error, "'%s' is disconnected: none of its ports has a link", device->name);
    *port = place.port == GP_NO_INDEX ? ports.ids[0] : place.port;
    return GP_OK;
}

gp_text gp_port_name(const gp_cluster *cluster, gp_port_id port)
{
    const gp_cable_end *end = gp_port_end(cluster, port);
    const gp_device *device = &cluster->devices[end->device];
    if (!device->is_switch && gp_device_ports(cluster, end->device).count == 1)
        return gp_text_of("%s", device->name);
    return gp_text_of("%s:%u", device->name, end->port);
}

gp_text gp_link_name(const gp_cluster *cluster, gp_port_id port)
{
    return gp_text_of("%s -> %s", gp_port_name(cluster, port).text,
                      gp_port_name(cluster, port ^ 1).text);
}
