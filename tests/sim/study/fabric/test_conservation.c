/* Random fabrics neither lose nor make a byte. */
#include "model/cluster/build.h"
#include "model/resolve/cluster.h"
#include "tests/sim/study/fabric/bench.h"

static void add_random_cable(gp_cluster *cluster, uint32_t from, uint32_t below, uint64_t *seed)
{
    gp_error error;
    const uint16_t port = (uint16_t)(cluster->cable_count + 1);
    const gp_cable cable = {
        .ends = {{from, port, 0}, {(uint32_t)(test_random(seed) * below), port, 0}},
        .has_length = true,
        .length_m = test_random(seed) < 0.3 ? 300 : 1};
    REQUIRE_OK(gp_cluster_add_cable(cluster, &cable, &error));
}

/* Routes of unequal lengths let packets overtake. */
static void make_random_fabric(bench *run, uint64_t *seed)
{
    gp_error error;
    *run = (bench){0};
    const uint32_t switches = 2 + (uint32_t)(8 * test_random(seed));
    for (uint32_t i = 0; i < switches; i++) {
        REQUIRE_OK(gp_cluster_add_switch(&run->cluster, "switch", &error));
        for (int cable = 0; i > 0 && cable < 3; cable++)
            add_random_cable(&run->cluster, i, i, seed);
    }
    for (uint32_t i = 0; i < 6; i++) {
        REQUIRE_OK(gp_cluster_add_adapter(&run->cluster, "host", GP_NO_INDEX, &error));
        add_random_cable(&run->cluster, switches + i, switches, seed);
    }
    REQUIRE_OK(gp_cluster_finish(&run->cluster, &error));
    add_pattern(run, GP_FLOWS_PERMUTATION);
    add_pattern(run, GP_FLOWS_INCAST);
}

enum { MESSAGES = 20, MESSAGE_PACKETS = 3 };

/* Whether no message has been acknowledged before it and all before it were whole. */
static bool acknowledges_only_whole_messages(const gp_network *network)
{
    for (size_t flow = 0; flow < network->job_count; flow++) {
        const gp_qp *receiver = network->jobs[flow]->ranks[GP_PEER]->qps;
        if (receiver->messages_taken * MESSAGE_PACKETS > receiver->arrivals.expected)
            return false;
    }
    return true;
}

static size_t data_packets_in(const gp_item *item)
{
    size_t count = 0;
    for (; item; item = item->next)
        count += ((const gp_packet *)item)->opcode < GP_ACK;
    return count;
}

static size_t packets_at(const gp_port *port)
{
    size_t count = data_packets_in(port->arriving.head) + data_packets_in(port->storing.items.head);
    for (unsigned lane = 0; lane < port->lane_count; lane++)
        for (const gp_packet *head = port->lanes[lane].first_head; head;
             head = head->queued.next_head)
            for (const gp_packet *packet = head; packet; packet = packet->queued.next)
                count += packet->opcode < GP_ACK;
    return count;
}

/* Sent packets are delivered, dropped on the way, discarded on arrival, or still in flight. */
static bool accounts_for_every_packet(const gp_network *network)
{
    uint64_t sent = 0, found = 0;
    for (size_t flow = 0; flow < network->job_count; flow++) {
        const gp_job *job = network->jobs[flow];
        const gp_loss_counts *counts = &job->loss.counts;
        sent += counts->repeats;
        found += counts->overflowed + counts->corrupted + counts->discarded;
        for (uint32_t i = 0; i < GP_ENDS * gp_job_qps(job); i++) {
            const gp_qp *qp = &job->ranks[i % GP_ENDS]->qps[i / GP_ENDS];
            sent += qp->packets_sent;
            found += qp->arrivals.expected + qp->arrivals.count;
        }
    }
    for (size_t id = 0; id < gp_network_port_count(network); id++)
        found += network->ports[id] ? packets_at(network->ports[id]) : 0;
    for (size_t card = 0; card < gp_network_node_count(network); card++)
        for (const gp_sender *sender =
                 network->nodes[card] ? network->nodes[card]->adapters->senders : NULL;
             sender; sender = sender->next)
            found += data_packets_in(sender->fetched.items.head);
    return sent == found;
}

/* What all the runs met, so that the test is known to have reached it. */
typedef struct totals {
    size_t reordered[GP_ADAPTIVE + 1];
    gp_loss_counts losses;
} totals;

static void add_losses(gp_loss_counts *total, const gp_loss_counts *counts)
{
    total->overflowed += counts->overflowed;
    total->corrupted += counts->corrupted;
    total->discarded += counts->discarded;
    total->timeouts += counts->timeouts;
}

static void check_all_arrives(const gp_experiment *experiment, const char *flags, totals *seen)
{
    gp_error error;
    gp_network network;
    const gp_workload *work = &experiment->system->work;
    REQUIRE_OK(gp_network_start(&network, experiment, work, &error));
    gp_engine *engine = &network.engine;
    bool is_accounted = true;
    for (size_t steps = 0; engine->pending;) {
        REQUIRE_OK(gp_engine_run(engine, GP_END_OF_TIME_PS, engine->events_fired + 20, &error));
        REQUIRE(acknowledges_only_whole_messages(&network));
        if (++steps % 16 == 0)
            is_accounted &= accounts_for_every_packet(&network);
    }
    const uint64_t messages = (uint64_t)MESSAGES * work->qps * (work->bidirectional ? 2 : 1);
    CHECK_THAT(is_accounted && accounts_for_every_packet(&network),
               "packets are unaccounted for: %s", flags);
    size_t free_items = 0;
    for (size_t flow = 0; flow < experiment->flows->count; flow++) {
        const gp_job *job = network.jobs[flow];
        CHECK_THAT(job->messages == messages, "messages are undone: %s", flags);
        CHECK_THAT(job->received[GP_NEAR].bytes + job->received[GP_PEER].bytes ==
                       messages * gp_message_bytes(work),
                   "bytes were lost or made: %s", flags);
        seen->reordered[gp_system_routing(experiment->system)] +=
            job->ranks[GP_PEER]->qps->arrivals.capacity > 0;
        add_losses(&seen->losses, &job->loss.counts);
    }
    for (const gp_item *item = engine->free_items; item; item = item->next)
        free_items++;
    for (size_t id = 0; id < gp_network_port_count(&network); id++)
        for (const gp_item *item = network.ports[id] ? network.ports[id]->later_updates.head : NULL;
             item; item = item->next)
            free_items++; /* credit updates stay until they are needed */
    CHECK_THAT(free_items == engine->items, "something is left in the fabric: %s", flags);
    gp_network_free(&network);
}

static void check_random_fabric(uint64_t *seed, uint32_t index, const char *trouble, totals *seen)
{
    bench run;
    gp_error error;
    gp_system system;
    gp_routes routes;
    make_random_fabric(&run, seed);
    const char *link = PICK(seed, "EDR", "NDR", "100GbE");
    const char *verb = PICK(seed, "write", "send", "read");
    const char *more = PICK(seed, "", "qps=3", "bidirectional=yes", "buffer=16KiB");
    const gp_text flags =
        gp_text_of("link=%s benchmark=ib_%s_bw %s mtu=1024 size=3000 cq-mod=1 iterations=%d %s",
                   link, verb, more, MESSAGES, trouble);
    gp_settings given = test_settings("%s", flags.text);
    const gp_routing routing = index % GP_COUNT(seen->reordered);
    gp_settings_put(&given, GP_SET_ROUTING, routing, GP_FROM_FLAG);
    REQUIRE_OK(gp_cluster_resolve(
        &(gp_parameter_sources){test_catalogue(), NULL, NULL}, &given, &run.cluster, &run.flows,
        &(gp_slow_links){.items = &(gp_slow_link){0}}, &system, NULL, &error));
    REQUIRE_OK(gp_routes_find(&run.cluster, &run.flows, routing, &routes, &error));
    check_all_arrives(&(gp_experiment){&run.cluster, &run.flows, &routes, &system, .seed = index},
                      flags.text, seen);
    gp_routes_free(&routes);
    finish(&run);
}

TEST(conservation, on_random_fabrics_every_byte_arrives_once_and_none_is_left)
{
    uint64_t seed = 15;
    totals seen = {0};
    for (uint32_t i = 0; i < 90; i++)
        check_random_fabric(&seed, i, "", &seen);
    CHECK(seen.reordered[GP_STATIC] == 0 && seen.reordered[GP_ECMP] == 0);
    CHECK(seen.reordered[GP_ADAPTIVE] > 50);
    CHECK(seen.losses.overflowed + seen.losses.discarded == 0);
}

TEST(conservation, so_it_does_when_cables_and_buffers_lose_packets)
{
    uint64_t seed = 16;
    totals seen = {0};
    for (uint32_t i = 0; i < 150; i++) {
        const char *trouble =
            PICK(&seed, "loss=0.03 loss-spacing=random", "loss=0.03",
                 "link=100GbE pfc=no switch-buffer=16KiB",
                 "link=100GbE cable=500m pfc-headroom=2KiB switch-buffer=8KiB",
                 ("link=100GbE pfc=no switch-buffer=16KiB loss=0.01 loss-spacing=random "
                  "congestion-control=dcqcn ecn-min=8KiB"));
        const char *recovery = PICK(&seed, "go-back-n", "selective");
        check_random_fabric(&seed, i, gp_text_of("%s recovery=%s", trouble, recovery).text, &seen);
    }
    CHECK(seen.losses.overflowed > 1000 && seen.losses.corrupted > 1000);
    CHECK(seen.losses.discarded > 1000 && seen.losses.timeouts > 100);
}
