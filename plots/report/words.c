#include "plots/report/words.h"

#include <ctype.h>
#include <string.h>

#include "plots/figures/axis.h"
#include "sim/present/text/collective.h"
#include "sim/present/text/settings.h"

static bool starts_with_unit(const char *text)
{
    const gp_text word = gp_text_of("%.*s", (int)strcspn(text, " ,.;:)"), text);
    for (gp_dimension dimension = GP_BYTES; *word.text && dimension <= GP_FREQUENCY; dimension++)
        if (gp_unit_scale(word.text, dimension) != 0)
            return true;
    return false;
}

const char *gp_typeset(gp_strings *pool, const char *sentence)
{
    const char *done = "", *rest = sentence;
    for (const char *at = sentence; (at = strchr(at, ' ')); at++) {
        if (at == sentence || !isdigit((unsigned char)at[-1]) || !starts_with_unit(at + 1))
            continue;
        const bool is_micro = at[1] == 'u';
        done = gp_string(pool, "%s%.*s\u00A0%s", done, (int)(at - rest), rest, is_micro ? "µ" : "");
        rest = at + 1 + is_micro;
    }
    return gp_join(pool, done, "", rest);
}

gp_text gp_value_words(gp_metric metric, double value)
{
    return gp_reading_text(value, gp_metric_dimension(metric));
}

gp_text gp_range_words(gp_metric metric, gp_estimate estimate)
{
    const gp_unit unit = gp_unit_for(estimate.value, gp_metric_dimension(metric));
    return gp_text_of("%s %s", gp_range_text(estimate, unit.scale).text, unit.name);
}

gp_text gp_work_value_words(const gp_workload *work, gp_metric metric, double value)
{
    return *gp_work_unit(work, metric) ? gp_bus_rate_text(value) : gp_value_words(metric, value);
}

gp_text gp_work_range_words(const gp_workload *work, gp_metric metric, gp_estimate estimate)
{
    const char *unit = gp_work_unit(work, metric);
    return *unit ? gp_text_of("%s %s",
                              gp_range_text(estimate, gp_unit_scale(unit, GP_BIT_RATE)).text, unit)
                 : gp_range_words(metric, estimate);
}
