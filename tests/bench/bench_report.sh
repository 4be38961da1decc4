# shellcheck shell=bash
# Whole reports, from start to exit, with gnuplot's time.

examples=$ROOT/data/examples
report() {
    figure "$1" "$(best_seconds 3 "$GOODPUT" report "${@:2}")" s under 3
}
report "a page on 4xHDR" --link HDR --output report.html
report "a page on 100GbE" --link 100GbE --output report.html
report "a page on NDR, 64-byte messages and 64 queue pairs" --link NDR --size 64 --qps 64 --output report.html
report "a page on a long cable, with measurements" "$examples/long-cable.csv" --output report.html
report "the same as a PDF" "$examples/long-cable.csv" --output report.pdf

awk 'NR == 1 || /,cx3-docker,/' "$ROOT/data/published.csv" >site.csv
"$GOODPUT" calibrate site.csv --folds 0 --output site.ini >/dev/null 2>&1
report "a PDF with a profile and its $(($(wc -l <site.csv) - 1)) measurements" site.csv --profile site.ini --output report.pdf
figure "memory for that" "$(peak_mib "$GOODPUT" report site.csv --profile site.ini --output report.pdf)" MiB
