# shellcheck shell=bash
# Several ports, processes and NUMA nodes. This file comes last, as a guest that has once started
# its second core stays slower.

# carries WIRES OPTION...: that many times what 1 Mb/s carries. To each 4096 bytes the shaper adds 58.
# A later try is longer, so that a stall counts for less.
carries() {
    local wires=$1
    shift
    measure --benchmark ib_send_bw --size 4K --iterations $((24 * TRY * TRY)) --tx-depth 8 \
        --cq-mod 1 --repeats 1 "$@"
    is_near "$*" "$(jq '.measurements[0].goodput_bps' out)" $((wires * 1000000 * 4096 / 4154)) 0.10
}

adds_up() {
    add_second_socket
    WIRES='eth0 eth1' shape rate 1mbit
    carries 1 --adapters 2
    has client.err 'fewer queue pairs than ports'
    carries 2 --device rxe0,rxe1 --qps 2 --output two.csv
    holds '.measurements[0] | .adapters == "2" and .ports == "1" and .placement == "NODE" and
               .labels.source == "goodput measure from node2 rxe0:1,rxe1:1 to node1 rxe0:1,rxe1:1"'
    run 0 calibrate two.csv --force --packet-overhead 58 --fit link-rate --folds 0 --output site.ini --json
    is_near 'link-rate, fitted to both wires' "$(jq '.parameters["link-rate"].value' out)" 1000000 0.10

    # Both send as much, so over their common span the slower sets the pace. Their rates add to 5.
    shape rate 4mbit
    carries 2 --adapters 2 --processes 2
    holds '.measurements[0] | .processes == "2" and .qps == "1"'
}

test_two_wires_carry_twice_one() {
    steadily adds_up
}

# kernel_view JOB: the cores of each of its threads, and the NUMA nodes with 4 MiB of its own pages.
kernel_view() {
    on "$(<"$1.guest")" "cd /proc/$(<"$1.pid"); cat task/*/status numa_maps; true"
    awk '/^Cpus_allowed_list/ { print "core", $2 }
         / anon=/ { for (i = 1; i <= NF; i++) if (split($i, pair, "=") && $i ~ /^N[0-9]/) pages[pair[1]] += pair[2] }
         END { for (node in pages) if (pages[node] >= 1024) print "memory", node }' step.out | sort | xargs
}

# is_bound CLIENT LISTENER OPTION...: what the kernel shows of each end, while a run's two buffers
# of 2 MiB are in use.
is_bound() {
    local client=$1 listener=$2 seen
    shift 2
    call --benchmark ib_send_bw --size 2M --iterations 1000 --tx-depth 1 "$@"
    wait_until has_begun client 'measuring from'
    wait_until has_grown "$LAB/wire.pcap" $(($(stat -c %s "$LAB/wire.pcap") + 20000))
    seen="$(kernel_view client); $(kernel_view listener)"
    [[ $seen == "$client; $listener" ]] || fail "with $*, the kernel shows $seen"
    signal client INT
    ends client 1
    ends listener 1
}

# rxe0 is on the first socket, and rxe1 on the second.
test_sockets_are_probed_and_bound_to() {
    add_second_socket
    on 1 'goodput probe --device rxe1 --json'
    cp step.out out
    holds '.settings | .["numa-node"] == "1" and .sockets == "2" and .["server-adapters"] == "2"'

    WIRES='eth0 eth1' shape rate 8mbit
    listen
    is_bound 'core 1 memory N1' 'core 0 memory N0' --placement SYS --peer-placement NODE
    listen
    is_bound 'core 0 memory N0 memory N1' 'core 0 memory N0 memory N1' --adapters 2 --qps 2
    listen
    is_bound 'core 0 core 1 memory N0' 'core 0 core 1 memory N0' --processes 2
    listen --device rxe0 --bind-numa 1
    call --benchmark ib_read_bw --size 64 --iterations 4 --peer-relaxed-ordering=no --json
    ends client 0
    cp client.out out
    holds '.measurements[0] | .placement == "NODE" and .["peer-placement"] == "SYS" and
               .["numa-node"] == "0" and (.["peer-numa-node"] // "0") == "0" and
               .["relaxed-ordering"] == "yes" and .["peer-relaxed-ordering"] == "no"'

    # Two processes both ways, on events. An interruption keeps the rows.
    listen
    call --adapters 2 --processes 2 --bidirectional --events --quick --duration 0.1s --repeats 1 \
        --output run.csv
    wait_until has_begun client '^\[ *1/'
    signal client INT
    ends client 1
    ends listener 1
    run 0 import run.csv --json
    holds '.measurements[0] | .processes == "2" and .adapters == "2" and .goodput_bps > 0'
}
