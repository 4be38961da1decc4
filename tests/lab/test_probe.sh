# shellcheck shell=bash

add_second_device() {
    spoil
    on "$1" 'ip link set dummy0 up && rdma link add rxe1 type rxe netdev dummy0'
}

# ibv_devinfo -v shows these: both MTUs 4096, max_qp_rd_atom 128, and 1X SDR on Ethernet.
test_probe_describes_the_port() {
    on 1 "$AS_USER goodput probe --json"
    cp step.out out
    holds '.device == "rxe0" and .port == 1 and .software and .host == "node1"'
    holds '.settings == {mtu: "4096", link: "1GbE", roce: "v2", "hca-mtu": "4096", "hca-reads": "128",
               "numa-node": "0", sockets: "1", "server-adapters": "1", "server-gpus": "0",
               "server-adapters-per-switch": "0"}'
    has step.err 'software RoCE'

    on 1 'goodput probe --output node.ini'
    has node.ini '[inventory]'
    run 0 predict --scenario node.ini --json
    holds '.settings.link == {value: "1GbE", from: "inventory"}'
}

test_ports_are_chosen_or_listed() {
    add_second_device 1
    add_second_device 2
    start 1 probe 'goodput probe'
    ends probe 2
    has probe.err 'rxe0:1 is up'
    has probe.err 'rxe1:1 is up'
    on 1 'goodput probe --device rxe1:1'
    has step.out 'mtu = 1024' # what fits in an interface's usual 1500
    start 1 probe 'goodput probe --device mlx5_0'
    ends probe 2
    has probe.err 'no port matches'

    # measure knows which is meant from its TCP connection.
    measure --benchmark ib_write_bw --size 64 --iterations 4
    holds '.measurements[0].labels.source == "goodput measure from node2 rxe0:1 to node1 rxe0:1"'

    on 1 'ip link set dummy0 down; until grep -q DOWN /sys/class/infiniband/rxe1/ports/1/state; do sleep 0.1; done'
    on 1 'goodput probe'
    has step.out 'rxe0:1'
    start 1 listener 'goodput measure --listen --device rxe1'
    ends listener 1
    has listener.err 'rxe1:1 is down'
}

test_a_bundle_is_read_back() {
    add_second_device 1
    on 1 "$AS_USER goodput probe --bundle -"
    cp step.out bundle.txt
    has bundle.txt '[goodput@node1 ~]$ ibstatus'
    has bundle.txt '/sys/class/infiniband/rxe0/ports/1/hw_counters/duplicate_request:'
    run 0 import bundle.txt --device rxe0 --json
    holds '.settings.mtu == "4096" and .settings["hca-reads"] == "128"'
    # The port's counters still hold the losses of earlier tests.
    holds '.observations | all(.type == "rules-out" or (.type == "suggests" and .fault == "loss"))'
    holds '[.devices[] | select(.tool == "ibstatus") | .device] == ["rxe0", "rxe1"]'
    holds '.warnings | all(contains("not understood") | not)'

    on 1 'ip link set dummy0 down; until grep -q DOWN /sys/class/infiniband/rxe1/ports/1/state; do sleep 0.1; done'
    on 1 'goodput probe --device rxe1 --bundle down.txt'
    run 0 import down.txt --json
    holds '[.observations[] | select(.type == "shows") | .text] == ["node1:rxe1:1 is down"]'
    holds '.observations | all(.host == "node1")'
}
