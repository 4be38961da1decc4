#include "model/text/shell_word.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "model/text/utf8.h"

gp_quoted gp_shell_word(const char *text)
{
    gp_quoted word;
    const size_t room = sizeof word.text - sizeof "\\000'";
    /* Control characters, and bytes that are not UTF-8, need the $'…' form to survive on a page. */
    bool is_bare = *text && strlen(text) <= room, is_coded = !gp_is_utf8(text);
    for (const char *at = text; *at; at++) {
        is_bare &= isalnum((unsigned char)*at) || strchr("%+,-./:=@_", *at);
        is_coded |= iscntrl((unsigned char)*at) != 0;
    }
    char *end = stpcpy(word.text, is_bare ? "" : is_coded ? "$'" : "'");
    for (; *text && end <= word.text + room; text++) {
        if (is_coded && (!isprint((unsigned char)*text) || *text == '\\' || *text == '\''))
            end += snprintf(end, sizeof "\\000", "\\%03o", (unsigned char)*text);
        else if (*text == '\'')
            end = stpcpy(end, "'\\''");
        else
            *end++ = *text;
    }
    stpcpy(end, is_bare || *text ? "" : "'");
    return word;
}
