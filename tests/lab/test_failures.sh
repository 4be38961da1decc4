# shellcheck shell=bash

# get_going [--timeout TIME [OPTION...]]: starts the plan, and returns once it has rows on disk.
get_going() {
    listen "${@:1:2}"
    call --output run.csv --duration 0.2s --repeats 1 "$@"
    wait_until has_begun client '^\[ *2/'
}

# Every row that was reported is in the file, and the file is whole.
rows_are_kept() {
    local reported
    reported=$(grep -c '^\[' client.err)
    run 0 import run.csv --json
    holds "(.measurements | length) >= $reported and $reported >= 2"
}

test_killing_the_listener() {
    get_going
    signal listener KILL
    ends client 1
    has client.err "$SERVER closed the connection"
    has client.err 'finished rows kept in run.csv'
    rows_are_kept
}

test_killing_the_client() {
    get_going
    signal client KILL
    ends listener 1
    has listener.err '192.0.2.2 closed the connection'
    rows_are_kept
}

# In these runs the survivor is in a polling loop, and not waiting on the TCP connection.
test_killing_an_end_that_the_other_polls_for() {
    local options victim survivor
    while read -r victim survivor options; do
        listen
        call --size 64 --duration 3600s --output run.csv "$options"
        wait_until has_begun client 'measuring from'
        wait_until has_grown "$LAB/wire.pcap" $(($(stat -c %s "$LAB/wire.pcap") + 20000))
        signal "$victim" KILL
        ends "$survivor" 1
        has "$survivor.err" 'closed the connection'
    done <<'RUNS'
client listener --benchmark ib_write_lat
client listener --benchmark ib_send_bw --bidirectional
listener client --benchmark ib_send_lat --events
RUNS
}

test_interrupting_either_end() {
    get_going
    signal client INT
    ends client 1
    has client.err 'interrupted'
    rows_are_kept
    ends listener 1

    get_going
    signal listener TERM
    ends listener 1
    ends client 1
    has client.err "$SERVER stopped: interrupted"
    rows_are_kept
}

test_a_cut_wire_times_out_at_both_ends() {
    get_going --timeout 8s
    shape loss 100%
    ends client 1
    ends listener 1
    has client.err 'raise --timeout'
    has listener.err 'raise --timeout'
    rows_are_kept
}

test_a_port_that_goes_down_is_named() {
    get_going --timeout 8s --benchmark ib_write_lat
    spoil
    on 2 'ip link set eth0 down'
    ends client 1
    ends listener 1
    has client.err 'the port rxe0:1 went down'
    rows_are_kept
}

test_a_failed_completion_is_explained() {
    shape delay 500ms
    listen
    call --benchmark ib_write_bw --size 64 --ack-timeout 8
    ends client 1
    has client.err 'transport retry counter exceeded'
    has client.err 'raise --ack-timeout'
    ends listener 1
}

test_a_low_memlock_limit_is_named() {
    start 1 listener "ulimit -l 64; exec $AS_USER goodput measure --listen $PATIENT"
    wait_until has_begun listener 'listening on'
    call --benchmark ib_write_bw --size 1M
    ends client 1
    ends listener 1
    has client.err "the memlock limit is 64 KiB; raise it with 'ulimit -l unlimited'"
}

test_what_the_adapters_cannot_do_is_refused() {
    listen
    call --outstanding-reads 200
    ends client 2
    has client.err 'outstanding-reads is 200, but node2 rxe0:1 allows at most 128'
    ends listener 1

    call --timeout 2s
    ends client 1
    has client.err "Start 'goodput measure --listen' there"
}

test_the_listener_serves_only_whom_it_is_told() {
    listen --bind "$SERVER" --allow "$SERVER"
    on 1 'ss -Htln'
    has step.out "$SERVER:18516"
    call --quick
    ends client 1
    has client.err 'does not allow this node'
    on 1 ": </dev/tcp/$SERVER/18516" # says nothing, and so does not use up the turn
    on 1 "goodput measure $SERVER --benchmark ib_write_bw --size 8 --iterations 2"
    ends listener 0
    has listener.err 'turned away 192.0.2.2'
    has listener.err 'said nothing'

    listen --wait 1s
    ends listener 1
    has listener.err 'no client came'
}

test_another_version_is_named() {
    listen
    on 2 "printf 'GPUT\\0\\0\\0\\1' >/dev/tcp/$SERVER/18516"
    ends listener 1
    has listener.err 'speaks version 1'
}
