# shellcheck shell=bash
# Each table and plot puts the right figure in each column.

# numbers FILE: the rows of a plot's data that start with a number, as JSON in ./out.
numbers() {
    grep '^[0-9]' "$1" | jq -Rn '[inputs | [splits(" ") | tonumber?]]' >out
}

test_a_sweeps_csv_holds_each_estimate_as_predict_gives_it() {
    run 0 sweep --link EDR --vary size=4096 --csv
    local row
    row=$(tail -n 1 out | cut -d, -f2-10)
    run 0 predict --link EDR --size 4096 --json
    holds "[.goodput_bps, .message_rate_hz, .latency_s | .value, .low, .high] as \$want |
           range(9) as \$i | [$row][\$i] | near(\$want[\$i]; 1e-9)"
}

test_a_sweeps_table_shows_the_expected_figures() {
    # 4 MiB is 1024 packets of 4124 bytes, which take 4.22 ms at 8 Gb/s: 237 a second, or 7.95 Gb/s.
    run 0 sweep --link SDR --hca connectx-3 --pcie gen3x8 --mtu 4096 --link-overhead 0 --vary size=4MiB
    grep -E '4MiB +7\.95 Gb/s .* 237 pps +4\.2[23] ms +link' out
    # A small message has a wide range, whose ends cannot pass for the expected figure.
    run 0 predict --link EDR --benchmark ib_write_lat --json
    local latency
    latency=$(jq -en 'input.latency_s.value * 1e6' out)
    run 0 sweep --link EDR --benchmark ib_write_lat --vary size=2
    awk 'END { print $(NF - 2) / ($(NF - 1) == "ns" ? 1000 : 1) }' out >shown
    mv shown out
    holds "near($latency; 0.005)"
}

test_each_curve_holds_its_own_points_whichever_setting_varies_first() {
    local setup=(--hca connectx-3 --pcie gen3x8 --mtu 4096 --link-overhead 0 --plot a.svg --keep .)
    local sizes=--vary=size=64K,128K,256K links=--vary=link=SDR,DDR order
    for order in "$sizes $links" "$links $sizes"; do
        # shellcheck disable=SC2086 # the flags are words
        run 0 sweep $order "${setup[@]}"
        numbers sweep.dat
        # 8 and 16 Gb/s, times 4096 / 4124.
        holds 'map(.[0]) == [65536, 131072, 262144, 65536, 131072, 262144]'
        holds '(.[:3][][1] | near(7.945e9; 0.001)), (.[3:][][1] | near(15.89e9; 0.001))'
    done
}

test_a_full_link_is_drawn_as_sending_and_not_as_stalled() {
    run 0 fabric star:hosts=2 --link SDR --hca connectx-3 --pattern pair --plot a.svg --keep .
    numbers fabric-links.dat
    holds 'length == 2, (.[] | .[1] > 0.99 and .[2] < 0.01)'
}

# shellcheck disable=SC2016 # jq has variables too
test_the_cross_validated_error_is_of_rows_that_the_fit_did_not_see() {
    echo benchmark,hca,link,pcie,mtu,size,measured >runs.csv
    printf 'ib_write_bw,connectx-5,EDR,gen3x16,4096,%s Gb/s\n' 1M,97 2M,95 3M,95 4M,97 5M,97 6M,95 >>runs.csv
    run 0 calibrate runs.csv --folds 6 --json
    # One plateau lies between them, and misses each by 1 in 96. Without a row, the other side has
    # three rows to two, and the plateau moves away from it by 0.2 at least.
    holds '(.error_after | near(1 / 96; 0.1)), .error_cross_validated > 1.15 / 96'
    holds '([.rows[] | .held_out / .measured - 1 | fabs] | sort | (.[2] + .[3]) / 2) as $median |
           .error_cross_validated | near($median; 1e-6)'
}
