/* Values as flags and cells hold them: what a setting accepts, it accepts again as it writes it. */
#include <math.h>
#include <string.h>

#include "model/evidence/measurements.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    MUST(text);
    gp_error error;
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++) {
        gp_settings read = {0}, again = {0};
        if (gp_settings_parse(&read, setting, text, GP_FROM_FLAG, &error) != GP_OK)
            continue;
        if (gp_settings_parse(&again, setting, gp_settings_text(&read, setting).text, GP_FROM_FLAG,
                              &error) != GP_OK)
            fuzz_stop(error.message, __LINE__);
        MUST(fabs(again.number[setting] - read.number[setting]) <=
             1e-9 * read.number[setting] + 1e-300);
    }
    gp_setting setting;
    gp_setting_find(text, &setting, &error);
    gp_metric metric;
    double value;
    if (gp_measured_parse(text, &metric, &value, &error) == GP_OK)
        MUST(value > 0 && isfinite(value));
    free(text);
    return 0;
}
