#include <stdlib.h>
#include <string.h>

#include "calibrate/import/result/write.h"
#include "calibrate/import/table/later_columns.h"
#include "tests/calibrate/import/pastes.h"

static const gp_import *with_columns(const char *headings, const char *cells, const char *measured)
{
    return paste(
        gp_text_of("link,qps,size,measured,%s\nEDR,8,65536,%s,%s\n", headings, measured, cells)
            .text);
}

static bool has_later_setting(const gp_import *read)
{
    bool has = false;
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        has |= gp_setting_is_later(setting) && *row_setting(read, 0, setting).text;
    return has;
}

static void check_written(const gp_import *read, const char *expected)
{
    char written[1000] = "";
    FILE *stream = fmemopen(written, sizeof written, "w");
    CHECK(gp_measurements_write_csv(stream, &read->measurements, NULL) == GP_OK);
    fclose(stream);
    CHECK_TEXT(written, expected);
}

TEST(import_later_columns, a_stored_label_stays_one)
{
    static const char *const LABELS[][2] = {{"gpu", "0"},
                                            {"gpu", "yes"},
                                            {"gpu", "A100-SXM4-80GB"},
                                            {"gpu", "a100"},
                                            {"ports", "1"},
                                            {"ports", "2"},
                                            {"ports", "1;2"},
                                            {"ports", "mlx5_0:1"},
                                            {"ports", "18515"},
                                            {"server", "node17"},
                                            {"server", "hgx-h100"},
                                            {"memory", "512GB"},
                                            {"Memory (GB)", "512"},
                                            {"gpus", "8"},
                                            {"sockets", "2"},
                                            {"placement", "rack 4"},
                                            {"peer-gpu", "h100"},
                                            {"adapters", "2"}};
    for (size_t i = 0; i < GP_COUNT(LABELS); i++) {
        const gp_import *read = with_columns(LABELS[i][0], LABELS[i][1], "96 Gb/s");
        CHECK_TEXT(gp_run_label(row_run(read, 0), LABELS[i][0]), LABELS[i][1]);
        CHECK(!has_later_setting(read));
        CHECK(warns(read, "is only a label"));
    }
    CHECK(!has_later_setting(with_columns("gpu,GPU", "a100,b", "96 Gb/s")));
    CHECK(!has_later_setting(with_columns("benchmark,processes", "osu_bw,2", "96 Gb/s")));
    CHECK(!has_later_setting(with_columns("bidirectional,ports", "yes,2", "190 Gb/s")));
    CHECK(!warns(with_columns("port", "1", "96 Gb/s"), "did you mean"));
}

TEST(import_later_columns, one_bad_cell_settles_the_column_and_is_named)
{
    const gp_import *read = paste("size,measured,memory,gpu\n8,1 us,gpu,h100\n8,2 us,gpu,h10\n");
    CHECK_TEXT(gp_run_label(row_run(read, 0), "gpu"), "h100");
    CHECK_TEXT(row_setting(read, 0, GP_SET_GPU).text, "");
    CHECK_TEXT(row_setting(read, 0, GP_SET_MEMORY).text, "gpu");
    CHECK(warns(read, ":3: the column 'gpu' is only a label"));
}

TEST(import_later_columns, a_table_that_needs_the_settings_has_them)
{
    static const char *const TABLES[][3] = {{"ports", "2", "190 Gb/s"},
                                            {"ports,memory", "2,host", "96 Gb/s"},
                                            {"ports,benchmark", "2,tag_bw", "96 Gb/s"}};
    for (size_t i = 0; i < GP_COUNT(TABLES); i++) {
        const gp_import *read = with_columns(TABLES[i][0], TABLES[i][1], TABLES[i][2]);
        CHECK_TEXT(row_setting(read, 0, GP_SET_PORTS).text, "2");
        CHECK_EQUAL(row_run(read, 0)->label_count, 0);
        CHECK(!warns(read, "column"));
    }
    const gp_import *read = with_columns("processes", "4", "96 Gb/s");
    CHECK_TEXT(row_setting(read, 0, GP_SET_PROCESSES).text, "4");
    CHECK(warns(read, "call it 'processes (label)'"));
    read = with_columns("benchmark,processes", "osu_mbw_mr,4", "96 Gb/s");
    CHECK_TEXT(row_setting(read, 0, GP_SET_PROCESSES).text, "4");
}

TEST(import_later_columns, what_is_written_reads_back)
{
    static const char *const TABLES[] = {
        "benchmark,ports,memory,size,measured,ports (label)\n,2,,8,1 us,1\n",
        "benchmark,memory,size,measured,\"#GPUs (per node) (label)\"\n,gpu,8,1 us,8\n",
        "benchmark,size,measured,gpu,ports\n,8,1 us,a100,2\n",
        "benchmark,size,measured,processes (label),memory (label)\n,8,1 us,4,host\n",
        "benchmark,link,size,measured,ports (label)\n,4xEDR,8,190 Gb/s,2\n"};
    for (size_t i = 0; i < GP_COUNT(TABLES); i++)
        check_written(paste(TABLES[i]), TABLES[i]);
    CHECK_TEXT(gp_run_label(row_run(paste(TABLES[0]), 0), "ports"), "1");
}

/* A new setting fails this until it has its row in model/settings/later_settings.c. */
TEST(import_later_columns, covers_all_but_the_first_releases_settings)
{
    size_t first = 0;
    for (gp_setting setting = 0; setting < GP_SET_PEER; setting++)
        first += !gp_setting_is_later(setting);
    CHECK_EQUAL(first, 76);
}
