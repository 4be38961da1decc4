# shellcheck shell=bash

TWO_SITES=(--hca connectx-2 --link QDR --pcie gen2x8 --switch infiniscale-iv --vls 8
    --cable '5m,5m,200m,5m' --mtu 2048)

test_the_answer_is_readable() {
    run 0 predict "${TWO_SITES[@]}"
    for text in Goodput Gb/s MiB/s 'Message rate' Latency 'credits limit it' '200 m cable' Assumed size=64KiB; do
        has out "$text"
    done
    lacks out mtu=
    lacks out $'\033'
    awk 'length > 80 { exit 1 }' out
}

test_json_has_ranges_and_origins() {
    run 0 predict --link HDR --json
    holds 'all(.goodput_bps, .message_rate_hz, .latency_s; 0 < .low and .low <= .value and .value <= .high)'
    holds '.goodput_bps.value / .message_rate_hz.value | near(8 * 65536; 1e-9)'
    holds '.goodput_bps.high < 200e9 and .bottleneck == "link" and .warnings == []'
    holds '.settings | .link == {value: "4xHDR", from: "flag"} and .hca.from == "default" and .mtu.from == "catalogue"'
    run 0 predict --link HDR --packets 50000 --json
    holds '.simulated_packets >= 50000'
}

# founding SHARE BOTTLENECK BYTES_PER_SECOND FLAG...: a run reported on a mailing list.
founding() {
    run 0 predict --json "${@:4}"
    holds "(.goodput_bps.value | near(8 * $3; $1)) and .bottleneck == \"$2\""
}

test_the_founding_measurements() {
    local mib=1048576
    founding 0.1 pcie "1342.12 * $mib" --link DDR --pcie gen1x8 --size 8MiB
    founding 0.1 pcie "700 * $mib" --link DDR --pcie gen1x4 --size 8MiB
    founding 0.1 pcie "1347 * $mib" --hca infinihost-iii --link DDR --pcie gen1x8 --size 8MiB
    founding 0.1 pcie "1493.66 * $mib" --benchmark ib_rdma_bw --link DDR --pcie gen1x8
    founding 0.1 link "938.238 * $mib" --benchmark ib_rdma_bw --link DDR --pcie gen1x8 --rate-limit 4xSDR
    founding 0.1 pcie 3.39e9 --benchmark qperf:rc_rdma_write_bw "${TWO_SITES[@]}" --cable 5m,5m
    founding 0.3 credits 1.9e9 --benchmark qperf:rc_rdma_write_bw "${TWO_SITES[@]}"
}

# Nobody measured this. One lane holds 1000 / 33 = 30 packets, which are 15.6 us of QDR, and their
# credits are back in under 3 us. So the 200 m must cost nothing against a short cable.
test_one_lane_fills_the_founding_cable() {
    run 0 predict --json --benchmark qperf:rc_rdma_write_bw "${TWO_SITES[@]}" --cable 5m,5m
    local short
    short=$(jq .goodput_bps.value out)
    run 0 predict --json --benchmark qperf:rc_rdma_write_bw "${TWO_SITES[@]}" --vls 1
    holds "(.goodput_bps.value | near($short; 0.005)) and .bottleneck == \"pcie\""
}

# Headers leave 4096 / 4124 of the rate, and link overhead under 2% less.
test_the_range_reaches_full_rate_over_optics_that_are_sold() {
    local each link cable bps
    for each in 'NDR 500m 400e9' 'NDR 2km 400e9' 'NDR 10km 400e9' 'HDR 2km 200e9' 'XDR 500m 800e9'; do
        read -r link cable bps <<<"$each"
        run 0 predict --link "$link" --cable "$cable" --json
        holds ".goodput_bps.high > 0.97 * $bps and .goodput_bps.high < $bps and .cable.sold"
        holds '.deciding_unknown | contains("credit limit") and contains("Ask the vendor")'
    done
    run 0 predict --link NDR --cable 2km --credit-limit 1e6
    has out 'whether the buffer per lane'
    # 128 KiB in each round trip of 20 us is 52 Gb/s.
    run 0 predict --link NDR --cable 2km --credit-limit 2048 --json
    holds '.goodput_bps.high < 60e9 and .deciding_unknown == null'
}

test_the_cable_to_buy_is_named() {
    run 0 predict --link NDR --cable 500m
    has out 'needs twin-port single-mode optics (DR)'
    run 0 predict --link NDR --cable 500m,3m --json
    holds '.cable | .sold == false and (.summary | contains("to an adapter"))'
    run 0 predict --link HDR --cable 5km
    has out 'No cable or optic is known to be sold for 5 km of HDR'
    run 0 predict --link NDR --cable 20km --switch extender
    has out 'No range extender is known to be sold for 4xNDR'
    run 0 predict --link EDR --cable 20km --switch extender --json
    holds '.cable | .sold and .type == "metrox-3"'
    run 0 predict --cable 50km --switch metrox-3
    has out 'made for up to 40 km'
    refused 'copper reaches 5 m at EDR, not 800 m' --link EDR --cable 800m --medium copper
    run 0 predict --link FDR --cable 5m --medium copper
    has out 'No copper cable is known to be sold'
    refused 'not 20 m' --link EDR --cable 2m,20m,2m --medium copper
    run 0 list cables
    has out 'between switches only'
}

test_a_switch_of_ones_own_needs_no_top_rate() {
    printf '[switch plain]\nlatency = 150ns\n[switch next]\nlike = quantum\n' >parts.ini
    printf '[switch rated]\nlink = 100GbE\n' >>parts.ini
    run 0 predict --catalogue parts.ini --switch plain --link XDR
    run 0 predict --catalogue parts.ini --switch next --link NDR
    has err 'next is like a switch that cannot run 4xNDR'
    refused 'its fastest link is 100GbE' --catalogue parts.ini --switch rated --link 200GbE
}

test_scenarios_say_which_assumptions_differ() {
    echo 'link = NDR' >a.ini
    echo 'link = 400GbE' >b.ini
    run 0 predict --scenario a.ini --scenario b.ini
    has out 'Assumed settings differ too: mtu,'
    run 0 predict --scenario a.ini --scenario b.ini --mtu 4096 --json
    holds '.assumed_differences | index("switch") and (index("mtu") | not)'
}

test_flags_in_any_spelling() {
    run 0 predict --link 100GbE --mtu 4096 --size 8192 --qps 2 --bidirectional --json
    mv out plain
    run 0 predict --JSON --Link=100gbe -m4096 -s 8k -bq 2
    cmp out plain
    run 0 predict --link 100GbE --bidirectional=no --json
    holds '.goodput_bps.value < 100e9'
}

test_flags_override_a_scenario() {
    printf 'link = EDR\nmtu = 1024\n[inventory]\npcie = gen3x8\n' >site.ini
    run 0 predict --mtu 2048 --scenario site.ini --json
    holds '.settings | .mtu == {value: "2048", from: "flag"} and .link.from == "file" and .pcie.from == "inventory"'
    printf 'link = EDR\nmtu = 1024\n\nmtu = 2048\n' >twice.ini
    run 2 predict --scenario twice.ini
    has err 'twice.ini:4: mtu is already 1024'
    printf 'link = EDR\ncabel = 5m\n' >typo.ini
    run 2 predict --scenario typo.ini
    has err "typo.ini:2: unknown setting 'cabel'; the nearest is 'cable'"
}

test_a_scenario_as_people_save_it() {
    printf '\xef\xbb\xbf> [Scenario]\r\n>   LINK\xc2\xa0=\xc2\xa0"edr"\r\n\r\n> Link-Rate: 7,5 Gb/s # leased\r\n' >mail.ini
    run 0 predict --scenario mail.ini --json
    holds '.settings | .link.value == "4xEDR" and .["link-rate"].value == "7.5Gb/s"'
    echo 'cable = 1,5 km' >ambiguous.ini # or 1 m and 5 km
    run 2 predict --scenario ambiguous.ini
    has err 'could be a decimal comma'
    : >empty.ini
    run 2 predict --scenario empty.ini
    has err 'empty.ini is empty'
}

test_scenarios_side_by_side() {
    echo 'link = 100GbE' >a.ini
    printf 'link = 100GbE\nmtu = 4096\n' >b.ini
    run 0 predict --scenario a.ini --scenario b.ini
    has out '+5.9%' # 98.01 / 92.56
    has out 'mtu 1024 * 4096'
    run 0 predict --scenario a.ini --scenario b.ini --json
    holds '[.scenarios[].scenario] == ["a.ini", "b.ini"] and (.scenarios[1].goodput_bps.value | near(98.01e9; 0.002))'
}

test_scenario_names_are_measured_in_letters() {
    local long=ääääääääääääääääääääääääääääääääx.ini
    echo 'link = 100GbE' | tee größe.ini >"$long"
    run 0 predict --scenario größe.ini --scenario "$long"
    # A long path keeps its last 28 letters.
    has out "größe.ini ...äääääääääääääääääääääääx.ini"
}

test_a_catalogue_of_ones_own() {
    printf '[hca My-Card]\nlink = 200GbE\npcie = gen3x4\n[switch tiny]\nlike = quantum\nbuffer = 9KiB\n' >parts.ini
    run 0 predict --catalogue parts.ini --hca my-card --pcie gen5x16 --json
    holds '.settings.link.value == "200GbE" and .trained.pcie == "gen3x4" and .bottleneck == "pcie"'
    run 0 predict --catalogue parts.ini --link HDR --switch tiny --cable 1km --json
    holds '.goodput_bps.value | near(2 * 4096 * 8 / 10.5e-6; 0.02)'
    run 0 list --catalogue parts.ini
    has out My-Card
    printf '[hca ours]\nlike = connectx-7\ntypical-for = HDR\nusual-mtu = 1024\nusual-pcie = gen4x8\n' >ours.ini
    run 0 predict --catalogue ours.ini --link HDR --json
    holds '[.settings[("hca", "mtu", "pcie")].value] == ["ours", "1024", "gen4x8"]'
    printf '[hca x]\nlike = connectx-6\nlatency = fast\n' >bad.ini
    run 2 list --catalogue bad.ini
    has err 'bad.ini:3: hca-latency:'
}

test_a_family_is_marked_by_any_word_for_yes() {
    printf '[hca our-cards]\nfamily = true\nlike = connectx-6\n[hca our-new]\nlike = our-cards\n' >parts.ini
    run 0 list --catalogue parts.ini
    has out our-new
    lacks out "  our-cards"
    printf '[hca our-cards]\nfamily = connectx-6\n' >parts.ini
    run 2 list --catalogue parts.ini
    has err "parts.ini:2: family: 'connectx-6' is neither yes nor no"
}

test_pfc_headroom_is_checked_against_the_cable() {
    run 0 predict --link 100GbE --cable 10km
    has err 'PFC headroom'
    run 0 predict --link 100GbE --cable 10km --pfc-headroom 2MiB --json
    holds '.warnings == []'
}

# refused MEND FLAG...
refused() {
    run 2 predict "${@:2}"
    has err "$1"
    [[ ! -s out ]]
}

test_impossible_set_ups_name_the_nearest_valid_choice() {
    refused '--transport rc' --benchmark ib_read_bw --transport ud
    refused '--size 2048' --benchmark ib_send_bw --transport ud --mtu 2048 --size 4096
    refused 'smaller than one packet' --link QDR --buffer 1KiB
    refused '--vls 2' --link QDR --buffer 12KiB --vls 8 --mtu 4096
    refused negative --cable -5m
    refused "unknown unit 'miles'" --cable 3miles
    refused 'decimal comma' --cable 1,5km
    refused 'nearest is connectx-6' --hca conectx-6
    refused 'nearest is HDR' --link HRD
    refused 'nearest is ib_write_bw' --benchmark ib_wirte_bw
    refused 'nearest is 1024' --mtu 1200
    refused 'nearest is --cable' --cabel 5m
    refused 'that is --cable' --distance 5m
    refused 'that is --link' --speed EDR
    refused 'that is --hca' --adapter connectx-6
    refused 'fastest link is 4xFDR' --hca connectx-3 --link EDR
    refused 'has no InfiniBand' --hca connectx-4-lx --link EDR
    refused '--switches 2' --cable 5m,5m,5m --switches 1
    refused 'needs a value' --mtu
}

test_list_names_what_the_flags_accept() {
    run 0 list --json
    holds '[.adapters[].name] | index("connectx-8") and index("truescale-ddr") and (index("generic") | not)'
    for name in $(jq -r '.benchmarks[].name' out); do
        run 0 predict --benchmark "$name" --link EDR
    done
    run 0 list infiniscale-iv
    has out 'switch-buffer 64000 specified'
}

test_a_link_trains_to_its_slowest_part() {
    run 0 predict --hca connectx-7 --switch quantum --json
    holds '.settings.link.value == "4xHDR" and .goodput_bps.high < 200e9'
    run 0 predict --hca connectx-6 --switch spectrum --json
    holds '.settings.link.value == "200GbE"'
    refused 'faster than switch-ib; its fastest link is 4xEDR' --link HDR --switch switch-ib
    refused 'quantum has no RoCE' --link 100GbE --switch quantum
    refused 'spectrum has no InfiniBand' --link EDR --switch spectrum
    refused 'faster than metrox-3' --link NDR --switch metrox-3 --cable 10km
    refused 'faster than xeon-e5; its fastest slot is gen3' --host xeon-e5 --pcie gen4x16
    run 0 predict --link QDR --pcie gen3x8 --switch switch-ib --json
    holds '.warnings == []'
    printf '[switch ours]\nlike = quantum\ntypical-for = HDR\n' >ours.ini
    run 0 predict --catalogue ours.ini --link HDR --pcie gen4x16 --switch quantum --json
    holds '.warnings == []'
    run 2 predict --hca connectx-5-ex
    has err 'the nearest is connectx-5,'
}

test_a_yes_or_no_may_be_the_next_word() {
    run 0 predict --memory gpu --link HDR --gpudirect no --acs YES --bidirectional --json
    holds '.settings | [.gpudirect, .acs, .bidirectional | .value] == ["no", "yes", "yes"]'
}

test_a_gpus_placement_is_not_that_of_host_memory_at_the_far_end() {
    run 0 predict --gpu h100 --memory gpu --placement SYS --peer-memory host
    has out "GPU memory (h100, SYS) to connectx-7 at gen5x16;"
}

test_loss_is_named_with_its_method_and_leaves_a_lossless_answer_alone() {
    # 10 km and 6 us are 1,200 packets of 88 ns, so 1e-4 leaves 1 / 1.12 of 92.5 Gb/s.
    run 0 predict --link 100GbE --cable 10km --loss 1e-4 --json
    holds '.bottleneck == "loss" and (.goodput_bps.value | near(82.6e9; 0.01))'
    holds '(.losses.lossless_bps | near(92.5e9; 0.01)) and (.shortcut | contains("evenly"))'
    holds '.evidence.extrapolated and .settings.recovery.value == "go-back-n"'
    run 0 predict --link 100GbE --loss 0 --json
    holds '.bottleneck == "link" and .shortcut == null and (.settings | has("recovery") | not)'
}

test_loss_that_no_benchmark_survives_is_refused_with_its_cause() {
    run 2 predict --link 100GbE --loss 0.5
    has err 'runs out of retries'
    run 2 predict --link EDR --benchmark ib_send_lat --transport ud --loss 1e-4
    has err 'wait for ever'
    run 2 predict --link 100GbE --roce v1 --congestion-control dcqcn
    has err 'roce v2'
}

test_only_the_start_of_a_post_delays_its_message() {
    local costs=(--benchmark ib_write_lat --link EDR --post-cost 300ns --json) whole
    run 0 predict "${costs[@]}"
    whole=$(jq .latency_s.value out)
    run 0 predict "${costs[@]}" --doorbell-cost 50ns
    holds "$whole - .latency_s.value | near(250e-9; 0.01)"
}

test_a_receiver_that_posts_slowly_limits_sends_alone() {
    local costs=(--link EDR --size 8 --post-cost 100ns --poll-cost 50ns --receive-cost 450ns --iterations 100000 --json)
    run 0 predict --benchmark ib_send_bw "${costs[@]}"
    holds '.message_rate_hz.value | near(2e6; 0.02)'
    run 0 predict --benchmark ib_write_bw "${costs[@]}"
    holds '.message_rate_hz.value | near(10e6; 0.02)'
}

test_ethernet_adds_to_a_latency_that_was_not_given() {
    local path=(--benchmark ib_write_lat --link 400GbE --json) plain
    run 0 predict "${path[@]}" --hca-latency 200ns --switch-latency 300ns
    plain=$(jq .latency_s.value out)
    run 0 predict "${path[@]}" --hca-latency 200ns --hca-roce-latency 50ns --switch-pam4-latency 900ns
    holds ".latency_s.value - $plain | near(700e-9; 0.01)"
}

test_a_range_narrows_as_more_is_stated() {
    local width='.latency_s | (.high - .low) / .value' open
    run 0 predict --benchmark ib_write_lat --link 100GbE --json
    open=$(jq "$width" out)
    run 0 predict --benchmark ib_write_lat --link 100GbE --switches 1 --switch spectrum-1 --json
    holds "($width) < 0.95 * $open"
}
