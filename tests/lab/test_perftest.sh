# shellcheck shell=bash

# agrees BENCHMARK SIZE ITERATIONS [OPTION...]: the options are short flags that both tools take.
agrees() {
    local benchmark=$1 size=$2 iterations=$3 wire theirs ours
    shift 3
    wire=$(telling_wire)
    shape "$wire"
    local perftest="$benchmark -s $size -n $iterations -m 1024 -x 1 -u 23 -F $*"
    start 1 perftest_server "exec $perftest"
    on 1 "until ss -Htln | grep -q :18515; do sleep 0.1; done"
    on 2 "exec $perftest $SERVER"
    ends perftest_server 0
    measure --benchmark "$benchmark" -s "$size" --iterations "$iterations" -m 1024 --repeats 1 "$@"
    ours=$(jq '.measurements[0] | .goodput_bps // .latency_s' out)
    # Its bandwidth has a figure or two here, so take that from the message rate, which has more.
    theirs=$(awk -v size="$size" -v kind="${benchmark##*_}" \
        '$1 == size { print kind == "bw" ? $5 * 1e6 * size * 8 : $5 / 1e6 }' step.out)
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
