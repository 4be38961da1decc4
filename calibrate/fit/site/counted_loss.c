/* What the ports' counters say of loss. A rate alone cannot tell loss from other slowness, so loss
 * is fitted unasked only where it was counted, and then stays near the count. */
#include <math.h>
#include <stdlib.h>

#include "calibrate/fit/site/site.h"
#include "model/bounds/recovery.h"
#include "model/evidence/counters.h"
#include "sim/run/simulate.h"

/* A few retries may be other traffic's, or timeouts of a stalled host. Guessed. */
enum { FEWEST_RETRIES = 10 };
/* A lost acknowledgement may cause a retry, and losses close together share one. Guessed. */
#define COUNT_SPREAD 0.15
#define FARTHEST_SPREADS 3.0
#define DISAGREEING_FACTOR 3.0

typedef struct tally {
    double retries, packets, expected_losses;
} tally;

/* The model has losses of its own where a buffer overflows, and they are not the cable's. */
static bool overflows(const gp_system *system)
{
    gp_outcome outcome;
    return system->loss.may_overflow &&
           gp_simulate(system, &(gp_run_length){0}, &outcome, NULL) == GP_OK &&
           outcome.losses.overflowed > 0;
}

static gp_status add_row(const gp_site *site, size_t row, const gp_profile *profile, tally *sum,
                         gp_error *error)
{
    const gp_run *run = &site->request->table->runs[site->rows[row].measurement->run];
    const gp_counters near = gp_run_counters(run, GP_NEAR), peer = gp_run_counters(run, GP_PEER);
    const double retries = gp_counters_retries(&near) + gp_counters_retries(&peer);
    double messages = 0;
    if (!near.has_any ||
        gp_quantity_parse(gp_run_label(run, GP_COUNTED_MESSAGES_LABEL), GP_WHOLE, &messages,
                          NULL) != GP_OK ||
        messages < 1) {
        if (retries > 0)
            gp_warn(site->warnings,
                    "counters that show retries are not used where a row lacks "
                    "'" GP_COUNTED_MESSAGES_LABEL "'; add that column, or give --fit loss");
        return GP_OK;
    }
    gp_system system;
    GP_TRY(gp_site_system(site, row, profile, &system, NULL, error));
    if (retries > 0 && overflows(&system))
        return GP_OK;
    const double packets =
        messages * (ceil((double)system.work.size_bytes / system.framing.mtu_bytes) +
                    gp_opcode_fetches(system.work.verb));
    sum->retries += retries;
    sum->packets += packets;
    system.loss.packet_share = system.settings.number[GP_SET_LOSS]; /* a median's was taken out */
    system.loss.bit_error_rate = system.settings.number[GP_SET_BIT_ERROR_RATE];
    sum->expected_losses += packets * gp_bounds_of(&system).recovery.packet_loss;
    return GP_OK;
}

static gp_status add_rows(const gp_site *site, const gp_profile *profile, tally *sum,
                          gp_error *error)
{
    *sum = (tally){0};
    for (size_t row = 0; row < site->row_count; row++)
        GP_TRY(add_row(site, row, profile, sum, error));
    return GP_OK;
}

static bool is_stated(const gp_site *site)
{
    const gp_measurements *table = site->request->table;
    for (const gp_run *run = table->runs; run != table->runs + table->run_count; run++)
        if (gp_settings_given(&run->settings, GP_SET_LOSS) ||
            gp_settings_given(&run->settings, GP_SET_BIT_ERROR_RATE))
            return true;
    return false;
}

gp_status gp_site_find_loss(gp_site *site, gp_error *error)
{
    for (size_t i = 0; i < site->request->unknown_count; i++)
        if (gp_is_loss_rate(site->request->unknowns[i]))
            site->loss = gp_fit_unknown_of(site->request->unknowns[i], 0);
    if (site->loss.is_unknown || is_stated(site))
        return GP_OK;
    tally sum;
    GP_TRY(add_rows(site, &site->blank, &sum, error));
    if (sum.retries < FEWEST_RETRIES)
        return GP_OK;
    gp_fit_parameter *loss = &site->loss;
    *loss = gp_fit_parameter_of(GP_SET_LOSS, sum.retries / sum.packets, GP_SPECIFIED);
    loss->spread = sqrt(COUNT_SPREAD * COUNT_SPREAD + 1 / sum.retries);
    loss->minimum = loss->prior / exp(FARTHEST_SPREADS * loss->spread);
    loss->maximum = fmin(loss->maximum, loss->prior * exp(FARTHEST_SPREADS * loss->spread));
    gp_warn(site->warnings,
            "the ports counted %.0f retries in %.0f packets, so a loss rate is fitted, and the "
            "profile takes it as normal; a fabric that should be lossless needs mending first",
            sum.retries, sum.packets);
    return GP_OK;
}

gp_status gp_site_check_counters(const gp_site *site, const gp_profile *profile, gp_error *error)
{
    tally sum;
    GP_TRY(add_rows(site, profile, &sum, error));
    const double most = fmax(sum.retries, sum.expected_losses);
    if (most >= FEWEST_RETRIES &&
        most > DISAGREEING_FACTOR * fmin(sum.retries, sum.expected_losses))
        gp_warn(
            site->warnings,
            "the ports counted %.0f retries, where the loss that was %s would cause about %.0f; "
            "unless the adapter lacks such counters, that loss is wrong%s",
            sum.retries, site->loss.prior > 0 ? "fitted" : "given", sum.expected_losses,
            site->loss.is_unknown ? ", and stands for some other slowness" : "");
    return GP_OK;
}
