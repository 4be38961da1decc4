/* Scores, error quantiles and cross-validation, on tables small enough to work by hand. */
#include <math.h>
#include <string.h>

#include "calibrate/fit/catalogue/cross_validation.h"
#include "calibrate/fit/catalogue/error_quantiles.h"
#include "calibrate/fit/validate/published.h"
#include "calibrate/import/import.h"
#include "tests/check.h"

static gp_import import_table(const char *text)
{
    const gp_import_options options = {.catalogue = test_catalogue()};
    gp_import import;
    gp_error error;
    REQUIRE_OK(gp_import_memory("runs.csv", text, strlen(text), &options, &import, &error));
    return import;
}

TEST(validation, a_sweep_counts_once_and_a_sick_run_not_at_all)
{
    gp_import import = import_table("case,health,size,measured\n"
                                    "sweep,ok,65536,100 Gb/s\n"
                                    "sweep,ok,131072,80 Gb/s\n"
                                    "sweep,ok,262144,50 Gb/s\n"
                                    "lone,ok,65536,125 Gb/s\n"
                                    "exact,ok,65536,100 Gb/s\n"
                                    "sick,unexplained,65536,1 Gb/s\n");
    gp_validation validation;
    gp_error error;
    REQUIRE_OK(gp_validation_start(&import.measurements, &validation, &error));
    for (size_t row = 0; row < import.measurements.row_count; row++)
        validation.rows[row].estimate = (gp_estimate){.value = 100e9, .low = 75e9, .high = 105e9};
    REQUIRE_OK(gp_validation_score(&validation, &error));
    /* The runs' errors are 25% (of 0, 25 and 100), 20% and 0; their widths 37.5%, 24% and 30%. */
    const gp_score *score = &validation.scores[GP_CLASS_LARGE];
    CHECK_EQUAL(score->runs, 3);
    CHECK_NEAR(score->median, 0.20, 1e-9);
    CHECK_NEAR(score->percentile_90, 0.25, 1e-9);
    CHECK_NEAR(score->coverage, (2.0 / 3 + 0 + 1) / 3, 1e-9);
    CHECK_NEAR(score->width, 0.30, 1e-9);
    gp_validation_free(&validation);
    gp_import_free(&import);
}

TEST(validation, quantiles_widen_as_students_t_and_can_leave_a_source_out)
{
    enum { SOURCES = 30 };
    gp_held_out_error errors[SOURCES];
    for (size_t i = 0; i < SOURCES; i++)
        errors[i] = (gp_held_out_error){GP_ERROR_SLOT, 1.09 - 0.01 * (double)i, 1, i};
    gp_held_out_errors_sort(errors, SOURCES);
    /* 5% of thirty is the second from each end. Student's t is 1.697 there, and the normal 1.645.
     */
    const gp_factors all = gp_error_quantiles(errors, SOURCES, GP_ERROR_SLOT, SIZE_MAX);
    CHECK_NEAR(all.low, pow(0.81, 1.697 / 1.645), 0.0002);
    CHECK_NEAR(all.high, pow(1.08, 1.697 / 1.645), 0.0002);
    CHECK_NEAR(gp_error_quantiles(errors, SOURCES, GP_ERROR_SLOT, SOURCES - 1).low,
               pow(0.82, 1.699 / 1.645), 0.0002);
    /* Two sources cannot show a lean: 0.80 and its inverse, with a t of 2.920. */
    const gp_factors few = gp_error_quantiles(errors, 2, GP_ERROR_SLOT, SIZE_MAX);
    CHECK_NEAR(few.high, pow(1.25, 2.920 / 1.645), 0.0002);
    CHECK_NEAR(few.low * few.high, 1, 1e-9);
    CHECK(gp_error_quantiles(errors, SOURCES, GP_ERROR_CORE, SIZE_MAX).high > 1.5);
}

/* What is predicted for the last of three sources when it measured `last`. */
static gp_estimate held_out_estimate(const char *last, double *fitted_overhead)
{
    /* EDR carries 99.30 Gb/s of these, so 96.32 is a link overhead of 3%. */
    char text[256];
    snprintf(text, sizeof text,
             "group,link,pcie,measured\na,EDR,gen4x16,96.32 Gb/s\nb,EDR,gen4x16,96.32 Gb/s\n"
             "c,EDR,gen4x16,%s Gb/s\n",
             last);
    gp_import import = import_table(text);
    gp_catalogue catalogue;
    gp_refit refit;
    gp_validation held_out;
    gp_error error;
    REQUIRE_OK(gp_catalogue_load_prior(&catalogue, &error));
    REQUIRE_OK(gp_cross_validate(&catalogue, "[link edr]\nlink-overhead = 1.5\n",
                                 &import.measurements, &refit, &held_out, NULL, &error));
    const gp_estimate estimate = held_out.rows[2].estimate;
    *fitted_overhead = refit.values[0];
    gp_validation_free(&held_out);
    gp_catalogue_free(&catalogue);
    gp_import_free(&import);
    return estimate;
}

TEST(validation, a_source_moves_the_catalogue_but_not_its_own_prediction)
{
    double agreeing, slower;
    CHECK_NEAR(held_out_estimate("96.32", &agreeing).value, 96.32e9, 0.0005);
    CHECK_NEAR(held_out_estimate("95.3", &slower).value, 96.32e9, 0.0005);
    CHECK_NEAR(agreeing, 0.03, 0.02);
    CHECK(slower > agreeing + 0.001);
}

TEST(validation, each_constant_is_written_with_the_sources_that_support_it)
{
    /* Two sources fill an EDR link, one an FDR link, and none an HDR link. */
    gp_import import = import_table("group,link,pcie,measured\na,EDR,gen4x16,96.32 Gb/s\n"
                                    "b,EDR,gen4x16,96.32 Gb/s\nc,FDR,gen3x16,50 Gb/s\n");
    gp_catalogue catalogue;
    gp_refit refit;
    gp_validation held_out;
    gp_error error;
    REQUIRE_OK(gp_catalogue_load_prior(&catalogue, &error));
    REQUIRE_OK(
        gp_cross_validate(&catalogue,
                          "[link edr]\nlink-overhead = 1.5\n[link fdr]\nlink-overhead = 1.5\n"
                          "[link pam4]\nlink-overhead = 1.5\n",
                          &import.measurements, &refit, &held_out, NULL, &error));
    char text[1024] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    REQUIRE(stream);
    gp_constants_write(&catalogue, &refit.constants, refit.values, refit.support, stream);
    fclose(stream);
    CHECK_CONTAINS(text, "| fitted ; prior 1.5%, sources 2\n");
    CHECK_CONTAINS(text, "| fitted ; prior 4%, sources 1\n");
    CHECK_CONTAINS(text, "[link pam4]\n# link-overhead stays at its prior, 1%, sources 0\n");
    gp_validation_free(&held_out);
    gp_catalogue_free(&catalogue);
    gp_import_free(&import);
}

TEST(validation, a_plan_names_only_constants_that_can_be_fitted)
{
    const char *const PLANS[][2] = {
        {"[hca connectx-5]\nhca-latency = 1.5\n", "its own 'hca-latency'"},
        {"[hca generic]\nhca-mtu = 2\n", "cannot be fitted"},
        {"[hca generic]\nhca-latency = 1\n", "above 1"},
    };
    for (size_t i = 0; i < GP_COUNT(PLANS); i++) {
        gp_constants constants;
        gp_error error;
        REQUIRE(gp_constants_parse(test_catalogue(), "plan", PLANS[i][0], &constants, &error) ==
                GP_INVALID);
        CHECK_CONTAINS(error.message, PLANS[i][1]);
    }
}

TEST(validation, the_long_cable_and_unexplained_runs_count_for_nothing)
{
    gp_measurements table;
    gp_error error;
    REQUIRE_OK(gp_published_load(test_catalogue(), &table, &error));
    CHECK_EQUAL(table.row_count, 753 + 13 + 771 + 1044);
    size_t excluded = 0;
    for (size_t run = 0; run < table.run_count; run++) {
        const char *name = gp_run_label(&table.runs[run], "case");
        const bool is_listed = strcmp(name, "qdr-200m") == 0 ||
                               strcmp(gp_run_label(&table.runs[run], "health"), "unexplained") == 0;
        CHECK_THAT(is_listed == (gp_run_exclusion(&table.runs[run]) != NULL), "%s", name);
        excluded += is_listed;
    }
    CHECK_EQUAL(excluded, 1 + 17 + 4);
    gp_measurements_free(&table);
}
