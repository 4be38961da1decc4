#include "cli/output/sweep.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/call/job.h"
#include "cli/output/terminal.h"
#include "model/io/csv.h"
#include "plots/gnuplot/draw.h"
#include "sim/present/json/sweep.h"
#include "sim/present/text/collective.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/settings.h"
#include "sim/present/text/sweep.h"

enum { NARROWEST_PLOT = 50, WIDEST_PLOT = 140 };
enum { JSON_DIGITS = 12, MOST_WARNINGS = 3, MOST_VALUE_LETTERS = 160 };
#define COLLECTIVE_ROW "%12s  %16s  %12s  %8s  %-9s  %s\n"

typedef struct writer {
    const gp_sweep *sweep;
    cli_sweep_form form;
    FILE *stream;
    gp_sweep_summary *summary;
    int widths[GP_MAX_AXES];
    gp_warnings warnings;
    bool is_of_collectives;
} writer;

static void write_table_head(writer *out)
{
    for (size_t i = 0; i < out->sweep->axis_count; i++) {
        const gp_sweep_axis *axis = &out->sweep->axes[i];
        const gp_text name = gp_setting_name(axis->setting);
        size_t width = strlen(name.text);
        for (const gp_sweep_value *each = axis->values; each < axis->values + axis->count; each++)
            width = strlen(each->text) > width ? strlen(each->text) : width;
        out->widths[i] = (int)width;
        fprintf(out->stream, "%*s  ", out->widths[i], name.text);
    }
    if (out->is_of_collectives)
        fprintf(out->stream, COLLECTIVE_ROW, "busbw", "90% range", "algbw", "time", "algorithm",
                "bottleneck");
    else
        fprintf(out->stream, "%10s  %12s  %12s  %8s  %s\n", "goodput", "90% range", "message rate",
                "latency", "bottleneck");
}

static void write_collective(FILE *stream, const gp_prediction *prediction)
{
    const gp_estimate bus = prediction->estimate[GP_GOODPUT];
    const double time_s = prediction->estimate[GP_LATENCY].value;
    fprintf(stream, COLLECTIVE_ROW, gp_bus_rate_text(bus.value).text,
            gp_range_text(bus, gp_unit_scale("GB/s", GP_BIT_RATE)).text,
            gp_bus_rate_text(8 * prediction->system.work.size_bytes / time_s).text,
            gp_time_text(time_s).text, gp_algorithm_name(prediction->system.collective.algorithm),
            gp_limit_name(prediction->cause.limit));
}

static void write_table_row(const writer *out, const gp_sweep_point *point)
{
    for (size_t i = 0; i < out->sweep->axis_count; i++)
        fprintf(out->stream, "%*s  ", out->widths[i],
                gp_sweep_value_at(out->sweep, i, point->index)->text);
    if (point->status != GP_OK) {
        fprintf(out->stream, "impossible: %s\n", point->error.message);
        return;
    }
    if (out->is_of_collectives) {
        write_collective(out->stream, &point->prediction);
        return;
    }
    const gp_estimate *estimate = point->prediction.estimate;
    const gp_unit unit = gp_largest_unit(estimate[GP_GOODPUT].value, GP_BIT_RATE);
    fprintf(out->stream, "%10s  %12s  %12s  %8s  %s\n",
            gp_rate_text(estimate[GP_GOODPUT].value).text,
            gp_range_text(estimate[GP_GOODPUT], unit.scale).text,
            gp_quantity_text(estimate[GP_MESSAGE_RATE].value, GP_FREQUENCY).text,
            gp_time_text(estimate[GP_LATENCY].value).text,
            gp_bottleneck_name(point->prediction.bottleneck));
}

static void write_csv_head(const writer *out)
{
    for (size_t i = 0; i < out->sweep->axis_count; i++)
        fprintf(out->stream, "%s,", gp_setting_name(out->sweep->axes[i].setting).text);
    fputs("goodput_bps,goodput_low_bps,goodput_high_bps,"
          "message_rate_hz,message_rate_low_hz,message_rate_high_hz,"
          "latency_s,latency_low_s,latency_high_s,bottleneck,note\n",
          out->stream);
}

static gp_status write_csv_row(const writer *out, const gp_sweep_point *point, gp_error *error)
{
    gp_csv csv = {.stream = out->stream};
    for (size_t i = 0; i < out->sweep->axis_count; i++)
        gp_csv_text(&csv, gp_sweep_value_at(out->sweep, i, point->index)->text);
    const gp_sweep_result result = gp_sweep_result_of(point);
    for (gp_metric metric = 0; metric < GP_METRICS; metric++) {
        gp_csv_number(&csv, result.estimate[metric].value);
        gp_csv_number(&csv, result.estimate[metric].low);
        gp_csv_number(&csv, result.estimate[metric].high);
    }
    const bool is_possible = point->status == GP_OK;
    gp_csv_text(&csv, is_possible ? gp_bottleneck_name(result.bottleneck) : "impossible");
    gp_strings pool = {0}; /* of its own, so that memory does not grow with the sweep */
    const char *note = is_possible ? "" : point->error.message;
    for (size_t i = 0; is_possible && i < point->prediction.warnings.count; i++)
        note = gp_join(&pool, note, " | ", point->prediction.warnings.text[i]);
    gp_csv_text(&csv, note);
    gp_csv_end_row(&csv);
    return gp_strings_end(&pool, error);
}

static gp_status write_json(const writer *out, const char *before, json_t *value, gp_error *error)
{
    if (!value)
        return GP_NO_MEMORY(error);
    fputs(before, out->stream);
    json_dumpf(value, out->stream, JSON_REAL_PRECISION(JSON_DIGITS));
    json_decref(value);
    return GP_OK;
}

static void write_head(writer *out)
{
    if (out->form == CLI_SWEEP_TABLE)
        write_table_head(out);
    else if (out->form == CLI_SWEEP_CSV)
        write_csv_head(out);
    else
        fputs("{\"points\": [", out->stream);
}

static gp_status take_point(void *context, const gp_sweep_point *point, gp_error *error)
{
    writer *out = context;
    cli_job_clear_line();
    if (out->summary->count == 0)
        write_head(out);
    if (out->form == CLI_SWEEP_TABLE)
        write_table_row(out, point);
    else if (out->form == CLI_SWEEP_CSV)
        GP_TRY(write_csv_row(out, point, error));
    else /* one point to a line, so that a long sweep is never held in memory */
        GP_TRY(write_json(out, out->summary->count ? ",\n" : "\n",
                          gp_sweep_point_json(out->sweep, point), error));

    if (point->status == GP_OK)
        gp_warnings_merge(&out->warnings, &point->prediction.warnings);
    GP_TRY(gp_sweep_summary_add(out->summary, out->sweep, point, error));
    return ferror(out->stream) ? GP_FAIL(error, "cannot write the output: %s", strerror(errno))
                               : GP_OK;
}

/* Under a table. CSV has no place for them, so there they are warnings. */
static void write_assumptions(const writer *out)
{
    const char *heading = "\nThese assumed settings change too. Give one as a flag to hold it.\n";
    for (size_t i = 0; i < GP_WATCHED_SETTINGS; i++) {
        const gp_assumed *each = &out->summary->assumed[i];
        if (!gp_assumed_changes(each))
            continue;
        const char *change =
            gp_string(cli_pool, "%s changes with %s: %s", gp_setting_name(each->setting).text,
                      gp_assumed_axes_text(cli_pool, out->sweep, each, NULL),
                      gp_assumed_values_text(cli_pool, out->sweep, each, MOST_VALUE_LETTERS));
        if (out->form == CLI_SWEEP_TABLE)
            fprintf(out->stream, "%s  %s\n", heading, change);
        else
            cli_print_warning("the assumed %s", change);
        heading = "";
    }
}

static void print_warnings(const writer *out)
{
    for (size_t i = 0; i < out->warnings.count && i < MOST_WARNINGS; i++)
        cli_print_warning("%s", out->warnings.text[i]);
    if (out->warnings.count > MOST_WARNINGS)
        cli_print_warning("there are more; --csv and --json give each point's own");
    if (out->summary->impossible)
        cli_print_warning("%zu of %zu points %s impossible, and marked so",
                          out->summary->impossible, out->summary->count,
                          out->summary->impossible == 1 ? "is" : "are");
}

gp_status cli_sweep_write(const gp_sweep *sweep, cli_sweep_form form, FILE *stream,
                          gp_sweep_summary *summary, gp_error *error)
{
    writer out = {.sweep = sweep, .form = form, .stream = stream, .summary = summary};
    out.is_of_collectives = gp_sweep_is_of_collectives(sweep);
    cli_job_allow_partial();
    GP_TRY(gp_sweep_run(sweep, take_point, &out, error));
    cli_job_finish();
    if (summary->count < sweep->end - sweep->first) {
        if (summary->count == 0)
            return gp_progress_check(sweep->sources->progress, error);
        cli_job_mark_partial(false, "it has the first %zu of %zu points", summary->count,
                             sweep->end - sweep->first);
    }
    if (summary->count == 0) /* there are more shards than points */
        write_head(&out);
    if (form == CLI_SWEEP_JSON) {
        GP_TRY(write_json(
            &out, "\n], \"assumed_changes\": ", gp_assumed_changes_json(sweep, summary), error));
        fputs(cli_job_is_partial() ? ", \"partial\": true}\n" : "}\n", stream);
    } else {
        write_assumptions(&out);
    }
    print_warnings(&out);
    return GP_OK;
}

gp_status cli_print_figure(const gp_figure *figure, FILE *stream, const char *keep_folder,
                           gp_error *error)
{
    struct winsize size;
    const int columns =
        ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : CLI_COLUMNS;
    const int width = (int)fmin(fmax(columns - 1, NARROWEST_PLOT), WIDEST_PLOT);
    gp_buffer text = {0};
    const gp_status status = gp_draw_text(figure, width, keep_folder, &text, error);
    fflush(stdout);
    if (status == GP_OK)
        fprintf(stream, "\n%s", gp_buffer_text(&text));
    gp_buffer_free(&text);
    return status;
}
