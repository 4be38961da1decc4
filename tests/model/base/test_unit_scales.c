/* Every unit that a user may type, against its definition. */
#include "model/base/units.h"
#include "tests/check.h"

TEST(unit_scales, each_unit_is_worth_what_it_is_defined_as)
{
    static const struct {
        gp_dimension dimension;
        double value;
        const char *spellings[6];
    } EQUALS[] = {
        {GP_METRES, 304.8, {"1000ft", "30480cm", "0.3048km", "304.8 metres", "304.8 meters"}},
        {GP_SECONDS, 2e-3, {"2ms", "2 msec", "2000us", "2000 usec", "2000\u00b5s", "2000\u03bcs"}},
        {GP_SECONDS, 2, {"2s", "2 sec", "2e9ns", "2e9 nsec", "2e12ps"}},
        {GP_BYTES, 0x1p30, {"1GiB", "1GB", "1G", "1024MiB", "1024MB", "1024M"}},
        {GP_BYTES, 2048, {"2KiB", "2KB", "2K", "2048B", "2048 byte", "2048 bytes"}},
        {GP_FREQUENCY, 3e6, {"3Mpps", "3000kpps", "3e6pps", "3MHz", "3000kHz", "3e6Hz"}},
        {GP_FREQUENCY, 3e6, {"3M/s", "3000k/s", "3e6/s", "3M/sec", "3000k/sec", "3e6/sec"}},
        {GP_BIT_RATE, 8e12, {"8Tb/s", "1TB/s", "8000Gbps", "1e6 MBytes/sec", "8e9 kbit/s"}},
        {GP_BIT_RATE, 0x1p33, {"1GiB/s", "1024MiB/s", "1048576KiB/s", "8Gib/s"}},
    };
    for (size_t i = 0; i < GP_COUNT(EQUALS); i++) {
        for (size_t j = 0; j < GP_COUNT(EQUALS[i].spellings) && EQUALS[i].spellings[j]; j++) {
            double value = 0;
            gp_error error;
            REQUIRE_OK(
                gp_quantity_parse(EQUALS[i].spellings[j], EQUALS[i].dimension, &value, &error));
            CHECK_NEAR(value, EQUALS[i].value, 1e-12);
        }
    }
}
