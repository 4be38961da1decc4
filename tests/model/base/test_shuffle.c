#include <gsl/gsl_randist.h>
#include <string.h>

#include "model/base/shuffle.h"
#include "tests/check.h"

TEST(shuffle, each_seed_gives_the_order_that_gsl_does)
{
    enum { COUNT = 3000 };
    static const uint32_t SEEDS[] = {0, 1, 2, 4357, UINT32_MAX};
    gsl_rng *reference = gsl_rng_alloc(gsl_rng_mt19937);
    REQUIRE(reference);
    for (size_t i = 0; i < GP_COUNT(SEEDS); i++) {
        uint32_t ours[COUNT], theirs[COUNT];
        for (uint32_t item = 0; item < COUNT; item++)
            ours[item] = theirs[item] = item;
        gp_twister twister;
        gp_twister_seed(&twister, SEEDS[i]);
        gsl_rng_set(reference, SEEDS[i]);
        for (uint32_t count = 1; count <= COUNT; count = 3 * count + 1) {
            gp_shuffle(&twister, ours, count);
            gsl_ran_shuffle(reference, theirs, count, sizeof *theirs);
        }
        CHECK(memcmp(ours, theirs, sizeof ours) == 0);
    }
    gsl_rng_free(reference);
}
