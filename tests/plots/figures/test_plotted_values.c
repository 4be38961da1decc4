/* Each figure's data holds the given values, in the columns that its script reads them from. */
#include "plots/figures/agreement.h"
#include "plots/figures/bars.h"
#include "plots/figures/heat_map.h"
#include "tests/check.h"

static void check_row(gp_figure figure, const char *row)
{
    CHECK_CONTAINS(gp_buffer_text(&figure.data), row);
    gp_figure_free(&figure);
}

TEST(plotted_values, a_bar_has_its_value_and_then_its_range)
{
    const gp_bar bar = {.name = {"a"}, .estimate = {.value = 20, .low = 10, .high = 30}};
    check_row(gp_bars_figure("bars", GP_FIGURE_WIDTH, GP_GOODPUT, &bar, 1),
              "\n1 20 10 30 0 \"a\"\n");
}

TEST(plotted_values, what_was_measured_comes_before_what_was_predicted)
{
    const gp_agreement_point point = {.metric = GP_GOODPUT, .measured = 70, .predicted = 90};
    const gp_agreement agreement = {&point, 1, (const char *const[]){"ib_write_bw"}, 1,
                                    "Predicted"};
    gp_figure figure;
    REQUIRE(gp_agreement_figure(&agreement, GP_GOODPUT, &figure));
    check_row(figure, "\n70 90\n");
    check_row(gp_residuals_figure(&agreement, (const double[]){4096}), "\n70 90 4096\n");
}

TEST(plotted_values, a_slot_is_labelled_in_gigabits_and_shaded_by_the_unused_share)
{
    gp_heat_map map = {
        .ports = 1, .rows = 1, .columns = 1, .links = {{GP_EDR, 4}}, .slots = {{3, 8}}};
    map.cells[0].estimate[GP_GOODPUT].value = 55e9;
    map.cells[0].bottleneck = GP_BY_PCIE;
    /* 55 of EDR's 100 Gb/s leaves 0.45 unused. */
    check_row(gp_heat_map_figure(&map), "\n1 1 5.5e+10 0.45 1 \"55.0\"\n");
}
