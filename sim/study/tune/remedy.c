#include "sim/study/tune/remedy.h"

#include <math.h>
#include <string.h>

double gp_least_of_ends(const double *now, gp_setting setting)
{
    return fmin(now[setting], now[gp_setting_at(setting, GP_PEER)]);
}

/* No set-up draws as many remedies as there is room for; the last would give way. */
static void append(gp_fixes *fixes, const gp_fix *fix)
{
    fixes->count += fixes->count < GP_MAX_FIXES;
    fixes->items[fixes->count - 1] = *fix;
}

static void add_fix(const gp_remedy *row, int end, gp_fixes *fixes)
{
    const gp_setting setting = gp_setting_at(row->setting, end);
    gp_fix fix = {row->also, setting, end, row->needs, row->title, row->how, .caveat = row->caveat};
    if (row->part)
        gp_settings_put_name(&fix.changes, setting, row->part->name, GP_FROM_FLAG);
    else
        gp_settings_put(&fix.changes, setting, row->number, GP_FROM_FLAG);
    append(fixes, &fix);
    /* A remedy that applies at each end is also tried at both. */
    for (size_t i = 0, count = fixes->count; end == GP_PEER && i < count; i++) {
        gp_fix both = fixes->items[i];
        if (both.end != GP_NEAR || strcmp(both.title, fix.title) != 0)
            continue;
        gp_settings_merge(&both.changes, &fix.changes);
        both.end = GP_ENDS;
        append(fixes, &both);
    }
}

bool gp_is_described_apart(const gp_proposal *job, gp_setting setting)
{
    const gp_settings *resolved = &job->prediction->system.settings;
    const bool is_of_buffer = setting >= GP_SET_GPUS && setting <= GP_SET_ACS;
    return gp_settings_has(job->given, gp_setting_at(setting, GP_PEER)) ||
           (is_of_buffer && gp_settings_is_listed(resolved, gp_setting_at(GP_SET_MEMORY, GP_PEER)));
}

void gp_add_fixes(const gp_proposal *job, const gp_remedy *table, size_t count, int end)
{
    const double *now = job->prediction->system.settings.number;
    for (const gp_remedy *row = table; row < table + count; row++)
        if (row->applies && (!row->only_if_more || row->number > now[row->setting]) &&
            (end == GP_NEAR || gp_is_described_apart(job, row->setting)))
            add_fix(row, end, job->fixes);
}
