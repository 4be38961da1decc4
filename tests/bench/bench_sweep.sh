# shellcheck shell=bash
# 10 x 25 x 4 points about a typical set-up, from start to exit. A shared machine's speed drifts, so
# the cases take turns, and each ratio is the median over the turns.

sweep() {
    "$GOODPUT" sweep --link HDR --vary size=4KiB..2MiB --vary cable=1m..1km:25 --vary vls=1,2,4,8 \
        --csv --threads "$1"
}

# What the machine's second core is worth, with nothing shared in the program.
two_processes() {
    sweep 1 &
    sweep 1 && wait $!
}

for _ in {1..15}; do
    echo "$(best_seconds 1 sweep 1) $(best_seconds 1 sweep 2) $(best_seconds 1 two_processes)"
done >turns

median() {
    awk "{ print $1 }" turns | sort -g | sed -n 8p
}

# shellcheck disable=SC2016 # the dollars are awk's
{
    figure "1,000 points on one core" "$(median '$1')" s
    figure "1,000 points on two cores" "$(median '$2')" s under 3
    figure "two cores against one" "$(median '$1 / $2')" times over 1.7
    figure "  the same for two separate processes" "$(median '2 * $1 / $3')" times
}
figure "memory for 1,000 points" \
    "$(peak_mib "$GOODPUT" sweep --link HDR --vary cable=1m..1km:1000)" MiB
