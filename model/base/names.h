/* Matching the names that people type. */
#ifndef GP_MODEL_BASE_NAMES_H
#define GP_MODEL_BASE_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* Equal but for letter case, spaces, hyphens and underscores: "ConnectX_5" is "connectx-5". */
bool gp_same_name(const char *a, const char *b);

/* As strcasestr, which takes longer to prepare than a line takes to search. `phrase` is not empty.
 */
const char *gp_find_text(const char *text, const char *phrase);

/* The same for the first item of a list. */
bool gp_starts_with_name(const char *list, const char *name, char separator);

/* Finds the valid name nearest to a mistyped one: start it, then offer each candidate. */
typedef struct gp_nearest {
    const char *typed;
    const char *name; /* NULL until one is offered */
    size_t edits;
} gp_nearest;

gp_nearest gp_nearest_start(const char *typed);
void gp_nearest_offer(gp_nearest *nearest, const char *candidate);

/* Whether the best candidate is close enough to be a slip of the hand. */
bool gp_nearest_is_slip(const gp_nearest *nearest);

/* Cuts white space from both ends, in place, and returns the start. */
char *gp_trim(char *text);

#endif
