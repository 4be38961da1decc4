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

# The most rows that a fit takes: those 140 again and again, and then 2,000 different set-ups.
awk 'NR == 1 { print } /,cx3-docker,/ { rows[count++] = $0 }
     END { for (i = 0; i < 2000; i++) print int(i / count) "-" rows[i % count] }' \
    "$ROOT/data/published.csv" >repeats.csv
figure "2,000 rows that repeat 140, cross-validated" \
    "$(best_seconds 1 "$GOODPUT" calibrate repeats.csv)" s under 10
"$GOODPUT" sweep --csv --link HDR --post-cost 110ns --link-overhead 2% --hca-latency 330ns \
    --vary benchmark=ib_write_bw,ib_read_bw,ib_send_bw --vary mtu=512..4096 --vary qps=1..8 \
    --vary tx-depth=64,128 --vary size=2..8M 2>/dev/null |
    awk -F, -v OFS=, 'NR == 1 { print "link", $1, $2, $3, $4, $5, "measured" }
        NR > 1 && NR <= 2001 { print "HDR", $1, $2, $3, $4, $5, $6 / 1e9 * (0.99 + rand() / 50) " Gb/s" }' \
        >set-ups.csv
figure "2,000 different set-ups, cross-validated" \
    "$(best_seconds 1 "$GOODPUT" calibrate set-ups.csv)" s under 10
