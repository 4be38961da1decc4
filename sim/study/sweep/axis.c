#include "sim/study/sweep/axis.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"
#include "model/base/names.h"

/* A range that says no more has every whole number if there are few, and is logarithmic if wide. */
enum { FEW_WHOLE_NUMBERS = 16, WIDE_RATIO = 50, USUAL_LINEAR_COUNT = 11, FIGURES = 6 };
#define SLACK 1e-9

typedef enum spacing { UNSTATED, LINEAR, LOGARITHMIC } spacing;

typedef struct range {
    double from, to;
    spacing spacing;
    double count; /* or 0 */
    double step;  /* a difference or a factor, by the spacing; or 0 */
} range;

bool gp_sweep_axis_is_numeric(const gp_sweep_axis *axis)
{
    const gp_setting_kind kind = gp_setting_describe(axis->setting)->kind;
    return kind == GP_KIND_QUANTITY || kind == GP_KIND_POWER_OF_TWO || kind == GP_KIND_LENGTHS ||
           kind == GP_KIND_LINK_OR_RATE;
}

void gp_sweep_axis_free(gp_sweep_axis *axis)
{
    free(axis->values);
    *axis = (gp_sweep_axis){0};
}

static gp_status read_value(gp_setting setting, const char *text, gp_sweep_value *value,
                            gp_error *error)
{
    gp_settings settings = {0};
    GP_TRY(gp_settings_parse(&settings, setting, text, GP_FROM_FLAG, error));
    value->number = settings.number[setting];
    snprintf(value->text, sizeof value->text, "%s", gp_settings_text(&settings, setting).text);
    return GP_OK;
}

static gp_status add_text(gp_sweep_axis *axis, const char *text, gp_error *error)
{
    if (axis->count == GP_MAX_AXIS_VALUES)
        return GP_REFUSE(error, "a setting takes at most %d values", GP_MAX_AXIS_VALUES);
    GP_TRY(GP_ARRAY_GROW(axis->values, axis->count, axis->capacity, error));
    GP_TRY(read_value(axis->setting, text, &axis->values[axis->count], error));
    axis->count++;
    return GP_OK;
}

static bool is_whole(const gp_setting_row *row)
{
    return row->dimension == GP_WHOLE || row->dimension == GP_BYTES;
}

/* Rounds to what the setting takes, and drops a value that rounding made a repeat. */
static gp_status add_number(gp_sweep_axis *axis, double number, gp_error *error)
{
    const gp_setting_row *row = gp_setting_describe(axis->setting);
    if (row->kind == GP_KIND_POWER_OF_TWO)
        number = exp2(round(log2(number)));
    else if (is_whole(row))
        number = round(number);
    GP_TRY(add_text(axis, gp_quantity_exact(number, row->dimension).text, error));
    const gp_sweep_value *last = &axis->values[axis->count - 1];
    if (axis->count > 1 && last[-1].number == last->number)
        axis->count--;
    return GP_OK;
}

/* 1m..10km gives 1, 2, 5, 10 and so on between its ends. */
static gp_status add_round_numbers(gp_sweep_axis *axis, const range *span, gp_error *error)
{
    static const double MULTIPLES[] = {1, 2, 5};
    const double low = fmin(span->from, span->to), high = fmax(span->from, span->to);
    const int first = (int)floor(log10(low)), count = 3 * ((int)ceil(log10(high)) - first + 1);
    GP_TRY(add_number(axis, span->from, error));
    for (int i = 0; i < count; i++) {
        const int place = span->from < span->to ? i : count - 1 - i;
        const int power = first + place / 3;
        const double number = MULTIPLES[place % 3] * pow(10, power);
        if (number > low * (1 + SLACK) && number < high * (1 - SLACK))
            GP_TRY(add_number(axis, number, error));
    }
    return add_number(axis, span->to, error);
}

static gp_status add_spaced(gp_sweep_axis *axis, const range *span, gp_error *error)
{
    const bool is_log = span->spacing == LOGARITHMIC;
    const double width = is_log ? log(span->to / span->from) : span->to - span->from;
    const double step = span->count ? width / (span->count - 1)
                                    : copysign(is_log ? log(span->step) : span->step, width);
    const double steps = width == 0 ? 0 : floor(width / step + SLACK);
    if (steps >= GP_MAX_AXIS_VALUES)
        return GP_REFUSE(error, "that is %.3g values; a setting takes at most %d", steps + 1,
                         GP_MAX_AXIS_VALUES);
    const bool is_tidied = is_log && !is_whole(gp_setting_describe(axis->setting));
    for (size_t i = 0; i <= (size_t)steps; i++) {
        const double offset = (double)i * step;
        double number = is_log ? span->from * exp(offset) : span->from + offset;
        if (fabs(offset - width) <= SLACK * fabs(width))
            number = span->to;
        else if (is_tidied && i > 0)
            number = gp_round_to_figures(number, FIGURES);
        GP_TRY(add_number(axis, number, error));
    }
    return GP_OK;
}

static gp_status add_range(gp_sweep_axis *axis, range span, gp_error *error)
{
    const gp_setting_row *row = gp_setting_describe(axis->setting);
    const double low = fmin(span.from, span.to), high = fmax(span.from, span.to);
    const bool has_few = row->dimension == GP_WHOLE && high - low < FEW_WHOLE_NUMBERS;
    if (span.spacing == UNSTATED) {
        const bool doubles = is_whole(row) && !has_few && high >= 2 * low && !span.count;
        const bool is_wide = high >= WIDE_RATIO * low || row->kind == GP_KIND_POWER_OF_TWO;
        span.spacing = low > 0 && (doubles || is_wide) ? LOGARITHMIC : LINEAR;
    }
    if (span.spacing == LOGARITHMIC && low <= 0)
        return GP_REFUSE(error, "a logarithmic range cannot reach 0");
    if (span.count || span.step)
        return add_spaced(axis, &span, error);
    if (span.spacing == LOGARITHMIC && !is_whole(row))
        return add_round_numbers(axis, &span, error);
    if (span.spacing == LOGARITHMIC)
        span.step = 2;
    else
        span.count = has_few ? FEW_WHOLE_NUMBERS : USUAL_LINEAR_COUNT;
    GP_TRY(add_spaced(axis, &span, error));
    return add_number(axis, span.to, error);
}

static gp_status read_spacing(const char *word, gp_dimension dimension, range *span,
                              gp_error *error)
{
    spacing stated = span->spacing;
    const bool had_amount = span->count || span->step;
    bool is_amount = true, is_valid = true;
    if (gp_same_name(word, "log") || gp_same_name(word, "lin") || gp_same_name(word, "linear")) {
        stated = gp_same_name(word, "log") ? LOGARITHMIC : LINEAR;
        is_amount = false;
    } else if (*word == '+') {
        stated = LINEAR;
        GP_TRY(gp_quantity_parse(word + 1, dimension, &span->step, error));
        is_valid = span->step > 0;
    } else if (*word && strchr("xX*", *word)) {
        stated = LOGARITHMIC;
        GP_TRY(gp_quantity_parse(word + 1, GP_NUMBER, &span->step, error));
        is_valid = span->step > 1;
    } else {
        is_valid =
            gp_quantity_parse(word, GP_WHOLE, &span->count, NULL) == GP_OK && span->count > 1;
    }
    if (!is_valid)
        return GP_REFUSE(error,
                         "after a range, ':%.40s' is none of :COUNT (2 or more), :+STEP (above 0), "
                         ":xFACTOR (above 1), :lin and :log",
                         word);
    if ((is_amount && had_amount) || (span->spacing != UNSTATED && stated != span->spacing))
        return GP_REFUSE(error, "':%.40s' contradicts what comes before it", word);
    span->spacing = stated;
    return GP_OK;
}

static gp_status add_item(gp_sweep_axis *axis, char *item, gp_error *error)
{
    char *dots = strstr(item, "..");
    if (!dots)
        return add_text(axis, item, error);
    if (!gp_sweep_axis_is_numeric(axis))
        return GP_REFUSE(error, "%s has no ranges; list its values, with commas",
                         gp_setting_name(axis->setting).text);
    char *rest = dots + strspn(dots, ".");
    *dots = '\0';
    gp_sweep_value from, to;
    GP_TRY(read_value(axis->setting, item, &from, error));
    GP_TRY(read_value(axis->setting, strsep(&rest, ":"), &to, error));
    range span = {.from = from.number, .to = to.number};
    for (char *word; (word = strsep(&rest, ":"));)
        GP_TRY(read_spacing(gp_trim(word), gp_setting_describe(axis->setting)->dimension, &span,
                            error));
    return add_range(axis, span, error);
}

/* A bare length is metres, but whoever writes 1,5km or 1..10km may well mean kilometres. */
static bool leaves_unit_open(const char *list)
{
    const char *kilometres = strcasestr(list, "km");
    if (!kilometres)
        return false;
    for (const char *at = list; *at; at += *at != '\0') {
        const size_t digits = strspn(at, "0123456789");
        const bool is_count = at > list && strchr(":xX*", at[-1]);
        const bool is_zero = strspn(at, "0") == digits && (at == list || strchr(", ", at[-1]));
        at += digits;
        if (digits && !is_count && (*at == ',' || (!is_zero && strncmp(at, "..", 2) == 0)))
            return true;
    }
    return false;
}

static gp_status read_axis(char *list, gp_sweep_axis *axis, gp_error *error)
{
    char *name = strsep(&list, "=");
    if (!list)
        return GP_REFUSE(error, "write NAME=VALUES, as in vls=1,2,4,8 or cable=1m..10km");
    GP_TRY(gp_setting_find(gp_trim(name), &axis->setting, error));
    if (axis->setting == GP_SET_CABLE && leaves_unit_open(list))
        return GP_REFUSE(error, "give every length its unit, and a point for decimals: 1m,1.5km");
    for (char *item; (item = strsep(&list, ",;"));)
        GP_TRY(add_item(axis, item, error));
    return GP_OK;
}

gp_status gp_sweep_axis_parse(const char *text, gp_sweep_axis *axis, gp_error *error)
{
    *axis = (gp_sweep_axis){0};
    char *copy = strdup(text);
    const gp_status status = copy ? read_axis(copy, axis, error) : GP_NO_MEMORY(error);
    free(copy);
    if (status != GP_OK)
        gp_sweep_axis_free(axis);
    return status;
}
