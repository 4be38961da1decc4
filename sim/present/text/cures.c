#include "sim/present/text/cures.h"

#include <string.h>

#define RESEAT_CARD "Re-seat the card and its riser, and update the BIOS and the card's firmware."

/* No purchase is of a newer generation: that would hide a fault, and not mend it. */
static const char *const CURES[GP_FAULT_KINDS][GP_CURE_COSTS] = {
    [GP_FAULT_LINK_RATE] = {"See which speeds the port and the switch's port have enabled.",
                            "Re-seat the cable, try another switch port, and update the firmware.",
                            "If the fault follows the cable, replace it."},
    [GP_FAULT_PCIE_WIDTH] = {"Check the slot's bifurcation in the BIOS.",
                             "Re-seat the card and its riser, or move it to a slot with all its "
                             "lanes wired."},
    [GP_FAULT_PCIE_GENERATION] =
        {"If the server has no slot as new as the card, nothing is broken, and this is its speed. "
         "Otherwise, set the slot's speed to its highest in the BIOS.",
         RESEAT_CARD},
    [GP_FAULT_PCIE_PAYLOAD] = {"Raise the PCIe payload and read request sizes in the BIOS, or boot "
                               "with pci=pcie_bus_perf."},
    [GP_FAULT_MTU] =
        {"Raise the MTU on every port of the path; RoCE needs an Ethernet MTU of 4200."},
    [GP_FAULT_CREDITS] = {"Run fewer virtual lanes: set max_op_vls in opensm.conf."},
    [GP_FAULT_WINDOW] = {"Keep more in flight: raise perftest's -o or -t, or add queue pairs."},
    [GP_FAULT_RATE_LIMIT] = {"Read the rate and MTU in 'saquery -p', and raise the limits in the "
                             "subnet manager's QoS policy.",
                             "Mend any slow link on the route, which 'iblinkinfo' shows."},
    [GP_FAULT_SHARED_SLOT] = {"Use one port of each of several cards.",
                              "Or move the card to a faster slot, if it can use one.",
                              "Failing that, add a card for each port."},
    [GP_FAULT_ONE_PORT] =
        {"Drive every port and PCIe link at once, with a queue pair or a process "
         "on each of their devices. Under NCCL, each must be up and allowed by NCCL_IB_HCA."},
    [GP_FAULT_NUMA] = {"Read N from /sys/class/infiniband/DEV/device/numa_node, and run under "
                       "'numactl --cpunodebind=N --membind=N'."},
    [GP_FAULT_GPU_PATH] =
        {"Use a GPU and an adapter that 'nvidia-smi topo -m' shows at PIX or PXB, "
         "or at least in one socket.",
         "Or move the adapter to a slot beside the GPU."},
    [GP_FAULT_ACS] = {"Turn ACS off in the BIOS. A virtual machine needs it, so enable ATS on the "
                      "adapters there."},
    [GP_FAULT_RELAXED_ORDERING] = {"Turn PCIe relaxed ordering on, in the program and the BIOS."},
    [GP_FAULT_LOSS] = {"Where packets are discarded, check PFC and its headroom on every hop.",
                       "Where they are corrupt, clean and re-seat the cable.",
                       "If the errors follow the cable, replace it."},
    [GP_FAULT_SOFTWARE] = {"Check which transport and devices the library chose, and how its "
                           "processes are bound."},
    [GP_FAULT_SHORT_RUN] = {"Run it for some seconds: perftest takes -D 10."},
    [GP_FAULT_FABRIC] = {"Keep a job's nodes under one leaf, and turn adaptive routing on.",
                         "Mend any uplink that is down."},
};

const char *gp_cure_cost_name(gp_cure_cost cost)
{
    static const char *const NAMES[] = {"setting", "repair", "purchase"};
    return NAMES[cost];
}

static void add(gp_cures *cures, gp_cure cure)
{
    for (size_t i = 0; cure.words && i < cures->count; i++)
        if (strcmp(cures->items[i].words, cure.words) == 0)
            return;
    if (cure.words)
        cures->items[cures->count++] = cure;
}

/* A cause's own cure has all of its steps, and starts with a setting. */
static gp_cures cures_of(const gp_shown_cause *causes, size_t count)
{
    gp_cures cures = {0};
    for (gp_cure_cost cost = 0; cost < GP_CURE_COSTS; cost++) {
        for (const gp_shown_cause *cause = causes; cause < causes + count; cause++) {
            const char *own = cost == GP_CURE_SETTING ? cause->cure : NULL;
            add(&cures, (gp_cure){cost, cause->kind, cause->cure ? own : CURES[cause->kind][cost]});
        }
    }
    return cures;
}

gp_cures gp_cures_for(const gp_run_verdict *run, const gp_observed *observed)
{
    if (observed->shown_count || !run || run->verdict != GP_EXPLAINED || run->lacks_credits ||
        run->overflows)
        return cures_of(observed->shown, observed->shown_count);
    gp_shown_cause guesses[2] = {0};
    const size_t count = 1 + run->causes->needs_next;
    for (size_t i = 0; i < count; i++)
        guesses[i].kind = gp_cause_kind(&run->causes[i], &run->prediction.system);
    gp_cures cures = cures_of(guesses, count);
    cures.are_for_guess = true;
    return cures;
}

const char *gp_cures_words(gp_strings *pool, const gp_cures *cures)
{
    const char *words = cures->are_for_guess && cures->count ? "If the first is confirmed:" : "";
    for (size_t i = 0; i < cures->count; i++)
        words = gp_join(pool, words, " ", cures->items[i].words);
    return words;
}

const char *gp_shown_cure(gp_strings *pool, const gp_shown_cause *cause)
{
    const gp_cures cures = cures_of(cause, 1);
    return gp_cures_words(pool, &cures);
}
