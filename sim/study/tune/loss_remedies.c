#include "sim/study/tune/loss_remedies.h"

#include <math.h>

#include "sim/study/whatif/override.h"

#define CLEAN_LINK                                                                                 \
    "Find what loses them: clean the connectors, read the optics' power and each port's error "    \
    "counters, and check that FEC is on and that no carrier's equipment drops packets."

static void propose_buffers(const gp_proposal *job, const gp_cable_study *cable)
{
    const gp_prediction *prediction = job->prediction;
    const gp_system *system = &prediction->system;
    const bool overflows = prediction->losses.overflowed > 0, has_pfc = system->congestion.has_pfc;
    const bool loses = overflows || gp_cable_loses(&system->loss);
    /* Ample headroom is doubled, to show that it is no cure. */
    const double headroom_bytes = gp_lacks_headroom(prediction) ? cable->headroom.to_set_bytes
                                                                : 2 * cable->loop.at_hand_bytes;
    const bool needs_switch = cable->starvation == GP_STARVED_OF_CREDITS ||
                              (overflows && cable->headroom.full_rate_m < cable->length_m);
    const gp_settings *better = &cable->better_switches;
    const gp_part *part = NULL;
    if (needs_switch && has_pfc && gp_settings_has(better, GP_SET_SWITCH))
        gp_catalogue_find(job->catalogue, GP_PART_SWITCH, gp_settings_name(better, GP_SET_SWITCH),
                          &part, NULL);
    const gp_remedy table[] = {
        {loses && has_pfc && headroom_bytes > 0 && (overflows || cable->matters),
         GP_SET_PFC_HEADROOM, headroom_bytes, "more PFC headroom", GP_SETTING_ONLY,
         .how = gp_follows_rule(&cable->headroom) ? "{set headroom}" : "{set xoff}"},
        {overflows && !has_pfc, GP_SET_PFC, 1, "PFC", GP_SETTING_ONLY,
         .how = "Turn it on for RoCE's priority on every port of the path ('mlnx_qos -i DEV --pfc "
                "0,0,0,1,0,0,0,0'), with enough headroom for the cable.",
         .also = cable->with_pfc},
        {part != NULL, GP_SET_SWITCH, 0, "switches with more buffer", GP_NEW_HARDWARE,
         .how = "Put one at each end of the {cable} cable. Its buffer holds a round trip above the "
                "pause threshold and another below it.",
         .part = part, .also = *better},
        {overflows && system->protocol == GP_ROCE_V2 && !system->congestion.uses_dcqcn,
         GP_SET_CONGESTION_CONTROL, GP_DCQCN, "congestion control", GP_IF_ALLOWED,
         .how = "Have the switches mark RoCE's traffic with ECN. Senders then slow down, though "
                "only a round trip later."},
    };
    gp_add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}

void gp_propose_against_loss(const gp_proposal *job, const gp_cable_study *cable)
{
    const gp_system *system = &job->prediction->system;
    const gp_loss_spec *loss = &system->loss;
    const bool loses = job->prediction->losses.overflowed > 0 || gp_cable_loses(loss);
    const bool can_select = gp_has_selective_repeat(system);
    if (cable->is_roce)
        propose_buffers(job, cable);
    const gp_remedy table[] = {
        {loses && cable->is_roce && system->framing.transport == GP_RC && !loss->is_selective,
         GP_SET_RECOVERY, GP_SELECTIVE_REPEAT, "selective repeat",
         can_select ? GP_SETTING_ONLY : GP_NEW_HARDWARE,
         .how = "{caveat}Only lost packets are then sent again. Run 'mlxconfig -d DEV set "
                "RDMA_SELECTIVE_REPEAT_EN=1' at both ends, if the firmware has it, and restart.",
         .caveat = can_select ? NULL : "This takes adapters such as ConnectX-6 Dx or later. "},
        {loss->packet_share > 0, GP_SET_LOSS, 0, "a link that loses nothing", GP_IF_ALLOWED,
         .how = CLEAN_LINK},
        {loss->bit_error_rate > 0, GP_SET_BIT_ERROR_RATE, 0, "a link without bit errors",
         GP_IF_ALLOWED, .how = CLEAN_LINK},
    };
    gp_add_fixes(job, table, GP_COUNT(table), GP_NEAR);
}
