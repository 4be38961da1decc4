/* Picking numbers and words out of a tool's lines. Letter case is free throughout. */
#ifndef GP_CALIBRATE_IMPORT_TEXT_SCAN_H
#define GP_CALIBRATE_IMPORT_TEXT_SCAN_H

#include <stdbool.h>

#include "model/settings/settings.h"

typedef struct gp_word {
    char text[GP_NAME_BYTES];
} gp_word;

/* The first `length` bytes of `text`, or as many as there are or as fit. */
gp_word gp_word_of(const char *text, size_t length);

/* What follows the first space, or the end. */
const char *gp_next_word(const char *text);

/* How many letters, digits and `marks` the text starts with. */
size_t gp_name_length(const char *text, const char *marks);

/* Matches the start of `text`, and returns what follows, or NULL. In the pattern a space matches
 * one or none; %n reads a number and %x a hexadecimal one into a double, and %w a gp_word up to a
 * space or the pattern's next character; and a final $ is the end. A NULL output is skipped, and a
 * NULL text matches nothing. Outputs may be written even if the whole does not match. */
const char *gp_scan(const char *text, const char *pattern, ...);

/* The same from the start of any word. */
const char *gp_scan_within(const char *text, const char *pattern, ...);

/* Whether `text` starts with, or holds, one of the phrases of a list that ends with NULL. */
bool gp_starts_with_any(const char *text, const char *const *phrases);
bool gp_holds_any(const char *text, const char *const *phrases);

/* Whether `word` is one of those that spaces part in `words`, in the same letter case. */
bool gp_lists_word(const char *words, const char *word);

/* Reads the next `key: value` of a line that may hold several, and moves past it. Quotes, braces
 * and commas are passed over, so it serves JSON, and the near-JSON of perftest before 24.01. */
bool gp_scan_pair(const char **text, gp_word *key, gp_word *value);

/* Whether a word is the name of the host that it is typed on. */
bool gp_is_localhost(const char *name);

#endif
