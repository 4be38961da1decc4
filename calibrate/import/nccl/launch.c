#include "calibrate/import/nccl/launch.h"

#include <ctype.h>
#include <string.h>

#include "calibrate/import/text/command_line.h"

static const char *find_test(const char *text, gp_word *name)
{
    for (const char *end = text; (end = strstr(end, "_perf")); end++) {
        const char *start = end;
        while (start > text && end - start < GP_NAME_BYTES &&
               (isalnum((unsigned char)start[-1]) || start[-1] == '_'))
            start--;
        *name = gp_word_of(start, (size_t)(end - start) + strlen("_perf"));
        if (gp_is_nccl_test(name->text))
            return end + 1;
    }
    *name = (gp_word){""};
    return NULL;
}

gp_word gp_nccl_test_named(const char *text)
{
    gp_word name;
    find_test(text, &name);
    return name;
}

/* As the last line of a wrapped command does, and no line with a prompt. */
static bool starts_with_test(const char *text)
{
    return *gp_nccl_test_named(gp_text_of("%.*s", (int)strcspn(text, " "), text).text).text;
}

static void note_command(gp_nccl_launch *launch, const char *text)
{
    gp_nccl_command *command = &launch->command;
    gp_nccl_environment_note(&command->environment, text);
    gp_launch_note(&command->launch, text);
    for (const char *word = text; *word; word = gp_next_word(word))
        if (starts_with_test(word))
            gp_launch_note_program(&command->launch, word);
    gp_word name;
    for (const char *at = text; (at = find_test(at, &name));)
        command->test = !*command->test.text || strcmp(name.text, command->test.text) == 0
                            ? name
                            : (gp_word){"?"};
    launch->is_srun |= gp_scan_within(text, "srun ") != NULL;
    /* mpirun's -N is the ranks on each node, and the tests have one of their own. */
    const char *option = strstr(text, " -N"), *test = strstr(text, "_perf");
    if (launch->is_srun && !gp_scan_within(text, "--nodes=%n", &command->nodes) && option &&
        (test ? option < test : !*command->test.text))
        gp_scan(option, " -N %n", &command->nodes);
}

void gp_nccl_launch_note(gp_nccl_launch *launch, const char *text, bool is_command)
{
    static const char *const STARTS[] = {"mpirun ", "mpiexec ", "srun ", NULL};
    const bool continues = launch->continues, ends_open = text[strlen(text) - 1] == '\\';
    launch->continues = false;
    const char *shell = strstr(text, "export NCCL_");
    shell = shell ? shell : strstr(text, "unset NCCL_");
    if (shell && (shell == text || is_command)) {
        gp_nccl_environment_note(&launch->exported, shell);
        if (!strstr(shell, "_perf"))
            return;
    }
    const bool starts = is_command || gp_starts_with_any(text, STARTS) ||
                        (ends_open && gp_scan(text, "NCCL_%w=", NULL));
    /* A mailer wraps a long command without a backslash. */
    const bool goes_on =
        continues ||
        (!launch->is_used && (gp_scan(text, "-x NCCL_") || gp_scan(text, "NCCL_%w=", NULL)));
    if (!starts && !goes_on)
        return;
    if (!goes_on && (launch->is_used || *launch->command.test.text || !starts_with_test(text)))
        *launch = (gp_nccl_launch){.exported = launch->exported};
    launch->continues = ends_open;
    note_command(launch, text);
}

gp_nccl_command gp_nccl_launch_take(gp_nccl_launch *launch, bool is_writers_first)
{
    gp_nccl_command command =
        !launch->is_used || is_writers_first ? launch->command : (gp_nccl_command){0};
    launch->is_used = true;
    gp_nccl_environment_fill(&command.environment, &launch->exported);
    return command;
}
