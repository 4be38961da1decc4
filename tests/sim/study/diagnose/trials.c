#include "tests/sim/study/diagnose/trials.h"

#include <math.h>
#include <stdlib.h>

#include "sim/run/simulate.h"

#define NOISE 0.01

int trial_count(int usual)
{
    const char *asked = getenv("TRIALS");
    return asked ? (int)strtol(asked, NULL, 10) : usual;
}

gp_settings healthy_set_up(uint64_t *seed)
{
    const char *hardware = PICK(
        seed, "hca=infinihost-iii link=DDR pcie=gen1x8", "hca=connectx link=DDR pcie=gen2x8",
        "hca=connectx-2 link=QDR pcie=gen2x8", "hca=connectx-3 link=FDR pcie=gen3x8",
        "hca=connect-ib link=FDR pcie=gen3x16", "link=EDR", "hca=connectx-5 link=EDR pcie=gen4x16",
        "hca=connectx-6 link=HDR pcie=gen4x16", "link=HDR100 pcie=gen4x16",
        "hca=connectx-7 link=NDR", "hca=connectx-4-lx link=25GbE mtu=1024",
        "hca=connectx-5 link=100GbE pcie=gen3x16 mtu=4096");
    const char *benchmark = PICK(seed, "ib_write_bw", "ib_read_bw", "ib_read_bw", "ib_send_bw");
    const char *size = PICK(seed, "8KiB", "64KiB", "64KiB", "1MiB");
    const char *path =
        PICK(seed, "", "", "cable=100m switches=2 vls=1", "cable=300m switches=2 vls=1");
    return test_settings("%s benchmark=%s size=%s %s", hardware, benchmark, size, path);
}

int below(uint64_t *seed, int limit)
{
    return (int)(test_random(seed) * limit);
}

static gp_text slower_link(uint64_t *seed, gp_link link)
{
    if (link.speed == GP_ETHERNET)
        return gp_text_of("%sGbE", PICK(seed, "10", "25", "40", "50"));
    if (test_random(seed) < 0.4)
        return gp_link_text((gp_link){link.speed, 1});
    return gp_link_text((gp_link){(gp_speed)below(seed, (int)link.speed), 4});
}

static gp_text lesser_slot(uint64_t *seed, gp_slot slot)
{
    if (slot.generation == 1 || test_random(seed) < 0.5)
        slot.lanes >>= 1 + below(seed, 2);
    else
        slot.generation = 1 + below(seed, slot.generation - 1);
    return gp_slot_text(slot);
}

gp_text faulty_value(uint64_t *seed, gp_setting setting, const gp_system *system)
{
    switch (gp_setting_at(setting, GP_NEAR)) {
    case GP_SET_PCIE:
        return lesser_slot(seed, system->nodes[GP_NEAR].pcie.trained);
    case GP_SET_LINK:
    case GP_SET_RATE_LIMIT:
        return slower_link(seed, system->link);
    case GP_SET_MTU:
        return gp_text_of("%s", PICK(seed, "256", "512"));
    case GP_SET_VLS:
        return gp_text_of("%s", PICK(seed, "4", "8"));
    case GP_SET_OUTSTANDING_READS:
        return gp_text_of("%s", PICK(seed, "1", "2", "4"));
    default:
        return gp_text_of("128");
    }
}

double with_noise(uint64_t *seed, double value)
{
    const double radius = sqrt(-2 * log(1 - test_random(seed)));
    return value * (1 + NOISE * radius * cos(2 * M_PI * test_random(seed)));
}

double simulated(const gp_settings *given, gp_metric metric, gp_system *system)
{
    const gp_parameter_sources sources = {test_catalogue(), NULL, NULL};
    gp_error error;
    double value = 0;
    if (gp_system_resolve(&sources, given, system, NULL, &error) != GP_OK ||
        gp_simulate_metric(system, metric, NULL, &value, &error) != GP_OK)
        return 0;
    return value;
}
