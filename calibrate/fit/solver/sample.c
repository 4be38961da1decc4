/* Spares a fit of many rows most of its simulations. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/fit/solver/state.h"
#include "model/profile/buffer_place.h"
#include "sim/engine/random.h"

/* A search simulates each set-up about a hundred times. */
enum { MOST_SEARCHED_SET_UPS = 200, SAMPLED_SET_UPS = 120 };

typedef struct keyed_row {
    uint64_t key;
    size_t row;
} keyed_row;

static int by_key(const void *left, const void *right)
{
    const keyed_row *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->row > b->row) - (a->row < b->row);
}

static uint64_t add_bytes(uint64_t key, const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof key) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        key = gp_mix(key + word + 1);
    }
    return key;
}

/* A value's origin counts too, since it decides whether a parameter replaces the value. */
static uint64_t set_up_key(const gp_system *system, const gp_fit_row *row)
{
    const gp_settings *settings = &system->settings;
    const int use[] = {(int)row->metric, row->must_match, row->weight > 0};
    uint64_t key = add_bytes(0, use, sizeof use);
    key = add_bytes(key, settings->number, sizeof settings->number);
    key = add_bytes(key, settings->origin, sizeof settings->origin);
    key = add_bytes(key, settings->names, sizeof settings->names);
    return add_bytes(key, settings->cable_m, sizeof settings->cable_m);
}

/* Rows of one kind depend on much the same parameters. */
static uint64_t kind_key(const gp_system *system, const gp_fit_row *row)
{
    const gp_workload *work = &system->work;
    const int kind[] = {(int)(work->benchmark - gp_benchmarks),
                        (int)row->metric,
                        row->must_match,
                        (int)gp_bounds_of(system).tightest,
                        work->bidirectional,
                        work->uses_events,
                        (int)system->link.speed,
                        gp_cable_loses(&system->loss),
                        (int)gp_buffer_place_of(&system->nodes[GP_NEAR].buffer),
                        (int)gp_buffer_place_of(&system->nodes[GP_PEER].buffer),
                        ilogb(1 + system->settings.number[GP_SET_CABLE])};
    return add_bytes(0, kind, sizeof kind);
}

/* Lists the rows that repeat no other, sorted by their keys. */
static gp_status sort_rows(const gp_fit_state *state,
                           uint64_t (*key_of)(const gp_system *, const gp_fit_row *),
                           keyed_row *rows, size_t *count, gp_error *error)
{
    double values[GP_FIT_MOST_PARAMETERS];
    gp_fit_values_at(state, state->z_score, values);
    for (size_t row = 0; row < state->row_count; row++) {
        if (state->rows[row].repeats)
            continue;
        gp_system system;
        GP_TRY(gp_fit_make_system(state, row, values, &system, error));
        rows[(*count)++] = (keyed_row){key_of(&system, &state->problem->rows[row]), row};
    }
    qsort(rows, *count, sizeof *rows, by_key);
    return GP_OK;
}

static size_t count_alike(const keyed_row *rows, size_t first, size_t count)
{
    size_t end = first + 1;
    while (end < count && rows[end].key == rows[first].key)
        end++;
    return end - first;
}

gp_status gp_fit_find_repeats(gp_fit_state *state, gp_error *error)
{
    size_t count = 0;
    keyed_row *rows = calloc(state->row_count, sizeof *rows);
    const gp_status status =
        rows ? sort_rows(state, set_up_key, rows, &count, error) : GP_NO_MEMORY(error);
    for (size_t i = 0, first = 0; status == GP_OK && i < count; i++) {
        first = rows[i].key == rows[first].key ? first : i;
        state->rows[rows[i].row].repeats = i == first ? 0 : rows[first].row + 1;
    }
    free(rows);
    return status;
}

/* The most of each kind that the sample has room for; a rare kind is then taken whole. */
static size_t quota_of_kind(const keyed_row *rows, size_t count)
{
    for (size_t quota = 1;; quota++) {
        size_t taken = 0;
        for (size_t first = 0, alike; first < count; first += alike) {
            alike = count_alike(rows, first, count);
            taken += alike < quota ? alike : quota;
        }
        if (taken >= SAMPLED_SET_UPS)
            return quota;
    }
}

/* Steps of the golden ratio spread evenly, and fall in with no sweep's period. */
static void mark_sample(const keyed_row *rows, size_t count, double *stands_for)
{
    const double golden = (sqrt(5) - 1) / 2;
    const size_t quota = count > MOST_SEARCHED_SET_UPS ? quota_of_kind(rows, count) : count;
    for (size_t first = 0, alike; first < count; first += alike) {
        alike = count_alike(rows, first, count);
        for (size_t i = 0; i < alike && i < quota; i++) {
            size_t place = alike <= quota
                               ? i
                               : (size_t)(fmod((double)(first + i) * golden, 1) * (double)alike);
            while (stands_for[rows[first + place].row] > 0)
                place = (place + 1) % alike;
            stands_for[rows[first + place].row] = fmax(1, (double)alike / (double)quota);
        }
    }
}

gp_status gp_fit_choose_sample(const gp_fit_state *state, gp_fit_choice *chosen, size_t *count,
                               gp_error *error)
{
    size_t set_ups = 0;
    keyed_row *rows = calloc(state->row_count, sizeof *rows);
    double *stands_for = calloc(state->row_count, sizeof *stands_for);
    const gp_status status = rows && stands_for ? sort_rows(state, kind_key, rows, &set_ups, error)
                                                : GP_NO_MEMORY(error);
    if (status == GP_OK)
        mark_sample(rows, set_ups, stands_for);
    for (size_t row = 0; status == GP_OK && row < state->row_count; row++) {
        const size_t first = gp_fit_original_of(state, row);
        if (stands_for[first] > 0)
            chosen[(*count)++] = (gp_fit_choice){row, stands_for[first]};
    }
    free(stands_for);
    free(rows);
    return status;
}

static void borrow_row(gp_fit_state *state, size_t row, const gp_fit_state *sample, size_t lender)
{
    for (size_t i = 0; i < state->parameter_count; i++)
        *gp_fit_sensitivity_at(state, row, i) =
            (gp_fit_sensitivity){gp_fit_sensitivity_at(sample, lender, i)->slope, state->z_score[i],
                                 .is_unrelated = false};
    state->rows[row].has_slopes = true;
    state->rows[row].log_value_at_slopes = state->log_values[row];
}

/* Among rows of one kind, the lender is the one with the nearest prediction. */
static void borrow_within_kind(gp_fit_state *state, const keyed_row *rows, size_t count,
                               const gp_fit_state *sample, const size_t *place_in_sample)
{
    for (const keyed_row *own = rows; own < rows + count; own++) {
        double nearest = INFINITY;
        for (const keyed_row *other = rows; other < rows + count; other++) {
            const double distance =
                fabs(state->log_values[other->row] - state->log_values[own->row]);
            if (place_in_sample[other->row] && (distance < nearest || other == own)) {
                nearest = distance;
                borrow_row(state, own->row, sample, place_in_sample[other->row] - 1);
            }
        }
    }
}

gp_status gp_fit_borrow_slopes(gp_fit_state *state, const gp_fit_state *sample,
                               const gp_fit_choice *chosen, gp_error *error)
{
    size_t count = 0;
    keyed_row *rows = calloc(state->row_count, sizeof *rows);
    size_t *place_in_sample = calloc(state->row_count, sizeof *place_in_sample); /* from 1 */
    const gp_status status = rows && place_in_sample
                                 ? sort_rows(state, kind_key, rows, &count, error)
                                 : GP_NO_MEMORY(error);
    for (size_t i = 0; status == GP_OK && i < sample->row_count; i++)
        place_in_sample[chosen[i].row] = i + 1;
    for (size_t first = 0, alike; status == GP_OK && first < count; first += alike) {
        alike = count_alike(rows, first, count);
        borrow_within_kind(state, &rows[first], alike, sample, place_in_sample);
    }
    free(place_in_sample);
    free(rows);
    return status;
}
