#include "sim/study/diagnose/fault_table.h"

#include <math.h>
#include <stdio.h>

#include "model/catalogue/link_lineup.h"
#include "sim/study/whatif/override.h"

/* Guessed odds. They only order the causes that fit equally well. */
#define COMMON 1.0
#define OCCASIONAL 0.6
#define RARE 0.2
#define TYPED 0.5      /* the user believes otherwise, and is usually right */
#define FAR_END 0.3    /* the far end alone, where both ends are in question */
#define EACH_STEP 0.85 /* for each step further from what was described */

typedef struct listing {
    const gp_settings *given;
    const gp_system *system;
    bool skips_path_record;
    gp_faults *faults;
} listing;

static bool is_inventoried(const listing *list, gp_setting setting)
{
    return list->given->origin[setting] == GP_FROM_INVENTORY;
}

static void add(const listing *list, gp_setting setting, gp_text value, double prior)
{
    if (is_inventoried(list, setting) || list->faults->count == GP_MAX_FAULTS)
        return;
    const gp_setting_group group = gp_setting_describe(setting)->group;
    gp_fault *fault = &list->faults->items[list->faults->count++];
    *fault = (gp_fault){
        .setting = setting,
        .prior = prior * (gp_settings_has(list->given, setting) ? TYPED : 1),
        .is_hardware = group == GP_OF_NODE || setting == GP_SET_LINK || setting == GP_SET_VLS,
    };
    snprintf(fault->value, sizeof fault->value, "%s", value.text);
}

/* Each power of two below the present value, down to `least`. */
static void add_smaller(const listing *list, gp_setting setting, double least, double prior)
{
    const double now = list->system->settings.number[setting];
    for (int value = (int)exp2(ceil(log2(fmax(now, 1))) - 1); value >= least; value /= 2) {
        add(list, setting, gp_text_of("%d", value), prior);
        prior *= EACH_STEP;
    }
}

static void add_slots(const listing *list, int end, double prior)
{
    const gp_slot now = list->system->nodes[end].pcie.trained;
    for (int generation = now.generation; generation >= 1; generation--) {
        for (int lanes = now.lanes; lanes >= 1; lanes /= 2) {
            const double narrower = log2(now.lanes / (double)lanes),
                         older = now.generation - generation;
            const double odds = narrower && older ? RARE / 2 : COMMON;
            if (narrower || older)
                add(list, gp_setting_at(GP_SET_PCIE, end),
                    gp_slot_text((gp_slot){generation, lanes}),
                    prior * odds * pow(EACH_STEP, narrower + 1.5 * older - 1));
        }
    }
}

/* An inventory of this node says nothing of the other. */
static double odds_at(const listing *list, gp_setting setting, int end)
{
    const bool is_apart = is_inventoried(list, setting) ||
                          gp_settings_has(list->given, gp_setting_at(setting, GP_PEER));
    const double typed = gp_settings_has(list->given, setting) ? TYPED : 1;
    return end == GP_NEAR || is_apart ? 1 : FAR_END * typed;
}

static void add_node_faults(const listing *list, int end)
{
    add_slots(list, end, odds_at(list, GP_SET_PCIE, end));
    add_smaller(list, gp_setting_at(GP_SET_MPS, end), 128,
                OCCASIONAL * odds_at(list, GP_SET_MPS, end));
    add_smaller(list, gp_setting_at(GP_SET_MRRS, end), 128,
                OCCASIONAL * odds_at(list, GP_SET_MRRS, end));
}

/* A slower link shows as the link itself or, anywhere on the route, as the path record's rate. */
static void add_slower_link(const listing *list, gp_link link, double prior)
{
    const gp_system *system = list->system;
    if (gp_link_data_bps(link) >= system->data_rate_bps)
        return;
    add(list, GP_SET_LINK, gp_link_text(link), prior);
    if (link.speed != GP_ETHERNET && !list->skips_path_record)
        add(list, GP_SET_RATE_LIMIT, gp_link_text(link),
            prior * (link.width == 4 ? OCCASIONAL : RARE));
}

static void add_links(const listing *list)
{
    const gp_link now = list->system->link;
    gp_link link;
    for (size_t i = 0; gp_sold_link(i, &link); i++) {
        const bool is_slower_lane = link.speed < now.speed && link.width == 4;
        if (gp_same_fabric(link, now) && (now.speed == GP_ETHERNET || is_slower_lane))
            add_slower_link(list, link, link.speed == GP_FDR10 ? OCCASIONAL : COMMON * EACH_STEP);
    }
    if (now.speed == GP_ETHERNET)
        return;
    for (int width = 4; width >= 1; width /= 2)
        if (width < now.width && (width != 2 || now.speed >= GP_EDR)) /* 2x came with HDR's ports */
            add_slower_link(list, (gp_link){now.speed, width},
                            width == 2 && now.speed == GP_EDR ? RARE : COMMON);
    for (gp_speed speed = GP_SDR; speed < now.speed; speed++)
        if (speed == GP_SDR || speed + 1 == now.speed || now.width < 4)
            add_slower_link(list, (gp_link){speed, now.width == 2 && speed >= GP_EDR ? 2 : 1},
                            speed == GP_SDR ? OCCASIONAL : RARE);
}

static const int LANES[] = {1, 2, 4, 8, 15};

static void add_lanes(const listing *list)
{
    for (size_t i = 0; i < GP_COUNT(LANES); i++)
        if (LANES[i] > list->system->settings.number[GP_SET_VLS])
            add(list, GP_SET_VLS, gp_text_of("%d", LANES[i]), LANES[i] == 15 ? RARE : COMMON);
}

void gp_faults_list(const gp_settings *given, const gp_system *system, bool skips_path_record,
                    gp_faults *faults)
{
    const listing list = {given, system, skips_path_record, faults};
    faults->count = 0;
    if (!gp_settings_given(&system->settings, GP_SET_LINK_RATE))
        add_links(&list);
    if (system->protocol == GP_INFINIBAND)
        add_lanes(&list);
    if (gp_opcode_fetches(system->work.verb))
        add_smaller(&list, GP_SET_OUTSTANDING_READS, 1, COMMON);
    add_smaller(&list, GP_SET_MTU, 256, OCCASIONAL);
    if (system->work.pattern == GP_TCP_STREAM && system->work.ip_mtu_bytes > 2044)
        add(&list, GP_SET_IP_MTU, gp_text_of("2044"), COMMON);
    for (int end = 0; end < GP_ENDS; end++)
        add_node_faults(&list, end);
}

/* Adds a copy of each state with one more change. */
static size_t branch(gp_credit_state *states, size_t count, gp_setting setting, double number,
                     double prior)
{
    for (size_t i = 0; i < count; i++) {
        states[count + i] = states[i];
        states[count + i].prior *= prior;
        gp_settings_put(&states[count + i].changes, setting, number, GP_FROM_FLAG);
    }
    return 2 * count;
}

size_t gp_credit_states_list(const gp_settings *given, const gp_system *system,
                             gp_credit_state states[GP_MAX_CREDIT_STATES])
{
    const gp_settings *now = &system->settings;
    const double lanes = now->number[GP_SET_VLS];
    size_t count = 0;
    states[count++] = (gp_credit_state){gp_change_of(GP_SET_VLS, lanes), COMMON};
    for (size_t i = 0; i < GP_COUNT(LANES) && given->origin[GP_SET_VLS] != GP_FROM_INVENTORY; i++)
        if (LANES[i] != lanes)
            states[count++] = (gp_credit_state){gp_change_of(GP_SET_VLS, LANES[i]),
                                                (LANES[i] == 15 ? RARE : COMMON) *
                                                    pow(EACH_STEP, fabs(log2(LANES[i] / lanes)))};
    if (now->mark[GP_SET_BUFFER] == GP_GUESSED)
        count = branch(states, count, GP_SET_BUFFER, now->number[GP_SET_BUFFER] / 2, TYPED);
    if (!gp_settings_given(now, GP_SET_MTU) && now->number[GP_SET_MTU] > 2048)
        count = branch(states, count, GP_SET_MTU, 2048, RARE);
    return count;
}

static bool differs(const gp_system *a, const gp_system *b, gp_setting setting)
{
    return a->settings.number[setting] != b->settings.number[setting];
}

gp_setting gp_credit_state_setting(const gp_system *described, const gp_system *starved)
{
    const double *now = starved->settings.number;
    if (differs(described, starved, GP_SET_VLS))
        return GP_SET_VLS;
    if (now[GP_SET_BUFFER] / now[GP_SET_VLS] > GP_CREDIT_BLOCK_BYTES * now[GP_SET_CREDIT_LIMIT])
        return GP_SET_CREDIT_LIMIT;
    return differs(described, starved, GP_SET_BUFFER) || now[GP_SET_VLS] == 1 ? GP_SET_BUFFER
                                                                              : GP_SET_VLS;
}

/* " (not 4)", where the description says otherwise. */
static gp_text instead_of(const gp_system *described, const gp_system *starved, gp_setting setting)
{
    return differs(described, starved, setting)
               ? gp_text_of(" (not %s)",
                            setting == GP_SET_BUFFER
                                ? gp_bytes_text(described->settings.number[setting]).text
                                : gp_settings_text(&described->settings, setting).text)
               : (gp_text){""};
}

gp_text gp_credit_state_question(const gp_system *described, const gp_system *starved)
{
    const double *now = starved->settings.number;
    const gp_text limit =
        gp_credit_state_setting(described, starved) == GP_SET_CREDIT_LIMIT
            ? gp_text_of(", of which a lane can advertise only %s",
                         gp_bytes_text(GP_CREDIT_BLOCK_BYTES * now[GP_SET_CREDIT_LIMIT]).text)
            : (gp_text){""};
    return gp_text_of(
        "Is the %s cable starved of credits at MTU %.0f%s, with %.0f virtual lane%s%s in a buffer "
        "of %s%s%s?",
        gp_length_text(starved->hops[starved->longest_hop].length_m).text, now[GP_SET_MTU],
        instead_of(described, starved, GP_SET_MTU).text, now[GP_SET_VLS],
        now[GP_SET_VLS] == 1 ? "" : "s", instead_of(described, starved, GP_SET_VLS).text,
        gp_bytes_text(now[GP_SET_BUFFER]).text, instead_of(described, starved, GP_SET_BUFFER).text,
        limit.text);
}

const char *gp_fault_title(gp_setting setting)
{
    static const char *const TITLES[GP_SET_PEER] = {
        [GP_SET_MTU] = "a smaller MTU",
        [GP_SET_OUTSTANDING_READS] = "a lower read depth",
        [GP_SET_IP_MTU] = "a smaller IP MTU",
        [GP_SET_LINK] = "a link trained low",
        [GP_SET_RATE_LIMIT] = "a path record's rate",
        [GP_SET_VLS] = "more virtual lanes",
        [GP_SET_PCIE] = "a narrower or older slot",
        [GP_SET_MPS] = "a small PCIe payload",
        [GP_SET_MRRS] = "small PCIe reads",
    };
    return TITLES[gp_setting_at(setting, GP_NEAR)];
}

gp_text gp_fault_question(const gp_system *system, const gp_fault *fault)
{
    const gp_setting setting = gp_setting_at(fault->setting, GP_NEAR);
    const int end = setting == fault->setting ? GP_NEAR : GP_PEER;
    const char *whose = end == GP_PEER ? "the far end's" : "the";
    const gp_text now = gp_text_of("%.0f", system->settings.number[fault->setting]);
    switch (setting) {
    case GP_SET_PCIE:
        return gp_text_of("Has %s PCIe slot trained at %s, not %s?", whose, fault->value,
                          gp_slot_text(system->nodes[end].pcie.trained).text);
    case GP_SET_MPS:
        return gp_text_of("Is %s PCIe payload size %s, not %s?", whose, fault->value, now.text);
    case GP_SET_MRRS:
        return gp_text_of("Is %s PCIe read request size %s, not %s?", whose, fault->value,
                          now.text);
    case GP_SET_LINK:
        return gp_text_of("Has a link on the path trained at %s, not %s?", fault->value,
                          gp_link_text(system->link).text);
    case GP_SET_RATE_LIMIT:
        return gp_text_of("Does the path record limit the rate to %s?", fault->value);
    case GP_SET_VLS:
        return gp_text_of("Do %s virtual lanes, not %s, share the buffer on the %s cable?",
                          fault->value, now.text,
                          gp_length_text(system->hops[system->longest_hop].length_m).text);
    case GP_SET_OUTSTANDING_READS:
        return gp_text_of("Is the read depth %s, not %s?", fault->value, now.text);
    case GP_SET_IP_MTU:
        return gp_text_of("Is the IP interface's MTU %s, not %s?", fault->value, now.text);
    default:
        return gp_text_of("Is the path's MTU %s, not %s?", fault->value, now.text);
    }
}

static gp_text slot_check(const gp_fault *fault, const char *where)
{
    static const char *const TRANSFERS[GP_NEWEST_PCIE + 1] = {"",   "2.5", "5", "8",
                                                              "16", "32",  "64"};
    gp_slot slot = {0};
    gp_slot_parse(fault->value, &slot, NULL);
    return gp_text_of("Run 'sudo lspci -vv -s BDF | grep LnkSta:' %s, for the adapter and any "
                      "bridge above it; look for 'Speed %sGT/s, Width x%d'.",
                      where, TRANSFERS[slot.generation], slot.lanes);
}

gp_text gp_fault_check(const gp_system *system, const gp_fault *fault)
{
    const gp_setting setting = gp_setting_at(fault->setting, GP_NEAR);
    const char *where = setting == fault->setting ? "on both hosts" : "on the server";
    const bool is_roce = system->protocol != GP_INFINIBAND;
    switch (setting) {
    case GP_SET_PCIE:
        return slot_check(fault, where);
    case GP_SET_MPS:
    case GP_SET_MRRS:
        return gp_text_of(
            "Run 'sudo lspci -vv -s BDF | grep MaxReadReq' %s; look for '%s %s bytes'.", where,
            setting == GP_SET_MPS ? "MaxPayload" : "MaxReadReq", fault->value);
    case GP_SET_LINK:
        return gp_text_of(is_roce ? "Run 'ethtool DEV | grep Speed' on both hosts, and read the "
                                    "speed of each switch port between them."
                                  : "Run 'ibstatus' on both hosts, and 'iblinkinfo' for the links "
                                    "between; it marks a link that 'Could be' faster.");
    case GP_SET_RATE_LIMIT:
        return gp_text_of(
            "Run 'saquery -p --src-to-dst SLID:DLID' and read 'rate'. rdma_cm takes "
            "each queue pair's rate and MTU from that record; plain verbs tests never "
            "ask, so compare perftest with and without -R.");
    case GP_SET_VLS:
        return gp_text_of("Run 'smpquery portinfo LID PORT | grep OperVLs' for the ports of that "
                          "cable; VL0-7 means 8 lanes. A lack of credits shows as PortXmitWait "
                          "rising in 'perfquery LID PORT' at its sending end.");
    case GP_SET_OUTSTANDING_READS:
        return gp_text_of("Run 'ibv_devinfo -v | grep rd_atom' on both hosts, and read 'Outstand "
                          "reads' in perftest's header. Through rdma_cm the program sets it, as "
                          "initiator_depth and responder_resources.");
    case GP_SET_IP_MTU:
        return gp_text_of(
            "Run 'cat /sys/class/net/ib0/mode /sys/class/net/ib0/mtu' on both hosts.");
    default:
        return gp_text_of("Run 'ibv_devinfo | grep active_mtu' on both hosts%s.",
                          is_roce ? "; it follows the Ethernet MTU in 'ip link'"
                                  : ", and read 'mtu' in 'saquery -p --src-to-dst SLID:DLID'");
    }
}
