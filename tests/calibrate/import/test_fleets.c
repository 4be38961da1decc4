/* Fleets' logs as administrators leave them. */
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "calibrate/import/fleet/read.h"
#include "tests/calibrate/import/pastes.h"

#define HEADINGS " #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n"
#define TITLE(device) " RDMA_Write BW Test\n Dual-port : OFF Device : " device "\n"
#define ROW(gbps) " 65536 5000 " #gbps ".00 " #gbps ".00 0.300000\n"
#define RUN(gbps) " RDMA_Write BW Test\n" HEADINGS ROW(gbps)
#define RUN_ON(device, gbps) TITLE(device) HEADINGS ROW(gbps)
#define RUN_BETWEEN(near, far, gbps)                                                               \
    " RDMA_Write BW Test\n local address: LID 0x" #near " QPN 0x1 PSN 0xa" #near                   \
    "\n remote address: LID 0x" #far " QPN 0x2 PSN 0xa" #far "\n" HEADINGS                         \
    ROW(gbps)
#define BANNER "* Waiting for client to connect... *\n"
#define IBSTAT(device, rate)                                                                       \
    "CA '" device "'\n CA type: MT4123\n Firmware version: 20.31.1014\n Port 1:\n State: Active\n" \
    " Rate: " #rate "\n Link layer: InfiniBand\n"
#define LSPCI(address, lanes)                                                                      \
    address " Infiniband controller: Mellanox Technologies MT28908 Family [ConnectX-6]\n"          \
            " LnkCap: Port #0, Speed 16GT/s, Width x16\n LnkSta: Speed 16GT/s, Width x" #lanes     \
            "\n"

static gp_fleet fleet;
static gp_warnings warnings;

static void write_file(const char *folder, const char *name, const char *text)
{
    gp_text path = gp_text_of("%s/%s", folder, name);
    for (char *slash = path.text; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path.text, 0700);
    }
    if (strncmp(text, "-> ", 3) == 0) {
        REQUIRE(symlink(text + 3, path.text) == 0);
        return;
    }
    FILE *file = fopen(path.text, "w");
    REQUIRE(file);
    fputs(text, file);
    fclose(file);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static const char *ends_text(const gp_fleet_end ends[GP_ENDS])
{
    const char *text = "";
    for (int end = 0; end < GP_ENDS && ends[end].host != GP_NO_HOST; end++)
        text =
            gp_join(test_pool(), text, ">",
                    gp_join(test_pool(), fleet.hosts[ends[end].host].name, ":", ends[end].device));
    return text;
}

/* Each run as "n1:mlx5_0>n2=196", each failure as "n1>n2!crashed", and then each host that is in no
 * run as "n3?missing". */
static const char *summary(void)
{
    static const char *const ABSENCES[] = {"", "missing", "idle", "empty", "unreadable", "crashed"};
    gp_strings *pool = test_pool();
    const char *text = "";
    for (size_t i = 0; i < fleet.table.row_count; i++) {
        const gp_measurement *row = &fleet.table.rows[i];
        text = gp_join(
            pool, text, " ",
            gp_string(pool, "%s=%.0f", ends_text(fleet.runs[row->run].ends), row->value / 1e9));
    }
    for (size_t i = 0; i < fleet.failure_count; i++)
        text = gp_join(pool, text, " ",
                       gp_join(pool, ends_text(fleet.failures[i].ends), "!",
                               ABSENCES[fleet.failures[i].kind]));
    for (size_t i = 0; i < fleet.host_count; i++)
        if (fleet.hosts[i].absence != GP_HAS_RUN)
            text =
                gp_join(pool, text, " ",
                        gp_join(pool, fleet.hosts[i].name, "?", ABSENCES[fleet.hosts[i].absence]));
    return text;
}

/* Reads a folder of files, given as names and texts in turn. Returns the summary or the refusal. */
static const char *read_files(gp_fleet_options options, const char *const *files)
{
    char folder[] = "/tmp/goodput-fleet-XXXXXX";
    REQUIRE(mkdtemp(folder));
    for (; *files; files += 2)
        write_file(gp_text_of("%s/logs", folder).text, files[0], files[1]);
    gp_fleet_free(&fleet);
    warnings = (gp_warnings){0};
    options.catalogue = test_catalogue();
    const gp_text path = gp_text_of("%s/logs", folder);
    gp_error error;
    const gp_status status =
        gp_fleet_read(&(const char *){path.text}, 1, &options, &fleet, &warnings, &error);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return status == GP_OK ? summary() : gp_string(test_pool(), "%s", error.message);
}

#define READ_WITH(option, ...)                                                                     \
    read_files((gp_fleet_options){option}, (const char *const[]){__VA_ARGS__, NULL})
#define READ(...) READ_WITH(0, __VA_ARGS__)
#define READ_TWO(first, second) READ(first, RUN(196), second, RUN(98))

/* `text` with a prefix before each line. */
static const char *tagged(const char *prefix, const char *text)
{
    const char *lines = "";
    for (size_t length; *text; text += length) {
        length = strcspn(text, "\n") + 1;
        lines = gp_string(test_pool(), "%s%s%.*s", lines, prefix, (int)length, text);
    }
    return lines;
}

#define JOINED(...) gp_string(test_pool(), "%s%s%s", __VA_ARGS__)

TEST(import_fleets, the_part_of_a_path_that_varies_names_the_host)
{
    static const char *const CASES[][3] = {
        {"gpu005.log", "gpu006.log", "gpu005=196 gpu006=98"},
        {"gpu005/ib_write_bw.txt", "gpu006/ib_write_bw.txt", "gpu005=196 gpu006=98"},
        {"bw_gpu005_mlx5_3.txt", "bw_gpu006_mlx5_0.txt", "gpu005:mlx5_3=196 gpu006:mlx5_0=98"},
        {"gpu001_gpu002.log", "gpu001_gpu003.log", "gpu001>gpu002=196 gpu001>gpu003=98"},
        {"gpu001-to-gpu002.txt", "gpu003-to-ref1.txt", "gpu001>gpu002=196 gpu003>ref1=98"},
        {"r1-n01-r1-n02.txt", "r2-n01-r1-n03.txt", "r1-n01>r1-n02=196 r2-n01>r1-n03=98"},
        {"n2/from_n1.log", "n4/from_n3.log", "n1>n2=196 n3>n4=98"},
        {"node-01.out", "node-02.out", "node-01=196 node-02=98"},
        {"node_9.out", "node_10.out", "node_9=196 node_10=98"},
        {"rack1/n001.log", "rack2/n002.log", "n001=196 n002=98"},
        {"round1/dgx-h100-01-bw.log", "round2/dgx-h100-02-bw.log",
         "dgx-h100-01=196 dgx-h100-02=98"},
        {"c17-2026-12-30T10-15-00.log", "c18-2026-12-31T09-00-01.log", "c17=196 c18=98"},
        {"20261230_101500_c17_run_3.log", "20261231_090001_c18_run_1.log", "c17=196 c18=98"},
        {"h100_c17.example.org.log", "h100_c18.example.org.log", "c17=196 c18=98"},
        {"10.0.0.5.log", "10.0.0.6.log", "10.0.0.5=196 10.0.0.6=98"},
        {"ib_write_bw-alpha.log", "ib_write_bw-beta.log", "alpha=196 beta=98"},
        {"gpu005_gpu3.log", "gpu006_gpu4.log", "gpu005=196 gpu006=98"},
        {"gpu1_gpu2.log", "gpu9_gpu10.log", "gpu1>gpu2=196 gpu9>gpu10=98"},
        {"node-a.log", "node-b.log", "node-a=196 node-b=98"},
        {"gpu1.log", "login1.log", "gpu1=196 login1=98"},
        {"n1/bw_4k.log", "n1/bw_64k.log", "n1=196 n1=98"},
    };
    for (size_t i = 0; i < GP_COUNT(CASES); i++)
        CHECK_TEXT(READ_TWO(CASES[i][0], CASES[i][1]), CASES[i][2]);
}

TEST(import_fleets, a_path_in_doubt_is_refused_and_a_flag_settles_it)
{
    CHECK_CONTAINS(READ_TWO("a1_b7.log", "a2_b8.log"),
                   "could be 'a1' or 'b7'; say where the name stands with --names");
    CHECK_CONTAINS(READ_TWO("rack1/n01.log", "rack2/n01.log"), "could be 'n01' or 'rack1'");
    CHECK_CONTAINS(READ_TWO("gpu005-1.log", "gpu005-2.log"), "could be 'gpu005-1' or 'gpu005'");
    CHECK_CONTAINS(READ_TWO("slurm-123.out", "slurm-124.out"),
                   "slurm-123.out:3: nothing shows which host");
    CHECK_CONTAINS(
        READ("v2beta.log", RUN_BETWEEN(1, 2, 196) RUN_BETWEEN(3, 4, 196) RUN_BETWEEN(5, 6, 98)),
        "nothing shows which host");
    CHECK_TEXT(READ_WITH(.names = "*_{host}.log", "a1_b7.log", RUN(196)), "b7=196");
    CHECK_TEXT(READ_WITH(.names = "{host}_{peer}_{device}.log", "a_b_mlx5_3.log", RUN(196)),
               "a:mlx5_3>b=196");
    CHECK_TEXT(READ_WITH(.names = "{host}/{host}.log", "rack1/n01.log", RUN(196)), "rack1-n01=196");
    CHECK_TEXT(READ_WITH(.hosts = "b[7-8]", "a1_b7.log", RUN(196)), "b7=196 b8?missing");
    CHECK_CONTAINS(READ_WITH(.names = "{node}.log", "n1.log", RUN(196)),
                   "--names: '{node}.log' is neither");
    CHECK_CONTAINS(READ_WITH(.names = "text", "n1.log", RUN(196)), "nothing shows which host");
}

TEST(import_fleets, a_bad_log_is_its_hosts_alone)
{
    CHECK_TEXT(
        READ_WITH(.hosts = "n[1-7]", "n1.log", RUN(196), "n1.err", "", "n2.log", "", "n3.log",
                  "bash: ib_write_bw: command not found\n", "n4.log", "\x1f\x8b garbled", "n5.log",
                  TITLE("mlx5_1") HEADINGS "Completion with error at client\n", "n6.log",
                  "-> nowhere", "README.txt", "Read me.\n", ".n8.log", RUN(1), "loop", "-> ."),
        "n1=196 n5:mlx5_1!crashed n2!empty n3!unreadable n4!unreadable n6!unreadable n2?empty "
        "n3?unreadable n4?unreadable n5?crashed n6?unreadable n7?missing");
    CHECK_CONTAINS(fleet.hosts[3].reason, "is compressed");
    CHECK_CONTAINS(warnings.text[0], "README.txt is left out");
    CHECK_TEXT(READ("n1_mlx5_0.log", RUN(196), "n1_mlx5_1.log", "", "n2_mlx5_0.log", RUN(98)),
               "n1:mlx5_0=196 n2:mlx5_0=98 n1:mlx5_1!empty");
    CHECK_TEXT(READ("alpha.txt", RUN(196), "beta.txt", "", "README.txt", "Read me.\n"),
               "alpha=196 beta!empty beta?empty");
    CHECK_TEXT(READ("n1.log", RUN(196), "n3.log", "Couldn't connect to n4:18515\n"),
               "n1=196 n3>n4!crashed n3?crashed n4?crashed");
}

TEST(import_fleets, the_text_outranks_a_path_that_names_no_host)
{
    CHECK_TEXT(READ("slurm-1.out", "n1\n" RUN(196), "slurm-2.out",
                    "[me@n2 ~]$ ib_write_bw n1-ib\n" RUN(98), "slurm-3.out", ""),
               "n1=196 n2>n1=98");
    CHECK_TEXT(READ("n1.log", "[me@head ~]$ ./test.sh n1\n" RUN(196), "n2.log", "x86\n" RUN(98)),
               "n1=196 n2=98");
    CHECK_TEXT(READ("n1.log", "root@ubuntu:~# ib_write_bw n2\n" RUN(196), "n2.log",
                    "root@head:~# ib_write_bw n2\n" RUN(98)),
               "n1>n2=196 head>n2=98");
    CHECK_TEXT(
        READ("n1.log", "== n2 ==\n" RUN(196), "n2.log", "ib_write_bw N1.example.org\n" RUN(98)),
        "n1>n2=196 n2>n1=98");
    CHECK_CONTAINS(READ("all.log", "[me@head ~]$ for h in a b; do ssh $h ib_write_bw c; done\n" RUN(
                                       196) RUN(98)),
                   "nothing shows which host");
}

TEST(import_fleets, captions_part_the_runs_of_one_log)
{
    CHECK_TEXT(READ("all.log", "Testing n1 <-> n2\n" RUN(196) "Testing n3 <-> n4\nTimed out\n"
                                                              "Server: n6\nClient: n5\n" RUN(
                                                                  98) "--- mlx5_1 ---\n" RUN(97)),
               "n1>n2=196 n5>n6=98 n5:mlx5_1>n6=97 n3>n4!unreadable n3?unreadable n4?unreadable");
    CHECK_TEXT(
        READ("all.log", "n1 | CHANGED | rc=0 >>\n" RUN(196) "node-2 | CHANGED | rc=0 >>\n" RUN(98)),
        "n1=196 node-2=98");
    CHECK_TEXT(READ("all.log", "==> out/n1.log <==\n" RUN(196) "==> out/n2.log <==\n"),
               "n1=196 n2!empty n2?empty");
    CHECK_TEXT(READ("all.log", "out/n1_n3.log:" ROW(196) "out/n2_n4.log:" ROW(98)),
               "n1>n3=196 n2>n4=98");
    CHECK_TEXT(READ("a+b.failed-1.log", "# goodput run: node=a device=mlx5_0 peer-node=b "
                                        "peer-device=mlx5_1\n# goodput run failed\n"),
               "a:mlx5_0>b:mlx5_1!crashed a?crashed b?crashed");
}

TEST(import_fleets, a_script_may_name_its_hosts_in_passing)
{
    CHECK_TEXT(READ("all.log", "+ ssh n9 ib_write_bw\n+ ssh n1 'ib_write_bw -d mlx5_2 n9'\n" RUN(
                                   196) "+ ssh n2 ibstat\n" IBSTAT("mlx5_0", 200)),
               "n1:mlx5_2>n9=196 n2?idle");
    CHECK_TEXT(
        READ("all.log",
             "n1:\n" RUN(196) "== Bandwidth check 2/2: node2 ==\n== Now with fec1 ==\n" RUN(98)),
        "n1=196 node2=98");
    CHECK_CONTAINS(READ("all.log", "[me@head ~]$ ./all.sh\n" RUN_BETWEEN(1, 2, 196)
                                       RUN_BETWEEN(3, 4, 196) RUN_BETWEEN(5, 6, 98)),
                   "nothing shows which host");
}

TEST(import_fleets, any_name_may_stand_where_the_others_do)
{
    CHECK_TEXT(READ("bw_n1.log", RUN(196), "bw_n2.log", RUN(196), "bw_<b>'$(x y).log", RUN(98),
                    "bw_test1.log", RUN(97)),
               "<b>'$(x y)=98 n1=196 n2=196 test1=97");
    CHECK_TEXT(READ("n1/bw.log", RUN(196), "n2/.hidden", "", "hosts.txt", "n1\nn2\nn3\n"),
               "n1=196 n2!empty n2?empty");
}

TEST(import_fleets, a_parallel_shell_names_each_host)
{
    CHECK_TEXT(
        READ("all.log", JOINED("$ pdsh -w n[1-5] ib_write_bw ref\n", tagged("n2: ", RUN(196)),
                               "n3: bash: ib_write_bw: command not found\n"
                               "pdsh@head: n4: ssh exited with exit code 255\n"
                               "n1:" ROW(98))),
        "n2>ref=196 n1>ref=98 n4!crashed n3!unreadable n3?unreadable n4?crashed n5?missing");
    CHECK_TEXT(READ("all.log", "---------------\nn[1,3] (2)\n---------------\n" RUN(
                                   196) "----------------\nalpha\n----------------\n" RUN(98)),
               "n1=196 alpha=98 n3=196");
    CHECK_TEXT(
        READ("all.log",
             tagged("a-long-name-for-a-compute-node-[00001,00003-00004]: ", IBSTAT("mlx5_0", 200))),
        "a-long-name-for-a-compute-node-00001?idle a-long-name-for-a-compute-node-00003?idle "
        "a-long-name-for-a-compute-node-00004?idle");
}

TEST(import_fleets, ranks_are_hosts_by_hostname_or_by_the_list)
{
    const char *runs = JOINED(tagged("1: ", RUN(98)), tagged("0: ", RUN(196)), "");
    CHECK_TEXT(READ("all.log", JOINED("0: n7\n1: n3\n", runs, "")), "n7=196 n3=98");
    CHECK_TEXT(
        READ("all.log", JOINED("$ srun -l hostname\n0: n7\n1: n3\n", "$ srun -l ./bench\n", runs)),
        "n3=98 n7=196");
    CHECK_TEXT(READ_WITH(.hosts = "n7,n3", "all.log", runs), "n3=98 n7=196");
    const gp_text ranked = test_file("1: n7\r\n0: n3\r\n"),
                  slots = test_file("# All\nn7 slots=8\nn3:8\n");
    CHECK_TEXT(READ_WITH(.hosts = ranked.text, "all.log", runs), "n7=98 n3=196");
    CHECK_TEXT(READ_WITH(.hosts = slots.text, "all.log", runs), "n3=98 n7=196");
    CHECK_TEXT(READ("all.log", JOINED("$ srun -l -w n7,n3 ./bench\n", runs, "")), "n7=98 n3=196");
    CHECK_TEXT(READ("all.log", JOINED("$ mpirun --tag-output -H n7,n3 ./bench\n", runs, "")),
               "n3=98 n7=196");
    CHECK_CONTAINS(READ("all.log", runs), "which host this rank ran on");
}

TEST(import_fleets, a_servers_log_and_its_clients_are_one_run)
{
    CHECK_TEXT(READ("n1.log", BANNER RUN_BETWEEN(1, 2, 195), "n2.log",
                    "ib_write_bw 10.0.0.1\n" RUN_BETWEEN(2, 1, 196)),
               "n2>n1=196");
    CHECK_TEXT(READ("n1.log", BANNER RUN(196), "n2.log", "ib_write_bw n1\n" RUN(196)), "n2>n1=196");
    CHECK_TEXT(READ("n1_n2.server", BANNER RUN(196), "n3_n4.client", RUN(98)),
               "n1>n2=196 n3>n4=98");
    CHECK_TEXT(READ("n1.log", RUN_BETWEEN(1, 2, 196), "n2.log", RUN_BETWEEN(2, 3, 98), "n3.log",
                    RUN_BETWEEN(3, 9, 97)),
               "n1>n2=196 n2>n3=98 n3=97");
    CHECK_TEXT(READ("n1.log", "ib_write_bw 10.0.0.9\n" RUN(196), "n2.log", RUN(98)),
               "n1=196 n2=98");
}

TEST(import_fleets, a_table_names_hosts_and_ports)
{
    CHECK_TEXT(READ("all.csv",
                    "src,dst,port,bw_gbps\nn1.example.org,n2,mlx5_0:1,196\nn3,n4,mlx5_1,FAILED\n"),
               "n1:mlx5_0>n2=196 n3:mlx5_1>n4!crashed n3?crashed n4?crashed");
    CHECK_TEXT(READ("all.csv", "server;Bandwidth (Gb/s)\nn1;196,0\n=cmd|' /c x.y'!A1;0,0\n"),
               "n1=196 =cmd|' /c x.y'!A1!crashed =cmd|' /c x.y'!A1?crashed");
    CHECK_TEXT(READ("all.csv", "pair,bw_gbps\nn1-n2,196\nn3 -> n4,\n"),
               "n1>n2=196 n3>n4!crashed n3?crashed n4?crashed");
    CHECK_TEXT(READ("all.csv", "name,measured\nn1,196 Gb/s\nn2,98 Gb/s\n"), "n1=196 n2=98");
    CHECK_TEXT(READ("all.csv", "node,port0,port1\nn1,196 Gb/s,98 Gb/s\n"),
               "n1:port0=196 n1:port1=98");
    CHECK_TEXT(READ("all.csv", "ib1\tib0\tnode (Gb/s)\n98\t196\tn1\n"), "n1:ib1=98 n1:ib0=196");
    CHECK_TEXT(READ("all.csv", "Gb/s, n1, n2, n3, mean,\nn1, -, 196, 98, 147,\n"),
               "n1>n2=196 n1>n3=98");
    CHECK_CONTAINS(READ("all.csv", "node,bw_gbps\nn1,~196\n"),
                   "all.csv:2: '~196 gbps' is not a result");
    CHECK_TEXT(READ("n1.csv", "size,measured\n64KiB,196 Gb/s\n", "n2.csv",
                    "size,measured\n64KiB,98 furlongs\n"),
               "n1=196 n2!unreadable n2?unreadable");
    CHECK_CONTAINS(READ("all.csv", "node,bandwidth\nn1,196\n", "n2.log", RUN(98)),
                   "all.csv:2: '196' is not a result with its unit");
}

TEST(import_fleets, a_collective_has_members)
{
    READ("nccl.log",
         "# nThread 1 nGpus 1 minBytes 8 maxBytes 8\n"
         "#  Rank  0 Group  0 Pid 1 on n3 device  0 [0x0f] NVIDIA H100\n"
         "#  Rank  1 Group  0 Pid 1 on n1 device  0 [0x0f] NVIDIA H100\n"
         "#  Rank  2 Group  0 Pid 1 on n2 device  0 [0x0f] NVIDIA H100\n"
         " 1073741824 268435456 float sum -1 30000 35.79 47.72 0 30000 35.79 47.72 0\n");
    REQUIRE(fleet.table.run_count == 1 && fleet.runs->member_count == 3);
    CHECK(fleet.runs->members[0] == 2 && fleet.runs->members[1] == 0 &&
          fleet.runs->ends->host == 2);
}

#define ADDRESSES                                                                                  \
    "0000:3b:00.0 mlx5_0 (MT4123 - x) fw 20.31.1014 port 1 (ACTIVE) ==> ib0 (Up)\n"                \
    "0000:5e:00.0 mlx5_1 (MT4123 - x) fw 20.31.1014 port 1 (ACTIVE) ==> ib1 (Up)\n"

TEST(import_fleets, a_fault_of_an_inventory_lies_on_its_host_and_port)
{
    const gp_settings given = test_settings("cable=7m");
    CHECK_TEXT(
        READ_WITH(.given = &given, "n1.ibstat", IBSTAT("mlx5_0", 200) IBSTAT("mlx5_1", 200),
                  "n1.lspci", ADDRESSES LSPCI("3b:00.0", 8) LSPCI("5e:00.0", 16), "n1.bw",
                  "# goodput run: node=n1 peer-node=n2 peer-device=mlx5_1\n" RUN_ON("mlx5_1", 98),
                  "n2.txt",
                  IBSTAT("mlx5_0", 100) IBSTAT("mlx5_1", 200) ADDRESSES LSPCI("3b:00.0", 16)
                      LSPCI("5e:00.0", 8)),
        "n1:mlx5_1>n2:mlx5_1=98");
    const gp_settings *settings = &fleet.table.runs->settings;
    CHECK_TEXT(gp_settings_text(settings, GP_SET_PCIE).text, "gen4x16");
    CHECK_TEXT(gp_settings_text(settings, gp_setting_at(GP_SET_PCIE, GP_PEER)).text, "gen4x8");
    CHECK_EQUAL(settings->number[GP_SET_CABLE], 7);
    const gp_fleet_port *half_rate = gp_fleet_port_named(&fleet.hosts[1], "mlx5_0");
    REQUIRE(half_rate);
    CHECK_EQUAL(half_rate->advertised_bps, 100e9);
    CHECK_TEXT(half_rate->firmware, "20.31.1014");
    CHECK(fleet.hosts[0].ports[0].settings == fleet.hosts[1].ports[1].settings);
    /* n1's narrow slot is that of a port that no run used. */
    const char *faults = "";
    GP_EACH_FINDING (finding, &fleet.findings)
        if (finding->type == GP_SHOWS_FAULT)
            faults = gp_string(test_pool(), "%s%s:%s %s;", faults, finding->source.host,
                               finding->source.device, gp_fault_kind_name(finding->kind));
    CHECK_TEXT(faults, "n2:mlx5_1 pcie-width;");
}

TEST(import_fleets, hosts_that_are_alike_each_keep_their_ports_and_faults)
{
    const char *sound = IBSTAT("mlx5_0", 200) LSPCI("3b:00.0", 16),
               *narrow = IBSTAT("mlx5_0", 200) LSPCI("3b:00.0", 8);
    READ("n1.txt", sound, "n2.txt", narrow, "n3.txt", narrow, "n4.txt", sound);
    REQUIRE(fleet.host_count == 4 && fleet.hosts[3].port_count == 1);
    CHECK_TEXT(gp_settings_text(fleet.hosts[2].inventory, GP_SET_PCIE).text, "gen4x8");
    CHECK_TEXT(gp_settings_text(fleet.hosts[3].ports->settings, GP_SET_PCIE).text, "gen4x16");
    CHECK_EQUAL(gp_findings_count(&fleet.findings, GP_SHOWS_FAULT), 2);
}

TEST(import_fleets, a_peers_counters_are_its_own)
{
    READ("all.csv", "node,peer-node,peer-device,measured,peer-counters\nn1,n2,mlx5_1,98 "
                    "Gb/s,out_of_sequence=90000\n");
    REQUIRE(fleet.findings.count > 0);
    CHECK_TEXT(fleet.findings.items->source.host, "n2");
    CHECK_TEXT(fleet.findings.items->source.device, "mlx5_1");
}
