/* Loss, recovery and congestion control. Their settings are dropped where they play no part. */
#include "model/resolve/steps.h"

#include <math.h>

static void set_aside_all(gp_settings *settings, gp_setting first, gp_setting last,
                          const char *reason, gp_warnings *warnings)
{
    for (gp_setting setting = first; setting <= last; setting++) {
        gp_set_aside(settings, setting, reason, warnings);
        gp_set_aside(settings, gp_setting_at(setting, GP_PEER), reason, NULL);
    }
}

static gp_status resolve_dcqcn(gp_system *system, gp_warnings *warnings, gp_error *error)
{
    gp_settings *settings = &system->settings;
    const double *number = settings->number;
    gp_congestion_spec *congestion = &system->congestion;
    congestion->uses_dcqcn =
        system->protocol != GP_INFINIBAND && number[GP_SET_CONGESTION_CONTROL] == GP_DCQCN;
    if (!congestion->uses_dcqcn) {
        const char *reason = "without --congestion-control dcqcn on RoCE";
        gp_set_aside(settings, GP_SET_DCQCN_START, reason, warnings);
        set_aside_all(settings, GP_SET_ECN_MIN, GP_SET_ECN_PROBABILITY, reason, warnings);
        set_aside_all(settings, GP_SET_DCQCN_CNP_INTERVAL, GP_SET_DCQCN_MIN_RATE, reason, warnings);
        return GP_OK;
    }
    if (system->protocol == GP_ROCE_V1)
        return GP_REFUSE(error, "DCQCN needs the IP header that RoCE v1 lacks; use --roce v2");
    for (gp_setting setting = GP_SET_ECN_MIN; setting <= GP_SET_ECN_PROBABILITY; setting++)
        gp_assume_default(settings, setting);
    congestion->starts_fairly = number[GP_SET_DCQCN_START] == GP_FAIR_START;
    congestion->ecn_min_bytes = number[GP_SET_ECN_MIN];
    congestion->ecn_max_bytes = number[GP_SET_ECN_MAX];
    congestion->ecn_probability = number[GP_SET_ECN_PROBABILITY];
    if (congestion->ecn_min_bytes > congestion->ecn_max_bytes)
        return GP_REFUSE(error, "ecn-min of %s is above ecn-max of %s; raise --ecn-max",
                         gp_bytes_text(congestion->ecn_min_bytes).text,
                         gp_bytes_text(congestion->ecn_max_bytes).text);
    return GP_OK;
}

static gp_status check_unreliable(const gp_system *system, gp_error *error)
{
    const gp_workload *work = &system->work;
    if (work->pattern == GP_TCP_STREAM)
        return GP_REFUSE(error, "TCP's own recovery from loss is not modelled; use --ipoib "
                                "connected, in which the adapters recover, or ib_write_bw");
    if (gp_pattern_takes_turns(work->pattern))
        return GP_REFUSE(error,
                         "%s over %s would wait for ever after the first lost message; use "
                         "--transport rc",
                         work->benchmark->name,
                         gp_settings_text(&system->settings, GP_SET_TRANSPORT).text);
    return GP_OK;
}

static void warn_unless_selective(const gp_settings *settings, gp_warnings *warnings)
{
    for (int end = 0; end < GP_ENDS; end++) {
        const gp_setting hca = gp_setting_at(GP_SET_HCA, end);
        if (gp_value_at(settings, GP_SET_HCA_SELECTIVE_REPEAT, end) != 0)
            continue;
        gp_warn(warnings,
                "%s%s is not known to have selective repeat, as ConnectX-6 Dx and later do, but is "
                "simulated as if it had",
                gp_settings_given(settings, hca) ? "" : "the assumed ",
                gp_settings_name(settings, hca));
        return;
    }
}

static void resolve_recovery(gp_system *system, gp_warnings *warnings)
{
    gp_settings *settings = &system->settings;
    gp_loss_spec *loss = &system->loss;
    const bool is_reliable = system->framing.transport == GP_RC;
    if (!is_reliable || !gp_may_lose(loss)) {
        set_aside_all(settings, GP_SET_RECOVERY, GP_SET_RETRY_COUNT, "but on rc",
                      is_reliable ? NULL : warnings);
        set_aside_all(settings, GP_SET_HCA_SELECTIVE_REPEAT, GP_SET_HCA_FIRST_TIMEOUT, "", NULL);
        return;
    }
    for (gp_setting setting = GP_SET_RECOVERY; setting <= GP_SET_RETRY_COUNT; setting++)
        gp_assume_default(settings, setting);
    loss->is_selective = settings->number[GP_SET_RECOVERY] == GP_SELECTIVE_REPEAT;
    loss->ack_timeout_s = settings->number[GP_SET_ACK_TIMEOUT];
    loss->retry_count = (uint32_t)settings->number[GP_SET_RETRY_COUNT];
    if (loss->is_selective)
        warn_unless_selective(settings, warnings);
    if (system->protocol == GP_INFINIBAND)
        set_aside_all(settings, GP_SET_HCA_FIRST_TIMEOUT, GP_SET_HCA_FIRST_TIMEOUT, "on InfiniBand",
                      warnings);
}

gp_status gp_resolve_loss(gp_system *system, gp_warnings *warnings, gp_error *error)
{
    gp_settings *settings = &system->settings;
    gp_loss_spec *loss = &system->loss;
    system->congestion.has_pfc =
        system->protocol != GP_INFINIBAND && settings->number[GP_SET_PFC] != 0;
    loss->boost = 1;
    loss->packet_share = settings->number[GP_SET_LOSS];
    loss->bit_error_rate = settings->number[GP_SET_BIT_ERROR_RATE];
    if (gp_cable_loses(loss)) {
        gp_assume_default(settings, GP_SET_LOSS_SPACING);
        loss->is_random = settings->number[GP_SET_LOSS_SPACING] == GP_RANDOM_LOSSES;
        if (system->framing.transport != GP_RC)
            GP_TRY(check_unreliable(system, error));
    }
    if (system->protocol != GP_INFINIBAND && !system->congestion.has_pfc)
        gp_set_aside(settings, GP_SET_PFC_HEADROOM, "without PFC", warnings);
    resolve_recovery(system, warnings);
    return resolve_dcqcn(system, warnings, error);
}
