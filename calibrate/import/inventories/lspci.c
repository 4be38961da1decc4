/* lspci -vv, whole or through grep. LnkSta and DevCtl say what is in use; LnkCap only what could
 * be. */
#include <string.h>

#include "calibrate/hardware/functions.h"
#include "calibrate/import/paste/reading.h"
#include "model/base/names.h"

enum { REGISTER_BYTES = 400 };

typedef struct lspci {
    gp_listing listing;
    char entry[REGISTER_BYTES]; /* the heading or register in hand, with its further lines */
    bool is_ignored, is_denied, has_status, has_capability, has_acs, has_ordering, has_payload;
} lspci;

static const char *const NETWORK_CLASSES[] = {"InfiniBand",
                                              "Ethernet controller",
                                              "Network controller",
                                              "Fabric controller",
                                              "0200:",
                                              "0207:",
                                              "0280:",
                                              "0c06:",
                                              NULL};
static const char *const GPU_CLASSES[] = {"3D controller",
                                          "VGA compatible",
                                          "Display controller",
                                          "Processing accelerators",
                                          "0300:",
                                          "0302:",
                                          "0380:",
                                          "1200:",
                                          NULL};

/* Returns what follows "3b:00.0 " or "0000:3b:00.0 ". */
static const char *scan_address(const char *text)
{
    const char *rest = gp_scan(text, "%x:%x", NULL, NULL);
    rest = rest && *rest == ':' ? gp_scan(rest, ":%x", NULL) : rest;
    return rest && rest[0] == '.' && rest[1] >= '0' && rest[1] <= '7' && rest[2] == ' ' &&
                   rest - text >= 5 && rest[-3] == ':' && strchr(rest, ':')
               ? rest + 3
               : NULL;
}

/* pciutils 2 wrote "Link: Supported Speed" and "Link: Speed". */
static bool is_capability(const char *text)
{
    return gp_scan(text, "LnkCap:") || gp_scan(text, "Link: Supported Speed");
}

static bool is_status(const char *text)
{
    return gp_scan(text, "LnkSta:") || gp_scan(text, "Link: Speed");
}

static bool is_control(const char *text)
{
    return gp_scan(text, "DevCtl:") || gp_scan(text, "MaxPayload %n bytes, MaxReadReq", NULL) ||
           gp_scan(text, "Device: MaxPayload");
}

static bool is_payload_capability(const char *text)
{
    return gp_scan(text, "DevCap: MaxPayload");
}

static bool is_ordering(const char *text)
{
    return gp_scan(text, "RlxdOrd+") || gp_scan(text, "RlxdOrd-");
}

static bool is_acs(const char *text)
{
    return gp_scan(text, "ACSCtl:");
}

static bool opens(const char *text)
{
    return scan_address(text) || is_capability(text) || is_status(text) || is_control(text) ||
           is_acs(text) || is_payload_capability(text) || is_ordering(text);
}

static gp_slot slot_in(const char *text)
{
    double gt_per_s, lanes = 0;
    if (!gp_scan_within(text, "Speed %n G", &gt_per_s))
        gt_per_s = 0;
    /* A virtual function, or a link that is down, has no lanes. */
    return gp_scan_within(text, "Width x%n", &lanes) && lanes == 0 ? (gp_slot){0}
                                                                   : gp_slot_of(gt_per_s, lanes);
}

/* Plain lspci prints names, which are known here for the bridges that hypervisors emulate. */
static gp_pci_id bridge_id(const char *description)
{
    static const struct {
        const char *name;
        gp_pci_id id;
    } NAMED[] = {{"Red Hat", {0x1b36, 0}},
                 {"VMware", {0x15ad, 0}},
                 {"XIO3130", {0x104c, 0x8232}},
                 {"X58 I/O Hub PCI Express Root Port 0", {0x8086, 0x3420}}};
    double vendor, device;
    if ((gp_scan_within(description, "[%x:%x]", &vendor, &device) ||
         gp_scan(description, "0604: %x:%x", &vendor, &device) ||
         gp_scan_within(description, "Device %x:%x", &vendor, &device)) &&
        vendor <= UINT16_MAX && device <= UINT16_MAX)
        return (gp_pci_id){(unsigned)vendor, (unsigned)device};
    for (size_t i = 0; i < GP_COUNT(NAMED); i++)
        if (gp_find_text(description, NAMED[i].name))
            return NAMED[i].id;
    return (gp_pci_id){0};
}

static void read_heading(lspci *state, const gp_reading *reading, const char *description)
{
    gp_listing *listing = &state->listing;
    listing->name = gp_word_of(state->entry, strcspn(state->entry, " "));
    if (gp_scan(description, "PCI bridge") || gp_scan(description, "0604:")) {
        listing->kind = GP_BRIDGE;
        listing->pci.id = bridge_id(description);
        return;
    }
    const bool is_network = gp_starts_with_any(description, NETWORK_CLASSES);
    const char *numbers = gp_scan(description, "%x: %x:%x", NULL, NULL, NULL);
    const gp_text name = numbers ? gp_text_of("%.9s", gp_scan(description, "%x: ", NULL))
                                 : gp_text_of("%s", description);
    const unsigned guess = gp_guess_class(reading->catalogue, name.text, &listing->pci);
    listing->kind = !is_network                  ? GP_GPU
                    : guess == GP_CLASS_ETHERNET ? GP_RDMA_DEVICE
                                                 : GP_NETWORK_CARD;
    state->is_ignored =
        !is_network && !(guess == GP_CLASS_3D && gp_starts_with_any(description, GPU_CLASSES));
}

static void read_entry(lspci *state, const gp_reading *reading)
{
    gp_listing *listing = &state->listing;
    const char *entry = state->entry, *description = scan_address(entry);
    double payload, request;
    if (description) {
        read_heading(state, reading, description);
    } else if (is_capability(entry)) {
        listing->pci.capable = slot_in(entry);
    } else if (is_status(entry)) {
        listing->pci.trained = slot_in(entry);
        listing->pci.is_called_downgraded = gp_find_text(entry, "downgraded") != NULL;
    } else if (is_acs(entry) && gp_find_text(entry, "ReqRedir")) {
        const bool redirects =
            gp_find_text(entry, "ReqRedir+") || gp_find_text(entry, "CmpltRedir+");
        listing->pci.acs = redirects ? GP_ACS_REDIRECTS : GP_ACS_DIRECT;
    } else if (gp_scan(entry, "DevCap: MaxPayload %n b", &payload)) {
        gp_listing_store(&listing->pci.most_mps_bytes, GP_SET_MPS, payload);
    } else if (gp_scan_within(entry, "MaxPayload %n bytes, MaxReadReq %n b", &payload, &request)) {
        gp_listing_store(&listing->pci.mps_bytes, GP_SET_MPS, payload);
        gp_listing_store(&listing->pci.mrrs_bytes, GP_SET_MRRS, request);
    }
    state->entry[0] = '\0';
}

/* Through grep there are no headings, and a register that comes again is the next device's. */
static bool is_next_device(const lspci *state, const char *text)
{
    const bool is_past_control = state->has_payload || state->has_status;
    return scan_address(text) || (state->has_acs && opens(text)) ||
           ((is_past_control || state->has_ordering) &&
            (is_payload_capability(text) || is_ordering(text))) ||
           (state->has_payload && is_control(text)) ||
           (state->has_status && (is_status(text) || is_capability(text) || is_control(text))) ||
           (state->has_capability && is_capability(text));
}

static void mark_line(lspci *state, gp_reading *reading, const char *text)
{
    if (gp_find_text(text, "RlxdOrd+") || gp_find_text(text, "RlxdOrd-")) {
        state->has_ordering = true;
        state->listing.pci.ordering =
            gp_find_text(text, "RlxdOrd+") ? GP_ORDER_RELAXED : GP_ORDER_STRICT;
        gp_reading_mark(reading, &state->listing, GP_LISTED_ORDERING);
    }
    state->has_payload |= gp_find_text(text, "MaxReadReq") != NULL;
    const gp_listed_fact fact = is_status(text)                    ? GP_LISTED_SLOT
                                : is_acs(text)                     ? GP_LISTED_ACS
                                : gp_find_text(text, "MaxReadReq") ? GP_LISTED_PAYLOAD
                                : gp_find_text(text, "NUMA node")  ? GP_LISTED_NUMA_NODE
                                                                   : GP_LISTED_FACTS;
    if (fact != GP_LISTED_FACTS)
        gp_reading_mark(reading, &state->listing, fact);
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    lspci *state = context;
    if (!reading->is_start && is_next_device(state, text))
        return false;
    const bool is_entry = opens(text);
    if (is_entry || strchr(text, ':'))
        read_entry(state, reading);
    const size_t used = strlen(state->entry);
    if (is_entry || used)
        snprintf(state->entry + used, sizeof state->entry - used, "%s%s", used ? " " : "", text);
    /* The text ends inside "Width x16". */
    if (reading->line->is_unfinished && gp_scan_within(state->entry, "Width x1$")) {
        state->entry[strlen(state->entry) - strlen("Width x1")] = '\0';
        gp_reading_warn(reading, reading->line->number,
                        "'Width x1' may be cut off, so it is left out");
    }
    mark_line(state, reading, text);
    state->has_status |= is_status(text);
    state->has_capability |= is_capability(text);
    state->has_acs |= is_acs(text);
    state->listing.is_root_port |=
        gp_scan(text, "Capabilities: [%x] Express", NULL) && gp_find_text(text, "Root Port");
    state->listing.is_switch_port |=
        gp_scan(text, "Capabilities: [%x] Express", NULL) && gp_find_text(text, "stream Port");
    if (gp_scan(text, "Capabilities: [") && !strstr(text, "00-00-00-00-00-00-00"))
        gp_scan_within(text, "Device Serial Number %w", &state->listing.serial);
    state->is_denied |= gp_scan(text, "Capabilities: <access denied>") != NULL;

    double number, last;
    if (gp_scan(text, "NUMA node: %n", &number) ||
        (gp_scan(text, "Flags: ") && gp_scan_within(text, "NUMA node %n", &number)))
        state->listing.has_numa_node |=
            gp_listing_store(&state->listing.numa_node, GP_SET_NUMA_NODE, number);
    if (gp_scan(text, "Bus: primary=%x, secondary=%x, subordinate=%x", NULL, &number, &last)) {
        state->listing.first_bus = number;
        state->listing.last_bus = last;
    }
    return is_entry;
}

static void close_device(void *context, gp_reading *reading)
{
    lspci *state = context;
    read_entry(state, reading);
    gp_listing *listing = &state->listing;
    /* A virtual function's bit is reserved. A set bit only lets a program ask for relaxed ordering,
     * so it counts only where that line was asked for. */
    if (listing->pci.ordering == GP_ORDER_STRICT ? state->has_status && !listing->pci.trained.lanes
                                                 : state->has_status || state->has_payload)
        listing->pci.ordering = GP_ORDER_UNSTATED;
    /* Registers without a heading add to a plain list of devices; they do not compete with it. */
    listing->tool = *listing->name.text ? "lspci" : "lspci | grep";
    if (!*listing->name.text && state->has_acs && !state->has_status && !state->has_capability &&
        !listing->pci.mps_bytes)
        listing->kind = GP_BRIDGE;
    if (state->is_ignored || (listing->kind == GP_BRIDGE && !listing->first_bus &&
                              !listing->pci.acs && !gp_slot_is_stated(listing->pci.trained)))
        return;
    if (listing->kind == GP_RDMA_DEVICE && state->is_denied)
        gp_warn(&reading->import->warnings,
                "%s: lspci was denied the PCIe link and payload sizes; run 'sudo lspci -vv'",
                gp_lines_name(reading->lines));
    else if (listing->kind == GP_RDMA_DEVICE && state->has_capability && !state->has_status)
        gp_reading_warn(reading, reading->start_line,
                        "LnkCap is only what the adapter could do; add the LnkSta line");
    gp_reading_add_device(reading, listing);
}

const gp_reader gp_lspci_reader = {sizeof(lspci), opens, take, close_device};
