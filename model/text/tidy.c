#include "model/text/tidy.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "model/base/status.h"

enum { ESCAPE = 0x1b, DELETE = 0x7f };

typedef struct replacement {
    const char *mark;
    char plain; /* 0 for nothing */
} replacement;

static const replacement CHARACTERS[] = {
    {"\u00a0", ' '}, {"\u2002", ' '}, {"\u2003", ' '}, {"\u2007", ' '}, {"\u2009", ' '},
    {"\u202f", ' '}, {"\u3000", ' '}, {"\ufeff", 0},   {"\u200b", 0},   {"\u00ad", 0},
};

static const replacement MARKUP[] = {
    {"**", 0},       {"`", 0},        {"&nbsp;", ' '}, {"&gt;", '>'},   {"&lt;", '<'},
    {"&amp;", '&'},  {"&quot;", '"'}, {"&#39;", '\''}, {"<br>", ' '},   {"<br/>", ' '},
    {"<br />", ' '}, {"<pre>", ' '},  {"</pre>", ' '}, {"<code>", ' '}, {"</code>", ' '},
    {"\\_", '_'},    {"\\#", '#'},    {"\\[", '['},    {"\\]", ']'},
};

/* Moves past the mark that `*text` starts with, or one byte, and returns what stands for it. */
static char take_replaced(const char **text, const replacement *table, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *mark = table[i].mark;
        if (**text == *mark && strncmp(*text, mark, strlen(mark)) == 0) {
            *text += strlen(mark);
            return table[i].plain;
        }
    }
    return *(*text)++;
}

/* ECMA-48: a control sequence, a window title, or an escape with its final byte. */
static const char *skip_escape(const char *at, const char *end)
{
    if (at != end && *at == ']') {
        while (at != end && *at != '\a' && *at != ESCAPE)
            at++;
        return at;
    }
    const bool is_sequence = at != end && *at == '[';
    at += is_sequence;
    while (at != end && *at >= ' ' && *at < (is_sequence ? '@' : '0'))
        at++;
    return at == end ? at : at + 1;
}

void gp_tidy_characters(char *line, size_t length)
{
    const char *at = line, *end = line + length;
    char *kept = line;
    line[length] = '\0';
    while (at != end) {
        const unsigned char byte = (unsigned char)*at;
        if ((byte >= ' ' && byte < DELETE) || byte == '\t') {
            *kept++ = *at++;
        } else if (byte > DELETE) {
            const char plain = take_replaced(&at, CHARACTERS, GP_COUNT(CHARACTERS));
            if (plain)
                *kept++ = plain;
        } else if (byte == ESCAPE) {
            at = skip_escape(at + 1, end);
        } else {
            kept -= byte == '\b' && kept != line;
            at++;
        }
    }
    *kept = '\0';
}

const char *gp_tidy_skip_quoting(const char *line)
{
    for (;;) {
        const char *mark = line + strspn(line, " ");
        if (*mark == '>')
            line = mark + 1;
        else if (*mark == '&' && strncmp(mark, "&gt;", 4) == 0)
            line = mark + 4;
        else
            return line;
    }
}

static void replace_all(char *text, const replacement *table, size_t count)
{
    for (const char *at = text; *at;)
        *text++ = take_replaced(&at, table, count);
    *text = '\0';
}

void gp_tidy_brackets(char *text)
{
    static const replacement BRACKETS[] = {
        {"\uff08", '('}, {"\uff09", ')'}, {"\uff3b", '['}, {"\uff3d", ']'}};
    replace_all(text, BRACKETS, GP_COUNT(BRACKETS));
}

void gp_tidy_syslog_tabs(char *line)
{
    replace_all(line, &(replacement){"#011", '\t'}, 1);
}

static bool may_start_markup(char letter)
{
    return letter == '*' || letter == '`' || letter == '&' || letter == '<' || letter == '\\';
}

void gp_tidy_words(const char *line, char *words)
{
    char *kept = words;
    while (*line) {
        const char letter =
            may_start_markup(*line) ? take_replaced(&line, MARKUP, GP_COUNT(MARKUP)) : *line++;
        if (letter != ' ' && letter != '\t') {
            *kept = letter;
            kept += letter != 0;
        } else if (kept != words && kept[-1] != ' ') {
            *kept++ = ' ';
        }
    }
    kept -= kept != words && kept[-1] == ' ';
    *kept = '\0';
}
