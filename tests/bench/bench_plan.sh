# shellcheck shell=bash
# Sizing clusters, from start to exit.

figure "plan --nodes 2048" "$(best_seconds 3 "$GOODPUT" plan --nodes 2048)" s under 3
figure "a purchase report for 256 nodes" "$(best_seconds 1 "$GOODPUT" report --nodes 256 --output report.html)" s
