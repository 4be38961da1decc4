#include "cli/output/prediction.h"

#include <stdio.h>
#include <string.h>

#include "cli/output/terminal.h"
#include "plots/figures/agreement.h"
#include "sim/present/text/collective.h"
#include "sim/present/text/evidence.h"
#include "sim/present/text/prediction.h"
#include "sim/present/text/settings.h"

static void print_metric(const gp_prediction *prediction, gp_metric metric)
{
    const gp_workload *work = &prediction->system.work;
    const gp_benchmark *benchmark = work->benchmark;
    const gp_estimate estimate = prediction->estimate[metric];
    const gp_text usual = gp_estimate_text(
        metric, estimate, metric == GP_GOODPUT && estimate.value >= 1e8 ? "Gb/s" : "");
    const bool is_headline = metric == benchmark->metric;
    printf("%-*s%s%s%s", CLI_LABEL_COLUMN, gp_metric_title(metric),
           is_headline ? cli_escape(CLI_BOLD) : "", usual.text,
           is_headline ? cli_escape(CLI_PLAIN) : "");
    if (metric == GP_GOODPUT && (work->bidirectional || benchmark->reports_round_trip))
        printf(", both directions summed");
    if (metric == GP_LATENCY)
        printf(", %s%s",
               benchmark->reports_round_trip   ? "per iteration, there and back"
               : gp_opcode_fetches(work->verb) ? "there and back"
                                               : "one way",
               is_headline || benchmark->reports_round_trip ? "" : ", on an idle path");
    putchar('\n');
    if (is_headline && !strstr(usual.text, benchmark->unit))
        cli_print_wrapped("", CLI_LABEL_COLUMN,
                          gp_join(cli_pool,
                                  gp_estimate_text(metric, estimate, benchmark->unit).text, ", ",
                                  benchmark->unit_note ? benchmark->unit_note : ""));
}

/* In nccl-tests' terms and units. */
static void print_collective(const gp_prediction *prediction)
{
    const gp_workload *work = &prediction->system.work;
    const gp_estimate bus = prediction->estimate[GP_GOODPUT];
    const double share = 8 * work->size_bytes / gp_counted_bits(work);
    const gp_estimate algorithm = {share * bus.value, share * bus.low, share * bus.high};
    printf("%-*s%s%s%s, the bus bandwidth\n", CLI_LABEL_COLUMN, "busbw", cli_escape(CLI_BOLD),
           gp_estimate_text(GP_GOODPUT, bus, "GB/s").text, cli_escape(CLI_PLAIN));
    printf("%-*s%s\n", CLI_LABEL_COLUMN, "algbw",
           gp_estimate_text(GP_GOODPUT, algorithm, "GB/s").text);
    printf("%-*s%s\n", CLI_LABEL_COLUMN, "Time",
           gp_estimate_text(GP_LATENCY, prediction->estimate[GP_LATENCY], "").text);
    cli_print_wrapped("Algorithm", CLI_LABEL_COLUMN,
                      gp_algorithm_words(cli_pool, &prediction->system));
}

void cli_print_assumptions(const gp_settings *resolved)
{
    /* Those that a buyer or an administrator can know, and that can move the answer. */
    static const gp_setting SHOWN[] = {
        GP_SET_BENCHMARK,    GP_SET_SIZE,
        GP_SET_MTU,          GP_SET_IPOIB,
        GP_SET_IP_MTU,       GP_SET_LINK,
        GP_SET_ROCE,         GP_SET_HCA,
        GP_SET_PCIE,         GP_SET_HOST,
        GP_SET_SERVER,       GP_SET_GPU,
        GP_SET_PLACEMENT,    GP_SET_GPUDIRECT,
        GP_SET_ACS,          GP_SET_MPS,
        GP_SET_MRRS,         GP_SET_SWITCHES,
        GP_SET_SWITCH,       GP_SET_CABLE,
        GP_SET_VLS,          GP_SET_BUFFER,
        GP_SET_PFC_HEADROOM, GP_SET_OUTSTANDING_READS,
        GP_SET_PFC,          GP_SET_CONGESTION_CONTROL,
        GP_SET_RECOVERY,     GP_SET_NODES,
        GP_SET_SHARP,        GP_SET_OVERSUBSCRIPTION,
    };
    const char *list = "";
    for (int end = 0; end < GP_ENDS; end++) {
        for (size_t i = 0; i < GP_COUNT(SHOWN); i++) {
            const gp_setting setting = gp_setting_at(SHOWN[i], end);
            if ((end == GP_PEER && setting == SHOWN[i]) || gp_settings_given(resolved, setting) ||
                !gp_settings_is_listed(resolved, setting) ||
                (setting == GP_SET_SWITCH && resolved->number[GP_SET_SWITCHES] == 0) ||
                (SHOWN[i] == GP_SET_SERVER &&
                 !gp_settings_has(resolved, gp_setting_at(GP_SET_GPU, end))))
                continue;
            const bool is_guess = setting == GP_SET_BUFFER && resolved->mark[setting] == GP_GUESSED;
            list = gp_string(
                cli_pool, "%s%s%s=%s%s", list, *list ? ", " : "", gp_setting_name(setting).text,
                gp_settings_text(resolved, setting).text, is_guess ? " (a guess)" : "");
        }
    }
    cli_print_wrapped("Assumed", CLI_LABEL_COLUMN, *list ? list : "nothing");
}

void cli_print_prediction(const gp_prediction *prediction)
{
    cli_print_wrapped("Set-up", CLI_LABEL_COLUMN, gp_system_summary(cli_pool, &prediction->system));
    putchar('\n');
    if (prediction->system.work.pattern == GP_COLLECTIVE)
        print_collective(prediction);
    else
        for (gp_metric metric = 0; metric < GP_METRICS; metric++)
            print_metric(prediction, metric);
    cli_print_wrapped("Bottleneck", CLI_LABEL_COLUMN, gp_prediction_reason(cli_pool, prediction));
    if (prediction->cable.is_known && !(prediction->cable.is_copper && prediction->cable.is_sold))
        cli_print_wrapped("Cable", CLI_LABEL_COLUMN,
                          gp_cable_summary(cli_pool, &prediction->cable));
    if (prediction->may_reach_full_rate)
        cli_print_wrapped("Unknown", CLI_LABEL_COLUMN, gp_deciding_unknown(cli_pool, prediction));
    putchar('\n');
    cli_print_wrapped("Ranges (90%)", CLI_LABEL_COLUMN,
                      gp_string(cli_pool, "%s.", gp_evidence_summary(cli_pool, prediction)));
    const char *shortcut = gp_prediction_shortcuts(cli_pool, prediction);
    if (shortcut)
        cli_print_wrapped("Method", CLI_LABEL_COLUMN, shortcut);
    cli_print_assumptions(&prediction->system.settings);
}
