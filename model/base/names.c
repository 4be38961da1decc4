#include "model/base/names.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

enum { FOLDED_BYTES = 64 };

static size_t fold(const char *name, char folded[FOLDED_BYTES])
{
    size_t length = 0;
    for (; *name && length < FOLDED_BYTES - 1; name++)
        if (!strchr(" -_", *name))
            folded[length++] = (char)tolower((unsigned char)*name);
    folded[length] = '\0';
    return length;
}

static inline const char *skip_joiners(const char *name)
{
    while (*name == ' ' || *name == '-' || *name == '_')
        name++;
    return name;
}

static inline int lowered(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool gp_starts_with_name(const char *list, const char *name, char separator)
{
    for (;; list++, name++) {
        list = skip_joiners(list);
        name = skip_joiners(name);
        if (!*name)
            return !*list || *list == separator;
        if (lowered(*list) != lowered(*name) || *list == separator)
            return false;
    }
}

bool gp_same_name(const char *a, const char *b)
{
    const int first_a = lowered(*a), first_b = lowered(*b);
    if (first_a != first_b && first_a >= 'a' && first_b >= 'a') /* as with most that are tried */
        return false;
    return gp_starts_with_name(a, b, '\0');
}

const char *gp_find_text(const char *text, const char *phrase)
{
    const char firsts[] = {(char)lowered(*phrase), (char)toupper((unsigned char)*phrase), '\0'};
    const size_t length = strlen(phrase);
    while ((text = strpbrk(text, firsts)) && strncasecmp(text, phrase, length) != 0)
        text++;
    return text;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edit distance, in which swapping two neighbours counts once. */
static size_t count_edits(const char *typed, const char *candidate)
{
    char a[FOLDED_BYTES], b[FOLDED_BYTES];
    const size_t rows = fold(typed, a), columns = fold(candidate, b);
    size_t edits[FOLDED_BYTES][FOLDED_BYTES];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            edits[i][j] = least(least(edits[i - 1][j], edits[i][j - 1]) + 1,
                                edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                edits[i][j] = least(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[rows][columns];
}

/* How far two names start alike, which settles a tie: connectx-5-ex is a connectx-5. */
static size_t count_shared(const char *typed, const char *candidate)
{
    size_t count = 0;
    while (typed[count] &&
           tolower((unsigned char)typed[count]) == tolower((unsigned char)candidate[count]))
        count++;
    return count;
}

gp_nearest gp_nearest_start(const char *typed)
{
    return (gp_nearest){.typed = typed, .edits = SIZE_MAX};
}

void gp_nearest_offer(gp_nearest *nearest, const char *candidate)
{
    const size_t edits = count_edits(nearest->typed, candidate);
    const size_t shared = count_shared(nearest->typed, candidate);
    if (edits < nearest->edits ||
        (edits == nearest->edits && shared > count_shared(nearest->typed, nearest->name))) {
        nearest->name = candidate;
        nearest->edits = edits;
    }
}

bool gp_nearest_is_slip(const gp_nearest *nearest)
{
    return nearest->name && nearest->edits <= (strlen(nearest->name) > 5 ? 2U : 1U);
}

char *gp_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}
