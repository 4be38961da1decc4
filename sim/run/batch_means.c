#include "sim/run/batch_means.h"

#include <math.h>
#include <string.h>

/* Student's t for a two-sided 90% interval, by the number of batches. */
static const double STUDENT_T[GP_KEPT_BATCHES + 1] = {[2] = 6.314, [3] = 2.920, [4] = 2.353};

static double total_length(const gp_batches *batches, unsigned count)
{
    double total = 0;
    for (unsigned i = 0; i < count; i++)
        total += batches->lengths[i];
    return total;
}

static double mean_bps(const gp_batches *batches, size_t flow, unsigned count)
{
    double sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += batches->lengths[i] * batches->rates_bps[flow][i];
    return sum / total_length(batches, count);
}

/* A batch's variance is taken to fall in proportion to its length. */
static double half_width(const gp_batches *batches, unsigned count)
{
    double squares = 0, flows = 0;
    for (size_t flow = 0; flow < batches->flow_count; flow++) {
        const double mean = mean_bps(batches, flow, count);
        flows += mean > 0;
        for (unsigned i = 0; mean > 0 && i < count; i++)
            squares += batches->lengths[i] * pow(batches->rates_bps[flow][i] / mean - 1, 2);
    }
    return STUDENT_T[count] *
           sqrt(squares / fmax(flows, 1) / (count - 1) / total_length(batches, count));
}

static double drift(const gp_batches *batches)
{
    double squares = 0, flows = 0;
    for (size_t flow = 0; flow < batches->flow_count; flow++) {
        const double *rates_bps = batches->rates_bps[flow];
        const double most = fmax(rates_bps[0], rates_bps[1]);
        flows += most > 0;
        squares += most > 0 ? pow((rates_bps[0] - rates_bps[1]) / most, 2) : 0;
    }
    return sqrt(squares / fmax(flows, 1));
}

static void push(double values[GP_KEPT_BATCHES], double value)
{
    memmove(values + 1, values, (GP_KEPT_BATCHES - 1) * sizeof *values);
    values[0] = value;
}

void gp_batches_add(gp_batches *batches, double length, gp_results *results)
{
    batches->count++;
    push(batches->lengths, length);
    for (size_t flow = 0; flow < batches->flow_count; flow++)
        push(batches->rates_bps[flow], results->flows[flow].goodput_bps);

    gp_convergence *convergence = &results->convergence;
    convergence->half_width = INFINITY;
    convergence->drift = drift(batches);
    unsigned best = 1;
    for (unsigned count = 2; count <= batches->count && count <= GP_KEPT_BATCHES; count++) {
        const double width = half_width(batches, count);
        best = width < convergence->half_width ? count : best;
        convergence->half_width = fmin(convergence->half_width, width);
    }
    for (size_t flow = 0; flow < batches->flow_count; flow++)
        results->flows[flow].goodput_bps = mean_bps(batches, flow, best);
}
