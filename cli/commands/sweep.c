#include <stdlib.h>
#include <string.h>

#include "cli/call/command.h"
#include "cli/call/job.h"
#include "cli/output/sweep.h"
#include "cli/output/terminal.h"
#include "model/base/names.h"
#include "model/io/files.h"
#include "model/text/shell_word.h"
#include "plots/figures/sweep.h"
#include "plots/gnuplot/draw.h"

enum { MOST_SHARDS = 1000000 };

typedef struct request {
    cli_sweep_form form;
    const char *output; /* or NULL for standard output */
    const char *plot;   /* NULL for none; empty for the terminal */
    gp_metric metric;
} request;

static gp_status read_axes(const cli_call *call, gp_sweep *sweep, gp_error *error)
{
    const char *text;
    for (size_t i = 0; (text = gp_query_nth_value(&call->query, "vary", i)); i++) {
        const gp_status status = gp_sweep_vary(sweep, text, error);
        if (status != GP_OK) {
            gp_error_locate(error, "--vary %.80s", text);
            return status;
        }
    }
    if (!sweep->axis_count)
        return GP_REFUSE(error,
                         "say what to vary, as in --vary cable=1m..10km or --vary vls=1,2,4");
    double threads = 0;
    GP_TRY(
        gp_query_quantity(&call->query, "threads", GP_WHOLE, 1, GP_MAX_THREADS, &threads, error));
    sweep->threads = (int)threads;
    return GP_OK;
}

static gp_status read_shard(const cli_call *call, gp_sweep *sweep, gp_error *error)
{
    const char *text = cli_value(call, "shard");
    if (!text)
        return GP_OK;
    const char *slash = strchr(text, '/');
    const char *before = gp_string(cli_pool, "%.*s", (int)strcspn(text, "/"), text);
    double shard = 0, shards = 0;
    if (!slash || gp_quantity_parse(before, GP_WHOLE, &shard, NULL) != GP_OK ||
        gp_quantity_parse(slash + 1, GP_WHOLE, &shards, NULL) != GP_OK || shard < 1 ||
        shard > shards || shards > MOST_SHARDS)
        return GP_REFUSE(error,
                         "--shard: '%.40s' is not I/N, with I from 1 to N and N at most %d; the "
                         "first of eight is 1/8",
                         text, MOST_SHARDS);
    gp_sweep_shard(sweep, (size_t)shard, (size_t)shards);
    return GP_OK;
}

static gp_status read_form(const cli_call *call, request *asked, gp_error *error)
{
    const bool wants_csv = cli_value(call, "csv") != NULL;
    if (wants_csv && call->json)
        return GP_REFUSE(error, "choose one of --csv and --json");
    asked->output = cli_output_path(call);
    const char *dot = asked->output ? strrchr(asked->output, '.') : NULL;
    const char *extension = dot && !wants_csv && !call->json ? dot : "";
    asked->form = wants_csv || strcasecmp(extension, ".csv") == 0     ? CLI_SWEEP_CSV
                  : call->json || strcasecmp(extension, ".json") == 0 ? CLI_SWEEP_JSON
                                                                      : CLI_SWEEP_TABLE;
    gp_format format;
    if (asked->output && gp_format_of(asked->output, &format, NULL) == GP_OK)
        return GP_REFUSE(error, "--output takes the numbers; for a picture, write --plot=%s",
                         gp_shell_word(asked->output).text);
    return GP_OK;
}

static gp_status read_metric(const cli_call *call, gp_metric *metric, gp_error *error)
{
    static const char *const NAMES[GP_METRICS] = {"goodput", "message-rate", "latency"};
    const char *name = cli_value(call, "metric");
    if (!name) {
        const gp_benchmark *benchmark = NULL;
        gp_benchmark_find(gp_settings_name(&call->query.settings, GP_SET_BENCHMARK), &benchmark,
                          NULL);
        *metric = benchmark ? benchmark->metric : GP_GOODPUT;
        return GP_OK;
    }
    static const char *const NCCL_NAMES[GP_METRICS] = {"busbw", "message-rate", "time"};
    for (*metric = 0; *metric < GP_METRICS; ++*metric)
        if (gp_same_name(name, NAMES[*metric]) || gp_same_name(name, NCCL_NAMES[*metric]))
            return GP_OK;
    return GP_REFUSE(error, "--metric: '%.40s' is not goodput, message-rate or latency", name);
}

static gp_status read_plot(const cli_call *call, const gp_sweep *sweep, request *asked,
                           gp_error *error)
{
    asked->plot = cli_value(call, "plot");
    /* getopt leaves the FILE of "--plot FILE" as an operand. */
    if (call->query.operand_count && (!asked->plot || *asked->plot))
        return GP_REFUSE(error,
                         "unexpected '%.64s'; each setting needs its own --vary, and a file needs "
                         "--output or --plot",
                         call->query.operands[0]);
    if (call->query.operand_count)
        asked->plot = call->query.operands[0];
    if (!asked->plot)
        return cli_value(call, "keep") || cli_value(call, "metric") || cli_value(call, "title")
                   ? GP_REFUSE(error, "--keep, --metric and --title need --plot")
                   : GP_OK;
    if (cli_value(call, "shard"))
        return GP_REFUSE(error, "--plot draws a whole sweep, so it cannot go with --shard");
    gp_format format;
    if (*asked->plot)
        GP_TRY(gp_format_of(asked->plot, &format, error));
    GP_TRY(read_metric(call, &asked->metric, error));
    return gp_sweep_figure_check(sweep, error);
}

static gp_status write_points(const gp_sweep *sweep, const request *asked,
                              gp_sweep_summary *summary, gp_error *error)
{
    if (!asked->output) {
        /* So that an interrupted sweep has given each finished row, and none with a figure cut. */
        setvbuf(stdout, NULL, _IOLBF, 0);
        return cli_sweep_write(sweep, asked->form, stdout, summary, error);
    }
    gp_output_file file;
    GP_TRY(gp_output_open(&file, asked->output, error));
    const gp_status status = cli_sweep_write(sweep, asked->form, file.stream, summary, error);
    if (status == GP_OK && cli_job_is_partial())
        file.destination = gp_destination_of(cli_job_output_path(asked->output));
    if (status == GP_OK)
        return gp_output_commit(&file, error);
    gp_output_discard(&file);
    return status;
}

static gp_status draw(const cli_call *call, const gp_sweep *sweep, const request *asked,
                      const gp_sweep_summary *summary, gp_error *error)
{
    gp_figure figure;
    GP_TRY(gp_sweep_figure(cli_pool, sweep, summary, asked->metric, &figure, error));
    const char *title = cli_value(call, "title"), *keep = cli_value(call, "keep");
    figure.title = gp_shortened(title ? title : "", GP_TITLE_LETTERS);
    /* CSV and JSON on standard output must stay readable by programs. */
    FILE *terminal = asked->form == CLI_SWEEP_TABLE || asked->output ? stdout : stderr;
    const gp_status status = *asked->plot ? gp_draw_file(&figure, 1, asked->plot, keep, error)
                                          : cli_print_figure(&figure, terminal, keep, error);
    gp_figure_free(&figure);
    return status;
}

static gp_status run_sweep(const cli_call *call, gp_sweep *sweep, gp_sweep_summary *summary,
                           gp_error *error)
{
    request asked = {0};
    GP_TRY(read_axes(call, sweep, error));
    GP_TRY(read_form(call, &asked, error));
    GP_TRY(read_plot(call, sweep, &asked, error));
    GP_TRY(read_shard(call, sweep, error));
    if (asked.plot && !(summary->results = calloc(sweep->end, sizeof *summary->results)))
        return GP_NO_MEMORY(error);
    GP_TRY(write_points(sweep, &asked, summary, error));
    return asked.plot && !cli_job_is_partial() ? draw(call, sweep, &asked, summary, error) : GP_OK;
}

static gp_status run(cli_call *call, gp_error *error)
{
    gp_sweep sweep = {.sources = &call->query.sources, .base = call->query.settings, .end = 1};
    gp_sweep_summary summary = {0};
    const gp_status status = run_sweep(call, &sweep, &summary, error);
    gp_sweep_summary_free(&summary);
    gp_sweep_free(&sweep);
    return status;
}

static const cli_option OPTIONS[] = {
    {"vary", "NAME=VALUES", "a setting and its values; repeat it for every combination", false},
    {"csv", NULL, "write CSV, in SI units", false},
    {"output", "FILE", "write the points here; .csv and .json choose their format", false},
    {"plot", "FILE", "draw in the terminal, or to a .svg, .png or .pdf file", true},
    {"metric", "NAME",
     "plot goodput (busbw), message-rate or latency (time); absent: the benchmark's own", false},
    {"title", "TEXT", "the plot's title", false},
    {"keep", "DIR", "leave the plot's gnuplot script and data here", false},
    {"shard", "I/N", "run only the Ith of N equal shares of the sweep, counting from 1", false},
    {"threads", "N", "how many points to run at once; absent: one on each core", false},
    {0},
};

const cli_command cli_sweep_command = {
    .name = "sweep",
    .rank = 40,
    .summary = "predict over lists and ranges of settings, as a table or a plot",
    .most_operands = 1,
    .examples =
        "# How far can QDR reach, for each number of virtual lanes?\n"
        "goodput sweep --link QDR --vary cable=1m..10km --vary vls=1,2,4,8 --plot\n"
        "# Which links does each slot keep up with?\n"
        "goodput sweep --vary link=EDR,HDR,NDR --vary pcie=gen3x16,gen4x16,gen5x16\n"
        "goodput sweep --link HDR --vary size=2..8MiB --output sizes.csv --plot=sizes.svg\n",
    .description =
        "Values are separated by commas, and any of them may be a range, FROM..TO. A bare range "
        "takes "
        "round values: sizes double, and 1m..10km goes 1, 2, 5, 10. After a range, :50 asks for 50 "
        "values, :lin and :log choose their spacing, :+100m gives a step and :x4 a factor. A "
        "varied cable is the longest of the path.\n"
        "Every combination is predicted, on all cores; the result is the same on any number. One "
        "that is impossible is marked, and the sweep goes on.",
    .options = OPTIONS,
    .takes_settings = true,
    .run = run,
};
