#include "calibrate/verbs/host/ports.h"

#include <string.h>
#include <sys/param.h>

#include "calibrate/hardware/short_list.h"

static bool is_chosen(const gp_port_candidate *listed, const gp_port_name *name)
{
    return (!name->device[0] || strcmp(name->device, listed->device) == 0) &&
           (!name->port || name->port == listed->port.number);
}

static bool is_cabled(const gp_port_candidate *listed)
{
    return !listed->why_unusable || listed->port.awaits_manager;
}

/* A null `name` lists them all. */
static gp_text list_ports(const gp_port_candidate *ports, size_t count, const gp_port_name *name,
                          bool only_cabled)
{
    gp_short_list list = {0};
    for (const gp_port_candidate *at = ports; at < ports + count; at++) {
        if ((name && !is_chosen(at, name)) || (only_cabled && !is_cabled(at)))
            continue;
        const gp_text up = gp_text_of(
            "up (%s)", gp_port_kind_text(at->port.layer == GP_LAYER_ETHERNET, at->port.link).text);
        gp_short_list_add(&list, ", ",
                          gp_text_of("%s:%u is %s", at->device, at->port.number,
                                     at->why_unusable ? at->why_unusable : up.text)
                              .text);
    }
    return gp_short_list_text(&list);
}

/* TCP often runs over a management network, whose Ethernet adapter does RoCE too. */
static bool is_likelier_fabric(const gp_port_candidate *listed, const gp_port_candidate *other)
{
    if (listed->port.layer != GP_LAYER_ETHERNET && other->port.layer == GP_LAYER_ETHERNET)
        return true;
    return !listed->why_unusable &&
           gp_link_data_bps(listed->port.link) > gp_link_data_bps(other->port.link);
}

gp_status gp_port_pick(const gp_port_candidate *ports, size_t count, const gp_port_name *name,
                       bool any_serves, size_t *picked, gp_error *error)
{
    size_t chosen = 0, up = 0, best = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_chosen(&ports[i], name))
            continue;
        chosen++;
        if (!ports[i].why_unusable && (up++ == 0 || ports[i].has_address))
            best = i;
    }
    if (!chosen)
        return GP_REFUSE(error, "no port matches --device and --ib-port; on this node %s",
                         list_ports(ports, count, NULL, false).text);
    if (!up)
        return GP_FAIL(error, "no usable port: %s", list_ports(ports, count, name, false).text);
    const gp_port_candidate *likeliest = &ports[best];
    for (const gp_port_candidate *listed = ports; listed < ports + count; listed++)
        if (is_chosen(listed, name) && is_cabled(listed) && is_likelier_fabric(listed, likeliest))
            likeliest = listed;
    if (!any_serves && (likeliest != &ports[best] || (up > 1 && !likeliest->has_address)))
        return GP_REFUSE(
            error, "several ports could be meant; choose one, as in --device %s:%u. %s",
            likeliest->device, likeliest->port.number, list_ports(ports, count, name, true).text);
    *picked = best;
    return GP_OK;
}

/* The ports taken so far, and where each is: its adapter, and its port and link on that. */
typedef struct port_set {
    const gp_port_candidate *ports[GP_VERBS_MOST_PORTS];
    gp_port_counts places[GP_VERBS_MOST_PORTS]; /* counted from 0 */
    size_t count;
    gp_port_counts counts;
} port_set;

static bool is_same_card(const gp_port_candidate *a, const gp_port_candidate *b)
{
    return a->card_guid ? a->card_guid == b->card_guid : strcmp(a->device, b->device) == 0;
}

/* Each PCIe link of a card is a PCI device of its own, with a function for each port. */
static bool is_same_link(const gp_port_candidate *a, const gp_port_candidate *b)
{
    return strncmp(a->pci, b->pci, strcspn(a->pci, ".")) == 0;
}

static bool is_same_port(const gp_port_candidate *a, const gp_port_candidate *b)
{
    return a->port.number == b->port.number &&
           strcmp(a->pci + strcspn(a->pci, "."), b->pci + strcspn(b->pci, ".")) == 0;
}

/* False if the set has that port on that link already, perhaps as another virtual function. */
static bool find_place(const port_set *set, const gp_port_candidate *port, gp_port_counts *place)
{
    *place = (gp_port_counts){.adapters = set->counts.adapters};
    bool knows_port = false, knows_link = false;
    for (size_t i = 0; i < set->count; i++) {
        if (!is_same_card(port, set->ports[i]))
            continue;
        const gp_port_counts other = set->places[i];
        const bool has_port = is_same_port(port, set->ports[i]);
        const bool has_link = is_same_link(port, set->ports[i]);
        if (has_port && has_link)
            return false;
        place->adapters = other.adapters;
        if (!knows_port)
            place->ports = has_port ? other.ports : MAX(place->ports, other.ports + 1);
        if (!knows_link)
            place->links = has_link ? other.links : MAX(place->links, other.links + 1);
        knows_port |= has_port;
        knows_link |= has_link;
    }
    return true;
}

static void take(port_set *set, const gp_port_candidate *port, gp_port_counts place)
{
    set->ports[set->count] = port;
    set->places[set->count++] = place;
    set->counts = (gp_port_counts){MAX(set->counts.adapters, place.adapters + 1),
                                   MAX(set->counts.ports, place.ports + 1),
                                   MAX(set->counts.links, place.links + 1)};
}

static gp_status take_named(const gp_port_candidate *ports, size_t count,
                            const gp_port_choice *choice, port_set *set, gp_error *error)
{
    for (size_t i = 0; i < choice->name_count; i++) {
        size_t index;
        gp_port_counts place;
        GP_TRY(gp_port_pick(ports, count, &choice->names[i], false, &index, error));
        if (!find_place(set, &ports[index], &place))
            return GP_REFUSE(error, "--device names the port of %s:%u twice; leave one out",
                             ports[index].device, ports[index].port.number);
        take(set, &ports[index], place);
    }
    return GP_OK;
}

static gp_status take_wanted(const gp_port_candidate *ports, size_t count,
                             const gp_port_choice *choice, port_set *set, gp_error *error)
{
    size_t first;
    GP_TRY(gp_port_pick(ports, count, choice->names, true, &first, error));
    const gp_port_candidate *best = &ports[first], *end = ports + count;
    for (const gp_port_candidate *at = ports; at < end; at++)
        if (is_chosen(at, choice->names) && !at->why_unusable && is_likelier_fabric(at, best) &&
            (at->port.layer != GP_LAYER_ETHERNET || best->port.layer == GP_LAYER_ETHERNET))
            best = at;
    const gp_port_counts wanted = choice->wanted;
    for (const gp_port_candidate *at = ports; at < end && set->count < GP_VERBS_MOST_PORTS; at++) {
        gp_port_counts place;
        if (is_chosen(at, choice->names) && !at->why_unusable &&
            at->port.layer == best->port.layer && !is_likelier_fabric(best, at) &&
            find_place(set, at, &place) && place.adapters < MAX(wanted.adapters, 1) &&
            place.ports < MAX(wanted.ports, 1) && place.links < MAX(wanted.links, 1))
            take(set, at, place);
    }
    return GP_OK;
}

/* Adapters come round first, and then ports and links in step, so that few queue pairs share. */
static size_t turn_of(gp_port_counts place, gp_port_counts all)
{
    const size_t round = (place.links + all.links - place.ports % all.links) % all.links;
    return (round * all.ports + place.ports) * all.adapters + place.adapters;
}

static gp_status put_in_turn(const port_set *set, const gp_port_candidate *ports,
                             gp_picked_ports *picked, gp_error *error)
{
    gp_port_counts all = set->counts;
    bool is_even = set->count % ((size_t)all.adapters * all.ports) == 0;
    for (size_t i = 0; is_even && i < set->count; i++) {
        const size_t turn = turn_of(set->places[i], all);
        is_even = turn < set->count && set->ports[i]->port.members == set->ports[0]->port.members;
        if (is_even)
            picked->indexes[turn] = (size_t)(set->ports[i] - ports);
    }
    all.ports *= MAX(set->ports[0]->port.members, 1);
    picked->count = set->count;
    picked->counts = all;
    if (is_even && all.ports <= GP_MAX_ADAPTER_PORTS && all.links <= GP_MAX_ADAPTER_LINKS)
        return GP_OK;
    gp_short_list list = {0};
    for (size_t i = 0; i < set->count; i++)
        gp_short_list_add(&list, ", ",
                          gp_text_of("%s:%u is on adapter %u", set->ports[i]->device,
                                     set->ports[i]->port.number, set->places[i].adapters + 1)
                              .text);
    return GP_REFUSE(error, "name as many ports of each adapter with --device, and at most %d: %s",
                     GP_MAX_ADAPTER_PORTS, gp_short_list_text(&list).text);
}

gp_status gp_ports_pick(const gp_port_candidate *ports, size_t count, const gp_port_choice *choice,
                        gp_picked_ports *picked, gp_error *error)
{
    const gp_port_counts wanted = choice->wanted;
    const bool wants_several = wanted.adapters > 1 || wanted.ports > 1 || wanted.links > 1;
    port_set set = {0};
    GP_TRY(wants_several && choice->name_count == 1
               ? take_wanted(ports, count, choice, &set, error)
               : take_named(ports, count, choice, &set, error));
    return set.count ? put_in_turn(&set, ports, picked, error) : GP_FAIL(error, "no usable port");
}

void gp_port_counts_record(gp_port_counts counts, gp_settings *settings)
{
    gp_settings_put(settings, GP_SET_ADAPTERS, counts.adapters, GP_FROM_INVENTORY);
    gp_settings_put(settings, GP_SET_PORTS, counts.ports, GP_FROM_INVENTORY);
    gp_settings_put(settings, GP_SET_PCIE_LINKS, counts.links, GP_FROM_INVENTORY);
}
