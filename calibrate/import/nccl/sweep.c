#include "calibrate/import/nccl/sweep.h"

#include <math.h>
#include <string.h>

typedef struct interval {
    double low, high;
} interval;

size_t gp_nccl_sweep_length(const gp_nccl_row *rows, size_t count)
{
    size_t length = 1;
    while (length < count && rows[length].size_bytes >= rows[length - 1].size_bytes &&
           rows[length].parts == rows->parts && rows[length].operation == rows->operation &&
           rows[length].has_root == rows->has_root)
        length++;
    return length;
}

static void narrow(interval *ratio, gp_printed above, gp_printed below)
{
    if (below.value <= below.doubt)
        return;
    ratio->low = fmax(ratio->low, (above.value - above.doubt) / (below.value + below.doubt));
    ratio->high = fmin(ratio->high, (above.value + above.doubt) / (below.value - below.doubt));
}

/* What busbw over algbw can be, given how every row was rounded. */
static interval bus_factor(const gp_nccl_row *rows, size_t count)
{
    interval ratio = {0, INFINITY};
    for (const gp_nccl_row *row = rows; row != rows + count; row++) {
        narrow(&ratio, row->first.bus_gbyte_s, row->first.algorithm_gbyte_s);
        narrow(&ratio, row->in_place.bus_gbyte_s, row->in_place.algorithm_gbyte_s);
    }
    return ratio;
}

/* All-to-all and sendrecv cannot work in place, so they leave that result unchecked. */
static bool skips_in_place(const gp_nccl_row *row)
{
    return row->first.is_checked && row->in_place.is_unchecked;
}

/* Those whose `count` is one rank's part of the size. */
static const char *parted_tests(const gp_nccl_row *row, interval factor,
                                const gp_nccl_headings *headings)
{
    const bool is_flat = factor.high >= 1; /* as hypercube's is, and all-gather's was at first */
    if (row->has_root)
        return "gather_perf or scatter_perf";
    if (row->operation == GP_REDUCES)
        return "reduce_scatter_perf";
    if (skips_in_place(row))
        return "alltoall_perf";
    if (row->operation == GP_COPIES && row->in_place.is_checked)
        return "all_gather_perf";
    if (row->operation == GP_NO_OPERATION && row->has_root_column)
        return is_flat ? "all_gather_perf or alltoall_perf or hypercube_perf"
                       : "all_gather_perf or alltoall_perf";
    if (row->operation == GP_NO_OPERATION && headings->exist) /* each test had its own */
        return headings->has_operation ? "alltoall_perf"
               : is_flat               ? "all_gather_perf or hypercube_perf"
                                       : "all_gather_perf";
    return "all_gather_perf or alltoall_perf";
}

static const char *whole_tests(const gp_nccl_row *row, interval factor, double least_ranks)
{
    if (row->has_root)
        return row->operation == GP_REDUCES ? "reduce_perf" : "broadcast_perf";
    if (row->operation != GP_REDUCES || skips_in_place(row))
        return "sendrecv_perf";
    if (factor.low > 1 || row->in_place.is_checked)
        return "all_reduce_perf";
    return least_ranks > 2 && factor.high < 4.0 / 3 ? "sendrecv_perf"
                                                    : "all_reduce_perf or sendrecv_perf";
}

const char *gp_nccl_sweep_tests(const gp_nccl_row *rows, size_t count,
                                const gp_nccl_headings *headings, double least_ranks)
{
    const interval factor = bus_factor(rows, count);
    return rows->parts > 1 ? parted_tests(rows, factor, headings)
                           : whole_tests(rows, factor, least_ranks);
}

gp_rank_range gp_nccl_sweep_ranks(const gp_nccl_row *rows, size_t count, const char *test)
{
    if (rows->parts > 1)
        return (gp_rank_range){rows->parts, rows->parts};
    const interval factor = bus_factor(rows, count);
    if (factor.high < 0.5) /* a lone rank has no bus bandwidth */
        return (gp_rank_range){1, 1};
    /* All-reduce's factor is 2(n - 1) / n. */
    const double slack = 1e-9;
    const gp_rank_range range = {factor.low < 2 ? fmax(2, ceil(2 / (2 - factor.low) - slack))
                                                : INFINITY,
                                 factor.high < 2 ? floor(2 / (2 - factor.high) + slack) : INFINITY};
    const bool is_told =
        strcmp(test, "all_reduce_perf") == 0 && isfinite(range.least) && range.least <= range.most;
    return is_told ? range : (gp_rank_range){2, INFINITY};
}
