#include "sim/present/json/catalogue.h"

#include "model/base/names.h"

static json_t *part_json(const gp_catalogue *catalogue, const gp_part *part)
{
    const gp_settings values = gp_part_values(catalogue, part);
    return json_pack("{s:o,s:s,s:o,s:b,s:o,s:o}", "name", gp_json_text(part->name), "kind",
                     gp_part_kind_name(part->kind), "typical_for", gp_json_text(part->typical_for),
                     "sold", part->is_sold || part->kind == GP_PART_CABLE, "description",
                     gp_json_text(part->description), "settings", gp_settings_json(&values));
}

json_t *gp_named_parts_json(const gp_catalogue *catalogue, const gp_part *first)
{
    json_t *others = json_array();
    for (const gp_part *part = first + 1; part != catalogue->parts + catalogue->count; part++)
        if (gp_same_name(part->name, first->name))
            others = gp_json_append(others, part_json(catalogue, part));
    return gp_json_merge(part_json(catalogue, first), json_pack("{s:o}", "same_name", others));
}

json_t *gp_parts_json(const gp_catalogue *catalogue, gp_part_kind kind)
{
    json_t *list = json_array();
    for (size_t i = 0; i < catalogue->count; i++)
        if (catalogue->parts[i].kind == kind && !catalogue->parts[i].is_family)
            list = gp_json_append(list, part_json(catalogue, &catalogue->parts[i]));
    return list;
}

json_t *gp_benchmarks_json(void)
{
    json_t *list = json_array();
    for (const gp_benchmark *benchmark = gp_benchmarks; benchmark->name; benchmark++) {
        gp_settings defaults = {0};
        gp_benchmark_fill(benchmark, &defaults);
        list = gp_json_append(list,
                              json_pack("{s:s,s:s,s:s,s:o}", "name", benchmark->name, "metric",
                                        gp_metric_key(benchmark->metric), "unit", benchmark->unit,
                                        "settings", gp_settings_json(&defaults)));
    }
    return list;
}

static json_t *setting_json(gp_setting setting)
{
    const gp_setting_row *row = gp_setting_describe(setting);
    const bool is_bounded = row->maximum > 0;
    const gp_text minimum = gp_quantity_exact(row->minimum, row->dimension),
                  maximum = gp_quantity_exact(row->maximum, row->dimension);
    return json_pack("{s:s,s:s,s:s,s:s*,s:s*,s:s*,s:b,s:b}", "name", row->name, "help", row->help,
                     "example", row->example, "default", row->fallback, "minimum",
                     is_bounded ? minimum.text : NULL, "maximum", is_bounded ? maximum.text : NULL,
                     "has_peer", setting >= GP_SET_HCA, "can_be_fitted",
                     row->fitting != GP_FIT_NEVER);
}

json_t *gp_setting_table_json(void)
{
    json_t *list = json_array();
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++)
        list = gp_json_append(list, setting_json(setting));
    return list;
}
