/* Output behind stamps and tags, alone or interleaved, must read as the clean text does. */
#include <stdlib.h>
#include <string.h>

#include "calibrate/import/text/lines.h"
#include "model/settings/scenario.h"
#include "tests/calibrate/import/pastes.h"

static const char *const FIXTURES[] = {
    "perftest-sweep.txt",  "perftest-latency.txt", "perftest-old.json", "mpi.txt",  "others.txt",
    "iperf3-parallel.txt", "iperf2-server.txt",    "node.txt",          "table.csv"};

/* '@' stands for the writer's number, and '%' for the line's. */
static const char *const STAMPS[] = {"01:50:01 ",
                                     "[01:50:01.250] ",
                                     "Dec  3 01:50:01 ",
                                     "2026-12-30T01:50:01.123456+00:00 ",
                                     "[  812.004211] ",
                                     "%:",
                                     "2026-01-01 01:50:01,123 INFO ",
                                     "2026-01-01 01:50:01,123 WARNING  ",
                                     "2026-01-01 01:50:01,123 [DEBUG] ",
                                     "2026-01-01 01:50:01,123 - bench.run - ERROR - "};
static const char *const TAGS[] = {"@: ",
                                   "[@] ",
                                   "[1,@]<stdout>:",
                                   "[prterun-n1-812@1,@]<stdout>: ",
                                   "node@: ",
                                   "node@.example.org: ",
                                   "[pod/bench-@/perftest] ",
                                   "client-@  | ",
                                   "Dec 30 01:50:01 node@ bench[812]: ",
                                   "2026-12-30T01:50:01Z node@ root: ",
                                   "01:50:01 node@: ",
                                   "[pod/bench-@/perftest] 2026-12-30T01:50:01.5012Z ",
                                   "run@.txt:",
                                   "logs/run@:%:",
                                   "slurm-7.out:@: ",
                                   "> @: ",
                                   "[n@] out: ",
                                   "[Node@.example.org:22] err: "};

static size_t pick_below(size_t count, uint64_t *seed)
{
    return (size_t)(test_random(seed) * (double)count);
}

static void write_line(FILE *stream, const char *prefix, size_t writer, size_t line,
                       const char **text)
{
    for (; *prefix; prefix++) {
        if (*prefix == '%' || (*prefix == '@' && prefix[1] != '1'))
            fprintf(stream, "%zu", *prefix == '%' ? line : writer);
        else
            fputc(*prefix, stream);
    }
    const size_t length = strcspn(*text, "\n");
    fprintf(stream, "%.*s\n", (int)length, *text);
    *text += length + ((*text)[length] == '\n');
}

/* Each text's first line comes in turn, and the others at random. */
static char *interleaved(char *const *texts, size_t count, const char *prefix, uint64_t *seed)
{
    char *result = NULL;
    size_t size, lines[3] = {0}, open = count;
    FILE *stream = open_memstream(&result, &size);
    const char *rest[3];
    memcpy((void *)rest, (const void *)texts, count * sizeof *rest);
    for (size_t step = 0; open; step++) {
        const size_t writer = step < count ? step : pick_below(count, seed);
        if (!*rest[writer])
            continue;
        write_line(stream, prefix, writer, ++lines[writer], &rest[writer]);
        open -= !*rest[writer];
    }
    fclose(stream);
    return result;
}

/* All that was read, but for where it came from. */
static void describe(FILE *stream, const gp_import *import, bool with_inventory)
{
    for (size_t i = 0; i < import->measurements.row_count; i++) {
        json_t *row = gp_measurement_json(&import->measurements, &import->measurements.rows[i]);
        json_object_del(row, "node");
        json_object_del(row, "peer-node");
        json_object_del(json_object_get(row, "labels"), "pair");
        json_object_del(json_object_get(row, "labels"), "peer-node");
        json_object_del(json_object_get(row, "labels"), "node");
        json_object_del(json_object_get(row, "labels"), "stream");
        json_dumpf(row, stream, JSON_SORT_KEYS);
        fputc('\n', stream);
        json_decref(row);
    }
    if (with_inventory)
        gp_scenario_write(stream, &import->inventory);
}

static void check_as_clean(char *const *texts, size_t count, const char *prefix, uint64_t *seed)
{
    char *clean = NULL, *read = NULL, *mixed = interleaved(texts, count, prefix, seed);
    size_t size;
    FILE *stream = open_memstream(&clean, &size);
    for (size_t i = 0; i < count; i++)
        describe(stream, paste(texts[i]), count == 1);
    fclose(stream);
    stream = open_memstream(&read, &size);
    describe(stream, paste(mixed), count == 1);
    fclose(stream);
    CHECK_THAT(strcmp(read, clean) == 0, "behind '%s', %.40s gives\n%s\nand not\n%s", prefix,
               texts[0], read, clean);
    free(clean);
    free(read);
    free(mixed);
}

TEST(import_prefixes, a_prefix_changes_nothing)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < GP_COUNT(FIXTURES); i++) {
        char *text = strdup(fixture(FIXTURES[i]));
        for (size_t j = 0; j < GP_COUNT(STAMPS); j++)
            check_as_clean(&text, 1, STAMPS[j], &seed);
        for (size_t j = 0; j < GP_COUNT(TAGS); j++)
            check_as_clean(&text, 1, TAGS[j], &seed);
        free(text);
    }
}

TEST(import_prefixes, interleaved_writers_read_as_each_alone)
{
    uint64_t seed = 2;
    for (size_t trial = 0; trial < 10 * GP_COUNT(TAGS); trial++) {
        char *texts[3];
        for (size_t i = 0; i < GP_COUNT(texts); i++)
            texts[i] = strdup(fixture(FIXTURES[pick_below(GP_COUNT(FIXTURES), &seed)]));
        check_as_clean(texts, 2 + trial / GP_COUNT(TAGS) % 2, TAGS[trial % GP_COUNT(TAGS)], &seed);
        for (size_t i = 0; i < GP_COUNT(texts); i++)
            free(texts[i]);
    }
}

TEST(import_prefixes, each_rank_keeps_its_header_and_each_host_its_name)
{
    const gp_import *read = paste(fixture("srun-inter.txt"));
    CHECK_TEXT(row_setting(read, 0, GP_SET_BENCHMARK).text, "ib_read_bw");
    CHECK_TEXT(row_setting(read, 0, GP_SET_MTU).text, "4096");
    CHECK_TEXT(row_setting(read, 1, GP_SET_MTU).text, "1024");
    CHECK_ROW(read, 1, 65536, 51.2e9);
    CHECK_EQUAL(read->measurements.rows[1].line, 18);

    read = paste(fixture("pdsh-inter.txt"));
    CHECK_EQUAL(read->measurements.run_count, 3);
    CHECK_ROW(read, 2, 65536, 96.9e9);
    CHECK_TEXT(gp_run_label(row_run(read, 2), "node"), "n3");
    CHECK_EQUAL(read->warnings.count, 0);
}

#define OSU "# OSU MPI Bandwidth Test\n"
#define ROW "65536 5000 98.00 97.50 0.185966\n"

TEST(import_prefixes, the_launchers_lines_serve_every_writer)
{
    const gp_import *read = paste("[me@head ~]$ pdsh -w n[1-2] ib_read_bw -q 4 server\n"
                                  "n1: " ROW "n2: " ROW "[me@head ~]$ ib_send_bw server\n" ROW);
    CHECK_EQUAL(read->measurements.run_count, 3);
    CHECK_TEXT(row_setting(read, 1, GP_SET_BENCHMARK).text, "ib_read_bw");
    CHECK_TEXT(row_setting(read, 1, GP_SET_QPS).text, "4");
    CHECK_TEXT(row_setting(read, 2, GP_SET_BENCHMARK).text, "ib_send_bw");
    CHECK_TEXT(gp_run_label(row_run(read, 2), "node"), "head");
    read = paste("0: " OSU "0: 1 2.50\nsrun: error: n1: task 0: Killed\n");
    CHECK(row_run(read, 0)->flags == GP_RUN_ABORTED);
}

TEST(import_prefixes, a_host_without_a_digit_is_known_by_its_output)
{
    const gp_import *read = paste("alpha: " OSU "Beta: " OSU "alpha: 1 2.50\nBeta: 1 4.00\n");
    CHECK_ROW(read, 1, 1, 4 * 8e6);
    CHECK_TEXT(gp_run_label(row_run(read, 1), "node"), "Beta");
}

TEST(import_prefixes, what_only_looks_like_a_tag_disturbs_nothing)
{
    const gp_import *read = paste(OSU "1 2.50\nn7: warning\n[0] MPI startup()\n2 5.00\n");
    CHECK_EQUAL(read->measurements.row_count, 2);
    read = paste("case,size,measured\nn1: a,1,1 Gb/s\n10:00:00 b,2,1 Gb/s\nn1: a,4,1 Gb/s\n"
                 "n2: " OSU "n2: 8 2.50\n");
    CHECK_TEXT(gp_run_label(row_run(read, 1), "case"), "10:00:00 b");
    CHECK_ROW(read, 2, 4, 1e9);
    CHECK_TEXT(gp_run_label(row_run(read, 3), "node"), "n2");
}
