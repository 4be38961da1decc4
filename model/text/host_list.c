#include "model/text/host_list.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define SEPARATORS ", \t\r\n"

enum { MAX_DIGITS = 18 };

typedef struct expansion {
    gp_strings *names;
    char name[GP_MAX_HOST_NAME_BYTES];
    gp_error *error;
} expansion;

/* Reads "7" or "007-012". Returns what follows, or NULL. */
static const char *read_range(const char *text, long long *first, long long *last, int *width)
{
    const size_t digits = strspn(text, DIGITS);
    const char *upper = text[digits] == '-' ? text + digits + 1 : text;
    const size_t upper_digits = strspn(upper, DIGITS);
    if (!digits || !upper_digits || digits > MAX_DIGITS || upper_digits > MAX_DIGITS)
        return NULL;
    *first = strtoll(text, NULL, 10);
    *last = strtoll(upper, NULL, 10);
    *width = (int)digits;
    return *first <= *last ? upper + upper_digits : NULL;
}

/* Adds each name that is the first `used` bytes of `name`, and then one that `text` stands for.
 * Each bracket lengthens the name, which bounds the depth. */
static gp_status expand(expansion *state, size_t used, const char *text, const char *end)
{
    const char *open = memchr(text, '[', (size_t)(end - text));
    const size_t plain = (size_t)((open ? open : end) - text);
    if (used + plain + MAX_DIGITS >= sizeof state->name)
        return GP_REFUSE(state->error, "a name is too long");
    if (memchr(text, ']', plain))
        return GP_REFUSE(state->error, "a ']' closes nothing");
    memcpy(state->name + used, text, plain);
    used += plain;
    if (!open) {
        if (state->names->count >= GP_MAX_LISTED_HOSTS)
            return GP_REFUSE(state->error, "it has more than %d hosts", GP_MAX_LISTED_HOSTS);
        gp_string(state->names, "%.*s", (int)used, state->name);
        return state->names->has_failed ? GP_NO_MEMORY(state->error) : GP_OK;
    }
    const char *close = memchr(open, ']', (size_t)(end - open));
    for (const char *at = open; at != close;) {
        long long number, last;
        int width;
        at = close ? read_range(at + 1, &number, &last, &width) : NULL;
        if (!at || (*at != ',' && at != close))
            return GP_REFUSE(state->error, "write its numbers as in gpu[001-004,009]");
        for (; number <= last; number++) {
            const int digits =
                snprintf(state->name + used, MAX_DIGITS + 1, "%0*lld", width, number);
            GP_TRY(expand(state, used + (size_t)digits, close + 1, end));
        }
    }
    return GP_OK;
}

gp_status gp_host_list_expand(const char *list, gp_strings *names, gp_error *error)
{
    expansion state = {.names = names, .error = error};
    while (*(list += strspn(list, SEPARATORS))) {
        const char *end = list;
        while (*(end += strcspn(end, "[" SEPARATORS)) == '[')
            end += strcspn(end, "]");
        const gp_status status = expand(&state, 0, list, end);
        if (status != GP_OK) {
            gp_error_locate(error, "the host list '%.*s'", end - list > 60 ? 60 : (int)(end - list),
                            list);
            return status;
        }
        list = end;
    }
    return GP_OK;
}

typedef struct numbered {
    const char *name;
    int stem, digits; /* their lengths; a name that does not end with a number has no digits */
    long long number;
} numbered;

static numbered numbered_of(const char *name)
{
    const int length = (int)strlen(name);
    int digits = 0;
    while (digits < length && isdigit((unsigned char)name[length - digits - 1]))
        digits++;
    digits = digits > MAX_DIGITS ? 0 : digits;
    return (numbered){name, length - digits, digits, strtoll(name + length - digits, NULL, 10)};
}

static bool have_one_stem(numbered a, numbered b)
{
    return a.digits && b.digits && a.stem == b.stem && !strncmp(a.name, b.name, (size_t)a.stem);
}

/* Whether `next` is what a range from `first` has after `last`. */
static bool continues(numbered first, numbered last, numbered next)
{
    return have_one_stem(first, next) && next.number == last.number + 1 &&
           snprintf(NULL, 0, "%0*lld", first.digits, next.number) == next.digits;
}

/* Writes the ranges of the first names that have one stem, and returns how many names they are. */
static size_t write_ranges(FILE *stream, const char *const *names, size_t count)
{
    size_t i = 0;
    while (i < count && have_one_stem(numbered_of(*names), numbered_of(names[i]))) {
        const numbered first = numbered_of(names[i]);
        numbered last = first;
        fprintf(stream, "%s%s", i ? "," : "", first.name + first.stem);
        while (++i < count && continues(first, last, numbered_of(names[i])))
            last = numbered_of(names[i]);
        if (last.number != first.number)
            fprintf(stream, "-%s", last.name + last.stem);
    }
    return i;
}

char *gp_host_list_fold(const char *const *names, size_t count)
{
    char *list = NULL;
    size_t bytes;
    FILE *stream = open_memstream(&list, &bytes);
    if (!stream)
        return NULL;
    for (size_t i = 0; i < count;) {
        const numbered first = numbered_of(names[i]);
        fputs(i ? "," : "", stream);
        if (i + 1 == count || !have_one_stem(first, numbered_of(names[i + 1]))) {
            fputs(names[i++], stream);
            continue;
        }
        fprintf(stream, "%.*s[", first.stem, first.name);
        i += write_ranges(stream, names + i, count - i);
        fputc(']', stream);
    }
    const bool has_failed = ferror(stream);
    if (fclose(stream) == 0 && !has_failed)
        return list;
    free(list);
    return NULL;
}

int gp_host_name_compare(const char *a, const char *b)
{
    while (*a && *b) {
        const size_t digits = strspn(a, DIGITS), other_digits = strspn(b, DIGITS);
        if (digits && other_digits && digits != other_digits)
            return digits < other_digits ? -1 : 1;
        const size_t length = digits && other_digits ? digits : 1;
        const int order = memcmp(a, b, length);
        if (order)
            return order;
        a += length;
        b += length;
    }
    return (*a != '\0') - (*b != '\0');
}
