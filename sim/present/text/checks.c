#include "sim/present/text/checks.h"

#include "sim/present/text/settings.h"

#include <math.h>
#include <string.h>

static gp_text described_value(const gp_system *system, gp_setting setting)
{
    if (gp_setting_at(setting, GP_NEAR) == GP_SET_PCIE)
        return gp_slot_text(system->nodes[setting >= GP_SET_PEER].pcie.trained);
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
    words = gp_fill(pool, words, "{whose}", is_far ? "the far end's" : "the");
    words = gp_fill(pool, words, "{where}", is_far ? "on the server" : "on both hosts");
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
    gp_string(checks,
              "Did both ends run on one host? Shared memory and loopback never touch the link, "
              "so one node can beat two. Have each process print its host name.");
    if (run->both_ways > 0)
        gp_string(
            checks,
            "Were both directions summed, as by perftest's -b or osu_bibw? That would give about "
            "%s; if so, add --bidirectional.",
            gp_figure_as_printed(run, run->both_ways).text);
    if (run->metric == GP_LATENCY)
        gp_string(checks,
                  "Is the unit right, and the cable as long as described? Read and atomic tests "
                  "report a whole round trip, and the others half.");
    else
        gp_string(checks,
                  "Is the unit right, and is the hardware faster than described, or a second port "
                  "in use? 'goodput probe' reads the link and the slot.");
}

static void list_unmodelled_checks(gp_strings *checks, const gp_run_verdict *run)
{
    const bool is_roce = run->prediction.system.protocol != GP_INFINIBAND;
    if (run->metric == GP_GOODPUT && would_fit(run, 8 * run->measured))
        gp_string(checks, "The unit: eight times the figure is as expected, so bytes may have been "
                          "taken for bits.");
    if (!gp_settings_given(&run->prediction.system.settings, GP_SET_PCIE))
        gp_string(
            checks,
            "The description: the slot was only assumed. Add the output of 'sudo lspci -vv' or "
            "'goodput probe' from both hosts, as two faults at once are not searched for.");
    gp_string(checks,
              "NUMA placement: read /sys/class/infiniband/DEV/device/numa_node, and rerun under "
              "'numactl --cpunodebind=N --membind=N' at both ends.");
    gp_string(checks,
              "GPU path%s: 'nvidia-smi topo -m' should show PIX or PXB between GPU and adapter. "
              "Rerun from host memory to compare.",
              run->source->flags & GP_RUN_GPU_MEMORY ? "" : ", if the buffers are in GPU memory");
    gp_string(checks,
              "ACS and the IOMMU: 'sudo lspci -vv | grep ACSCtl' (SrcValid+ sends peer traffic "
              "through the root complex), and iommu=pt in /proc/cmdline.");
    gp_string(checks,
              "PCIe relaxed ordering: on Haswell and Broadwell Xeons try perftest's "
              "--disable_pcie_relaxed or 'goodput measure --strict-ordering'; elsewhere it should "
              "be on. 'sudo lspci -vv' shows RlxdOrd+ where the adapter may use it.");
    gp_string(checks, "Error counters, before and after a run: %s.",
              is_roce
                  ? "'ethtool -S DEV' for discards and pauses, and 'rdma statistic' for "
                    "retransmissions and congestion notices"
                  : "'ibqueryerrors' for symbol errors and link recoveries, and PortXmitWait in "
                    "'perfquery' for other traffic on the route");
    gp_string(checks,
              "The core: 'cpupower frequency-info' for frequency scaling, and 'top' for other "
              "work on it.");
}

gp_strings gp_next_checks(const gp_run_verdict *run)
{
    gp_strings checks = {0};
    if (run->verdict == GP_IMPOSSIBLE)
        list_slips(&checks, run);
    else if (run->verdict > GP_FAULTY)
        list_unmodelled_checks(&checks, run);
    return checks;
}
