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
