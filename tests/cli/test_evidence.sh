# shellcheck shell=bash
# explain on pastes whose runs and logs show a cause, or rule one out.

# perftest COMMAND GB_PER_S
perftest() {
    printf '%s\n' "[me@near ~]\$ $1" '                    RDMA_Write BW Test' \
        ' Dual-port       : OFF		Device         : mlx5_0' " Mtu             : 4096[B]" \
        ' Link type       : IB' ' rdma_cm QPs	 : OFF' \
        ' #bytes     #iterations    BW peak[Gb/sec]    BW average[Gb/sec]   MsgRate[Mpps]' \
        " 65536      5000             $2             $2 		   $(jq -n "$2 * 1000 / 524288")"
}

# beside_a_fast_run COMMAND: explains a run at half the rate.
beside_a_fast_run() {
    { perftest 'ib_write_bw far' 98.00 && perftest "$1" 49.00; } >runs.txt
    run 0 explain runs.txt --link EDR --json
}

# nccl LAUNCHER_OPTIONS MICROSECONDS [LOG_LINE...]: 1 GiB on two ranks, whose busbw is its algbw.
nccl() {
    local rate
    rate=$(printf %.2f "$(jq -n "1073741.824 / $2")")
    printf '%s\n' "[me@near ~]\$ mpirun -np 2 -H far:1,near:1 $1 all_reduce_perf -b 1G -e 1G" \
        '# nThread 1 nGpus 1 minBytes 1073741824 maxBytes 1073741824 step: 2(factor) warmup iters: 5 iters: 20 validation: 1' \
        '# Using devices' '#  Rank  0 Group  0 Pid 1 on near device  0 [0x10] NVIDIA A100-SXM4-80GB' \
        '#  Rank  1 Group  0 Pid 2 on far device  0 [0x10] NVIDIA A100-SXM4-80GB' "${@:3}" \
        '#       size         count      type   redop    root     time   algbw   busbw #wrong     time   algbw   busbw #wrong' \
        '#        (B)    (elements)                               (us)  (GB/s)  (GB/s)            (us)  (GB/s)  (GB/s)' \
        "  1073741824     268435456     float     sum      -1    $2   $rate   $rate      0    $2   $rate   $rate      0" \
        '# Avg bus bandwidth    : 1'
}

test_the_only_difference_from_a_fast_run_is_the_cause() {
    beside_a_fast_run 'taskset -c 3 ib_write_bw far'
    holds '.verdict == "explained" and (.causes[0] | .kind == "numa" and .support == "shown" and .value == "taskset -c 3")'
    holds '.cleared | contains(["link-rate", "pcie-width", "pcie-generation", "mtu", "credits"])'
    holds '[.causes[].kind] - .cleared == [.causes[].kind]'
    run 0 explain runs.txt --link EDR
    has out 'taskset -c 3 against none'
    beside_a_fast_run '/opt/new/bin/ib_write_bw far'
    holds '.causes[0] | .kind == "software" and .support == "shown"'
}

test_two_differences_show_neither() {
    beside_a_fast_run 'numactl -N 1 /opt/new/bin/ib_write_bw far'
    holds 'all(.causes[]; .support == "fits") and (.cleared | contains(["link-rate"]))'
}

test_a_run_clears_only_what_it_crossed() {
    beside_a_fast_run 'ib_write_bw other'
    holds '.cleared == ["mtu"] and any(.causes[]; .kind == "link-rate")'
    # shellcheck disable=SC2016
    { perftest 'ib_write_bw $host' 98.00 && perftest 'ib_write_bw $host' 49.00; } >runs.txt
    run 0 explain runs.txt --link EDR --json
    holds '.cleared == ["mtu"]'
}

test_a_faster_run_that_is_slow_too_clears_no_hardware() {
    { perftest 'ib_write_bw far' 53.00 && perftest 'taskset -c 3 ib_write_bw far' 30.00; } >runs.txt
    run 0 explain runs.txt --link EDR --json
    holds '.cleared == ["mtu"] and .causes[0].kind == "numa"'
}

test_a_log_without_gpudirect_is_a_fault_that_verbs_do_not_clear() {
    { perftest 'ib_write_bw far' 196.00 &&
        nccl '' 100000 'near:1:1 [0] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [RO]; OOB eth0:192.0.2.1<0>' \
            'near:1:1 [0] NCCL INFO Using network IB' \
            'near:1:1 [0] NCCL INFO Channel 00/0 : 0[0] -> 1[0] [send] via NET/IB/0'; } >runs.txt
    run 3 explain runs.txt --link HDR --check --json
    holds '.verdict == "faulty" and (.summary | contains("no GPUDirect"))'
    holds '(.causes[0] | .kind == "gpu-path" and .support == "shown") and (.cleared | contains(["link-rate"]))'
    holds '.runs[1].without_fault.goodput_bps | near(198.7e9; 0.15)' # HDR x 4096/4122
}

test_a_variable_of_gpudirect_points_to_the_gpus_path() {
    { nccl '-x NCCL_NET_GDR_READ=0' 100000 && nccl '' 45000; } >runs.txt
    run 0 explain runs.txt --link HDR --json
    holds '.causes[0] | .kind == "gpu-path" and .support == "shown" and .value == "NCCL_NET_GDR_READ=0"'
}

test_a_bare_figure_shows_and_clears_nothing() {
    run 0 explain --link EDR --measured 49Gb/s --json
    holds '.cleared == [] and (.causes | length > 0 and all(.support == "fits"))'
    run 0 explain --link EDR --json
    holds '.cleared == [] and .causes == []'
}

test_a_library_differs_in_its_variables_or_its_release() {
    beside_a_fast_run 'MLX5_SHUT_UP_BF=1 TOKEN=secret ib_write_bw far'
    holds '.causes[0] | .kind == "software" and .support == "shown" and .value == "MLX5_SHUT_UP_BF=1"'
    { nccl '' 100000 'NCCL version 2.19.3+cuda12.2' && nccl '' 45000 'NCCL version 2.18.1+cuda12.2'; } >runs.txt
    run 0 explain runs.txt --link HDR --json
    holds '.causes[0] | .kind == "software" and .value == "2.19.3"'
    { nccl '' 100000 'NCCL version 2.19.3+cuda12.2' && nccl '' 45000; } >runs.txt
    run 0 explain runs.txt --link HDR --json
    holds 'all(.causes[]; .support == "fits")'
    { nccl '--bind-to none' 100000 && nccl '--bind-to numa' 45000; } >runs.txt
    run 0 explain runs.txt --link HDR --json
    holds '.causes[0] | .kind == "numa" and .value == "--bind-to none"'
}

# table HEADINGS ROW...: explains it on EDR, with any further flags in $flags.
table() {
    printf '%s\n' "$@" >runs.csv
    # shellcheck disable=SC2086 # the flags are words
    run 0 explain runs.csv --link EDR ${flags:-} --json
}

test_a_fast_read_clears_the_link_of_a_slow_write() {
    flags='--pcie gen3x16' table benchmark,measured 'ib_write_bw,52 Gb/s' 'ib_read_bw,96 Gb/s'
    holds '(.cleared | contains(["link-rate", "pcie-width"])) and ([.causes[].kind] - .cleared == [.causes[].kind])'
    holds '.cleared_by[0] | .file == "runs.csv" and .line == 3'
    table benchmark,rack,measured 'ib_write_bw,a,52 Gb/s' 'ib_read_bw,b,96 Gb/s'
    holds '.cleared == [] and any(.causes[]; .kind == "link-rate")'
}

test_like_runs_that_disagree_may_be_of_other_hosts() {
    table benchmark,measured 'ib_write_bw,97 Gb/s' 'ib_write_bw,54 Gb/s' 'ib_write_bw,31 Gb/s' 'ib_read_bw,96 Gb/s'
    holds '.cleared == [] and [.runs[].measured.goodput_bps / 1e9] == [97, 54, 31, 96]'
}

test_a_fast_size_clears_the_hardware_of_its_own_sweep() {
    table benchmark,size,measured 'ib_write_bw,65536,97 Gb/s' 'ib_write_bw,8388608,54 Gb/s'
    holds '(.cleared | contains(["link-rate", "rate-limit"])) and .verdict != "as-expected"'
}

test_a_sweep_that_is_far_too_slow_at_several_sizes_fails() {
    table benchmark,size,measured ib_read_bw,{'8192,9','16384,15','32768,24','8388608,96'}' Gb/s'
    holds '.verdict != "as-expected" and .measured.goodput_bps < 96e9'
}

test_a_second_run_tells_a_slot_from_a_link() {
    # One queue pair's static rate leaves a second its own; FDR's wire carries 54.5 Gb/s for both.
    table benchmark,qps,measured 'ib_write_bw,1,54 Gb/s' 'ib_send_bw,2,97 Gb/s'
    holds '.causes[0].kind == "rate-limit"'
}

test_settings_of_a_run_point_to_themselves() {
    table benchmark,memory,measured 'ib_write_bw,host,97 Gb/s' 'ib_write_bw,gpu,20 Gb/s'
    holds '.causes[0] | .kind == "gpu-path" and .support == "shown"'
    table benchmark,rdma-cm,measured 'ib_write_bw,no,97 Gb/s' 'ib_write_bw,yes,31.5 Gb/s'
    holds '[.causes[:2][] | [.kind, .support]] == [["rate-limit", "shown"], ["rate-limit", "fits"]]'
    table benchmark,iterations,measured 'ib_write_bw,5000,97 Gb/s' 'ib_write_bw,5,40 Gb/s'
    holds '.causes[0] | .kind == "short-run" and .support == "shown"'
    table benchmark,iterations,measured 'ib_write_bw,5,20 Gb/s'
    holds '.causes[0].kind == "short-run"'
    # 256 bytes in each 284 on the wire leave nine tenths.
    table benchmark,mtu,measured 'ib_write_bw,256,86 Gb/s'
    holds '.causes[0] | .kind == "mtu" and .support == "shown" and .line == 2'
}

test_another_card_keeps_its_hardware_in_question() {
    table benchmark,device,measured 'ib_write_bw,mlx5_0,97 Gb/s' 'ib_write_bw,mlx5_1,54 Gb/s'
    holds '.cleared == [] and any(.causes[]; .kind == "pcie-width") and any(.notes[]; contains("look first at mlx5_1"))'
}

test_verbs_at_full_rate_leave_the_library() {
    table benchmark,size,measured 'ib_write_bw,65536,97 Gb/s' 'osu_bw,1048576,2000 MB/s'
    holds '.verdict == "explained" and (.causes[0] | .kind == "software" and .support == "shown")'
}

test_a_fault_that_gives_any_rate_never_explains_a_bare_figure() {
    local link figure
    for link in HDR 200GbE; do
        for figure in 3 19 41 77 128 140 163; do
            run 0 explain --link $link --measured ${figure}Gb/s --json
            holds '(.causes | length <= 3) and all(.causes[]; .kind | IN("numa", "loss", "software") | not)'
            holds '.next_command.command | length > 0'
        done
    done
}

slot() {
    printf '%s\n' "[me@$1 ~]\$ sudo lspci -vv" '3b:00.0 Infiniband controller: Mellanox Technologies MT27800 Family [ConnectX-5]' \
        'LnkCap: Port #0, Speed 8GT/s, Width x16' "LnkSta: Speed 8GT/s, Width x$2"
}

test_the_next_commands_output_decides() {
    perftest 'ib_write_bw far' 28.00 >run.txt
    run 0 explain run.txt --link EDR --json
    holds '.next_command | .command == "sudo lspci -vv" and (.settles | contains(["pcie-width"]))'
    { slot near 16 && slot far 4; } >>run.txt
    run 3 explain run.txt --link EDR --check --json
    holds '(.causes | length == 1) and (.causes[0] | .kind == "pcie-width" and .support == "shown" and .line == 16)'
    holds '.next_command == null and [.cures[].cost] == ["setting", "repair"]'
}

test_a_faulty_port_is_mended_and_not_replaced() {
    printf "Infiniband device 'mlx5_0' port 1 status:\nstate: 4: ACTIVE\nrate: 25 Gb/sec (1X EDR)\nlink_layer: InfiniBand\n" >port.txt
    run 0 explain port.txt --measured 24.3Gb/s --json
    holds '[.cures[].cost] == ["setting", "repair", "purchase"]'
    holds '[.fixes[], .combined_fixes[] | select(.gain > 0.05) | [.value, .needs_hardware]] == [["4xEDR", false]]'
}

test_the_verdict_fits_one_screen() {
    { perftest 'ib_write_bw far' 28.00 && slot near 16; } >run.txt
    run 0 explain run.txt --link EDR
    (($(sed '/^$/q' out | wc -l) <= 24)) || fail "the verdict is longer than a screen"
    sed '/^$/q' out | grep -q '^Next ' || fail "the next command is not on the first screen"
}

counters() {
    printf '%s\n' '[me@near ~]$ rdma statistic' "link mlx5_0/1 packet_seq_err $1 local_ack_timeout_err 0"
}

test_counters_show_loss_or_rule_it_out() {
    { counters 2 && perftest 'ib_write_bw far' 11.00 && counters 9002; } >run.txt
    run 0 explain run.txt --link EDR --json
    holds '.verdict == "explained" and (.causes[0] | .kind == "loss" and .support == "shown")'
    { counters 2 && perftest 'ib_write_bw far' 11.00 && counters 2; } >run.txt
    run 0 explain run.txt --link EDR --json
    holds '.cleared | contains(["loss"])'
}

test_output_that_was_not_understood_fails_the_check() {
    perftest 'ib_write_bw far' 97.00 >run.txt
    run 0 explain run.txt --link EDR --check
    printf '%s\n' '[me@near ~]$ fabric_bench far' 'size  rate  errors' '1024  3.5  17' '2048  3.6  40' '4096  3.6  99' >>run.txt
    run 3 explain run.txt --link EDR --check --json
    holds '.verdict == "as-expected" and .not_understood[0].file == "run.txt"'
    run 0 explain run.txt --link EDR
    has out 'some input was not understood'
}

test_a_list_of_ports_counts_a_collectives_adapters() {
    local port="Infiniband device 'mlx5_%d' port 1 status:\nstate: 4: ACTIVE\nrate: 200 Gb/sec (4X HDR)\nlink_layer: InfiniBand\n"
    printf 'benchmark,nodes,gpus,gpu,algorithm,size,measured\nall_reduce_perf,4,8,a100,ring,8GiB,47 GB/s\n' >run.csv
    # shellcheck disable=SC2059 # it is a format
    { echo '$ ibstatus' && printf "$port" 0 1; } >ports.txt
    run 0 explain run.csv ports.txt --check --json
    holds '.expected.goodput_bps.value | near(2 * 200e9; 0.05)'
    # shellcheck disable=SC2059
    { echo '$ ibstatus mlx5_0' && printf "$port" 0; } >ports.txt
    run 3 explain run.csv ports.txt --check
}

test_thousands_of_runs_are_judged() {
    { echo benchmark,node,peer-node,measured && seq 1500 | awk '{ printf "ib_write_bw,a%d,b%d,%d Gb/s\n", $1, $1, $1 % 500 ? 97 : 54 }'; } >fleet.csv
    run 3 explain fleet.csv --link EDR --check --json
    holds '(.runs | length) == 1500 and ([.runs[] | select(.verdict == "explained")] | length) == 3'
    run 0 report fleet.csv --link EDR --output fleet.html
    has fleet.html '3 of the 1500 runs'
}

test_a_slow_latency_does_not_hide_the_cause_of_a_slow_rate() {
    # gen3 x4 leaves 28 Gb/s, at which 8 MiB take 2.4 ms.
    table benchmark,size,measured 'ib_write_lat,8388608,2.9 ms' 'ib_write_bw,8388608,28 Gb/s'
    holds '.verdict == "explained" and .measured.goodput_bps == 28e9'
}

test_an_inventory_counts_only_for_its_own_hosts_runs() {
    { perftest 'ib_write_bw far2' 97.00 && perftest 'ib_write_bw far4' 53.00 && slot near 16 && slot far4 8; } >runs.txt
    run 3 explain runs.txt --link EDR --check --json
    holds '[.runs[] | [.causes[].kind]] == [[], ["pcie-width"]] and .verdict == "faulty"'
    { perftest 'ib_write_bw far2' 97.00 && slot far7 8; } >runs.txt
    run 0 explain runs.txt --link EDR --json
    holds '.runs[0].verdict == "as-expected"'
}

test_other_addresses_are_other_ports() {
    addressed() { perftest 'ib_write_bw far' "$1" | sed "/rdma_cm/a\ local address: LID 0x11 QPN 0x1 PSN 0x1\n remote address: LID $2 QPN 0x2 PSN 0x2"; }
    { addressed 97.00 0x12 && addressed 54.00 0x14; } >runs.txt
    run 0 explain runs.txt --link EDR --json
    holds '(.cleared | index("link-rate") | not) and any(.causes[]; .kind == "link-rate")'
}

test_counters_of_another_time_or_host_clear_nothing() {
    { counters 0 && perftest 'ib_write_bw far1' 11.00; } >run.txt
    run 0 explain run.txt --link EDR --json
    holds '.cleared | index("loss") | not'
    { perftest 'ib_write_bw far1' 11.00 && counters 0 | sed s/near/far3/; } >run.txt
    run 0 explain run.txt --link EDR --json
    holds '.cleared | index("loss") | not'
}

test_runs_at_once_and_traffic_classes_are_differences() {
    beside_a_fast_run 'ib_write_bw -d mlx5_0 far & ib_write_bw -d mlx5_1 -p 2 far &'
    holds '.causes[0] | .kind == "shared-slot" and .support == "shown"'
    beside_a_fast_run 'ib_write_bw --tclass=0 far'
    holds '.causes[0] | .kind == "loss" and .value == "--tclass=0"'
}

test_a_latency_shows_a_long_cable() {
    # 10 us more than a short path takes are 2 km of fibre.
    table benchmark,size,measured 'ib_write_bw,65536,31 Gb/s' 'ib_write_lat,2,11.1 us'
    holds '.causes[0] | .kind == "credits" and .value == "2000m"'
}

test_clutter_passes_the_check() {
    { perftest 'ib_write_bw far' 97.00 && printf '%s\n' '[me@near ~]$ free -g' '  total used free' 'Mem: 503 12 480' 'Swap: 7 0 7' \
        '[me@near ~]$ rdma link' 'link mlx5_0/1 subnet_prefix fe80:0000:0000:0000 lid 17 sm_lid 1 lmc 0 state ACTIVE'; } >run.txt
    run 0 explain run.txt --link EDR --check
}

# EDR carries 100 x 4096/4122 = 99.4 Gb/s at most, and a gen3 x8 slot about half of that.
test_a_run_is_held_to_what_it_would_give_without_a_shown_fault() {
    { perftest 'ib_write_bw far' 51.00 && slot near 8; } >run.txt
    run 3 explain run.txt --link EDR --check --json
    holds '.runs[0] | .verdict == "faulty" and (.without_fault.goodput_bps | near(99.4e9; 0.03))'
    run 0 explain run.txt --link EDR
    has out 'that it would give without the fault'
    run 0 report run.txt --link EDR --output run.html
    has run.html 'Without the fault'
    lacks run.html 'as expected'
}

# ibstat TYPE RATE [DEVICE]: MT4123 is a ConnectX-6, and MT4129 a ConnectX-7.
ibstat() {
    printf '%s\n' "CA '${3:-mlx5_0}'" "	CA type: $1" '	Port 1:' '		State: Active' "		Rate: $2" '		Link layer: InfiniBand'
}

# on HOST COMMAND ARGUMENT...
on() {
    echo "[me@$1 ~]\$ $2" && "${@:2}"
}

test_an_adapter_settles_which_link_a_rate_is() {
    ibstat MT4123 200 >hdr.txt
    run 0 explain hdr.txt
    has out 4xHDR
    lacks err 'left open'
    ibstat MT4123 100 >either.txt
    run 0 explain either.txt
    has err 'may be 4xEDR or 2xHDR, so'
}

test_another_tool_or_the_user_names_the_link_of_a_rate() {
    { on near ibstat MT4123 100 && printf '%s\n' "Infiniband device 'mlx5_0' port 1 status:" \
        '	state: 4: ACTIVE' '	rate: 100 Gb/sec (2X HDR)' '	link_layer: InfiniBand'; } >both.txt
    run 0 explain both.txt
    lacks out 4xEDR
    { on near ibstat MT4123 100 && perftest 'ib_write_bw far' 98.00; } >near.log
    run 0 accept near.log --link HDR100
    has out 2xHDR
    lacks out 4xEDR
    ibstat MT4123 50 >narrow.txt
    run 0 explain narrow.txt
    has out 'one lane (1xHDR), or perhaps'
}

# NDR carries 400 x 4096/4122 = 397 Gb/s at most.
test_a_port_slower_than_its_like_on_the_other_node_is_a_fault() {
    for rates in '200 400' '400 200'; do
        { on near ibstat MT4129 "${rates% *}" && on far ibstat MT4129 "${rates#* }"; } >ports.txt
        perftest 'ib_write_bw far' 196.00 >run.txt
        run 3 explain run.txt ports.txt --check --json
        holds '.runs[0] | .verdict == "faulty" and (.without_fault.goodput_bps | near(397e9; 0.03))'
        perftest 'ib_write_bw far' 390.00 >run.txt
        run 3 explain run.txt ports.txt --check --json
        holds '.verdict == "impossible"'
    done
    { on near ibstat MT4123 100 && on far ibstat MT4123 100 && perftest 'ib_write_bw far' 98.00; } >alike.txt
    run 0 explain alike.txt --check
    has out 'None is needed if the link was bought at 100 Gb/s'
}

test_one_slow_rail_is_a_fault_but_a_ninth_port_may_be_for_storage() {
    rails() {
        for ((i = 0; i < $1; i++)); do ibstat MT4129 $((i == 3 ? 200 : 400)) mlx5_$i; done >ports.txt
    }
    rails 8
    run 3 explain ports.txt --check
    has out "mlx5_3:1 runs at 200 Gb/s, though most of the host's other ports run at 400"
    rails 9
    run 0 explain ports.txt --json
    holds '.verdict != "faulty"'
}

test_each_run_has_the_inventory_beside_it() {
    slow() { perftest 'ib_write_bw far' 52.00; }
    fast() { perftest 'ib_write_bw far' 98.00; }
    { on near ibstat MT4123 56 && slow && on near ibstat MT4123 100 && fast; } >ports-first.txt
    { slow && on near ibstat MT4123 56 && fast && on near ibstat MT4123 100; } >runs-first.txt
    { slot near 8 && slow && slot near 16 && fast; } >slots.txt
    { on near ibstat MT4123 56 && slow; } >before.txt
    { on near ibstat MT4123 100 && fast; } >after.txt
    for input in ports-first.txt runs-first.txt 'slots.txt --link EDR' 'after.txt before.txt' \
        'before.txt after.txt --link EDR'; do
        # shellcheck disable=SC2086
        run 0 explain $input --json
        holds '.runs | sort_by(.measured.goodput_bps) | map(.verdict) == ["faulty", "as-expected"]'
    done
}

test_the_servers_log_shares_the_clients_repair() {
    { slot near 8 && perftest 'ib_write_bw far' 52.00 && slot near 16 && perftest 'ib_write_bw far' 98.00; } >client.txt
    { slot far 16 && perftest ib_write_bw 52.00 && perftest ib_write_bw 98.00; } | sed 's/@near/@far/' >server.txt
    for input in 'client.txt server.txt' 'server.txt client.txt'; do
        # shellcheck disable=SC2086
        run 0 explain $input --link EDR --json
        holds '.runs | sort_by(.measured.goodput_bps) | map(.verdict) == ["faulty", "faulty", "as-expected", "as-expected"]'
    done
}

test_the_last_listing_before_any_run_is_the_one_that_counts() {
    { slot near 8 && slot near 16 && perftest 'ib_write_bw far' 98.00; } >mended.txt
    run 0 explain mended.txt --link EDR --check
    has err 'mended.txt:2: this listing of near:3b:00.0 is left out'
    { slot near 8 && slot near 16 && slot near 8; } >back.txt
    run 3 explain back.txt --check
    # These may be two hosts.
    { slot localhost 8 && slot localhost 16; } >unnamed.txt
    run 3 explain unnamed.txt --check
    { slot near 8 && slot near 16 | tail -n +2; } >one-command.txt
    run 3 explain one-command.txt --check
    { slot near 8 && slot near 16; } | sed 's/sudo lspci -vv/ansible n1 -a lspci/' >elsewhere.txt
    run 3 explain elsewhere.txt --check
    slot near 8 >after.txt && slot near 16 >before.txt
    run 3 explain after.txt before.txt --check
}

test_a_listing_that_ends_the_input_may_explain_the_run_before_it() {
    { slot near 16 && perftest 'ib_write_bw far' 52.00 && slot near 8; } >broken.txt
    run 0 explain broken.txt --link EDR --json
    holds '.verdict == "explained" and (.causes[0] | .kind == "pcie-width" and .support == "shown")'
}

test_a_repaired_node_is_accepted() {
    mkdir first second
    { slot near 8 && perftest 'ib_write_bw far' 52.00; } >first/near.log
    { slot near 16 && perftest 'ib_write_bw far' 98.00; } >second/near.log
    run 3 accept first --link EDR
    run 0 accept first second --link EDR
    has err 'first/near.log:2: this listing of near:3b:00.0 is left out'
    mkdir both && mv first both/after && mv second both/before
    run 3 accept both --link EDR
}

test_each_run_has_its_own_hosts_and_devices() {
    { on near ibstat MT4123 200 && on old ibstat MT4119 100 && on far ibstat MT4123 200 &&
        perftest 'ib_write_bw old' 98.00 && perftest 'ib_write_bw far' 196.00; } >hosts.txt
    run 0 explain hosts.txt --check
    { on near ibstat MT4129 400 && ibstat MT4129 200 mlx5_1 && perftest 'ib_write_bw far' 392.00 &&
        perftest 'ib_write_bw far' 196.00 | sed s/mlx5_0/mlx5_1/; } >devices.txt
    run 0 explain devices.txt --check
    { on near ibstat MT4123 200 && perftest 'ib_write_bw far' 196.00; } >client.txt
    { on far ibstat MT4119 100 && ibstat MT4123 200 mlx5_1 &&
        perftest ib_write_bw 196.00 | sed 's/mlx5_0/mlx5_1/; s/@near/@far/'; } >server.txt
    run 0 explain client.txt server.txt --check
}

# server HOST RATE...: a rate of 0 is a port that is down.
server() {
    local i=0 rate
    echo "[me@$1 ~]\$ ibstat"
    for rate in "${@:2}"; do
        ibstat MT4129 "$rate" mlx5_$i | if ((rate)); then cat; else sed s/Active/Down/; fi
        i=$((i + 1))
    done
}

test_a_rail_is_told_from_a_storage_port_by_the_count_of_fast_ones() {
    local fast=(400 400 400 400 400 400 400)
    perftest 'ib_write_bw far' 196.00 >run.txt
    server near 200 200 "${fast[@]}" 400 >ports.txt
    run 0 explain run.txt ports.txt --check
    server near 200 200 200 "${fast[@]}" >ports.txt
    run 3 explain run.txt ports.txt --check
    has out 'mlx5_0:1 runs at 200'
    { server near 200 "${fast[@]}" 400 && server far 400 "${fast[@]}" 200; } >ports.txt
    run 0 explain ports.txt --json
    holds '.verdict != "faulty"'
    server near "${fast[@]}" 0 >ports.txt
    run 3 explain ports.txt --check
    has out 'mlx5_7:1 is down, though 7 ports like it are up'
    { server near "${fast[@]}" 400 && cat ports.txt; } >twice.txt
    run 3 explain twice.txt --check
}

# lspci calls a card in an older server downgraded too, and no setting can mend that.
test_the_cure_of_a_slow_slot_allows_for_an_older_server() {
    { perftest 'ib_write_bw far' 50.00 && slot near 16 | sed '/LnkSta/s/8GT/5GT/'; } >run.txt
    run 0 explain run.txt --link EDR
    has out "If the server has no slot as new as the card, nothing is broken"
}

test_a_slot_that_is_narrow_and_slow_is_cleared_of_neither() {
    { perftest 'ib_write_bw far' 25.00 && slot near 8 | sed '/LnkSta/s/8GT/5GT/'; } >run.txt
    run 0 explain run.txt --link EDR --json
    holds '.verdict == "faulty" and all(.cleared[]; startswith("pcie-g") or startswith("pcie-w") | not)'
    has out "the slot's speed and its bifurcation"
}

test_a_tables_figure_is_quoted_in_its_own_unit() {
    printf '%s\n' 'link,size,measured' 'EDR,64KiB,50.0 Gb/s' >runs.csv
    run 0 explain runs.csv --benchmark ib_write_bw
    has out 'Figure 50.0 Gb/s is'
}
