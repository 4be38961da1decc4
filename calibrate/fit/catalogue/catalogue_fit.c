#include "calibrate/fit/catalogue/catalogue_fit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/fit/solver/folds.h"
#include "calibrate/fit/validate/validation.h"

/* Guessed: how much like systems differ, by their bottleneck. It keeps a bus or a core that no
 * shared constant can match from outweighing the rest. */
#define KNEE_SCATTER 0.15
static const double SCATTER[GP_ERROR_KINDS] = {
    [GP_ERROR_LINK] = 0.005,           [GP_ERROR_SLOT] = 0.02, [GP_ERROR_ADAPTER] = 0.04,
    [GP_ERROR_KNEE] = KNEE_SCATTER,    [GP_ERROR_CORE] = 0.2,  [GP_ERROR_LATENCY] = 0.12,
    [GP_ERROR_IPOIB] = 0.15,           [GP_ERROR_ROOT] = 0.05, [GP_ERROR_COLLECTIVE] = 0.05,
    [GP_ERROR_SMALL_COLLECTIVE] = 0.2,
};

typedef struct sample {
    gp_settings given;
    gp_error_kind kind;
    bool is_on_knee;
    bool takes[GP_FIT_MOST_PARAMETERS][GP_ENDS];
} sample;

/* The last three are parallel arrays. */
typedef struct sampling {
    const gp_catalogue *prior;
    const gp_constants *constants;
    gp_progress *progress;
    double *values; /* as a gp_catalogue_fit's */
    size_t count;
    sample *samples;
    gp_fit_row *rows;
    size_t *sources;
} sampling;

static size_t number_sources(const gp_measurements *table, size_t *source_of_run)
{
    size_t sources = 0;
    for (size_t run = 0; run < table->run_count; run++) {
        const char *group = gp_run_label(&table->runs[run], "group");
        size_t first = 0;
        while (strcmp(gp_run_label(&table->runs[first], "group"), group) != 0)
            first++;
        source_of_run[run] = first == run ? sources++ : source_of_run[first];
    }
    return sources;
}

/* Neighbouring sizes of a sweep say the same thing, and large ones are slow to simulate. These
 * reach each regime: the core, inlining, one packet, the knee, rendezvous and the plateau. Many
 * processes are slow to simulate too, and fill the same link or slot that a few do. */
static bool is_worth_fitting(const gp_measurements *table, const gp_measurement *row)
{
    static const double SIZES_BYTES[] = {8,       128,     512,     2048,    16384, 262144,
                                         2097152, 1 << 24, 1 << 27, 1 << 30, 0x1p33};
    enum { LONGEST_WHOLE_RUN = 4, MOST_PROCESSES = 4, LARGEST_MESSAGE_BYTES = 2 << 20 };
    const gp_run *run = &table->runs[row->run];
    const bool is_collective = gp_names_collective(&run->settings);
    size_t siblings = 0;
    for (size_t i = 0; i < table->row_count; i++)
        siblings += table->rows[i].run == row->run;
    bool is_chosen = siblings <= LONGEST_WHOLE_RUN;
    for (size_t i = 0; i < GP_COUNT(SIZES_BYTES); i++)
        is_chosen |= row->size_bytes == SIZES_BYTES[i] &&
                     (is_collective || SIZES_BYTES[i] <= LARGEST_MESSAGE_BYTES);
    return is_chosen && run->settings.number[GP_SET_PROCESSES] <= MOST_PROCESSES &&
           !gp_run_exclusion(run);
}

/* A host buffer that outgrows the cache is read from memory itself, whose pace is not modelled.
 * Such a run can fall a few percent short for that reason, so it says less about the link. */
static double scatter_of(const gp_system *system, const sample *own)
{
    enum { LARGEST_CACHED_BYTES = 4 << 20 }; /* guessed */
    const bool is_uncached = system->work.size_bytes > LARGEST_CACHED_BYTES &&
                             !system->nodes[gp_system_source_end(system)].buffer.gpus;
    return own->is_on_knee ? KNEE_SCATTER
                           : fmax(SCATTER[own->kind], is_uncached ? SCATTER[GP_ERROR_SLOT] : 0);
}

/* A sweep nears the link's rate from below, so only its largest fitted size shows that rate. */
static bool is_below_plateau(const gp_measurements *table, const gp_measurement *row)
{
    for (const gp_measurement *other = table->rows; other < table->rows + table->row_count; other++)
        if (other->run == row->run && other->size_bytes > row->size_bytes &&
            is_worth_fitting(table, other))
            return true;
    return false;
}

static gp_status add_sample(sampling *work, const gp_measurements *table, const gp_measurement *row,
                            size_t source, gp_error *error)
{
    sample *next = &work->samples[work->count];
    *next = (sample){.given = gp_measurement_settings(table, row)};
    gp_system system;
    GP_TRY(gp_system_resolve(&(gp_parameter_sources){work->prior, NULL, NULL}, &next->given,
                             &system, NULL, error));
    const gp_bounds bounds = gp_bounds_of(&system);
    next->kind = gp_error_kind_of(&system, &bounds, row->metric);
    next->is_on_knee = gp_is_on_knee(&system.work, row->metric, next->kind);
    if (next->is_on_knee && next->kind == GP_ERROR_ROOT)
        return GP_OK; /* nothing models that knee, and it would pull the plateau down */
    if (next->kind == GP_ERROR_LINK && !next->is_on_knee && row->metric != GP_LATENCY &&
        is_below_plateau(table, row))
        return GP_OK;
    for (size_t i = 0; i < work->constants->count; i++)
        for (int end = 0; end < GP_ENDS; end++)
            next->takes[i][end] = gp_constant_serves(work->prior, work->constants, i, &system, end);
    work->rows[work->count] = (gp_fit_row){
        .metric = row->metric, .measured = row->value, .spread = scatter_of(&system, next)};
    work->sources[work->count++] = source;
    return GP_OK;
}

/* A source's rows of one kind share a host and its quirks, so n of them count as the root of n.
 * On a plateau they all say the same, and count as one. */
static void weigh(sampling *work)
{
    for (size_t i = 0; i < work->count; i++) {
        double alike = 0;
        for (size_t j = 0; j < work->count; j++)
            alike += work->sources[j] == work->sources[i] &&
                     work->samples[j].kind == work->samples[i].kind &&
                     work->samples[j].is_on_knee == work->samples[i].is_on_knee;
        const bool is_plateau =
            work->samples[i].kind < GP_ERROR_KNEE && !work->samples[i].is_on_knee;
        work->rows[i].weight = 1 / (is_plateau ? alike : sqrt(alike));
    }
}

static gp_status make_system(const void *context, size_t row, const double *values,
                             gp_system *system, gp_error *error)
{
    const sampling *work = context;
    const sample *own = &work->samples[row];
    gp_settings given = own->given;
    for (size_t i = 0; i < work->constants->count; i++)
        for (int end = 0; end < GP_ENDS; end++)
            if (own->takes[i][end])
                gp_settings_put(&given, gp_setting_at(work->constants->parameters[i].setting, end),
                                values[i], GP_FROM_FILE);
    return gp_system_resolve(&(gp_parameter_sources){work->prior, NULL, NULL}, &given, system, NULL,
                             error);
}

static gp_status sample_and_fit(sampling *work, const gp_measurements *table, bool of_collectives,
                                gp_catalogue_fit *fit, gp_error *error)
{
    work->count = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        const gp_measurement *row = &table->rows[i];
        if (gp_names_collective(&table->runs[row->run].settings) == of_collectives &&
            is_worth_fitting(table, row))
            GP_TRY(add_sample(work, table, row, fit->source_of_run[row->run], error));
    }
    weigh(work);
    const gp_constants *constants = work->constants;
    const gp_fit_problem problem = {
        .parameters = constants->parameters,
        .parameter_count = constants->count,
        .rows = work->rows,
        .row_count = work->count,
        .make_system = make_system,
        .context = work,
        .progress = work->progress,
    };
    size_t support[GP_FIT_MOST_PARAMETERS] = {0};
    const size_t count = constants->count, all = (fit->sources + 1) * count;
    for (size_t index = 0; index < count; index++)
        for (size_t i = index; i < all; i += count)
            work->values[i] = constants->parameters[index].prior;
    if (work->count > 0)
        GP_TRY(
            gp_fit_by_folds(&problem, work->sources, fit->sources, work->values, support, error));
    for (size_t index = 0; index < count; index++) {
        if ((work->prior->parts[constants->parts[index]].kind == GP_PART_GPU) != of_collectives)
            continue;
        for (size_t i = index; i < all; i += count)
            fit->values[i] = work->values[i];
        fit->support[index] = support[index];
    }
    return GP_OK;
}

/* Collectives fit the GPUs' constants. Their network is left to the runs between two nodes, which
 * show it more plainly. */
static gp_status fit_both(sampling *work, const gp_measurements *table, gp_catalogue_fit *fit,
                          gp_error *error)
{
    fit->sources = number_sources(table, fit->source_of_run);
    GP_TRY(sample_and_fit(work, table, false, fit, error));
    return sample_and_fit(work, table, true, fit, error);
}

gp_status gp_catalogue_fit_run(const gp_catalogue *prior, const gp_constants *constants,
                               const gp_measurements *table, gp_catalogue_fit *fit,
                               gp_progress *progress, gp_error *error)
{
    sampling work = {
        .progress = progress,
        .prior = prior,
        .constants = constants,
        .values = calloc((table->run_count + 1) * constants->count, sizeof *work.values),
        .samples = calloc(table->row_count, sizeof *work.samples),
        .rows = calloc(table->row_count, sizeof *work.rows),
        .sources = calloc(table->row_count, sizeof *work.sources),
    };
    *fit = (gp_catalogue_fit){
        .source_of_run = calloc(table->run_count, sizeof *fit->source_of_run),
        .values = calloc((table->run_count + 1) * constants->count, sizeof *fit->values),
    };
    const bool has_memory = work.values && work.samples && work.rows && work.sources &&
                            fit->source_of_run && fit->values;
    const gp_status status = has_memory ? fit_both(&work, table, fit, error) : GP_NO_MEMORY(error);
    free(work.values);
    free(work.sources);
    free(work.rows);
    free(work.samples);
    return status;
}

void gp_catalogue_fit_free(gp_catalogue_fit *fit)
{
    free(fit->source_of_run);
    free(fit->values);
}
