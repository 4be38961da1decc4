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
    printf "CA 'mlx5_0'\nCA type: MT4099\nPort 1:\nState: Active\nRate: 40\nLink layer: InfiniBand\n" >ibstat.txt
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

# The verdict, the losses, the cable's section and the fixes all say that credits are short.
leads_with_credits() {
    run 3 explain "$@" --check --json
    holds '.verdict == "explained" and (.summary | contains("credits") and contains("virtual lane"))'
    holds '(.causes[0].question | contains("starved of credits")) and .cable.starved_of == "credits"'
    holds '[.ladder[] | select(.binding).step] == ["credits"]'
    holds 'all(.notes[]; contains("None of these") | not)'
}

test_the_way_to_fewer_lanes_is_told_once() {
    run 0 explain --link QDR --cable 200m --vls 8 --measured 1.9GB/s --json
    holds '[.notes[] | select(contains("max_op_vls"))] | length == 1'
}

test_the_founding_figure_leads_with_credits_however_it_is_typed() {
    local words
    while read -ra words; do
        leads_with_credits --hca connectx-2 --link QDR --measured 1.9GB/s "${words[@]}"
        # One lane restores what was measured within a site.
        holds '.fixes[] | select(.setting == "vls") | .goodput_bps | near(3.39e9 * 8; 0.05)'
    done <<'END'
--cable 200m
--cable 200m --switches 3
--cable 200m --vls 8
--cable 200m --mtu 4096
--cable 200m --vls 1 --mtu 2048
--cable 5m,5m,200m,5m --vls 1 --switch infiniscale-iv
END
}

test_a_slow_figure_on_any_long_cable_leads_with_credits() {
    leads_with_credits --link FDR --cable 150m --measured 27Gb/s
    leads_with_credits --link EDR --cable 300m --vls 1 --measured 50Gb/s
    leads_with_credits --link EDR --cable 300m,300m,300m --measured 50Gb/s
    leads_with_credits --link HDR --cable 200m --measured 100Gb/s
    leads_with_credits --link NDR --cable 500m --measured 187Gb/s
    leads_with_credits --link NDR --cable 500m --measured 290Gb/s
    holds '.goodput_bps.value | near(290e9; 0.03)'
}

test_credits_are_not_blamed_for_what_they_cannot_do() {
    # Even one packet per round trip of under 1.5 us gives 4096 * 8 / 1.5 = 22 Gb/s.
    run 3 explain "${EDR[@]}" --cable 50m --measured 7.9Gb/s --check --json
    holds '.causes[0].setting | IN("link", "rate-limit", "pcie")'
    # It is as slow over a short cable.
    run 3 explain "${EDR[@]}" --measured 54Gb/s@3m --measured 54Gb/s@150m --check --json
    holds 'all(.runs[]; .verdict == "explained" and (.summary | contains("credits") | not))'
}

test_a_figure_at_full_rate_disproves_a_lack_of_credits() {
    local words
    while read -ra words; do
        run 0 explain "${words[@]}" --check --json
        holds '.bottleneck != "credits" and .cable.starved_of == "none"'
        holds '.goodput_bps.value / .measured.goodput_bps | near(1; 0.03)'
    done <<'END'
--link NDR --cable 500m --measured 385Gb/s
--link HDR --cable 2km --vls 4 --measured 195Gb/s
--link EDR --cable 3m,500m,500m,3m --measured 97Gb/s
--hca connectx-2 --link QDR --cable 5m,200m,5m --mtu 2048 --measured 3.39GB/s
END
    run 0 explain --link NDR --cable 500m --measured 385Gb/s
    lacks out "credits limit"
    lacks out "starved"
    run 0 explain --link EDR --cable 10km --measured 97Gb/s
    has out "Is there a range extender on the path"
}

test_a_slow_figure_on_a_long_ethernet_cable_points_to_its_headroom() {
    run 0 explain --link 100GbE --cable 2km --measured 30Gb/s --json
    holds 'any(.notes[]; contains("PFC headroom is too small"))'
    run 0 explain --link 100GbE --measured 30Gb/s --json
    holds 'all(.notes[]; contains("PFC") | not)'
}

test_a_guess_that_must_be_wrong_is_named() {
    # 1400 MiB/s was the known ceiling of a gen1 x8 slot.
    run 3 explain --link DDR --measured 1400MiB/s --check --json
    holds '.causes[0] | .setting == "pcie" and .value == "gen1x8"'
    holds '.summary | contains("only if an assumption is wrong")'
}

test_each_figure_can_have_its_own_cable() {
    local cables='[.runs[] | [.measured.goodput_bps / 8e9, .verdict]] | sort'
    local qdr=(--hca connectx-2 --link QDR)
    run 0 explain "${qdr[@]}" --measured 3.39GB/s@5m --measured '1.9 GB/s @ 5m,200m,5m' --json
    holds "$cables"' == [[1.9, "explained"], [3.39, "as-expected"]]'
    holds '.settings.cable.value == "5m,200m,5m"'
    run 0 explain "${qdr[@]}" --measured 3.39GB/s --measured 1.9GB/s --cable 200m
    has out "3.39GB/s is read as measured over a short cable, and the slower figure over 200m"
    run 0 explain --measured 1.9GB/s --measured 3.39GB/s --cable 200m
    has out "3.39GB/s is read as measured over a short cable"
    has out "one would give 3.39 GB/s"
    run 0 explain "${qdr[@]}" --measured 2.3GB/s --measured 1.9GB/s --cable 200m
    has out "2.3GB/s is read as measured over 200m too"
    run 0 explain "${qdr[@]}" --measured 3.39GB/s@200m --measured 1.9GB/s --cable 200m
    lacks out "is read as"
    run 2 explain --link QDR --measured 1.9GB/s@far
    has err "cable"
}

test_only_extenders_that_are_sold_are_offered() {
    local offers='([.fixes[], .cable.options[] | .settings.switch // empty] | unique)'
    run 0 explain --link NDR --cable 500m --json
    holds "$offers == []"
    holds '.cable.finding | contains("unknown") and contains("--measured") and (contains("extender") | not)'
    run 0 explain --link EDR --cable 10km --json
    holds "$offers"' == ["metrox-3"]'
    run 0 explain --link EDR --cable 100km --json # MetroX-3 reaches 40 km
    holds "$offers"' == [] and (.cable.finding | contains("no range extender is known to be sold"))'
}

test_a_tenth_short_is_not_noise() {
    run 3 explain --link NDR --measured 350Gb/s --check
    run 3 explain --link NDR --pcie gen5x16 --mps 512 --measured 350Gb/s --check
    run 3 explain --link HDR --measured 175Gb/s --check
    run 0 explain --link NDR --measured 385Gb/s --check
}

test_a_fault_in_an_inventory_fails_the_check() {
    printf '%s\n' '3b:00.0 Infiniband controller: Mellanox Technologies MT27800 Family [ConnectX-5]' \
        'LnkCap: Port #0, Speed 8GT/s, Width x16' 'LnkSta: Speed 8GT/s, Width x8 (downgraded)' >lspci.txt
    write_bw 55 >run.txt
    run 3 explain lspci.txt run.txt --link EDR --check --json
    holds '.verdict == "faulty" and (.summary | contains("gen3x8")) and (.findings | length) == 1'
    run 3 explain lspci.txt --check
    has out "Verdict: faulty Shown The inventory shows a fault"
    run 0 report lspci.txt run.txt --link EDR --output report.html --json
    holds '.verdict == "faulty"'
}

test_a_crashed_run_beside_a_good_one_fails_the_check() {
    write_bw 97 >good.txt
    run 0 explain good.txt --link EDR --check
    { write_bw 97 | head -n 4 && echo 'Completion with error at client'; } >no-result.txt
    { write_bw 97 | head -n 5 && echo 'Segmentation fault'; } >late.txt
    write_bw 97 | head -n 4 >cut.txt
    printf '# OSU MPI Bandwidth Test v5.6.2\n# Size Bandwidth (MB/s)\n' >osu.txt
    for bad in no-result.txt late.txt cut.txt osu.txt; do
        run 3 explain good.txt "$bad" --link EDR --check --json
        holds '.verdict == "faulty" and (.findings[0] | contains("'"$bad"'"))'
        cat good.txt "$bad" >both.txt
        run 3 explain both.txt --link EDR --check
    done
}

test_healthy_published_runs_pass() {
    awk -F, 'NR == 1 || $2 == "ok"' "$ROOT/data/published.csv" >healthy.csv
    run 0 explain healthy.csv --json
    # A 90% range leaves one run in twenty below it.
    holds '(.runs | length) > 50 and ([.runs[] | select(.verdict != "as-expected")] | length) <= 0.05 * (.runs | length)'
}

test_no_path_record_is_blamed_without_rdma_cm() {
    printf 'benchmark,link,rdma-cm,measured\nib_write_bw,EDR,%s,7.94 Gb/s\n' yes >with.csv
    sed s/yes/no/ with.csv >without.csv
    run 0 explain with.csv --json
    holds 'any(.causes[]; .setting == "rate-limit")'
    run 0 explain without.csv --json
    holds '.causes != [] and all(.causes[]; .setting != "rate-limit")'
}

test_advice_states_its_risks() {
    run 0 explain --link QDR --cable 200m --switches 2
    for words in "running jobs lose their links" /etc/opensm/opensm.conf /etc/rdma/opensm.conf OperVLs; do
        has out "$words"
    done
    run 0 explain --link EDR --cable 10km --switch metrox-3 --size 4KiB
    has out LOG_MAX_OUTSTANDING_WQE
    [[ $(grep -m 1 -o -e --qps -e --tx-depth out) == --qps ]] || fail "queue pairs do not come first"
    run 0 explain --hca connectx-3 --link FDR --rate-limit 4xQDR
    lacks out partitions.conf
    run 0 explain --hca connectx-3 --link FDR --measured 5Gb/s
    has out "hardware fault at 4096"
    has out "mtu-limit"
    has out "relaxed ordering"
}

test_fast_reads_are_told_to_use_more_queue_pairs() {
    # What UCX allows one path.
    for words in "NDR 304" "XDR 280"; do
        run 0 explain --link "${words% *}" --benchmark ib_read_bw --size 1MiB \
            --measured "${words#* }Gb/s" --check --json
        holds '.fixes[0] | .setting == "qps" and .gain > 0.15'
    done
}

test_a_port_at_half_its_width_fails_the_check() {
    printf "Infiniband device 'mlx5_0' port 1 status:\nstate: 4: ACTIVE\nrate: 50 Gb/sec (2X EDR)\nlink_layer: InfiniBand\n" >half.txt
    run 3 explain half.txt --measured 48.5Gb/s --check --json
    holds '.verdict == "faulty" and (.summary | contains("2xEDR"))'
    sed 's/50 Gb.sec (2X EDR)/100 Gb\/sec (2X HDR)/' half.txt >hdr100.txt
    run 3 explain hdr100.txt --link HDR --measured 97Gb/s --check
}

test_a_wide_range_does_not_hide_a_slow_link() {
    local words
    while read -ra words; do
        run 3 explain "${words[@]}" --check
        has out "outside its range"
    done <<'END'
--link XDR --measured 600Gb/s
--link 800GbE --measured 580Gb/s
END
    run 3 explain --link HDR --benchmark ib_read_bw --measured 165Gb/s --check
    run 3 explain --link NDR --size 16384 --measured 196Gb/s --check
    # Two lanes of four carry half of 391 Gb/s.
    run 0 explain --link NDR --size 16384 --measured 196Gb/s --json
    holds '.causes[0] | .setting == "link" and .value == "2xNDR"'
    # Healthy HDR nodes were published at 76% of the link with messages of 8 KiB.
    run 0 explain --link HDR --size 8192 --measured 150Gb/s --check
    [[ $(sed '/^The set-up/q' out) != *"link limits it"* ]] || fail "the link is said to limit it"
}

test_credits_lead_only_where_they_fit_about_as_well() {
    # 3.39 GB/s is what QDR was measured to give through a gen2 x8 slot.
    for words in "--cable 200m --vls 1" "--cable 50m"; do
        # shellcheck disable=SC2086 # the flags are words
        run 3 explain --link QDR $words --measured 3.39GB/s --check --json
        holds '.causes[0].value == "gen2x8" and .inferred == {}'
        holds '[.summary, .notes[]] | all(contains("fewer") or contains("max_op_vls") | not)'
    done
    leads_with_credits --link QDR --cable 200m --measured 3.39GB/s
    holds '.summary | contains("gen2x8 gives this figure too")'
    holds 'all(.causes[]; .goodput_bps < 30e9)'
    leads_with_credits --hca connectx-2 --link QDR --cable 200m --vls 1 --measured 1.9GB/s
    holds '.summary | contains("more than the one virtual lane") and (contains("fewer") | not)'
}

test_a_figure_too_fast_for_an_assumed_slot_is_judged_with_a_faster_one() {
    # gen3 x16 carries 126 Gb/s, gen4 x16 twice that, and a Xeon E5 has only gen3.
    run 3 explain --link HDR --host xeon-e5 --measured 190Gb/s --check --json
    holds '.verdict == "impossible" and .best_possible.goodput_bps < 126e9'
    local bond=(--link 100GbE --link-rate 200Gb/s --qps 8 --mtu 4096 --measured 185Gb/s)
    run 0 explain "${bond[@]}" --check --json
    holds '.inferred == {pcie: "gen4x16"} and .bottleneck == "link"'
    run 3 explain "${bond[@]}" --measured 103Gb/s --check
}

test_a_setting_is_not_dropped_between_figures() {
    run 2 explain --link EDR --cable 300m --measured 50Gb/s --cable 3m --measured 97Gb/s
    has err "--measured 50Gb/s@300m"
    run 2 explain --link EDR --measured 50Gb/s -s 4096 --measured 97Gb/s --size 1MiB
    has err "--size is given as both"
    run 0 explain --link EDR --cable 3m --measured 96Gb/s --cable 3.0m --measured 97Gb/s
}

test_a_port_at_an_older_speed_fails_the_check() {
    printf "Infiniband device 'mlx5_0' port 1 status:\nstate: 4: ACTIVE\nrate: 100 Gb/sec (4X EDR)\nlink_layer: InfiniBand\n" >edr.txt
    printf "CA 'mlx5_0'\nPort 1:\nState: Active\nRate: 100\nLink layer: InfiniBand\n" >rate.txt
    sed s/InfiniBand/Ethernet/ rate.txt >roce.txt
    local words
    while read -ra words; do
        run 3 explain "${words[@]}" --check --json
        holds '.verdict == "faulty" and (.summary | contains("has trained to")) and [.causes[].kind] == ["link-rate"]'
    done <<'END'
edr.txt --link HDR --measured 97Gb/s
edr.txt --link NDR --size 4096 --measured 95Gb/s
rate.txt --link NDR --measured 97Gb/s
roce.txt --link 200GbE --measured 92Gb/s
END
    run 0 explain edr.txt --link HDR100 --measured 97Gb/s --check
}

test_a_failed_host_beside_a_good_one_fails_the_check() {
    write_bw 97 | sed 's/^/n1: /' >good.txt
    run 0 explain good.txt --link EDR --check
    for line in "n2: Couldn't connect to n3:18515" 'pdsh@head: n2: ssh exited with exit code 1' \
        'srun: error: n2: task 1: Segmentation fault'; do
        { cat good.txt && echo "$line"; } >both.txt
        run 3 explain both.txt --link EDR --check --json
        holds '.verdict == "faulty" and (.findings[0] | contains("both.txt:7"))'
    done
    { write_bw 97 && echo "$line"; } >untagged.txt
    run 3 explain untagged.txt --link EDR --check
}

test_a_latency_is_given_in_its_parts() {
    local path=(--link EDR --cable "100m,100m" --switch-latency 90ns --hca-latency 200ns --json)
    # 200 m of fibre take 1 us, and a read goes there and back.
    run 0 explain --benchmark ib_write_lat "${path[@]}"
    holds '.latency_parts_s | (.cables | near(1e-6; 0.001)) and (.switches | near(90e-9; 0.001)) and (.adapters | near(400e-9; 0.001)) and .fetch == 0'
    holds '.latency_parts_s.rest | fabs < 30e-9'
    run 0 explain --benchmark ib_read_lat "${path[@]}"
    holds '.latency_parts_s | (.cables | near(2e-6; 0.001)) and .fetch > 0 and (.rest | fabs < 60e-9)'
    # MPI's rendezvous crosses three times.
    run 0 explain --benchmark osu_latency --size 64KiB "${path[@]}"
    holds '.latency_parts_s.cables | near(3e-6; 0.001)'
    # 1 MiB takes 84.5 us on the wire, and 335.5 us at 25 Gb/s.
    run 0 explain --benchmark ib_write_lat --size 1MiB --hca-bandwidth 25Gb/s "${path[@]}"
    holds '.latency_parts_s.bottleneck | near(251e-6; 0.02)'
}

test_a_good_run_on_one_pcie_link_is_not_a_poor_run_on_two() {
    # DGX Spark, as published.
    run 0 explain --hca connectx-7 --link 200GbE --host gb10 --bidirectional --measured 26.566GB/s --check
}
