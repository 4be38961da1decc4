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
