#include "sim/study/sweep/comparison.h"

#include "sim/study/predict/predict.h"

gp_status gp_compare(const gp_parameter_sources *sources, uint64_t least_packets,
                     gp_comparison *comparison, gp_error *error)
{
    for (size_t i = 0; i < comparison->count; i++) {
        const gp_scenario *scenario = &comparison->scenarios[i];
        const gp_status status = gp_predict(sources, &scenario->settings, least_packets,
                                            &comparison->predictions[i], error);
        if (status != GP_OK) {
            gp_error_locate(error, "%s", scenario->path);
            return status;
        }
    }
    return GP_OK;
}

gp_difference gp_difference_in(const gp_comparison *comparison, gp_setting setting)
{
    const gp_settings *first = &comparison->predictions[0].system.settings;
    bool differs = false, is_listed = false, applies_to_all = true;
    size_t given = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        const gp_settings *settings = &comparison->predictions[i].system.settings;
        differs |= !gp_settings_same(settings, setting, first, setting);
        is_listed |= gp_settings_is_listed(settings, setting);
        applies_to_all &= gp_settings_has(settings, setting);
        given += gp_settings_given(settings, setting);
    }
    /* A part's own parameters follow from its name, unless someone set them. */
    if (!differs || !is_listed || (!given && gp_setting_describe(setting)->group >= GP_OF_LINK))
        return GP_NO_DIFFERENCE;
    return given < comparison->count && applies_to_all ? GP_ASSUMED_DIFFERENT : GP_DIFFERENT;
}
