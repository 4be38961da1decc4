/* Which hosts a run was between. */
#include "tests/calibrate/import/pastes.h"

#define ROW " 65536 5000 196.00 196.00 0.373840\n"
#define RUN(near, far)                                                                             \
    " RDMA_Write BW Test\n local address: LID " near " QPN 0x1 PSN 0x1\n remote address: LID " far \
    " QPN 0x2 PSN 0x2\n #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n" ROW

static const char *ends_of(const gp_import *read, size_t row)
{
    const gp_run *run = row_run(read, row);
    return gp_string(test_pool(), "%s>%s (%s)", gp_run_label(run, "node"),
                     gp_run_label(run, "peer-node"), gp_run_label(run, "pair"));
}

static const char *ends_under(const char *line)
{
    return ends_of(paste(gp_string(test_pool(), "%s\n" ROW, line)), 0);
}

TEST(import_hosts, a_command_line_names_both_ends)
{
    CHECK_TEXT(ends_under("[root@n2 ~]# ib_write_bw -d mlx5_0 n1.example.org"), "n2>n1 (n1 n2)");
    CHECK_TEXT(ends_under("ssh -n -o BatchMode=yes root@n2 ib_write_bw -F n1"), "n2>n1 (n1 n2)");
    CHECK_TEXT(ends_under("[me@head ~]$ srun -w n2 ib_write_bw -w 5 n1"), "n2>n1 (n1 n2)");
    CHECK_TEXT(ends_under("[me@n2 ~]$ ib_write_bw $SERVER"), "n2> ()");
    CHECK_TEXT(ends_under("[me@n2 ~]$ ib_write_bw 10.0.0.1"), "n2>10.0.0.1 (10.0.0.1 n2)");
}

TEST(import_hosts, a_launcher_names_two_hosts_or_none)
{
    static const char *const CASES[][2] = {{"mpirun -H b:1,a:1 osu_bw D D", "b>a (a b)"},
                                           {"mpirun -H a osu_bw : -H b osu_bw", "a>b (a b)"},
                                           {"srun --nodelist=n[08-09] osu_bw", "n08>n09 (n08 n09)"},
                                           {"mpirun -H a,b,c osu_bw", "> ()"}};
    for (size_t i = 0; i < GP_COUNT(CASES); i++)
        CHECK_TEXT(ends_of(paste(gp_string(test_pool(),
                                           "me@head:~$ %s\n# OSU MPI Bandwidth Test v5.6\n"
                                           "# Size Bandwidth (MB/s)\n65536 11000.00\n",
                                           CASES[i][0])),
                           0),
                   CASES[i][1]);
}

TEST(import_hosts, a_caption_names_both_ends_and_prose_does_not)
{
    CHECK_TEXT(ends_under("=== n2->n1 ==="), "n2>n1 (n1 n2)");
    CHECK_TEXT(ends_under("Round 3: server=n1 client=n2"), "n2>n1 (n1 n2)");
    CHECK_TEXT(ends_under("We moved from cx5 to cx6"), "> ()");
}

TEST(import_hosts, pairs_without_names_are_told_apart_by_their_addresses)
{
    const gp_import *read = paste(RUN("0x01", "0x02") RUN("0x02", "0x01") RUN("0x03", "0x0a"));
    CHECK_EQUAL(read->measurements.run_count, 2);
    CHECK_TEXT(ends_of(read, 1), "> (lid-1 lid-2)");
    CHECK_TEXT(ends_of(read, 2), "> (lid-10 lid-3)");
}

TEST(import_hosts, a_table_names_them_in_columns)
{
    const gp_import *read = paste("Client,Server,HCA,BW (Gb/s)\nn2,n1,mlx5_3,196\n");
    CHECK_TEXT(ends_of(read, 0), "n2>n1 (n1 n2)");
    CHECK_TEXT(gp_run_label(row_run(read, 0), "device"), "mlx5_3");
    CHECK_TEXT(row_setting(read, 0, GP_SET_HCA).text, "");
    CHECK_TEXT(ends_of(paste("host,measured\nn1,9 Gb/s\nn2,9 Gb/s\n"), 1), "n2> ()");
    read = paste("host,measured\nepyc-rome,9 Gb/s\nepyc-milan,9 Gb/s\n");
    CHECK_TEXT(row_setting(read, 1, GP_SET_HOST).text, "epyc-milan");
}

TEST(import_hosts, a_wide_table_has_a_run_in_each_cell)
{
    const gp_import *read = paste("node (Gb/s),mlx5_0,mlx5_1\nn1,196,195\nn2,FAIL,98\n");
    CHECK_EQUAL(read->measurements.run_count, 3);
    CHECK_ROW(read, 2, 0, 98e9);
    CHECK_TEXT(gp_run_label(row_run(read, 2), "device"), "mlx5_1");
    CHECK(warns(read, "paste:3: the row has a cell with no result"));
    read = paste("Gb/s,n1,n2,n3\nn1,0,196,195\nn2,-,0,98\nn3,,,\n");
    CHECK_EQUAL(read->measurements.run_count, 3);
    CHECK_TEXT(ends_of(read, 2), "n2>n3 (n2 n3)");
}
