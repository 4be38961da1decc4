#include "sim/study/sweep/summary.h"

#include <stdio.h>
#include <string.h>

#include "model/io/json.h"

#define PEER(setting) ((setting) + GP_SET_PEER - GP_SET_HCA)

/* What a user would choose. A part's parameters go with the part. */
static const gp_setting WATCHED[GP_WATCHED_SETTINGS] = {
    GP_SET_MTU,       GP_SET_SIZE,     GP_SET_TRANSPORT,  GP_SET_LINK,     GP_SET_HCA,
    PEER(GP_SET_HCA), GP_SET_HOST,     PEER(GP_SET_HOST), GP_SET_PCIE,     PEER(GP_SET_PCIE),
    GP_SET_SWITCH,    GP_SET_SWITCHES, GP_SET_VLS,        GP_SET_TX_DEPTH,
};

static bool is_varied(const gp_sweep *sweep, gp_setting setting)
{
    for (size_t axis = 0; axis < sweep->axis_count; axis++)
        if (sweep->axes[axis].setting == setting)
            return true;
    return false;
}

static bool has_value(const gp_assumed *assumed, const gp_settings *resolved)
{
    const gp_setting setting = assumed->setting;
    const bool is_name = gp_setting_describe(setting)->kind == GP_KIND_NAME;
    for (size_t i = 0; i < assumed->count; i++)
        if (is_name ? strcmp(assumed->values[i].text, gp_settings_name(resolved, setting)) == 0
                    : assumed->values[i].number == resolved->number[setting])
            return true;
    return false;
}

void gp_assumptions_add(gp_assumptions *all, const gp_sweep *sweep, size_t point,
                        const gp_settings *resolved)
{
    for (size_t i = 0; i < GP_WATCHED_SETTINGS; i++) {
        gp_assumed *assumed = &all->items[i];
        const gp_setting setting = assumed->setting = WATCHED[i];
        if (!gp_settings_has(resolved, setting) || is_varied(sweep, setting))
            continue;
        assumed->is_listed |= gp_settings_is_listed(resolved, setting);
        if (assumed->count == GP_MAX_ASSUMED_VALUES || has_value(assumed, resolved))
            continue;
        gp_assumed_value *value = &assumed->values[assumed->count++];
        *value = (gp_assumed_value){.number = resolved->number[setting], .point = point};
        snprintf(value->text, sizeof value->text, "%.*s", GP_NAME_BYTES - 1,
                 gp_settings_text(resolved, setting).text);
    }
}

const gp_assumed *gp_assumptions_next(const gp_assumptions *all, const gp_assumed *after)
{
    for (const gp_assumed *next = after ? after + 1 : all->items;
         next < all->items + GP_WATCHED_SETTINGS; next++)
        if (next->count > 1 && next->is_listed)
            return next;
    return NULL;
}

/* Points come in order, so a new value first shows where only the axes that cause it have moved. */
static bool changes_along(const gp_sweep *sweep, const gp_assumed *assumed, size_t axis)
{
    for (size_t i = 1; i < assumed->count; i++)
        if (gp_sweep_coordinate(sweep, axis, assumed->values[i].point) !=
            gp_sweep_coordinate(sweep, axis, assumed->values[0].point))
            return true;
    return false;
}

/* The names of those axes or, for a `value`, where on them it first shows. */
static gp_text axes_text(const gp_sweep *sweep, const gp_assumed *assumed,
                         const gp_assumed_value *value)
{
    gp_text text = {""};
    for (size_t axis = 0; axis < sweep->axis_count; axis++)
        if (changes_along(sweep, assumed, axis))
            text = gp_text_of("%s%s%s", text.text, *text.text ? " and " : "",
                              value ? gp_sweep_value_at(sweep, axis, value->point)->text
                                    : gp_setting_name(sweep->axes[axis].setting).text);
    return text;
}

gp_text gp_assumed_axes_text(const gp_sweep *sweep, const gp_assumed *assumed)
{
    return axes_text(sweep, assumed, NULL);
}

gp_text gp_assumed_values_text(const gp_sweep *sweep, const gp_assumed *assumed, size_t letters)
{
    gp_text bare = {""}, placed = {""};
    for (size_t i = 0; i < assumed->count; i++) {
        const gp_assumed_value *value = &assumed->values[i];
        bare = gp_text_of("%s%s%s", bare.text, i ? ", " : "", value->text);
        placed = gp_text_of("%s%s%s at %s", placed.text, i ? ", " : "", value->text,
                            axes_text(sweep, assumed, value).text);
    }
    return strlen(placed.text) <= letters ? placed : bare;
}

json_t *gp_assumptions_json(const gp_sweep *sweep, const gp_assumptions *all)
{
    json_t *list = json_array();
    for (const gp_assumed *assumed = NULL; (assumed = gp_assumptions_next(all, assumed));) {
        json_t *along = json_array(), *values = json_array();
        for (size_t axis = 0; axis < sweep->axis_count; axis++)
            if (changes_along(sweep, assumed, axis))
                along = gp_json_append(
                    along, json_string(gp_setting_name(sweep->axes[axis].setting).text));
        for (size_t i = 0; i < assumed->count; i++)
            values = gp_json_append(values, gp_json_text(assumed->values[i].text));
        list = gp_json_append(list, json_pack("{ss so so}", "setting",
                                              gp_setting_name(assumed->setting).text, "along",
                                              along, "values", values));
    }
    return list;
}
