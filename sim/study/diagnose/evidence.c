#include "sim/study/diagnose/evidence.h"

#include <string.h>

#include "sim/study/predict/predict.h"

#define NO_NETWORK (GP_RUN_SOFTWARE_ROCE | GP_RUN_LOOPBACK | GP_RUN_SOCKETS | GP_RUN_WRONG_RESULTS)

static bool have_same_label(const gp_run_verdict *a, const gp_run_verdict *b, const char *name)
{
    return strcmp(gp_run_label(a->source, name), gp_run_label(b->source, name)) == 0;
}

/* Only command lines tell one pair of hosts from another, so runs without them share nothing. */
static bool share_path(const gp_run_verdict *a, const gp_run_verdict *b)
{
    static const gp_setting PARTS[] = {GP_SET_LINK, GP_SET_CABLE, GP_SET_PORTS, GP_SET_ADAPTERS};
    const bool name_devices =
        *gp_run_label(a->source, "device") && *gp_run_label(b->source, "device");
    bool same = a != b && *gp_run_label(a->source, "pair") && have_same_label(a, b, "pair") &&
                (!name_devices || have_same_label(a, b, "device")) &&
                !((a->source->flags | b->source->flags) & NO_NETWORK);
    for (size_t i = 0; i < GP_COUNT(PARTS); i++)
        same &= a->prediction.system.settings.number[PARTS[i]] ==
                b->prediction.system.settings.number[PARTS[i]];
    return same;
}

static bool fills_link(const gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    return gp_port_count(&system->nodes[GP_NEAR].server) == 1 && gp_link_is_known(system) &&
           gp_shown_bps(run) >= (1 - GP_NOTABLE_GAP) * system->data_rate_bps;
}

/* A read uses the other end's read requests, and a run may choose its MTU. */
static uint32_t kinds_cleared_by(const gp_run_verdict *fast, const gp_run_verdict *run)
{
    const gp_system *theirs = &fast->prediction.system, *ours = &run->prediction.system;
    uint32_t kinds = 1U << GP_FAULT_LINK_RATE | 1U << GP_FAULT_PCIE_WIDTH |
                     1U << GP_FAULT_PCIE_GENERATION | 1U << GP_FAULT_CREDITS;
    if (gp_system_source_end(theirs) == gp_system_source_end(ours))
        kinds |= 1U << GP_FAULT_PCIE_PAYLOAD;
    if (ours->framing.mtu_bytes >= theirs->framing.mtu_bytes && ours->work.pattern != GP_TCP_STREAM)
        kinds |= 1U << GP_FAULT_MTU;
    return kinds;
}

/* The hardware would hold any run back, and a like run as much as this one. A faster run that is
 * slow itself may have a fault in common with it. */
static void clear_by_runs(const gp_run_verdict *runs, size_t count, gp_run_verdict *run)
{
    for (const gp_run_verdict *other = runs; other < runs + count; other++) {
        if (!share_path(run, other) || other->verdict == GP_IMPOSSIBLE)
            continue;
        const bool is_faster = gp_is_clearly_slower(run, other);
        run->has_faster_on_path |= is_faster;
        if (other->verdict != GP_AS_EXPECTED || !(is_faster || fills_link(other)))
            continue;
        const uint32_t kinds = kinds_cleared_by(other, run);
        if (kinds > run->cleared) {
            run->cleared = kinds;
            run->cleared_by = other;
        }
    }
}

static bool was_read(const gp_settings *settings, gp_setting setting)
{
    return settings->origin[setting] == GP_FROM_FILE ||
           settings->origin[setting] == GP_FROM_INVENTORY;
}

/* Through rdma_cm, a path record may lower the MTU that the header prints. */
static void clear_by_headers(gp_run_verdict *run)
{
    if (was_read(&run->given, GP_SET_MTU) && run->prediction.system.work.pattern != GP_TCP_STREAM &&
        strcasecmp(gp_run_label(run->source, "rdma-cm"), "no") == 0)
        run->cleared |= 1U << GP_FAULT_MTU;
    if (run->given.origin[GP_SET_ACS] == GP_FROM_INVENTORY && run->given.number[GP_SET_ACS] == 0)
        run->cleared |= 1U << GP_FAULT_ACS;
}

static void show(gp_run_verdict *run, gp_shown_cause cause)
{
    if (run->shown_count < GP_COUNT(run->shown))
        run->shown[run->shown_count++] = cause;
}

static bool differ_in_word(const gp_run_verdict *a, const gp_run_verdict *b, const char *label,
                           const char *word)
{
    return strstr(gp_run_label(a->source, label), word) ||
           strstr(gp_run_label(b->source, label), word);
}

/* Of two like runs, the one thing in which they differ. It has no label if there are none or more.
 */
static gp_shown_cause only_difference(const gp_run_verdict *run, const gp_run_verdict *fast)
{
    const gp_shown_cause ways[] = {
        {GP_SHOWN_BY_BINDING, GP_FAULT_NUMA, .name = "binding"},
        {GP_SHOWN_BY_PROGRAM, GP_FAULT_SOFTWARE, .name = "folder"},
        {GP_SHOWN_BY_ENVIRONMENT,
         differ_in_word(run, fast, "nccl-env", "GDR") ? GP_FAULT_GPU_PATH : GP_FAULT_SOFTWARE,
         .name = "nccl-env"},
    };
    gp_shown_cause found = {0};
    size_t differences = !have_same_label(run, fast, "rdma-cm");
    for (size_t i = 0; i < GP_COUNT(ways); i++) {
        if (have_same_label(run, fast, ways[i].name))
            continue;
        differences++;
        found = ways[i];
    }
    found.without = fast->measured;
    return differences == 1 ? found : (gp_shown_cause){0};
}

static void show_difference(const gp_run_verdict *runs, size_t count, gp_run_verdict *run)
{
    for (const gp_run_verdict *other = runs; other < runs + count && !run->differs_from; other++) {
        if (!share_path(run, other) || !gp_is_clearly_slower(run, other) ||
            !gp_is_twin(run, other) || other->verdict == GP_IMPOSSIBLE)
            continue;
        const gp_shown_cause cause = only_difference(run, other);
        if (cause.name) {
            show(run, cause);
            run->differs_from = other;
        }
    }
}

/* Shows a cause that the prediction allows for, if the set-up would be notably faster with `cure`.
 */
static gp_status show_if_costly(const gp_parameter_sources *sources, gp_shown_cause cause,
                                gp_settings cure, gp_run_verdict *run, gp_error *error)
{
    gp_settings cured = gp_changed(&run->given, &cure);
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++)
        if (gp_settings_has(&cure, setting) && gp_setting_at(setting, GP_PEER) != setting)
            gp_settings_unset(&cured, gp_setting_at(setting, GP_PEER));
    gp_prediction prediction;
    const gp_status status = gp_predict(sources, &cured, 0, &prediction, error);
    if (status != GP_OK)
        return status == GP_INVALID ? GP_OK : status;
    cause.without = prediction.estimate[run->metric].value;
    if (gp_speed_ratio(run->metric, run->expected.value, cause.without) < 1 - GP_NOTABLE_GAP &&
        gp_speed_ratio(run->metric, run->measured, cause.without) < 1 - GP_NOTABLE_GAP)
        show(run, cause);
    return GP_OK;
}

static gp_status show_set_up(const gp_parameter_sources *sources, gp_run_verdict *run,
                             gp_error *error)
{
    const gp_settings *given = &run->given;
    const double *number = given->number;
    const bool has_gpu = run->prediction.system.nodes[GP_NEAR].buffer.gpus > 0;
    gp_settings cards = gp_change_of(GP_SET_PORTS, 1);
    gp_settings_put(&cards, GP_SET_ADAPTERS,
                    gp_port_count(&run->prediction.system.nodes[GP_NEAR].server), GP_FROM_FLAG);
    gp_settings_put(&cards, GP_SET_PROCESSES, cards.number[GP_SET_ADAPTERS], GP_FROM_FLAG);
    const struct {
        gp_setting setting;
        bool applies;
        gp_shown_cause cause;
        gp_settings cure;
    } faults[] = {
        {GP_SET_GPUDIRECT,
         has_gpu && number[GP_SET_GPUDIRECT] == 0,
         {GP_SHOWN_STAGING, GP_FAULT_GPU_PATH, .name = "gpudirect"},
         gp_change_of(GP_SET_GPUDIRECT, 1)},
        {GP_SET_ACS,
         has_gpu && number[GP_SET_ACS] != 0,
         {GP_SHOWN_ACS, GP_FAULT_ACS, .name = "acs"},
         gp_change_of(GP_SET_ACS, 0)},
        {GP_SET_PLACEMENT,
         has_gpu && number[GP_SET_PLACEMENT] > GP_PXB,
         {GP_SHOWN_FAR_GPU, GP_FAULT_GPU_PATH, .name = "placement"},
         gp_change_of(GP_SET_MEMORY, GP_HOST_MEMORY)},
        {GP_SET_PORTS,
         number[GP_SET_PORTS] > 1 && run->prediction.bottleneck == GP_BY_PCIE,
         {GP_SHOWN_SHARED_SLOT, GP_FAULT_SHARED_SLOT, .name = "ports"},
         cards},
    };
    for (size_t i = 0; i < GP_COUNT(faults); i++)
        if (faults[i].applies && was_read(given, faults[i].setting))
            GP_TRY(show_if_costly(sources, faults[i].cause, faults[i].cure, run, error));
    return GP_OK;
}

gp_status gp_weigh_evidence(const gp_parameter_sources *sources, const gp_run_verdict *runs,
                            size_t count, gp_run_verdict *run, gp_error *error)
{
    if (run->source->flags & GP_RUN_SOCKETS)
        show(run, (gp_shown_cause){GP_SHOWN_SOCKETS, GP_FAULT_SOFTWARE, "nccl-net",
                                   run->expected.value});
    if (run->verdict == GP_IMPOSSIBLE || run->source->flags & NO_NETWORK)
        return GP_OK;
    clear_by_runs(runs, count, run);
    clear_by_headers(run);
    show_difference(runs, count, run);
    return show_set_up(sources, run, error);
}
