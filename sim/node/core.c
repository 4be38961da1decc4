/* The core, and a work request's way from it to the adapter and back as a completion. */
#include "sim/node/node.h"

#include "model/bounds/posting.h"

gp_ps gp_core_work(gp_node *node, double seconds)
{
    return gp_book(&node->core, node->engine->now_ps, gp_ps_of(seconds));
}

static bool is_signalled(const gp_post *post, uint32_t place)
{
    return post->first_signal && place >= post->first_signal &&
           (place - post->first_signal) % post->signal_every == 0;
}

void gp_core_post(gp_qp *qp, const gp_post *post)
{
    gp_node *node = qp->node;
    const uint32_t length = post->list_length ? post->list_length : 1;
    const gp_posting posting = gp_posting_of(&node->spec, node->framing.transport, post->verb,
                                             post->bytes, qp->inline_bytes, length);
    const gp_ps rung_ps = gp_core_work(node, posting.core_s);
    for (uint32_t place = 1; place <= length; place++) {
        gp_request *request = gp_item_take(node->engine);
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
            request->doorbell = gp_pcie_time_of(&node->bus, posting.doorbell);
            request->descriptor_bytes = posting.is_pushed ? 0 : length * posting.descriptor_bytes;
        }
        gp_delay(&node->posted, &request->item, rung_ps);
    }
}

static void on_posted(void *owner, gp_item *item)
{
    gp_node *node = owner;
    const gp_ps crossed_ps =
        gp_pcie_link_ring(&node->bus, node->engine->now_ps, ((gp_request *)item)->doorbell);
    gp_delay(&node->doorbells, item, crossed_ps + node->memory_write_ps);
}

static void on_descriptor(void *owner, gp_item *item)
{
    (void)owner;
    gp_qp *qp = ((gp_request *)item)->qp;
    gp_queue_push(&qp->requests, item);
    gp_sender_offer(qp);
}

static void on_doorbell(void *owner, gp_item *item)
{
    gp_node *node = owner;
    const gp_ps now_ps = node->engine->now_ps;
    const uint32_t bytes = ((gp_request *)item)->descriptor_bytes;
    if (bytes || node->descriptors.items.head) /* a pushed one must not overtake */
        gp_delay(&node->descriptors, item,
                 bytes ? gp_pcie_link_read(&node->bus, now_ps, bytes) : now_ps);
    else
        on_descriptor(node, item);
}

void gp_core_notice(gp_node *node, gp_request *request, gp_ps written_ps)
{
    gp_delay(&node->completions, &request->item,
             written_ps + node->latency_ps + node->memory_write_ps);
}

void gp_core_complete(gp_node *node, gp_request *request, gp_ps ready_ps)
{
    if (request->completes)
        gp_core_notice(node, request,
                       gp_pcie_link_write(&node->bus, node->engine->now_ps, ready_ps,
                                          node->spec.adapter.cqe_bytes));
    else
        gp_item_release(node->engine, &request->item);
}

static void on_completion(void *owner, gp_item *item)
{
    gp_node *node = owner;
    const gp_request *completion = (const gp_request *)item;
    const gp_ps now_ps = node->engine->now_ps;
    const bool was_asleep = node->uses_events && node->core.free_ps < now_ps;
    gp_book(&node->core, now_ps + (was_asleep ? node->wakeup_ps : 0), node->poll_ps);

    gp_qp *qp = completion->qp;
    qp->listener.completed(qp->listener.context, qp, completion);
    if (completion->is_received && gp_opcode_is_received(completion->opcode))
        gp_book(&node->core, now_ps, node->repost_ps);
    gp_item_release(node->engine, item);
}

void gp_core_init(gp_node *node)
{
    const gp_host_spec *host = &node->spec.host;
    node->poll_ps = gp_ps_of(host->poll_cost_s);
    node->repost_ps = gp_ps_of(host->mmio_cost_s); /* a receive is one line, and has no doorbell */
    node->wakeup_ps = gp_ps_of(host->wakeup_latency_s);
    node->memory_write_ps = gp_ps_of(host->memory_latency_s / 2);
    gp_delay_init(node->engine, &node->posted, on_posted, node);
    gp_delay_init(node->engine, &node->doorbells, on_doorbell, node);
    gp_delay_init(node->engine, &node->descriptors, on_descriptor, node);
    gp_delay_init(node->engine, &node->completions, on_completion, node);
}
