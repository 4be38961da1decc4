#include "model/evidence/counters.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/names.h"
#include "model/base/strings.h"

/* clang-format off */
#define PAUSES(start, end) {"rx" start end, GP_COUNTS_PAUSES}, {"tx" start end, GP_COUNTS_PAUSES}
#define PAUSES_BY_PRIORITY(start, end) \
    PAUSES(start "0", end), PAUSES(start "1", end), PAUSES(start "2", end), PAUSES(start "3", end), \
    PAUSES(start "4", end), PAUSES(start "5", end), PAUSES(start "6", end), PAUSES(start "7", end)
#define DISCARDS(priority) {"rx_prio" priority "_discards", GP_COUNTS_DISCARDS}
/* clang-format on */

/* The comments name the files of Linux's drivers/ that define them. */
const gp_counter_row gp_counter_table[] = {
    /* counters/ of any port: infiniband/core/sysfs.c */
    {"symbol_error", GP_COUNTS_LINK_ERRORS},
    {"link_error_recovery", GP_COUNTS_LINK_ERRORS},
    {"link_downed", GP_COUNTS_LINK_ERRORS},
    {"port_rcv_errors", GP_COUNTS_LINK_ERRORS},
    {"port_rcv_remote_physical_errors", GP_COUNTS_LINK_ERRORS},
    {"local_link_integrity_errors", GP_COUNTS_LINK_ERRORS},
    {"excessive_buffer_overrun_errors", GP_COUNTS_DISCARDS},
    {"port_xmit_discards", GP_COUNTS_DISCARDS},
    {"port_xmit_wait", GP_COUNTS_PAUSES},
    /* hw_counters/: infiniband/hw/mlx5/counters.c. Later bnxt_re drivers use these names too. */
    {"packet_seq_err", GP_COUNTS_NAKS},
    {"implied_nak_seq_err", GP_COUNTS_NAKS},
    {"local_ack_timeout_err", GP_COUNTS_TIMEOUTS},
    {"roce_adp_retrans", GP_COUNTS_TIMEOUTS},
    {"out_of_sequence", GP_COUNTS_REPEATS},
    {"duplicate_request", GP_COUNTS_REPEATS},
    {"rnr_nak_retry_err", GP_COUNTS_NO_RECEIVE},
    {"out_of_buffer", GP_COUNTS_NO_RECEIVE},
    {"req_transport_retries_exceeded", GP_COUNTS_FAILURES},
    {"rx_icrc_encapsulated", GP_COUNTS_LINK_ERRORS},
    {"np_ecn_marked_roce_packets", GP_COUNTS_CONGESTION},
    {"np_cnp_sent", GP_COUNTS_CONGESTION},
    {"rp_cnp_handled", GP_COUNTS_CONGESTION},
    /* infiniband/sw/rxe/rxe_hw_counters.c */
    {"rcvd_seq_err", GP_COUNTS_NAKS},
    {"completer_retry_err", GP_COUNTS_RETRIES},
    {"out_of_seq_request", GP_COUNTS_REPEATS},
    {"rcvd_rnr_err", GP_COUNTS_NO_RECEIVE},
    {"send_rnr_err", GP_COUNTS_NO_RECEIVE},
    {"retry_exceeded_err", GP_COUNTS_FAILURES},
    {"send_err", GP_COUNTS_DISCARDS},
    /* infiniband/hw/bnxt_re/hw_counters.c */
    {"seq_err_naks_rcvd", GP_COUNTS_NAKS},
    {"missing_resp", GP_COUNTS_NAKS},
    {"to_retransmits", GP_COUNTS_TIMEOUTS},
    {"oos_drop_count", GP_COUNTS_REPEATS},
    {"dup_req", GP_COUNTS_REPEATS},
    {"rnr_naks_rcvd", GP_COUNTS_NO_RECEIVE},
    {"max_retry_exceeded", GP_COUNTS_FAILURES},
    {"rx_roce_discards", GP_COUNTS_DISCARDS},
    {"tx_roce_discards", GP_COUNTS_DISCARDS},
    {"rx_roce_errors", GP_COUNTS_LINK_ERRORS},
    {"rx_ecn_marked_pkts", GP_COUNTS_CONGESTION},
    {"tx_cnp_pkts", GP_COUNTS_CONGESTION},
    {"rx_cnp_pkts", GP_COUNTS_CONGESTION},
    /* infiniband/hw/irdma/verbs.c. It spells the first five with spaces, and an E810 lacks them. */
    {"Nak_Sequence_Error", GP_COUNTS_NAKS},
    {"Nak_Sequence_Error_Implied", GP_COUNTS_NAKS},
    {"RTO", GP_COUNTS_TIMEOUTS},
    {"Rcvd_Out_of_order_packets", GP_COUNTS_REPEATS},
    {"CRC_errors", GP_COUNTS_LINK_ERRORS},
    {"RetransSegs", GP_COUNTS_REPEATS},
    {"tcpRetransSegs", GP_COUNTS_REPEATS},
    {"ip4InDiscards", GP_COUNTS_DISCARDS},
    {"ip6InDiscards", GP_COUNTS_DISCARDS},
    {"RxECNMrkd", GP_COUNTS_CONGESTION},
    {"cnpSent", GP_COUNTS_CONGESTION},
    {"cnpHandled", GP_COUNTS_CONGESTION},
    /* The network interface's: net/ethernet/mellanox/mlx5/core/en_stats.c */
    PAUSES("_pause_ctrl_phy", ""),
    PAUSES_BY_PRIORITY("_prio", "_pause"),
    {"rx_discards_phy", GP_COUNTS_DISCARDS},
    {"tx_discards_phy", GP_COUNTS_DISCARDS},
    {"rx_symbol_err_phy", GP_COUNTS_LINK_ERRORS},
    {"rx_crc_errors_phy", GP_COUNTS_LINK_ERRORS},
    {"rx_pcs_symbol_err_phy", GP_COUNTS_LINK_ERRORS},
    {"link_down_events_phy", GP_COUNTS_LINK_ERRORS},
    DISCARDS("0"),
    DISCARDS("1"),
    DISCARDS("2"),
    DISCARDS("3"),
    DISCARDS("4"),
    DISCARDS("5"),
    DISCARDS("6"),
    DISCARDS("7"),
    /* net/ethernet/broadcom/bnxt/bnxt_ethtool.c */
    PAUSES("_pause_frames", ""),
    PAUSES("_pfc_frames", ""),
    {"rx_fcs_err_frames", GP_COUNTS_LINK_ERRORS},
    /* net/ethernet/intel/ice/ice_ethtool.c */
    {"link_xoff_rx.nic", GP_COUNTS_PAUSES},
    {"link_xoff_tx.nic", GP_COUNTS_PAUSES},
    PAUSES_BY_PRIORITY("_priority_", "_xoff.nic"),
    {"rx_dropped.nic", GP_COUNTS_DISCARDS},
    {"rx_crc_errors.nic", GP_COUNTS_LINK_ERRORS},
    /* statistics/ of any interface, in Linux's net/core/net-sysfs.c */
    {"rx_crc_errors", GP_COUNTS_LINK_ERRORS},
};

_Static_assert(GP_COUNT(gp_counter_table) == GP_COUNTERS, "GP_COUNTERS counts the table's rows");

size_t gp_counter_find(const char *name)
{
    const int first = tolower((unsigned char)name[strspn(name, " -_")]);
    for (size_t row = 0; row < GP_COUNTERS; row++) {
        const char *own = gp_counter_table[row].name;
        if (tolower((unsigned char)*own) == first && gp_same_name(name, own))
            return row;
    }
    return GP_COUNTERS;
}

void gp_counters_add(gp_counters *counters, const char *name, uint64_t value)
{
    const size_t row = gp_counter_find(name);
    if (row == GP_COUNTERS)
        return;
    counters->has_any = true;
    counters->values[row] += value;
}

gp_counters gp_counters_rise(const gp_counters *before, const gp_counters *after)
{
    gp_counters rise = {.has_any = before->has_any && after->has_any};
    for (size_t row = 0; rise.has_any && row < GP_COUNTERS; row++) {
        const uint64_t old = before->values[row], now = after->values[row];
        rise.values[row] = now >= old ? now - old : now;
    }
    return rise;
}

static double sum_of(const gp_counters *counters, gp_counter_kind kind)
{
    double sum = 0;
    for (size_t row = 0; row < GP_COUNTERS; row++)
        sum += gp_counter_table[row].kind == kind ? (double)counters->values[row] : 0;
    return sum;
}

double gp_counters_retries(const gp_counters *counters)
{
    return fmax(sum_of(counters, GP_COUNTS_NAKS) + sum_of(counters, GP_COUNTS_TIMEOUTS),
                sum_of(counters, GP_COUNTS_RETRIES));
}

const char *gp_counters_label(int end)
{
    return end == GP_NEAR ? "counters" : "peer-counters";
}

gp_status gp_run_set_counters(gp_run *run, int end, const gp_counters *rise, gp_error *error)
{
    if (!rise->has_any)
        return GP_OK;
    gp_strings pool = {0};
    const char *text = "";
    for (size_t row = 0; row < GP_COUNTERS; row++)
        if (rise->values[row])
            text = gp_join(
                &pool, text, " ",
                gp_string(&pool, "%s=%" PRIu64, gp_counter_table[row].name, rise->values[row]));
    const gp_status status =
        gp_run_set_label(run, gp_counters_label(end), *text ? text : GP_COUNTERS_NONE, error);
    return gp_strings_end(&pool, error) == GP_OK ? status : GP_FAILED;
}

gp_counters gp_run_counters(const gp_run *run, int end)
{
    const char *text = gp_run_label(run, gp_counters_label(end));
    gp_counters rise = {.has_any = true};
    if (gp_same_name(text, GP_COUNTERS_NONE))
        return rise;
    do {
        const size_t name_length = strcspn(text, "= ");
        const char *value = text + name_length + 1;
        const size_t digits = text[name_length] == '=' ? strspn(value, "0123456789") : 0;
        if (!digits || (value[digits] && value[digits] != ' '))
            return (gp_counters){0};
        gp_counters_add(&rise, gp_text_of("%.*s", (int)name_length, text).text,
                        strtoull(value, NULL, 10));
        text = value + digits + strspn(value + digits, " ");
    } while (*text);
    return rise;
}
