/* The library's arguments and result paths. The first line is a path, and each other line is an
 * argument, as "name=value", "name" or "=operand". */
#include <math.h>
#include <string.h>

#include "goodput/goodput.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_ARGUMENTS = 8 };

/* Each value stands for a file in memory too, so that the fuzzer opens none. */
static gp_argument argument_of(char *line)
{
    const char *name = strsep(&line, "=");
    return (gp_argument){*name ? name : NULL, line, line, line ? strlen(line) : 0};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size), *rest = text;
    MUST(text);
    const char *path = strsep(&rest, "\n");
    gp_argument arguments[MOST_ARGUMENTS];
    size_t count = 0;
    while (rest && *rest && count < MOST_ARGUMENTS)
        arguments[count++] = argument_of(strsep(&rest, "\n"));
    gp_result *result = NULL;
    gp_error error = {0};
    if (gp_command_run("list", arguments, count, NULL, &result, &error) == GP_CODE_OK) {
        const int types = (gp_result_text(result, path) != NULL) +
                          !isnan(gp_result_number(result, path)) +
                          (gp_result_count(result, path) > 0);
        MUST(types <= 1);
        gp_result_destroy(result);
    } else {
        MUST(!result && error.message[0]);
    }
    free(text);
    return 0;
}
