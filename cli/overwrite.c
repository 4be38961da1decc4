#include "cli/overwrite.h"

#include <string.h>
#include <sys/stat.h>

static const char *const OUTPUTS[] = {"output", "scenario-output", "runs-output", "plot"};
static const char *const INPUTS[] = {"scenario",       "profile", "catalogue",
                                     "peer-inventory", "cables",  "pattern"};

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && S_ISREG(first.st_mode) && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool is_input(const cli_call *call, const char *path)
{
    for (size_t i = 0; i < call->operand_count; i++)
        if (is_same_file(path, call->operands[i]))
            return true;
    const char *input;
    for (size_t option = 0; option < GP_COUNT(INPUTS); option++)
        for (size_t i = 0; (input = cli_nth_value(call, INPUTS[option], i)); i++)
            if (is_same_file(path, input))
                return true;
    return false;
}

gp_status cli_check_overwriting(const cli_call *call, gp_error *error)
{
    for (size_t i = 0; i < GP_COUNT(OUTPUTS); i++) {
        const char *path = cli_value(call, OUTPUTS[i]);
        if (path && is_input(call, path))
            return GP_REFUSE(error,
                             "--%s %s is also an input, which would be lost; name another file",
                             OUTPUTS[i], path);
        for (size_t j = 0; path && j < i; j++) {
            const char *other = cli_value(call, OUTPUTS[j]);
            if (other && strcmp(path, other) == 0 && strncmp(path, "/dev/", 5) != 0)
                return GP_REFUSE(error, "--%s and --%s need a file each", OUTPUTS[j], OUTPUTS[i]);
        }
    }
    return GP_OK;
}
