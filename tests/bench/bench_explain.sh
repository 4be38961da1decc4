# shellcheck shell=bash
# Each worked example, and a plan that is met and one that is not, within a second.
examples=$ROOT/data/examples

figure "is 1342 MiB/s normal?" "$(best_seconds 3 "$GOODPUT" explain \
    --scenario "$examples/ddr-slot.ini" --measured 1342MiB/s)" s under 1
for name in verbs-and-mpi rdma-cm ipoib long-cable; do
    figure "$name" "$(best_seconds 3 "$GOODPUT" explain "$examples/$name.csv")" s under 1
done
figure "a slow NDR read over 500 m" "$(best_seconds 3 "$GOODPUT" explain --link NDR --cable 500m \
    --benchmark ib_read_bw --measured 50Gb/s)" s under 1
figure "plan 180 Gb/s over 300 m" "$(best_seconds 3 "$GOODPUT" plan --target 180Gb/s --cable 300m \
    --pcie gen4)" s under 1

unmet() {
    "$@" || (($? == 3))
}
figure "plan 300 Gb/s in gen4, which is not met" "$(best_seconds 3 unmet "$GOODPUT" plan \
    --target 300Gb/s --cable 300m --pcie gen4)" s under 1

# A sweep and a latency of a slow pair, with one host's slot: every fault is held against them all.
page_of_pastes() {
    local benchmark size
    echo benchmark,size,measured
    for benchmark in ib_write_bw ib_read_bw ib_send_bw; do
        for ((size = 2; size <= 8388608; size *= 2)); do
            echo "$benchmark,$size,$((size < 4096 ? size * 25 : 104000)) Mb/s"
        done
    done
    for ((size = 2; size <= 8388608; size *= 2)); do
        echo "ib_write_lat,$size,$((1100 + size * 8 / 104)) ns"
    done
    printf '\n%s\n' '$ sudo lspci -vv'
    printf '%s\n' '3b:00.0 Infiniband controller: Mellanox Technologies MT28908 Family [ConnectX-6]' \
        'LnkCap: Port #0, Speed 16GT/s, Width x16' 'LnkSta: Speed 16GT/s, Width x16'
}
page_of_pastes >page.txt
figure "a page of pastes" "$(best_seconds 3 "$GOODPUT" explain page.txt --link HDR)" s under 1
