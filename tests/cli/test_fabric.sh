# shellcheck shell=bash
# fabric: recipes and files in, and flows, links and figures out.

# Two switches, with two adapters on each; n4 has trained to one lane.
write_fabric() {
    cat >fabric.txt <<'TEXT'
Switch	36 "S-00000000000000a0"		# "east" base port 0 lid 1 lmc 0
[1]	"H-0000000000000010"[1](11) 		# "n1 HCA-1" lid 11 4xQDR
[2]	"H-0000000000000020"[1](21) 		# "n2 HCA-1" lid 12 4xQDR
[17]	"S-00000000000000b0"[17]		# "west" lid 2 4xQDR

Switch	36 "S-00000000000000b0"		# "west" base port 0 lid 2 lmc 0
[1]	"H-0000000000000030"[1](31) 		# "n3 HCA-1" lid 13 4xQDR
[2]	"H-0000000000000040"[1](41) 		# "n4 HCA-1" lid 14 1xQDR
[17]	"S-00000000000000a0"[17]		# "east" lid 1 4xQDR
TEXT
}

test_a_recipe_gives_the_counts_and_a_flow_for_each_host() {
    # k = 4: 5k²/4 switches, k³/4 hosts and three times as many links.
    run 0 fabric fat-tree:k=4 --link EDR --json
    holds '.switches == 20 and .hcas == 16 and .links == 48 and .simulated_packets > 0'
    holds '([.flows[].from] | unique | length) == 16 and ([.flows[].to] | unique | length) == 16'
    holds '([.flows[].goodput_bps] | add) / .aggregate_bps | near(1; 1e-9)'
}

test_a_seed_chooses_the_permutation_and_repeats_it() {
    run 0 fabric fat-tree:k=4 --link EDR --seed 7 --csv
    mv out first
    run 0 fabric fat-tree:k=4 --link EDR --seed 7 --csv
    cmp first out
    run 0 fabric fat-tree:k=4 --link EDR --seed 8 --csv
    [[ $(cut -d, -f2 first) != "$(cut -d, -f2 out)" ]] || fail "the seed changed nothing"
}

test_every_answer_names_its_routing() {
    local fabric=leaf-spine:leaves=2,hosts-per-leaf=2
    run 0 fabric $fabric --link NDR --pattern pair
    has out "adaptive (assumed)"
    run 0 fabric $fabric --link NDR --routing static --json
    holds '.routing == "static" and .routing_assumed == false and .seeds.deviation_bps == null'
    run 0 fabric star --link 100GbE --pattern pair --seeds 3
    has out "ecmp (assumed), but each flow has only one route"
    has err "--seeds has no effect"
    run 0 fabric $fabric --link QDR --routing adaptive --pattern pair
    has err "take packets out of order"
}

test_seeds_give_a_spread_and_each_one_answer_on_any_threads() {
    local flags=("leaf-spine:leaves=2,hosts-per-leaf=4" --link 100GbE --mtu 4096 --buffer 64KiB)
    OMP_NUM_THREADS=1 run 0 fabric "${flags[@]}" --json
    holds '.seeds | (.aggregates_bps | length == 8) and .lowest_bps < .highest_bps'
    holds '.seeds | (.aggregates_bps | add / 8) / .mean_bps | near(1; 1e-9)'
    holds '.aggregate_bps == .seeds.aggregates_bps[0]'
    mv out first
    OMP_NUM_THREADS=3 run 0 fabric "${flags[@]}" --json
    cmp first out
    run 0 fabric "${flags[@]}" --seed 6 --seeds 1 --json
    holds ".aggregate_bps == $(jq '.seeds.aggregates_bps[5]' first)"
    run 0 fabric "${flags[@]}" --seeds 2
    has out "the mean of 2 seeds"
}

# Whatever the routes, one flow fills its link.
test_seeds_that_agree_have_no_deviation() {
    run 0 fabric leaf-spine:leaves=4,hosts-per-leaf=4,spines=2 --link 100GbE --pattern pair --seeds 4
    has out "Spread None; every seed gives"
    lacks out "deviation"
}

test_routing_changes_no_prediction() {
    run 0 predict --link NDR --json
    mv out first
    run 0 predict --link NDR --routing ecmp --json
    holds ".goodput_bps == $(jq -c .goodput_bps first)"
    has err "routing has no effect"
}

test_a_pair_over_a_listed_cable_equals_predict() {
    local predicted
    write_fabric
    printf 'from,to,length\neast,west,200m\n' >cables.csv
    run 0 predict --link QDR --vls 8 --mtu 2048 --cable 3m,200m,3m --json
    predicted=$(jq .goodput_bps.value out)
    run 0 fabric fabric.txt --cables cables.csv --from n1 --to n3 --vls 8 --mtu 2048 --json
    holds ".flows | length == 1 and (.[0].goodput_bps | near($predicted; 0.005))"
    holds '.flows[0] | .from == "n1 HCA-1" and .bottleneck == "credits" and .at == "east:17 -> west:17"'
    holds '.starved_links[0] | .from == "east:17" and .length_m == 200 and (.backed_up | not)'
}

test_a_link_that_trained_low_is_named_and_slows_its_flow() {
    write_fabric
    run 0 fabric - --from n1 --to n4 --json <fabric.txt
    # One lane of QDR carries 8 Gb/s.
    holds '(.flows[0].goodput_bps | near(8e9; 0.04)) and (.slow_links | map(.link)) == ["1xQDR"]'
    run 0 fabric fabric.txt --pattern none
    has out "2 switches, 4 adapters, 5 links: 4 at 4xQDR, 1 at 1xQDR"
    has out "west:2 -> n4 HCA-1 runs at 1xQDR; its neighbours run at 4xQDR"
}

test_a_link_that_the_user_chose_did_not_train_low() {
    printf 'from,link\nhost0,1xEDR\nhost1,QDR\n' >cables.csv
    run 0 fabric star:hosts=4 --link EDR --cables cables.csv --pattern pair
    has out "link host0 -> switch0:1, at 1xEDR"
    has out "2 at 4xEDR"
    lacks out "trained low"
}

test_a_table_of_flows_shows_a_victim() {
    printf 'from,to\nhost0,host4\nhost1,host4\nhost5,host4\nhost2,host7\n' >flows.csv
    run 0 fabric star:hosts=4,long-links=1 --link EDR --pattern flows.csv --json
    holds '.flows[3].behind.at == "b-switch0:1 -> host4" and (.flows[:3] | all(has("behind") | not))'
    run 0 fabric star:hosts=4,long-links=1 --link EDR --pattern flows.csv --csv
    has out "from,to,vl,goodput_bps,hops,bottleneck,at,behind"
    has out ",3,credits,a-switch0:5 -> b-switch0:5,b-switch0:1 -> host4"
}

test_many_flows_are_summed_up() {
    run 0 fabric leaf-spine:oversubscription=2 --link EDR --pattern bisection
    has out "32 limited by link"
    has out "--csv lists all"
    has out "static (assumed)"
}

test_senders_and_packets_size_the_run() {
    run 0 fabric star:hosts=9 --link EDR --pattern incast --to host2 --senders 3 --packets 50000 --json
    holds '(.flows | map(.to)) == ["host2", "host2", "host2"] and .simulated_packets >= 50000'
}

test_the_figure_is_drawn_and_names_stay_text() {
    write_fabric
    # shellcheck disable=SC2016 # the backquotes are the test
    sed -i 's/east/`touch made`/' fabric.txt
    run 0 fabric fabric.txt --pattern bisection --plot fabric.svg
    has fabric.svg "2 flows"
    has fabric.svg "touch made"
    [[ ! -e made ]] || fail "gnuplot ran a switch's name"
}

test_a_disconnected_pair_is_refused() {
    write_fabric
    sed -i '/^\[17\]/d' fabric.txt
    run 2 fabric fabric.txt --from n1 --to n3
    has err "'n1 HCA-1' and 'n3 HCA-1' are disconnected"
    run 0 fabric fabric.txt --pattern incast --json
    holds '[.flows[].bottleneck] == ["disconnected", "disconnected", "link"]'
    has err "2 of the 3 flows are disconnected"
}

test_mistakes_are_refused_with_the_mend() {
    write_fabric
    run 2 fabric
    has err "fat-tree:k=8"
    run 2 fabric fat-tree:k=52
    has err "k must be from 2 to 50"
    run 2 fabric fabric.txt --from n9
    has err "the nearest name is"
    run 2 fabric fabric.txt --pattern spiral
    has err "pair, permutation, incast, bisection"
    run 2 fabric fabric.txt --benchmark ib_write_lat
    has err "a benchmark that streams"
    printf 'from,to,length\neast,west,5m\neast,n3,5m\n' >cables.csv
    run 2 fabric fabric.txt --cables cables.csv
    has err "cables.csv:3: no cable joins 'east' and 'n3'"
    run 2 fabric cables.csv
    has err "holds no fabric"
}

test_a_listed_adapter_is_simulated_as_its_model() {
    write_fabric
    printf 'vendid=0x2c9\ndevid=0x673c\nCa 1 "H-00000000000000%s0" # "n%s HCA-1"\n' 1 1 2 2 3 3 4 4 >>fabric.txt
    run 0 fabric fabric.txt --from n1 --to n2 --json
    holds '.flows[0].bottleneck == "pcie"' # a ConnectX-2 has gen2 x8, which QDR outruns
}

test_aggregation_nodes_send_nothing() {
    write_fabric
    sed -i 's/n4 HCA-1/Mellanox Technologies Aggregation Node/' fabric.txt
    run 0 fabric fabric.txt --json
    holds '.hcas == 4 and (.flows | length) == 3'
    has err "1 of the adapters are SHARP"
}

test_an_unknown_speed_is_owned_up_to_and_not_called_slow() {
    write_fabric
    sed -i 's/lid 12 4xQDR/lid 12 4x???/; s/1xQDR/4xQDR/' fabric.txt
    run 0 fabric fabric.txt
    has err "no speed for 1 of the links, so QDR is assumed"
    lacks out "SDR"
}

test_trunks_that_all_fell_to_one_lane_are_pointed_out() {
    write_fabric
    sed -i -e 's/1xQDR/4xQDR/' -e '/^\[17\]/{s/4xQDR/1xSDR/;p;s/\[17\]/[18]/g}' fabric.txt
    printf '[%s] "H-00000000000000%s0"[1](%s1) # "n%s HCA-1" lid 2%s 4xQDR\n' 5 5 5 5 5 >>fabric.txt
    run 0 fabric fabric.txt --pattern none --json
    holds '(.slow_links | length) == 2'
}

test_a_fabric_refuses_parts_that_cannot_do_it() {
    run 2 fabric star:hosts=2 --link NDR --switch quantum
    has err 'its fastest link is 4xHDR'
    run 2 fabric star:hosts=1,long-links=1,distance=800m --link EDR --medium copper
    has err 'copper reaches 5 m at EDR, not 800 m'
    run 0 fabric star:hosts=1,long-links=1,distance=5km --link HDR
    has err 'No cable or optic is known to be sold for 5 km of HDR'
    run 0 fabric star:hosts=1,long-links=1,distance=500m --link NDR
    has err 'may well run at full rate'
}

test_a_starved_link_has_the_cause_and_the_unknown_that_predict_names() {
    local flags unknown
    # 400 Gb/s over 500 m and back is 250 kB. The limit is 128 KiB, and a lane has 1 MiB / vls.
    for flags in "--vls 2" "--vls 8" "--vls 8 --credit-limit 8192" "--benchmark ib_read_bw"; do
        # shellcheck disable=SC2086 # the flags are words
        run 0 predict --link NDR --cable 500m $flags --json
        unknown=$(jq -er .deciding_unknown out)
        # shellcheck disable=SC2086
        run 0 fabric star:hosts=1,long-links=1,distance=500m --link NDR $flags
        has err "$unknown"
        lacks err "size of their buffers"
        case $flags in
        *limit*) has out ", buffer too small" ;;
        *8) has out ", credit limit and buffer too small" ;;
        *) has out ", credit limit too low" ;;
        esac
    done
    run 0 fabric star:hosts=1,long-links=1,distance=500m --link NDR --credit-limit 2048
    has out ", credit limit too low"
    lacks err guess
    lacks err "full rate"
}

test_each_port_of_a_node_has_a_plane() {
    # Four hosts send to one over two EDR planes, each of which carries 98 to 99 Gb/s.
    local planes=(fabric star:hosts=5 --pattern incast --link EDR --adapters 2)
    run 0 "${planes[@]}" --json
    holds '.planes == 2 and (.aggregate_bps | near(197e9; 0.02)) and .warnings == []'
    run 0 "${planes[@]}" --processes 1
    has out "2 copies of that fabric"
    has err "only 1 of the 2 planes"
    run 2 fabric fat-tree:k=32 --link HDR --processes 16 --tx-depth 1 --method packets
    has err "makes 131072"
    run 2 fabric fat-tree:k=32 --link HDR --adapters 8 --pattern pair --method packets
    has err "8 planes have 196608 links"
}

test_the_method_follows_the_size_unless_it_is_given() {
    run 0 fabric fat-tree:k=4 --link EDR --json
    holds '.method == "packets" and .shortcut == null'
    run 0 fabric fat-tree:k=4 --link EDR --method flows --json
    holds '.method == "flows" and .simulated_packets == 0 and (.shortcut | contains("stuck behind"))'
    run 0 fabric fat-tree:k=12 --link NDR
    has out "max-min fair"
    run 0 fabric fat-tree:k=12 --link NDR --pattern ring --packets 1 --json
    holds '.method == "packets"'
    run 0 fabric star:hosts=3 --link 100GbE --pfc no --method flows
    has err "can overflow"
    run 2 fabric star --method flows --packets 1000
    has err "leave out --packets"
    run 2 fabric star --method fluid
    has err "packets or flows"
}

test_shifts_and_rings_keep_to_their_rails() {
    local flows='[.flows[] | .from + ">" + .to]' tree=(fabric 'leaf-spine:leaves=2,hosts-per-leaf=2')
    run 0 "${tree[@]}" --pattern ring --json
    holds "$flows"' == ["host0>host1", "host1>host2", "host2>host3", "host3>host0"]'
    run 0 "${tree[@]}" --pattern shift --json
    holds "$flows"' == ["host0>host2", "host1>host3", "host2>host0", "host3>host1"]'
    run 0 "${tree[@]}" --shift 3 --json
    holds "$flows"' == ["host0>host3", "host1>host0", "host2>host1", "host3>host2"]'
    run 2 "${tree[@]}" --shift 4
    has err "from 1 to 3"
    run 0 fabric rail-tree:nodes=3,rails=2 --pattern ring --json
    holds "$flows"' | length == 6 and .[1] == "host0 rail1>host1 rail1"'
}

test_all_to_all_joins_the_adapters_of_different_hosts() {
    # Each of 6 adapters sends to the 4 of the other two hosts.
    run 0 fabric rail-tree:nodes=3,rails=2 --pattern all-to-all --json
    holds '(.flows | unique_by([.from, .to]) | length) == 24 and all(.flows[]; .from[:5] != .to[:5])'
    run 2 fabric star:hosts=257 --pattern all-to-all
    has err "65792 flows"
    has err "--pattern permutation"
}

test_the_oversubscription_is_told() {
    run 0 fabric leaf-spine:leaves=8,hosts-per-leaf=32,spines=8 --pattern none
    has out "oversubscribed: 4:1 at the leaves"
    run 0 fabric fat-tree:k=4,long-links=2 --pattern none --json
    holds '.oversubscription == {leaves: 1, upper: 1, sites: 8}'
    # Four uplinks, of which one has a quarter of the lanes, serve four hosts.
    printf 'from,to,link\nleaf1,spine0,1xEDR\n' >cables.csv
    run 0 fabric leaf-spine:hosts-per-leaf=4 --link EDR --cables cables.csv --method flows --json
    holds '.oversubscription.leaves | near(4 / 3.25; 1e-9)'
    # West's hosts have five lanes, and the trunk has four.
    write_fabric
    run 0 fabric fabric.txt --pattern none --json
    holds '.oversubscription == {leaves: null, upper: null, sites: 1.25}'
    sed -i '/^\[17\]/d' fabric.txt
    run 0 fabric fabric.txt --pattern none --json
    holds '.oversubscription == null'
}

test_a_switch_has_only_its_ports() {
    run 0 fabric star:hosts=64 --link NDR --switch quantum-2 --pattern none
    run 2 fabric star:hosts=65 --link NDR --switch quantum-2 --pattern none
    has err "'switch0' has 65 links, but the quantum-2 switch has 64 ports"
    run 0 fabric star:hosts=65 --link NDR --switch quantum-2 --switch-ports 128 --pattern pair
    run 0 fabric star:hosts=128 --link NDR200 --switch quantum-2 --pattern pair
    lacks err ports
    run 2 fabric star:hosts=129 --link NDR200 --switch quantum-2 --pattern pair
    run 0 fabric star:hosts=65 --link NDR --pattern pair
    has err "the assumed quantum-2 switch has 64 ports"
    # 60 split ports and 10 whole ones just fill a Quantum's 40.
    printf 'from,to,link\na-switch0,b-switch0,HDR\n' >cables.csv
    run 0 fabric star:hosts=60,long-links=10 --link HDR100 --switch quantum --cables cables.csv --pattern pair
    run 2 fabric star:hosts=60,long-links=11 --link HDR100 --switch quantum --cables cables.csv --pattern pair
}
