/* Laying inventories, a scenario and flags over imported runs. */
#include "calibrate/import/import.h"

#include "model/benchmark.h"

/* A port's MTU is only a ceiling for a benchmark that asks for a smaller one of its own. */
static void keep_benchmarks_mtu(gp_settings *settings)
{
    const gp_benchmark *benchmark;
    if (settings->origin[GP_SET_MTU] != GP_FROM_INVENTORY ||
        gp_benchmark_find(gp_settings_name(settings, GP_SET_BENCHMARK), &benchmark, NULL) != GP_OK)
        return;
    gp_settings defaults = {0};
    gp_benchmark_fill(benchmark, &defaults);
    if (gp_settings_has(&defaults, GP_SET_MTU) &&
        defaults.number[GP_SET_MTU] < settings->number[GP_SET_MTU])
        gp_settings_unset(settings, GP_SET_MTU);
}

static void warn_of_overrides(const gp_settings *own, const gp_settings *laid,
                              gp_warnings *warnings)
{
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_has(own, setting) && !gp_settings_same(own, setting, laid, setting))
            gp_warn(warnings, "--%s %s replaces the %s that the input states",
                    gp_setting_name(setting).text, gp_settings_text(laid, setting).text,
                    gp_settings_text(own, setting).text);
}

static void apply_size(gp_import *import, const gp_settings *given)
{
    const double bytes = given->number[GP_SET_SIZE];
    bool is_used = false;
    for (size_t i = 0; bytes > 0 && i < import->measurements.row_count; i++) {
        gp_measurement *row = &import->measurements.rows[i];
        if (row->size_bytes == 0 && !row->is_empty_message)
            row->size_bytes = bytes;
        is_used |= row->size_bytes == bytes;
    }
    if (given->origin[GP_SET_SIZE] == GP_FROM_FLAG && import->measurements.row_count && !is_used)
        gp_warn(&import->warnings, "every result states its own size, so --size changes none");
}

void gp_import_apply(gp_import *import, const gp_settings *given)
{
    const gp_measurements *table = &import->measurements;
    bool some_are_unnamed = false;
    for (size_t i = 0; i < table->run_count; i++)
        some_are_unnamed |= !gp_settings_has(&table->runs[i].settings, GP_SET_BENCHMARK);

    for (size_t i = 0; i < table->run_count; i++) {
        gp_settings *own = &table->runs[i].settings, laid = import->inventory;
        gp_settings_merge(&laid, given);
        gp_settings_unset(&laid, GP_SET_SIZE);
        if (some_are_unnamed && gp_settings_has(own, GP_SET_BENCHMARK))
            gp_settings_unset(&laid, GP_SET_BENCHMARK);
        gp_settings_merge(&laid, own);
        keep_benchmarks_mtu(&laid);
        warn_of_overrides(own, &laid, &import->warnings);
        *own = laid;
    }
    apply_size(import, given);
}
