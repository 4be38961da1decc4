#include "sim/study/diagnose/search/any_rate.h"

#include <stdio.h>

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
    gp_likely_cause cause = {gp_fault_of(setting, kind), setting, .predicted = run->measured,
                             .weight = ANY_RATE_FIT, .is_any_rate = true};
    snprintf(cause.value, sizeof cause.value, "%s", value);
    if (!(taken & GP_KIND_BIT(kind)))
        gp_run_add_cause(run, run->cause_count, cause);
}

void gp_add_any_rate_causes(gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    const gp_node_spec *node = &system->nodes[GP_NEAR];
    const bool is_cleared = is_hardware_cleared(run), is_library = gp_uses_library(run);
    const char *benchmark = system->work.benchmark->name;
    if (is_cleared && is_library)
        add(run, GP_FAULT_SOFTWARE, GP_SET_BENCHMARK, benchmark);
    if ((is_cleared || run->faster_card) && !node->buffer.gpus && node->server.sockets > 1)
        add(run, GP_FAULT_NUMA, GP_SET_PLACEMENT, "SYS");
    if (is_cleared && system->protocol != GP_INFINIBAND)
        add(run, GP_FAULT_LOSS, GP_SET_LOSS, "some");
    if (is_cleared && !is_library)
        add(run, GP_FAULT_SOFTWARE, GP_SET_BENCHMARK, benchmark);
}
