#include "calibrate/import/topology/survey.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/import/text/scan.h"
#include "model/base/array.h"
#include "model/cluster/build.h"

enum {
    MOST_ADAPTER_PORTS = 2, /* of one node; a card with more shows as several nodes */
    MOST_CARDS_IN_HOST = 16,
    MOST_NODES = MOST_ADAPTER_PORTS * GP_MAX_ADAPTERS + GP_MAX_SWITCHES,
    LAST_UNICAST_LID = 0xbfff,
};

typedef struct gp_survey_node {
    gp_seen_node seen; /* first, so that a key stands for its node */
    uint32_t index;    /* in order of appearance */
    uint32_t device;
    unsigned cabled_ports, highest_port;
} survey_node;

typedef struct gp_survey_link {
    gp_cable cable; /* its ends hold the indexes of these nodes, until the topology is built */
    survey_node *nodes[2];
    size_t line;
    bool is_seen_from_both;
} survey_link;

typedef struct survey_port {
    uint64_t key;
    gp_port_id id;
} survey_port;

static int compare_node_keys(const void *a, const void *b)
{
    return strcmp(a, b);
}

static int compare_port_keys(const void *a, const void *b)
{
    const uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static void merge_node(gp_seen_node *known, const gp_seen_node *seen)
{
    if (!*known->name)
        memcpy(known->name, seen->name, sizeof known->name);
    known->kind = known->kind ? known->kind : seen->kind;
    known->guid = known->guid ? known->guid : seen->guid;
    known->system_guid = known->system_guid ? known->system_guid : seen->system_guid;
    known->pci_vendor = known->pci_vendor ? known->pci_vendor : seen->pci_vendor;
    known->pci_device = known->pci_device ? known->pci_device : seen->pci_device;
}

static gp_status find_node(gp_survey *survey, const gp_seen_node *seen, survey_node **node,
                           gp_error *error)
{
    survey_node **found = tfind(seen->key, &survey->node_tree, compare_node_keys);
    if (found) {
        *node = *found;
        merge_node(&(*node)->seen, seen);
        return GP_OK;
    }
    if (survey->node_count == MOST_NODES)
        return GP_REFUSE(error, "the fabric is past the limit of %d adapters and %d switches",
                         GP_MAX_ADAPTERS, GP_MAX_SWITCHES);
    GP_TRY(GP_ARRAY_GROW(survey->nodes, survey->node_count, survey->node_capacity, error));
    if (!(*node = malloc(sizeof **node)))
        return GP_NO_MEMORY(error);
    **node = (survey_node){.seen = *seen, .index = (uint32_t)survey->node_count};
    if (!tsearch(*node, &survey->node_tree, compare_node_keys)) {
        free(*node);
        return GP_NO_MEMORY(error);
    }
    survey->nodes[survey->node_count++] = *node;
    return GP_OK;
}

gp_status gp_survey_node(gp_survey *survey, const gp_seen_node *node, gp_error *error)
{
    survey_node *found;
    return find_node(survey, node, &found, error);
}

static uint64_t port_key(gp_cable_end end)
{
    return (uint64_t)end.device << 16 | end.port;
}

static gp_port_id find_port(const gp_survey *survey, gp_cable_end end)
{
    const uint64_t key = port_key(end);
    survey_port **found = tfind(&key, &survey->port_tree, compare_port_keys);
    return found ? (*found)->id : GP_NO_INDEX;
}

static gp_status add_link(gp_survey *survey, const survey_link *link, gp_error *error)
{
    if (survey->link_count == GP_MAX_CABLES)
        return GP_REFUSE(error, "the fabric is past the limit of %d links", GP_MAX_CABLES);
    GP_TRY(GP_ARRAY_GROW(survey->links, survey->link_count, survey->link_capacity, error));
    for (uint32_t side = 0; side < 2; side++) {
        const gp_cable_end end = link->cable.ends[side];
        survey_port *port = malloc(sizeof *port);
        if (port)
            *port = (survey_port){port_key(end), (gp_port_id)(2 * survey->link_count + side)};
        if (!port || !tsearch(port, &survey->port_tree, compare_port_keys)) {
            free(port);
            return GP_NO_MEMORY(error);
        }
        survey_node *node = link->nodes[side];
        node->cabled_ports++;
        node->highest_port = end.port > node->highest_port ? end.port : node->highest_port;
    }
    survey->links[survey->link_count++] = *link;
    survey->one_sided_links++;
    return GP_OK;
}

/* The two ends are asked at different moments. If they disagree, the slower is the safer. */
static void merge_link(gp_survey *survey, gp_port_id port, const gp_cable *seen)
{
    survey_link *known = &survey->links[port / 2];
    const uint32_t side = port % 2;
    gp_cable *cable = &known->cable;
    survey->one_sided_links -= side && !known->is_seen_from_both;
    known->is_seen_from_both |= side;
    if (!seen->lacks_speed &&
        (cable->lacks_speed || gp_link_data_bps(seen->link) < gp_link_data_bps(cable->link))) {
        cable->link = seen->link;
        cable->lacks_speed = false;
    }
    if (seen->could_be.width)
        cable->could_be = seen->could_be;
    for (uint32_t end = 0; end < 2; end++)
        if (seen->ends[end].lid)
            cable->ends[end ^ side].lid = seen->ends[end].lid;
}

gp_status gp_survey_link(gp_survey *survey, const gp_seen_link *link, gp_error *error)
{
    gp_cable cable = {
        .link = link->link, .could_be = link->could_be, .lacks_speed = link->lacks_speed};
    survey_node *nodes[2];
    gp_port_id known[2];
    for (size_t side = 0; side < 2; side++) {
        const gp_seen_port *port = &link->ends[side];
        if (port->number < 1 || port->number > GP_MAX_PORT_NUMBER)
            return GP_REFUSE(error, "port %u is not from 1 to %d", port->number,
                             GP_MAX_PORT_NUMBER);
        GP_TRY(find_node(survey, &port->node, &nodes[side], error));
        cable.ends[side] = (gp_cable_end){nodes[side]->index, (uint16_t)port->number,
                                          (uint16_t)(port->lid > LAST_UNICAST_LID ? 0 : port->lid)};
        known[side] = find_port(survey, cable.ends[side]);
    }
    if (port_key(cable.ends[0]) == port_key(cable.ends[1]))
        return GP_OK; /* a loopback plug */
    if (known[0] == GP_NO_INDEX && known[1] == GP_NO_INDEX)
        return add_link(survey, &(survey_link){cable, {nodes[0], nodes[1]}, survey->line, false},
                        error);
    if (known[0] != GP_NO_INDEX && (known[0] ^ 1) == known[1]) {
        merge_link(survey, known[0], &cable);
        return GP_OK;
    }
    const size_t side = known[0] == GP_NO_INDEX;
    return GP_REFUSE(error,
                     "port %u of '%s' leads somewhere else on line %zu; keep one listing of the "
                     "fabric in the file",
                     link->ends[side].number, nodes[side]->seen.name,
                     survey->links[known[side] / 2].line);
}

/* iblinkinfo does not say what the far end of a link is. */
static gp_seen_kind guess_kind(const survey_node *node)
{
    static const char *const SWITCH_WORDS[] = {"switch", "MF0;", "infiniscale", "quantum", NULL};
    const bool has_many = node->cabled_ports > 1 || node->highest_port > MOST_ADAPTER_PORTS;
    return has_many || gp_holds_any(node->seen.name, SWITCH_WORDS) ? GP_SEEN_SWITCH
                                                                   : GP_SEEN_ADAPTER;
}

static int compare_nodes(const void *a, const void *b)
{
    const survey_node *first = *(survey_node *const *)a, *second = *(survey_node *const *)b;
    if (first->seen.kind != second->seen.kind)
        return first->seen.kind < second->seen.kind ? -1 : 1;
    const int order = strverscmp(first->seen.name, second->seen.name);
    if (order == 0 && first->seen.guid != second->seen.guid)
        return first->seen.guid < second->seen.guid ? -1 : 1;
    return order ? order : strverscmp(first->seen.key, second->seen.key);
}

/* An adapter's two ports bear its name, and GUIDs that follow one another. */
static bool are_twin_ports(const survey_node *a, const survey_node *b)
{
    const bool has_guids = a->seen.guid && b->seen.guid;
    return a->seen.kind == GP_SEEN_ADAPTER && a->seen.is_one_port && *a->seen.name &&
           strcmp(a->seen.name, b->seen.name) == 0 && a->cabled_ports == 1 &&
           b->cabled_ports == 1 && a->highest_port + b->highest_port == 1 + 2 &&
           (!has_guids || a->seen.guid - a->highest_port == b->seen.guid - b->highest_port);
}

/* Since ConnectX-4 each port of a card is a node of its own, under one system image GUID. */
static uint32_t find_card(survey_node *const *sorted, size_t at, const gp_cluster *topology)
{
    const gp_seen_node *node = &sorted[at]->seen;
    const size_t host_length = strcspn(node->name, " ");
    for (size_t back = 1; node->system_guid && back <= at && back <= MOST_CARDS_IN_HOST; back++) {
        const gp_seen_node *other = &sorted[at - back]->seen;
        if (other->kind == GP_SEEN_ADAPTER && other->system_guid == node->system_guid &&
            strncmp(other->name, node->name, host_length + 1) == 0)
            return topology->devices[sorted[at - back]->device].card;
    }
    return GP_NO_INDEX;
}

static gp_status add_adapter(gp_cluster *topology, const gp_seen_node *seen, uint32_t card,
                             gp_error *error)
{
    GP_TRY(gp_cluster_add_adapter(topology, seen->name, card, error));
    gp_pci_id *id = &gp_device_card(topology, &topology->devices[topology->device_count - 1])->id;
    if (!id->device)
        *id = (gp_pci_id){seen->pci_vendor, seen->pci_device};
    return GP_OK;
}

static gp_status add_devices(survey_node **sorted, size_t count, gp_cluster *topology,
                             gp_error *error)
{
    bool is_second_port = false;
    for (size_t i = 0; i < count; i++) {
        const gp_seen_node *seen = &sorted[i]->seen;
        is_second_port = i > 0 && !is_second_port && are_twin_ports(sorted[i - 1], sorted[i]);
        if (is_second_port) {
            sorted[i]->device = sorted[i - 1]->device;
            continue;
        }
        sorted[i]->device = (uint32_t)topology->device_count;
        GP_TRY(seen->kind == GP_SEEN_SWITCH
                   ? gp_cluster_add_switch(topology, seen->name, error)
                   : add_adapter(topology, seen, find_card(sorted, i, topology), error));
        topology->devices[sorted[i]->device].guid = seen->guid;
    }
    return GP_OK;
}

static int compare_cables(const void *a, const void *b)
{
    const uint64_t first = port_key(((const gp_cable *)a)->ends[0]);
    const uint64_t second = port_key(((const gp_cable *)b)->ends[0]);
    return compare_port_keys(&first, &second);
}

/* Cables are put in one order, so that results do not depend on which tool listed them. */
static gp_status add_cables(const gp_survey *survey, gp_cluster *topology, gp_error *error)
{
    for (size_t i = 0; i < survey->link_count; i++) {
        gp_cable cable = survey->links[i].cable;
        gp_cable_end ends[2] = {cable.ends[0], cable.ends[1]};
        for (size_t side = 0; side < 2; side++)
            ends[side].device = survey->links[i].nodes[side]->device;
        const size_t first = port_key(ends[1]) < port_key(ends[0]);
        cable.ends[0] = ends[first];
        cable.ends[1] = ends[!first];
        GP_TRY(gp_cluster_add_cable(topology, &cable, error));
    }
    qsort(topology->cables, topology->cable_count, sizeof(gp_cable), compare_cables);
    return GP_OK;
}

gp_status gp_survey_build(gp_survey *survey, gp_cluster *topology, gp_error *error)
{
    survey_node **nodes = survey->nodes;
    for (size_t i = 0; i < survey->node_count; i++)
        if (nodes[i]->seen.kind == GP_SEEN_UNKNOWN)
            nodes[i]->seen.kind = guess_kind(nodes[i]);
    qsort(nodes, survey->node_count, sizeof(survey_node *), compare_nodes);
    GP_TRY(add_devices(nodes, survey->node_count, topology, error));
    GP_TRY(add_cables(survey, topology, error));
    topology->unconnected_ports = survey->unconnected_ports;
    return gp_cluster_finish(topology, error);
}

void gp_survey_free(gp_survey *survey)
{
    tdestroy(survey->node_tree, free);
    tdestroy(survey->port_tree, free);
    free(survey->nodes);
    free(survey->links);
}
