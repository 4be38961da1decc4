#include "cli/output/explanation.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/output/terminal.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/settings.h"

/* A limit FAR_ABOVE times the advertised rate is not worth a figure. */
enum { DETAIL_INDENT = 6, FIX_COLUMN = 22, FAR_ABOVE = 10 };

void cli_print_heading(const char *title)
{
    printf("\n%s%s%s\n", cli_escape(CLI_BOLD), title, cli_escape(CLI_PLAIN));
}

static void print_losses(const gp_explanation *explanation)
{
    const gp_loss_breakdown *losses = &explanation->losses;
    cli_print_heading(
        gp_text_of("%-28s %12s %12s", "Where the rate goes", "allows", "leaves").text);
    for (const gp_loss_step *step = losses->steps; step < losses->steps + losses->count; step++) {
        const bool is_last = step + 1 == losses->steps + losses->count;
        const bool is_remote = step->limit_bps > FAR_ABOVE * losses->steps[0].limit_bps;
        printf("%s  %-26s %12s %12s%s%s\n", cli_escape(step->is_binding ? CLI_BOLD : CLI_PLAIN),
               gp_step_title(&explanation->prediction, step),
               is_last     ? ""
               : is_remote ? "far more"
                           : gp_rate_text(step->limit_bps).text,
               gp_rate_text(step->goodput_bps).text,
               step->is_binding ? "  <- binds"
               : step->is_next  ? "  <- next"
                                : "",
               cli_escape(CLI_PLAIN));
        cli_print_wrapped("", DETAIL_INDENT,
                          gp_step_arithmetic(cli_pool, &explanation->prediction, step));
    }
}

static gp_text length_text(double length_m)
{
    return isfinite(length_m) ? gp_length_text(length_m) : gp_text_of("any length");
}

static void print_cable_options(const gp_cable_study *cable)
{
    if (cable->option_count)
        printf("\n  %-26s %12s %19s\n", "With", "gives",
               cable->is_roce ? "lossless up to" : "full rate up to");
    for (size_t i = 0; i < cable->option_count; i++) {
        const gp_cable_option *option = &cable->options[i];
        printf("  %-26s %12s %19s\n", gp_flags_text(cli_pool, &option->changes),
               gp_rate_text(option->goodput_bps).text, length_text(option->longest_full_m).text);
    }
}

static void print_cable(const gp_cable_study *cable)
{
    const gp_credit_loop *loop = &cable->loop;
    cli_print_heading(gp_text_of("The %s cable", length_text(cable->length_m).text).text);
    cli_print_wrapped("", 2, cable->finding.text);
    printf("\n  %-22s %s\n", cable->is_roce ? "pause round trip" : "credit round trip",
           gp_time_text(loop->round_trip_s).text);
    printf("  %-22s %s needed, %s at hand%s\n", cable->is_roce ? "PFC headroom" : "buffer per lane",
           gp_bytes_text(loop->needed_bytes).text, gp_bytes_text(loop->at_hand_bytes).text,
           loop->buffer_is_guess && !cable->is_roce ? " (a guess)" : "");
    if (cable->starvation != GP_STARVED_BY_TURNS)
        printf("  %-22s %s needed, %s at hand\n", "window",
               gp_bytes_text(cable->window_needed_bytes).text,
               gp_bytes_text(cable->window_bytes).text);
    printf("  %-22s %s\n", cable->is_roce ? "lossless up to" : "full rate up to",
           length_text(loop->longest_full_m).text);
    print_cable_options(cable);
}

/* The flags are never broken, so that they can be copied. */
static void print_fix(const gp_fix *fix, gp_metric metric)
{
    const int column = printf("  %6s %11s  %s:", gp_gain_text(fix->gain).text,
                              gp_metric_text(metric, fix->value[metric]).text, fix->title.text);
    if (column + 1 + (int)strlen(gp_flags_text(cli_pool, &fix->changes)) <= CLI_COLUMNS)
        printf(" %s\n", gp_flags_text(cli_pool, &fix->changes));
    else
        printf("\n%*s%s\n", FIX_COLUMN, "", gp_flags_text(cli_pool, &fix->changes));
}

static void print_fixes(const gp_explanation *explanation)
{
    const size_t count = explanation->fixes.count;
    const gp_metric metric = explanation->prediction.system.work.benchmark->metric;
    const gp_fix *order[GP_MAX_FIXES];
    gp_fixes_in_reading_order(&explanation->fixes, order);
    size_t i = 0;
    cli_print_heading("What would help");
    for (; i < count && order[i]->gain >= GP_LEAST_GAIN; i++) {
        print_fix(order[i], metric);
        cli_print_wrapped("", DETAIL_INDENT, order[i]->how.text);
    }
    if (i == 0)
        puts("  None of the changes that were tried.");
    if (i < count)
        cli_print_heading("What would not help");
    for (; i < count; i++)
        print_fix(order[i], metric);
}

void cli_print_explanation(const gp_explanation *explanation)
{
    const char *pattern = gp_pattern_words(cli_pool, &explanation->prediction);
    print_losses(explanation);
    if (*pattern) {
        putchar('\n');
        cli_print_wrapped("", 2, pattern);
    }
    if (explanation->cable.matters)
        print_cable(&explanation->cable);
    print_fixes(explanation);
}
