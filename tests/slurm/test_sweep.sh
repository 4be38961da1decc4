# shellcheck shell=bash

# fence TEXT: the block of docs/reports.md that holds it.
fence() {
    awk -v text="$1" '/^```/ { if (index(block, text)) printf "%s", block; block = ""; next }
        { block = block $0 "\n" }' "$ROOT/docs/reports.md" | grep .
}

# The only change is fewer cable lengths than the recipe's 400, which take a minute to check.
test_the_job_array_of_the_docs_equals_one_sweep() {
    local lengths=${LENGTHS:-3}
    fence '#SBATCH --array' | sed "s/10km:400/10km:$lengths/" >sweep.sbatch
    fence '$ sbatch' | sed 's/^\$ //' >commands
    bash -e commands
    run 0 sweep --link HDR --vary size=2..8MiB --vary "cable=1m..10km:$lengths" --vary vls=1..8 --csv
    cmp out sweep.csv
    (($(wc -l <sweep.csv) == 1 + 23 * lengths * 8))
}
