# shellcheck shell=bash
# explain: verdicts, what may be questioned, and promises kept.

EDR=(--hca connectx-5 --link EDR --pcie gen3x16 --mtu 4096)

test_a_figure_near_the_wire_ceiling_is_as_expected() {
    run 0 explain "${EDR[@]}" --measured 97Gb/s --check --json
    holds '.verdict == "as-expected" and .causes == [] and .bottleneck == "link"'
    holds '.ladder[0].goodput_bps == 100e9 and .ladder[-1].goodput_bps == .goodput_bps.value'
}

test_a_narrow_slot_is_offered_with_its_check() {
    # gen3 x4 carries 31.4 Gb/s, of which 256-byte writes leave 28.7 at most.
    run 3 explain "${EDR[@]}" --measured 28Gb/s --check --json
    holds '.verdict == "explained" and .causes[0].setting == "pcie" and .causes[0].value == "gen3x4"'
    holds '.causes[0].check | contains("lspci") and contains("Speed 8GT/s, Width x4")'
    run 0 explain "${EDR[@]}" --measured 28Gb/s
    [[ $(head -n 1 out) == "Verdict: explained" ]] || fail "the verdict does not lead"
    has out "Has the PCIe slot trained at gen3x4, not gen3x16?"
}

test_an_inventory_is_never_contradicted() {
    printf '[inventory]\nlink = EDR\npcie = gen3x16\n' >near.ini
    run 0 explain --scenario near.ini --measured 28Gb/s --json
    holds 'all(.causes[]; .setting != "pcie" and .setting != "link")'
    holds '.causes[0].setting == "peer-pcie"'
    echo 'peer-pcie = gen3x16' >>near.ini
    run 0 explain --scenario near.ini --measured 28Gb/s --json
    holds 'all(.causes[]; .setting | contains("pcie") | not)'
}

test_no_free_number_is_tuned_to_fit() {
    run 3 explain "${EDR[@]}" --measured 0.7Gb/s --check --json
    holds '.verdict == "unexplained" and .causes == []'
    run 0 explain "${EDR[@]}" --measured 0.7Gb/s
    for check in NUMA GPU ACS "Error counters"; do has out "$check"; done
}

test_impossible_figures_get_their_likely_slip() {
    run 3 explain "${EDR[@]}" --measured 97GB/s --check --json
    holds '.verdict == "impossible" and (.next_checks[0] | contains("bits taken for bytes"))'
    run 0 explain "${EDR[@]}" --measured 185Gb/s
    has out "Were both directions summed"
    run 0 explain "${EDR[@]}" --measured 185Gb/s --bidirectional --check
    # Light needs 5 us for 1 km of fibre.
    run 0 explain "${EDR[@]}" --benchmark ib_write_lat --cable 1km --measured 2us --json
    holds '.verdict == "impossible"'
}

test_an_assumption_makes_nothing_impossible() {
    # The wire ceiling is 92.56 Gb/s at MTU 1024 and 98.01 at 4096.
    run 0 explain --link 100GbE --measured 97.5Gb/s --check
    run 3 explain --link 100GbE --mtu 1024 --measured 97.5Gb/s --check
    run 0 explain --measured 390Gb/s
    lacks out "Verdict: impossible"
    has out "only holds if it is 4xNDR, the slowest that can carry the figure"
    run 2 explain --measured 390Gb/s --check
    has err "needs to know the link"
}

test_a_good_run_narrows_the_range_of_a_bad_one() {
    run 0 explain --link EDR --cable 100m --switches 2 --measured 96Gb/s --measured 53Gb/s --json
    holds '[.runs[].verdict] == ["as-expected", "explained"] and .measured.goodput_bps == 53e9'
}

test_a_sweep_is_judged_at_its_largest_size_or_the_one_asked_for() {
    printf 'benchmark,size,measured\nib_write_bw,65536,9 Gb/s\nib_write_bw,1048576,97 Gb/s\n' >sweep.csv
    run 0 explain "${EDR[@]}" sweep.csv --check
    has out "64 KiB is slower than its range"
    run 3 explain "${EDR[@]}" sweep.csv --check --size 64KiB
}

test_every_fix_replays_through_predict() {
    local set_up=(--link QDR --cable 200m --switches 2 --benchmark ib_read_bw) promised flags
    run 0 explain "${set_up[@]}" --json
    holds '(.fixes | length) > 5 and all(.fixes[]; .settings == {(.setting): .value})'
    jq -r '(.fixes + .combined_fixes)[]
        | "\(.goodput_bps) \(.settings | to_entries | map("--\(.key)=\(.value)") | join(" "))"' out >fixes
    while read -r promised flags; do
        # shellcheck disable=SC2086 # the flags are words
        run 0 predict "${set_up[@]}" $flags --json
        holds ".goodput_bps.value | near($promised; 1e-9)"
    done <fixes
}

test_no_unexplained_published_run_is_as_expected() {
    awk -F, 'NR == 1 || $2 == "unexplained"' "$ROOT/data/published.csv" >slow.csv
    run 3 explain slow.csv --check --json
    holds '(.runs | length) >= 4 and all(.runs[]; .verdict | IN("explained", "unexplained"))'
    holds 'all(.runs[].causes[]; (.question | endswith("?")) and (.check | startswith("Run ")))'
}

test_bad_usage_is_refused() {
    run 2 explain --link EDR --measured 97
    has err "with its unit"
    run 2 explain --link EDR --check
    has err "needs a measurement"
    run 0 explain --link DDR --measured 1342MB/s
    has err "write MiB/s"
}

test_the_verdict_speaks_in_the_unit_of_the_paste() {
    printf '#bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n65536 5000 51.20 51.12 0.097504\n' >bits.txt
    run 0 explain bits.txt --benchmark ib_write_bw --link EDR
    has out "51.1 Gb/s is"
}

# write_bw GBPS [LINK_TYPE]: perftest's output for 1,000,000-byte messages.
write_bw() {
    printf 'RDMA_Write BW Test\nMtu : 4096[B]\nLink type : %s\n' "${2:-IB}"
    echo '#bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]'
    printf '1000000 5000 %d.00 %d.00 0.%06d\n-----\n' "$1" "$1" $((125 * $1))
}

test_a_bad_repeat_is_not_hidden_by_good_ones() {
    { write_bw 98 && write_bw 28 && write_bw 97; } >three.txt
    run 3 explain three.txt --link EDR --check --json
    holds '.measured.goodput_bps == 28e9 and [.runs[].verdict] == ["as-expected", "explained"]'
}

test_a_rate_without_a_name_still_bounds_the_link() {
    printf "CA 'mlx5_0'\nCA type: MT4119\nPort 1:\nState: Active\nRate: 40\nLink layer: InfiniBand\n" >ibstat.txt
    run 3 explain ibstat.txt --measured 95Gb/s --check --json
    holds '.verdict == "impossible"'
    run 0 explain ibstat.txt --measured 31Gb/s --check # QDR
    run 0 explain ibstat.txt --measured 37Gb/s --check # FDR10
    write_bw 95 >run.txt
    run 3 explain ibstat.txt run.txt --check
}

test_two_like_inventories_clear_both_slots() {
    printf '3b:00.0 Infiniband controller: Mellanox Technologies MT27800 Family [ConnectX-5]\nLnkSta: Speed 8GT/s, Width x16\n' >lspci.txt
    run 0 explain lspci.txt --peer-inventory lspci.txt --measured 28Gb/s --json
    holds 'all(.causes[]; .setting | contains("pcie") | not)'
    run 0 import lspci.txt --peer-inventory lspci.txt --scenario-output both.ini
    run 0 predict --scenario both.ini --pcie gen4x16 --json # a flag still moves both ends
    holds '[.trained[]] == ["gen4x16", "gen4x16"]'
}

test_a_run_over_ethernet_is_not_judged_as_infiniband() {
    write_bw 96 Ethernet >roce.txt
    run 0 explain roce.txt --hca connectx-5 --check --json
    holds '.settings.link.value == "100GbE"'
}

test_an_hdr_card_in_an_older_server_is_suspected() {
    run 0 explain --link HDR --measured 104Gb/s --json
    holds 'any(.causes[]; .setting == "pcie" and .value == "gen3x16")'
}

test_no_slack_reaches_past_the_line_rate() {
    run 3 explain --link EDR --measured 101Gb/s --check
}

test_perftests_own_megabytes_are_binary_wherever_they_are_copied() {
    printf 'benchmark,link,measured\nib_write_bw,EDR,11000 MB/sec\nosu_bw,EDR,11000 MB/sec\n' >copied.csv
    run 0 import copied.csv --json
    holds '(.measurements[0].goodput_bps | near(11000 * 8 * 1048576; 1e-9)) and .measurements[1].goodput_bps == 88e9'
    run 0 explain --link EDR --measured '11000 MB/sec' --json
    holds '.measured.goodput_bps | near(11000 * 8 * 1048576; 1e-9)'
    run 0 explain --link EDR --measured 11000MB/s --json
    holds '.measured.goodput_bps == 88e9 and (.warnings[0] | contains("write MiB/s"))'
}
