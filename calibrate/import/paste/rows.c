#include "calibrate/import/paste/rows.h"

#include <string.h>

/* Every one of these tools prints its results to at least two places. */
enum { USUAL_DECIMALS = 2 };

/* perftest divides by a peak time of zero where the clock is coarse, and prints what comes out. */
static const char *skip_non_number(const char *text)
{
    text += *text == '-';
    const char *end = gp_scan(text, "inf");
    end = end ? end : gp_scan(text, "nan");
    return end && strchr(" |", *end) ? end : NULL;
}

gp_numbers gp_numbers_of(const char *text)
{
    gp_numbers read = {0};
    while (*(text += strspn(text, " |")) && read.count < GP_MAX_ROW_NUMBERS) {
        const char *end = read.count ? skip_non_number(text) : NULL;
        if (end) { /* it counts as 0.00 */
            read.decimals[read.count++] = USUAL_DECIMALS;
            text = end;
            continue;
        }
        end = gp_scan(text, "%n", &read.values[read.count]);
        if (end && *end == '.' && !end[1]) /* cut at its point */
            end++;
        if (!end || (*end && *end != ' ' && *end != '|'))
            break;
        const size_t length = (size_t)(end - text);
        const char *point = memchr(text, '.', length), *comma = memrchr(text, ',', length);
        point = point || !comma || end - comma == 4 ? point : comma;
        read.decimals[read.count++] = point ? (size_t)(end - point) - 1 : 0;
        text = end;
    }
    read.has_tail = *text != '\0';
    return read;
}

static bool starts_row(const gp_rows *rows, const gp_numbers *line)
{
    for (size_t i = 0; i < rows->whole_columns && i < line->count; i++)
        if (line->decimals[i])
            return false;
    return true;
}

static bool has_result(const gp_rows *rows, const gp_numbers *row)
{
    return row->count > rows->result_column &&
           (row->decimals[rows->result_column] > 0 || (!row->has_tail && !rows->is_interrupted));
}

static void emit(gp_rows *rows, gp_reading *reading, const gp_numbers *row)
{
    if (rows->count && rows->is_interrupted && row->values[0] < rows->last.values[0]) {
        gp_reading_warn(reading, row->line,
                        "these rows have no header of their own, so they are left out");
        rows->has_ended = true;
        return;
    }
    rows->take_row(rows->context, reading, row);
    rows->last = *row;
    rows->count++;
    rows->is_interrupted = false;
}

/* Whether it has fewer numbers, or fewer places in its last, than a whole row would. */
static bool looks_cut(const gp_rows *rows, const gp_reading *reading, const gp_numbers *row)
{
    const size_t last = row->count - 1, places = row->decimals[last];
    if (row->has_tail)
        return false;
    if (rows->count && row->count != rows->last.count)
        return row->count < rows->last.count;
    if (rows->count)
        return places < rows->last.decimals[last] &&
               (last != rows->result_column || places < USUAL_DECIMALS);
    const bool may_go_on = !reading->line || reading->line->is_unfinished;
    return last == rows->result_column && places < (may_go_on ? USUAL_DECIMALS : 1);
}

void gp_rows_flush(gp_rows *rows, gp_reading *reading, bool has_closing_line)
{
    const gp_numbers row = rows->pending;
    rows->pending.count = 0;
    if (!row.count)
        return;
    if (has_result(rows, &row) && starts_row(rows, &row) &&
        (has_closing_line || !looks_cut(rows, reading, &row)))
        emit(rows, reading, &row);
    else if (!rows->is_interrupted || row.count > 1 || !reading->line)
        gp_reading_failed_run(reading, row.line,
                              "the row is cut off, so it is left out; whole rows are kept");
}

bool gp_rows_take(gp_rows *rows, gp_reading *reading, const char *text)
{
    gp_numbers line = gp_numbers_of(text), *row = &rows->pending;
    line.line = reading->line->number;
    const bool continues = row->count && line.count && !line.has_tail &&
                           row->count + line.count <= rows->columns &&
                           (row->count < rows->whole_columns || !starts_row(rows, &line));
    if (continues) {
        memcpy(row->values + row->count, line.values, line.count * sizeof *line.values);
        memcpy(row->decimals + row->count, line.decimals, line.count * sizeof *line.decimals);
        row->count += line.count;
    } else if (!rows->has_ended && line.count && starts_row(rows, &line) &&
               (!line.has_tail || has_result(rows, &line))) {
        gp_rows_flush(rows, reading, line.count > 1);
        *row = line;
    } else {
        gp_rows_flush(rows, reading, false);
        if (!rows->has_ended && line.count > 1 && starts_row(rows, &line))
            gp_reading_failed_run(reading, line.line,
                                  "the row's result is no number, so it is left out");
        rows->is_interrupted = true;
        return false;
    }
    /* A doubtful row waits: one that is followed by another was not cut off. */
    if (row->count >= rows->columns && !looks_cut(rows, reading, row))
        gp_rows_flush(rows, reading, true);
    return true;
}
