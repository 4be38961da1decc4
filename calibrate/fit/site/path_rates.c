/* The rates inside a node that cap a run, such as p2p-read-rate. A run shows only the least of
 * those that it crosses, and of the others only that they are no less. Their guesses are poor and
 * often equal, so no slope leads from them to the answer. The closed forms therefore choose which
 * rate holds each slow run. The others start out of the way, and come back after the fit. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#include "calibrate/fit/site/site.h"
#include "model/bounds/bounds.h"

#define GUESS_FACTOR 3.0
#define ROOM 2.0 /* a rate this many times what the rows need is out of their way */
#define NEAR_A_LIMIT (1 + GP_PLATEAU_TOLERANCE)
#define NO_CHANGE 5e-4

enum { BISECTIONS = 20 };

/* Of those that would explain a run equally well, the first is taken, since it caps the fewest
 * other paths. The first four are in pairs, for reading and writing. */
static const gp_setting RATES[GP_PATH_RATES] = {
    GP_SET_P2P_FAR_READ_RATE, GP_SET_P2P_FAR_WRITE_RATE, GP_SET_P2P_READ_RATE,
    GP_SET_P2P_WRITE_RATE,    GP_SET_SOCKET_RATE,        GP_SET_ORDERED_WRITE_RATE,
};
enum { FAR_RATES = 2, PAIRED_RATES = 4 };

static double bound_bps(const gp_system *system)
{
    const gp_bounds bounds = gp_bounds_of(system);
    return bounds.limit_bps[bounds.tightest];
}

/* Both ways between unlike ends, the bounds are safe but far from what a run gives: each direction
 * has a limit of its own, and the two share a root port about evenly. */
static double tightest_bps(const gp_system *system)
{
    if (!system->work.bidirectional)
        return bound_bps(system);
    gp_system there = *system;
    there.work.bidirectional = false;
    gp_system back = there;
    for (int end = GP_NEAR; end < GP_ENDS; end++)
        back.nodes[end] = there.nodes[1 - end];
    const double shared_bps = 2 * gp_tightest_node_link(system, GP_PEER_TO_PEER).messages_hz * 8 *
                              system->work.size_bytes;
    return fmin(fmin(bound_bps(system), shared_bps), bound_bps(&there) + bound_bps(&back));
}

/* A row's limit with all the rates at their most, but for one. */
static gp_status limit_with(const gp_site *site, size_t row, size_t lowered, double lowered_bps,
                            double *bps, gp_error *error)
{
    gp_profile trial = site->blank;
    for (size_t i = 0; i < GP_PATH_RATES; i++)
        gp_settings_put(&trial.setup, RATES[i],
                        i == lowered ? lowered_bps : gp_setting_describe(RATES[i])->maximum,
                        GP_FROM_PROFILE);
    gp_system system;
    GP_TRY(gp_site_system(site, row, &trial, &system, NULL, error));
    *bps = tightest_bps(&system);
    return GP_OK;
}

/* While one rate is low, the row's limit is linear in it. */
static gp_status find_load(const gp_site *site, size_t row, gp_path_load *load, gp_error *error)
{
    const gp_calibration_row *own = &site->rows[row];
    const double measured_bps =
        own->regime == GP_REGIME_PLATEAU ? gp_calibration_row_bps(own, own->measurement->value) : 0;
    gp_system system;
    GP_TRY(gp_site_system(site, row, NULL, &system, NULL, error));
    double free_bps = 0;
    GP_TRY(limit_with(site, row, GP_PATH_RATES, 0, &free_bps, error));
    load->is_two_way = system.work.bidirectional;
    load->share_of_other_limits = measured_bps / free_bps;
    for (size_t i = 0; i < GP_PATH_RATES; i++) {
        const double low_bps = gp_setting_describe(RATES[i])->minimum;
        double once_bps = 0, twice_bps = 0;
        GP_TRY(limit_with(site, row, i, low_bps, &once_bps, error));
        if (once_bps >= (1 - NO_CHANGE) * free_bps)
            continue;
        GP_TRY(limit_with(site, row, i, 2 * low_bps, &twice_bps, error));
        load->crosses_a_rate = true;
        if (measured_bps > once_bps && twice_bps > once_bps)
            load->needed_bps[i] =
                low_bps * (1 + (measured_bps - once_bps) / (twice_bps - once_bps));
    }
    return GP_OK;
}

gp_status gp_site_find_loads(gp_site *site, gp_error *error)
{
    if (!(site->loads = calloc(site->row_count, sizeof *site->loads)))
        return GP_NO_MEMORY(error);
    for (size_t row = 0; row < site->row_count && !site->is_of_collectives; row++)
        GP_TRY(find_load(site, row, &site->loads[row], error));
    return GP_OK;
}

/* Among the parameters, or their count if it is given, or freed by the user, or not fitted. */
static size_t index_of(const gp_site *site, size_t rate)
{
    for (size_t i = 0; i < site->fitted_count; i++)
        if (site->parameters[i].setting == RATES[rate] && !site->parameters[i].is_unknown)
            return i;
    return site->parameter_count;
}

double gp_site_least_rate_bps(const gp_site *site, gp_setting setting, const gp_fit_row *rows)
{
    double least_bps = 0;
    for (size_t i = 0; i < GP_PATH_RATES; i++)
        for (size_t row = 0; RATES[i] == setting && row < site->row_count; row++)
            if (!rows || rows[row].weight > 0)
                least_bps = fmax(least_bps, site->loads[row].needed_bps[i]);
    return least_bps;
}

/* What the site's other runs make of their limits, which says what is slow. */
static double usual_share(const gp_site *site, const gp_fit_row *rows)
{
    double best = 0;
    for (size_t row = 0; row < site->row_count; row++)
        if (rows[row].weight > 0 && !site->loads[row].crosses_a_rate)
            best = fmax(best, site->loads[row].share_of_other_limits);
    return best > 0 ? fmin(best, 1) : 1;
}

/* A bit for each rate that could be what holds a row: no other row has shown it to be faster. */
static unsigned suspects_of(const gp_path_load *load, const double *least_bps)
{
    double shares[GP_PATH_RATES];
    for (size_t i = 0; i < GP_PATH_RATES; i++)
        shares[i] = least_bps[i] > 0 ? load->needed_bps[i] / least_bps[i] : 0;
    const double most = gsl_stats_max(shares, 1, GP_PATH_RATES);
    unsigned suspects = 0;
    for (size_t i = 0; i < GP_PATH_RATES && most > 0; i++)
        suspects |= (unsigned)(shares[i] * NEAR_A_LIMIT >= most) << i;
    return suspects;
}

static unsigned pair_of(size_t rate)
{
    return rate < PAIRED_RATES ? 3U << (rate & ~1U) : 0;
}

static void explain_row(unsigned suspects, bool is_two_way, gp_path_plan *plan)
{
    if (!(suspects & plan->holders)) {
        const size_t first = (size_t)__builtin_ctz(suspects);
        plan->holders |= 1U << first;
        if ((suspects & pair_of(first)) == pair_of(first))
            plan->tied |= pair_of(first);
    }
    if (!is_two_way)
        plan->shown |= suspects & plan->holders & ~plan->tied;
}

/* The rows with the fewest suspects choose first, and may explain the others too. */
static gp_path_plan choose_holders(const gp_site *site, const gp_fit_row *rows,
                                   const double *least_bps)
{
    const double slow_share = usual_share(site, rows) / NEAR_A_LIMIT;
    gp_path_plan plan = {0};
    for (int count = 1; count <= GP_PATH_RATES; count++) {
        for (size_t row = 0; row < site->row_count; row++) {
            const unsigned suspects = suspects_of(&site->loads[row], least_bps);
            if (rows[row].weight > 0 && site->loads[row].share_of_other_limits < slow_share &&
                __builtin_popcount(suspects) == count)
                explain_row(suspects, site->loads[row].is_two_way, &plan);
        }
    }
    return plan;
}

gp_path_plan gp_site_start_path_rates(const gp_site *site, const gp_fit_row *rows,
                                      gp_fit_parameter *parameters)
{
    double least_bps[GP_PATH_RATES] = {0}, start_bps[GP_PATH_RATES] = {0};
    for (size_t i = 0; i < GP_PATH_RATES; i++)
        if (index_of(site, i) < site->parameter_count)
            least_bps[i] = gp_site_least_rate_bps(site, RATES[i], rows);
    const gp_path_plan plan = choose_holders(site, rows, least_bps);
    for (size_t i = 0; i < GP_PATH_RATES; i++) {
        if (least_bps[i] == 0)
            continue;
        gp_fit_parameter *parameter = &parameters[index_of(site, i)];
        /* A near rate caps the far one too, so it must be further out of the way. */
        const double far_bps = i >= FAR_RATES && i < PAIRED_RATES ? start_bps[i - FAR_RATES] : 0;
        const double aside_bps = fmax(ROOM * fmax(least_bps[i], far_bps), parameter->prior);
        start_bps[i] = plan.holders >> i & 1 ? least_bps[i] : fmin(aside_bps, parameter->maximum);
        parameter->prior = start_bps[i];
        parameter->spread = log(GUESS_FACTOR);
    }
    return plan;
}

/* Whether a parameter can have this value, and change the limit of no plateau that was fitted. */
static bool keeps_fit(const gp_site *site, const gp_fit_row *rows, const gp_profile *profile,
                      size_t index, double value)
{
    gp_profile trial = *profile;
    trial.parameters[index].value = value;
    for (size_t row = 0; row < site->row_count; row++) {
        gp_system before, after;
        if (rows[row].weight == 0 || !rows[row].must_match || !site->loads[row].crosses_a_rate)
            continue;
        if (gp_site_system(site, row, profile, &before, NULL, NULL) != GP_OK ||
            gp_site_system(site, row, &trial, &after, NULL, NULL) != GP_OK ||
            fabs(tightest_bps(&after) / tightest_bps(&before) - 1) > NO_CHANGE)
            return false;
    }
    return true;
}

static double least_that_keeps_fit(const gp_site *site, const gp_fit_row *rows,
                                   const gp_profile *profile, size_t index)
{
    double low = gp_setting_describe(profile->parameters[index].setting)->minimum;
    double high = profile->parameters[index].value;
    for (int step = 0; step < BISECTIONS; step++) {
        const double middle = sqrt(low * high);
        *(keeps_fit(site, rows, profile, index, middle) ? &high : &low) = middle;
    }
    return gp_round_to_figures(high, 5);
}

void gp_site_settle_path_rates(const gp_site *site, const gp_fit_row *rows, gp_path_plan plan,
                               gp_profile *profile)
{
    for (size_t i = 0; i < GP_PATH_RATES; i++) {
        if (index_of(site, i) == site->parameter_count)
            continue;
        gp_profile_parameter *parameter = &profile->parameters[index_of(site, i)];
        /* A two-way run gives one direction's rate only if a one-way run has shown the other's. */
        parameter->is_determined &= (plan.shown & (pair_of(i) | 1U << i)) != 0;
        parameter->is_bounded = !parameter->is_determined;
    }
    for (size_t i = 0; i < GP_PATH_RATES; i++) {
        const size_t index = index_of(site, i);
        if (index == site->parameter_count || !profile->parameters[index].is_bounded)
            continue;
        gp_profile_parameter *parameter = &profile->parameters[index];
        const gp_fit_parameter *usual = &site->parameters[index];
        parameter->is_bounded =
            (plan.tied >> i & 1) || !keeps_fit(site, rows, profile, index, usual->prior);
        parameter->value =
            parameter->is_bounded ? least_that_keeps_fit(site, rows, profile, index) : usual->prior;
        parameter->error = gp_round_to_figures(usual->spread * parameter->value, 4);
    }
}
