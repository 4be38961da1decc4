#include "sim/present/text/fixes.h"

#include <math.h>
#include <string.h>

#include "sim/present/text/headroom.h"
#include "sim/present/text/settings.h"
#include "sim/study/whatif/override.h"

enum { ROCE_HEADER_ROOM_BYTES = 96 };

const char *gp_fix_title(gp_strings *pool, const gp_fix *fix)
{
    static const char *const WHERE[] = {"", " at the far end", " at both ends"};
    return gp_string(pool, "%s%s", fix->title, WHERE[fix->end]);
}

const char *gp_fix_how(gp_strings *pool, const gp_prediction *prediction, const gp_fix *fix)
{
    const gp_system *system = &prediction->system;
    const gp_credit_loop *loop = &prediction->bounds.credits;
    const double mtu_bytes = fix->changes.number[GP_SET_MTU];
    const char *how = fix->how, *parts = "";
    how = gp_fill(pool, how, "{caveat}", fix->caveat ? fix->caveat : "");
    how = gp_fill(pool, how, "{one lane}", gp_vls_instructions(pool, 1));
    how = gp_fill(pool, how, "{set headroom}",
                  gp_headroom_instructions(pool, system->hops[loop->hop].length_m, true));
    how = gp_fill(pool, how, "{set xoff}", gp_headroom_instructions(pool, 0, false));
    how = gp_fill(pool, how, "{cable}", gp_length_text(system->hops[loop->hop].length_m).text);
    how = gp_fill(pool, how, "{credits}", gp_bytes_text(loop->needed_bytes).text);
    how = gp_fill(pool, how, "{mtu}", gp_text_of("%.0f", mtu_bytes).text);
    how = gp_fill(pool, how, "{ethernet mtu}",
                  gp_text_of("%.0f", mtu_bytes + ROCE_HEADER_ROOM_BYTES).text);
    gp_link faster;
    if (gp_faster_link(system->link, &faster))
        how = gp_fill(pool, how, "{faster link}", gp_link_text(faster).text);
    for (size_t i = 0; i < GP_COUNT(GP_PARTS); i++)
        if (gp_settings_has(&fix->parts_assumed, GP_PARTS[i]))
            parts = gp_string(pool, "%s%s %s %s", parts, *parts ? "," : " The figure assumes",
                              gp_setting_name(GP_PARTS[i]).text,
                              gp_settings_text(&fix->parts_assumed, GP_PARTS[i]).text);
    return gp_string(
        pool, "%s%s%s%s", how, parts, *parts ? "." : "",
        fix->rests_on_guess ? " It rests on that switch's buffer size, which is a guess." : "");
}

const char *gp_vls_instructions(gp_strings *pool, int vls)
{
    return gp_string(pool,
                     "Set 'max_op_vls %d' in /etc/opensm/opensm.conf (Red Hat: "
                     "/etc/rdma/opensm.conf) and restart OpenSM. That takes ports down across the "
                     "subnet, so running jobs lose their links: drain it first, and check that QoS "
                     "and routing need no more lanes. Afterwards read OperVLs on the long link.",
                     vls >= 15 ? 5 : (int)log2(vls) + 1);
}

gp_text gp_gain_text(double gain)
{
    if (fabs(gain) < GP_LEAST_GAIN)
        return gp_text_of("+0%%");
    if (gain >= 9)
        return gp_text_of("x%.0f", 1 + gain);
    return gp_text_of(fabs(gain) < 0.095 ? "%+.1f%%" : "%+.0f%%", 100 * gain);
}

static int cost_of(const gp_fix *fix)
{
    return fix->needs == GP_IF_ALLOWED ? GP_SETTING_ONLY : (int)fix->needs;
}

/* Gains that are worth having come by cost, and the rest after them by gain. */
static bool reads_before(const gp_fix *fix, const gp_fix *better)
{
    const double worth_having = 0.02;
    if (fix->gain >= worth_having && cost_of(fix) != cost_of(better))
        return cost_of(fix) < cost_of(better);
    return 2 * cost_of(fix) + fix->is_combined < 2 * cost_of(better) + better->is_combined &&
           strcmp(gp_gain_text(better->gain).text, gp_gain_text(fix->gain).text) == 0;
}

static void put_doubtful_after_qps(const gp_fix **order, size_t count)
{
    size_t doubtful = 0;
    while (doubtful < count && !gp_fix_is_doubtful(order[doubtful]))
        doubtful++;
    for (size_t qps = doubtful + 1; qps < count; qps++) {
        if (order[qps]->setting != GP_SET_QPS)
            continue;
        const gp_fix *moved = order[doubtful];
        memmove(&order[doubtful], &order[doubtful + 1], (qps - doubtful) * sizeof(const gp_fix *));
        order[qps] = moved;
        return;
    }
}

size_t gp_fixes_in_reading_order(const gp_fixes *fixes, const gp_fix *order[GP_MAX_FIXES])
{
    size_t helpful = 0;
    for (size_t i = 0; i < fixes->count; i++) {
        const gp_fix *fix = &fixes->items[i];
        size_t place = i;
        for (; place > 0 && reads_before(fix, order[place - 1]); place--)
            order[place] = order[place - 1];
        order[place] = fix;
        helpful += fix->gain >= GP_LEAST_GAIN;
    }
    put_doubtful_after_qps(order, helpful);
    return helpful;
}
