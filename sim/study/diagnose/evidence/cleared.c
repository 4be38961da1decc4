#include "sim/study/diagnose/evidence/cleared.h"

#include <math.h>
#include <strings.h>

#include "sim/study/diagnose/evidence/difference.h"
#include "sim/study/diagnose/evidence/path.h"

#define SLOT_KINDS (GP_KIND_BIT(GP_FAULT_PCIE_WIDTH) | GP_KIND_BIT(GP_FAULT_PCIE_GENERATION))

bool gp_fills_link(const gp_run_verdict *run)
{
    const gp_system *system = &run->prediction.system;
    const uint32_t ports = gp_port_count(&system->nodes[GP_NEAR].server);
    return gp_link_is_known(system) && gp_used_network(run) &&
           gp_row_bps(run, run->peak) >= (1 - GP_NOTABLE_GAP) * ports * system->data_rate_bps;
}

static double packet_bytes(const gp_run_verdict *run, const gp_measurement *row)
{
    const gp_system *system = &run->prediction.system;
    return fmin(row->size_bytes > 0 ? row->size_bytes : system->work.size_bytes,
                system->framing.mtu_bytes);
}

/* Smaller packets waste less of a lane's credits, a read uses the other end's read requests, and a
 * run may choose its MTU. */
static uint32_t kinds_cleared_by(const gp_run_verdict *fast, const gp_measurement *row,
                                 const gp_run_verdict *run)
{
    const gp_system *theirs = &fast->prediction.system, *ours = &run->prediction.system;
    uint32_t kinds = GP_KIND_BIT(GP_FAULT_LINK_RATE) | SLOT_KINDS;
    if (packet_bytes(fast, row) >= packet_bytes(run, run->row))
        kinds |= GP_KIND_BIT(GP_FAULT_CREDITS);
    if (gp_system_source_end(theirs) == gp_system_source_end(ours) &&
        !gp_differ_in_label(fast, run, "node"))
        kinds |= GP_KIND_BIT(GP_FAULT_PCIE_PAYLOAD);
    if (ours->framing.mtu_bytes >= theirs->framing.mtu_bytes && ours->work.pattern != GP_TCP_STREAM)
        kinds |= GP_KIND_BIT(GP_FAULT_MTU);
    if (fast == run)
        kinds |= GP_KIND_BIT(GP_FAULT_RATE_LIMIT);
    /* To fill a link that has trained low takes less of the slot than a sound one would. */
    if (run->observed.faulty_kinds & GP_KIND_BIT(GP_FAULT_LINK_RATE))
        kinds &= ~(SLOT_KINDS | GP_KIND_BIT(GP_FAULT_PCIE_PAYLOAD) | GP_KIND_BIT(GP_FAULT_CREDITS));
    return kinds;
}

static void clear_by(const gp_run_verdict *fast, const gp_measurement *row, uint32_t kinds,
                     gp_run_verdict *run)
{
    gp_observed_clear(&run->observed,
                      (gp_clearing){GP_CLEARED_BY_RUN, kinds & kinds_cleared_by(fast, row, run),
                                    gp_source_of_row(fast, row), fast, row});
}

/* The hardware would hold any run back, and a like run as much as this one. A faster run that is
 * slow itself may have a fault in common with it. */
static void weigh_run(const gp_run_verdict *other, gp_run_verdict *run)
{
    const gp_overlap overlap = gp_overlap_of(run, other);
    const bool is_faster = gp_is_clearly_slower(run, other);
    if (overlap == GP_PART_OF_PATH && gp_fills_link(other)) {
        run->has_fast_part = true;
        if (run->verdict == GP_AS_EXPECTED && run->prediction.bottleneck != GP_BY_LINK)
            clear_by(other, other->peak, ~(SLOT_KINDS | GP_KIND_BIT(GP_FAULT_PCIE_PAYLOAD)), run);
    }
    if (overlap != GP_WHOLE_PATH)
        return;
    run->has_faster_on_path |= is_faster;
    run->is_binding_tried |= gp_is_comparable(run, other) && !is_faster &&
                             !gp_is_clearly_slower(other, run) &&
                             !gp_have_same_label(run, other, "binding");
    if (is_faster && other->verdict == GP_AS_EXPECTED)
        clear_by(other, other->row, UINT32_MAX, run);
    else if (gp_fills_link(other))
        clear_by(other, other->peak, UINT32_MAX, run);
}

void gp_clear_by_runs(const gp_run_context *context, gp_run_verdict *run)
{
    if (gp_fills_link(run))
        clear_by(run, run->peak, UINT32_MAX, run);
    GP_EACH_NEAR_RUN (other, context)
        if (other != run)
            weigh_run(other, run);

    /* Through rdma_cm, a path record may lower the rate, and the MTU that the header prints. */
    const bool has_mtu =
        gp_was_read(run, GP_SET_MTU) && run->prediction.system.work.pattern != GP_TCP_STREAM;
    if (strcasecmp(gp_run_label(run->source, "rdma-cm"), "no") == 0 && has_mtu)
        gp_observed_clear(&run->observed,
                          (gp_clearing){GP_CLEARED_BY_HEADER, GP_KIND_BIT(GP_FAULT_MTU),
                                        .source = gp_source_of_row(run, run->row)});
}

void gp_clear_by_inventory(const gp_run_context *context, gp_run_verdict *run)
{
    static const struct {
        gp_setting setting;
        uint32_t kinds;
    } STATED[] = {
        {GP_SET_LINK, GP_KIND_BIT(GP_FAULT_LINK_RATE)},
        {GP_SET_PCIE, SLOT_KINDS},
        {GP_SET_MPS, GP_KIND_BIT(GP_FAULT_PCIE_PAYLOAD)},
        {GP_SET_MTU, GP_KIND_BIT(GP_FAULT_MTU)},
        {GP_SET_RATE_LIMIT, GP_KIND_BIT(GP_FAULT_RATE_LIMIT)},
        {GP_SET_ACS, GP_KIND_BIT(GP_FAULT_ACS)},
    };
    const uint32_t open = run->fitting_kinds | run->observed.suggested_kinds;
    for (size_t i = 0; i < GP_COUNT(STATED); i++) {
        const gp_setting setting = STATED[i].setting;
        const bool is_on = setting == GP_SET_ACS && run->given.number[setting] != 0;
        /* A slot that is shown to be narrow may have trained slow as well. */
        const bool is_shown = STATED[i].kinds & run->observed.shown_kinds;
        if (run->given.origin[setting] == GP_FROM_INVENTORY && !is_on && !is_shown)
            gp_observed_clear(&run->observed,
                              (gp_clearing){GP_CLEARED_BY_INVENTORY, STATED[i].kinds & ~open,
                                            .source = context->findings->stated[setting]});
    }
}
