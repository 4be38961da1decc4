#include "sim/study/diagnose/search/any_rate.h"

#include <stdio.h>

#include "sim/study/diagnose/evidence/path.h"
#include "sim/study/tune/remedy.h"

/* A fault that could have given any of a twentyfold span of rates fits this one so much less well
 * than one that gives it exactly. */
#define ANY_RATE_FIT 0.02

static bool is_hardware_cleared(const gp_run_verdict *run)
{
    return run->has_faster_on_path || gp_is_cleared(run, GP_FAULT_PCIE_WIDTH) ||
           (run->has_fast_part && run->prediction.system.work.pattern == GP_COLLECTIVE);
}

bool gp_may_be_numa(const gp_run_verdict *run)
{
    if (run->is_binding_tried)
        return false;
    return is_hardware_cleared(run) || run->faster || run->faster_card ||
           *gp_run_label(run->source, "binding") ||
           run->observed.suggested_kinds & GP_KIND_BIT(GP_FAULT_NUMA) ||
           gp_settings_given(&run->prediction.system.settings, GP_SET_SOCKET_RATE);
}

static void add(gp_run_verdict *run, gp_fault_kind kind, gp_setting setting, const char *value)
{
    const gp_observed *observed = &run->observed;
    const uint32_t taken = observed->shown_kinds | observed->cleared_kinds |
                           observed->suggested_kinds | run->fitting_kinds;
    gp_likely_cause cause = {gp_fault_of(setting, kind), .setting = setting,
                             .predicted = run->measured, .weight = ANY_RATE_FIT,
                             .is_any_rate = true};
    snprintf(cause.value, sizeof cause.value, "%s", value);
    if (!(taken & GP_KIND_BIT(kind)))
        gp_run_add_cause(run, run->cause_count, cause);
}

/* The length of fibre that would account for a latency on the run's path, if that is a long one. */
static double implied_cable_m(const gp_run_context *context, const gp_run_verdict *run)
{
    GP_EACH_NEAR_RUN (other, context) {
        const gp_workload *work = &other->prediction.system.work;
        if (other->metric != GP_LATENCY || work->size_bytes > GP_SMALL_MESSAGE_BYTES ||
            other->measured < 2 * other->expected.high ||
            gp_overlap_of(run, other) != GP_WHOLE_PATH)
            continue;
        const double flights = gp_opcode_fetches(work->verb) ? 2 : 1;
        return (other->measured - other->expected.value) / flights / GP_FIBRE_S_PER_M;
    }
    return 0;
}

void gp_add_long_cable_cause(const gp_run_context *context, gp_run_verdict *run)
{
    const bool may_be_long =
        run->metric != GP_LATENCY && !gp_settings_has(&run->given, GP_SET_CABLE) &&
        run->prediction.system.protocol == GP_INFINIBAND && !gp_is_cleared(run, GP_FAULT_CREDITS);
    const double length_m = may_be_long ? implied_cable_m(context, run) : 0;
    gp_likely_cause cause = {gp_fault_of(GP_SET_CABLE, GP_FAULT_CREDITS), .setting = GP_SET_CABLE,
                             .predicted = run->measured, .weight = GP_COMMON, .is_any_rate = true};
    snprintf(cause.value, sizeof cause.value, "%.0fm", gp_round_to_figures(length_m, 2));
    if (length_m > 0)
        gp_run_add_cause(run, 0, cause);
}

void gp_add_any_rate_causes(gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    const gp_node_spec *node = &system->nodes[GP_NEAR];
    const bool is_cleared = is_hardware_cleared(run), is_library = gp_uses_library(run);
    const char *benchmark = system->work.benchmark->name;
    if (is_cleared && is_library)
        add(run, GP_FAULT_SOFTWARE, GP_SET_BENCHMARK, benchmark);
    if ((is_cleared || run->faster_card) && !run->is_binding_tried && !node->buffer.gpus &&
        node->server.sockets > 1)
        add(run, GP_FAULT_NUMA, GP_SET_PLACEMENT, "SYS");
    if (is_cleared && system->protocol != GP_INFINIBAND)
        add(run, GP_FAULT_LOSS, GP_SET_LOSS, "some");
    if (is_cleared && !is_library)
        add(run, GP_FAULT_SOFTWARE, GP_SET_BENCHMARK, benchmark);
}
