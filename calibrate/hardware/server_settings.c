#include "calibrate/hardware/server_settings.h"

#include <math.h>
#include <string.h>

#include "calibrate/hardware/distance.h"
#include "calibrate/hardware/host_settings.h"
#include "calibrate/hardware/pci.h"
#include "calibrate/hardware/short_list.h"

enum { MOST_CARDS = 128, USUAL_SOCKETS = 2 };

typedef struct rail {
    const gp_component *card, *gpu; /* the nearest, or NULL */
    gp_distance distance;
    uint32_t links;
    gp_text kind; /* its settings, by which rails are compared */
} rail;

typedef struct survey {
    const gp_hosts *hosts;
    const gp_component *host;
    const gp_catalogue *catalogue;
    gp_warnings *warnings;
    rail rails[MOST_CARDS];
    size_t count;
    gp_settings settings;
} survey;

bool gp_card_is_adapter(const gp_hosts *hosts, const gp_component *card)
{
    return !card->pci.may_lack_rdma || gp_hosts_next(hosts, card, GP_COMPONENT_PORT, NULL);
}

gp_text gp_adapter_name(const gp_hosts *hosts, const gp_component *card)
{
    gp_short_list names = {0};
    const char *last = "";
    GP_EACH_COMPONENT (port, hosts, card, GP_COMPONENT_PORT) {
        if (strcmp(port->name, last) != 0)
            gp_short_list_add(&names, "+", port->name);
        last = port->name;
    }
    return *names.items.text ? gp_short_list_text(&names) : gp_text_of("%s", card->name);
}

static void put(survey *state, gp_setting setting, double number)
{
    gp_settings_put(&state->settings, setting, fmin(number, gp_setting_describe(setting)->maximum),
                    GP_FROM_INVENTORY);
}

static gp_settings part_values(const survey *state, gp_part_kind kind, const char *name)
{
    const gp_part *part;
    return state->catalogue && *name &&
                   gp_catalogue_find(state->catalogue, kind, name, &part, NULL) == GP_OK
               ? gp_part_values(state->catalogue, part)
               : (gp_settings){0};
}

static void add_card(survey *state, const gp_component *card)
{
    rail own = {.card = card, .gpu = gp_nearest_gpu(state->hosts, card), .links = 1};
    if (own.gpu)
        own.distance = gp_distance_between(state->hosts, card, own.gpu);
    for (rail *known = state->rails; known != state->rails + state->count; known++) {
        if (card->pci.system_guid && known->card->pci.system_guid == card->pci.system_guid &&
            known->links < GP_MAX_ADAPTER_LINKS) {
            own.links = known->links + 1;
            known->links = own.links;
            if (own.distance.placement < known->distance.placement)
                *known = own;
            return;
        }
    }
    state->rails[state->count++] = own;
}

static double is_up(const survey *state, const rail *own)
{
    GP_EACH_COMPONENT (port, state->hosts, own->card, GP_COMPONENT_PORT)
        if (port->port.state != GP_PORT_DOWN)
            return true;
    return !gp_hosts_next(state->hosts, own->card, GP_COMPONENT_PORT, NULL);
}

static double is_beside_gpu(const survey *state, const rail *own)
{
    (void)state;
    return own->gpu && own->distance.placement <= GP_PXB;
}

/* What all the cards of its model can carry. Of equals, the first model counts. */
static double model_bps(const survey *state, const rail *own)
{
    const gp_settings part = part_values(state, GP_PART_HCA, own->card->pci.hca);
    const double each_bps =
        fmax(gp_link_data_bps(gp_link_decode(part.number[GP_SET_HCA_LINK])),
             gp_link_data_bps(gp_link_decode(part.number[GP_SET_HCA_ETHERNET])));
    double sum_bps = 0;
    for (size_t i = 0; i < state->count; i++)
        if (strcmp(state->rails[i].card->pci.hca, own->card->pci.hca) == 0)
            sum_bps += fmax(each_bps, 1e9) - (double)i;
    return sum_bps;
}

/* Keeps the rails that score highest, and returns how many it left out. */
static size_t keep_best(survey *state, double (*score)(const survey *, const rail *),
                        const char *reason)
{
    double scores[MOST_CARDS], best = 0;
    const size_t count = state->count;
    for (size_t i = 0; i < count; i++)
        best = fmax(best, scores[i] = score(state, &state->rails[i]));
    gp_short_list others = {0};
    state->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (scores[i] == best)
            state->rails[state->count++] = state->rails[i];
        else
            gp_short_list_add(&others, ", ",
                              gp_adapter_name(state->hosts, state->rails[i].card).text);
    }
    if (state->count < count)
        gp_warn(state->warnings, "the server is described without its adapters that %s: %s", reason,
                gp_short_list_text(&others).text);
    return count - state->count;
}

static void choose_rails(survey *state)
{
    GP_EACH_COMPONENT (card, state->hosts, state->host, GP_COMPONENT_CARD)
        if (state->count < MOST_CARDS && gp_card_is_adapter(state->hosts, card))
            add_card(state, card);
    keep_best(state, is_up, "are down");
    if (keep_best(state, is_beside_gpu, "share no PCIe switch with a GPU") > state->count)
        gp_warn(state->warnings,
                "most adapters have no GPU beside them, as when a job sees only its own GPUs; read "
                "the node outside the job, or give --server-adapters and --server-gpus");
    keep_best(state, model_bps, "are of another model");
}

/* The narrowest link above the card's own. */
static gp_slot uplink_of(const gp_hosts *hosts, const gp_component *card)
{
    gp_slot least = {0};
    for (const gp_component *at = &hosts->components[card->parent];
         (at = gp_hosts_above(hosts, at, GP_COMPONENT_BRIDGE));)
        if (!gp_bridge_is_emulated(at->pci.id) && at->pci.trained.generation &&
            at->pci.trained.lanes && (!least.lanes || gp_slot_is_narrower(at->pci.trained, least)))
            least = at->pci.trained;
    return least;
}

/* The settings, were every rail like this one. */
static gp_settings settings_of(const survey *state, const rail *own)
{
    const gp_hosts *hosts = state->hosts;
    gp_settings settings = {0};
    const gp_pci_device *card = &own->card->pci;
    const gp_component *root = gp_switch_root(hosts, own->card);
    const gp_slot uplink = uplink_of(hosts, own->card);
    const gp_acs acs =
        is_beside_gpu(state, own) ? gp_acs_between(hosts, own->card, own->gpu) : GP_ACS_UNSTATED;
    double neighbours = 0;
    for (size_t i = 0; root && i < state->count; i++)
        neighbours += gp_switch_root(hosts, state->rails[i].card) == root;
    const double links = fmax(own->links, card->links);

    gp_put_read(&settings, GP_SET_SERVER_ADAPTERS_PER_SWITCH, true,
                fmin(neighbours, GP_MAX_NODE_ADAPTERS));
    gp_put_read(&settings, GP_SET_SERVER_UPLINK, uplink.lanes, gp_slot_encode(uplink));
    gp_put_read(&settings, GP_SET_SERVER_PLACEMENT, own->gpu, own->distance.placement);
    gp_put_read(&settings, GP_SET_ACS, acs, acs == GP_ACS_REDIRECTS);
    gp_put_read(&settings, GP_SET_PCIE, gp_slot_is_stated(card->trained),
                gp_slot_encode(card->trained));
    gp_put_read(&settings, GP_SET_PCIE_LINKS, links > 1, links);
    if (*card->hca)
        gp_settings_put_name(&settings, GP_SET_HCA, card->hca, GP_FROM_INVENTORY);
    if (own->gpu && *own->gpu->pci.gpu)
        gp_settings_put_name(&settings, GP_SET_GPU, own->gpu->pci.gpu, GP_FROM_INVENTORY);
    GP_EACH_COMPONENT (port, hosts, own->card, GP_COMPONENT_PORT) {
        const gp_host_port *first = &port->port;
        if (first->state == GP_PORT_DOWN || !first->link.width)
            continue;
        gp_put_read(&settings, GP_SET_LINK, true, gp_link_encode(first->link));
        gp_put_read(&settings, GP_SET_PORTS, first->members > 1, first->members);
        break;
    }
    return settings;
}

static const gp_setting OF_RAILS[] = {GP_SET_LINK,          GP_SET_HCA,
                                      GP_SET_PCIE,          GP_SET_PORTS,
                                      GP_SET_PCIE_LINKS,    GP_SET_GPU,
                                      GP_SET_ACS,           GP_SET_SERVER_ADAPTERS_PER_SWITCH,
                                      GP_SET_SERVER_UPLINK, GP_SET_SERVER_PLACEMENT};

/* As "pcie gen4x8, acs yes"; with NULL for `usual`, all that is set. */
static gp_text differences(const gp_settings *own, const gp_settings *usual)
{
    gp_short_list list = {0};
    for (const gp_setting *at = OF_RAILS; at != OF_RAILS + GP_COUNT(OF_RAILS); at++)
        if (gp_settings_has(own, *at) && (!usual || !gp_settings_same(own, *at, usual, *at)))
            gp_short_list_add(
                &list, ", ",
                gp_text_of("%s %s", gp_setting_name(*at).text, gp_settings_text(own, *at).text)
                    .text);
    return list.items;
}

/* The commonest kind of rail, and of equals the first. */
static const rail *usual_rail(survey *state)
{
    for (rail *own = state->rails; own != state->rails + state->count; own++) {
        const gp_settings settings = settings_of(state, own);
        own->kind = differences(&settings, NULL);
    }
    size_t usual = 0, most = 0;
    for (size_t i = 0; i < state->count; i++) {
        size_t alike = 0;
        for (size_t j = 0; j < state->count; j++)
            alike += strcmp(state->rails[i].kind.text, state->rails[j].kind.text) == 0;
        usual = alike > most ? i : usual;
        most = alike > most ? alike : most;
    }
    return &state->rails[usual];
}

/* A real card is below a root port, and Azure's files put made-up switches in the domain ffff. */
static bool is_virtual(const gp_hosts *hosts, const gp_component *card)
{
    const gp_component *at = gp_hosts_above(hosts, card, GP_COMPONENT_BRIDGE);
    if (!at)
        return *card->name;
    for (; at; at = gp_hosts_above(hosts, at, GP_COMPONENT_BRIDGE))
        if (gp_bridge_is_emulated(at->pci.id) || strncasecmp(at->name, "ffff:", 5) == 0)
            return true;
    return false;
}

static void describe_rails(survey *state)
{
    const rail *usual = usual_rail(state);
    const gp_text name = gp_adapter_name(state->hosts, usual->card);
    state->settings = settings_of(state, usual);
    put(state, GP_SET_SERVER_ADAPTERS, (double)state->count);
    for (const rail *own = state->rails; own != state->rails + state->count; own++) {
        const gp_settings settings = settings_of(state, own);
        const gp_text other = differences(&settings, &state->settings);
        if (*other.text)
            gp_warn(state->warnings, "every adapter is taken to be like %s, though %s has %s",
                    name.text, gp_adapter_name(state->hosts, own->card).text, other.text);
    }
    if (state->count > GP_MAX_NODE_ADAPTERS)
        gp_warn(state->warnings, "of the server's %zu adapters, at most %d can be modelled",
                state->count, GP_MAX_NODE_ADAPTERS);
    if (is_virtual(state->hosts, usual->card))
        gp_warn(state->warnings,
                "the topology is a virtual machine's, so the real switches and slots may differ");
    if (usual->distance.is_unsure)
        gp_warn(state->warnings,
                "the topology does not show whether %s and its nearest GPU are on one socket; %s "
                "is assumed, and --placement changes it",
                name.text, gp_settings_text(&state->settings, GP_SET_SERVER_PLACEMENT).text);
}

/* One NUMA node proves nothing, since a job may be confined to it. */
static void count_sockets(survey *state)
{
    const uint32_t sockets = gp_hosts_count(state->hosts, state->host, GP_COMPONENT_SOCKET);
    const uint32_t nodes = gp_hosts_count(state->hosts, state->host, GP_COMPONENT_NUMA_NODE);
    if (sockets || nodes > 1)
        put(state, GP_SET_SOCKETS, sockets ? sockets : USUAL_SOCKETS);
    else
        gp_warn(state->warnings,
                "the topology %s, so the processor's usual number of sockets is assumed; --sockets "
                "changes it",
                nodes ? "shows one NUMA node, as it may within a job" : "does not show sockets");
    if (!sockets && nodes > USUAL_SOCKETS)
        gp_warn(state->warnings,
                "the topology shows %u NUMA nodes but not their sockets; %d are assumed, and "
                "--sockets changes it",
                nodes, USUAL_SOCKETS);
}

/* A hypervisor may show an older processor than the real one. */
static void name_host(survey *state)
{
    const gp_settings *settings = &state->settings;
    const char *name = state->host->processor;
    const int newest =
        gp_slot_decode(part_values(state, GP_PART_HOST, name).number[GP_SET_PCIE]).generation;
    if (newest && !settings->number[GP_SET_SERVER_ADAPTERS_PER_SWITCH] &&
        gp_slot_decode(settings->number[GP_SET_PCIE]).generation > newest)
        gp_warn(state->warnings, "the processor reads as %s, which has no %s, so it is left open",
                name, gp_settings_text(settings, GP_SET_PCIE).text);
    else if (*name)
        gp_settings_put_name(&state->settings, GP_SET_HOST, name, GP_FROM_INVENTORY);
}

gp_settings gp_server_settings(const gp_hosts *hosts, const gp_component *host,
                               const gp_catalogue *catalogue, gp_warnings *warnings)
{
    survey state = {.hosts = hosts, .host = host, .catalogue = catalogue, .warnings = warnings};
    const gp_component *gpu = gp_hosts_next(hosts, host, GP_COMPONENT_GPU, NULL);
    const gp_settings first = part_values(&state, GP_PART_GPU, gpu ? gpu->pci.gpu : "");
    /* A GPU that is part of the processor comes in one layout, which its PCI tree hides. */
    if (first.number[GP_SET_GPU_SHARES_MEMORY]) {
        gp_settings_put_name(&state.settings, GP_SET_SERVER,
                             gp_settings_name(&first, GP_SET_SERVER), GP_FROM_INVENTORY);
        return state.settings;
    }
    choose_rails(&state);
    if (state.count)
        describe_rails(&state);
    else if (gpu && *gpu->pci.gpu)
        gp_settings_put_name(&state.settings, GP_SET_GPU, gpu->pci.gpu, GP_FROM_INVENTORY);
    if (!state.count)
        gp_warn(warnings,
                "the topology shows no RDMA adapter, so the adapters' places are assumed");
    if (state.count || gpu)
        put(&state, GP_SET_SERVER_GPUS, gp_hosts_count(hosts, host, GP_COMPONENT_GPU));
    count_sockets(&state);
    name_host(&state);
    return state.settings;
}
