/* What must hold of every fixture, however it travels and wherever it is cut. */
#include <stdlib.h>
#include <string.h>

#include "model/settings/scenario.h"
#include "tests/calibrate/import/pastes.h"

static const char *const FIXTURES[] = {
    "perftest-sweep.txt",  "perftest-latency.txt", "perftest-old.json", "mpi.txt",  "others.txt",
    "iperf3-parallel.txt", "iperf2-server.txt",    "node.txt",          "table.csv"};

static char *as_text(const gp_import *import)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    gp_measurements_write_csv(stream, &import->measurements, NULL);
    gp_scenario_write(stream, &import->inventory);
    fclose(stream);
    return text;
}

static char *mangled(const char *text, bool is_table, uint64_t *seed)
{
    const char *start = PICK(seed, "", "> ", "> > ", ">> ", "&gt; ", "    ", "\033[32m");
    const char *end = PICK(seed, "\n", "\r\n", "\r", "\r\r\n", " \n", "\n\n", "\033[0m\n");
    const char *space = is_table ? " " : PICK(seed, " ", "\u00a0", "  ", "&nbsp;");
    const char *tag =
        is_table ? "" : PICK(seed, "", "", "2024-05-01T10:00:00.123Z ", "[10:00:00] ");
    char *result = NULL;
    size_t size;
    FILE *stream = open_memstream(&result, &size);
    fprintf(stream, "Hi all,%sOn Monday we measured this on 2 nodes:%s%s%s", end, end, start, tag);
    for (; *text; text++) {
        if (*text == '\n')
            fprintf(stream, "%s%s%s", end, start, tag);
        else if (*text == ' ')
            fputs(space, stream);
        else
            fputc(*text, stream);
    }
    fprintf(stream, "%sThanks%s", end, end);
    fclose(stream);
    return result;
}

TEST(import_properties, mail_and_terminals_change_nothing)
{
    uint64_t seed = 3;
    for (size_t i = 0; i < GP_COUNT(FIXTURES); i++) {
        const char *text = fixture(FIXTURES[i]);
        char *clean = as_text(paste(text));
        for (int trial = 0; trial < 40; trial++) {
            char *changed = mangled(text, strstr(FIXTURES[i], ".csv"), &seed);
            char *read = as_text(paste(changed));
            const bool same =
                CHECK_THAT(strcmp(read, clean) == 0, "%s\nwas read as\n%s", changed, read);
            free(changed);
            free(read);
            if (!same)
                break;
        }
        free(clean);
    }
}

/* A value may be lost with the end of the text, but never changed. */
static bool is_part_of(const gp_import *part, const gp_import *whole)
{
    bool holds = part->measurements.row_count <= whole->measurements.row_count;
    for (size_t i = 0; holds && i < part->measurements.row_count; i++) {
        const gp_measurement *row = &part->measurements.rows[i],
                             *own = &whole->measurements.rows[i];
        holds = row->value == own->value &&
                (row->size_bytes == own->size_bytes || row->size_bytes == 0);
    }
    return holds;
}

TEST(import_properties, a_cut_never_changes_a_result)
{
    const gp_import_options options = {.catalogue = test_catalogue()};
    for (size_t i = 0; i < GP_COUNT(FIXTURES); i++) {
        if (strstr(FIXTURES[i], "iperf")) /* its sum or its receiver's line may be what is lost */
            continue;
        const char *text = fixture(FIXTURES[i]);
        const gp_import *whole = paste(text);
        for (size_t length = 0; text[length]; length++) {
            gp_import part;
            if (gp_import_memory("part", text, length, &options, &part, NULL) != GP_OK)
                continue;
            CHECK_THAT(is_part_of(&part, whole), "%s cut after %zu bytes", FIXTURES[i], length);
            gp_import_free(&part);
        }
    }
}

TEST(import_properties, a_cut_table_keeps_its_whole_rows_and_warns)
{
    static const char *const LAST_ROWS[] = {"4", "4 1", "4 10.", "4 10.2", "4 1\n", "4 1\n$ ls\n"};
    for (size_t i = 0; i < GP_COUNT(LAST_ROWS); i++) {
        const gp_import *read =
            paste(gp_text_of("# OSU MPI Bandwidth Test\n1 2.50\n2 5.00\n%s", LAST_ROWS[i]).text);
        CHECK_EQUAL(read->measurements.row_count, 2);
        CHECK(warns(read, "paste:4: the row is cut off"));
    }
    CHECK_ROW(paste("# OSU MPI Bandwidth Test\n1 2.50\n2 5\n4 10.25"), 1, 2, 5 * 8e6);
}
