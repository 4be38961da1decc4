#include <stdlib.h>
#include <string.h>

#include "calibrate/import/table/table.h"
#include "model/io/csv.h"
#include "tests/calibrate/import/pastes.h"

TEST(import_tables, writes_back_what_it_read)
{
    const char *text = fixture("table.csv");
    const gp_import *read = paste(text);
    CHECK_TEXT(gp_run_label(row_run(read, 0), "note"), "=1+1, \"two\"");
    CHECK(row_run(read, 0)->flags == (GP_RUN_LOOPBACK | GP_RUN_ABORTED));
    char *written = NULL;
    size_t size;
    FILE *stream = open_memstream(&written, &size);
    CHECK(gp_measurements_write_csv(stream, &read->measurements, NULL) == GP_OK);
    fclose(stream);
    CHECK_TEXT(written, text);
    free(written);
}

TEST(import_tables, keeps_formulas_as_text)
{
    static const char *const CELLS[][2] = {{"plain", "plain"}, {"=A1", "'=A1"}, {"+1", "'+1"},
                                           {"-x", "'-x"},      {"@x", "'@x"},   {"'=A1", "''=A1"},
                                           {"'tis", "'tis"}};
    for (size_t i = 0; i < GP_COUNT(CELLS); i++) {
        char written[16] = "";
        gp_csv csv = {.stream = fmemopen(written, sizeof written, "w")};
        gp_csv_text(&csv, CELLS[i][0]);
        fclose(csv.stream);
        CHECK_TEXT(written, CELLS[i][1]);
        CHECK_TEXT(gp_csv_unguarded(written), CELLS[i][0]);
    }
}

TEST(import_tables, reads_a_table_however_it_was_saved)
{
    static const char *const TABLES[] = {
        "\ufeff"
        "Size;MTU;Measured\r\n65536;4096;97,5 Gb/s\r\n;;\r\n",
        "sep=;\nOur runs;;\n\nsize;mtu;measured\n64K;4.096,0;97.5 Gb/s\n",
        "size\tmtu\tmeasured (Gb/s)\r65536\t4096\t97.5\r",
        "size (KiB), mtu, measured, unit\n64, 4096, 97500, Mb/s\nTotal,,97500,Mb/s\n",
        "| size | mtu | measured |\n|---|---|---|\n| 65536 | 4096 | 97.5\u00a0Gb/s |\n",
        "> size,mtu,measured\n>\n> \"65,536\",4096,97.5 Gb/s\n",
        "# a comment\nsize,mtu,measured\n# another\n1,4096,n/a\n65536,4096,97.5 "
        "Gb/s\nsize,mtu,measured\n",
    };
    for (size_t i = 0; i < GP_COUNT(TABLES); i++) {
        const gp_import *read = paste(TABLES[i]);
        CHECK_EQUAL(read->measurements.row_count, 1);
        CHECK_ROW(read, 0, 65536, 97.5e9);
        CHECK_TEXT(row_setting(read, 0, GP_SET_MTU).text, "4096");
    }
}

TEST(import_tables, names_the_line_and_the_mend)
{
    static const char *const FAULTS[][2] = {
        {"size,measured\n64,97.5\n", "paste:2: '97.5' is not a result with its unit"},
        {"size,measured\n64,97,5 Gb/s\n", "paste:2: the row has more cells"},
        {"size,measured (Gb/s),note\n64,97,5,\n", "paste:2: the row has a cell too many"},
        {"size;measured\n64;1,342 MiB/s\n", "decimals or thousands"},
        {"mtu,measured\n\n1500,1 Gb/s\n", "paste:3: mtu:"},
        {"size,measured\n64,\"1 Gb/s\n", "paste:2: a quotation mark is never closed"},
        {"mtu,MTU,measured\n", "two columns"},
        {"size,measured\n", "no rows"},
        {"\xff\xfe", "UTF-16"},
        {"Dear all,\n1 2 3\n", "ibv_devinfo"},
    };
    for (size_t i = 0; i < GP_COUNT(FAULTS); i++)
        CHECK_CONTAINS(paste_refusal(FAULTS[i][0]), FAULTS[i][1]);
    CHECK(warns(paste("tx-dept,measured\n64,1 Gb/s\n"), "did you mean 'tx-depth'"));
}

TEST(import_tables, reads_the_headings_that_people_write)
{
    static const char *const TABLES[] = {
        "#bytes,Cable length (m),BW average[Gb/sec]\n512,2000,20.5\n",
        "Message size;Distance [km];Bandwidth in Gb/s\n512;2;20,5\n",
        "msg_size_bytes,cable_km,bw_gbps\n512,2,20.5\n",
        "Size (KiB)\tLength/m\tThroughput (MB/s)\n0.5\t2000\t2562.5\n", /* 20500 / 8 */
        "| **Msg. size** | **Fiber length** | **Result** |\n|-|-|-|\n| 512 | 2km | 20.5Gb/s |\n",
        "Our runs\n\"Message\nsize\",\"Cable\nlength\n(m)\",\"measured\n(Gb/s)\"\n512,2000,20.5\n",
        "bytes,Length\uff08kilometres\uff09,Mb/sec\n512,2,20500\n",
        "size,cable,measured\n(B),(km),(Gb/s)\n512,2,20.5\n",
    };
    for (size_t i = 0; i < GP_COUNT(TABLES); i++) {
        const gp_import *read = paste(TABLES[i]);
        CHECK_ROW(read, 0, 512, 20.5e9);
        CHECK_TEXT(row_setting(read, 0, GP_SET_CABLE).text, "2km");
        CHECK_EQUAL(read->warnings.count, 0);
    }
    CHECK_TEXT(row_setting(paste(fixture("cable-length.csv")), 0, GP_SET_CABLE).text, "2km");
    CHECK_TEXT(row_setting(paste("size,# of QPs,measured\n1,4,1 Gb/s\n"), 0, GP_SET_QPS).text, "4");
    CHECK_ROW(paste(fixture("hash-bytes.csv")), 0, 512, 20.5e9);
    CHECK_ROW(paste(fixture("wrapped-header.csv")), 0, 65536, 97.5e9);
    CHECK_ROW(paste("#bytes,BW average[MB/sec]\n512,1000\n"), 0, 512, 1000 * MIB_PER_S);
    const gp_import *read = paste("test,size,bw (Gb/s),latency (us)\nib_write_lat,2,0.016,1\n"
                                  "ib_write_bw,4,0.2,\n");
    CHECK_ROW(read, 0, 2, 1e-6);
    CHECK_ROW(read, 1, 4, 0.2e9);
    CHECK_CONTAINS(paste_refusal("SIZE,MEASURED (GB/S)\n1,2\n"), "bits or bytes");
}

TEST(import_tables, a_plain_length_is_a_cable_only_by_its_unit_or_beside_a_size)
{
    static const char *const UNUSED[] = {
        "Length,measured\n512,1 Gb/s\n", "len,measured\n512,1 Gb/s\nn/a,1 Gb/s\n",
        "size,measured,Length\n,1 Gb/s,512\n", "Length (bytes),measured\n512,1 Gb/s\n",
        "Length,measured\n512,1 Gb/s\n64KiB,2 Gb/s\n"};
    for (size_t i = 0; i < GP_COUNT(UNUSED); i++) {
        const gp_import *read = paste(UNUSED[i]);
        CHECK(!gp_settings_has(&row_run(read, 0)->settings, GP_SET_CABLE));
        CHECK(warns(read, "so it is left out; call it 'size'"));
    }
    const gp_import *read = paste("bytes,Length,measured\n64,512,1 Gb/s\n");
    CHECK_TEXT(row_setting(read, 0, GP_SET_CABLE).text, "512m");
    CHECK(warns(read, "paste:1: the column 'Length' has no unit, and is read as metres of cable"));
    read = paste("Len,measured\n512,1 Gb/s\n2 km,1 Gb/s\n");
    CHECK_TEXT(row_setting(read, 0, GP_SET_CABLE).text, "512m");
    CHECK_EQUAL(read->warnings.count, 0);
}

TEST(import_tables, lists_every_column_that_it_does_not_use)
{
    const gp_import *read =
        paste("test,size,bytes,BW peak (Gb/s),measured,,\nfirst,1,2,3,4 Gb/s,x,\n");
    CHECK(
        warns(read, "paste:1: the columns 'test', 'bytes', 'BW peak (Gb/s)', 6 (no heading) are"));
    CHECK_ROW(read, 0, 1, 4e9);
    CHECK_TEXT(gp_run_label(row_run(read, 0), "test"), "first");
}

TEST(import_tables, goodputs_own_name_outranks_any_other)
{
    const gp_import *read = paste("size_kb,size,measured,bandwidth\n9,1,4 Gb/s,5 Gb/s\n");
    CHECK_ROW(read, 0, 1, 4e9);
    CHECK(warns(read, "'size_kb', 'bandwidth' are not used"));
}

TEST(import_tables, tells_a_table_from_prose_and_from_a_tools_output)
{
    const gp_import *read = paste("We varied\nsize, mtu, bandwidth\nand a, b, c, d:\n"
                                  "# OSU MPI Bandwidth Test\n# Size\tBandwidth (MB/s)\n1\t2.50\n"
                                  "LnkSta: Speed 8GT/s, Width x8\nSize\tThroughput (Gb/s)\n2\t3\n");
    CHECK_TEXT(row_setting(read, 0, GP_SET_BENCHMARK).text, "osu_bw");
    CHECK_ROW(read, 1, 2, 3e9);
}

TEST(import_tables, settles_the_number_style_from_the_whole_table)
{
    const gp_import *read = paste(fixture("german.csv"));
    CHECK_ROW(read, 0, 65536, 11714 * MIB_PER_S);
    CHECK_ROW(read, 1, 512, 1869.5 * MIB_PER_S);
    CHECK_TEXT(row_setting(read, 0, GP_SET_CABLE).text, "2km");
    static const struct {
        const char *rows;
        double mib_per_s;
    } TABLES[] = {{"1;1,342\n2;0,5", 1.342},      {"1;1,342\n2;0.5", 1342},
                  {"1;1.342\n2;0.5", 1.342},      {"1;1.342\n65.536;7", 1342},
                  {"1;1,342\n1,048,576;7", 1342}, {"1;1 342,125", 1342.125}};
    for (size_t i = 0; i < GP_COUNT(TABLES); i++)
        CHECK_ROW(paste(gp_text_of("size;measured (MiB/s)\n%s\n", TABLES[i].rows).text), 0, 1,
                  TABLES[i].mib_per_s * MIB_PER_S);
    CHECK_ROW(paste("size,measured,note\n1,1.342 Gb/s,\"0,5\"\n"), 0, 1, 1.342e9);
    CHECK_ROW(paste("size\tmeasured\n1\t97.531 Gb/s\n"), 0, 1, 97.531e9);
    CHECK_TEXT(row_setting(paste("cable;measured\n2,5 m;1 Gb/s\n"), 0, GP_SET_CABLE).text, "2.5m");
    CHECK_CONTAINS(paste_refusal("cable,measured\n\"5,20m\",1 Gb/s\n"), "write a list as");
    CHECK_CONTAINS(paste_refusal("size;measured (MiB/s)\n1;7\n2;11.714\n"), "paste:3: in '11.714'");
    CHECK_CONTAINS(paste_refusal("size;measured (MiB/s)\n1;11.714\n2;0,5\n4;0.5\n"),
                   "line 4 has a decimal point and line 3 a decimal comma");
}

TEST(import_tables, serves_other_kinds_of_table)
{
    static const char TEXT[] = "Cables\nSource;To;Length (km)\na;\"b\nc\";2\n";
    gp_error error;
    gp_lines *lines;
    gp_table storage, *table = &storage;
    REQUIRE_OK(gp_lines_open_memory("cables", TEXT, strlen(TEXT), &lines, &error));
    REQUIRE_OK(
        gp_table_open(table, lines, (const char *const[]){"from|source", "to", NULL}, &error));
    REQUIRE(gp_table_next(table));
    CHECK_TEXT(gp_table_cell(table, gp_table_column(table, "to")), "b\nc");
    CHECK_TEXT(table->columns[gp_table_column(table, "length")].unit, "km");
    CHECK(!gp_table_next(table));
    gp_table_close(table, GP_OK, NULL);
    gp_lines_close(lines);
}

/* "connectx-5", "gen3x16" and "n2" could each be a host that heads a column of a matrix. */
TEST(import_tables, a_row_of_words_like_host_names_is_not_a_header)
{
    static const char *const MIDDLE_ROWS[] = {"ib_write_bw,connectx-5,gen3x16,n2,20 Gb/s,\n",
                                              "ib_write_bw,connectx-5,gen3x16,n2,20 Gb/s\n",
                                              "ib_write_bw,connectx-5,gen3x16,n2,,\n"};
    for (size_t i = 0; i < GP_COUNT(MIDDLE_ROWS); i++) {
        char text[256];
        snprintf(text, sizeof text,
                 "benchmark,hca,pcie,node,measured,size\n"
                 "ib_write_bw,connectx-5,gen3x16,n1,95 Gb/s,64K\n%s"
                 "ib_write_bw,connectx-5,gen3x16,n3,96 Gb/s,64K\n",
                 MIDDLE_ROWS[i]);
        const gp_import *read = paste(text);
        const size_t rows = i < 2 ? 3 : 2;
        CHECK_EQUAL(read->measurements.row_count, rows);
        CHECK_ROW(read, rows - 1, 65536, 96e9);
    }
}

TEST(import_tables, a_matrix_may_follow_a_table)
{
    const gp_import *read = paste("benchmark,hca,pcie,node,measured,size\n"
                                  "ib_write_bw,connectx-5,gen3x16,n1,95 Gb/s,64K\n"
                                  "client,n1,n2,n3\nn1,,91 Gb/s,92 Gb/s\n"
                                  "client,n4,n5,n6\nn4,,93 Gb/s,94 Gb/s\n");
    CHECK_EQUAL(read->measurements.row_count, 5);
    CHECK_ROW(read, 4, 0, 94e9);
}
