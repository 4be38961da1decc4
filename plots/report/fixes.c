/* What would help, and what would not. */
#include "plots/report/sections.h"
#include "plots/report/words.h"
#include "sim/present/text/settings.h"

enum { MOST_FIXES = 4 };

static void add_fix(gp_report *report, const gp_fix *fix)
{
    const gp_metric metric = report->explanation.prediction.system.work.benchmark->metric;
    const gp_text aside =
        gp_text_of("gives %s; %s", gp_value_words(metric, fix->value[metric]).text,
                   fix->needs_hardware ? "needs new hardware" : "only a setting");
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_ITEM, gp_gain_text(fix->gain).text,
                    gp_capitalised(&report->pool, fix->title.text), aside.text,
                    gp_typeset(&report->pool, fix->how.text),
                    gp_flags_text(&report->pool, &fix->changes));
}

/* The best that costs nothing is shown even where purchases fill the list. */
static size_t add_best_fixes(gp_report *report, const gp_fix *const *order, size_t count)
{
    size_t shown = 0;
    bool has_free_fix = false;
    for (size_t i = 0; i < count && order[i]->gain >= GP_LEAST_GAIN; i++) {
        if (shown >= MOST_FIXES && (has_free_fix || order[i]->needs_hardware))
            continue;
        add_fix(report, order[i]);
        has_free_fix |= !order[i]->needs_hardware;
        shown++;
    }
    return shown;
}

gp_status gp_report_add_fixes(gp_report *report, gp_error *error)
{
    (void)error;
    const gp_fixes *fixes = &report->explanation.fixes;
    const gp_fix *order[GP_MAX_FIXES];
    gp_fixes_in_reading_order(fixes, order);
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, "What would help");
    if (!add_best_fixes(report, order, fixes->count))
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH,
                        "None of the changes that were tried.");
    gp_buffer useless = {0};
    for (size_t i = 0; i < fixes->count; i++)
        if (order[i]->gain < GP_LEAST_GAIN)
            gp_buffer_printf(&useless, "%s%s", useless.length ? ", " : "These would not help: ",
                             order[i]->title.text);
    if (useless.length) {
        gp_buffer_put(&useless, ".");
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH,
                        gp_document_text(&report->document, &useless));
    }
    gp_buffer_free(&useless);
    return GP_OK;
}
