# shellcheck shell=bash
# explain on nodes with several ports, adapters, sockets and GPUs.

test_a_stated_node_is_not_called_impossible() {
    # Eight NDR ports carry 3.2 Tb/s, and GB10's two gen5 x4 links 252 Gb/s.
    run 0 explain --server hgx-h100 --adapters 8 --measured 3100Gb/s --check --json
    holds '.expected.goodput_bps.value | near(3100e9; 0.03)'
    run 0 explain --link 100GbE --pcie gen4x16 --adapters 2 --ports 2 --measured 365Gb/s --check --json
    holds '.inferred == {processes: "4"}'
    run 0 explain --server gb10 --measured 185Gb/s --check --json
    holds '.inferred.qps == "2"'
    run 0 explain --adapters 4 --processes 4 --measured 1500Gb/s --json
    holds '.verdict == "as-expected" and .settings.link.value == "4xNDR" and .trained.pcie == "gen5x16"'
    run 3 explain --server gb10 --qps 1 --measured 185Gb/s --check --json
    holds '.verdict == "impossible"'
}

test_a_figure_above_one_port_says_what_would_give_it() {
    run 0 explain --link NDR --measured 1170Gb/s
    has out "Verdict: impossible"
    has out "add --adapters 3."
    lacks out "--ports 2"
    run 0 explain --link HDR --pcie gen4x16 --measured 225Gb/s --json
    holds '.next_checks[0] | contains("add --ports 2 --qps 2")'
    # gen3 x16 carries 126 Gb/s.
    run 0 explain --link HDR --hca connectx-6 --pcie gen3x16 --measured 190Gb/s --json
    holds '.next_checks[0] | contains("add --pcie-links 2 --qps 2")'
}

test_ports_that_are_idle_or_share_a_slot_are_found() {
    run 0 explain --link 100GbE --pcie gen4x16 --ports 2 --qps 8 --measured 92Gb/s --json
    holds '.causes[0] | .kind == "one-port" and .setting == "ports" and .value == "1"'
    run 0 explain --server gb10 --qps 4 --measured 111Gb/s --json
    holds '.causes[0] | .kind == "one-port" and .setting == "pcie-links"'
    # One gen4 x16 slot leaves about nine tenths of 252 Gb/s.
    run 0 explain --link HDR --adapters 2 --measured 228Gb/s --json
    holds '.causes[0].kind == "shared-slot"'
    holds '[.causes[] | select(.setting == "pcie") | [.value, .kind]] | sort
        == [["gen3x16", "pcie-generation"], ["gen4x8", "pcie-width"]]'
}

test_faults_of_the_path_to_memory_are_tried_only_where_they_can_be() {
    local slow=(--server hgx-h100 --p2p-read-rate 150Gb/s --measured 150Gb/s --json)
    run 0 explain "${slow[@]}" --memory gpu
    holds '.verdict == "explained" and ([.causes[].kind] | contains(["gpu-path", "acs"]))'
    run 0 explain "${slow[@]}"
    holds 'any(.causes[]; .kind | IN("gpu-path", "acs")) | not'
    run 0 explain --link NDR --socket-rate 150Gb/s --measured 150Gb/s --json
    holds '.causes[0].kind == "numa"'
    run 0 explain --link NDR --socket-rate 150Gb/s --sockets 1 --measured 150Gb/s --json
    holds 'any(.causes[]; .kind == "numa") | not'
    run 0 explain --link NDR --ordered-write-rate 150Gb/s --measured 150Gb/s --json
    holds '.causes[0].kind == "relaxed-ordering"'
    # 64 KiB in each 10 us is 52 Gb/s.
    run 0 explain --server hgx-h100 --memory gpu --benchmark osu_bw --size 64KiB \
        --gpu-copy-cost 10us --measured 50Gb/s --json
    holds 'any(.causes[]; .setting == "gpudirect")'
    # perftest would have failed instead.
    run 0 explain --server hgx-h100 --memory gpu --size 64KiB --gpu-copy-cost 10us \
        --measured 50Gb/s --json
    holds 'any(.causes[]; .setting == "gpudirect") | not'
}

test_json_names_the_limit_its_end_and_what_is_in_use() {
    run 0 predict --server hgx-h100 --memory gpu --peer-placement SYS --json
    holds '.limit == {step: "root-complex", end: "peer"}'
    run 0 predict --link HDR --adapters 2 --peer-adapters 1 --peer-ports 2 --qps 4 --json
    holds '.limit == {step: "pcie-sink", end: "peer"} and .in_use == {processes: 1, qps: 4, ports: 2,
        adapters: 2, "peer-adapters": 1, "pcie-links": 2, "peer-pcie-links": 1}'
    run 0 predict --link HDR --adapters 2 --qps 1 --json
    holds '.limit == {step: "headers", end: null} and .in_use.ports == 1'
}

test_the_link_that_limits_is_named_by_its_owner() {
    run 0 explain --server hgx-a100 --adapters 8 --processes 8
    has out "uplink of each of the sender's 4 PCIe switches"
    run 0 explain --server hgx-h100 --memory gpu --acs --bidirectional
    has out "root complex, client"
    lacks out "is assumed, and another slot"
    # The rate that was given is the one that binds, and so no guess.
    run 0 predict --server hgx-h100 --memory gpu --peer-placement SYS --p2p-far-write-rate 40Gb/s --json
    holds '.reason | contains("writes there at about 40.0 Gb/s (as given)")'
}

test_more_queue_pairs_keep_the_process_of_each_adapter() {
    run 0 explain --server hgx-h100 --adapters 8 --json
    holds '.combined_fixes[] | select(.title == "more queue pairs") | .settings.processes == "8" and .gain > -0.01'
}

test_a_gpu_that_can_only_be_far_is_to_be_moved() {
    run 0 explain --link HDR --memory gpu --server-adapters-per-switch 0 --server-placement SYS --json
    holds '[.fixes[], .combined_fixes[] | select(.gain > 0.05).title]
        | contains(["GPU and adapter in one socket", "a PCIe switch for GPU and adapter"])
        and (contains(["a newer adapter"]) | not)'
}

test_links_that_are_shared_unevenly_are_said_to_be() {
    # The second switch has one HDR port: 200 Gb/s, less 1.8% and 28 bytes in 4124.
    run 0 explain --server hgx-a100 --adapters 3 --link-overhead 1.8%
    has out "up to 2 adapters share it"
    has out "one has only 1 adapter, good for 195 Gb/s"
    lacks out "wait for one another"
    run 0 report --server hgx-a100 --adapters 3 --output uneven.html
    has uneven.html "uneven sharing"
    # Four of the five adapters are in the first socket.
    run 0 predict --server hgx-h100 --adapters 5 --placement SYS
    has out "up to 4 adapters share it"
}

test_a_figure_above_the_links_of_a_named_server_is_impossible() {
    # Four gen4 x16 uplinks carry 4 x 252 Gb/s, and eight HDR ports 1600.
    run 3 explain --server hgx-a100 --adapters 8 --measured 1500Gb/s --check --json
    holds '.verdict == "impossible" and (.next_checks[0] | contains("add --memory gpu"))'
    run 0 explain --server hgx-a100 --adapters 8 --measured 1500Gb/s --check --memory gpu
    run 0 explain --gpu a100 --adapters 8 --measured 1500Gb/s --check
    # One GPU's gen5 x16 link carries 504 Gb/s.
    run 3 explain --server hgx-h100 --adapters 2 --gpus 1 --memory gpu --measured 770Gb/s --check
    # Two adapters need not be the first two, and 2 x 200 Gb/s takes two uplinks.
    run 0 explain --server hgx-a100 --adapters 2 --measured 388Gb/s --check --json
    holds '.inferred == {"server-adapters-per-switch": "1"}'
    holds '.expected.goodput_bps.value | near(390e9; 0.01)'
    run 0 explain --server hgx-a100 --adapters 2 --measured 236Gb/s --check --json
    holds '.expected.goodput_bps.value < 252e9'
}

test_a_bond_at_the_rate_of_one_port_is_not_put_down_to_an_assumed_slot() {
    # One 100GbE port leaves 98.0 Gb/s at MTU 4096, and a gen3 x16 slot only a little more.
    local bond=(--link 100GbE --ports 2 --benchmark osu_bw --json)
    run 3 explain "${bond[@]}" --measured 97.3Gb/s --check
    holds '.causes[0].kind == "one-port" and any(.causes[]; .value == "gen3x16")'
    run 0 explain "${bond[@]}" --measured 104Gb/s --check
    run 0 explain --link 100GbE --ports 2 --benchmark osu_bw --measured 97.3Gb/s --pcie gen3x16
    has out "about what one of the 2 ports carries"
}

test_mpi_pairs_that_scale_with_their_cores_are_bound_by_them() {
    # A window of 64 takes each core 64 x 1 us or more, and the path a few microseconds.
    run 0 predict --link EDR --benchmark osu_mbw_mr --size 8 --processes 4 --mpi-cost 1us --json
    holds '.bottleneck == "host"'
    run 0 predict --link EDR --benchmark osu_mbw_mr --size 8 --processes 4 --json
    holds '.bottleneck == "host"'
    # 20 km and back take 200 us.
    run 0 predict --link 100GbE --benchmark osu_mbw_mr --size 8 --processes 4 --cable 20km --json
    holds '.bottleneck == "window"'
}

# ucx_paste ENVIRONMENT TEST: 13,000 MiB/s, which is 109 Gb/s.
ucx_paste() {
    cat <<END
[me@node1 ~]\$ $1 ucx_perftest node2 -t $2 -s 1048576
|    Stage     | # iterations | 50.0%ile | average | overall |  average |  overall |  average  |  overall  |
Final:                  1000     76.923    76.923    76.923    13000.00   13000.00       13000       13000
END
}

test_the_rails_that_ucx_was_given_are_in_use() {
    local two=UCX_NET_DEVICES=mlx5_0:1,mlx5_1:1
    ucx_paste "$two,mlx5_2:1,eth0" tag_bw >cards.txt
    run 0 explain cards.txt --link EDR --json
    holds '.in_use.adapters == 2 and any(.causes[]; .kind == "shared-slot")'
    has err "taken to be 2 adapters"
    run 0 explain cards.txt --link EDR --ports 2 --check --json
    holds '.in_use | .adapters == 1 and .ports == 2'
    run 0 explain cards.txt --server gb10 --json
    holds '.in_use.adapters == 1'
    ucx_paste "UCX_MAX_RNDV_RAILS=3 $two,mlx5_2:1" tag_bw >three.txt
    run 0 explain three.txt --link EDR --json
    holds '.in_use.adapters == 3'
    ucx_paste UCX_NET_DEVICES=mlx4_0:1,mlx4_0:2 tag_bw >ports.txt
    run 0 explain ports.txt --link EDR --json
    holds '.in_use | .adapters == 1 and .ports == 2'
    # A put takes one rail unless it is told otherwise.
    ucx_paste "$two" ucp_put_bw >put.txt
    run 0 explain put.txt --link EDR --json
    holds '.verdict == "impossible"'

    ucx_paste "UCX_MAX_RMA_RAILS=2 $two" ucp_put_bw >card.txt
    for function in 0 1; do
        echo "3b:00.$function Infiniband controller: Mellanox Technologies MT27800 Family [ConnectX-5]"
        printf '\t\tLnkSta:\tSpeed 8GT/s, Width x16\n'
    done >>card.txt
    run 0 explain card.txt --link EDR --check --json
    holds '.bottleneck == "pcie" and (.in_use | .adapters == 1 and .ports == 2)'

    printf '%s\n' "\$ mpirun -np 2 -H a,b -x $two osu_bw" '# OSU MPI Bandwidth Test v7.2' \
        '# Size Bandwidth (MB/s)' '4194304 24300.00' >osu.txt
    run 0 explain osu.txt --link EDR --check --json
    holds '.in_use.adapters == 2'
}

test_adapters_that_are_far_from_a_shared_gpu_are_named() {
    # The second adapter is in the other socket, and adds 40 Gb/s to the first's 195.
    local node=(--link HDR --server root-ports --memory gpu --adapters 2 --gpu h100
        --p2p-read-rate 400Gb/s --p2p-write-rate 400Gb/s --p2p-far-read-rate 40Gb/s)
    run 0 predict "${node[@]}" --gpus 1 --json
    holds '(.goodput_bps.value | near(235e9; 0.02)) and (.reason | contains("further from it"))'
    run 0 predict "${node[@]}" --gpus 2
    lacks out "further from it"
}
