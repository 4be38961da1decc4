# shellcheck shell=bash
# 10 x 25 x 4 points about a typical set-up, from start to exit.

points=(--link HDR --vary size=4KiB..2MiB --vary cable=1m..1km:25 --vary "vls=1,2,4,8" --csv)
one=$(best_seconds 3 "$GOODPUT" sweep "${points[@]}" --threads 1)
two=$(best_seconds 3 "$GOODPUT" sweep "${points[@]}" --threads 2)
figure "1,000 points on one core" "$one" s
figure "1,000 points on two cores" "$two" s under 3
figure "two cores against one" "$(awk "BEGIN { print $one / $two }")" times over 1.7
figure "memory for 1,000 points" "$(peak_mib "$GOODPUT" sweep "${points[@]}")" MiB
