# shellcheck shell=bash
# Sizing clusters, from start to exit.

figure "plan --nodes 2048" "$(best_seconds 3 "$GOODPUT" plan --nodes 2048)" s under 3
figure "a purchase report for 256 nodes" "$(best_seconds 1 "$GOODPUT" report --nodes 256 --output report.html)" s

figure "InfiniBand beside RoCE over 1,000 km" "$(best_seconds 3 "$GOODPUT" plan --cable 1000km)" s under 1
figure "the same at NDR's rate" "$(best_seconds 3 "$GOODPUT" plan --cable 1000km --link NDR)" s under 1
unsure() {
    "$@" || (($? == 3))
}
figure "plan 100 Gb/s over 1,000 km" \
    "$(best_seconds 3 unsure "$GOODPUT" plan --cable 1000km --target 100Gb/s)" s under 1
