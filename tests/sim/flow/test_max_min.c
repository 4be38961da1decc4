#include <math.h>

#include "sim/flow/max_min.h"
#include "tests/check.h"

TEST(max_min, a_demand_takes_what_those_held_elsewhere_leave)
{
    gp_error error;
    gp_max_min problem = {0};
    const double capacities[] = {10, 3, 100};
    /* The last sends half of its rate over the first link. */
    const gp_resource_use uses[] = {{0, 0, 1}, {0, 1, 1},    {1, 1, 1}, {1, 2, 1},
                                    {2, 0, 1}, {3, 0, 0.5F}, {3, 2, 1}};
    for (size_t i = 0; i < GP_COUNT(capacities); i++)
        REQUIRE_OK(gp_max_min_add_resource(&problem, capacities[i], &error));
    for (size_t i = 0; i < GP_COUNT(uses); i++)
        REQUIRE_OK(gp_max_min_use(&problem, uses[i], &error));
    REQUIRE_OK(gp_max_min_solve(&problem, 5, &error));
    CHECK_NEAR(problem.rates[0], 1.5, 1e-9);
    CHECK_NEAR(problem.rates[1], 1.5, 1e-9);
    CHECK_NEAR(problem.rates[2], 8.5 / 1.5, 1e-9);
    CHECK_NEAR(problem.rates[3], 8.5 / 1.5, 1e-9);
    CHECK(isinf(problem.rates[4]));
    CHECK(problem.limits[0] == 1 && problem.limits[3] == 0);
    CHECK_NEAR(problem.loads[2], 1.5 + 8.5 / 1.5, 1e-9);
    gp_max_min_free(&problem);
}

/* That is the definition: each demand is the fastest on some resource that is full. */
TEST(max_min, random_demands_overfill_nothing_and_none_could_rise)
{
    enum { RESOURCES = 30, DEMANDS = 100, USES = 3 };
    uint64_t seed = 1;
    for (int round = 0; round < 20; round++) {
        gp_error error;
        gp_max_min problem = {0};
        for (int i = 0; i < RESOURCES; i++)
            REQUIRE_OK(
                gp_max_min_add_resource(&problem, 1 + floor(4 * test_random(&seed)), &error));
        for (uint32_t i = 0; i < DEMANDS * USES; i++)
            REQUIRE_OK(gp_max_min_use(
                &problem,
                (gp_resource_use){i / USES, (uint32_t)(test_random(&seed) * RESOURCES), 1},
                &error));
        REQUIRE_OK(gp_max_min_solve(&problem, DEMANDS, &error));
        double loads[RESOURCES] = {0}, fastest[RESOURCES] = {0};
        for (const gp_resource_use *use = problem.usages;
             use < problem.usages + problem.usage_count; use++) {
            loads[use->resource] += problem.rates[use->demand];
            fastest[use->resource] = fmax(fastest[use->resource], problem.rates[use->demand]);
        }
        for (int i = 0; i < RESOURCES; i++)
            CHECK(loads[i] < problem.capacities[i] * (1 + 1e-6));
        for (int i = 0; i < DEMANDS; i++) {
            CHECK_NEAR(loads[problem.limits[i]], problem.capacities[problem.limits[i]], 1e-6);
            CHECK_NEAR(problem.rates[i], fastest[problem.limits[i]], 1e-6);
        }
        gp_max_min_free(&problem);
    }
}
