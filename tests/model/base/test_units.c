#include "model/base/units.h"
#include "tests/check.h"

static double parsed(const char *text, gp_dimension dimension)
{
    double value = 0;
    gp_error error;
    REQUIRE_OK(gp_quantity_parse(text, dimension, &value, &error));
    return value;
}

static gp_error refusal(const char *text, gp_dimension dimension)
{
    double value = 0;
    gp_error error = {""};
    CHECK_THAT(gp_quantity_parse(text, dimension, &value, &error) == GP_INVALID, "took %s", text);
    return error;
}

TEST(units, sizes_are_binary_and_rates_decimal)
{
    CHECK_EQUAL(parsed("64K", GP_BYTES), 65536);
    CHECK_EQUAL(parsed("8 mib", GP_BYTES), 8388608);
    CHECK_EQUAL(parsed("1MB/s", GP_BIT_RATE), 8e6);
    CHECK_EQUAL(parsed("1 MiB/sec", GP_BIT_RATE), 8388608);
    CHECK_EQUAL(parsed("2mb/s", GP_BIT_RATE), 2e6);
    CHECK_EQUAL(parsed("100Gbps", GP_BIT_RATE), 1e11);
    CHECK_EQUAL(parsed("1.5e3 Mbit/s", GP_BIT_RATE), 1.5e9);
    CHECK_EQUAL(parsed("10KM", GP_METRES), 1e4);
    CHECK_NEAR(parsed("2%", GP_SHARE), 0.02, 1e-12);
}

TEST(units, separators_are_read_where_they_have_one_meaning)
{
    CHECK_NEAR(parsed("97,5 Gb/s", GP_BIT_RATE), 97.5e9, 1e-12);
    CHECK_NEAR(parsed("0,125 us", GP_SECONDS), 125e-9, 1e-12);
    CHECK_NEAR(parsed("1,342.12 MB/s", GP_BIT_RATE), 1342.12 * 8e6, 1e-12);
    CHECK_NEAR(parsed("1.342,12 MB/s", GP_BIT_RATE), 1342.12 * 8e6, 1e-12);
    CHECK_EQUAL(parsed("65,536", GP_BYTES), 65536);
    CHECK_EQUAL(parsed("8 388 608", GP_BYTES), 8388608);
    CHECK_CONTAINS(refusal("1,342 MB/s", GP_BIT_RATE).message, "decimals or thousands");
    CHECK_CONTAINS(refusal("1.000", GP_WHOLE).message, "decimals or thousands");
}

TEST(units, nonsense_is_refused_with_an_example)
{
    CHECK_CONTAINS(refusal("5 furlongs", GP_METRES).message, "unknown unit 'furlongs'");
    CHECK_CONTAINS(refusal("180", GP_BIT_RATE).message, "needs a unit");
    CHECK_CONTAINS(refusal("64kb", GP_BYTES).message, "64KiB");
    const char *const others[] = {"nan", "inf", "1e999", "", "1.2.3", "0x10", "2.5", "1 2"};
    for (size_t i = 0; i < GP_COUNT(others); i++)
        refusal(others[i], GP_WHOLE);
}

TEST(units, exact_text_reads_back)
{
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        const gp_dimension dimension = (gp_dimension)(test_random(&seed) * (GP_SHARE + 1));
        const double value = (double)(uint64_t)(test_random(&seed) * test_random(&seed) * 1e7) + 1;
        CHECK_NEAR(parsed(gp_quantity_exact(value, dimension).text, dimension), value, 1e-9);
    }
    CHECK_TEXT(gp_quantity_exact(65536, GP_BYTES).text, "64KiB");
    CHECK_TEXT(gp_quantity_text(97.53e9, GP_BIT_RATE).text, "97.5 Gb/s");
    CHECK_TEXT(gp_quantity_text(4096, GP_BYTES).text, "4 KiB");
}
