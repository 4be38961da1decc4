#include "sim/present/text/settings.h"

#include <string.h>

const char *gp_flags_text(gp_strings *pool, const gp_settings *settings)
{
    const char *flags = "";
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        /* A yes or no may be left out, so it is safest joined to its flag. */
        const bool is_joined = gp_setting_describe(setting)->kind == GP_KIND_YES_NO;
        if (gp_settings_has(settings, setting))
            flags = gp_string(pool, "%s%s--%s%c%s", flags, *flags ? " " : "",
                              gp_setting_name(setting).text, is_joined ? '=' : ' ',
                              gp_settings_text(settings, setting).text);
    }
    return flags;
}

gp_text gp_metric_text(gp_metric metric, double value)
{
    return gp_quantity_text(value, gp_metric_dimension(metric));
}

gp_text gp_range_text(gp_estimate estimate, double scale)
{
    return gp_text_of("%s to %s", gp_figures_text(estimate.low / scale, 3).text,
                      gp_figures_text(estimate.high / scale, 3).text);
}

gp_text gp_estimate_text(gp_metric metric, gp_estimate estimate, const char *unit)
{
    const gp_dimension dimension = gp_metric_dimension(metric);
    unit = *unit ? unit : gp_largest_unit(estimate.value, dimension).name;
    const double scale = gp_unit_scale(unit, dimension);
    return gp_text_of("%s %s (%s)", gp_figures_text(estimate.value / scale, 3).text, unit,
                      gp_range_text(estimate, scale).text);
}

const char *gp_fill(gp_strings *pool, const char *text, const char *field, const char *value)
{
    for (const char *at; (at = strstr(text, field));)
        text = gp_string(pool, "%.*s%s%s", (int)(at - text), text, value, at + strlen(field));
    return text;
}

const char *gp_standing(const gp_system *system, gp_setting setting)
{
    const gp_settings *settings = &system->settings;
    if (settings->origin[setting] == GP_FROM_PROFILE)
        return "calibrated";
    if (gp_settings_given(settings, setting))
        return "as given";
    return settings->mark[setting] == GP_SPECIFIED ? "published"
           : settings->mark[setting] == GP_FITTED  ? "fitted to published runs"
                                                   : "a guess";
}
