# shellcheck shell=bash

test_every_combination_is_predicted_with_the_last_axis_fastest() {
    run 0 sweep --link QDR --vary cable=1m..100m --vary vls=1,8 --json
    holds '[.points[].varied.cable] == ("1m 1m 2m 2m 5m 5m 10m 10m 20m 20m 50m 50m 100m 100m" | split(" "))'
    holds '[.points[0:4][].settings.vls.value] == ["1", "8", "1", "8"]'
}

test_a_point_is_what_predict_gives() {
    run 0 predict --link QDR --cable 5m,700m,5m --vls 4 --json
    mv out predicted
    run 0 sweep --link QDR --cable 5m,200m,5m --vls 4 --vary cable=700m --json
    holds ".points[0] | del(.varied) == $(cat predicted)"
    holds '.points[0].bottleneck == "credits"'
}

test_the_result_is_the_same_on_any_number_of_threads() {
    for threads in 1 2 7; do
        run 0 sweep --link EDR --vary size=2..64K --vary qps=1,4 --csv --threads "$threads"
        mv out "on-$threads"
    done
    [[ $(wc -l <on-1) == 33 ]]
    cmp on-1 on-2
    cmp on-1 on-7
}

test_shards_together_equal_the_whole() {
    local axes=(--link FDR --vary "mtu=1024,2048,4096" --vary "size=64..1K")
    run 0 sweep "${axes[@]}" --output whole.csv
    for shards in 1 4 20; do
        mkdir "$shards"
        for i in $(seq -w "$shards"); do
            run 0 sweep "${axes[@]}" --shard "$i/$shards" --output "$shards/$i.csv"
        done
        awk 'NR == 1 || FNR > 1' "$shards"/*.csv | cmp - whole.csv
    done
}

test_an_impossible_point_is_marked_and_the_sweep_goes_on() {
    local axes=(--hca connectx-3 --vary "link=QDR,HDR,FDR")
    run 0 sweep "${axes[@]}"
    has out "4xHDR impossible:"
    has err "1 of 3 points is impossible"
    run 0 sweep "${axes[@]}" --csv
    grep -q '^4xHDR,,,,,,,,,,impossible,' out
    run 0 sweep "${axes[@]}" --json
    holds '[.points[].impossible] == [null, true, null] and .points[2].goodput_bps.value > 0'
}

test_mistakes_are_refused_before_any_point_is_run() {
    refused() {
        run 2 sweep "${@:2}"
        has err "$1"
        [[ ! -s out ]]
    }
    refused "say what to vary" --link QDR
    refused "cable" --vary cabel=1m,2m
    refused "connectx-5" --vary hca=connectx-4,conectx-5
    refused "varied twice" --vary vls=1 --vary vls=2
    refused "give every length its unit" --vary cable=1..10km
    refused "at most 10000000" --vary size=1..99999:+1 --vary cable=1m..9999m:+1m
    refused "the first of eight is 1/8" --vary vls=1,2 --shard 0/8
    refused "cannot go with --shard" --vary vls=1,2 --shard 1/2 --plot
    refused "end it in .svg, .png or .pdf" --vary vls=1,2 --plot=a.jpg
    refused "write --plot=a.svg" --vary vls=1,2 --output a.svg
    refused "30 lines" --vary size=1..40:+1 --vary qps=1..30:+1 --plot
}

test_the_terminal_plot_has_units_and_leaves_csv_alone() {
    run 0 sweep --link QDR --vary size=2..1M --plot
    has out "Goodput (Gb/s)"
    has out "Message size"
    run 0 sweep --link QDR --vary size=2..1M --plot --csv
    [[ $(wc -l <out) == 21 ]]
    has err "Goodput (Gb/s)"
    run 0 sweep --link QDR --vary cable=1m..10km --vary vls=1,8 --plot --output points.csv
    has out "vls 8"
    run 0 sweep --vary link=SDR,DDR,QDR --plot --output points.csv
    [[ $(grep -c '^ *4x.DR .*#.*Gb/s, ' out) == 3 ]]
}

test_plots_come_in_three_formats() {
    for format in svg png pdf; do
        run 0 sweep --link QDR --vary size=2..1M --plot="lines.$format"
        run 0 sweep --vary link=QDR,EDR --plot "bars.$format"
    done
    has lines.svg "KiB<"
    has bars.svg "4xEDR"
    [[ $(head -c 4 lines.png | tail -c 3) == PNG && $(head -c 4 bars.pdf) == %PDF ]]
}

test_the_points_are_written_even_if_gnuplot_is_missing() {
    echo earlier >plot.svg
    local status=0
    PATH=/nonexistent "$GOODPUT" sweep --vary vls=1,2 --output points.csv --plot=plot.svg 2>err || status=$?
    ((status == 1))
    has err "gnuplot is not on the PATH"
    [[ $(wc -l <points.csv) == 3 && $(cat plot.svg) == earlier && -s plot.svg.plots/sweep.dat ]]
}

# shellcheck disable=SC2016 # the quotes are meant to hold backticks and dollars
test_anyones_text_stays_text() {
    local odd='"`touch ran`<script>@x'
    run 0 sweep --vary vls=1,2 --title "$odd"$'\nsystem "touch ran"' --plot="$odd.svg" --keep kept
    has "$odd.svg" '"`touch ran`&lt;script>@x system "touch ran"'
    gnuplot kept/sweep.gp
    [[ -z $(find . -name ran) ]]
    printf '[hca =cmd]\nlike = connectx-3\n' >parts.ini
    run 0 sweep --catalogue parts.ini --vary hca==cmd --csv
    grep -q "^\"\\?'=cmd" out
}

test_an_assumed_setting_that_changes_is_named() {
    # InfiniBand ports run at 4096, and RoCE without jumbo frames at 1024.
    local axes=(--vary "qps=1,2" --vary "link=NDR,400GbE")
    run 0 sweep "${axes[@]}"
    has out "mtu changes with link: 4096 at 4xNDR, 1024 at 400GbE"
    run 0 sweep "${axes[@]}" --csv
    has err "the assumed mtu changes with link"
    run 0 sweep "${axes[@]}" --json --plot=links.svg
    holds '.assumed_changes[0] == {setting: "mtu", along: ["link"], values: ["4096", "1024"]}'
    has links.svg "Assumed mtu changes: 4096 at 4xNDR, 1024 at 400GbE"
    run 0 sweep "${axes[@]}" --mtu 4096 --json
    holds '[.assumed_changes[].setting] == ["switch"]'
    run 0 sweep --vary link=EDR,NDR --json
    holds '["hca", "host", "pcie"] - [.assumed_changes[].setting] == []'
    run 0 sweep --link EDR --vary size=1K,2K --json
    holds '.assumed_changes == []'
}

test_a_point_that_a_stated_part_cannot_run_is_impossible() {
    # Quantum stops at HDR, the Xeon E5 at gen3, and InfiniHost III at an MTU of 2048.
    run 0 sweep --switch quantum --vary link=NDR,HDR --json --plot=links.svg
    holds '[.points[].impossible] == [true, null]'
    has links.svg impossible
    run 0 sweep --host xeon-e5 --link EDR --vary pcie=gen4x16,gen3x16 --json
    holds '[.points[].impossible] == [true, null]'
    run 0 sweep --hca infinihost-iii --vary mtu=1024..4096 --plot=mtu.svg
    has mtu.svg "Impossible, so not drawn: mtu 4"
}

test_a_plot_of_several_lines_shows_their_ranges_and_what_is_guessed() {
    # 400 Gb/s over 500 m and back is 250 kB, twice the credit limit that is guessed.
    local axes=(--link NDR --vary "cable=10m,100m,500m" --vary "vls=1,4,8")
    run 0 sweep "${axes[@]}" --plot=lanes.svg
    has lanes.svg "90% range"
    [[ $(grep -o "rgb([^)]*)' fill-opacity" lanes.svg | sort -u | wc -l) == 3 ]]
    has lanes.svg "full rate is possible: cable 500 m, vls 1, and 2 more"
    run 0 sweep "${axes[@]}" --plot
    has out "full rate is possible"
    run 0 sweep "${axes[@]}" --credit-limit 2048 --plot
    lacks out "full rate is possible"
}

test_the_settings_of_a_node_can_be_varied() {
    run 0 sweep --vary server=hgx-a100,gb10 --vary adapters=1,2 --qps 2 --json --plot=nodes.svg
    holds '[.points[].impossible] == [null, null, null, true]'
    holds '["gpu", "host", "pcie-links"] - [.assumed_changes[].setting] == []'
    has nodes.svg "Adapters in use"
    run 0 sweep --memory gpu --vary gpu=a100,h100 --vary placement=PXB,SYS --csv
    has err "assumed server changes with gpu"
    [[ $(grep -c 'SYS,.*,gpu-path,' out) == 2 ]]
    run 2 sweep --vary gpu=h100,h101
    has err "unknown gpu 'h101'"
}
