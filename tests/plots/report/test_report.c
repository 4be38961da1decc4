#include <regex.h>
#include <stdio.h>
#include <string.h>

#include "plots/report/report.h"
#include "tests/sim/systems.h"

static const gp_figure *figure_named(const gp_document *document, const char *name)
{
    for (size_t i = 0; i < document->count; i++)
        if (document->blocks[i].kind == GP_BLOCK_FIGURE &&
            strcmp(document->blocks[i].figure.name, name) == 0)
            return &document->blocks[i].figure;
    return NULL;
}

static gp_status build(const char *flags, gp_report *report, gp_error *error)
{
    static const gp_measurements NO_MEASUREMENTS;
    static const gp_warnings NO_WARNINGS;
    static gp_parameter_sources sources;
    static gp_report_request request;
    sources.catalogue = test_catalogue();
    request = (gp_report_request){.sources = &sources,
                                  .given = test_settings("%s", flags),
                                  .measurements = &NO_MEASUREMENTS,
                                  .warnings = &NO_WARNINGS};
    return gp_report_build(&request, report, error);
}

TEST(report, the_waterfall_and_the_heat_map_follow_the_arithmetic)
{
    gp_report report;
    gp_error error;
    REQUIRE_OK(build("link=QDR hca=connectx-3 pcie=gen1x8", &report, &error));
    const gp_figure *losses = figure_named(&report.document, "ladder");
    const gp_figure *slots = figure_named(&report.document, "slots");
    REQUIRE(losses && slots);
    /* 8b/10b takes 40 Gb/s to 32. */
    CHECK_CONTAINS(gp_buffer_text(&losses->data), "2 3.2e+10 4e+10 1 \"line coding\"");
    CHECK_CONTAINS(gp_buffer_text(&losses->data), " 2 \"PCIe, ");
    /* gen1x8 carries 16 Gb/s before its headers: enough for SDR's 8, but not for QDR's 32. */
    CHECK_CONTAINS(gp_buffer_text(&slots->script), "links[1] = \"4xSDR\"");
    CHECK_CONTAINS(gp_buffer_text(&slots->script), "own_row = 3\nown_column = 2\n");
    char binds[2] = "";
    CHECK(sscanf(strstr(gp_buffer_text(&slots->data), "\n2 1 "), " 2 1 %*s %*s %c", &binds[0]) ==
          1);
    CHECK(sscanf(strstr(gp_buffer_text(&slots->data), "\n2 3 "), " 2 3 %*s %*s %c", &binds[1]) ==
          1);
    CHECK(binds[0] == '0' && binds[1] == '1');
    gp_report_free(&report);
}

TEST(report, of_two_equal_slots_the_one_that_takes_the_loss_is_the_bottleneck)
{
    gp_report report;
    gp_error error;
    REQUIRE_OK(build("link=NDR pcie=gen5x8", &report, &error));
    CHECK_CONTAINS(gp_buffer_text(&figure_named(&report.document, "ladder")->data),
                   " 2 \"PCIe, sender\"");
    gp_report_free(&report);
}

static bool says(const gp_document *document, const char *words)
{
    for (size_t i = 0; i < document->count * GP_BLOCK_TEXTS; i++)
        if (strstr(document->blocks[i / GP_BLOCK_TEXTS].texts[i % GP_BLOCK_TEXTS], words))
            return true;
    return false;
}

TEST(report, one_port_in_one_slot_has_no_tree)
{
    gp_report report;
    gp_error error;
    REQUIRE_OK(build("link=QDR", &report, &error));
    CHECK(!says(&report.document, "Inside the node"));
    gp_report_free(&report);
}

TEST(report, the_heat_map_is_of_both_ports_of_an_adapter)
{
    gp_report report;
    gp_error error;
    REQUIRE_OK(build("link=QDR hca=connectx-3 pcie=gen3x8 ports=2", &report, &error));
    CHECK(says(&report.document, "from 1 of the 2 ports"));
    CHECK(figure_named(&report.document, "node") && !figure_named(&report.document, "peer-node"));
    /* More than one QDR port's 32 Gb/s, and no more than gen3x8's 63, out of the two ports' 64. */
    const char *cell =
        strstr(gp_buffer_text(&figure_named(&report.document, "slots")->data), "\n3 3 ");
    double goodput_bps = 0, unused = 1;
    CHECK(cell && sscanf(cell, " 3 3 %lf %lf", &goodput_bps, &unused) == 2);
    CHECK(goodput_bps > 32e9 && goodput_bps < 63e9);
    CHECK_NEAR(unused, 1 - goodput_bps / 64e9, 0.001);
    gp_report_free(&report);
}

TEST(report, a_gpu_at_one_end_is_moved_at_that_end_alone)
{
    gp_report report;
    gp_error error;
    REQUIRE_OK(build("server=hgx-h100 memory=gpu peer-memory=host p2p-read-rate=150Gb/s "
                     "p2p-far-read-rate=100Gb/s socket-rate=120Gb/s",
                     &report, &error));
    const gp_figure *figure = figure_named(&report.document, "placement");
    REQUIRE(figure && figure_named(&report.document, "peer-node"));
    static const double GBPS[] = {0, 0, 150, 150, 100};
    for (int row = 2; row <= 4; row++) {
        const char *bar = strstr(gp_buffer_text(&figure->data), gp_text_of("\n%d ", row).text);
        double value = 0, low = 0, high = 0;
        CHECK(bar && sscanf(bar, " %*d %lf %lf %lf", &value, &low, &high) == 3);
        CHECK_NEAR(value, GBPS[row] * 1e9, 0.01);
        CHECK(low < value && value <= high);
    }
    CHECK_CONTAINS(gp_buffer_text(&figure->data), " 0 \"same switch (PXB)\"");
    CHECK_CONTAINS(gp_buffer_text(&figure->data), " 1 \"no GPUDirect\"");
    gp_report_free(&report);
}

TEST(report, any_set_up_gets_its_figures_and_only_real_numbers)
{
    enum { ROUNDS = 3 };
    static const char *const ALWAYS[] = {"ladder", "size-goodput", "size-rate", "size-latency",
                                         "cable",  "mtu",          "slots"};
    regex_t no_number;
    REQUIRE(regcomp(&no_number, "\\b(nan|inf)\\b", REG_EXTENDED | REG_NOSUB) == 0);
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        const gp_text flags = test_random_flags(&seed, false);
        gp_report report;
        gp_error error;
        REQUIRE_OK(build(flags.text, &report, &error));
        const gp_document *document = &report.document;
        for (size_t i = 0; i < GP_COUNT(ALWAYS); i++)
            CHECK_THAT(figure_named(document, ALWAYS[i]), "no %s for %s", ALWAYS[i], flags.text);
        for (size_t i = 0; i < document->count * GP_BLOCK_TEXTS; i++) {
            const char *text = document->blocks[i / GP_BLOCK_TEXTS].texts[i % GP_BLOCK_TEXTS];
            CHECK_THAT(regexec(&no_number, text, 0, NULL, 0) != 0, "'%s' for %s", text, flags.text);
        }
        gp_report_free(&report);
    }
    regfree(&no_number);
}
