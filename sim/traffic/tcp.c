/* One TCP stream over IPoIB. Each IP packet is a send; the receiving core pays for every packet and
 * byte, and its acknowledgements open the sender's window. Nothing is lost. */
#include "sim/traffic/program.h"

#include "model/bounds/posting.h"

enum { SEGMENT, ACKNOWLEDGEMENT };

typedef struct socket_state {
    gp_wire_message segment;
    uint32_t window_segments, segments_per_ack;
    double sending_s;
    uint32_t in_flight, unacknowledged;
    gp_meter *meter;
    gp_delay_line processed;
} socket_state;

static void fill_window(gp_qp *qp)
{
    socket_state *state = qp->state;
    for (; state->in_flight < state->window_segments; state->in_flight++) {
        gp_core_work(qp->core, state->sending_s);
        gp_core_post(qp,
                     &(gp_post){GP_SEND, state->segment.message_bytes, SEGMENT, .first_signal = 0});
    }
}

static void on_processed(void *owner, gp_item *item)
{
    socket_state *state = owner;
    gp_engine *engine = state->processed.engine;
    gp_meter_record(state->meter, engine->now_ps, state->segment.counted_bytes);
    gp_item_release(engine, item);
}

static void receive_segment(gp_qp *qp)
{
    socket_state *state = qp->state;
    const gp_host_spec *host = &qp->adapter->spec->host;
    gp_item *item = gp_item_take(qp->core->engine);
    if (!item)
        return;
    gp_delay(&state->processed, item,
             gp_core_work(qp->core, host->ip_packet_cost_s + 8.0 * state->segment.counted_bytes /
                                                                 host->ip_copy_rate_bps));
    if (++state->unacknowledged < state->segments_per_ack)
        return;
    state->unacknowledged = 0;
    gp_core_post(qp, &(gp_post){GP_SEND, GP_TCP_IP_HEADER_BYTES + GP_IPOIB_HEADER_BYTES,
                                ACKNOWLEDGEMENT, .first_signal = 0});
}

static void on_completion(void *rank, gp_qp *qp, const gp_request *completion)
{
    (void)rank;
    socket_state *state = qp->state;
    if (completion->tag == SEGMENT) {
        receive_segment(qp);
        return;
    }
    state->in_flight -= state->segments_per_ack;
    fill_window(qp);
}

static void start(gp_rank *rank)
{
    const gp_workload *work = &rank->job->work;
    const gp_wire_message segment = gp_wire_message_of(work);
    const uint32_t window_segments = work->tcp_window_bytes / segment.counted_bytes;
    uint32_t segments_per_ack = GP_TCP_ACK_INTERVAL_BYTES / segment.counted_bytes;
    if (segments_per_ack == 0 || segments_per_ack > window_segments / GP_TCP_ACKS_PER_WINDOW)
        segments_per_ack = 1;
    gp_qp *qp = rank->qps;
    socket_state *state = qp->state;
    *state = (socket_state){segment, window_segments, segments_per_ack,
                            gp_tcp_sending_s(&qp->adapter->spec->host, work, segment.counted_bytes),
                            .meter = qp->meter};
    gp_delay_init(qp->core->engine, &state->processed, on_processed, state);
    qp->meter = NULL; /* data counts when the program has it, without its headers */
    if (rank->sends)
        fill_window(qp);
}

const gp_program GP_TCP_PROGRAM = {start, on_completion, sizeof(socket_state)};
