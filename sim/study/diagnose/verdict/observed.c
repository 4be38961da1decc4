#include "sim/study/diagnose/verdict/observed.h"

gp_shown_cause gp_shown_by_finding(const gp_finding *finding)
{
    return (gp_shown_cause){GP_SHOWN_BY_FINDING,
                            finding->kind,
                            .cure = *finding->cure ? finding->cure : NULL,
                            .finding = finding,
                            .source = finding->source,
                            .accounts_for_rate = !*finding->actual};
}

bool gp_add_repair(const gp_finding *finding, gp_settings *repaired)
{
    return finding->type == GP_SHOWS_FAULT && *finding->capable &&
           gp_settings_parse(repaired, finding->setting, finding->capable, GP_FROM_FLAG, NULL) ==
               GP_OK;
}

void gp_observed_show(gp_observed *observed, gp_shown_cause cause)
{
    if (observed->shown_count == GP_MAX_SHOWN)
        return;
    observed->shown[observed->shown_count++] = cause;
    observed->shown_kinds |= GP_KIND_BIT(cause.kind);
}

void gp_observed_clear(gp_observed *observed, gp_clearing clearing)
{
    clearing.kinds &= ~(observed->cleared_kinds | observed->shown_kinds | observed->faulty_kinds);
    if (!clearing.kinds || observed->clearing_count == GP_MAX_CLEARINGS)
        return;
    observed->clearings[observed->clearing_count++] = clearing;
    observed->cleared_kinds |= clearing.kinds;
}

void gp_observed_suggest(gp_observed *observed, const gp_finding *finding)
{
    const uint32_t taken =
        observed->shown_kinds | observed->cleared_kinds | observed->suggested_kinds;
    if (taken & GP_KIND_BIT(finding->kind) || observed->suggested_count == GP_MAX_FITTING)
        return;
    observed->suggested[observed->suggested_count++] = finding;
    observed->suggested_kinds |= GP_KIND_BIT(finding->kind);
}

const gp_shown_cause *gp_observed_by(const gp_observed *observed, gp_shown_by by)
{
    GP_EACH_SHOWN (cause, observed)
        if (cause->by == by)
            return cause;
    return NULL;
}
