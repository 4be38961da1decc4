#include "sim/study/diagnose/search/next_command.h"

#include <math.h>

/* Guessed: the share of slow runs whose cause is none of those that are listed. */
#define UNLISTED 0.1

enum { INFINIBAND = 1, ROCE = 2, TWO_HOSTS = 4, NCCL = 8, ALL = 15 };
enum { ON_INFINIBAND = ALL & ~ROCE, ON_ROCE = ALL & ~INFINIBAND };
enum { WITH_NCCL = ALL & ~TWO_HOSTS, WITHOUT_NCCL = ALL & ~NCCL };

typedef struct command {
    const char *command, *how;
    unsigned applies;
    gp_setting shows[6]; /* the faults' settings; ends with GP_SET_SIZE */
} command;

#define SHOWS(...)                                                                                 \
    {                                                                                              \
        __VA_ARGS__, GP_SET_SIZE                                                                   \
    }

enum { RATE, ROCE_COUNTERS, INFINIBAND_COUNTERS, VERBS, BUNDLE, NCCL_LOG, LINKS };

static const command COMMANDS[] = {
    [RATE] = {"ibstatus", "{where}", ALL, {GP_SET_SIZE}},
    [ROCE_COUNTERS] =
        {"rdma statistic; ethtool -S DEV",
         "{where}, before and after a run, for retransmissions and flow control's pauses", ON_ROCE,
         SHOWS(GP_SET_LOSS, GP_SET_PFC, GP_SET_PFC_HEADROOM)},
    [INFINIBAND_COUNTERS] = {"rdma statistic; sudo perfquery -x", "{where}, before and after a run",
                             ON_INFINIBAND, SHOWS(GP_SET_LOSS)},
    [VERBS] = {"ib_write_bw -a --report_gbits", "between the same ports", ALL, {GP_SET_SIZE}},
    [BUNDLE] = {"sudo goodput probe --bundle FILE", "{where}", ALL, {GP_SET_SIZE}},
    [NCCL_LOG] = {"NCCL_DEBUG=INFO", "before the same test", WITH_NCCL,
                  SHOWS(GP_SET_GPUDIRECT, GP_SET_ADAPTERS, GP_SET_ALGORITHM, GP_SET_BENCHMARK)},
    [LINKS] = {"sudo iblinkinfo", "on either host", ON_INFINIBAND, {GP_SET_SIZE}},
    {"sudo lspci -vv", "{where}", ALL,
     SHOWS(GP_SET_PCIE, GP_SET_MPS, GP_SET_MRRS, GP_SET_ACS, GP_SET_RELAXED_ORDERING)},
    {"ibv_devinfo -v", "{where}", ALL, SHOWS(GP_SET_LINK, GP_SET_MTU, GP_SET_OUTSTANDING_READS)},
    {"sudo saquery -p --src-to-dst SLID:DLID", "with the LIDs of the two ports", ON_INFINIBAND,
     SHOWS(GP_SET_RATE_LIMIT, GP_SET_MTU)},
    {"sudo smpquery portinfo LID PORT", "for a port of the long cable", ON_INFINIBAND,
     SHOWS(GP_SET_VLS, GP_SET_CABLE)},
    {"cat /sys/class/net/ib0/mode /sys/class/net/ib0/mtu", "{where}", ALL, SHOWS(GP_SET_IP_MTU)},
    {"nvidia-smi topo -m", "{where}", ALL, SHOWS(GP_SET_PLACEMENT)},
    {"lsmod | grep peermem", "{where}", WITHOUT_NCCL, SHOWS(GP_SET_GPUDIRECT)},
    {"ib_write_bw --report_gbits -d DEV", "on each device at once", WITHOUT_NCCL,
     SHOWS(GP_SET_ADAPTERS, GP_SET_PCIE_LINKS)},
    {"ib_write_bw --report_gbits -q 8", "between the same devices", WITHOUT_NCCL,
     SHOWS(GP_SET_PORTS)},
};

static const command BINDING = {"numactl --cpunodebind=N --membind=N",
                                "before the same test {where}, with N from "
                                "/sys/class/infiniband/DEV/device/numa_node",
                                ALL,
                                {GP_SET_SIZE}};

static bool applies(const command *row, const gp_system *system)
{
    return row->applies & (system->protocol == GP_INFINIBAND ? INFINIBAND : ROCE) &&
           row->applies & (system->work.pattern == GP_COLLECTIVE ? NCCL : TWO_HOSTS);
}

static bool shows(const command *row, const gp_run_verdict *run, const gp_likely_cause *cause)
{
    if (cause->is_beyond_port && run->prediction.system.protocol == GP_INFINIBAND)
        return row == &COMMANDS[LINKS];
    if (cause->fault->kind == GP_FAULT_NUMA)
        return row == &BINDING;
    const gp_setting wanted =
        cause->fault->kind == GP_FAULT_SHARED_SLOT ? GP_SET_PCIE : cause->fault->setting;
    for (const gp_setting *setting = row->shows; *setting != GP_SET_SIZE; setting++)
        if (*setting == wanted)
            return true;
    return false;
}

static double entropy_term(double share)
{
    return share > 0 ? -share * log(share) : 0;
}

/* What its output is expected to tell: it confirms one of the causes that it shows, or none. */
static double information(const command *row, const gp_run_verdict *run, gp_next_command *next)
{
    double total = 0, shown = 0, bits = 0;
    for (size_t i = 0; i < run->cause_count; i++)
        total += run->causes[i].weight;
    *next = (gp_next_command){row->command, row->how, .is_for_far_end = true};
    for (const gp_likely_cause *cause = run->causes; cause < run->causes + run->cause_count;
         cause++) {
        if (!shows(row, run, cause) || !applies(row, &run->prediction.system))
            continue;
        const double share = (1 - UNLISTED) * cause->weight / total;
        shown += share;
        bits += entropy_term(share);
        next->kinds |= GP_KIND_BIT(gp_cause_kind(cause, &run->prediction.system));
        next->is_for_far_end &=
            cause->setting >= GP_SET_PEER || (cause->is_beyond_port && row != &COMMANDS[LINKS]);
    }
    /* Of a command for the likeliest cause and one for the rest, the first also confirms. */
    return shown > 0 ? bits + entropy_term(1 - shown) + shown : 0;
}

static gp_next_command from_row(const command *row, uint32_t kinds)
{
    return (gp_next_command){row->command, row->how, .kinds = kinds};
}

/* Where nothing fits, the evidence that is missing decides. */
static gp_next_command for_no_cause(const gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    const bool may_lose = !gp_is_cleared(run, GP_FAULT_LOSS);
    const bool is_roce = system->protocol != GP_INFINIBAND;
    if (may_lose && (is_roce || run->observed.suggested_kinds & GP_KIND_BIT(GP_FAULT_LOSS)))
        return from_row(&COMMANDS[is_roce ? ROCE_COUNTERS : INFINIBAND_COUNTERS], 0);
    if (!gp_link_is_known(system))
        return from_row(&COMMANDS[RATE], 0);
    if (gp_assumes_adapters(run))
        return from_row(&COMMANDS[NCCL_LOG], 0);
    const bool is_slot_known = run->given.origin[GP_SET_PCIE] == GP_FROM_INVENTORY ||
                               gp_is_cleared(run, GP_FAULT_PCIE_WIDTH);
    if (gp_uses_library(run) && !run->has_fast_part && !gp_is_cleared(run, GP_FAULT_CREDITS))
        return from_row(&COMMANDS[VERBS], 0);
    if (!is_slot_known)
        return from_row(&COMMANDS[BUNDLE], 0);
    if (may_lose || !run->is_binding_tried)
        return from_row(may_lose ? &COMMANDS[INFINIBAND_COUNTERS] : &BINDING, 0);
    return (gp_next_command){0};
}

gp_next_command gp_next_command_for(const gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    if (run->verdict == GP_IMPOSSIBLE || !gp_used_network(run) || gp_is_accounted_for(run) ||
        (system->work.pattern == GP_COLLECTIVE && system->work.nodes == 1))
        return (gp_next_command){0};
    if (!gp_link_is_known(system) && (run->cause_count || run->verdict <= GP_FAULTY))
        return from_row(&COMMANDS[RATE], 0);
    if (run->verdict <= GP_FAULTY)
        return (gp_next_command){0};
    gp_next_command best, each;
    double most = information(&BINDING, run, &best);
    for (const command *row = COMMANDS; row < COMMANDS + GP_COUNT(COMMANDS); row++) {
        const double bits = information(row, run, &each);
        best = bits > most ? each : best;
        most = fmax(most, bits);
    }
    return most > 0 ? best : for_no_cause(run);
}
