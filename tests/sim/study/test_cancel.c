/* What each study keeps when it is cancelled at a known point. */
#include <string.h>

#include "plots/report/report.h"
#include "sim/study/plan/plan.h"
#include "sim/study/plan/side_by_side.h"
#include "sim/study/predict/predict.h"
#include "sim/study/purchase/purchase.h"
#include "tests/cancel.h"
#include "tests/check.h"

/* Declared here, since clang-tidy cannot read GCC's omp.h. */
int omp_get_max_threads(void);
void omp_set_num_threads(int count);

static void cancel_at_tenth_call(void *context, gp_progress_stage stage)
{
    (void)stage;
    test_cancel *cancel = context;
    if (++cancel->done == 10)
        gp_progress_cancel(&cancel->progress);
}

TEST(cancel, stops_within_one_simulation)
{
    test_cancel cancel = {.progress = {.show = cancel_at_tenth_call, .context = &cancel}};
    const gp_parameter_sources sources = {test_catalogue(), NULL, &cancel.progress};
    const gp_settings given = test_settings("link=HDR");
    gp_prediction prediction;
    gp_error error;
    CHECK(gp_predict(&sources, &given, 1000000000, &prediction, &error) == GP_FAILED);
    CHECK_TEXT(error.message, "interrupted");
}

TEST(cancel, a_comparison_keeps_the_first_fabric)
{
    test_cancel cancel;
    const gp_parameter_sources sources = {test_catalogue(), NULL,
                                          test_cancel_at(&cancel, "fabrics", 2)};
    const gp_settings given = test_settings("link=EDR cable=100m");
    static gp_side_by_side result;
    gp_error error;
    REQUIRE_OK(gp_side_by_side_find(&sources, &given, &result, &error));
    CHECK(result.is_partial && result.count == 1 && result.missing_count == 0);
    CHECK(result.sides[0].option.prediction.system.protocol == GP_INFINIBAND);
}

TEST(cancel, a_plan_keeps_the_options_before_it_or_fails)
{
    static gp_plan whole, part;
    const gp_settings given = {0};
    const gp_target target = {GP_GOODPUT, 90e9};
    gp_error error;
    test_cancel cancel;
    gp_parameter_sources sources = {test_catalogue(), NULL, NULL};
    REQUIRE_OK(gp_plan_search(&sources, &given, target, &whole, &error));
    size_t stop = 0;
    do
        sources.progress = test_cancel_at(&cancel, "configurations", stop++);
    while (gp_plan_search(&sources, &given, target, &part, &error) == GP_FAILED);
    CHECK(stop > 1 && !whole.is_partial && whole.count > 1);
    CHECK(part.is_partial && part.count == 1 && part.sure_count == 1);
    CHECK(part.options->prediction.estimate->value == whole.options->prediction.estimate->value);
}

TEST(cancel, a_purchase_keeps_only_whole_designs)
{
    test_cancel cancel;
    const gp_parameter_sources sources = {test_catalogue(), NULL,
                                          test_cancel_at(&cancel, "designs", 2)};
    const gp_settings given = test_settings("nodes=64 link=NDR");
    gp_purchase purchase;
    gp_error error;
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1); /* so that the first design is finished first */
    const gp_status status = gp_purchase_plan(&sources, &given, (gp_target){0}, &purchase, &error);
    omp_set_num_threads(threads);
    REQUIRE_OK(status);
    CHECK(purchase.count == 1 && purchase.unfinished > 0);
    for (size_t i = 0; i < purchase.count; i++)
        CHECK(purchase.options[i].predictions[1].estimate[GP_GOODPUT].value > 0);
    gp_purchase_free(&purchase);
}

static bool has_text(const gp_document *document, const char *text)
{
    for (size_t i = 0; i < document->count; i++)
        if (strstr(document->blocks[i].texts[0], text))
            return true;
    return false;
}

TEST(cancel, a_report_drops_the_unfinished_section_and_says_so)
{
    test_cancel cancel;
    const gp_parameter_sources sources = {test_catalogue(), NULL,
                                          test_cancel_at(&cancel, "sections", 5)};
    const gp_report_request request = {&sources, .given = test_settings("link=HDR"),
                                       .measurements = &(gp_measurements){0},
                                       .warnings = &(gp_warnings){0}};
    static gp_report report;
    gp_error error;
    REQUIRE_OK(gp_report_build(&request, &report, &error));
    CHECK(report.is_partial);
    CHECK_TEXT(report.document.blocks[1].texts[0], "Partial report:");
    CHECK(has_text(&report.document, "Message size") && has_text(&report.document, "Inputs"));
    CHECK(!has_text(&report.document, "Distance"));
    gp_report_free(&report);
}
