#include "calibrate/import/text/scan.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/names.h"

enum { MAX_DIGITS = 40 };

gp_word gp_word_of(const char *text, size_t length)
{
    gp_word word = {""};
    memcpy(word.text, text, strnlen(text, length < GP_NAME_BYTES ? length : GP_NAME_BYTES - 1));
    return word;
}

const char *gp_next_word(const char *text)
{
    text += strcspn(text, " ");
    return text + (*text == ' ');
}

static inline char lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static inline bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

size_t gp_name_length(const char *text, const char *marks)
{
    const char *end = text;
    while ((lower(*end) >= 'a' && lower(*end) <= 'z') || is_digit(*end) ||
           (*end && strchr(marks, *end)))
        end++;
    return (size_t)(end - text);
}

static bool starts_thousands(const char *text)
{
    return *text == ',' && strspn(text + 1, "0123456789") == 3;
}

/* qperf groups thousands with commas. No tool prints three decimals after one, so any other comma
 * between digits is a decimal comma. */
static const char *scan_number(const char *text, double *number)
{
    if (!is_digit(*text))
        return NULL;
    char digits[MAX_DIGITS + 1] = "";
    size_t count = 0;
    for (bool has_point = false; count < MAX_DIGITS; text++) {
        if (is_digit(*text)) {
            digits[count++] = *text;
        } else if (has_point || (*text != '.' && *text != ',') || !is_digit(text[1])) {
            break;
        } else if (!starts_thousands(text) || digits[0] == '0') {
            digits[count++] = '.';
            has_point = true;
        }
    }
    digits[count] = '\0';
    if (number)
        *number = strtod(digits, NULL);
    return count < MAX_DIGITS ? text : NULL;
}

static const char *scan_hexadecimal(const char *text, double *number)
{
    char *end = NULL;
    const unsigned long read = isxdigit((unsigned char)*text) ? strtoul(text, &end, 16) : 0;
    if (number)
        *number = (double)read;
    return end;
}

static const char *scan_word(const char *text, char stop, gp_word *word)
{
    size_t length = 0;
    while (text[length] && text[length] != ' ' && text[length] != stop && length < GP_NAME_BYTES)
        length++;
    if (word)
        *word = gp_word_of(text, length);
    return length > 0 && length < GP_NAME_BYTES ? text + length : NULL;
}

static const char *scan(const char *text, const char *pattern, va_list outputs)
{
    for (; text && *pattern; pattern++) {
        if (*pattern == ' ')
            text += *text == ' ';
        else if (*pattern == '$' && !pattern[1])
            text = *text ? NULL : text;
        else if (*pattern != '%')
            text = lower(*text) == lower(*pattern) ? text + 1 : NULL;
        else if (*++pattern == 'w')
            text = scan_word(text, pattern[1], va_arg(outputs, gp_word *));
        else
            text =
                (*pattern == 'n' ? scan_number : scan_hexadecimal)(text, va_arg(outputs, double *));
    }
    return text;
}

static inline bool may_match(const char *text, const char *pattern)
{
    return *pattern == '%' || lower(*text) == lower(*pattern);
}

const char *gp_scan(const char *text, const char *pattern, ...)
{
    if (!text || !may_match(text, pattern))
        return NULL;
    va_list outputs;
    va_start(outputs, pattern);
    const char *rest = scan(text, pattern, outputs);
    va_end(outputs);
    return rest;
}

const char *gp_scan_within(const char *text, const char *pattern, ...)
{
    const char firsts[] = {lower(*pattern), (char)toupper((unsigned char)*pattern), '\0'};
    for (const char *at = text; *(at += *pattern == '%' ? 0 : strcspn(at, firsts)); at++) {
        if (at != text && isalnum((unsigned char)at[-1]) && !ispunct((unsigned char)*at))
            continue;
        va_list outputs;
        va_start(outputs, pattern);
        const char *rest = scan(at, pattern, outputs);
        va_end(outputs);
        if (rest)
            return rest;
    }
    return NULL;
}

bool gp_starts_with_any(const char *text, const char *const *phrases)
{
    for (const char first = lower(*text); *phrases; phrases++)
        if (first == lower(**phrases) && strncasecmp(text, *phrases, strlen(*phrases)) == 0)
            return true;
    return false;
}

bool gp_holds_any(const char *text, const char *const *phrases)
{
    for (; *phrases; phrases++)
        if (gp_find_text(text, *phrases))
            return true;
    return false;
}

bool gp_lists_word(const char *words, const char *word)
{
    return strstr(gp_text_of(" %s ", words).text, gp_text_of(" %s ", word).text) != NULL;
}

bool gp_scan_pair(const char **text, gp_word *key, gp_word *value)
{
    const char *start = *text + strspn(*text, " \"{}[],"), *colon = strchr(start, ':');
    if (!colon)
        return false;
    size_t length = (size_t)(colon - start);
    while (length > 0 && strchr(" \"", start[length - 1]))
        length--;
    *key = gp_word_of(start, length);

    start = colon + 1 + (colon[1] == ' ');
    const bool is_quoted = *start == '"';
    length = strcspn(start + is_quoted, is_quoted ? "\"" : " ,{}[]");
    *value = gp_word_of(start + is_quoted, length);
    *text = start + is_quoted + length;
    if (!is_quoted && length > 0 && **text == '[') /* a unit, as in "4096[B]" */
        *text += strcspn(*text, "] ");
    return true;
}

bool gp_is_localhost(const char *name)
{
    return gp_scan(name, "localhost") || gp_scan(name, "127.%n.%n", NULL, NULL) ||
           strcmp(name, "::1") == 0;
}
