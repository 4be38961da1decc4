#include "model/evidence/counters.h"
#include "tests/check.h"

static gp_measurements one_run(void)
{
    gp_measurements table = {0};
    gp_error error;
    REQUIRE_OK(gp_measurements_add_run(&table, &(gp_settings){0}, NULL, &error));
    return table;
}

TEST(counters, a_run_keeps_what_rose_at_each_end)
{
    gp_counters before = {0}, after = {0};
    gp_counters_add(&before, "packet_seq_err", 100);
    gp_counters_add(&after, "packet_seq_err", 112);
    gp_counters_add(&before, "symbol_error", 7);
    gp_counters_add(&after, "symbol_error", 7);
    gp_counters_add(&before, "rx_prio3_pause", 4294967290); /* it wraps */
    gp_counters_add(&after, "rx_prio3_pause", 3);
    const gp_counters rise = gp_counters_rise(&before, &after);
    const gp_counters still = gp_counters_rise(&after, &after);
    const gp_counters unread = gp_counters_rise(&(gp_counters){0}, &after);

    gp_measurements table = one_run();
    gp_error error;
    REQUIRE_OK(gp_run_set_counters(table.runs, GP_PEER, &unread, &error));
    CHECK(table.runs->label_count == 0 && !gp_run_counters(table.runs, GP_PEER).has_any);
    REQUIRE_OK(gp_run_set_counters(table.runs, GP_NEAR, &rise, &error));
    REQUIRE_OK(gp_run_set_counters(table.runs, GP_PEER, &still, &error));
    CHECK_TEXT(gp_run_label(table.runs, "counters"), "packet_seq_err=12 rx_prio3_pause=3");
    CHECK_TEXT(gp_run_label(table.runs, "peer-counters"), "none");
    CHECK(gp_run_counters(table.runs, GP_PEER).has_any);
    gp_measurements_free(&table);
}

/* -1 if the label holds no counters. */
static double retries_in(const char *label)
{
    gp_measurements table = one_run();
    gp_error error;
    REQUIRE_OK(gp_run_set_label(table.runs, "counters", label, &error));
    const gp_counters counters = gp_run_counters(table.runs, GP_NEAR);
    gp_measurements_free(&table);
    return counters.has_any ? gp_counters_retries(&counters) : -1;
}

TEST(counters, each_loss_is_one_retry_whatever_else_counts_it)
{
    CHECK_EQUAL(retries_in("packet_seq_err=12 local_ack_timeout_err=2 out_of_sequence=900"), 14);
    CHECK_EQUAL(retries_in("rcvd_seq_err=12  COMPLETER_RETRY_ERR=14 unheard_of=1"), 14);
    CHECK_EQUAL(retries_in("rnr_nak_retry_err=5 rx_prio3_pause=80"), 0);
}

TEST(counters, a_label_that_holds_something_else_is_not_read)
{
    CHECK_EQUAL(retries_in("cleared"), -1);
    CHECK_EQUAL(retries_in("12"), -1);
    CHECK_EQUAL(retries_in("packet_seq_err="), -1);
    CHECK_EQUAL(retries_in("packet_seq_err=1,200"), -1);
    CHECK_EQUAL(retries_in("packet_seq_err=12 since boot"), -1);
}
