#include "sim/present/json/sweep.h"

json_t *gp_sweep_point_json(const gp_sweep *sweep, const gp_sweep_point *point)
{
    const gp_settings given = gp_sweep_settings(sweep, point->index);
    json_t *object = point->status == GP_OK ? gp_prediction_json(&point->prediction)
                                            : json_pack("{s:b, s:o, s:o}", "impossible", true,
                                                        "error", gp_json_text(point->error.message),
                                                        "settings", gp_settings_json(&given));
    json_t *varied = json_object();
    for (size_t axis = 0; axis < sweep->axis_count; axis++)
        varied = gp_json_merge(
            varied, json_pack("{s:o}", gp_setting_name(sweep->axes[axis].setting).text,
                              gp_json_text(gp_sweep_value_at(sweep, axis, point->index)->text)));
    return gp_json_merge(object, json_pack("{s:o}", "varied", varied));
}

static json_t *assumed_json(const gp_sweep *sweep, const gp_assumed *assumed)
{
    json_t *along = json_array(), *values = json_array();
    for (size_t axis = 0; axis < sweep->axis_count; axis++)
        if (assumed->changes_along[axis])
            along =
                gp_json_append(along, json_string(gp_setting_name(sweep->axes[axis].setting).text));
    for (size_t i = 0; i < assumed->count; i++)
        values = gp_json_append(values, gp_json_text(assumed->values[i].text.text));
    return json_pack("{ss so so}", "setting", gp_setting_name(assumed->setting).text, "along",
                     along, "values", values);
}

json_t *gp_assumed_changes_json(const gp_sweep *sweep, const gp_sweep_summary *summary)
{
    json_t *list = json_array();
    for (size_t i = 0; i < GP_WATCHED_SETTINGS; i++)
        if (gp_assumed_changes(&summary->assumed[i]))
            list = gp_json_append(list, assumed_json(sweep, &summary->assumed[i]));
    return list;
}

json_t *gp_comparison_json(const gp_comparison *comparison)
{
    json_t *list = json_array(), *assumed = json_array();
    for (size_t i = 0; i < comparison->count; i++) {
        json_t *name = json_pack("{s:o}", "scenario", gp_json_text(comparison->scenarios[i].path));
        list = gp_json_append(list,
                              gp_json_merge(name, gp_prediction_json(&comparison->predictions[i])));
    }
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_difference_in(comparison, setting) == GP_ASSUMED_DIFFERENT)
            assumed = gp_json_append(assumed, json_string(gp_setting_name(setting).text));
    return json_pack("{s:o,s:o}", "scenarios", list, "assumed_differences", assumed);
}
