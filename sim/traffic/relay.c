#include "sim/traffic/relay.h"

static bool has_inputs_for(const gp_relay *relay, uint64_t slice)
{
    bool has = true;
    for (size_t i = 0; i < GP_RELAY_NEIGHBOURS && relay->inputs[i]; i++)
        has &= relay->inputs[i]->arrived + relay->all->plan.lag_slices > slice;
    return has;
}

/* A slice needs a free slot of the channel's buffer. */
static void advance(gp_relay *relay)
{
    const gp_relay_plan *plan = &relay->all->plan;
    gp_engine *engine = relay->ready.engine;
    while (relay->begun < plan->slices && relay->begun - relay->completed < plan->window_slices &&
           has_inputs_for(relay, relay->begun)) {
        gp_item *slice = gp_item_take(engine);
        if (!slice)
            return;
        const gp_ps passing_ps = relay->begun++ < plan->lag_slices ? 0 : gp_ps_of(plan->passing_s);
        gp_delay(&relay->ready, slice,
                 gp_book(&relay->gpu, gp_later(engine->now_ps + passing_ps, gp_ps_of(plan->lead_s)),
                         gp_ps_of(plan->work_s)));
    }
}

static void on_ready(void *owner, gp_item *slice)
{
    gp_relay *relay = owner;
    gp_item_release(relay->ready.engine, slice);
    gp_core_post(relay->qp, &(gp_post){GP_WRITE_IMMEDIATE, relay->all->plan.slice_bytes,
                                       .first_signal = 1, .signal_every = 1});
}

static void on_received(void *owner, gp_item *slice)
{
    gp_relay *relay = owner;
    gp_item_release(relay->received.engine, slice);
    if (++relay->arrived == relay->all->plan.slices && --relay->all->unfinished == 0)
        gp_engine_stop(relay->received.engine);
    for (size_t i = 0; i < GP_RELAY_NEIGHBOURS && relay->outputs[i]; i++)
        advance(relay->outputs[i]);
}

static void on_completion(void *owner, gp_qp *qp, const gp_request *completion)
{
    gp_relay *relay = owner;
    gp_engine *engine = qp->core->engine;
    gp_item *slice = completion->is_received ? gp_item_take(engine) : NULL;
    if (slice)
        gp_delay(&relay->received, slice, engine->now_ps + gp_ps_of(relay->all->plan.proxy_s));
    relay->completed += !completion->is_received;
    advance(relay);
}

gp_relay *gp_relay_create(gp_relays *all, gp_qp *qp)
{
    gp_engine *engine = qp->core->engine;
    gp_relay *relay = gp_engine_allocate(engine, sizeof *relay);
    if (!relay)
        return NULL;
    *relay = (gp_relay){.all = all, .qp = qp};
    gp_delay_init(engine, &relay->ready, on_ready, relay);
    gp_delay_init(engine, &relay->received, on_received, relay);
    qp->listener = qp->remote->listener = (gp_listener){on_completion, relay};
    all->unfinished++;
    return relay;
}

void gp_relay_feed(gp_relay *from, gp_relay *to)
{
    from->outputs[from->outputs[0] != NULL] = to;
    to->inputs[to->inputs[0] != NULL] = from;
}

void gp_relay_start(gp_relay *relay)
{
    advance(relay);
}

/* Its relays start it, as they join several jobs. */
const gp_program GP_COLLECTIVE_PROGRAM = {0};
