#include "sim/study/sweep/comparison.h"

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
