#include "sim/study/diagnosis.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/study/advice.h"
#include "sim/study/credits.h"
#include "sim/study/judged_rows.h"
#include "sim/study/lineup.h"
#include "sim/study/suspects.h"
#include "sim/study/whatif.h"

/* No noise lifts a rate over the line's, but a benchmark's clock may be a little off. Guessed. */
#define CLOCK_ERROR 0.005
/* A gap beyond this is worth a search even within a wide range. */
#define SUSPICIOUS_GAP 0.15

enum { MOST_OTHER_SIZES = 32, LARGE_MESSAGE_BYTES = 32768 };

const char *gp_verdict_name(gp_verdict verdict)
{
    static const char *const NAMES[] = {"as-expected", "faulty", "explained", "unexplained", "impossible"};
    return NAMES[verdict];
}

/* A figure is impossible only against what is known. The ceiling allows for an assumed slot; this
 * allows for an assumed MTU, and for a link that nobody named. */
static gp_settings most_favourable(const gp_settings *given, const gp_system *system)
{
    const gp_settings *resolved = &system->settings;
    gp_settings best = *given;
    if (!gp_settings_given(resolved, GP_SET_MTU) && system->work.pattern != GP_TCP_STREAM)
        gp_settings_put(&best, GP_SET_MTU, resolved->number[GP_SET_HCA_MTU], GP_FROM_FLAG);
    if (!gp_link_is_known(system))
        gp_settings_put(&best, GP_SET_LINK, gp_link_encode((gp_link){GP_XDR, 4}), GP_FROM_FLAG);
    /* An inventory's "Rate: 40" is taken for QDR, but FDR10 is sold as that too. */
    if (given->origin[GP_SET_LINK] == GP_FROM_CATALOGUE && system->link.speed == GP_QDR)
        gp_settings_put(&best, GP_SET_LINK, gp_link_encode((gp_link){GP_FDR10, system->link.width}),
                        GP_FROM_FLAG);
    return best;
}

/* `slack` becomes the factor by which a reading may pass it: by noise, but not beyond the line
 * rate. */
static double best_possible(const gp_basis *basis, const gp_judgement *run, double *slack)
{
    const gp_prediction *prediction = &run->prediction;
    const gp_settings best = most_favourable(&run->given, &prediction->system);
    double ceiling_bps =
        fmax(prediction->bounds.ceiling_bps, prediction->estimate[GP_GOODPUT].high);
    gp_system system;
    const gp_bounds bounds = gp_system_resolve(basis, &best, &system, NULL, NULL) == GP_OK
                                 ? gp_bounds_of(&system)
                                 : prediction->bounds;
    ceiling_bps = fmax(ceiling_bps, bounds.ceiling_bps);
    *slack = fmin(1 + GP_RUN_NOISE, fmax(bounds.coded_bps / ceiling_bps, 1) + CLOCK_ERROR);

    const double message_bits = 8.0 * prediction->system.work.size_bytes;
    if (run->metric != GP_LATENCY)
        return run->metric == GP_GOODPUT ? ceiling_bps : ceiling_bps / message_bits;
    double least_s = message_bits / ceiling_bps;
    for (size_t hop = 0; hop < prediction->system.hop_count; hop++)
        least_s += prediction->system.hops[hop].length_m * GP_COPPER_S_PER_M;
    return least_s;
}

static bool is_slower(const gp_judgement *run, double than, double margin)
{
    return gp_speed_ratio(run->metric, run->measured, than) < 1 - margin;
}

/* A prediction's range also covers a slower slot or fewer credits than were assumed. A run that
 * has those is not healthy, so it is judged with the assumptions taken as true. */
static gp_status predict_healthy(const gp_basis *basis, gp_judgement *run, gp_error *error)
{
    static const gp_setting HELD[] = {GP_SET_PCIE, GP_SET_MPS};
    const gp_system *system = &run->prediction.system;
    gp_settings healthy = gp_pinned(&run->given, system);
    for (size_t i = 0; i < GP_COUNT(HELD); i++) {
        for (int end = 0; end < GP_ENDS; end++) {
            const gp_setting held = gp_setting_at(HELD[i], end);
            if (!gp_settings_given(&system->settings, held))
                gp_settings_put(&healthy, held, system->settings.number[held], GP_FROM_FLAG);
        }
    }
    if (gp_may_lack_credits(&run->prediction)) {
        const gp_settings ample = gp_ample_credits(&run->prediction);
        gp_settings_merge(&healthy, &ample);
    }
    gp_prediction prediction;
    GP_TRY(gp_predict(basis, &healthy, 0, &prediction, error));
    run->healthy = prediction.estimate[run->metric];
    return GP_OK;
}

/* Moves the slow end of a range up to `limit`, but not past its value. */
static void narrow(gp_metric metric, double limit, gp_estimate *estimate)
{
    if (metric == GP_LATENCY)
        estimate->high = fmax(fmin(estimate->high, limit), estimate->value);
    else
        estimate->low = fmin(fmax(estimate->low, limit), estimate->value);
}

/* Predicts the run, and gives the verdict that needs no search. */
static gp_status judge(const gp_basis *basis, gp_judgement *run, gp_error *error)
{
    const gp_metric metric = run->metric;
    GP_TRY(gp_predict(basis, &run->given, 0, &run->prediction, error));
    GP_TRY(predict_healthy(basis, run, error));
    run->expected = run->prediction.estimate[metric];
    double slack;
    run->best_possible = best_possible(basis, run, &slack);
    if (gp_speed_ratio(metric, run->measured, run->best_possible) > slack)
        run->verdict = GP_IMPOSSIBLE;
    else if (gp_falls_short(metric, run->measured, run->healthy))
        run->verdict = GP_UNEXPLAINED;
    run->needs_bad_guess =
        run->verdict == GP_UNEXPLAINED &&
        gp_speed_ratio(metric, run->measured, gp_slow_end(metric, run->expected)) >= 1;
    if (run->prediction.bottleneck != GP_BY_CREDITS)
        narrow(metric, gp_slow_end(metric, run->healthy), &run->expected);
    return GP_OK;
}

static bool is_comparable(const gp_judgement *a, const gp_judgement *b)
{
    const gp_workload *first = &a->prediction.system.work, *second = &b->prediction.system.work;
    return a->metric == b->metric && first->benchmark == second->benchmark &&
           first->size_bytes == second->size_bytes && first->bidirectional == second->bidirectional;
}

static bool is_twin(const gp_judgement *a, const gp_judgement *b)
{
    const gp_settings *first = &a->prediction.system.settings,
                      *second = &b->prediction.system.settings;
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (setting != GP_SET_ITERATIONS && !gp_settings_same(first, setting, second, setting) &&
            !gp_settings_same(&a->given, setting, &b->given, setting))
            return false;
    return true;
}

/* The fastest sound run that is clearly faster than this one: a twin, if there is one. */
static const gp_judgement *good_run_beside(const gp_diagnosis *diagnosis, const gp_judgement *run)
{
    const gp_judgement *best = NULL;
    bool best_is_twin = false;
    for (size_t i = 0; i < diagnosis->count; i++) {
        const gp_judgement *other = &diagnosis->runs[i];
        if (other->verdict != GP_AS_EXPECTED || !is_comparable(other, run) ||
            !is_slower(run, other->measured, GP_NOTABLE_GAP))
            continue;
        const bool twin = is_twin(other, run);
        if (!best || twin > best_is_twin ||
            (twin == best_is_twin && is_slower(best, other->measured, 0))) {
            best = other;
            best_is_twin = twin;
        }
    }
    return best;
}

/* A twin shows what this set-up can do, however wide the model's range is. */
static void hold_to_twin(const gp_judgement *twin, gp_judgement *run)
{
    const double share = 1 - GP_NOTABLE_GAP;
    narrow(run->metric, run->metric == GP_LATENCY ? twin->measured / share : twin->measured * share,
           &run->expected);
    if (is_slower(run, gp_slow_end(run->metric, run->expected), GP_RUN_NOISE))
        run->verdict = GP_UNEXPLAINED;
}

/* The same run between the same nodes over a short cable, or NULL. */
static const gp_judgement *short_run_beside(const gp_diagnosis *diagnosis, const gp_judgement *run)
{
    for (const gp_judgement *other = diagnosis->runs; other < diagnosis->runs + diagnosis->count;
         other++) {
        bool is_alike = is_comparable(other, run) && other->verdict != GP_IMPOSSIBLE &&
                        !gp_may_lack_credits(&other->prediction);
        for (gp_setting setting = 0; is_alike && setting < GP_SETTING_COUNT; setting++)
            is_alike = setting == GP_SET_CABLE || setting == GP_SET_SWITCHES ||
                       setting == GP_SET_VLS || setting == GP_SET_ITERATIONS ||
                       gp_settings_same(&other->given, setting, &run->given, setting);
        if (is_alike)
            return other;
    }
    return NULL;
}

/* `near` is the same run over a short cable, or NULL. It shows what the nodes can do, so the cable
 * is to blame only for the rest, and no cure of it gives more. */
static gp_status try_credits(const gp_basis *basis, const gp_judgement *near, gp_judgement *run,
                             gp_error *error)
{
    const bool are_nodes_slow = near && is_slower(near, near->healthy.value, GP_RUN_NOISE);
    if (are_nodes_slow)
        run->healthy.value *= near->measured / near->healthy.value;
    const bool falls_short =
        run->verdict == GP_UNEXPLAINED && is_slower(run, run->healthy.value, 2 * GP_RUN_NOISE);
    if (falls_short || is_slower(run, run->healthy.value, GP_NOTABLE_GAP))
        GP_TRY(gp_credits_suspect(basis, run, error));
    if (run->with_one_lane > 0 &&
        gp_speed_ratio(run->metric, run->with_one_lane, run->healthy.value) > 1)
        run->with_one_lane = run->healthy.value;
    return GP_OK;
}

/* A figure above the prediction may disprove what was assumed of the credits or the MTU. The run is
 * then explained as the set-up that the figure shows. */
static gp_status follow_figure(const gp_basis *basis, gp_judgement *run, gp_error *error)
{
    const gp_settings *resolved = &run->prediction.system.settings;
    if (run->lacks_credits || !gp_beats_prediction(run))
        return GP_OK;
    gp_settings changes = gp_change_of(GP_SET_MTU, resolved->number[GP_SET_HCA_MTU]);
    if (run->prediction.bottleneck == GP_BY_CREDITS)
        changes = gp_credits_shown(basis, run);
    else if (gp_settings_given(resolved, GP_SET_MTU) || run->prediction.bottleneck != GP_BY_LINK)
        return GP_OK;
    const gp_settings shown = gp_changed(&run->given, &changes);
    gp_prediction prediction;
    const gp_status status = gp_predict(basis, &shown, 0, &prediction, error);
    if (status != GP_OK)
        return status == GP_INVALID ? GP_OK : status;
    const gp_estimate estimate = prediction.estimate[run->metric];
    if (gp_speed_ratio(run->metric, estimate.value, run->expected.value) < 1 + GP_RUN_NOISE)
        return GP_OK;
    run->inferred = changes;
    gp_advise_on_disproof(run);
    run->prediction = prediction;
    run->expected = estimate;
    narrow(run->metric, gp_slow_end(run->metric, run->healthy), &run->expected);
    return GP_OK;
}

static gp_status find_causes(const gp_basis *basis, const gp_diagnosis *diagnosis,
                             bool has_good_twin, gp_judgement *run, gp_error *error)
{
    gp_text ruled_out = {""};
    if (gp_may_lack_credits(&run->prediction))
        GP_TRY(try_credits(basis, short_run_beside(diagnosis, run), run, error));
    GP_TRY(follow_figure(basis, run, error));
    if (run->verdict == GP_UNEXPLAINED || is_slower(run, run->expected.value, SUSPICIOUS_GAP))
        GP_TRY(gp_suspects_find(basis, has_good_twin, run, &ruled_out, error));
    if (run->verdict == GP_UNEXPLAINED && !run->lacks_credits && *ruled_out.text)
        gp_notes_add(&run->notes,
                     gp_text_of("None of these alone gives the figure: %s.", ruled_out.text));
    if (run->lacks_credits || (run->verdict == GP_UNEXPLAINED && run->suspect_count))
        run->verdict = GP_EXPLAINED;
    return GP_OK;
}

static gp_status investigate(const gp_basis *basis, const gp_diagnosis *diagnosis,
                             unsigned run_flags, gp_judgement *run, gp_error *error)
{
    if (run->verdict == GP_IMPOSSIBLE)
        return GP_OK;
    const gp_judgement *good = good_run_beside(diagnosis, run);
    const bool has_good_twin = good && is_twin(good, run);
    if (has_good_twin)
        hold_to_twin(good, run);
    /* Faults of an adapter or a link cannot account for a run that used neither. */
    if (!(run_flags & (GP_RUN_SOFTWARE_ROCE | GP_RUN_LOOPBACK)))
        GP_TRY(find_causes(basis, diagnosis, has_good_twin, run, error));
    if (good)
        gp_advise_comparison(good, run);
    return GP_OK;
}

static gp_status conclude(const gp_basis *basis, unsigned run_flags, gp_judgement *run,
                          gp_notes *findings, gp_error *error)
{
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_same(&run->inferred, setting, &run->given, setting))
            gp_settings_unset(&run->inferred, setting);
    GP_TRY(gp_advise(basis, run_flags, run, error));
    if (run_flags & (GP_RUN_ABORTED | GP_RUN_LOOPBACK)) {
        gp_notes_add(findings, gp_text_of("%.200s: the run %s.", run->name.text,
                                          run_flags & GP_RUN_ABORTED ? "stopped early"
                                                                     : "never crossed the link"));
        if (run->verdict == GP_AS_EXPECTED)
            run->verdict = GP_FAULTY;
    }
    return GP_OK;
}

static gp_text name_of(const gp_measurements *table, const gp_measurement *row)
{
    const gp_run *run = &table->runs[row->run];
    const char *label = gp_run_label(run, "case");
    if (*label || !run->file)
        return gp_text_of("%s", *label ? label : "the run");
    return gp_text_of("%s:%zu", run->file, row->line);
}

static const char *unit_of(const gp_run *source, const gp_benchmark *benchmark, gp_metric metric)
{
    if (gp_unit_scale(source->unit, gp_metric_dimension(metric)) != 0)
        return source->unit;
    if (benchmark->metric == metric)
        return benchmark->unit;
    return benchmark->pattern == GP_MPI_PING_PONG && metric == GP_GOODPUT ? "MB/s" : "";
}

/* `shown_bps` becomes the rate one way that a run of large messages shows an unknown link to have.
 */
static gp_status start_run(const gp_basis *basis, const gp_settings *base,
                           const gp_measurements *table, const gp_measurement *row,
                           gp_judgement *run, double *shown_bps, gp_error *error)
{
    const gp_settings own = gp_measurement_settings(table, row);
    run->name = name_of(table, row);
    run->table_run = row->run;
    run->skips_path_record = strcasecmp(gp_run_label(&table->runs[row->run], "rdma-cm"), "no") == 0;
    run->given = gp_changed(base, &own);
    if (row->size_bytes > 0)
        gp_settings_copy(&run->given, GP_SET_SIZE, &own, GP_SET_SIZE);
    if (row->metric == GP_LATENCY && !gp_settings_has(&run->given, GP_SET_BENCHMARK))
        gp_settings_put_name(&run->given, GP_SET_BENCHMARK, GP_USUAL_LATENCY_BENCHMARK,
                             GP_FROM_DEFAULT);
    run->metric = row->metric;
    run->measured = row->value;

    gp_system *system = &run->prediction.system;
    GP_TRY(gp_system_resolve(basis, &run->given, system, NULL, error));
    const gp_workload *work = &system->work;
    snprintf(run->unit, sizeof run->unit, "%s",
             unit_of(&table->runs[row->run], work->benchmark, row->metric));
    if (!gp_link_is_known(system) && work->size_bytes >= LARGE_MESSAGE_BYTES &&
        work->pattern != GP_TCP_STREAM) {
        const double bits = 8.0 * work->size_bytes;
        const double bps[GP_METRICS] = {row->value, row->value * bits, bits / row->value};
        const bool is_summed =
            work->bidirectional || (work->pattern == GP_PING_PONG && work->qps > 1);
        *shown_bps = fmax(*shown_bps, bps[row->metric] / (is_summed ? 2 : 1));
    }
    return GP_OK;
}

/* Pasted output seldom names its link. The slowest that can carry the best run is a better guess
 * than a fixed one, against which most figures would look like faults. */
static void guess_link(const gp_run *source, double shown_bps, gp_judgement *run)
{
    const gp_system *system = &run->prediction.system;
    const bool is_ethernet = system->link.speed == GP_ETHERNET ||
                             strcasecmp(gp_run_label(source, "link-layer"), "Ethernet") == 0;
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

/* The worst verdict; of equals, the first that is clearly slower than a comparable run. */
static size_t worst_of(const gp_diagnosis *diagnosis)
{
    size_t worst = 0;
    for (size_t i = 1; i < diagnosis->count; i++) {
        const gp_judgement *run = &diagnosis->runs[i], *so_far = &diagnosis->runs[worst];
        if (run->verdict > so_far->verdict ||
            (run->verdict == so_far->verdict && is_comparable(run, so_far) &&
             is_slower(run, so_far->measured, GP_NOTABLE_GAP)))
            worst = i;
    }
    return worst;
}

/* A sweep can reach its plateau and still sag on the way there. */
static gp_status note_other_sizes(const gp_basis *basis, const gp_measurements *table,
                                  const gp_measurement *judged, gp_judgement *run, gp_error *error)
{
    size_t tried = 0, slow = 0;
    double smallest_bytes = INFINITY, largest_bytes = 0;
    for (const gp_measurement *row = table->rows;
         row < table->rows + table->row_count && tried < MOST_OTHER_SIZES; row++) {
        if (row->run != judged->run || row->metric != judged->metric || row->size_bytes == 0 ||
            row->size_bytes == judged->size_bytes)
            continue;
        gp_settings given = gp_judgement_set_up(run);
        gp_settings_put(&given, GP_SET_SIZE, row->size_bytes, GP_FROM_FLAG);
        gp_prediction prediction;
        const gp_status status = gp_predict(basis, &given, 0, &prediction, error);
        if (status == GP_INVALID)
            continue;
        GP_TRY(status);
        tried++;
        if (gp_falls_short(row->metric, row->value, prediction.estimate[row->metric])) {
            slow++;
            smallest_bytes = fmin(smallest_bytes, row->size_bytes);
            largest_bytes = fmax(largest_bytes, row->size_bytes);
        }
    }
    if (tried)
        gp_advise_on_sizes(tried, slow, smallest_bytes, largest_bytes, run);
    return GP_OK;
}

static gp_status located(gp_status status, const gp_measurements *table, const gp_measurement *row,
                         gp_error *error)
{
    if (status != GP_OK && table->runs[row->run].file)
        gp_error_locate(error, "%s:%zu", table->runs[row->run].file, row->line);
    return status;
}

static gp_status diagnose_rows(const gp_basis *basis, const gp_settings *base,
                               const gp_measurements *table, const gp_measurement *const *rows,
                               gp_diagnosis *diagnosis, gp_error *error)
{
    gp_judgement *runs = diagnosis->runs;
    double shown_bps = 0;
    for (size_t i = 0; i < diagnosis->count; i++)
        GP_TRY(located(start_run(basis, base, table, rows[i], &runs[i], &shown_bps, error), table,
                       rows[i], error));
    for (size_t i = 0; i < diagnosis->count; i++) {
        const bool has_repeat = (i > 0 && rows[i - 1]->run == rows[i]->run) ||
                                (i + 1 < diagnosis->count && rows[i + 1]->run == rows[i]->run);
        if (has_repeat && *gp_run_label(&table->runs[rows[i]->run], "case"))
            runs[i].name = gp_text_of("%s, line %zu", runs[i].name.text, rows[i]->line);
        guess_link(&table->runs[rows[i]->run], shown_bps, &runs[i]);
        GP_TRY(located(judge(basis, &runs[i], error), table, rows[i], error));
    }
    for (size_t i = 0; i < diagnosis->count; i++)
        GP_TRY(investigate(basis, diagnosis, table->runs[rows[i]->run].flags, &runs[i], error));
    for (size_t i = 0; i < diagnosis->count; i++)
        GP_TRY(conclude(basis, table->runs[rows[i]->run].flags, &runs[i], &diagnosis->findings,
                        error));
    diagnosis->worst = worst_of(diagnosis);
    return note_other_sizes(basis, table, rows[diagnosis->worst],
                            &diagnosis->runs[diagnosis->worst], error);
}

gp_status gp_diagnose(const gp_basis *basis, const gp_settings *base, const gp_measurements *table,
                      gp_diagnosis *diagnosis, gp_error *error)
{
    if (table->run_count > GP_MAX_DIAGNOSED_RUNS)
        return GP_REFUSE(error,
                         "there are %zu runs, and at most %d can be explained at once; "
                         "'goodput validate' scores larger tables",
                         table->run_count, GP_MAX_DIAGNOSED_RUNS);
    const gp_measurement *rows[GP_MAX_JUDGEMENTS] = {0};
    const double wanted_bytes = gp_settings_has(base, GP_SET_SIZE) ? base->number[GP_SET_SIZE] : -1;
    gp_diagnosis found = {.count = gp_rows_to_judge(table, wanted_bytes, rows)};
    if (found.count == 0)
        return GP_REFUSE(error, "there is no measurement to explain");

    found.runs = calloc(found.count, sizeof *found.runs);
    if (!found.runs)
        return GP_NO_MEMORY(error);
    const gp_status status = diagnose_rows(basis, base, table, rows, &found, error);
    if (status == GP_OK)
        *diagnosis = found;
    else
        gp_diagnosis_free(&found);
    return status;
}

void gp_diagnosis_free(gp_diagnosis *diagnosis)
{
    free(diagnosis->runs);
    *diagnosis = (gp_diagnosis){0};
}

gp_verdict gp_diagnosis_verdict(const gp_diagnosis *diagnosis)
{
    const gp_verdict worst =
        diagnosis->count ? diagnosis->runs[diagnosis->worst].verdict : GP_AS_EXPECTED;
    return worst == GP_AS_EXPECTED && diagnosis->findings.count ? GP_FAULTY : worst;
}

gp_settings gp_judgement_set_up(const gp_judgement *run)
{
    return gp_changed(&run->given, &run->inferred);
}

const gp_judgement *gp_judgement_of(const gp_diagnosis *diagnosis, const gp_measurement *row)
{
    const gp_judgement *run = diagnosis->runs;
    while (run->table_run != row->run)
        run++;
    return run;
}
