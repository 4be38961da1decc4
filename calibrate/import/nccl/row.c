#include "calibrate/import/nccl/row.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GAPS " |"

/* A result is time, algbw, busbw and a check; -I adds four figures on its iterations. */
enum { MAX_FIELDS = 24, RESULT_FIELDS = 4, LONG_RESULT_FIELDS = 8 };

static const struct {
    const char *name;
    double bytes;
} TYPES[] = {{"float", 4},    {"half", 2},     {"bfloat16", 2}, {"double", 8},
             {"int8", 1},     {"uint8", 1},    {"int32", 4},    {"uint32", 4},
             {"int64", 8},    {"uint64", 8},   {"f8e4m3", 1},   {"f8e5m2", 1},
             {"fp8_e4m3", 1}, {"fp8_e5m2", 1}, {"char", 1},     {"int", 4}};

static const char *const OPERATIONS[] = {"none", "sum", "prod",   "max",
                                         "min",  "avg", "mulsum", NULL};

typedef struct fields {
    gp_word items[MAX_FIELDS + LONG_RESULT_FIELDS]; /* empty from `count` on */
    size_t count;
} fields;

static fields fields_of(const char *text)
{
    fields read = {0};
    while (*(text += strspn(text, GAPS)) && read.count < MAX_FIELDS) {
        read.items[read.count++] = gp_word_of(text, strcspn(text, GAPS));
        text += strcspn(text, GAPS);
    }
    return read;
}

static double type_bytes(const char *text)
{
    for (size_t i = 0; i < GP_COUNT(TYPES); i++)
        if (gp_scan(text, TYPES[i].name))
            return TYPES[i].bytes;
    return 0;
}

bool gp_nccl_headings_read(const char *text, gp_nccl_headings *headings)
{
    text += strspn(text, "#" GAPS);
    if (!gp_scan(text, "size") && !gp_scan(text, "bytes"))
        return false;
    const fields read = fields_of(text);
    if (!gp_scan(read.items[2].text, "type$") || !strcasestr(text, "algbw"))
        return false;
    *headings = (gp_nccl_headings){.exist = true,
                                   .has_operation = strcasestr(read.items[3].text, "op"),
                                   .counts_wrong = strcasestr(text, "wrong"),
                                   .has_cpu_time = strcasestr(text, "cputime")};
    return true;
}

bool gp_nccl_starts_row(const char *text)
{
    if (!isalpha((unsigned char)text[strspn(text, "0123456789," GAPS)])) /* other tools' rows */
        return false;
    for (int i = 0; text && i < 2; i++) {
        text = gp_scan(text + strspn(text, GAPS), "%n", NULL);
        text = text && *text && strchr(GAPS, *text) ? text : NULL;
    }
    return text && type_bytes(text + strspn(text, GAPS)) > 0;
}

bool gp_nccl_continues_row(const char *text)
{
    return !text[strspn(text, "0123456789.,:eE+-*NnAa/" GAPS)] &&
           (strpbrk(text, "0123456789") || strchr(text, '/'));
}

size_t gp_nccl_glued_length(const char *word)
{
    static const char *const FIXED[] = {"-1", "N/A", NULL};
    for (const char *const *known = FIXED; *known; known++)
        if (gp_scan(word, *known))
            return strlen(*known);
    for (const char *const *known = OPERATIONS; *known; known++)
        if (gp_scan(word, *known))
            return strlen(*known);
    if (isdigit((unsigned char)*word) && word[1] == 'e' && word[2] && strchr("+-", word[2]))
        return strnlen(word, strlen("5e-07"));
    if (isdigit((unsigned char)*word))
        return *word == '0' ? 1 : strspn(word, "0123456789");
    for (size_t i = 0; i < GP_COUNT(TYPES); i++)
        if (gp_scan(word, TYPES[i].name))
            return strlen(TYPES[i].name);
    return 0;
}

/* "12.34", "43557" or "1.2e+07". Three places are decimals here, even after a comma. */
static bool read_figure(gp_word word, gp_printed *figure)
{
    char *end, *point = strpbrk(word.text, ".,");
    if (point)
        *point = '.';
    const char *exponent = strpbrk(word.text, "eE");
    const double places = point ? (double)strspn(point + 1, "0123456789") : 0;
    figure->value = strtod(word.text, &end);
    figure->doubt = 0.5 * pow(10, (exponent ? strtod(exponent + 1, NULL) : 0) - places);
    return isdigit((unsigned char)*word.text) && (!*end || *end == '*') &&
           isfinite(figure->value) && isfinite(figure->doubt);
}

static bool has_decimals(const gp_word *word)
{
    return strpbrk(word->text, ".,") && !strpbrk(word->text, "eE");
}

static gp_printed scaled(gp_printed figure, double factor)
{
    return (gp_printed){figure.value * factor, figure.doubt * factor};
}

/* The size over the time is algbw. Early releases left a rank's own share out of that, which is
 * half at most, and the first printed milliseconds. */
static bool fits_time(double size_bytes, gp_printed time_s, gp_printed rate)
{
    const double most_bytes = (time_s.value + time_s.doubt) * (rate.value + rate.doubt) * 1e9,
                 least_bytes = (time_s.value - time_s.doubt) * (rate.value - rate.doubt) * 1e9;
    return least_bytes <= size_bytes * 1.001 && most_bytes >= size_bytes * 0.499;
}

/* The time as algbw gives it, where that is finer than a time of under four figures. */
static gp_printed finest_time(double size_bytes, gp_printed time_s, gp_printed rate,
                              bool is_cpu_time)
{
    const double share = time_s.doubt / time_s.value;
    const double implied_s = rate.value > 0 ? size_bytes / rate.value / 1e9 : 0;
    const gp_printed implied = {implied_s,
                                rate.value > 0 ? implied_s * rate.doubt / rate.value : 0};
    const bool is_finer = !(share <= 0.5e-3) && implied_s > 0 && implied.doubt < time_s.doubt &&
                          fabs(implied_s - time_s.value) <= time_s.doubt + implied.doubt;
    return is_cpu_time || is_finer ? implied : time_s;
}

static bool read_result(const gp_word *items, const gp_nccl_headings *headings, gp_nccl_row *row,
                        gp_nccl_result *result)
{
    gp_nccl_result read = {0};
    gp_printed time, check;
    if (!read_figure(items[0], &time) || !read_figure(items[1], &read.algorithm_gbyte_s) ||
        !read_figure(items[2], &read.bus_gbyte_s))
        return false;
    read.is_unchecked = gp_scan(items[3].text, "N/A");
    read.is_checked = read_figure(items[3], &check);
    if (!*items[3].text && read.bus_gbyte_s.doubt > 0.006) /* cut inside the figure */
        return false;
    const bool is_in_ms = time.doubt > 0.0004 && time.doubt < 0.0006;
    time = scaled(time, is_in_ms ? 1e-3 : 1e-6);
    if (row->size_bytes > 0 && !headings->has_cpu_time &&
        !fits_time(row->size_bytes, time, read.algorithm_gbyte_s))
        return false;
    read.time_s =
        finest_time(row->size_bytes, time, read.algorithm_gbyte_s, headings->has_cpu_time);
    /* Before 2022 the column was the largest rounding error, which is rarely zero. */
    const bool is_count = headings->counts_wrong || !strpbrk(items[3].text, "eE");
    row->is_wrong |= read.is_checked && check.value > 0 && (is_count || strchr(items[3].text, '*'));
    *result = read;
    return true;
}

bool gp_nccl_row_read(const char *text, const gp_nccl_headings *headings, gp_nccl_row *row)
{
    const fields read = fields_of(text);
    const gp_word *item = read.items + 3;
    double count = 0;
    *row = (gp_nccl_row){0};
    if (!gp_scan(read.items[0].text, "%n$", &row->size_bytes) ||
        !gp_scan(read.items[1].text, "%n$", &count))
        return false;
    const double counted_bytes = count * type_bytes(read.items[2].text);
    row->parts = counted_bytes > 0 ? round(row->size_bytes / counted_bytes) : 0;
    if (gp_starts_with_any(item->text, OPERATIONS))
        row->operation = gp_scan(item++->text, "none") ? GP_COPIES : GP_REDUCES;
    /* A root and a long time are both whole numbers, but only a root stands three before busbw. */
    row->has_root_column = *item->text == '-' || (!has_decimals(item) && has_decimals(item + 3));
    row->has_root = row->has_root_column && *item->text != '-';
    item += row->has_root_column;
    if (!read_result(item, headings, row, &row->first))
        return false;
    const bool is_long = *item[LONG_RESULT_FIELDS + RESULT_FIELDS - 1].text;
    read_result(item + (is_long ? LONG_RESULT_FIELDS : RESULT_FIELDS), headings, row,
                &row->in_place);
    return true;
}
