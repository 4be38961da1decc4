/* Undoing what terminals, mailers and web pages do to a line. No step makes it longer. */
#ifndef GP_MODEL_TEXT_TIDY_H
#define GP_MODEL_TEXT_TIDY_H

#include <stddef.h>

/* Drops escapes, control characters and invisible ones, and makes odd spaces plain, in place. The
 * `length` bytes may hold NULs; the result ends with one, for which there must be room. */
void gp_tidy_characters(char *line, size_t length);

/* What follows "> > ". */
const char *gp_tidy_skip_quoting(const char *line);

/* Makes full-width brackets plain, in place. */
void gp_tidy_brackets(char *text);

/* Restores, in place, the tabs that syslog writes as "#011". */
void gp_tidy_syslog_tabs(char *line);

/* Copies the words of a line with one space between them, without Markdown bold or HTML marks. */
void gp_tidy_words(const char *line, char *words);

#endif
