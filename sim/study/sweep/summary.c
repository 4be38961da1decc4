#include "sim/study/sweep/summary.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"

#define PEER(setting) ((setting) + GP_SET_PEER - GP_SET_HCA)

/* What a user would choose. A part's parameters go with the part. */
static const gp_setting WATCHED[GP_WATCHED_SETTINGS] = {
    GP_SET_MTU,        GP_SET_SIZE,
    GP_SET_TRANSPORT,  GP_SET_LINK,
    GP_SET_HCA,        PEER(GP_SET_HCA),
    GP_SET_HOST,       PEER(GP_SET_HOST),
    GP_SET_PCIE,       PEER(GP_SET_PCIE),
    GP_SET_SWITCH,     GP_SET_SWITCHES,
    GP_SET_VLS,        GP_SET_TX_DEPTH,
    GP_SET_SERVER,     PEER(GP_SET_SERVER),
    GP_SET_GPU,        PEER(GP_SET_GPU),
    GP_SET_PLACEMENT,  PEER(GP_SET_PLACEMENT),
    GP_SET_PCIE_LINKS, PEER(GP_SET_PCIE_LINKS),
    GP_SET_PROCESSES,
};

static bool is_varied(const gp_sweep *sweep, gp_setting setting)
{
    for (size_t axis = 0; axis < sweep->axis_count; axis++)
        if (sweep->axes[axis].setting == setting)
            return true;
    return false;
}

static gp_status add_value(gp_assumed *assumed, const gp_sweep *sweep, gp_assumed_value value,
                           gp_error *error)
{
    for (size_t i = 0; i < assumed->count; i++)
        if (strcmp(assumed->values[i].text.text, value.text.text) == 0)
            return GP_OK;
    GP_TRY(GP_ARRAY_GROW(assumed->values, assumed->count, assumed->capacity, error));
    assumed->values[assumed->count++] = value;
    /* Points come in order, so a value first shows where only the axes that cause it have moved. */
    for (size_t axis = 0; axis < sweep->axis_count; axis++)
        assumed->changes_along[axis] |= gp_sweep_coordinate(sweep, axis, value.point) !=
                                        gp_sweep_coordinate(sweep, axis, assumed->values[0].point);
    return GP_OK;
}

gp_status gp_sweep_summary_add(gp_sweep_summary *summary, const gp_sweep *sweep,
                               const gp_sweep_point *point, gp_error *error)
{
    const gp_settings *resolved = &point->prediction.system.settings;
    if (summary->results)
        summary->results[summary->count] = gp_sweep_result_of(point);
    summary->count++;
    summary->impossible += point->status != GP_OK;
    for (size_t i = 0; point->status == GP_OK && i < GP_WATCHED_SETTINGS; i++) {
        gp_assumed *assumed = &summary->assumed[i];
        const gp_setting setting = assumed->setting = WATCHED[i];
        if (!gp_settings_has(resolved, setting) || is_varied(sweep, setting))
            continue;
        assumed->is_listed |= gp_settings_is_listed(resolved, setting);
        const gp_assumed_value value = {gp_settings_text(resolved, setting), point->index};
        GP_TRY(add_value(assumed, sweep, value, error));
    }
    return GP_OK;
}

void gp_sweep_summary_free(gp_sweep_summary *summary)
{
    free(summary->results);
    for (size_t i = 0; i < GP_WATCHED_SETTINGS; i++)
        free(summary->assumed[i].values);
}
