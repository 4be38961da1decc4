#include "calibrate/import/table/number_style.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* Several times what any port carries. */
#define MOST_BPS 1e13
#define MOST_MESSAGES_HZ 1e10

typedef struct figure {
    size_t length;
    char mark;    /* the last point or comma, or 0 */
    char decimal; /* the decimal mark of a table that writes this; 0 if it could be either */
} figure;

static char other_mark(char mark)
{
    return mark == '.' ? ',' : '.';
}

/* What "97.531 Gb/s" would be with its mark left out, no network reaches. */
static bool is_too_large_if_grouped(const char *text, const char *unit)
{
    const double number = 1000 * (double)strtol(text, NULL, 10);
    const gp_text name = gp_text_of("%.*s", (int)strcspn(unit, " &"), unit);
    return number * gp_unit_scale(name.text, GP_BIT_RATE) > MOST_BPS ||
           number * gp_unit_scale(name.text, GP_FREQUENCY) > MOST_MESSAGES_HZ;
}

/* `text` starts with a digit. */
static figure figure_at(const char *text, gp_figure_kind kind)
{
    const size_t lead = strspn(text, DIGITS);
    const char *end = text + lead;
    size_t marks = 0, places = 0;
    figure read = {0};
    bool is_grouped = lead <= 3 && *text != '0', repeats = false;
    while (*end && strchr(".,' ", *end) && isdigit((unsigned char)end[1])) {
        is_grouped &= !marks++ || places == 3;
        repeats = *end == read.mark;
        read.mark = (char)(strchr(".,", *end) ? *end : 0);
        places = strspn(end + 1, DIGITS);
        end += 1 + places;
    }
    read.length = (size_t)(end - text);
    const char *unit = end + strspn(end, " ");
    const bool has_exponent = tolower((unsigned char)*end) == 'e';
    if (!read.mark || (marks > 1 && !is_grouped) || (repeats && places != 3))
        return (figure){.length = read.length}; /* a malformed one is for the parser to refuse */
    const bool must_be_whole =
        kind == GP_WHOLE_FIGURES && (!*unit || gp_unit_scale(unit, GP_BYTES) == 1);
    if (!repeats && (marks > 1 || !is_grouped || places != 3 || has_exponent ||
                     is_too_large_if_grouped(text, unit)))
        read.decimal = read.mark;
    else if (repeats || (must_be_whole && strncmp(end - 3, "000", 3) != 0))
        read.decimal = other_mark(read.mark);
    return read;
}

void gp_number_style_note(gp_number_style *style, const char *text, gp_figure_kind kind,
                          size_t line)
{
    while (*(text += strcspn(text, DIGITS))) {
        const figure read = figure_at(text, kind);
        const bool may_be_list = kind == GP_LISTED_FIGURES && style->separator == ',';
        if (read.decimal == '.' && !style->point_line)
            style->point_line = line;
        if (read.decimal == ',' && !style->comma_line && !may_be_list)
            style->comma_line = line;
        text += read.length;
    }
}

static gp_status settle(const gp_number_style *style, const char *text, gp_figure_kind kind,
                        figure *read, gp_error *error)
{
    const int length = (int)read->length, lead = length - 4;
    if (style->point_line && style->comma_line)
        return GP_REFUSE(
            error,
            "in '%.*s' the mark could be for decimals or thousands, as line %zu "
            "has a decimal point and line %zu a decimal comma; write all numbers alike",
            length, text, style->point_line, style->comma_line);
    if (style->point_line || style->comma_line)
        read->decimal = style->comma_line ? ',' : '.';
    /* Where commas part the cells, as in goodput's own tables, points mark decimals. */
    else if (style->separator == ',' && (read->mark == '.' || kind == GP_WHOLE_FIGURES))
        read->decimal = '.';
    else
        return GP_REFUSE(error,
                         "in '%.*s' the mark could be for decimals or thousands, and no other "
                         "number of the table shows which; write %.*s%.3s or %.*s0",
                         length, text, lead, text, text + lead + 1, length, text);
    return GP_OK;
}

gp_status gp_number_style_apply(const gp_number_style *style, char *text, gp_figure_kind kind,
                                gp_error *error)
{
    char *kept = text;
    while (*text) {
        figure read = isdigit((unsigned char)*text) ? figure_at(text, kind) : (figure){.length = 1};
        if (read.mark && !read.decimal)
            GP_TRY(settle(style, text, kind, &read, error));
        if (kind == GP_LISTED_FIGURES && read.decimal == ',' && !style->comma_line)
            read.mark = 0; /* "5,200m" may be two lengths */
        for (const char *end = text + read.length; text != end; text++) {
            if (!read.mark || isdigit((unsigned char)*text))
                *kept++ = *text;
            else if (*text == read.decimal)
                *kept++ = '.';
        }
    }
    *kept = '\0';
    return GP_OK;
}
