#include "cli/output/explanation.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/output/node_loads.h"
#include "cli/output/terminal.h"
#include "sim/present/text/collective.h"
#include "sim/present/text/distance.h"
#include "sim/present/text/fixes.h"
#include "sim/present/text/headroom.h"
#include "sim/present/text/loss_steps.h"
#include "sim/present/text/packet_loss.h"
#include "sim/present/text/pattern.h"
#include "sim/present/text/settings.h"
#include "sim/study/tune/latency_parts.h"

enum { DETAIL_INDENT = 6, FIX_COLUMN = 22 };

void cli_print_heading(const char *title)
{
    printf("\n%s%s%s\n", cli_escape(CLI_BOLD), title, cli_escape(CLI_PLAIN));
}

size_t cli_print_sentences(gp_strings sentences, const char *bullet, int indent)
{
    const size_t count = sentences.count;
    for (size_t i = 0; i < count; i++)
        cli_print_wrapped(bullet, indent, sentences.items[i]);
    cli_pool->has_failed |= gp_strings_end(&sentences, NULL) != GP_OK;
    return count;
}

static void print_losses(const gp_prediction *prediction, const gp_loss_breakdown *losses)
{
    const gp_workload *work = &prediction->system.work;
    cli_print_heading(gp_string(cli_pool, "%-28s %12s %12s",
                                work->pattern == GP_COLLECTIVE ? "Where the bus bandwidth goes"
                                                               : "Where the rate goes",
                                "allows", "leaves"));
    for (const gp_loss_step *step = losses->steps; step < losses->steps + losses->count; step++) {
        const char *mark = gp_step_mark(step);
        printf("%s  %-26s %12s %12s%s%s%s\n", cli_escape(step->is_binding ? CLI_BOLD : CLI_PLAIN),
               gp_step_title(prediction, step), gp_step_allows(work, losses, step).text,
               gp_work_figure_text(work, GP_GOODPUT, step->goodput_bps).text, *mark ? "  <- " : "",
               mark, cli_escape(CLI_PLAIN));
        cli_print_wrapped("", DETAIL_INDENT, gp_step_arithmetic(cli_pool, prediction, step));
    }
}

static void print_latency_parts(const gp_prediction *prediction)
{
    static const char *const TITLES[GP_LATENCY_PARTS] = {"posting and the doorbell",
                                                         "fetching from memory",
                                                         "the two adapters",
                                                         "forward error correction",
                                                         "cables",
                                                         "switches",
                                                         "the bytes on the wire",
                                                         "waiting for the bottleneck",
                                                         "delivery and polling",
                                                         "the rest"};
    const gp_latency_parts parts = gp_latency_parts_of(prediction);
    const double least_s = 0.5e-9;
    if (!parts.apply)
        return;
    cli_print_heading("Where the time goes");
    for (gp_latency_part part = 0; part < GP_LATENCY_PARTS; part++)
        if (parts.seconds[part] >= least_s)
            printf("  %-26s %12s %11.0f%%\n", TITLES[part], gp_time_text(parts.seconds[part]).text,
                   100 * parts.seconds[part] / prediction->estimate[GP_LATENCY].value);
}

static gp_text length_text(double length_m)
{
    return isfinite(length_m) ? gp_length_text(length_m) : gp_text_of("any length");
}

static void print_loss_costs(const gp_cable_study *cable)
{
    const gp_loss_costs *costs = &cable->loss_costs;
    printf("\n  %-24s", "If the cable lost");
    for (gp_loss_cure cure = 0; cure < GP_LOSS_CURES; cure++)
        if (gp_loss_cure_name(cli_pool, costs, cure))
            printf(" %16s", gp_loss_cure_name(cli_pool, costs, cure));
    for (size_t i = 0; i < costs->count; i++) {
        printf("\n  %-24s", gp_packet_share_words(cli_pool, costs->share[i]));
        for (gp_loss_cure cure = 0; cure < GP_LOSS_CURES; cure++)
            if (gp_loss_cure_name(cli_pool, costs, cure))
                printf(" %16s", gp_loss_cost_text(costs->goodput_bps[i][cure]).text);
    }
    putchar('\n');
    cli_print_wrapped("", 2, gp_loss_costs_note(cli_pool, cable));
}

static void print_cable(const gp_workload *work, const gp_cable_study *cable)
{
    const gp_credit_loop *loop = &cable->loop;
    const char *reach = cable->is_roce ? "lossless up to" : "full rate up to";
    const bool has_buffer = !cable->is_roce || cable->has_pfc;
    cli_print_heading(gp_string(cli_pool, "The %s cable", length_text(cable->length_m).text));
    cli_print_wrapped("", 2, gp_cable_finding(cli_pool, cable));
    printf("\n  %-22s %s\n", cable->is_roce ? "pause round trip" : "credit round trip",
           gp_time_text(loop->round_trip_s).text);
    if (has_buffer)
        printf("  %-22s %s needed, %s at hand%s\n",
               cable->is_roce ? "PFC headroom" : "buffer per lane",
               gp_bytes_text(loop->needed_bytes).text, gp_bytes_text(loop->at_hand_bytes).text,
               loop->buffer_is_guess && !cable->is_roce ? " (a guess)" : "");
    if (cable->starvation != GP_STARVED_BY_TURNS)
        printf("  %-22s %s needed, %s at hand\n", "window",
               gp_bytes_text(cable->window_needed_bytes).text,
               gp_bytes_text(cable->window_bytes).text);
    if (has_buffer)
        printf("  %-22s %s%s\n", reach, length_text(loop->longest_full_m).text,
               cable->is_roce ? ", with the headroom at hand" : "");
    gp_strings notes = gp_headroom_notes(cli_pool, cable);
    if (notes.count)
        putchar('\n');
    cli_print_sentences(notes, "  -", 4);
    if (cable->loss_costs.count)
        print_loss_costs(cable);
    if (!has_buffer)
        return;
    if (cable->option_count)
        printf("\n  %-26s %12s %19s\n", "With", "gives", reach);
    for (size_t i = 0; i < cable->option_count; i++) {
        const gp_cable_option *option = &cable->options[i];
        printf("  %-26s %12s %19s\n", gp_flags_text(cli_pool, &option->changes),
               gp_work_figure_text(work, GP_GOODPUT, option->goodput_bps).text,
               length_text(option->longest_full_m).text);
    }
}

/* The flags are never broken, so that they can be copied. */
static void print_fix(const gp_fix *fix, const gp_workload *work)
{
    const gp_metric metric = work->benchmark->metric;
    const char *flags = gp_flags_text(cli_pool, &fix->changes);
    const int column = printf("  %6s %11s  %s:", gp_gain_text(fix->gain).text,
                              gp_work_figure_text(work, metric, fix->value[metric]).text,
                              gp_fix_title(cli_pool, fix));
    if (column + 1 + (int)strlen(flags) <= CLI_COLUMNS)
        printf(" %s\n", flags);
    else
        printf("\n%*s%s\n", FIX_COLUMN, "", flags);
}

static void print_fixes(const gp_prediction *prediction, const gp_fixes *fixes)
{
    const gp_fix *order[GP_MAX_FIXES];
    const size_t helpful = gp_fixes_in_reading_order(fixes, order);
    cli_print_heading("What would help");
    if (!helpful)
        puts("  " GP_NOTHING_HELPS);
    for (size_t i = 0; i < fixes->count; i++) {
        if (i == helpful)
            cli_print_heading("What would not help");
        print_fix(order[i], &prediction->system.work);
        if (i < helpful)
            cli_print_wrapped("", DETAIL_INDENT, gp_fix_how(cli_pool, prediction, order[i]));
    }
}

void cli_print_explanation(const gp_explanation *explanation)
{
    const char *pattern = gp_pattern_words(cli_pool, &explanation->prediction);
    print_latency_parts(&explanation->prediction);
    print_losses(&explanation->prediction, &explanation->losses);
    if (*pattern) {
        putchar('\n');
        cli_print_wrapped("", 2, pattern);
    }
    cli_print_node_loads(&explanation->prediction.system, explanation->trees);
    if (explanation->cable.matters)
        print_cable(&explanation->prediction.system.work, &explanation->cable);
    print_fixes(&explanation->prediction, &explanation->fixes);
}
