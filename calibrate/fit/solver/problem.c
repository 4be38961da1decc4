#include "calibrate/fit/solver/problem.h"

#include <math.h>

#include "model/profile/profile.h"

#define GUESS_SPREAD 0.7    /* a factor of two */
#define KNOWN_SPREAD 0.4    /* a factor of one and a half: one site is not all sites */
#define UNKNOWN_SPREAD 10.0 /* so wide that it only keeps the equations solvable */
#define FARTHEST_Z_SCORE 6.0

/* Shares are small and may be zero, so their prior is nearly linear: about 3 points either way. */
#define SHARE_OFFSET 0.2
#define SHARE_SPREAD 0.15

/* A loss rate matters by its order of magnitude. Below the least of these a path loses a packet in
 * hours, and above the most its queue pairs run out of retries. */
#define LEAST_LOSS 1e-12
#define MOST_LOSS 0.15
#define PACKET_BITS 1e4

/* The size below which a value is as good as zero. */
static double offset_of(const gp_setting_row *row)
{
    if (row->minimum > 0)
        return 0;
    switch (row->dimension) {
    case GP_SHARE:
        return SHARE_OFFSET;
    case GP_SECONDS:
        return 20e-9;
    default:
        return 1;
    }
}

static gp_fit_parameter loss_parameter(gp_setting setting, double prior)
{
    const double per_packet = setting == GP_SET_LOSS ? 1 : PACKET_BITS;
    const double least = LEAST_LOSS / per_packet, most = MOST_LOSS / per_packet;
    return (gp_fit_parameter){.setting = setting,
                              .prior = fmin(fmax(prior, least), most),
                              .spread = GUESS_SPREAD,
                              .minimum = least,
                              .maximum = most};
}

gp_fit_parameter gp_fit_parameter_of(gp_setting setting, double prior, gp_mark mark)
{
    if (gp_is_loss_rate(setting))
        return loss_parameter(setting, prior);
    const gp_setting_row *row = gp_setting_describe(setting);
    return (gp_fit_parameter){
        .setting = setting,
        .prior = prior,
        .offset = offset_of(row),
        .spread = row->dimension == GP_SHARE ? SHARE_SPREAD
                  : mark == GP_SPECIFIED     ? KNOWN_SPREAD
                                             : GUESS_SPREAD,
        .minimum = row->minimum,
        .maximum = row->maximum,
        .is_power_of_two = row->kind == GP_KIND_POWER_OF_TWO,
    };
}

gp_fit_parameter gp_fit_unknown_of(gp_setting setting, double start)
{
    gp_fit_parameter parameter = gp_fit_parameter_of(setting, start, GP_GUESSED);
    parameter.spread *= UNKNOWN_SPREAD / GUESS_SPREAD;
    parameter.is_unknown = true;
    return parameter;
}

bool gp_fit_is_smooth(const gp_fit_parameter *parameter)
{
    return gp_setting_describe(parameter->setting)->fitting == GP_FIT_SMOOTH;
}

bool gp_fit_sets_credits(const gp_fit_parameter *parameter)
{
    return parameter->setting == GP_SET_VLS || parameter->setting == GP_SET_BUFFER ||
           parameter->setting == GP_SET_CREDIT_LIMIT;
}

double gp_fit_value_at(const gp_fit_parameter *parameter, double z_score)
{
    if (z_score == 0)
        return parameter->prior;
    const gp_setting_row *row = gp_setting_describe(parameter->setting);
    double value = (parameter->prior + parameter->offset) * exp(z_score * parameter->spread) -
                   parameter->offset;
    if (parameter->is_power_of_two)
        value = exp2(round(log2(value)));
    else if (row->dimension == GP_WHOLE || row->dimension == GP_BYTES)
        value = round(value);
    if (value < 1e-9 * parameter->offset)
        value = 0;
    return fmin(fmax(value, parameter->minimum), parameter->maximum);
}

double gp_fit_z_score_of(const gp_fit_parameter *parameter, double value)
{
    return log((value + parameter->offset) / (parameter->prior + parameter->offset)) /
           parameter->spread;
}

double gp_fit_clamp(const gp_fit_parameter *parameter, double z_score)
{
    const double low = fmax(gp_fit_z_score_of(parameter, parameter->minimum), -FARTHEST_Z_SCORE);
    const double high = fmin(gp_fit_z_score_of(parameter, parameter->maximum), FARTHEST_Z_SCORE);
    return fmin(fmax(z_score, low), high);
}
