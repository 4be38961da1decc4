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
