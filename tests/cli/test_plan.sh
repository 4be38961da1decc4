# shellcheck shell=bash
# plan: the least hardware, promises kept, and what stands in the way.

test_every_option_meets_the_target_through_predict() {
    local promised flags
    run 0 plan --target 150Gb/s --cable 300m --pcie gen4 --json
    holds '(.options | length) > 0 and all(.options[].settings; .pcie == "gen4x16" and .cable == "300m")'
    jq -r '.options[]
        | "\(.goodput_bps) \(.settings | to_entries | map("--\(.key)=\(.value)") | join(" "))"' out >options
    while read -r promised flags; do
        # shellcheck disable=SC2086 # the flags are words
        run 0 predict $flags --json
        holds ".goodput_bps | (.value | near($promised; 1e-9)) and .low >= 150e9"
    done <options
}

test_no_more_is_offered_than_the_target_needs() {
    run 0 plan --target 80Gb/s --json
    holds '.options[0].settings.link | IN("4xEDR", "100GbE")'
    holds 'all(.options[].settings.link; IN("4xEDR", "2xHDR", "100GbE"))'
    holds 'all(.options[]; .buffer_is_guess == false and (.settings | has("vls") | not))'
}

test_a_guessed_buffer_is_owned_up_to() {
    # 200 Gb/s for the 3 us of 300 m there and back is 75,000 bytes on each lane.
    run 0 plan --target 150Gb/s --cable 300m --link HDR --json
    holds '.options[0] | .buffer_is_guess and .buffer_to_ask_bytes >= 75000 * (.settings.vls | tonumber)'
    run 0 plan --target 150Gb/s --cable 300m --link HDR
    has out "Ask the vendor for at least"
    run 0 plan --target 150Gb/s --cable 300m --link HDR --buffer 1MiB --json
    holds '.options[0].buffer_is_guess == false'
}

test_distance_brings_extenders_or_headroom() {
    run 0 plan --target 70Gb/s --cable 10km --link EDR --json
    holds 'all(.options[]; .settings.switch == "extender")'
    run 0 plan --target 70Gb/s --cable 10km --link 100GbE --json
    holds '.options[0].settings | has("pfc-headroom")'
}

test_an_unmet_target_names_its_obstacle() {
    # gen3 x16 carries 126 Gb/s.
    run 3 plan --target 150Gb/s --pcie gen3 --json
    holds '.options == [] and .nearest.bottleneck == "pcie" and .ways_out[0].without == "pcie"'
    run 3 plan --target 150Gb/s --pcie gen3
    has out "Without --pcie gen3, the target can be met"
    run 3 plan --target 2000Gb/s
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
    holds 'all(.options[]; .settings.benchmark == "ib_write_lat" and .range.latency_s.high <= 5e-6)'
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
    holds 'all(.options[]; .settings.size == "8" and .range.message_rate_hz.low >= 1e6)'
}
