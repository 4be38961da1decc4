# shellcheck shell=bash
# A fit of 150 real rows: the 140 of the cx3-docker group, and ten of them again.
awk 'NR == 1 || /,cx3-docker,/' "$ROOT/data/published.csv" >fit.csv
grep -m 10 '^cx3-qdr-docker-write-sweep' "$ROOT/data/published.csv" >>fit.csv
rows=$(($(wc -l <fit.csv) - 1))

export OMP_NUM_THREADS=2
figure "fit of $rows rows on two cores" \
    "$(best_seconds 2 "$GOODPUT" calibrate fit.csv --folds 0)" s under 10
figure "the same with five-fold cross-validation" "$(best_seconds 1 "$GOODPUT" calibrate fit.csv)" s
figure "its peak memory" "$(peak_mib "$GOODPUT" calibrate fit.csv --folds 0)" MiB
