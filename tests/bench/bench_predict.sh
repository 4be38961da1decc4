# shellcheck shell=bash
# Whole processes, from start to exit.

milliseconds() {
    best_seconds "$1" "$GOODPUT" predict "${@:2}" | awk '{ print 1000 * $1 }'
}

figure "typical prediction" "$(milliseconds 20 --link HDR)" ms under 10
figure "200 m between sites" "$(milliseconds 20 --link QDR --vls 8 --cable 5m,5m,200m,5m --mtu 2048)" ms under 10

node=(--server hgx-h100 --memory gpu --adapters 8 --processes 64)
figure "eight adapters and 64 processes" "$(milliseconds 3 "${node[@]}")" ms under 500
figure "  the slowest size of osu_mbw_mr" "$(for size in 8 256 4K 16K 64K 256K 4M; do
    milliseconds 2 "${node[@]}" --benchmark osu_mbw_mr --size $size
done | sort -g | tail -n 1)" ms under 500

# The source is the last column, and the only one that holds commas.
slowest_ms=$(
    awk -F, 'NR == 1 { split($0, names) } $3 ~ /^ib_/ {
        for (i = 3; names[i] != "measured"; i++) if ($i != "") printf "--%s=%s ", names[i], $i
        print ""
    }' "$ROOT/data/published.csv" | while read -r -a flags; do milliseconds 2 "${flags[@]}"; done | sort -g | tail -n 1
)
figure "slowest perftest row of the published table" "$slowest_ms" ms under 200

far=(--link NDR --switch extender --cable 1000km --size 2GiB)
figure "1,000 km at NDR with 2 GiB messages" "$(milliseconds 3 "${far[@]}")" ms
figure "  its memory" "$(peak_mib "$GOODPUT" predict "${far[@]}")" MiB
figure "memory after 10,000 packets" "$(peak_mib "$GOODPUT" predict --link HDR --packets 10000)" MiB
figure "memory after 10,000,000 packets" "$(peak_mib "$GOODPUT" predict --link HDR --packets 10000000)" MiB

collective=(--benchmark all_reduce_perf --gpu h100 --link NDR)
figure "a collective on two nodes" "$(milliseconds 5 "${collective[@]}")" ms under 50
figure "all-reduce on 16,384 GPUs" "$(milliseconds 3 "${collective[@]}" --nodes 2048)" ms under 1000
collective=(--benchmark alltoall_perf --gpu h100 --link 400GbE --nodes 2048)
figure "alltoall on 16,384 GPUs under ECMP" "$(milliseconds 3 "${collective[@]}")" ms under 1000
figure "its memory" "$(peak_mib "$GOODPUT" predict "${collective[@]}")" MiB under 500
