#include "sim/present/text/settings.h"

const char *gp_flags_text(gp_strings *pool, const gp_settings *settings)
{
    const char *flags = "";
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        /* A yes or no may be left out, so it has to be joined to its flag. */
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
