#include "sim/present/text/checks.h"

#include "sim/present/text/packet_loss.h"
#include "sim/present/text/settings.h"

#include <math.h>
#include <string.h>

static gp_text described_value(const gp_system *system, gp_setting setting)
{
    if (gp_setting_at(setting, GP_NEAR) == GP_SET_PCIE)
        return gp_slot_text(system->nodes[setting >= GP_SET_PEER].pcie.trained);
    if (gp_setting_at(setting, GP_NEAR) == GP_SET_PLACEMENT)
        return gp_settings_text(&system->settings, setting);
    return setting == GP_SET_LINK ? gp_link_text(system->link)
                                  : gp_text_of("%.0f", system->settings.number[setting]);
}

static gp_text link_status(const char *slot_name)
{
    static const double GT_PER_S[GP_NEWEST_PCIE + 1] = {0, 2.5, 5, 8, 16, 32, 64};
    gp_slot slot = {0};
    gp_slot_parse(slot_name, &slot, NULL);
    return gp_text_of("Speed %gGT/s, Width x%d", GT_PER_S[slot.generation], slot.lanes);
}

/* Fills in the fields of a fault's words. */
static const char *filled(gp_strings *pool, const char *words, const gp_system *system,
                          const gp_likely_cause *cause)
{
    const bool is_far = cause->setting >= GP_SET_PEER;
    words = gp_fill(pool, words, "{value}", cause->value);
    words = gp_fill(pool, words, "{now}", described_value(system, cause->setting).text);
    words = gp_fill(pool, words, "{whose}",
                    is_far                                  ? "the far end's"
                    : system->work.pattern == GP_COLLECTIVE ? "some node's"
                                                            : "the");
    words = gp_fill(pool, words, "{where}", is_far ? "on the server" : "on both hosts");
    if (system->work.pattern == GP_COLLECTIVE)
        words = gp_fill(pool, words, "on both hosts", "on every node");
    words = gp_fill(pool, words, "{cable}", gp_length_text(gp_longest_cable_m(system)).text);
    return gp_fill(pool, words, "{LnkSta}", link_status(cause->value).text);
}

/* " (not 4)", where the description says otherwise. */
static gp_text instead_of(const gp_run_verdict *run, gp_setting setting)
{
    const gp_settings *described = &run->prediction.system.settings;
    if (described->number[setting] == run->starved.number[setting])
        return (gp_text){""};
    return gp_text_of(" (not %s)", setting == GP_SET_BUFFER
                                       ? gp_bytes_text(described->number[setting]).text
                                       : gp_settings_text(described, setting).text);
}

const char *gp_cause_question(gp_strings *pool, const gp_run_verdict *run,
                              const gp_likely_cause *cause)
{
    const double *now = run->starved.number;
    const char *words = cause->fault->question;
    if (cause->setting == GP_SET_LOSS)
        words = gp_fill(pool, words, "{lost}",
                        cause->is_any_rate ? "packets"
                                           : gp_packet_share_words(pool, run->fitting_loss));
    if (cause->is_beyond_port)
        words = "Has the far end's link, or one between, trained at {value}, not {now}?";
    if (run->lacks_credits && cause == run->causes)
        words = gp_string(
            pool,
            "Is the {cable} cable starved of credits at MTU %.0f%s, with %.0f virtual lane%s%s in "
            "a buffer of %s%s%s?",
            now[GP_SET_MTU], instead_of(run, GP_SET_MTU).text, now[GP_SET_VLS],
            now[GP_SET_VLS] == 1 ? "" : "s", instead_of(run, GP_SET_VLS).text,
            gp_bytes_text(now[GP_SET_BUFFER]).text, instead_of(run, GP_SET_BUFFER).text,
            cause->setting == GP_SET_CREDIT_LIMIT
                ? gp_string(pool, ", of which a lane can advertise only %s",
                            gp_bytes_text(GP_CREDIT_BLOCK_BYTES * now[GP_SET_CREDIT_LIMIT]).text)
                : "");
    return filled(pool, words, &run->prediction.system, cause);
}

const char *gp_cause_check(gp_strings *pool, const gp_run_verdict *run,
                           const gp_likely_cause *cause)
{
    const gp_system *system = &run->prediction.system;
    if (system->work.pattern == GP_COLLECTIVE && cause->fault->nccl_check)
        return filled(pool, cause->fault->nccl_check, system, cause);
    const bool is_roce = system->protocol != GP_INFINIBAND && cause->fault->roce_check;
    return filled(pool, is_roce ? cause->fault->roce_check : cause->fault->check, system, cause);
}

static bool is_near_expected(const gp_run_verdict *run, double value)
{
    return fabs(value / run->expected.value - 1) < 0.03;
}

static bool would_fit(const gp_run_verdict *run, double value)
{
    return (value >= run->expected.low && value <= run->expected.high) ||
           is_near_expected(run, value);
}

static void list_more_parts(gp_strings *checks, const gp_run_verdict *run, bool are_close)
{
    for (size_t i = 0; i < run->more_parts_count; i++) {
        const gp_more_parts *more = &run->more_parts[i];
        if (more->is_close != are_close)
            continue;
        const gp_text spread =
            gp_text_of(" --%s %u", gp_setting_name(more->spread.setting).text, more->spread.count);
        gp_string(checks, "Did the run use %u %s? That would give about %s; if so, add --%s %u%s.",
                  more->count,
                  more->setting == GP_SET_PORTS        ? "ports of a card, as a bond or as rails"
                  : more->setting == GP_SET_PCIE_LINKS ? "PCIe links of an adapter (Socket Direct)"
                                                       : "adapters",
                  gp_figure_as_printed(run, more->predicted).text,
                  gp_setting_name(more->setting).text, more->count,
                  more->spread.count ? spread.text : "");
    }
}

static void list_slips(gp_strings *checks, const gp_run_verdict *run)
{
    const double binary_mega = (1 << 20) / 1e6;
    if (run->metric != GP_LATENCY && would_fit(run, run->measured / 8))
        gp_string(checks, "Were bits taken for bytes? An eighth of the figure, %s, is as expected.",
                  gp_figure_as_printed(run, run->measured / 8).text);
    else if (strcmp(gp_printed_unit(run), "MiB/s") == 0 &&
             is_near_expected(run, run->measured / binary_mega))
        gp_string(checks,
                  "Was MB/s (10^6) taken for MiB/s (2^20)? The figure would then be as expected.");
    if (run->in_gpu_memory > 0)
        gp_string(checks,
                  "Was the buffer in GPU memory, which leaves the switches' uplinks free? That "
                  "would give about %s; if so, add --memory gpu.",
                  gp_figure_as_printed(run, run->in_gpu_memory).text);
    list_more_parts(checks, run, true);
    if (run->given.origin[GP_SET_PCIE] == GP_FROM_INVENTORY)
        gp_string(checks, "Is the inventory of other hosts, or from before a repair?");
    gp_string(checks,
              "Did both ends run on one host? Shared memory and loopback never touch the link, "
              "so one node can beat two. Have each process print its host name.");
    if (run->both_ways > 0)
        gp_string(
            checks,
            "Were both directions summed, as by perftest's -b or osu_bibw? That would give about "
            "%s; if so, add --bidirectional.",
            gp_figure_as_printed(run, run->both_ways).text);
    list_more_parts(checks, run, false);
    if (run->metric == GP_LATENCY)
        gp_string(checks,
                  "Is the unit right, and the cable as long as described? Read and atomic tests "
                  "report a whole round trip, and the others half.");
    else
        gp_string(checks, "Is the unit right, and is the hardware faster than described? "
                          "'goodput probe' reads the link and the slot.");
}

static bool has_cause(const gp_run_verdict *run, gp_fault_kind kind)
{
    for (size_t i = 0; i < run->cause_count; i++)
        if (run->causes[i].fault->kind == kind)
            return true;
    return false;
}

/* What the faults of the node that were tried do not cover. */
static void list_node_checks(gp_strings *checks, const gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    const gp_node_spec *node = &system->nodes[GP_NEAR];
    if (node->buffer.gpus || system->nodes[GP_PEER].buffer.gpus)
        gp_string(checks, "The IOMMU, which can slow a GPU's traffic: /proc/cmdline should have "
                          "iommu=pt. Rerun from host memory to compare.");
    else if (!gp_settings_given(&system->settings, GP_SET_MEMORY))
        gp_string(checks, "The buffer: it was taken to be in host memory. If it was a GPU's, give "
                          "--memory gpu, and a far GPU and ACS are tried too.");
    if (!node->buffer.gpus && node->server.sockets > 1 && !has_cause(run, GP_FAULT_NUMA))
        gp_string(checks,
                  "NUMA placement, which costs some hosts more than the model has it: read N from "
                  "/sys/class/infiniband/DEV/device/numa_node, and rerun under 'numactl "
                  "--cpunodebind=N --membind=N' at both ends.");
    if (!gp_settings_has(&system->settings, GP_SET_ORDERED_WRITE_RATE))
        gp_string(checks,
                  "PCIe relaxed ordering: on Haswell and Broadwell Xeons try perftest's "
                  "--disable_pcie_relaxed or 'goodput measure --strict-ordering'; elsewhere it "
                  "should be on. 'sudo lspci -vv' shows RlxdOrd+ where the adapter may use it.");
}

static void list_counter_checks(gp_strings *checks, const gp_run_verdict *run)
{
    const bool is_roce = run->prediction.system.protocol != GP_INFINIBAND;
    if (has_cause(run, GP_FAULT_LOSS) || gp_is_cleared(run, GP_FAULT_LOSS)) {
        gp_string(checks, "Other traffic on the route: %s.",
                  is_roce ? "'ethtool -S DEV' for pauses, and 'rdma statistic' for congestion "
                            "notices (np_cnp_sent, rp_cnp_handled)"
                          : "PortXmitWait in 'perfquery', before and after a run");
        return;
    }
    gp_string(
        checks, "Error counters, before and after a run: %s.%s",
        is_roce ? "'ethtool -S DEV' for discards and pauses, and 'rdma statistic' for "
                  "retransmissions and congestion notices"
                : "'ibqueryerrors' for symbol errors and link recoveries, and PortXmitWait in "
                  "'perfquery' for other traffic on the route",
        run->fitting_loss > 0
            ? gp_text_of(" It would take --loss %g to give this figure.", run->fitting_loss).text
            : "");
}

static void list_unmodelled_checks(gp_strings *checks, const gp_run_verdict *run)
{
    if (run->metric == GP_GOODPUT && would_fit(run, 8 * run->measured))
        gp_string(checks, "The unit: eight times the figure is as expected, so bytes may have been "
                          "taken for bits.");
    if (!gp_settings_given(&run->prediction.system.settings, GP_SET_PCIE) &&
        !gp_is_cleared(run, GP_FAULT_PCIE_WIDTH))
        gp_string(checks,
                  "The description: a slot was only assumed. Add the output of 'sudo lspci -vv' or "
                  "'goodput probe --bundle' from both hosts. A sweep of sizes would let two faults "
                  "at once be searched for.");
    if (run->overflows)
        list_counter_checks(checks, run);
    list_node_checks(checks, run);
    if (!run->overflows)
        list_counter_checks(checks, run);
    gp_string(checks,
              "The core: 'cpupower frequency-info' for frequency scaling, and 'top' for other "
              "work on it.");
}

static void list_collective_slips(gp_strings *checks, const gp_run_verdict *run)
{
    if (run->metric != GP_LATENCY && would_fit(run, run->measured / 8))
        gp_string(checks, "Were bits taken for bytes? An eighth of the figure, %s, is as expected.",
                  gp_figure_as_printed(run, run->measured / 8).text);
    list_more_parts(checks, run, true);
    if (gp_settings_given(&run->prediction.system.settings, GP_SET_ALGORITHM))
        gp_string(checks, "Did NCCL use that algorithm? Bus bandwidth is counted as for a ring, "
                          "and others can give more; leave --algorithm out to allow for them.");
    gp_string(checks, "Did the ranks run on as many nodes as described? nccl-tests' header names "
                      "each rank's host. Built without MPI=1, it runs on each node alone.");
    list_more_parts(checks, run, false);
    gp_string(checks,
              "Are the size and the unit right, and is the hardware faster than described?");
}

static void list_collective_checks(gp_strings *checks, const gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    const gp_workload *work = &system->work;
    if (run->row->metric == GP_GOODPUT && would_fit(run, 8 * run->measured))
        gp_string(checks, "The unit: eight times the figure is as expected, and nccl-tests prints "
                          "GB/s, not Gb/s.");
    if (run->row->metric == GP_GOODPUT)
        gp_string(checks,
                  "The figure: it was taken as busbw at %s.%s 'Avg bus bandwidth' is a mean over "
                  "all sizes, and so is lower.",
                  gp_bytes_text(work->size_bytes).text,
                  would_fit(run, run->measured * gp_counted_bits(work) / 8 / work->size_bytes)
                      ? " As algbw it would be as expected."
                      : "");
    gp_string(checks, "The GPUs: 'nvidia-smi nvlink -s' for links that are down, and 'nvidia-smi "
                      "-q -d PERFORMANCE' for throttling.");
    if (work->nodes == 1)
        return;
    gp_string(checks, "The transport: with NCCL_DEBUG=INFO the log should say 'NET/IB', and not "
                      "'NET/Socket'. Add that log to the input.");
    if (work->nodes > 2)
        gp_string(checks, "One slow node or link, which holds up all the others: run each half of "
                          "the nodes alone, and halve the slower again.");
    gp_string(checks,
              "The IOMMU, which can slow a GPU's traffic: /proc/cmdline should have iommu=pt.");
    list_counter_checks(checks, run);
}

gp_strings gp_next_checks(const gp_run_verdict *run)
{
    gp_strings checks = {0};
    if (gp_is_accounted_for(run))
        return checks;
    const bool is_collective = run->prediction.system.work.pattern == GP_COLLECTIVE;
    if (run->verdict == GP_IMPOSSIBLE)
        (is_collective ? list_collective_slips : list_slips)(&checks, run);
    else if (run->verdict > GP_FAULTY)
        (is_collective ? list_collective_checks : list_unmodelled_checks)(&checks, run);
    return checks;
}
