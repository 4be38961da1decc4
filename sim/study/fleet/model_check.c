/* What the diagnosis makes of a group's yardstick, and of a slow figure. */
#include <math.h>

#include "sim/study/diagnose/diagnosis.h"
#include "sim/study/fleet/steps.h"

/* Slow figures this close share a diagnosis. Past so many, the rest get no cause. */
#define BUCKET_SHARE 0.02
enum { MOST_DIAGNOSES = 64 };

/* Guessed: a packet costs no more than so many bytes' time beyond its payload. */
#define MOST_PACKET_COST_BYTES 256

/* A fleet's runs share their options, so a fault of the hardware that gives the figure leads. */
static gp_fault_kind best_fit(const gp_run_verdict *run)
{
    gp_fault_kind kind;
    for (size_t i = 0; !run->observed.shown_count && i < run->cause_count; i++)
        if (run->causes[i].fault->is_hardware && gp_gives_figure(run, &run->causes[i]))
            return gp_cause_kind(&run->causes[i], &run->prediction.system);
    return gp_first_cause_kind(run, &kind) ? kind : GP_FAULT_KINDS;
}

/* Half the lanes and the generation before have the same raw rate, so a figure cannot tell them
 * apart. Among like nodes, which share their BIOS settings, the narrow link is the commoner. */
static gp_fault_kind first_cause(const gp_run_verdict *run)
{
    const gp_fault_kind kind = best_fit(run);
    const bool is_guess = kind == GP_FAULT_PCIE_GENERATION && !run->observed.shown_count;
    for (size_t i = 0; is_guess && i < run->cause_count; i++)
        if (gp_cause_kind(&run->causes[i], &run->prediction.system) == GP_FAULT_PCIE_WIDTH)
            return GP_FAULT_PCIE_WIDTH;
    return kind;
}

/* Fills in the model's part of `into`, for one figure of one run. */
static gp_status diagnose(const gp_accepting *work, gp_run run, gp_measurement row,
                          gp_peer_group *into, gp_error *error)
{
    const gp_settings none = {0};
    row.run = 0;
    const gp_measurements table = {.runs = &run, .run_count = 1, .rows = &row, .row_count = 1};
    gp_diagnosis diagnosis;
    const gp_status status =
        gp_diagnose(work->sources, &none, &table, NULL, &diagnosis, &into->refusal);
    into->verdict = GP_MODEL_REFUSES;
    into->kind = GP_FAULT_KINDS;
    if (status != GP_OK)
        return status == GP_INVALID ? GP_OK : GP_FAIL(error, "%s", into->refusal.message);
    const gp_run_verdict *judged = diagnosis.worst;
    into->verdict = judged->verdict == GP_AS_EXPECTED  ? GP_MODEL_AGREES
                    : judged->verdict == GP_IMPOSSIBLE ? GP_MODEL_SLOWER
                                                       : GP_MODEL_FASTER;
    into->expected = judged->prediction.estimate[row.metric];
    into->link = judged->prediction.system.link;
    into->is_link_assumed = !gp_link_is_known(&judged->prediction.system);
    if (into->verdict == GP_MODEL_FASTER)
        into->kind = first_cause(judged);
    gp_diagnosis_free(&diagnosis);
    return GP_OK;
}

static bool has_model(const gp_run *run)
{
    const char *name = gp_settings_name(&run->settings, GP_SET_BENCHMARK);
    const gp_benchmark *benchmark = NULL;
    if (run->flags & GP_RUN_SOFTWARE_ROCE || *gp_run_label(run, "unmodelled") ||
        (*name && gp_benchmark_find(name, &benchmark, NULL) != GP_OK))
        return false;
    return !benchmark || !benchmark->counts_pairs ||
           gp_settings_has(&run->settings, GP_SET_PROCESSES);
}

gp_status gp_group_ask_model(gp_accepting *work, gp_peer_group *group, gp_error *error)
{
    const gp_run *run = gp_row_run(work->result, group->typical->row);
    gp_measurement row = *group->typical->row;
    row.value = group->yardstick;
    group->verdict = GP_MODEL_ABSENT;
    return has_model(run) ? diagnose(work, *run, row, group, error) : GP_OK;
}

/* The slow run as its peers are described. What its own inventories lack is open to doubt. */
static gp_run described_as_peers(const gp_accepting *work, const gp_sample *sample, double *doubts)
{
    static const gp_setting DOUBTED[] = {GP_SET_LINK, GP_SET_PCIE, GP_SET_MPS};
    const gp_peer_group *group = &work->result->groups[sample->group];
    const gp_settings *own = &gp_row_run(work->result, sample->row)->settings;
    gp_run run = *gp_row_run(work->result, group->typical->row);
    if (group->is_link_assumed)
        gp_settings_put(&run.settings, GP_SET_LINK, gp_link_encode(group->link), GP_FROM_FLAG);
    *doubts = 0;
    for (size_t i = 0; i < GP_ENDS * GP_COUNT(DOUBTED); i++) {
        const gp_setting setting = gp_setting_at(DOUBTED[i / GP_ENDS], (int)i % GP_ENDS);
        const bool is_doubted = run.settings.origin[setting] == GP_FROM_INVENTORY &&
                                own->origin[setting] != GP_FROM_INVENTORY;
        if (is_doubted)
            run.settings.origin[setting] = GP_FROM_FLAG;
        *doubts = 2 * *doubts + is_doubted;
    }
    return run;
}

static gp_fault_kind shown_by_run(const gp_accepting *work, const gp_sample *sample)
{
    const gp_run *own = gp_row_run(work->result, sample->row);
    const gp_run *usual =
        gp_row_run(work->result, work->result->groups[sample->group].typical->row);
    const double mtu = own->settings.number[GP_SET_MTU];
    if (own->flags & (GP_RUN_SOCKETS | GP_RUN_WRONG_RESULTS))
        return GP_FAULT_SOFTWARE;
    if (own->settings.number[GP_SET_RATE_LIMIT] > 0 &&
        !gp_settings_has(&usual->settings, GP_SET_RATE_LIMIT))
        return GP_FAULT_RATE_LIMIT;
    return mtu > 0 && mtu < usual->settings.number[GP_SET_MTU] &&
                   sample->ratio >= mtu / (mtu + MOST_PACKET_COST_BYTES)
               ? GP_FAULT_MTU
               : GP_FAULT_KINDS;
}

gp_status gp_sample_cause(gp_accepting *work, const gp_sample *sample, gp_fault_kind *kind,
                          gp_error *error)
{
    *kind = shown_by_run(work, sample);
    if (*kind != GP_FAULT_KINDS || work->result->groups[sample->group].verdict >= GP_MODEL_SLOWER)
        return GP_OK;
    double doubts;
    const gp_run run = described_as_peers(work, sample, &doubts);
    const gp_key key =
        GP_KEY("cause", sample->group, doubts, floor(log(sample->ratio) / BUCKET_SHARE));
    if (!gp_tally_get(&work->tally, key) && work->diagnoses++ < MOST_DIAGNOSES) {
        gp_peer_group slow;
        GP_TRY(diagnose(work, run, *sample->row, &slow, error));
        *gp_tally_at(&work->tally, key) = slow.kind + 1;
    }
    const size_t from_one = gp_tally_get(&work->tally, key);
    *kind = from_one ? (gp_fault_kind)(from_one - 1) : GP_FAULT_KINDS;
    return GP_OK;
}
