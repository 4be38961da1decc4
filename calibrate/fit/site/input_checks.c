/* Measurements that a fit would turn from a fault into "the way this hardware is". */
#include <math.h>
#include <stdlib.h>

#include "calibrate/fit/site/site.h"
#include "sim/run/simulate.h"
#include "sim/study/uncertainty/input_sensitivity.h"
#include "sim/study/uncertainty/range_table.h"

/* A run that the wire or the slot should limit is faulty below this share of its prediction: a
 * halved link or slot falls under it, and every healthy published run is above it. */
#define SLOW_FOR_HARDWARE 0.7
/* Below this share it is fitted, with a warning. Guessed. */
#define DOUBTFUL_FOR_HARDWARE 0.85
/* Cores, MPI libraries and root complexes really do differ severalfold. */
#define SLOW_FOR_SOFTWARE 0.2
#define ABOVE_CEILING 1.03
/* MPI's window, with its pause for a reply, is always a little tighter than what carries it. */
#define NEARLY_LIMITS 0.9

enum { MOST_USUAL_LANES = 8 };
enum { LARGE_MESSAGE_BYTES = 16384, STREAM_MESSAGE_BYTES = 1 << 20, ROWS_THAT_AGREE = 3 };

static gp_status stop_or_warn(const gp_site *site, const char *what, const char *mend,
                              gp_error *error)
{
    if (!site->request->force)
        return GP_REFUSE(error, "%s. %s, or give --force to fit it as it is", what, mend);
    gp_warn(site->warnings, "%s; the profile describes that, as --force asks", what);
    return GP_OK;
}

gp_status gp_site_check_flags(const gp_site *site, gp_error *error)
{
    static const struct {
        unsigned flag;
        const char *what, *mend;
    } FAULTS[] = {
        {GP_RUN_LOOPBACK, "is a loopback run, which never crossed the network",
         "Measure between two nodes"},
        {GP_RUN_SOFTWARE_ROCE, "ran on software RoCE, so it measured a CPU and not an adapter",
         "Measure on an RDMA adapter"},
        {GP_RUN_GPU_MEMORY, "used GPU memory, but does not say at which end", "Give --memory gpu"},
        {GP_RUN_SOCKETS, "went over TCP sockets, so it measured no RDMA",
         "Run it again once NCCL's log says 'Using network IB'"},
        {GP_RUN_WRONG_RESULTS, "gave wrong results by its own check", "Mend that and run it again"},
    };
    unsigned reported = 0;
    for (size_t row = 0; row < site->row_count; row++) {
        const gp_run *run = &site->request->table->runs[site->rows[row].measurement->run];
        for (size_t i = 0; i < GP_COUNT(FAULTS); i++) {
            if (!(gp_run_unmodelled_flags(run) & ~reported & FAULTS[i].flag))
                continue;
            const char *what =
                gp_string(site->strings, "%s %s", gp_site_place(site, row), FAULTS[i].what);
            GP_TRY(stop_or_warn(site, what, FAULTS[i].mend, error));
        }
        reported |= gp_run_unmodelled_flags(run);
    }
    return GP_OK;
}

/* One row beside what the stated hardware should give. */
typedef struct comparison {
    double expected;
    double speed; /* measured over expected, or for a latency the reverse */
    double ceiling_bps;
    bool is_hardware_bound, is_link_stated, is_impossible, may_be_redirected;
} comparison;

static bool is_hardware_bound(const gp_system *system, const gp_bounds *bounds)
{
    if (system->work.pattern == GP_COLLECTIVE)
        return system->work.size_bytes >= GP_LARGE_COLLECTIVE_BYTES &&
               bounds->tightest <= GP_LIMIT_SINK_PCIE && system->collective.algorithm == GP_RING;
    const gp_limit narrowest = gp_narrowest_limit(bounds);
    const gp_bottleneck bottleneck = gp_limit_bottleneck(narrowest);
    return bounds->limit_bps[bounds->tightest] > NEARLY_LIMITS * bounds->limit_bps[narrowest] &&
           system->work.size_bytes >= LARGE_MESSAGE_BYTES &&
           (system->work.pattern == GP_STREAM || system->work.pattern == GP_MPI_WINDOW) &&
           (bottleneck == GP_BY_LINK || bottleneck == GP_BY_PCIE);
}

/* A long cable's run is no fault if more lanes than were assumed, and a smaller buffer than was
 * guessed, would explain it. `system` gets those, if they are possible; returns whether it did. */
static bool assume_fewest_credits(const gp_site *site, size_t row, const gp_profile *unknowns,
                                  gp_system *system)
{
    const gp_settings *assumed = &system->settings;
    if (system->protocol != GP_INFINIBAND || assumed->number[GP_SET_SWITCH_EXTENDS] != 0 ||
        system->hops[system->longest_hop].length_m <= GP_LONG_CABLE_M)
        return false;
    gp_profile trial = *unknowns;
    if (!gp_settings_given(assumed, GP_SET_VLS))
        gp_settings_put(&trial.setup, GP_SET_VLS, MOST_USUAL_LANES, GP_FROM_PROFILE);
    if (assumed->mark[GP_SET_BUFFER] == GP_GUESSED)
        gp_settings_put(&trial.setup, GP_SET_BUFFER,
                        assumed->number[GP_SET_BUFFER] / GP_BUFFER_FACTOR, GP_FROM_PROFILE);
    gp_system starved;
    if (gp_site_system(site, row, &trial, &starved, NULL, NULL) != GP_OK)
        return false;
    *system = starved;
    return true;
}

static gp_status compare(const gp_site *site, size_t row, const gp_profile *unknowns,
                         comparison *found, gp_error *error)
{
    const gp_measurement *measured = site->rows[row].measurement;
    gp_system system;
    GP_TRY(gp_site_system(site, row, unknowns, &system, NULL, error));
    const gp_bounds bounds = gp_bounds_of(&system);
    const bool is_latency = measured->metric == GP_LATENCY;
    const double measured_bps = gp_calibration_row_bps(&site->rows[row], measured->value);
    found->ceiling_bps = bounds.ceiling_bps;
    /* An all-reduce's ceiling is that of one algorithm, and NCCL may have taken another. */
    found->is_impossible = !is_latency && !site->is_of_collectives &&
                           measured_bps > ABOVE_CEILING * bounds.ceiling_bps;
    found->is_hardware_bound = (!is_latency || site->is_of_collectives) &&
                               is_hardware_bound(&system, &bounds) &&
                               !gp_site_rests_on_guess(site, row, &system);
    found->is_link_stated = system.settings.origin[GP_SET_LINK] > GP_FROM_CATALOGUE ||
                            gp_settings_has(&system.settings, GP_SET_LINK_RATE);
    for (int end = GP_NEAR; end < GP_ENDS; end++)
        found->may_be_redirected |=
            gp_buffer_place_of(&system.nodes[end].buffer) == GP_IN_SWITCH_GPU &&
            !gp_settings_given(&system.settings, gp_setting_at(GP_SET_ACS, end));
    const bool is_starved =
        found->is_hardware_bound && assume_fewest_credits(site, row, unknowns, &system);
    GP_TRY(gp_site_simulate(site, row, &system, &found->expected, error));
    if (!is_starved && unknowns == &site->blank)
        site->rows[row].before = found->expected;
    found->speed =
        is_latency ? found->expected / measured->value : measured->value / found->expected;
    return GP_OK;
}

/* A run is judged by its best row, so that a dip at some sizes is left to the robust loss. */
typedef struct verdict {
    size_t best_row;
    size_t judged_rows, impossible_rows;
    bool is_faulty;
} verdict;

static verdict judge_run(const gp_site *site, const comparison *compared, size_t run)
{
    verdict found = {0};
    for (size_t row = 0; row < site->row_count; row++) {
        if (site->rows[row].measurement->run != run)
            continue;
        if (!found.judged_rows)
            found.best_row = row;
        const comparison *own = &compared[row], *best = &compared[found.best_row];
        if (own->is_hardware_bound < best->is_hardware_bound)
            continue;
        if (own->is_hardware_bound > best->is_hardware_bound)
            found = (verdict){.best_row = row};
        else if (own->speed > best->speed)
            found.best_row = row;
        found.judged_rows++;
        found.impossible_rows += own->is_impossible;
    }
    const comparison *best = &compared[found.best_row];
    found.is_faulty =
        2 * found.impossible_rows > found.judged_rows ||
        best->speed < (best->is_hardware_bound ? SLOW_FOR_HARDWARE : SLOW_FOR_SOFTWARE);
    return found;
}

static const char *describe_fault(const gp_site *site, size_t row, const comparison *compared)
{
    const gp_measurement *measured = site->rows[row].measurement;
    const gp_dimension dimension = gp_metric_dimension(measured->metric);
    const char *place = gp_site_place(site, row);
    const gp_text value = gp_quantity_text(measured->value, dimension);
    const char *hardware = compared->is_link_stated ? "stated" : "assumed";
    if (compared->speed > 1)
        return gp_string(site->strings,
                         "%s measured %s, more than the %s that the %s hardware can carry", place,
                         value.text, gp_rate_text(compared->ceiling_bps).text, hardware);
    return gp_string(site->strings,
                     "%s measured at best %s, far %s the %s that the %s hardware allows", place,
                     value.text, measured->metric == GP_LATENCY ? "above" : "below",
                     gp_quantity_text(compared->expected, dimension).text, hardware);
}

static const char *mend_of(const comparison *compared)
{
    if (!compared->is_link_stated)
        return "Name the link, as in --link FDR";
    if (compared->speed > 1)
        return "Check the link, the slot, the unit and --bidirectional";
    if (compared->may_be_redirected)
        return "A fit would hide that fault: find it with 'goodput explain', say how the GPU was "
               "reached with --placement, --acs or --gpudirect";
    return "A fit would hide that fault: find it with 'goodput explain', free what you do not "
           "know with --fit";
}

/* The best of all rows speaks for the hardware. */
static void warn_if_doubtful(const gp_site *site, const comparison *compared)
{
    const comparison *best = NULL;
    for (const comparison *own = compared; own < compared + site->row_count; own++)
        if (own->is_hardware_bound && (!best || own->speed > best->speed))
            best = own;
    if (best && best->speed < DOUBTFUL_FOR_HARDWARE)
        gp_warn(site->warnings,
                "even the best run, %s, is %.0f%% slower than the %s hardware should be, and the "
                "profile takes that as normal; look for a fault with 'goodput explain' first",
                gp_site_place(site, (size_t)(best - compared)), 100 * (1 - best->speed),
                best->is_link_stated ? "stated" : "assumed");
}

/* A lone odd row among many sound ones is an outlier, and the fit lists it as one. It is a fault
 * if several rows of its run agree, or if a quarter of all rows of its kind are odd. */
static gp_status judge_runs(const gp_site *site, const comparison *compared, gp_error *error)
{
    size_t judged[2] = {0}, faulty[2] = {0}, example[2] = {0};
    bool is_agreed[2] = {false};
    for (size_t run = 0; run < site->request->table->run_count; run++) {
        const verdict found = judge_run(site, compared, run);
        const size_t kind = compared[found.best_row].is_hardware_bound ? 0 : 1;
        judged[kind] += found.judged_rows;
        if (!found.judged_rows || !found.is_faulty)
            continue;
        faulty[kind] += found.judged_rows;
        if (!is_agreed[kind])
            example[kind] = found.best_row;
        is_agreed[kind] |= found.judged_rows >= ROWS_THAT_AGREE;
    }
    for (size_t kind = 0; kind < 2; kind++) {
        const comparison *shown = &compared[example[kind]];
        if (faulty[kind] && (is_agreed[kind] || 4 * faulty[kind] >= judged[kind]))
            return stop_or_warn(site, describe_fault(site, example[kind], shown), mend_of(shown),
                                error);
    }
    warn_if_doubtful(site, compared);
    return GP_OK;
}

gp_status gp_site_check_rates(const gp_site *site, const gp_profile *unknowns, gp_error *error)
{
    comparison *compared = calloc(site->row_count, sizeof *compared);
    if (!compared)
        return GP_NO_MEMORY(error);
    size_t failure = site->row_count;
#pragma omp parallel for schedule(dynamic) reduction(min : failure)
    for (size_t row = 0; row < site->row_count; row++)
        if (compare(site, row, unknowns, &compared[row], NULL) != GP_OK && row < failure)
            failure = row;
    const gp_status status = failure < site->row_count
                                 ? compare(site, failure, unknowns, compared, error)
                                 : judge_runs(site, compared, error);
    free(compared);
    return status;
}

static gp_status check_plateaus(const gp_site *site, const gp_calibration *calibration,
                                gp_error *error)
{
    const gp_plateau worst =
        gp_calibration_worst_plateau(calibration, site->request->table->run_count);
    if (fabs(worst.error) <= GP_PLATEAU_TOLERANCE)
        return GP_OK;
    if (site->is_of_collectives) { /* which few parameters cannot hold so closely */
        gp_warn(site->warnings,
                "the fit misses the plateau of the run at %s by %.0f%%; fit that benchmark alone "
                "to hold it more closely",
                gp_site_place(site, worst.first_row), 100 * fabs(worst.error));
        return GP_OK;
    }
    const char *what = gp_string(
        site->strings,
        "the run at %s has a plateau of %s, but the best fit gives %s: %.1f%% off, where %.0f%% is "
        "allowed",
        gp_site_place(site, worst.first_row), gp_rate_text(worst.measured_bps).text,
        gp_rate_text(worst.fitted_bps).text, 100 * fabs(worst.error), 100 * GP_PLATEAU_TOLERANCE);
    return stop_or_warn(site, what,
                        "The runs disagree with each other or with the set-up: check it with "
                        "'goodput explain', fit them apart",
                        error);
}

/* What the limits allow a stream of large writes under a profile. */
static gp_status stream_bps(const gp_site *site, const gp_profile *profile, double *bps,
                            gp_error *error)
{
    gp_settings given = {0};
    gp_system system;
    gp_settings_put(&given, GP_SET_SIZE, STREAM_MESSAGE_BYTES, GP_FROM_FLAG);
    GP_TRY(gp_system_resolve(&(gp_parameter_sources){site->request->catalogue, profile, NULL},
                             &given, &system, NULL, error));
    const gp_bounds bounds = gp_bounds_of(&system);
    *bps = bounds.limit_bps[bounds.tightest];
    return GP_OK;
}

/* A delay that is fitted to small messages can also starve a stream, as of PCIe tags. */
static gp_status check_unmeasured_rate(const gp_site *site, const gp_calibration *calibration,
                                       gp_error *error)
{
    double before_bps = 0, after_bps = 0;
    GP_TRY(stream_bps(site, &site->blank, &before_bps, error));
    GP_TRY(stream_bps(site, &calibration->profile, &after_bps, error));
    if (after_bps >= (1 - GP_PLATEAU_TOLERANCE) * before_bps)
        return GP_OK;
    const char *what =
        gp_string(site->strings,
                  "the fit lowers large writes from %s to %s, though no run measured their rate",
                  gp_rate_text(before_bps).text, gp_rate_text(after_bps).text);
    return stop_or_warn(site, what, "Add a run of ib_write_bw -s 1M", error);
}

gp_status gp_site_check_fit(const gp_site *site, const gp_calibration *calibration, gp_error *error)
{
    if (site->shows_rate || site->is_of_collectives || site->request->unknown_count)
        return check_plateaus(site, calibration, error);
    return check_unmeasured_rate(site, calibration, error);
}
