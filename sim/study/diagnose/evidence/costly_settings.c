#include "sim/study/diagnose/evidence/costly_settings.h"

#include "sim/study/diagnose/evidence/path.h"
#include "sim/study/tune/remedy.h"
#include "sim/study/whatif/override.h"

/* Guessed: a run that passes is told of a smaller cost than a notable one, if nothing else shows.
 */
#define LEAST_COST 0.05

/* Each makes the set-up as it would be without the value, or returns false if it does no harm. */
typedef bool cure_maker(const gp_system *system, gp_settings *cured);

static bool set(gp_settings *cured, gp_setting setting, double number)
{
    gp_settings_unset(cured, gp_setting_at(setting, GP_PEER));
    gp_settings_put(cured, setting, number, GP_FROM_FLAG);
    return true;
}

static bool raise_to(const gp_system *system, gp_settings *cured, gp_setting setting, double number)
{
    return gp_least_of_ends(system->settings.number, setting) < number &&
           set(cured, setting, number);
}

static bool is_any(const gp_system *system, gp_setting setting, double number)
{
    return gp_value_at(&system->settings, setting, GP_NEAR) == number ||
           gp_value_at(&system->settings, setting, GP_PEER) == number;
}

static bool has_gpu(const gp_system *system)
{
    return system->nodes[GP_NEAR].buffer.gpus || system->nodes[GP_PEER].buffer.gpus;
}

static bool with_gpudirect(const gp_system *system, gp_settings *cured)
{
    return (system->nodes[GP_NEAR].buffer.is_staged || system->nodes[GP_PEER].buffer.is_staged) &&
           set(cured, GP_SET_GPUDIRECT, 1);
}

static bool without_acs(const gp_system *system, gp_settings *cured)
{
    return has_gpu(system) && is_any(system, GP_SET_ACS, 1) && set(cured, GP_SET_ACS, 0);
}

/* Host memory stands for a GPU beside the adapter, or for a collective the GPU's usual server. */
static bool without_far_gpu(const gp_system *system, gp_settings *cured)
{
    const gp_node_spec *near = &system->nodes[GP_NEAR], *far = &system->nodes[GP_PEER];
    if (!(near->buffer.gpus && near->buffer.placement > GP_PXB) &&
        !(far->buffer.gpus && far->buffer.placement > GP_PXB))
        return false;
    for (int end = 0; end < GP_ENDS; end++) {
        gp_settings_unset(cured, gp_setting_at(GP_SET_PLACEMENT, end));
        gp_settings_unset(cured, gp_setting_at(GP_SET_SERVER_PLACEMENT, end));
        gp_settings_unset(cured, gp_setting_at(GP_SET_SERVER_ADAPTERS_PER_SWITCH, end));
    }
    return system->work.pattern == GP_COLLECTIVE || set(cured, GP_SET_MEMORY, GP_HOST_MEMORY);
}

static bool in_own_socket(const gp_system *system, gp_settings *cured)
{
    return !has_gpu(system) && is_any(system, GP_SET_PLACEMENT, GP_SYS) &&
           set(cured, GP_SET_PLACEMENT, GP_NODE);
}

static bool with_card_for_each_port(const gp_system *system, gp_settings *cured)
{
    const uint32_t ports = gp_port_count(&system->nodes[GP_NEAR].server);
    return system->nodes[GP_NEAR].server.ports > 1 && !gp_spread_of(system).count &&
           set(cured, GP_SET_PORTS, 1) && set(cured, GP_SET_ADAPTERS, ports) &&
           set(cured, GP_SET_PROCESSES, ports);
}

static bool with_all_parts(const gp_system *system, gp_settings *cured)
{
    const gp_spread spread = gp_spread_of(system);
    return spread.count && system->work.pattern != GP_COLLECTIVE &&
           set(cured, spread.setting, spread.count);
}

/* Only an adapter that was named says what it could do. */
static bool with_slot(const gp_system *system, gp_settings *cured, bool is_wider)
{
    const gp_slot best = gp_slot_decode(system->settings.number[GP_SET_HCA_PCIE]);
    const gp_slot now = system->nodes[GP_NEAR].pcie.trained;
    return gp_settings_given(&system->settings, GP_SET_HCA) &&
           (is_wider ? now.lanes < best.lanes
                     : now.lanes >= best.lanes && now.generation < best.generation) &&
           set(cured, GP_SET_PCIE, gp_slot_encode(best));
}

static bool with_wider_slot(const gp_system *system, gp_settings *cured)
{
    return with_slot(system, cured, true);
}

static bool with_newer_slot(const gp_system *system, gp_settings *cured)
{
    return with_slot(system, cured, false);
}

static bool with_usual_payload(const gp_system *system, gp_settings *cured)
{
    enum { USUAL_MPS_BYTES = 256 };
    return raise_to(system, cured, GP_SET_MPS, USUAL_MPS_BYTES);
}

static bool with_large_reads(const gp_system *system, gp_settings *cured)
{
    enum { USUAL_MRRS_BYTES = 512 };
    return raise_to(system, cured, GP_SET_MRRS, USUAL_MRRS_BYTES) &&
           set(cured, GP_SET_MRRS, GP_LARGEST_MRRS);
}

static bool with_relaxed_ordering(const gp_system *system, gp_settings *cured)
{
    return raise_to(system, cured, GP_SET_RELAXED_ORDERING, 1);
}

static bool with_largest_mtu(const gp_system *system, gp_settings *cured)
{
    return raise_to(system, cured, GP_SET_MTU, system->settings.number[GP_SET_HCA_MTU]);
}

static bool with_connected_mode(const gp_system *system, gp_settings *cured)
{
    gp_settings_unset(cured, GP_SET_IP_MTU);
    return system->work.pattern == GP_TCP_STREAM && system->protocol == GP_INFINIBAND &&
           gp_settings_parse(cured, GP_SET_IPOIB, "connected", GP_FROM_FLAG, NULL) == GP_OK;
}

static bool with_one_lane(const gp_system *system, gp_settings *cured)
{
    return system->settings.number[GP_SET_VLS] > 1 &&
           system->hops[system->longest_hop].length_m > GP_LONG_CABLE_M &&
           set(cured, GP_SET_VLS, 1);
}

typedef struct costly_setting {
    gp_setting setting;
    gp_fault_kind kind;
    cure_maker *make_cure; /* NULL to leave the setting out */
    const char *name, *words, *cure;
    bool accounts_for_rate;
    bool is_fault; /* where an inventory or a log gave it */
} costly_setting;

static const costly_setting COSTLY[] = {
    {GP_SET_GPUDIRECT, GP_FAULT_GPU_PATH, with_gpudirect, "gpudirect", "the run had no GPUDirect",
     "Load nvidia-peermem on every node, and check NCCL_NET_GDR_LEVEL.", true, true},
    {GP_SET_ACS, GP_FAULT_ACS, without_acs, "acs",
     "ACS sends the GPU's traffic through the root complex", NULL, true, true},
    {GP_SET_PLACEMENT, GP_FAULT_GPU_PATH, without_far_gpu, "placement",
     "the GPU shares no PCIe switch with the adapter ({value})", .accounts_for_rate = true},
    {GP_SET_SERVER_PLACEMENT, GP_FAULT_GPU_PATH, without_far_gpu, "placement",
     "no GPU shares a PCIe switch with an adapter ({value})", .accounts_for_rate = true},
    {GP_SET_PLACEMENT, GP_FAULT_NUMA, in_own_socket, "placement",
     "the run was in the other socket from the adapter", .accounts_for_rate = true},
    {GP_SET_PORTS, GP_FAULT_SHARED_SLOT, with_card_for_each_port, "ports",
     .words = "{value} ports are on one card, whose slot is full"},
    {GP_SET_PORTS, GP_FAULT_ONE_PORT, with_all_parts, "ports",
     .words = "the run has too few queue pairs to use all {value} ports"},
    {GP_SET_PCIE_LINKS, GP_FAULT_ONE_PORT, with_all_parts, "pcie-links",
     .words = "the run uses only one of the adapter's {value} PCIe links"},
    {GP_SET_PCIE, GP_FAULT_PCIE_WIDTH, with_wider_slot, "pcie",
     .words = "the slot runs at {value}, narrower than the adapter"},
    {GP_SET_PCIE, GP_FAULT_PCIE_GENERATION, with_newer_slot, "pcie",
     .words = "the slot runs at {value}, older than the adapter"},
    {GP_SET_RATE_LIMIT, GP_FAULT_RATE_LIMIT, NULL, "rate-limit",
     .words = "the queue pair's rate is limited to {value}"},
    {GP_SET_VLS, GP_FAULT_CREDITS, with_one_lane, "vls",
     "{value} virtual lanes share the long cable's buffer", .accounts_for_rate = true},
    {GP_SET_OUTSTANDING_READS, GP_FAULT_WINDOW, NULL, "outstanding-reads",
     .words = "the read depth is only {value}"},
    {GP_SET_TX_DEPTH, GP_FAULT_WINDOW, NULL, "tx-depth",
     .words = "the send queue's depth is only {value}"},
    {GP_SET_ITERATIONS, GP_FAULT_SHORT_RUN, NULL, "iterations",
     .words = "the run had only {value} iterations"},
    {GP_SET_RELAXED_ORDERING, GP_FAULT_RELAXED_ORDERING, with_relaxed_ordering, "relaxed-ordering",
     .words = "PCIe relaxed ordering is off"},
    {GP_SET_MTU, GP_FAULT_MTU, with_largest_mtu, "mtu", .words = "the MTU is only {value}"},
    {GP_SET_IP_MTU, GP_FAULT_MTU, with_connected_mode, "ip-mtu", "the IP MTU is only {value}",
     .cure = "Raise the interface's MTU; over InfiniBand, connected mode allows 65520."},
    {GP_SET_MPS, GP_FAULT_PCIE_PAYLOAD, with_usual_payload, "mps",
     .words = "the PCIe payload is only {value} bytes"},
    {GP_SET_MRRS, GP_FAULT_PCIE_PAYLOAD, with_large_reads, "mrrs",
     "PCIe read requests are only {value} bytes", .accounts_for_rate = true},
};

/* The setting as it was read: at the near end, or else at the far one. GP_SETTING_COUNT if not. */
static gp_setting read_at_an_end(const gp_run_verdict *run, gp_setting setting)
{
    const gp_setting far = gp_setting_at(setting, GP_PEER);
    return gp_was_read(run, setting) ? setting : gp_was_read(run, far) ? far : GP_SETTING_COUNT;
}

/* `without` stays 0 if the value does no harm. Closed forms spare most of the simulations. */
static gp_status predict_without(const gp_run_context *context, const costly_setting *row,
                                 const gp_run_verdict *run, double *without, gp_error *error)
{
    const gp_system *system = &run->prediction.system;
    gp_settings cured = gp_pinned(&run->given, system);
    if (!row->make_cure)
        gp_settings_unset(&cured, row->setting);
    else if (!row->make_cure(system, &cured))
        return GP_OK;
    *without = run->expected.value;
    gp_what_if answer = gp_what_if_bounds(context->tried, &cured);
    if (row->kind != GP_FAULT_SHORT_RUN && run->metric != GP_LATENCY &&
        answer.least_limit_bps <= run->prediction.estimate[GP_GOODPUT].value * (1 + LEAST_COST))
        return GP_OK;
    GP_TRY(gp_what_if_predict(context->tried, &cured, &answer, error));
    if (answer.exists)
        *without = answer.estimate[run->metric].value;
    return GP_OK;
}

static bool costs(const gp_run_verdict *run, double without, double share)
{
    return gp_speed_ratio(run->metric, run->expected.value, without) < 1 - share &&
           gp_speed_ratio(run->metric, run->measured, without) < 1 - share;
}

static gp_shown_cause shown_by(const gp_run_context *context, const costly_setting *row,
                               const gp_run_verdict *run)
{
    const gp_setting setting = read_at_an_end(run, row->setting);
    const gp_source stated = context->findings->stated[setting];
    const bool is_from_tool =
        run->given.origin[setting] == GP_FROM_INVENTORY ||
        (setting == GP_SET_GPUDIRECT && *gp_run_label(run->source, "nccl-net"));
    return (gp_shown_cause){GP_SHOWN_BY_SET_UP,
                            row->kind,
                            row->name,
                            row->words,
                            row->cure,
                            .source = is_from_tool && stated.file ? stated
                                                                  : gp_source_of_row(run, run->row),
                            .is_fault = row->is_fault && is_from_tool,
                            .accounts_for_rate = row->accounts_for_rate};
}

gp_status gp_show_costly_settings(const gp_run_context *context, gp_run_verdict *run,
                                  gp_shown_cause *slight, gp_error *error)
{
    gp_observed *observed = &run->observed;
    *slight = (gp_shown_cause){0};
    for (const costly_setting *row = COSTLY; row < COSTLY + GP_COUNT(COSTLY); row++) {
        double without = 0;
        if (read_at_an_end(run, row->setting) != GP_SETTING_COUNT &&
            !(observed->shown_kinds & GP_KIND_BIT(row->kind)))
            GP_TRY(predict_without(context, row, run, &without, error));
        if (without == 0)
            continue;
        gp_shown_cause cause = shown_by(context, row, run);
        cause.without = costs(run, without, LEAST_COST) ? without : 0;
        if (cause.is_fault && costs(run, without, GP_NOTABLE_GAP) && run->without_fault == 0)
            run->without_fault = cause.without;
        if (costs(run, without, GP_NOTABLE_GAP) ||
            (row->accounts_for_rate && run->verdict == GP_UNEXPLAINED))
            gp_observed_show(observed, cause);
        else if (!slight->name && cause.without > 0)
            *slight = cause;
    }
    slight->is_fault = false;
    return GP_OK;
}

gp_status gp_predict_repaired(const gp_run_context *context, gp_run_verdict *run, gp_error *error)
{
    gp_settings repaired = {0};
    bool has_repair = false;
    GP_EACH_SHOWN (cause, &run->observed) {
        if (!cause->finding)
            continue;
        gp_finding own = *cause->finding;
        const int end = gp_end_with_fault(&own, run);
        own.setting = end == GP_ENDS ? own.setting : gp_setting_at(own.setting, end);
        has_repair |= gp_add_repair(&own, &repaired);
    }
    if (!has_repair)
        return GP_OK;
    const gp_settings sound = gp_changed(&run->given, &repaired);
    gp_what_if answer;
    GP_TRY(gp_what_if_predict(context->tried, &sound, &answer, error));
    if (answer.exists && costs(run, answer.estimate[run->metric].value, LEAST_COST))
        run->without_fault = answer.estimate[run->metric].value;
    return GP_OK;
}
