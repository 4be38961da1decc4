#include "calibrate/import/table/later_columns.h"

#include <stdlib.h>
#include <string.h>

#include "model/hardware/link.h"
#include "model/workload/benchmark.h"

/* How the names of the benchmarks that came with the later settings begin. */
static const char *const LATER_BENCHMARKS[] = {"ucx_perftest:"};

static gp_status check_cell(const gp_table *table, int column, gp_setting setting,
                            const gp_catalogue *catalogue, gp_error *error)
{
    gp_text text;
    gp_settings parsed = {0};
    const gp_part *part;
    GP_TRY(gp_table_value(table, column, &text, error));
    if (!*text.text)
        return GP_OK;
    GP_TRY(gp_settings_parse(&parsed, setting, text.text, GP_FROM_FILE, error));
    for (gp_part_kind kind = 0; kind < GP_PART_KINDS; kind++)
        if (strcmp(gp_part_kind_name(kind), gp_setting_describe(setting)->name) == 0)
            return gp_catalogue_find(catalogue, kind, text.text, &part, error);
    return GP_OK;
}

void gp_later_columns_check(gp_table *table, const gp_catalogue *catalogue, gp_columns *columns,
                            gp_warnings *warnings)
{
    for (int column = 0; column < table->width; column++) {
        gp_error why;
        while (columns->roles[column] == GP_LATER_COLUMN && gp_table_next(table)) {
            if (table->is_cut ||
                check_cell(table, column, columns->settings[column], catalogue, &why) == GP_OK)
                continue;
            columns->roles[column] = GP_LABEL_COLUMN;
            gp_warn(warnings,
                    "%s:%zu: the column '%s' is only a label, as this cell is no value of the "
                    "setting (%s)",
                    table->file, table->line, table->columns[column].heading, why.message);
        }
        gp_table_rewind(table);
    }
}

static const gp_benchmark *benchmark_of(const gp_run *run)
{
    const gp_benchmark *benchmark = gp_benchmarks;
    gp_benchmark_find(gp_settings_name(&run->settings, GP_SET_BENCHMARK), &benchmark, NULL);
    return benchmark;
}

static double count_in(const gp_run *run, const char *label)
{
    return strtod(gp_run_label(run, label), NULL);
}

/* The most goodput that leaves open whether the run counts its ports, or numbers them. */
static double most_of_one_port_bps(const gp_run *run)
{
    if (run->flags & GP_RUN_LOOPBACK ||
        (count_in(run, "ports") < 2 && count_in(run, "adapters") < 2))
        return 0;
    gp_settings settings = run->settings;
    gp_benchmark_fill(benchmark_of(run), &settings);
    double port_bps = settings.number[GP_SET_LINK_RATE];
    if (port_bps == 0 && gp_settings_has(&settings, GP_SET_LINK))
        port_bps = gp_link_data_bps(gp_link_decode(settings.number[GP_SET_LINK]));
    return port_bps * (1 + settings.number[GP_SET_BIDIRECTIONAL]);
}

static bool has_later_benchmark(const gp_run *run)
{
    const char *name = benchmark_of(run)->name;
    for (size_t i = 0; i < GP_COUNT(LATER_BENCHMARKS); i++)
        if (strncmp(name, LATER_BENCHMARKS[i], strlen(LATER_BENCHMARKS[i])) == 0)
            return true;
    return benchmark_of(run)->pattern == GP_COLLECTIVE;
}

/* Whether some row could not have been described without the later settings. */
static bool rows_vouch(const gp_measurements *table, size_t first_row)
{
    double most_bps = 0;
    for (size_t i = first_row; i < table->row_count; i++) {
        const gp_measurement *row = &table->rows[i];
        if (i == first_row || row->run != row[-1].run) {
            if (has_later_benchmark(&table->runs[row->run]))
                return true;
            most_bps = most_of_one_port_bps(&table->runs[row->run]);
        }
        if (most_bps > 0 && row->metric == GP_GOODPUT && row->value > most_bps)
            return true;
    }
    return false;
}

/* Beside a test of one MPI pair, the processes of both nodes are counted. */
static bool is_plain(gp_setting setting, const gp_run *runs, const gp_run *end)
{
    for (const gp_run *run = runs; setting == GP_SET_PROCESSES && run != end; run++)
        if (count_in(run, "processes") > 1 && gp_pattern_is_mpi(benchmark_of(run)->pattern) &&
            !benchmark_of(run)->counts_pairs)
            return false;
    return gp_later_name_of(setting) != GP_AMBIGUOUS_NAME;
}

static void say_how_taken(const gp_table *table, int column, bool is_setting, gp_warnings *warnings)
{
    const char *heading = table->columns[column].heading;
    if (is_setting)
        gp_warn(warnings,
                "%s:%zu: the column '%s' is read as the setting of that name; if it is only a "
                "label, call it '%s" GP_LABEL_MARK "'",
                table->file, table->header_line, heading, heading);
    else
        gp_warn(warnings,
                "%s:%zu: the column '%s' is only a label, as in earlier releases; to have it read "
                "as the setting, add a column 'memory' that says host or gpu",
                table->file, table->header_line, heading);
}

void gp_later_columns_settle(const gp_table *table, const gp_columns *columns,
                             gp_measurements *read, size_t first_row, gp_warnings *warnings)
{
    bool has_some = false, is_vouched = false;
    for (int column = 0; column < table->width; column++) {
        const gp_column_role role = columns->roles[column];
        has_some |= role == GP_LATER_COLUMN;
        is_vouched |= (role == GP_LATER_COLUMN || role == GP_SETTING_COLUMN) &&
                      gp_later_name_of(columns->settings[column]) == GP_VOUCHING_NAME;
    }
    if (!has_some || first_row == read->row_count)
        return;
    is_vouched = is_vouched || rows_vouch(read, first_row);
    gp_run *runs = &read->runs[read->rows[first_row].run], *end = read->runs + read->run_count;
    for (int column = 0; column < table->width; column++) {
        if (columns->roles[column] != GP_LATER_COLUMN)
            continue;
        const gp_setting setting = columns->settings[column];
        const bool is_setting = is_vouched || is_plain(setting, runs, end);
        bool has_values = false;
        for (gp_run *run = runs; run != end; run++) {
            has_values |= gp_settings_has(&run->settings, setting);
            if (is_setting && setting == GP_SET_PROCESSES) /* here an empty cell means one */
                gp_assume_default(&run->settings, setting);
            if (is_setting)
                gp_run_drop_label(run, table->columns[column].heading);
            else
                gp_settings_unset(&run->settings, setting);
        }
        if (has_values && !is_vouched)
            say_how_taken(table, column, is_setting, warnings);
    }
}

bool gp_label_needs_mark(const gp_measurements *table, const char *name, bool has_later_settings)
{
    gp_setting setting;
    const char *start = name + strspn(name, "#*` "); /* as in "# GPUs (per node)" */
    const gp_text bare = gp_text_of("%.*s", (int)strcspn(start, "([*`:"), start);
    if (gp_setting_find(bare.text, &setting, NULL) != GP_OK || !gp_setting_is_later(setting))
        return false;
    if (has_later_settings)
        return true;
    const gp_run *end = table->runs + table->run_count;
    gp_settings parsed = {0};
    for (const gp_run *run = table->runs; run != end; run++)
        if (*gp_run_label(run, name) && gp_settings_parse(&parsed, setting, gp_run_label(run, name),
                                                          GP_FROM_FILE, NULL) != GP_OK)
            return false;
    return is_plain(setting, table->runs, end) || rows_vouch(table, 0);
}
