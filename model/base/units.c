#include "model/base/units.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "model/base/names.h"

#define KIB 1024.0
#define MIB (1024.0 * KIB)
#define GIB (1024.0 * MIB)
#define DIGITS "0123456789"

enum { MAX_QUANTITY_BYTES = 64, MAX_UNITS = 16 };

typedef struct dimension_row {
    const char *example;
    bool needs_unit;
    size_t printed; /* the first units, ascending, are the ones that we write */
    gp_unit units[MAX_UNITS];
} dimension_row;

/* clang-format off */
static const dimension_row DIMENSIONS[] = {
    [GP_NUMBER] = {"a number such as 2.5", false, 1, {{"", 1}, {":1", 1}}},
    [GP_WHOLE] = {"a whole number such as 16", false, 1, {{"", 1}}},
    [GP_BYTES] = {"a size such as 4096, 64KiB or 8MiB", false, 4,
        {{"B", 1}, {"KiB", KIB}, {"MiB", MIB}, {"GiB", GIB}, {"K", KIB}, {"M", MIB}, {"G", GIB},
         {"KB", KIB}, {"MB", MIB}, {"GB", GIB}, {"byte", 1}, {"bytes", 1}}},
    [GP_SECONDS] = {"a time such as 250ns, 1.1us or 5ms", true, 4,
        {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"ps", 1e-12}, {"\u00b5s", 1e-6},
         {"\u03bcs", 1e-6}, {"nsec", 1e-9}, {"usec", 1e-6}, {"msec", 1e-3}, {"sec", 1}}},
    [GP_METRES] = {"a length such as 3m, 200m or 10km", false, 2,
        {{"m", 1}, {"km", 1e3}, {"cm", 0.01}, {"ft", 0.3048}, {"metres", 1}, {"meters", 1},
         {"metre", 1}, {"meter", 1}, {"kilometres", 1e3}, {"kilometers", 1e3}, {"feet", 0.3048}}},
    [GP_BIT_RATE] = {"a rate such as 100Gb/s, 3.4GB/s or 1342MiB/s", true, 4,
        {{"b/s", 1}, {"kb/s", 1e3}, {"Mb/s", 1e6}, {"Gb/s", 1e9}}},
    [GP_FREQUENCY] = {"a message rate such as 7.4Mpps", true, 3,
        {{"pps", 1}, {"kpps", 1e3}, {"Mpps", 1e6}, {"/s", 1}, {"k/s", 1e3}, {"M/s", 1e6},
         {"/sec", 1}, {"k/sec", 1e3}, {"M/sec", 1e6}, {"Hz", 1}, {"kHz", 1e3}, {"MHz", 1e6}}},
    [GP_SHARE] = {"a share such as 0.01 or 1%", false, 1, {{"%", 0.01}}},
};
/* clang-format on */

gp_text gp_text_of(const char *format, ...)
{
    gp_text result;
    va_list arguments;
    va_start(arguments, format);
    if (strcmp(format, "%s") == 0) { /* the commonest, which needs no formatting */
        const char *text = va_arg(arguments, const char *);
        *(char *)mempcpy(result.text, text, strnlen(text, sizeof result.text - 1)) = '\0';
    } else {
        vsnprintf(result.text, sizeof result.text, format, arguments);
    }
    va_end(arguments);
    return result;
}

static bool take(const char **text, const char *word)
{
    const size_t length = strlen(word);
    if (strncasecmp(*text, word, length) != 0)
        return false;
    *text += length;
    return true;
}

/* A prefix, bits or bytes, and "per second", each in its several spellings. */
static double rate_scale(const char *name)
{
    static const char PREFIXES[] = "kmgt";
    double scale = 1;
    const char *prefix = *name ? strchr(PREFIXES, tolower((unsigned char)*name)) : NULL;
    if (prefix) {
        name++;
        if (!*name) /* "100G" */
            return pow(1000, (double)(prefix - PREFIXES + 1));
        scale = pow(take(&name, "i") ? 1024 : 1000, (double)(prefix - PREFIXES + 1));
    }
    if (take(&name, "bytes") || take(&name, "byte"))
        scale *= 8;
    else if (!take(&name, "bits") && !take(&name, "bit")) {
        if (*name != 'b' && *name != 'B')
            return 0;
        scale *= *name++ == 'B' ? 8 : 1;
    }
    (void)(take(&name, "/sec") || take(&name, "/s") || take(&name, "ps"));
    return *name ? 0 : scale;
}

double gp_unit_scale(const char *name, gp_dimension dimension)
{
    if (dimension == GP_BIT_RATE)
        return rate_scale(name);
    const size_t length = strlen(name);
    /* "64kb" would be bits; "64kib" is only ever a careless "KiB". */
    if (dimension == GP_BYTES && length > 0 && length < 3 && name[length - 1] == 'b')
        return 0;
    for (const gp_unit *known = DIMENSIONS[dimension].units; known->name; known++)
        if (strcasecmp(known->name, name) == 0)
            return known->scale;
    return 0;
}

/* Whether `digits` is 1 to 3 digits and then groups of three, each after `mark`. */
static bool is_grouped(const char *digits, size_t length, char mark)
{
    const size_t lead = strspn(digits, DIGITS);
    if (lead == 0 || lead > 3 || lead >= length || digits[0] == '0' || (length - lead) % 4 != 0)
        return false;
    for (size_t at = lead; at < length; at += 4)
        if (digits[at] != mark || strspn(digits + at + 1, DIGITS) != 3)
            return false;
    return true;
}

static void remove_all(char *text, char mark)
{
    char *kept = text;
    for (; *text; text++)
        if (*text != mark)
            *kept++ = *text;
    *kept = '\0';
}

/* Rewrites digits and separators in the C form. Returns false if they can be read two ways. */
static bool normalise_digits(char *digits, bool must_be_whole)
{
    const size_t length = strlen(digits);
    for (const char *mark = ",. '"; *mark; mark++) {
        const char *last = strrchr(digits, *mark);
        if (!last)
            continue;
        const size_t whole_length = (size_t)(last - digits) + 1 + strspn(last + 1, DIGITS);
        if (!is_grouped(digits, whole_length, *mark))
            continue;
        const bool could_be_decimal =
            strchr(",.", *mark) && whole_length == length && last == strchr(digits, *mark);
        if (could_be_decimal && *mark == '.')
            return !must_be_whole;
        if (could_be_decimal && !must_be_whole)
            return false;
        remove_all(digits, *mark);
        break;
    }
    char *comma = strchr(digits, ',');
    if (comma)
        *comma = '.';
    return true;
}

/* The parts of "-1,5e3 us". */
typedef struct written_quantity {
    double sign;
    char digits[MAX_QUANTITY_BYTES];
    char exponent[MAX_QUANTITY_BYTES];
    char unit[MAX_QUANTITY_BYTES];
} written_quantity;

static bool split_quantity(const char *text, written_quantity *parts)
{
    text += strspn(text, " \t");
    if (strlen(text) >= MAX_QUANTITY_BYTES)
        return false;
    *parts = (written_quantity){.sign = *text == '-' ? -1 : 1};
    text += *text == '-' || *text == '+';
    size_t length = strspn(text, DIGITS ".,' ");
    while (length > 0 && text[length - 1] == ' ')
        length--;
    memcpy(parts->digits, text, length);
    text += length;
    if (*text == 'e' || *text == 'E') {
        const size_t head = text[1] == '-' || text[1] == '+' ? 2 : 1;
        const size_t power = strspn(text + head, DIGITS);
        length = power ? head + power : 0;
        memcpy(parts->exponent, text, length);
        text += length;
    }
    memcpy(parts->unit, text, strlen(text));
    return strpbrk(parts->digits, DIGITS) != NULL;
}

gp_status gp_quantity_parse(const char *text, gp_dimension dimension, double *value,
                            gp_error *error)
{
    const dimension_row *row = &DIMENSIONS[dimension];
    written_quantity parts;
    if (!split_quantity(text, &parts))
        return GP_REFUSE(error, "'%.64s' is not %s", text, row->example);
    const char *unit_name = gp_trim(parts.unit);
    const double scale = *unit_name ? gp_unit_scale(unit_name, dimension) : 1;
    if (scale == 0)
        return GP_REFUSE(error, "unknown unit '%s' in '%s'; write %s", unit_name, text,
                         row->example);

    const bool whole = dimension == GP_WHOLE || dimension == GP_BYTES;
    if (!normalise_digits(parts.digits, whole && scale == 1 && !*parts.exponent))
        return GP_REFUSE(error,
                         "in '%s' the separator could mark decimals or thousands; write the "
                         "number without grouping, and with a point for decimals",
                         text);
    const gp_text plain = gp_text_of("%s%s", parts.digits, parts.exponent);
    char *end = NULL;
    const double number = parts.sign * strtod(plain.text, &end) * scale;
    if (*end || !isfinite(number) || (whole && scale == 1 && number != floor(number)))
        return GP_REFUSE(error, "'%s' is not %s", text, row->example);
    if (row->needs_unit && !*unit_name && number != 0)
        return GP_REFUSE(error, "'%s' needs a unit; write %s", text, row->example);
    *value = number == 0 ? 0 : whole ? round(number) : number;
    return GP_OK;
}

gp_unit gp_largest_unit(double value, gp_dimension dimension)
{
    const dimension_row *row = &DIMENSIONS[dimension];
    size_t chosen = row->printed - 1;
    while (chosen > 0 && fabs(value) < row->units[chosen].scale * 0.9995)
        chosen--;
    return row->units[chosen];
}

gp_text gp_quantity_exact(double value, gp_dimension dimension)
{
    gp_unit chosen = gp_largest_unit(value, dimension);
    while (dimension == GP_BYTES && chosen.scale > 1 && fmod(value, chosen.scale) != 0)
        chosen = gp_largest_unit(chosen.scale / KIB, GP_BYTES);
    if (dimension == GP_BYTES && (value <= 4096 || chosen.scale == 1))
        return gp_text_of("%.0f", value);
    if (dimension == GP_SHARE)
        return gp_text_of("%.10g", value);
    return gp_text_of("%.12g%s", value / chosen.scale, chosen.name);
}

double gp_round_to_figures(double value, int figures)
{
    return strtod(gp_text_of("%.*e", figures - 1, value).text, NULL);
}

gp_text gp_figures_text(double value, int figures)
{
    if (value == 0 || !isfinite(value))
        return gp_text_of("%g", value);
    const int decimals = figures - 1 - (int)floor(log10(fabs(value) * 1.0005));
    return gp_text_of("%.*f", decimals > 0 ? decimals : 0, value);
}

gp_text gp_quantity_text(double value, gp_dimension dimension)
{
    const gp_unit chosen = gp_largest_unit(value, dimension);
    const double scaled = value / chosen.scale;
    const char *space = *chosen.name && dimension != GP_SHARE ? " " : "";
    const bool measured =
        dimension == GP_SECONDS || dimension == GP_BIT_RATE || dimension == GP_FREQUENCY;
    if (!measured && fabs(scaled) < 1000)
        return gp_text_of("%.3g%s%s", scaled, space, chosen.name);
    return gp_text_of("%s%s%s", gp_figures_text(scaled, 3).text, space, chosen.name);
}

gp_text gp_rate_text(double rate_bps)
{
    return gp_quantity_text(rate_bps, GP_BIT_RATE);
}

gp_text gp_bytes_text(double bytes)
{
    return gp_quantity_text(bytes, GP_BYTES);
}

gp_text gp_time_text(double time_s)
{
    return gp_quantity_text(time_s, GP_SECONDS);
}

gp_text gp_length_text(double length_m)
{
    return gp_quantity_text(length_m, GP_METRES);
}
