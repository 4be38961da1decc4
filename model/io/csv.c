#include "model/io/csv.h"

#include <csv.h>
#include <ctype.h>
#include <math.h>
#include <string.h>

/* Apostrophes are looked through, so that text which already has one comes back with it. */
static bool needs_guard(const char *text)
{
    text += strspn(text, "' ");
    return *text && strchr("=+-@\t\r", *text);
}

/* Semicolons and tabs too, as a spreadsheet may take them for separators. */
static bool needs_quotes(const char *text, size_t length)
{
    return length > 0 && (strpbrk(text, ",;\t\"\r\n") || strchr(" >#", text[0]) ||
                          isspace((unsigned char)text[length - 1]));
}

static void start_cell(gp_csv *csv)
{
    if (csv->row_started)
        fputc(',', csv->stream);
    csv->row_started = true;
}

static void write_cell(FILE *stream, const char *text)
{
    const size_t length = strlen(text);
    if (needs_quotes(text, length))
        csv_fwrite(stream, text, length);
    else
        fputs(text, stream);
}

void gp_csv_text(gp_csv *csv, const char *text)
{
    start_cell(csv);
    char *guarded = NULL;
    if (!needs_guard(text)) {
        write_cell(csv->stream, text);
    } else if (asprintf(&guarded, "'%s", text) >= 0) {
        write_cell(csv->stream, guarded);
        free(guarded);
    }
}

void gp_csv_number(gp_csv *csv, double number)
{
    start_cell(csv);
    if (isfinite(number))
        fprintf(csv->stream, "%.12g", number);
}

void gp_csv_end_row(gp_csv *csv)
{
    fputc('\n', csv->stream);
    csv->row_started = false;
}

const char *gp_csv_unguarded(const char *cell)
{
    return *cell == '\'' && needs_guard(cell) ? cell + 1 : cell;
}
