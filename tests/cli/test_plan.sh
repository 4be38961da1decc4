# shellcheck shell=bash
# plan: the least hardware, promises kept, and what stands in the way.

ONE_PORT=(--adapters 1 --ports 1 --pcie-links 1)

test_every_option_meets_the_target_through_predict() {
    local promised flags
    run 0 plan --target 150Gb/s --cable 300m --pcie gen4 --json
    holds '(.options | length) > 0 and all(.options[].settings; .cable == "300m"
        and .pcie == (if .adapters then "gen4x8" else "gen4x16" end))'
    jq -r '.options[] | select(.certainty == "sure")
        | "\(.goodput_bps) \(.settings | to_entries | map("--\(.key)=\(.value)") | join(" "))"' out >options
    while read -r promised flags; do
        # shellcheck disable=SC2086 # the flags are words
        run 0 predict $flags --json
        holds ".goodput_bps | (.value | near($promised; 1e-9)) and .low >= 150e9"
    done <options
}

test_no_more_is_offered_than_the_target_needs() {
    run 0 plan --target 80Gb/s --json
    holds '.options[0].settings.link | IN("2xHDR", "100GbE")'
    holds 'all(.options[].settings; if .ports or .adapters
        then (.ports // .adapters) == "2" and .link == "50GbE" else .link | IN("4xEDR", "2xHDR", "100GbE") end)'
    holds 'all(.options[]; .buffer_is_guess == false and (.settings | has("vls") | not))'
}

test_a_guessed_buffer_is_owned_up_to() {
    # 200 Gb/s for the 3 us of 300 m there and back is 75,000 bytes on each lane.
    run 0 plan --target 150Gb/s --cable 300m --link HDR --json
    holds '.options[0] | .buffer_is_guess and .buffer_to_ask_bytes >= 75000 * (.settings.vls // 2 | tonumber)'
    run 0 plan --target 150Gb/s --cable 300m --link HDR
    has out "Ask the vendor for at least"
    run 0 plan --target 150Gb/s --cable 300m --link HDR --buffer 1MiB --json
    holds '.options[0].buffer_is_guess == false'
}

test_distance_brings_extenders_or_headroom() {
    run 0 plan --target 70Gb/s --cable 10km --link EDR --json
    holds 'all(.options[]; .settings.switch == "metrox-3" and .parallel_links == 1)'
    run 0 plan --target 70Gb/s --cable 10km --link 100GbE --buffer 4MiB --json
    holds '.options[0].settings | has("pfc-headroom")'
}

test_an_unmet_target_names_its_obstacle() {
    # gen3 x16 carries 126 Gb/s.
    run 3 plan --target 150Gb/s --pcie gen3 "${ONE_PORT[@]}" --json
    holds '.options == [] and .nearest.bottleneck == "pcie" and .ways_out[0].without == "pcie" and .is_met == false'
    run 3 plan --target 150Gb/s --pcie gen3 "${ONE_PORT[@]}"
    has out "Without --pcie gen3, the target can be met"
    run 3 plan --target 20Tb/s
}

test_the_users_own_parts_are_searched() {
    printf '[hca thrifty]\nlike = connectx-2\nlink = FDR10\npcie = gen3x8\n' >parts.ini
    run 0 plan --target 31Gb/s --link FDR10 --catalogue parts.ini --json
    holds '.options[0].settings.hca == "thrifty"'
}

test_bad_usage_is_refused() {
    run 2 plan --link EDR
    has err "needs a --target"
    run 2 plan --target 100
    run 2 plan --target 10Gb/s --hca connectx-3 --link NDR
    has err "faster than connectx-3"
}

test_a_latency_target_is_met_at_the_high_end() {
    run 0 plan --target 5us --json
    holds 'all(.options[]; .settings.benchmark == "ib_write_lat" and (.range.latency_s.high <= 5e-6) == (.certainty == "sure"))'
    # Light alone needs 10 us for 2 km.
    run 3 plan --target 5us --cable 2km --json
    holds '.ways_out[0].without == "cable"'
}

test_roce_must_stay_lossless_with_the_stated_buffer() {
    # 100 Gb/s over 40 km and back is 5 MB in flight.
    run 3 plan --target 80Gb/s --cable 40km --roce v2 --buffer 512KiB --json
    holds '(.obstacle | contains("lose packets")) and .ways_out[0].without == "buffer"'
    run 0 plan --target 80Gb/s --cable 40km --roce v2 --buffer 16MiB
}

test_a_message_rate_is_planned_with_small_messages() {
    run 0 plan --target 1Mpps --json
    holds 'all(.options[]; .settings.size == "8" and (.range.message_rate_hz.low >= 1e6) == (.certainty == "sure"))'
}

test_cheaper_hardware_that_is_likely_to_do_is_shown_as_such() {
    # Headers leave 4096 of 4126 bytes: 99.3 of 100 Gb/s, and 397 of 400.
    run 0 plan --target 95Gb/s --json
    holds '.is_met and .options[0].certainty == "sure"'
    holds '[.options[] | select(.certainty == "likely").settings.link] | sort == ["100GbE", "2xHDR"]'
    holds 'all(.options[] | select(.certainty == "likely");
        .goodput_bps >= 95e9 and .range.goodput_bps.low < 95e9 and .chance >= 0.5 and .chance < 0.95)'
    run 0 plan --target 370Gb/s "${ONE_PORT[@]}"
    has out "but not sure to: 2. 4xNDR, connectx-7"
    has out "its chance of meeting the target is about"
    run 3 plan --target 370Gb/s --link NDR "${ONE_PORT[@]}" --json
    holds '.is_met == false and [.options[].certainty] == ["likely"]'
}

test_parts_that_are_sold_are_preferred() {
    run 0 plan --target 20Gb/s --json
    holds 'all(.options[]; .is_sold and (.settings.hca | test("^connectx-[678]")))'
    holds 'any(.options[]; .settings.link | test("[SDQFE]DR")) | not'
    run 0 plan --target 20Gb/s --hca connectx-3
    has out "Not all of this hardware is sold today"
}

test_no_stated_part_is_asked_for_more_than_it_has() {
    # The Xeon E5 has gen3, of which 16 lanes carry 126 Gb/s. Quantum stops at HDR.
    for host in --host --peer-host; do
        run 3 plan --target 180Gb/s "$host" xeon-e5 "${ONE_PORT[@]}" --json
        holds '.options == [] and .nearest.settings.pcie == "gen3x16"'
    done
    run 0 plan --target 80Gb/s --host xeon-e5 --json
    holds 'all(.options[].settings; .pcie == (if .adapters then "gen3x8" else "gen3x16" end))'
    run 3 plan --target 300Gb/s --switch quantum "${ONE_PORT[@]}" --json
    holds '.options == [] and .nearest.settings.link == "4xHDR" and .ways_out[0].without == "switch"'
}

test_only_extenders_that_are_sold_are_offered() {
    # MetroX-3 carries EDR for 40 km, so 350 Gb/s takes four links.
    run 0 plan --target 350Gb/s --cable 30km --vls 2 --json
    holds 'all(.options[]; .settings.link == "4xEDR" and .parallel_links == 4)'
    holds '.options[0].goodput_bps | . > 350e9 and . < 400e9'
    run 0 plan --target 350Gb/s --cable 30km --vls 2
    has out "4 links of 4xEDR"
    has out "several queue pairs"
    run 3 plan --target 350Gb/s --cable 30km --link NDR --json
    holds '.options == [] and .nearest.settings.switch == null and .nearest.cable.type == null'
    run 3 plan --target 50Gb/s --cable 60km --link EDR
    has out "No cable or optic is known to be sold for 60 km of EDR"
    lacks out metrox
    run 0 plan --target 150Gb/s --cable 10km --switch extender --json
    holds 'all(.options[]; .settings.link == "4xEDR" and .parallel_links == 2)'
    run 2 plan --target 50Gb/s --cable 60km --switch metrox-3
    has err "no such range extenders are sold for 60 km"
}

test_long_optics_are_offered_with_the_buffer_to_ask_for() {
    # 400 Gb/s for the 20 us of 2 km there and back is 1 MB, or 15,625 credits.
    run 3 plan --target 330Gb/s --cable 2km --link NDR --json
    holds '.options[0] | .certainty == "conditional" and .cable.type == "fr-2km-twin"
        and .settings.switches == "2" and (.settings."credit-limit" | tonumber) >= 15625
        and .buffer_to_ask_bytes >= 1e6 and .buffer_to_ask_bytes < 2e6'
}

test_the_buffer_to_ask_for_names_the_long_cable_in_either_direction() {
    for benchmark in ib_read_bw ib_write_bw; do
        run 0 plan --target 90Gb/s --cable 50m --benchmark "$benchmark"
        has out "at both ends of the 50 m cable"
        lacks out "of the 3 m cable"
    done
}

test_advice_on_lanes_warns_of_the_outage() {
    run 0 plan --target 80Gb/s --cable 500m --link EDR
    has out "Set 'max_op_vls"
    for words in /etc/opensm/opensm.conf /etc/rdma/opensm.conf "lose their links" OperVLs; do
        has out "$words"
    done
}

# One queue pair reads at most 330 Gb/s on ConnectX-7, so the target needs a second.
test_reads_past_one_queue_pairs_limit_get_more_queue_pairs() {
    run 0 plan --target 340Gb/s --benchmark ib_read_bw --link NDR --json
    holds '.options[0].settings.qps | (.value? // .) | tonumber >= 2'
}

test_no_option_is_sure_that_needs_more_than_half_of_a_guessed_buffer() {
    # 200 Gb/s for the 100 us of 10 km there and back is 2.5 MB, and RoCE needs that twice. The
    # switch's buffer is guessed to be 512 KiB.
    run 3 plan --target 180Gb/s --cable 10km --switch spectrum --json
    holds 'all(.options[]; .certainty == "conditional")'
    holds 'any(.options[]; .settings.link == "200GbE" and .buffer_to_ask_bytes >= 5e6 and (.choices | has("buffer")))'
    run 0 plan --target 180Gb/s --cable 10km --json
    holds '[.options[] | select(.settings.link == "2xNDR").certainty] == ["conditional"]'
    # 600 m needs 2 x 150 kB, which is more than half of the guess; 300 m needs 2 x 75 kB.
    run 3 plan --target 180Gb/s --cable 600m --link 200GbE --switch spectrum --json
    holds '[.options[].certainty] == ["conditional"] and (.obstacle | contains("enough buffer"))'
    run 0 plan --target 180Gb/s --cable 300m --link 200GbE
    # 100 Gb/s over 200 m is 25 kB a lane. Eight lanes have 32 KiB each of the guessed 256 KiB.
    run 3 plan --target 90Gb/s --link EDR --switch switch-ib --vls 8 --cable 2m,200m,2m "${ONE_PORT[@]}" --json
    holds '[.options[].certainty] == ["conditional"] and .options[0].buffer_to_ask_bytes >= 8 * 25000'
}

test_a_stated_switch_buffer_must_keep_roce_lossless() {
    run 3 plan --target 180Gb/s --cable 10km --link 200GbE --switch-buffer 1MiB --json
    holds '.options == [] and (.obstacle | contains("lose packets"))'
}

test_a_second_port_is_weighed_against_a_second_card() {
    # gen4 x16 carries 252 Gb/s, so two HDR ports of one card cannot give 300.
    run 0 plan --target 300Gb/s --link HDR --host epyc-rome --json
    holds '.options[0].settings | .adapters == "2" and .ports == null'
    holds 'all(.options[].settings; .ports == null or ."pcie-links" == "2")'
    run 0 plan --target 300Gb/s --link HDR --host epyc-rome
    has out "A second port in place of the second card would gain little"
    # It does carry two ports of 100 Gb/s.
    run 0 plan --target 170Gb/s --link 100GbE --host epyc-rome --json
    holds '.options[0].settings | .ports == "2" and .adapters == null and .qps == "2"'
    # gen3 x16 carries 126 Gb/s, so one HDR port needs two of them.
    run 0 plan --target 150Gb/s --link HDR --pcie gen3 --json
    holds '[.options[].settings | [."pcie-links", .adapters]] == [["2", null], [null, "2"]]'
}

test_a_server_keeps_its_own_parts() {
    # Seven NDR ports are 2.8 Tb/s before headers.
    run 0 plan --target 2800Gb/s --server hgx-h100 --memory gpu --json
    holds '.options[].settings | .adapters == "8" and .hca == "connectx-7" and .pcie == "gen5x16"'
    run 3 plan --target 3300Gb/s --server hgx-h100 --json
    holds '.options == [] and .nearest.settings.adapters == "8" and .ways_out[0].without == "server"'
    run 0 plan --target 170Gb/s --server gb10 --json
    holds '.options[].settings | .link == "200GbE" and .pcie == "gen5x4" and .qps == "2"'
}

test_a_message_rate_beyond_one_core_gets_processes() {
    run 0 plan --target 50Mpps --json
    holds '.options[0].settings | (.processes | tonumber) > 1 and .adapters == null'
}

test_variants_and_unmeasured_adapters_are_offered_only_by_name() {
    for target in 90Gb/s 180Gb/s 350Gb/s 700Gb/s; do
        run 0 plan --target "$target" --json
        holds '.options[].settings | (.hca | test("^connectx-(6|6-lx|7|8)$")) and .link != "800GbE"'
    done
    run 0 plan --target 150Gb/s --hca thor-2
}
