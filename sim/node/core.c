/* The core, and a work request's way from it to the adapter and back as a completion. */
#include "sim/node/node.h"

#include "model/bounds/posting.h"

gp_ps gp_core_work(gp_core *core, double seconds)
{
    return gp_book(&core->time, core->engine->now_ps, gp_ps_of(seconds));
}

static bool is_signalled(const gp_post *post, uint32_t place)
{
    return post->first_signal && place >= post->first_signal &&
           (place - post->first_signal) % post->signal_every == 0;
}

/* The last in a queue if `request` is like it; or NULL. */
static gp_request *row_for(const gp_queue *queue, const gp_request *request)
{
    gp_request *last = (gp_request *)queue->tail;
    const bool is_alike = queue->head && last->qp == request->qp && last->bytes == request->bytes &&
                          last->completes == request->completes &&
                          last->descriptor_bytes == request->descriptor_bytes &&
                          last->opcode == request->opcode && last->tag == request->tag &&
                          last->doorbell.with_ps == request->doorbell.with_ps;
    return is_alike ? last : NULL;
}

gp_request *gp_request_split(gp_engine *engine, gp_request *row)
{
    gp_request *first = gp_item_take(engine);
    if (!first)
        return NULL;
    *first = *row;
    first->followers = 0;
    row->followers--;
    return first;
}

static void ring_at(gp_core *core, gp_request *request, gp_ps rung_ps)
{
    gp_request *row = row_for(&core->posted.items, request);
    const gp_ps spacing_ps = rung_ps - core->last_rung_ps;
    core->last_rung_ps = rung_ps;
    if (row && (row->followers ? spacing_ps == row->spacing_ps : spacing_ps <= UINT32_MAX)) {
        row->followers++;
        row->spacing_ps = (uint32_t)spacing_ps;
        gp_item_release(core->engine, &request->item);
    } else {
        gp_delay(&core->posted, &request->item, rung_ps);
    }
}

void gp_core_post(gp_qp *qp, const gp_post *post)
{
    gp_hca *adapter = qp->adapter;
    const uint32_t length = post->list_length ? post->list_length : 1;
    const gp_posting posting = gp_posting_of(adapter->spec, adapter->framing.transport, post->verb,
                                             post->bytes, qp->inline_bytes, length);
    const gp_ps rung_ps = gp_core_work(qp->core, posting.core_s) - gp_ps_of(posting.fence_s);
    for (uint32_t place = 1; place <= length; place++) {
        gp_request *request = gp_item_take(adapter->engine);
        if (!request)
            return;
        *request = (gp_request){
            .qp = qp,
            .bytes = post->bytes,
            .completes = is_signalled(post, place) ? post->signal_every : 0,
            .opcode = (uint8_t)post->verb,
            .tag = post->tag,
            .is_inlined = posting.is_inlined,
        };
        if (place == 1) {
            request->doorbell = gp_pcie_time_of(&adapter->bus, posting.doorbell);
            request->descriptor_bytes = posting.is_pushed ? 0 : length * posting.descriptor_bytes;
        }
        ring_at(qp->core, request, rung_ps);
    }
}

static gp_request *take_posted(gp_delay_line *posted)
{
    gp_request *row = (gp_request *)posted->items.head;
    if (!row->followers)
        return (gp_request *)gp_delay_take(posted);
    gp_timer_set(posted->engine, &posted->timer, posted->engine->now_ps + row->spacing_ps);
    return gp_request_split(posted->engine, row);
}

static void on_posted(gp_timer *timer)
{
    gp_request *request = take_posted(GP_OWNER(timer, gp_delay_line, timer));
    if (!request)
        return;
    gp_hca *adapter = request->qp->adapter;
    const gp_ps crossed_ps =
        gp_pcie_link_ring(&adapter->bus, adapter->engine->now_ps, request->doorbell);
    gp_delay(&adapter->doorbells, &request->item, crossed_ps + adapter->bus.queues.latency_ps / 2);
}

static void on_descriptor(void *adapter, gp_item *item)
{
    gp_request *request = (gp_request *)item;
    gp_qp *qp = request->qp;
    gp_request *row = row_for(&qp->requests, request);
    if (row) {
        row->followers++;
        gp_item_release(((gp_hca *)adapter)->engine, item);
    } else {
        request->sent_bytes = 0;
        gp_queue_push(&qp->requests, item);
    }
    gp_sender_offer(qp);
}

static void on_doorbell(void *owner, gp_item *item)
{
    gp_hca *adapter = owner;
    const gp_ps now_ps = adapter->engine->now_ps;
    const uint32_t bytes = ((gp_request *)item)->descriptor_bytes;
    if (bytes || adapter->descriptors.items.head) /* a pushed one must not overtake */
        gp_delay(&adapter->descriptors, item,
                 bytes ? gp_pcie_link_read(&adapter->bus, &adapter->bus.queues, now_ps, bytes)
                       : now_ps);
    else
        on_descriptor(adapter, item);
}

void gp_core_notice(gp_request *request, gp_ps written_ps)
{
    gp_hca *adapter = request->qp->adapter;
    const gp_pcie_link *bus = &adapter->bus;
    const bool awaits_data = request->is_received || gp_opcode_fetches(request->opcode);
    const gp_ps round_trip_ps =
        gp_later(bus->queues.latency_ps, awaits_data ? bus->buffer.latency_ps : 0);
    gp_delay(&adapter->completions, &request->item,
             written_ps + adapter->latency_ps + round_trip_ps / 2);
}

gp_ps gp_core_complete(gp_request *request, gp_ps ready_ps)
{
    gp_hca *adapter = request->qp->adapter;
    if (!request->completes) {
        gp_item_release(adapter->engine, &request->item);
        return ready_ps;
    }
    const gp_ps written_ps =
        gp_pcie_link_write(&adapter->bus, &adapter->bus.queues, adapter->engine->now_ps, ready_ps,
                           adapter->spec->adapter.cqe_bytes);
    gp_core_notice(request, written_ps);
    return written_ps;
}

static void on_completion(void *owner, gp_item *item)
{
    (void)owner;
    const gp_request *completion = (const gp_request *)item;
    gp_qp *qp = completion->qp;
    gp_core *core = qp->core;
    const gp_ps now_ps = core->engine->now_ps;
    gp_book(&core->time, now_ps + (core->time.free_ps < now_ps ? core->wakeup_ps : 0),
            core->poll_ps);
    qp->listener.completed(qp->listener.context, qp, completion);
    if (completion->is_received && gp_opcode_is_received(completion->opcode))
        gp_book(&core->time, now_ps, core->repost_ps);
    gp_item_release(core->engine, item);
}

void gp_core_init(gp_core *core, gp_engine *engine, const gp_host_spec *host, bool uses_events)
{
    *core = (gp_core){
        .engine = engine,
        .poll_ps = gp_ps_of(host->poll_cost_s),
        .repost_ps = gp_ps_of(host->receive_cost_s),
        .wakeup_ps = uses_events ? gp_ps_of(host->wakeup_latency_s) : 0,
    };
    core->turnover_ps = core->poll_ps + core->repost_ps;
    static const gp_timer_kind POSTED = {on_posted, {gp_delay_fetch_lines, gp_delay_fetch_items}};
    gp_delay_init_kind(engine, &core->posted, &POSTED);
}

void gp_work_queues_init(gp_hca *adapter)
{
    gp_delay_init(adapter->engine, &adapter->doorbells, on_doorbell, adapter);
    gp_delay_init(adapter->engine, &adapter->descriptors, on_descriptor, adapter);
    gp_delay_init(adapter->engine, &adapter->completions, on_completion, adapter);
}
