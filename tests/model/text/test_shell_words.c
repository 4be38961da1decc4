#include <string.h>

#include "model/text/shell_word.h"
#include "tests/check.h"

TEST(shell_words, are_quoted_only_as_they_need)
{
    CHECK_TEXT(gp_shell_word("--cable=5m,200m").text, "--cable=5m,200m");
    CHECK_TEXT(gp_shell_word("").text, "''");
    CHECK_TEXT(gp_shell_word("it's $HOME").text, "'it'\\''s $HOME'");
    CHECK_TEXT(gp_shell_word("a\n'b").text, "$'a\\012\\047b'");
    CHECK_TEXT(gp_shell_word("caf\u00e9").text, "'caf\u00e9'");
    CHECK_TEXT(gp_shell_word("caf\xe9").text, "$'caf\\351'");
}

TEST(shell_words, the_longest_path_is_whole_and_longer_text_cannot_be_run)
{
    static char text[5 * PATH_MAX];
    memset(text, '\n', PATH_MAX - 1);
    /* $' and ', around four bytes for each newline. */
    CHECK_EQUAL(strlen(gp_shell_word(text).text), 3 + 4 * (PATH_MAX - 1));
    memset(text, 'a', sizeof text - 1);
    const gp_quoted cut = gp_shell_word(text);
    CHECK_THAT(strrchr(cut.text, '\'') == cut.text, "the quote must open and not close");
}
