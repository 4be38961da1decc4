#include "calibrate/import/nccl/test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/hardware/identity.h"
#include "calibrate/import/nccl/network.h"
#include "calibrate/import/nccl/sweep.h"
#include "calibrate/import/paste/run_builder.h"

typedef struct sweep {
    const gp_nccl_row *rows;
    size_t count;
    gp_word name;      /* or empty */
    const char *tests; /* that it could be */
    gp_rank_range ranks;
} sweep;

static bool could_be(const char *tests, const char *name)
{
    /* alltoallv's rows are alltoall's. */
    name = strcmp(name, "alltoallv_perf") == 0 ? "alltoall_perf" : name;
    return *name && gp_lists_word(tests, name);
}

/* The program's own word, else its command line's if the rows bear that out, else the rows'. */
static void name_sweep(const gp_nccl_test *test, bool is_first, sweep *part, gp_reading *reading)
{
    const double least_ranks = fmax(gp_rank_list_least(&test->ranks), test->log.ranks);
    const char *typed = test->command.test.text;
    part->tests = gp_nccl_sweep_tests(part->rows, part->count, &test->headings, least_ranks);
    if (*test->name.text && (is_first || could_be(part->tests, test->name.text)))
        part->name = test->name;
    else if (could_be(part->tests, typed) || (least_ranks == 1 && strlen(typed) > 1))
        part->name = test->command.test;
    else if (!strchr(part->tests, ' '))
        part->name = gp_word_of(part->tests, GP_NAME_BYTES);
    else if (part->rows->has_root) /* neither is modelled, so nothing hangs on it */
        part->name = (gp_word){"gather_or_scatter"};
    else
        gp_reading_warn(reading, part->rows->line,
                        "these rows could be from %s; say which with --benchmark", part->tests);
    if (strlen(typed) > 1 && *part->name.text && strcmp(typed, part->name.text) != 0)
        gp_reading_warn(reading, part->rows->line,
                        "these rows are from %s, though the command above them runs %s",
                        part->name.text, typed);
}

static void count_ranks(const gp_nccl_test *test, sweep *part, gp_reading *reading)
{
    const gp_nccl_log *log = &test->log;
    gp_run_builder *run = &reading->run;
    gp_rank_range *range = &part->ranks;
    *range = gp_nccl_sweep_ranks(part->rows, part->count, part->name.text);
    if (gp_ranks_allow(*range, log->ranks))
        *range = (gp_rank_range){log->ranks, log->ranks};
    if (!test->ranks.has_groups && gp_rank_list_least(&test->ranks) > range->most)
        gp_reading_warn(reading, part->rows->line,
                        "these rows are of %s ranks, so the longer list above them is not used",
                        gp_ranks_text(*range).text);
    const double gpus = gp_rank_list_gpus(&test->ranks, range);
    if (test->ranks.has_groups)
        run->unmodelled = "several groups of ranks at once";
    else if (gpus < 0)
        run->unmodelled = "unequal numbers of GPUs on its nodes";
    else if (range->most == 1)
        run->unmodelled = "only one GPU";
    else if (gpus > 0)
        gp_builder_set(reading, GP_SET_GPUS, gpus);
    else if (log->gpus > 0 && gp_ranks_allow(*range, log->nodes * log->gpus))
        gp_builder_set(reading, GP_SET_GPUS, log->gpus);
    else
        gp_builder_set_option(reading, GP_SET_NODES, test->command.nodes);
    gp_ranks_settle(*range, &run->settings);
    const double ranks = run->settings.number[GP_SET_NODES] * run->settings.number[GP_SET_GPUS];
    if (ranks > 0)
        *range = (gp_rank_range){ranks, ranks};
    else if (!run->unmodelled)
        gp_reading_warn(reading, part->rows->line,
                        "the run had %s ranks, but the text does not show on how many nodes",
                        gp_ranks_text(*range).text);
}

static void name_gpu(const gp_nccl_test *test, gp_reading *reading)
{
    const char *model = test->ranks.gpu.text;
    const gp_part *gpu = gp_part_named_in(reading->catalogue, GP_PART_GPU, model);
    reading->run.gpu.name = test->ranks.gpu;
    if (strcasestr(model, "PCIe"))
        gp_settings_put(&reading->run.settings, GP_SET_SERVER_NVLINK, GP_NO_NVLINK, GP_FROM_FILE);
    if (gpu)
        gp_settings_put_name(&reading->run.settings, GP_SET_GPU, gpu->name, GP_FROM_FILE);
    else if (*model)
        gp_reading_warn(reading, test->first_line,
                        "'%s' names no GPU of the catalogue; give the nearest with --gpu", model);
}

static gp_status label_run(const gp_nccl_test *test, const sweep *part,
                           const gp_nccl_network *network, gp_reading *reading)
{
    gp_measurements *table = &reading->import->measurements;
    gp_run *run = &table->runs[table->run_count - 1];
    GP_TRY(gp_run_set_label(run, "ranks", gp_ranks_text(part->ranks).text, reading->error));
    if (!*part->name.text)
        GP_TRY(gp_run_set_label(run, "could-be", part->tests, reading->error));
    return gp_nccl_network_label(network, &test->log, run, reading->error);
}

static void add_sweep(const gp_nccl_test *test, sweep *part, gp_reading *reading)
{
    gp_run_builder *run = &reading->run;
    name_sweep(test, part->rows == test->rows, part, reading);
    gp_builder_name(reading, part->name.text);
    run->tool = "nccl-tests";
    run->launch = &test->command.launch;
    count_ranks(test, part, reading);
    name_gpu(test, reading);
    const gp_nccl_network network = gp_nccl_network_describe(
        &test->log, gp_collective_of(&run->settings), &run->settings, reading->import);
    run->flags = test->flags | (network.uses_sockets ? GP_RUN_SOCKETS : 0);
    for (const gp_nccl_row *row = part->rows; row != part->rows + part->count; row++) {
        run->flags |= row->is_wrong ? GP_RUN_WRONG_RESULTS : 0;
        gp_builder_add_row(
            reading, (gp_measurement){.line = row->line,
                                      .size_bytes = row->size_bytes,
                                      .metric = GP_LATENCY,
                                      .value = row->first.time_s.value,
                                      .also[GP_GOODPUT] = row->first.bus_gbyte_s.value * 8e9});
    }
    if (run->row_count && reading->status == GP_OK)
        reading->status = label_run(test, part, &network, reading);
    gp_builder_close(reading);
}

/* Only a run on one or two hosts has a node, and a peer. */
static void name_hosts(const gp_nccl_test *test, gp_reading *reading)
{
    const gp_rank_list *ranks = &test->ranks;
    reading->writer = test->file;
    reading->command = (gp_command){0};
    gp_reading_name_hosts(reading, (gp_word){""}, &test->command.launch);
    if (!ranks->count)
        return;
    const gp_listed_rank *other = NULL;
    bool has_more = false;
    for (const gp_listed_rank *rank = ranks->items; rank != ranks->items + ranks->count; rank++) {
        other = other || rank->host == ranks->items->host ? other : rank;
        has_more |= rank->host != ranks->items->host && rank->host != other->host;
    }
    const bool is_known = !has_more && !ranks->is_abridged;
    reading->node = is_known ? ranks->items->name : (gp_word){""};
    reading->peer = is_known && other ? other->name : (gp_word){""};
}

void gp_nccl_test_add_runs(gp_nccl_test *test, gp_reading *reading)
{
    char *members = gp_rank_list_hosts(&test->ranks);
    if (!members) {
        reading->status = GP_NO_MEMORY(reading->error);
        return;
    }
    name_hosts(test, reading);
    reading->members = *members ? members : NULL;
    gp_nccl_environment_fill(&test->log.environment, &test->command.environment);
    if (test->has_empty_rows)
        gp_reading_warn(reading, test->first_line,
                        "rows of size 0 moved no data, so they are left out");
    if (!test->row_count)
        gp_reading_failed_run(reading, test->first_line, "this run of nccl-tests has no whole row");
    for (size_t done = 0; done < test->row_count && reading->status == GP_OK;) {
        sweep part = {.rows = test->rows + done,
                      .count = gp_nccl_sweep_length(test->rows + done, test->row_count - done)};
        add_sweep(test, &part, reading);
        done += part.count;
    }
    reading->members = NULL;
    free(members);
}
