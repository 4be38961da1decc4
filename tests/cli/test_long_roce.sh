# shellcheck shell=bash
# RoCE over distance: headroom, the cost of loss, its diagnosis, plans, and InfiniBand beside it.
# A metre of fibre holds 125 bytes there and back at 100 Gb/s.

test_the_headroom_to_set_follows_the_makers_rule() {
    # Spectrum-3 reserves 33,200 bytes and 2.3 round trips. ConnectX reserves
    # (301 + 2.16 x 2000) x 100 + 2.72 x 1024.
    run 0 explain --link 100GbE --cable 2km --switch spectrum-3 --json
    holds '.cable.headroom | (.needed_bytes | near(250000; 0.05)) and (.to_set_bytes | near(608200; 0.002))
        and (.sender.rule_bytes | near(464885; 0.003)) and (.receiver.is_guess | not)'
    holds 'any(.cable.notes[]; contains("--cable_len=2000"))'
    run 0 explain --link 100GbE --cable 2km
    has out "(a guess)"
}

test_a_switch_reaches_a_third_as_far_at_full_rate() {
    # 13.9 MB is 111 km of headroom. With alpha 1, a port gets half of what that leaves.
    run 0 explain --link 100GbE --cable 1km --switch spectrum-1 --switches 2 --json
    holds '.cable.headroom | (.longest_lossless_m | near(111000; 0.02)) and (.longest_full_rate_m | near(37000; 0.02))'
}

test_a_loss_costs_a_round_trip_unless_it_is_hidden() {
    # 10,000 packets take 885 us, and going back over 10 km takes 100 us more.
    run 0 explain --link 100GbE --cable 10km --json
    holds '.cable.loss_costs[] | select(.loss == 1e-4) | (.go_back_n_bps | near(92.6e9 * 885 / 985; 0.03))
        and .selective_bps > 91e9 and .more_qps_bps > 90e9'
    holds '.cable.slow_receiver | .dropped > 0 and .goodput_bps < .lossless_bps'
}

test_headroom_cures_overflow_and_not_a_lossy_cable() {
    run 0 explain --link 25GbE --cable 10km --peer-pcie gen3x2 --mtu 4096 --switch-buffer 32KiB --hca-buffer 32KiB --json
    holds '.bottleneck == "loss" and .cable.starved_of == "headroom" and (.cable.finding | startswith("Lost packets"))'
    holds '.fixes[] | select(.setting == "pfc-headroom").gain > 0.02'
    run 0 explain --link 25GbE --cable 10km --loss 1e-3 --json
    holds '.cable.starved_of == "loss" and ([.fixes[] | {(.setting): .gain}] | add
        | ."pfc-headroom" < 0.005 and .recovery > 0.2 and .qps > 0.2 and .loss > 0.2)'
}

test_a_slow_figure_without_headroom_leads_with_loss() {
    local counter
    run 0 explain --link 100GbE --cable 2km --pcie gen3x8 --measured 20Gb/s --json
    holds '.verdict == "explained" and (.summary | contains("PFC headroom")) and .causes[0].kind == "loss"'
    for counter in packet_seq_err out_of_sequence local_ack_timeout_err buf_discard; do
        holds ".causes[0].check | contains(\"$counter\")"
    done
    run 0 predict --link 100GbE --cable 2km --pcie gen3x8 --loss "$(jq -r '.causes[0].value' out)" --json
    holds '.goodput_bps.value | near(20e9; 0.05)'
}

test_an_overflow_is_a_fault_even_where_it_is_predicted() {
    local set_up=(--link 25GbE --cable 10km --peer-pcie gen3x2 --mtu 4096 --switch-buffer 32KiB --hca-buffer 32KiB) pfc
    for pfc in yes no; do
        run 0 predict "${set_up[@]}" --pfc "$pfc" --json
        run 3 explain "${set_up[@]}" --pfc "$pfc" --measured "$(jq '.goodput_bps.value | floor' out)b/s" --check --json
        holds '.verdict == "explained" and .causes[0].kind == "loss" and (.summary | contains("free cure"))'
    done
}

test_loss_gives_way_to_a_cause_that_fits_exactly() {
    # 25GbE carries 25 x 1024 / 1106 Gb/s, and SDR 8 x 4096 / 4124.
    run 0 explain --link 100GbE --cable 2km --mtu 1024 --measured 23.1Gb/s --json
    holds '.causes[0].kind == "link-rate" and any(.causes[]; .kind == "loss")'
    run 0 explain --link EDR --measured 7.9Gb/s --json
    holds '.causes != [] and all(.causes[]; .kind != "loss")'
}

test_loss_is_only_mentioned_where_nothing_points_to_it() {
    run 0 explain --link EDR --pcie gen3x16 --measured 68Gb/s --json
    holds 'all(.causes[]; .kind != "loss") and any(.next_checks[]; contains("--loss"))'
}

test_a_plan_takes_the_least_switch_that_holds_the_cable() {
    # Spectrum-3's 61 MB hold its rule's 2.3 round trips and two more, up to 28 km at 400 Gb/s.
    run 0 plan --target 350Gb/s --cable 10km --link 400GbE --json
    holds '[.options[].settings.switch] | unique == ["spectrum-3"]'
    holds '[.options[].settings] | length == (unique | length)'
    run 0 plan --target 350Gb/s --cable 40km --link 400GbE --json
    holds '.options[0] | .settings.switch == "tomahawk-4" and .warnings == []'
    run 0 plan --target 90Gb/s --cable 10km --switch spectrum-1 --json
    holds '.options[0].settings | .switches == "2" and has("pfc-headroom") and .buffer == null'
}

test_a_plan_sets_no_headroom_that_the_switch_refuses() {
    # 200 km needs 25 MB of headroom, and the first Spectrum has 14.
    run 3 plan --target 50Gb/s --cable 200km --link 100GbE --switch spectrum-1 --switches 2 --json
    holds '.options == [] and (.nearest.choices | has("pfc-headroom") | not) and (.obstacle | contains("lose packets"))'
}

test_the_fabrics_stand_side_by_side() {
    local promised flags
    run 0 plan --cable 10km --link 100GbE --json
    holds '[.sides[] | [.fabric, .settings.link, .settings.switch]]
        == [["infiniband", "4xEDR", "metrox-3"], ["roce", "100GbE", "spectrum-3"]]'
    holds 'all(.sides[]; .goodput_bps > 95e9 and .warnings == [] and .cable.sold)'
    jq -r '.sides[] | "\(.goodput_bps) \(.settings | to_entries | map("--\(.key)=\(.value)") | join(" "))"' out >sides
    while read -r promised flags; do
        # shellcheck disable=SC2086 # the flags are words
        run 0 predict $flags --json
        holds ".goodput_bps.value | near($promised; 1e-9)"
    done <sides
    run 0 plan --cable 800m --link HDR --json
    holds 'all(.sides[]; .settings.pcie == "gen4x16")' # gen3 x16 carries 126 Gb/s, and HDR 200
    run 0 plan --cable 2km
    has out "InfiniBand, if confirmed"
    has out "With selective repeat"
    run 0 plan --cable 2km --hca e810
    has out "InfiniBand is left out"
    run 2 plan --cable 2km --benchmark ib_write_lat
    has err "give a --target"
    run 2 plan --cable 2km --benchmark all_reduce_perf
    has err "a collective uses many"
    run 0 plan --cable 2km --link 100GbE --pfc no --json
    holds '.sides[1] | .fabric == "roce" and (.is_conditional | not) and .choices.buffer == null'
}

test_a_sweep_of_loss_has_a_logarithmic_axis_that_holds_zero() {
    run 0 sweep --link 25GbE --vary loss=0,1e-5,1e-3,0.5 --plot=loss.svg --keep kept
    has kept/sweep.gp "set logscale x"
    has kept/sweep.gp '"0" 1e-06, "1e-5" 1e-05'
    has loss.svg ">impossible<"
}

test_random_losses_are_met_before_the_run_ends() {
    # As with even losses, 1e-4 over 10 km leaves 1 / 1.12 of 92.5 Gb/s.
    run 0 predict --link 100GbE --cable 10km --loss 1e-4 --loss-spacing random --json
    holds '.goodput_bps.value | near(82.6e9; 0.04)'
}

test_dcqcn_is_named_when_it_holds_the_rate_below_the_path() {
    local path=(--link 100GbE --cable 10km --peer-pcie gen3x8 --pfc-headroom 2841KiB)
    run 0 predict "${path[@]}" --congestion-control dcqcn --json
    holds '(.reason | contains("DCQCN")) and .goodput_bps.high > 50e9'
    # The first deep cut leaves a tenth of the slot's rate or less, and does not last.
    run 0 predict "${path[@]}" --congestion-control dcqcn --cable 11km --json
    holds '.goodput_bps.value > 11e9'
    run 0 predict "${path[@]}" --json
    holds '.reason | contains("DCQCN") | not'
}

test_flows_refuse_repeats_on_a_shared_link() {
    local lossy=(star:hosts=3 --link 100GbE --loss 1e-3 --method flows)
    run 2 fabric "${lossy[@]}" --pattern incast
    has err '--method packets'
    run 0 fabric "${lossy[@]}" --pattern incast --recovery selective
    run 0 fabric "${lossy[@]}" --pattern ring
}
