# shellcheck shell=bash

test_the_whole_plan_runs_and_reads_back() {
    measure --duration 10ms --repeats 2 --cable 7m --output run.csv
    holds '.complete and (.measurements | length) >= 55'
    holds '[.measurements[].benchmark] | unique | length == 8'
    holds '[.measurements[].mtu] | unique | length == 5'
    holds 'all(.measurements[]; (.goodput_bps // .latency_s) > 0 and .cable == "7m" and
               .flags == ["software-roce"] and .["peer-hca-reads"] == "128")'
    holds 'all(.measurements[]; .labels["posted-by"] == "ibv_wr" and
               (.["relaxed-ordering"] == "no") == (.benchmark == "ib_write_lat"))'
    holds 'all(.measurements[].labels; [.node, .device, .["peer-node"], .["peer-device"]] ==
               ["node2", "rxe0", "node1", "rxe0"])'
    has listener.out "Served $(jq '.measurements | length' out) runs"
    run 0 import run.csv --json
    jq -en --slurpfile live client.out 'input | .measurements == $live[0].measurements' out >/dev/null ||
        fail "the CSV does not read back as what was measured"
    lacks err 'nearly'
}

test_the_old_calls_and_strict_ordering_can_be_chosen() {
    measure --quick --duration 10ms --repeats 1 --old-post-send --strict-ordering
    holds '.complete and ([.measurements[].benchmark] | unique | length) == 7'
    holds 'all(.measurements[]; .labels["posted-by"] == "ibv_post_send" and .["relaxed-ordering"] == "no")'
    has client.err 'from node2 rxe0:1 (RoCE, 1GbE) to node1 rxe0:1 (RoCE, 1GbE)'
}

# A RoCE port has only the default partition.
test_a_partition_that_the_port_lacks_is_refused() {
    listen
    call --pkey-index 1 --quick
    ends client 2
    ends listener 1
    has client.err 'rxe0:1 has no partition key at index 1'
}

test_rdma_cm_records_the_path() {
    measure --rdma-cm --size 3000 --qps 2 --iterations 16 --repeats 1 --quick --traffic-class 106
    holds '[.measurements[].benchmark] | unique == ["ib_read_bw", "ib_send_bw", "ib_write_bw"]'
    holds 'all(.measurements[]; .qps == "2" and .labels["path-record-mtu"] == "4096")'

    # The smaller of the two ports' MTUs is used.
    spoil
    on 1 'ip link set eth0 mtu 1500'
    listen
    call --json --rdma-cm --benchmark ib_send_lat --size 3000 --iterations 4
    ends client 0
    cp client.out out
    holds '.measurements[0].mtu == "1024"'
}

test_rows_hold_what_was_really_used() {
    measure --benchmark ib_read_bw --size 64 --iterations 4 --outstanding-reads 3
    holds '.measurements[0]["outstanding-reads"] == "4"'
    has client.err 'rounds 3 outstanding reads to 4'

    local connection
    for connection in '' --rdma-cm; do
        SERVER=2001:db8::1 measure --benchmark ib_write_bw --size 64 --iterations 4 "$connection"
        holds '.measurements[0]["packet-overhead"] == "102"'
    done
}

test_runs_too_short_for_the_path_are_named() {
    shape "$SLOW_WIRE"
    measure --benchmark ib_write_bw --size 1K --duration 1s --repeats 1
    has client.err 'last fewer than 20 round trips'
}

test_loopback_is_flagged() {
    listen
    on 1 "goodput measure $SERVER --benchmark ib_read_bw --size 1000 --iterations 4"
    ends listener 0
    has step.out 'loopback software-roce'
}

# on_wire VERB SIZE MTU: a warm-up of 3 messages, and one timed batch of 3.
on_wire() {
    local offset
    offset=$(stat -c %s "$LAB/wire.pcap")
    measure --benchmark "ib_$1_bw" --size "$2" --mtu "$3" --iterations 3 --repeats 1
    "$CHECK_WIRE" "$LAB/wire.pcap" "$offset" "$1" "$2" "$3" 6
    ! "$CHECK_WIRE" "$LAB/wire.pcap" "$offset" "$1" $(($2 + 4)) "$3" 6 >/dev/null ||
        fail "the check passes a wrong size"
}

test_packets_are_those_of_the_model() {
    local verb
    for verb in write read send; do
        on_wire "$verb" 10001 1024 # first, middle, and a last that is padded
        on_wire "$verb" 4096 4096  # exactly one
    done
    on_wire read 512 256 # two, with no middle
    on_wire write 1 2048
}

# Here standard output is a file. The guests lack /dev/stdout, so this names what it leads to.
test_standard_output_gets_the_table_once() {
    listen
    call --benchmark ib_write_lat --quick --iterations 5 --output /proc/self/fd/1
    ends client 0
    ends listener 0
    (($(grep -c ib_write_lat client.out) > 1))
    [[ -z $(sort client.out | uniq -d) ]]
}
