#include <math.h>
#include <string.h>

#include "goodput/goodput.h"
#include "tests/check.h"

#define FLAG(name, value)                                                                          \
    {                                                                                              \
        name, value, NULL, 0                                                                       \
    }
#define TEXT(name, path, text)                                                                     \
    {                                                                                              \
        name, path, text, sizeof(text) - 1                                                         \
    }
#define ARGUMENTS(...)                                                                             \
    (const gp_argument[]){__VA_ARGS__}, GP_COUNT(((const gp_argument[]){__VA_ARGS__}))

/* NCCL's dump of a node whose one HDR card has eight lanes of PCIe 3. */
#define NARROW_NODE                                                                                \
    "<system version=\"1\">\n<cpu numaid=\"0\" vendor=\"AuthenticAMD\" familyid=\"175\" "          \
    "modelid=\"1\">\n"                                                                             \
    "<pci busid=\"0000:03:00.0\" class=\"0x020700\" vendor=\"0x15b3\" device=\"0x101b\" "          \
    "link_speed=\"8.0 GT/s PCIe\" link_width=\"8\">\n"                                             \
    "<nic><net name=\"mlx5_0\" speed=\"200000\" port=\"1\" "                                       \
    "guid=\"0xa0\"/></nic>\n</pci></cpu></system>\n"

static gp_result *run(const char *command, const gp_argument *arguments, size_t count)
{
    gp_result *result = NULL;
    gp_error error;
    REQUIRE_OK((gp_status)gp_command_run(command, arguments, count, NULL, &result, &error));
    return result;
}

static gp_code failure(const char *command, const gp_argument *arguments, size_t count)
{
    gp_result *result = NULL;
    gp_error error = {""};
    const gp_code code = gp_command_run(command, arguments, count, NULL, &result, &error);
    CHECK(!result && *error.message);
    return code;
}

TEST(commands, members_are_found_by_path)
{
    gp_result *result = run(
        "import",
        ARGUMENTS(TEXT(
            NULL, "runs.csv",
            "benchmark,size,measured\r\nib_write_bw,64K,96 Gb/s\r\nib_read_bw,4K,80 Gb/s\r\n")));
    CHECK_EQUAL(gp_result_count(result, "measurements"), 2);
    CHECK_TEXT(gp_result_text(result, "measurements/1/benchmark"), "ib_read_bw");
    CHECK(!gp_result_text(result, "measurements/2/benchmark") && !gp_result_text(result, ""));
    CHECK(isnan(gp_result_number(result, "measurements/0/benchmark")));
    CHECK(!gp_result_count(result, "measurements/first") && !gp_result_warning(result, 0));
    gp_result_destroy(result);
}

TEST(commands, a_fleet_in_memory_is_judged)
{
    gp_result *result =
        run("accept", ARGUMENTS(FLAG("link", "HDR"), TEXT("hosts", "hosts.txt", "n[1-5]\n"),
                                TEXT(NULL, "pairs.csv",
                                     "node,peer-node,benchmark,measured\n"
                                     "n1,n2,ib_write_bw,196 Gb/s\nn1,n3,ib_write_bw,196 "
                                     "Gb/s\nn2,n3,ib_write_bw,196 Gb/s\n"
                                     "n4,n1,ib_write_bw,98 Gb/s\nn4,n2,ib_write_bw,98 Gb/s\n")));
    CHECK(!gp_result_is_met(result));
    CHECK_TEXT(gp_result_text(result, "nodes/0/status"), "pass");
    CHECK_TEXT(gp_result_text(result, "nodes/3/status"), "fail");
    CHECK_TEXT(gp_result_text(result, "nodes/4/status"), "no-result");
    gp_result_destroy(result);
}

TEST(commands, a_scenario_in_memory_names_a_server_in_memory)
{
    gp_result *result =
        run("predict", ARGUMENTS(TEXT("scenario", "site/a.ini", "server = node.xml\n"),
                                 TEXT("attach", "site/node.xml", NARROW_NODE)));
    CHECK_TEXT(gp_result_text(result, "bottleneck"), "pcie");
    CHECK(gp_result_number(result, "goodput_bps/value") < 8 * 8e9 * 128 / 130);
    CHECK(gp_result_is_met(result));
    gp_result_destroy(result);
}

static bool is_limited_by_slot(const gp_setup *setup)
{
    gp_answer *answer = NULL;
    gp_error error;
    REQUIRE_OK(gp_setup_predict(setup, &answer, &error));
    const bool is_slot = strcmp(gp_answer_bottleneck(answer), "pcie") == 0;
    gp_answer_destroy(answer);
    return is_slot;
}

TEST(commands, a_setup_takes_a_server_file)
{
    const gp_text node = test_file(NARROW_NODE);
    gp_setup *setup = NULL;
    gp_error error;
    REQUIRE_OK(gp_setup_create(&setup, &error));
    REQUIRE_OK(gp_setup_set(setup, "link", "HDR", &error));
    REQUIRE_OK(gp_setup_set(setup, "server", node.text, &error));
    CHECK(gp_setup_set(setup, "server", test_file("no topology\n").text, NULL) == GP_INVALID);
    CHECK(is_limited_by_slot(setup));
    REQUIRE_OK(gp_setup_set(setup, "server", NULL, &error));
    CHECK(!is_limited_by_slot(setup));
    REQUIRE_OK(gp_setup_load_scenario(
        setup, test_file(gp_text_of("server = %s\n", node.text).text).text, &error));
    CHECK(is_limited_by_slot(setup));
    gp_setup_destroy(setup);
}

TEST(commands, failures_have_codes)
{
    CHECK(failure("probe", NULL, 0) == GP_CODE_UNKNOWN_COMMAND);
    CHECK(failure("predict", ARGUMENTS(FLAG("colour", "red"))) == GP_CODE_UNKNOWN_NAME);
    CHECK(failure("accept", ARGUMENTS(FLAG("output", "a.pdf"))) == GP_CODE_UNKNOWN_NAME);
    CHECK(failure("predict", ARGUMENTS(FLAG("size", "big"))) == GP_CODE_BAD_VALUE);
    CHECK(failure("predict", ARGUMENTS(FLAG("size", NULL))) == GP_CODE_BAD_VALUE);
    CHECK(failure("explain", ARGUMENTS(FLAG("check", "no"))) == GP_CODE_BAD_VALUE);
    CHECK(failure("plan", ARGUMENTS(FLAG("target", "fast"))) == GP_CODE_BAD_VALUE);
    CHECK(failure("import", NULL, 0) == GP_CODE_BAD_VALUE);
    CHECK(failure("import", ARGUMENTS(TEXT(NULL, "a", "1"), TEXT(NULL, "a", "2"))) ==
          GP_CODE_BAD_VALUE);
    CHECK(failure("explain", ARGUMENTS(TEXT(NULL, "empty.txt", ""))) == GP_CODE_BAD_INPUT);
    CHECK(failure("fabric", ARGUMENTS(FLAG(NULL, "no/such/file"))) == GP_CODE_BAD_INPUT);
    CHECK(failure("list", ARGUMENTS(TEXT("catalogue", "a.ini", "?"))) == GP_CODE_BAD_INPUT);
    CHECK(failure("predict", ARGUMENTS(FLAG("server", "gb10"), FLAG("adapters", "8"))) ==
          GP_CODE_INVALID);
}

static int cancel_at_third_call(void *calls, const char *units, size_t done, size_t total)
{
    return ++*(int *)calls == 3 && units && (!total || done <= total);
}

TEST(commands, a_cancelled_command_has_no_result)
{
    int calls = 0;
    gp_result *result = NULL;
    const gp_control control = {cancel_at_third_call, &calls, 1};
    CHECK(gp_command_run("fabric", ARGUMENTS(FLAG(NULL, "fat-tree:k=4"), FLAG("packets", "1e7")),
                         &control, &result, NULL) == GP_CODE_CANCELLED);
    CHECK(!result && calls == 3);
}
