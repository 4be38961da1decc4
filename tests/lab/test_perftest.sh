# shellcheck shell=bash

# agrees BENCHMARK SIZE ITERATIONS [OPTION...]: the options are short flags that both tools take.
agrees() {
    local benchmark=$1 size=$2 iterations=$3 wire theirs ours
    shift 3
    wire=$(telling_wire)
    shape "$wire"
    perftest "$benchmark" "$size" -n "$iterations" -u 23 "$@"
    theirs=$(<perftest_result)
    measure --benchmark "$benchmark" -s "$size" --iterations "$iterations" -m 1024 --repeats 1 "$@"
    ours=$(jq '.measurements[0] | .goodput_bps // .latency_s' out)
    is_near "$benchmark -s $size ${*:+$* }at ${wire##* }" "$ours" "$theirs" 0.05
}

test_bandwidth_agrees_with_perftest() {
    steadily agrees ib_write_bw 1024 300
    steadily agrees ib_send_bw 1024 300
    steadily agrees ib_read_bw 1024 300 -o 32
    steadily agrees ib_write_bw 1024 300 -b
}

test_latency_agrees_with_perftest() {
    steadily agrees ib_write_lat 8192 7
    steadily agrees ib_send_lat 8192 7
    steadily agrees ib_read_lat 8192 7
}
