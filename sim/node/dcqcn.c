#include "sim/node/dcqcn.h"

#include <math.h>

#define FULL_RATE 0.9999 /* from this share of the link's on, a queue pair is no longer paced */

/* Alpha and the increases are worked out when they are next needed, so they cost no events. */
typedef struct gp_dcqcn {
    gp_qp *qp;
    const gp_dcqcn_spec *spec;
    double link_bps, rate_bps, target_bps;
    double alpha;
    double bytes; /* sent since the last increase that bytes earned */
    gp_ps alpha_ps, next_cut_ps, next_increase_ps;
    uint32_t time_steps, byte_steps; /* since the last cut */
    gp_timer resume;
    uint8_t cnp_lane;
    bool is_paced;
} gp_dcqcn;

/* As IEEE 802.1Qau has it, whose parameters ConnectX's are. */
static void increase(gp_dcqcn *state)
{
    const gp_dcqcn_spec *spec = state->spec;
    const double beyond = fmin(state->time_steps, state->byte_steps) - spec->fast_steps;
    if (beyond > 0)
        state->target_bps += beyond * spec->hyper_increase_bps;
    else if (fmax(state->time_steps, state->byte_steps) > spec->fast_steps)
        state->target_bps += spec->increase_bps;
    state->target_bps = fmin(state->target_bps, state->link_bps);
    state->rate_bps = (state->rate_bps + state->target_bps) / 2;
    state->is_paced = state->rate_bps < FULL_RATE * state->link_bps;
}

static void catch_up(gp_dcqcn *state, gp_ps now_ps)
{
    while (state->is_paced && state->next_increase_ps <= now_ps) {
        state->next_increase_ps += gp_ps_of(state->spec->increase_interval_s);
        state->time_steps++;
        increase(state);
    }
}

void gp_dcqcn_on_sent(gp_dcqcn *state, uint32_t wire_bytes)
{
    gp_engine *engine = state->qp->adapter->engine;
    catch_up(state, engine->now_ps);
    if (!state->is_paced)
        return;
    if ((state->bytes += wire_bytes) >= state->spec->increase_bytes) {
        state->bytes = 0;
        state->byte_steps++;
        increase(state);
    }
    state->qp->holds++;
    gp_timer_set(engine, &state->resume,
                 engine->now_ps + gp_ps_of(8.0 * wire_bytes / state->rate_bps));
}

static void on_resume(gp_timer *timer)
{
    gp_qp *qp = GP_OWNER(timer, gp_dcqcn, resume)->qp;
    qp->holds--;
    gp_sender_offer(qp);
}

/* Each interval moves alpha towards 1 if a CNP came in it, and otherwise towards 0. */
static void update_alpha(gp_dcqcn *state, gp_ps now_ps)
{
    const gp_dcqcn_spec *spec = state->spec;
    const gp_ps interval_ps = gp_ps_of(spec->alpha_interval_s);
    const gp_ps intervals = (now_ps - state->alpha_ps) / interval_ps;
    if (intervals == 0)
        return;
    state->alpha = state->alpha * pow(1 - spec->alpha_gain, (double)intervals) + spec->alpha_gain;
    state->alpha_ps += intervals * interval_ps;
}

void gp_dcqcn_on_cnp(gp_qp *qp)
{
    gp_dcqcn *state = qp->dcqcn;
    const gp_dcqcn_spec *spec = state->spec;
    const gp_ps now_ps = qp->adapter->engine->now_ps;
    catch_up(state, now_ps);
    if (!state->is_paced) {
        state->rate_bps = state->target_bps = state->link_bps;
        state->alpha = 1;
        state->alpha_ps = now_ps;
    }
    update_alpha(state, now_ps);
    if (now_ps < state->next_cut_ps)
        return;
    /* Cuts with no increase between them leave the target where the first put it. */
    if (state->time_steps + state->byte_steps > 0)
        state->target_bps = state->rate_bps;
    state->rate_bps =
        fmax(state->rate_bps * (1 - state->alpha / 2), fmin(spec->min_rate_bps, state->link_bps));
    state->is_paced = true;
    state->bytes = state->time_steps = state->byte_steps = 0;
    state->next_cut_ps = now_ps + gp_ps_of(spec->cut_interval_s);
    state->next_increase_ps = now_ps + gp_ps_of(spec->increase_interval_s);
}

/* The spacing is the port's, as measured on ConnectX-5 and 6 Dx. */
void gp_dcqcn_on_mark(gp_qp *qp)
{
    gp_port *port = qp->sender->port;
    gp_engine *engine = qp->adapter->engine;
    gp_packet *cnp = engine->now_ps >= port->next_cnp_ps ? gp_item_take(engine) : NULL;
    if (!cnp)
        return;
    port->next_cnp_ps = engine->now_ps + gp_ps_of(qp->dcqcn->spec->cnp_interval_s);
    *cnp = gp_control_packet(qp, GP_CNP, 0);
    cnp->lane = qp->dcqcn->cnp_lane;
    gp_port_send(port, cnp, qp->adapter);
}

void gp_dcqcn_start_at(gp_qp *qp, double rate_bps)
{
    gp_dcqcn *state = qp->dcqcn;
    state->rate_bps = state->target_bps = rate_bps;
    state->is_paced = rate_bps < FULL_RATE * state->link_bps;
    state->next_increase_ps = gp_ps_of(state->spec->increase_interval_s);
}

bool gp_dcqcn_has_cut(const gp_qp *qp)
{
    return qp->dcqcn && (qp->dcqcn->is_paced || qp->dcqcn->next_cut_ps > 0);
}

bool gp_dcqcn_create(gp_qp *qp, unsigned cnp_lane)
{
    static const gp_timer_kind RESUME = {.fire = on_resume};
    gp_engine *engine = qp->adapter->engine;
    if (!(qp->dcqcn = gp_engine_allocate(engine, sizeof *qp->dcqcn)))
        return false;
    *qp->dcqcn = (gp_dcqcn){.qp = qp,
                            .spec = &qp->adapter->spec->adapter.dcqcn,
                            .link_bps = 8 * GP_PS_PER_S / qp->sender->port->wire->ps_per_byte,
                            .cnp_lane = (uint8_t)cnp_lane};
    gp_timer_init(engine, &qp->dcqcn->resume, &RESUME);
    return true;
}
