#include "tests/calibrate/import/pastes.h"

#define HEADINGS " #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n"
#define RUN "$ ib_write_bw node2\n" HEADINGS " 65536 5000 51.20 51.12 0.097504\n--------\n"

/* "line: text" for each. */
static gp_text listed(const char *text)
{
    gp_text all = {""};
    const gp_import *import = paste(text);
    GP_EACH_FINDING (finding, &import->findings)
        if (finding->type == GP_NOT_UNDERSTOOD)
            all = gp_text_of("%s%zu: %s\n", all.text, finding->source.line, finding->text);
    return all;
}

TEST(import_unread, unknown_output_is_listed_once_with_its_line)
{
    CHECK_TEXT(listed(fixture("unread.txt")).text,
               "11: 3 lines after 'fi_rdm_tagged_bw -p verbs node2'\n"
               "21: a table of 3 rows that begins '1024 3.10 2.9'\n");
    CHECK_TEXT(listed("Sockets: 2\nCores: 32\nModel: EPYC\nMHz: 2800.0\n" RUN).text,
               "1: a list of 4 values that begins 'Sockets: 2'\n");
    CHECK_TEXT(listed(RUN "$ cd /tmp && ./mybench\nrate 12.5 GB/s\n").text,
               "6: 1 line after 'cd /tmp && ./mybench'\n");
}

TEST(import_unread, a_sentence_with_a_figure_is_a_commands_output)
{
    CHECK_TEXT(listed(RUN "$ ./mine\nThroughput was 12.5 GB/s over the whole of the test.\n").text,
               "6: 1 line after './mine'\n");
}

TEST(import_unread, a_row_that_its_reader_skipped_is_listed)
{
    CHECK_TEXT(listed(HEADINGS " 2 5000 0.10 0.10 6.250000\n 4x 5000 0.20 0.20 6.250000\n"
                               " 8 5000 0.40 0.40 6.250000\n-------\n")
                   .text,
               "3: 1 row of a benchmark's table, from '4x 5000 0.20 0.20 6.250000'\n");
}

TEST(import_unread, prose_and_chatter_are_not)
{
    static const char *const TEXTS[] = {
        "$ ls -l\ntotal 8\n-rw-r--r-- 1 me me 4096 Jan 4 10:12 a.txt\n$ date\nMon Jan 4 10:12:00 "
        "UTC 2027\n",
        "$ ssh node1\nWelcome to Ubuntu 22.04.3 LTS (GNU/Linux 5.15.0-91-generic x86_64)\n"
        "  System load: 0.08\n  Usage of /: 41.2% of 438GB\n  Memory usage: 3%\n  Processes: 812\n",
        "OS: Ubuntu 22.04\nKernel: 5.15.0\nOFED: 5.8\nNodes: 2\nNIC: ConnectX-6\n",
        "$ ./setup.sh\n\nThat printed nothing, so I went on to the test.\nA User\nRoom 12, "
        "Building 4\nPO Box 1663\n",
        "$ mpirun -np 2 ./osu_bw\nWARNING: There was an error initializing an OpenFabrics "
        "device.\n\n"
        "  Local host: n1\n  Local device: mlx5_0\n  Local port: 1\n"
        "[n1:812] 1 more process has sent help message help-mpi-btl-openib.txt / error in device "
        "init\n",
        "$ ./run.sh\nstarting on 2 nodes\n" HEADINGS " 65536 5000 51.20 51.12 0.097504\n",
    };
    for (size_t i = 0; i < GP_COUNT(TEXTS); i++) {
        char text[1024];
        snprintf(text, sizeof text, "%s" RUN, TEXTS[i]);
        CHECK_TEXT(listed(text).text, "");
    }
}
