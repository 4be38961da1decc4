/* What would help, and what would not. */
#include "sim/present/text/fixes.h"
#include "plots/report/sections.h"
#include "plots/report/words.h"
#include "sim/present/text/settings.h"

enum { MOST_FIXES = 4 };

static void add_fix(gp_report *report, const gp_fix *fix)
{
    gp_strings *pool = &report->pool;
    const gp_prediction *prediction = &report->explanation.prediction;
    const gp_metric metric = prediction->system.work.benchmark->metric;
    GP_DOCUMENT_ADD(
        &report->document, GP_BLOCK_ITEM, gp_gain_text(fix->gain).text,
        gp_capitalised(pool, gp_fix_title(pool, fix)),
        gp_string(pool, "gives %s; %s",
                  gp_work_value_words(&prediction->system.work, metric, fix->value[metric]).text,
                  fix->needs == GP_NEW_HARDWARE ? "needs new hardware"
                  : fix->needs == GP_REPAIR     ? "a repair"
                                                : "only a setting"),
        gp_typeset(pool, gp_fix_how(pool, prediction, fix)), gp_flags_text(pool, &fix->changes));
}

void gp_report_add_fixes(gp_report *report)
{
    gp_strings *pool = &report->pool;
    const gp_fix *order[GP_MAX_FIXES];
    const size_t helpful = gp_fixes_in_reading_order(&report->explanation.fixes, order);
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, "What would help");
    if (!helpful)
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH, GP_NOTHING_HELPS);
    /* The cheapest come first, so the best of all is shown even where those fill the list. */
    for (size_t i = 0; i < helpful; i++)
        if (i < MOST_FIXES || order[i] == report->explanation.fixes.items)
            add_fix(report, order[i]);
    const char *useless = "";
    for (size_t i = helpful; i < report->explanation.fixes.count; i++)
        useless = gp_join(pool, useless, ", ", gp_fix_title(pool, order[i]));
    if (*useless)
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH,
                        gp_string(pool, "These would not help: %s.", useless));
}
