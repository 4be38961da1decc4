#include "sim/present/text/side_by_side.h"

#include "sim/present/text/settings.h"

const char *gp_fabric_title(bool is_roce)
{
    return is_roce ? "RoCE" : "InfiniBand";
}

static const char *fabric_of(const gp_fabric_best *side)
{
    return gp_fabric_title(side->option.prediction.system.protocol != GP_INFINIBAND);
}

const char *gp_side_title(gp_strings *pool, const gp_fabric_best *side)
{
    return gp_string(pool, "%s%s", fabric_of(side),
                     side->option.certainty == GP_CONDITIONAL ? ", if confirmed" : "");
}

static const char *side_words(gp_strings *pool, const gp_fabric_best *side)
{
    const gp_plan_option *option = &side->option;
    return gp_string(pool, "%s at %s gives %s%s.", fabric_of(side),
                     gp_link_text(option->prediction.system.link).text,
                     gp_rate_text(option->prediction.estimate[GP_GOODPUT].value).text,
                     !option->hardware.is_sold ? ", but some of that hardware is no longer sold"
                     : option->certainty == GP_CONDITIONAL
                         ? " if its vendor confirms a buffer that is not public"
                     : option->hardware.is_extended ? " with range extenders"
                                                    : "");
}

const char *gp_side_by_side_summary(gp_strings *pool, const gp_side_by_side *result)
{
    const gp_system *system = &result->sides[0].option.prediction.system;
    const char *text =
        gp_string(pool, "This is the most that one link gives over %s in %s.",
                  gp_length_text(gp_longest_cable_m(system)).text, system->work.benchmark->name);
    for (size_t i = 0; i < result->count; i++)
        text = gp_join(pool, text, " ", side_words(pool, &result->sides[i]));
    for (size_t i = 0; i < result->missing_count; i++)
        text = gp_string(pool, "%s %s is left out: %s.", text,
                         gp_fabric_title(result->missing[i].is_roce),
                         result->missing[i].reason.message);
    return text;
}
