/* Writing users' text back into commands. */
#ifndef GP_MODEL_TEXT_SHELL_WORD_H
#define GP_MODEL_TEXT_SHELL_WORD_H

#include <limits.h>

/* Room for the longest path, should each of its bytes need four. */
typedef struct gp_quoted {
    char text[4 * PATH_MAX + 4];
} gp_quoted;

/* Anyone's text as one word of a shell's command, quoted only if it needs to be:
 * printf("gnuplot %s", gp_shell_word(path).text). Text too long for the room loses its end and its
 * closing quote, so that a shell refuses the command. */
gp_quoted gp_shell_word(const char *text);

#endif
