#include "sim/present/text/sweep.h"

#include <string.h>

const char *gp_assumed_axes_text(gp_strings *pool, const gp_sweep *sweep, const gp_assumed *assumed,
                                 const gp_assumed_value *value)
{
    const char *text = "";
    for (size_t axis = 0; axis < sweep->axis_count; axis++)
        if (assumed->changes_along[axis])
            text = gp_join(pool, text, " and ",
                           value ? gp_sweep_value_at(sweep, axis, value->point)->text
                                 : gp_setting_name(sweep->axes[axis].setting).text);
    return text;
}

const char *gp_assumed_values_text(gp_strings *pool, const gp_sweep *sweep,
                                   const gp_assumed *assumed, size_t letters)
{
    const char *bare = "", *placed = "";
    for (size_t i = 0; i < assumed->count; i++) {
        const gp_assumed_value *value = &assumed->values[i];
        const char *place = gp_assumed_axes_text(pool, sweep, assumed, value);
        bare = gp_join(pool, bare, ", ", value->text.text);
        placed = gp_join(pool, placed, ", ", gp_join(pool, value->text.text, " at ", place));
    }
    return strlen(placed) <= letters ? placed : bare;
}
