# shellcheck shell=bash
# plan --nodes and the purchase report: counts, promises, prices and refusals.

write_prices() {
    printf '%s\n' '[switch quantum-2]' 'price = 20000' '[hca connectx-7]' 'price = 1000' "$@" >prices.ini
}

test_a_plan_has_the_superpod_counts_and_names_the_assumed_gpu() {
    run 0 plan --nodes 256 --adapters 8 --link NDR --json
    holds '.options[0].fabric | [.leaves, .spines, .cores, .host_cables, .switch_cables, .oversubscription]
        == [64, 32, 0, 2048, 2048, 1]'
    holds '[.options[].fabric | .oversubscription | ceil] == [1, 2, 3]'
    # With a third of the uplinks, all-to-all cannot keep half its rate.
    holds '[.options[].collectives.alltoall_perf.goodput_bps.value] | .[2] < 0.5 * .[0]'
    holds 'all(.options[]; .cost == null) and .is_met'
    run 0 plan --nodes 256 --adapters 8 --link NDR --oversubscription 1
    has out "8 h100 GPUs (assumed"
    has out "2,048 leaf to spine, 30 m: multimode optics"
    lacks out "2. 4xNDR"
    run 0 plan --nodes 4 --gpu l40s
    has err "no link is named"
}

test_every_option_is_what_predict_and_fabric_make_of_it() {
    local promised switches cables recipe link model flags
    run 0 plan --nodes 20 --json
    holds '[.options[].settings.link] | unique == ["400GbE", "4xNDR"]'
    jq -r '.options[] | .fabric as $f | [.goodput_bps, $f.leaves + $f.spines + $f.cores,
        $f.host_cables + $f.switch_cables, $f.recipe, .settings.link, $f.switch,
        (.settings | to_entries[] | "--\(.key)=\(.value)")] | join(" ")' out >options
    while read -r promised switches cables recipe link model flags; do
        # shellcheck disable=SC2086 # the flags are words
        run 0 predict $flags --json
        holds ".goodput_bps.value | near($promised; 1e-9)"
        run 0 fabric "$recipe" --link "$link" --switch "$model" --pattern pair
        has out "$switches switches, 160 adapters, $cables links"
    done <options
}

test_switches_are_sold_ones_and_another_appears_if_it_saves_a_level() {
    run 0 plan --nodes 512 --link NDR --oversubscription 1 --json
    holds '[.options[].fabric | [.switch, .levels]] == [["quantum-2", 3], ["quantum-3", 2]]'
    run 0 plan --nodes 4 --link EDR --json
    holds '[.options[].fabric.switch] == ["quantum"]'
    run 0 plan --nodes 4 --switch switch-ib
    has out "switch-ib is no longer sold"
    lacks out RoCE
    run 0 plan --nodes 4 --link 800GbE --json
    holds '.options[0].is_sold == false' # ConnectX-9
}

test_lengths_are_given_by_tier_and_choose_the_optics() {
    local tiers='[.options[0].bill[2:][] | [.length_m, .part]]'
    run 0 plan --nodes 32 --link NDR --oversubscription 1 --cable 2m,80m --json
    holds "$tiers"' == [[2, "passive-2m"], [80, "dr-100m"]]'
    holds '.options[0].settings.cable == "2m,80m,80m,2m"'
    run 0 plan --nodes 32 --link NDR --oversubscription 1 --cable 300m --json
    holds "$tiers"' == [[20, "sr-50m"], [300, "dr-500m-twin"]]'
    # Those optics fit only switches.
    run 3 plan --nodes 4 --link NDR --cable 300m --target 1GB/s
    has out "a cable is not sold"
    run 2 plan --nodes 32 --cable 1m,2m,3m,4m
    has err "up to three lengths"
}

test_a_cost_is_whole_or_names_the_missing_prices() {
    write_prices
    run 0 plan --nodes 32 --link NDR --oversubscription 1 --catalogue prices.ini
    has out "Cost unknown, with no price for [cable sr-50m] Flags"
    run 0 plan --nodes 32 --link NDR --oversubscription 1 --catalogue prices.ini --json
    holds '.options[0].cost == null'
    write_prices '[cable sr-50m]' 'price = 500.25'
    # 12 × 20,000 + 256 × 1,000 + 512 × 500.25
    run 0 plan --nodes 32 --link NDR --oversubscription 1 --catalogue prices.ini
    has out "Cost 752,128 Flags"
}

test_a_target_keeps_what_meets_it_and_puts_the_least_first() {
    run 0 plan --nodes 32 --target 80GB/s --json
    holds '.options[0].settings.link | IN("2xNDR", "200GbE")'
    holds 'all(.options[]; .goodput_bps >= 640e9 and (.certainty == "sure") == (.range.goodput_bps.low >= 640e9))'
    holds '[.options[].settings.gpu // "h100"] | unique == ["h100"]'
    # Eight ports of 200 Gb/s carry 200 GB/s, and eight of 400 Gb/s carry 400.
    "$GOODPUT" plan --nodes 32 --target 205GB/s --algorithm ring --json >out || (($? == 3)) # sure or likely
    holds '[.options[].settings.link] | unique == ["400GbE", "4xNDR"]'
    run 3 plan --nodes 32 --target 410GB/s --algorithm ring --json
    holds '.options == [] and .is_met == false and .nearest.certainty == "short"'
    run 0 plan --nodes 4 --link NDR --benchmark all_gather_perf --target 1s --json
    holds '.options[0] | (.collectives | length) == 3 and .latency_s == .collectives.all_gather_perf.latency_s.value'
}

test_what_cannot_be_sized_is_refused() {
    run 2 plan --nodes 1
    has err "one node needs no fabric"
    run 2 plan --nodes 8 --benchmark ib_write_bw
    has err "planned for a collective"
    run 2 plan --nodes 8 --target 5Mpps
    has err "a bus bandwidth or a time"
    run 2 plan --nodes 9000 --switch quantum
    has err "do not fit in three levels of 40-port switches"
    run 2 report --link NDR --target 5GB/s --output report.html
    has err "give --nodes"
}

test_a_purchase_report_draws_the_options_that_plan_gives() {
    write_prices '[cable mine]' 'description = <b>fibre</b>' 'typical-for = NDR' 'reach = 30m' 'price = 500'
    local flags=(--nodes 16 --link NDR --oversubscription 1 --catalogue prices.ini)
    run 0 plan "${flags[@]}" --json
    jq .options out >planned
    run 0 report "${flags[@]}" --output report.html --keep kept --json
    jq .options out | cmp - planned
    # 6 × 20,000 + 128 × 1,000 + 256 × 500
    has report.html "376,000"
    has report.html "&lt;b&gt;fibre"
    has report.html "4 leaves"
    has report.html "Bus bandwidth (GB/s)"
    # Both curves pass through the plan's own figure.
    local name x
    for name in size:8589934592 nodes:16; do
        x=${name#*:}
        awk -v x="$x" -v y="$(jq '.[0].goodput_bps' planned)" \
            '/^[0-9]/ && NF == 4 && ($1 / x - 1)^2 < 1e-10 { found += ($2 / y - 1)^2 < 1e-11 && $3 < $2 }
            END { exit !found }' "kept/${name%:*}-all_reduce_perf.dat" || fail "the $name curve misses it"
    done
    run 0 report "${flags[@]}" --output report.pdf
    pdftotext report.pdf text
    has text "What to order"
}
