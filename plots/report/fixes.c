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

/* New hardware would hide a fault, though a long cable may need deeper buffers. Nor is a gain
 * within a benchmark's noise a reason to buy. */
static bool is_needless_purchase(const gp_report *report, const gp_fix *fix)
{
    const gp_run_verdict *run = report->diagnosis.worst;
    const bool is_newer = gp_settings_has(&fix->changes, GP_SET_LINK) ||
                          gp_settings_has(&fix->changes, GP_SET_LINK_RATE) ||
                          gp_settings_has(&fix->changes, GP_SET_HCA);
    const bool may_cure = run && (run->lacks_credits || run->overflows) && !is_newer;
    return fix->needs == GP_NEW_HARDWARE &&
           (fix->gain < GP_RUN_NOISE || (gp_report_has_fault(report) && !may_cure));
}

void gp_report_add_fixes(gp_report *report)
{
    gp_strings *pool = &report->pool;
    const gp_fixes *fixes = &report->explanation.fixes;
    const gp_fix *order[GP_MAX_FIXES];
    const size_t helpful = gp_fixes_in_reading_order(fixes, order);
    const char *useless = "";
    size_t listed = 0;
    for (size_t i = 0; i < fixes->count; i++) {
        if (i >= helpful || is_needless_purchase(report, order[i])) {
            useless = gp_join(pool, useless, ", ", gp_fix_title(pool, order[i]));
            continue;
        }
        if (!listed)
            GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, "What would help");
        /* The cheapest come first, so the best of all is shown even where those fill the list. */
        if (listed++ < MOST_FIXES || order[i] == fixes->items)
            add_fix(report, order[i]);
    }
    if (gp_report_has_fault(report))
        return; /* the verdict has the cure, and the model cannot say what would not help */
    if (!listed) {
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, "What would help");
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH,
                        "None of the changes that were tried would make a real difference.");
    }
    if (*useless)
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH,
                        gp_string(pool, "These would gain little or nothing: %s.", useless));
}
