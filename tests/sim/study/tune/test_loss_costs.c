#include "sim/study/predict/predict.h"
#include "sim/study/tune/loss_costs.h"
#include "tests/check.h"

/* 200 km at 100 Gb/s hold 6,000 packets of 4 KiB, and each queue pair's window is 2,048. */
#define LONG_PATH "link=100GbE hca=connectx-7 mtu=4096 cable=200km buffer=128MiB pfc-headroom=32MiB"

static gp_loss_costs costs_with(int qps)
{
    const gp_parameter_sources sources = {test_catalogue(), NULL, NULL};
    const gp_settings given = test_settings(LONG_PATH " qps=%d", qps);
    gp_prediction prediction;
    gp_loss_costs costs;
    gp_error error;
    REQUIRE_OK(gp_predict(&sources, &given, 0, &prediction, &error));
    REQUIRE_OK(gp_loss_costs_find(&sources, &given, &prediction, &costs, &error));
    return costs;
}

TEST(loss_costs, the_closed_form_is_near_the_packet_run)
{
    const gp_loss_costs costs = costs_with(8);
    for (gp_loss_cure cure = GP_UNCURED; cure <= GP_SELECTIVELY; cure++) {
        const gp_settings lossy = test_settings(LONG_PATH " qps=8 loss=1e-3 recovery=%s",
                                                cure == GP_UNCURED ? "go-back-n" : "selective");
        gp_prediction simulated;
        gp_error error;
        REQUIRE_OK(gp_predict(&(gp_parameter_sources){test_catalogue(), NULL, NULL}, &lossy, 0,
                              &simulated, &error));
        CHECK(costs.is_closed_form[cure]);
        CHECK_NEAR(costs.goodput_bps[GP_LOSS_DECADES - 1][cure],
                   simulated.estimate[GP_GOODPUT].value, 0.01);
    }
}
