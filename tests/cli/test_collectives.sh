# shellcheck shell=bash
# predict on nccl-tests' collectives.

test_goodput_is_bus_bandwidth_and_latency_is_the_time() {
    run 0 predict --benchmark all_reduce_perf --nodes 32 --gpu h100 --gpus 8 --adapters 8 --link NDR --size 8GiB --json
    # 256 ranks count 2 × 255/256 of the size.
    holds '.goodput_bps.value * .latency_s.value | near(8 * 8589934592 * 510 / 256; 1e-9)'
    holds '.collective.algbw_bps * .latency_s.value | near(8 * 8589934592; 1e-9)'
    holds '.goodput_bps | .low < .value and .value <= .high and .high < 3200e9'
    holds '.bottleneck == "link" and .method == "pipeline" and .evidence.extrapolated'
    holds '.collective | .algorithm == "ring" and .ranks == 256'
}

test_a_collective_fills_the_usual_server_and_speaks_in_gigabytes() {
    run 0 predict --benchmark all_reduce_perf --link NDR
    has out '2 nodes of 8 h100'
    has out 'busbw'
    has out 'GB/s'
    has out 'NVLink'
    run 0 predict --benchmark all_reduce_perf --link NDR --json
    holds '.bottleneck == "nvlink" and .in_use.adapters == 8 and (.evidence.extrapolated | not)'
}

test_a_collective_that_cannot_run_is_refused_with_its_mend() {
    run 2 predict --benchmark all_reduce_perf --gpu a100 --algorithm nvls-tree
    has err 'algorithm ring or tree'
    run 2 predict --benchmark all_reduce_perf --link 400GbE --sharp yes
    has err 'InfiniBand'
    run 2 predict --benchmark all_gather_perf --nodes 1 --gpus 1
    has err 'two GPUs'
    run 2 predict --benchmark all_reduce_perf --nodes 64 --collective-method packets
    has err 'lower --nodes'
    run 2 predict --benchmark all_reduce_perf --link NDR --gpus 64
    has err 'give --nodes'
    run 2 fabric fat-tree:k=4 --benchmark all_reduce_perf
    has err 'predict --nodes'
    run 2 predict --link NDR --size 4GiB
    has err 'at most 2GiB'
}

test_what_no_published_collective_has_is_extrapolated() {
    run 0 predict --benchmark all_reduce_perf --link NDR --nodes 16 --sharp yes --json
    holds '.evidence.extrapolated'
    run 0 predict --benchmark alltoall_perf --link NDR --nodes 16 --oversubscription 4 --pxn no --json
    holds '.evidence.extrapolated'
    run 0 predict --benchmark alltoall_perf --link NDR --nodes 16 --cable 2km --json
    holds '.shortcut | contains("64 long links")'
}
