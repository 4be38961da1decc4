#include "sim/study/diagnose/evidence/infer_hardware.h"

#include <math.h>
#include <string.h>

#include "sim/study/whatif/override.h"

static double shown_port_bps(const gp_run_verdict *run)
{
    return gp_shown_bps(run) / gp_in_use_of(&run->prediction.system).ports;
}

/* Whoever states several ports and no queue pairs may have used enough to reach them. If the figure
 * is too fast for one, the run is taken to have had them. */
static void infer_spread(const gp_parameter_sources *sources, gp_run_verdict *run)
{
    gp_system *system = &run->prediction.system;
    const gp_spread spread = gp_spread_of(system);
    if (!spread.count || system->work.pattern == GP_COLLECTIVE ||
        gp_settings_given(&system->settings, spread.setting))
        return;
    const gp_bounds bounds = gp_bounds_of(system);
    const double one_bps = gp_least_limit_bps(&bounds);
    const double bps =
        run->measured * (run->metric == GP_GOODPUT ? 1 : 8.0 * system->work.size_bytes);
    const gp_settings changed = gp_with_spread(&run->given, spread);
    gp_system wider;
    if (run->metric == GP_LATENCY || bps <= (1 + GP_RUN_NOISE) * one_bps ||
        gp_system_resolve(sources, &changed, &wider, NULL, NULL) != GP_OK)
        return;
    /* A figure that one could carry, and that lies nearer to its rate, is only a good run. */
    const gp_bounds all = gp_bounds_of(&wider);
    if (bps <= bounds.ceiling_bps && bps * bps < one_bps * gp_least_limit_bps(&all))
        return;
    run->given = changed;
    run->shown_spread = spread;
    *system = wider;
}

/* Pasted output seldom names its link. The slowest that can carry the best run is a better guess
 * than a fixed one, against which most figures would look like faults. */
static void guess_link(double shown_bps, gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    const bool is_ethernet = system->link.speed == GP_ETHERNET ||
                             strcasecmp(gp_run_label(run->source, "link-layer"), "Ethernet") == 0;
    gp_link link;
    if (gp_link_is_known(system) || shown_bps == 0)
        return;
    for (size_t i = 0; gp_sold_link(i, &link); i++) {
        if ((link.speed == GP_ETHERNET) == is_ethernet && link.width != 2 &&
            link.speed != GP_FDR10 && gp_link_data_bps(link) >= shown_bps) {
            gp_settings_put(&run->given, GP_SET_LINK, gp_link_encode(link), GP_FROM_DEFAULT);
            return;
        }
    }
}

/* What a run shows each slot to carry, if its link can carry that. */
static double shown_slot_bps(const gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    return shown_port_bps(run) <= system->data_rate_bps
               ? gp_shown_bps(run) / gp_in_use_of(system).slots[GP_NEAR]
               : 0;
}

/* The most that a run on this one's hardware shows, itself among them. */
static double most_shown_bps(const gp_run_verdict *runs, size_t count, const gp_run_verdict *run)
{
    static const gp_setting HARDWARE[] = {GP_SET_LINK, GP_SET_HCA, GP_SET_HOST, GP_SET_PCIE};
    const size_t at = (size_t)(run - runs);
    double most_bps = 0;
    for (size_t i = at > GP_NEAR_RUNS ? at - GP_NEAR_RUNS : 0; i < count && i <= at + GP_NEAR_RUNS;
         i++) {
        bool counts = gp_shown_bps(&runs[i]) > most_bps;
        for (size_t part = 0; counts && part < GP_COUNT(HARDWARE); part++)
            counts = gp_settings_same(&runs[i].given, HARDWARE[part], &run->given, HARDWARE[part]);
        most_bps = counts ? fmax(most_bps, shown_slot_bps(&runs[i])) : most_bps;
    }
    return most_bps;
}

/* The least slot that can carry a rate, where the assumed one cannot; otherwise zeros. */
static gp_slot slot_shown(const gp_parameter_sources *sources, const gp_run_verdict *run,
                          double shown_bps)
{
    const gp_slot now = run->prediction.system.nodes[GP_NEAR].pcie.trained;
    if (!gp_link_is_known(&run->prediction.system) ||
        gp_settings_given(&run->prediction.system.settings, GP_SET_PCIE) ||
        gp_is_built_in(&run->prediction.system, GP_SET_PCIE, GP_NEAR) ||
        gp_slot_data_bps(now) >= shown_bps)
        return (gp_slot){0};
    for (gp_slot slot = now; slot.generation <= GP_NEWEST_PCIE; slot.generation++) {
        for (slot.lanes = now.lanes; slot.lanes <= GP_MOST_LANES; slot.lanes *= 2) {
            gp_settings faster = run->given;
            gp_settings_put(&faster, GP_SET_PCIE, gp_slot_encode(slot), GP_FROM_FLAG);
            gp_system system;
            if (gp_system_resolve(sources, &faster, &system, NULL, NULL) == GP_OK &&
                gp_slot_data_bps(system.nodes[GP_NEAR].pcie.trained) >= shown_bps)
                return slot;
        }
    }
    return (gp_slot){0};
}

/* A slot that is only assumed must not excuse ports that together give what one does. So they are
 * held to a slot that could carry them all, and the assumed one becomes a fault to check. */
static double slot_bps_for_ports(const gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    const gp_in_use used = gp_in_use_of(system);
    return gp_shows_one_port(run) ? system->data_rate_bps * used.ports / used.slots[GP_NEAR] : 0;
}

void gp_infer_hardware(const gp_parameter_sources *sources, gp_run_verdict *runs, size_t count)
{
    double unnamed_bps = 0;
    for (gp_run_verdict *run = runs; run < runs + count; run++)
        infer_spread(sources, run);
    for (gp_run_verdict *run = runs; run < runs + count; run++) {
        run->shown_slot = slot_shown(sources, run, slot_bps_for_ports(run));
        if (!run->shown_slot.lanes)
            run->shown_slot = slot_shown(sources, run, most_shown_bps(runs, count, run));
        if (!gp_link_is_known(&run->prediction.system))
            unnamed_bps = fmax(unnamed_bps, shown_port_bps(run));
    }
    for (gp_run_verdict *run = runs; run < runs + count; run++) {
        /* A profile was fitted on its link, so a slow figure is no sign of a slower one. */
        if (!sources->profile || unnamed_bps > run->prediction.system.data_rate_bps)
            guess_link(unnamed_bps, run);
        if (run->shown_slot.lanes)
            gp_settings_put(&run->given, GP_SET_PCIE, gp_slot_encode(run->shown_slot),
                            GP_FROM_FLAG);
    }
}
