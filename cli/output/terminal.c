#include "cli/output/terminal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/call/job.h"
#include "model/io/json.h"

static gp_strings strings;
gp_strings *const cli_pool = &strings;

const char *cli_escape(cli_style style)
{
    static const char *const ESCAPES[] = {"\033[0m", "\033[1m", "\033[1;32m", "\033[1;31m"};
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    const bool plain = (no_colour && *no_colour) || (terminal && strcmp(terminal, "dumb") == 0) ||
                       !isatty(STDOUT_FILENO);
    return plain ? "" : ESCAPES[style];
}

gp_status cli_print_json(json_t *value, gp_error *error)
{
    cli_job_clear_line();
    if (cli_job_is_partial())
        value = gp_json_merge(json_pack("{sb}", "partial", true), value);
    if (!value)
        return GP_NO_MEMORY(error);
    const int failed = json_dumpf(value, stdout, GP_JSON_LAYOUT);
    json_decref(value);
    putchar('\n');
    return failed && !ferror(stdout) ? GP_NO_MEMORY(error) : GP_OK;
}

void cli_print_warning(const char *format, ...)
{
    cli_job_clear_line();
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    fputs("goodput: warning: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

void cli_print_warnings(const gp_warnings *warnings)
{
    cli_job_clear_line();
    for (size_t i = 0; i < warnings->count; i++)
        cli_print_warning("%s", warnings->text[i]);
    if (warnings->omitted)
        cli_print_warning("and %zu more", warnings->omitted);
}

void cli_print_wrapped(const char *label, int indent, const char *text)
{
    int column = printf("%s", label);
    if (*label && column >= indent) {
        putchar('\n');
        column = 0;
    }
    while (*(text += strspn(text, " "))) {
        const int length = (int)strcspn(text, " \n");
        if (*text == '\n' || (column > indent && column + 1 + length > CLI_COLUMNS)) {
            putchar('\n');
            column = 0;
        }
        if (length)
            column += printf("%*s%.*s", column < indent ? indent - column : column > indent, "",
                             length, text);
        text += length ? length : 1;
    }
    putchar('\n');
}
