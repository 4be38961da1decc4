# shellcheck shell=bash
# Made-up fleets of HDR nodes, eight to a leaf. A healthy run gives 196 Gb/s, with 0.5% of noise.

# make_logs SCHEME SEED FAULTS: writes logs/ for host0 to host63. FAULTS is "NODE=SHARE ...", where a
# share may also be crash or empty, and a node may be leafN.
make_logs() {
    rm -rf logs && mkdir logs
    awk -v scheme="$1" -v seed="$2" -v faults="$3" '
        function random() { seed = (seed * 16807) % 2147483647; return seed / 2147483647 }
        function noise(  i, sum) { for (i = 0; i < 12; i++) sum += random(); return 1 + 0.005 * (sum - 6) }
        function least(a, key) { return key in fault && fault[key] + 0 < a ? fault[key] + 0 : a }
        function pair(a, b,  file, share) {
            file = sprintf("logs/run%04d-host%d-host%d.log", ++runs, a, b)
            printf "" >file
            share = least(least(1, a), b)
            if (int(a / 8) != int(b / 8)) share = least(least(share, "leaf" int(a / 8)), "leaf" int(b / 8))
            if (!(a in fault && fault[a] == "empty"))
                printf "[root@host%d ~]# ib_write_bw -d mlx5_0 --report_gbits host%d\n", a, b >file
            if (share > 0) {
                print "                    RDMA_Write BW Test\n Connection type : RC\n Mtu : 4096[B]\n Link type : IB" >file
                print " #bytes  #iterations  BW peak[Gb/sec]  BW average[Gb/sec]  MsgRate[Mpps]" >file
                rate = 196 * share * noise()
                printf " 65536  5000  %.2f  %.2f  %.6f\n", rate, rate, rate * 1000 / 524288 >file
            } else if (!(a in fault && fault[a] == "empty"))
                printf "Couldn'\''t connect to host%d:18515\nUnable to open file descriptor for socket connection\n", b >file
            close(file)
        }
        BEGIN {
            for (i = split(faults, words, "[ =]"); i > 0; i -= 2) fault[words[i - 1]] = words[i]
            for (round = 0; round < scheme + 0; round++) {
                for (i = 0; i < 64; i++) { j = int(random() * (i + 1)); order[i] = order[j]; order[j] = i }
                for (i = 0; i < 64; i += 2) pair(order[i], order[i + 1])
            }
            for (a = 0; a < 64; a++)
                for (b = 0; b < 64; b++)
                    if (scheme == "ring" && b == (a + 1) % 64 || scheme == "star" && a && !b || scheme == "all" && a < b)
                        pair(a, b)
        }'
}

# with STATUS: a jq filter for the nodes of that status, as their numbers.
with() {
    echo "[.nodes[] | select(.status == \"$1\") | .name[4:] | tonumber]"
}

planted="5=0.55 20=0.5 43=0.93 35=crash 60=empty"
tree=leaf-spine:leaves=8,hosts-per-leaf=8,spines=2

test_planted_faults_are_named_in_every_scheme() {
    for scheme in ring 3 all star; do
        make_logs "$scheme" 11 "$planted"
        run 3 accept logs --link HDR --json
        holds "$(with fail) == [5, 20, 43] and $(with no-result) == [35, 60] and .paths == []"
    done
    # A figure alone cannot tell gen4x8 from gen3x16, so the commoner is named.
    holds '.nodes[5].kind == "pcie-width" and .nodes[20].kind == "link-rate" and .nodes[0].kind == null'
    run 3 accept logs --link HDR
    has out 'host5 (likely pcie-width)'
}

test_few_rounds_leave_suspects_and_fail_no_healthy_node() {
    for rounds in 1 2; do
        make_logs "$rounds" 5 "$planted"
        run 3 accept logs --link HDR --json
        holds "$(with fail) - [5, 20, 43] == [] and ($(with pass) | length > 50 and . - [5, 20, 43, 35, 60] == .)"
        holds '[.next_pairs[] | .node, ."peer-node"] | length == (unique | length)'
    done
}

test_a_bad_uplink_is_named_and_its_nodes_do_not_fail() {
    for scheme in ring 1 3 all star; do
        make_logs "$scheme" 3 "leaf3=0.7"
        run 3 accept logs --link HDR --topology "$tree" --json
        holds "$(with fail) == [] and [.paths[] | .place, .name] == [\"uplinks\", \"leaf3\"]"
    done
    make_logs ring 3 "leaf3=0.7"
    run 3 accept logs --link HDR
    has out "all 64 nodes pass, but a path between them is slow"
    has out "Give --topology"
    make_logs all 3 "leaf3=0.7"
    run 3 accept logs --link HDR
    has out "Each has one end in host[24-31]."
}

test_a_healthy_fleet_passes_but_not_on_a_faster_link() {
    make_logs 2 1 ""
    run 0 accept logs
    has out "Accepted: all 64 nodes pass."
    has out "4xHDR was assumed"
    run 3 accept logs --link NDR --failed
    [[ $(<out) == "host[0-63]" ]] || fail "not all failed"
    run 3 accept logs --hosts 'host[0-65]' --list no-result,fail
    [[ $(<out) == "host[64-65]" ]] || fail "the missing nodes are not listed"
}

test_the_tolerance_is_a_share_or_a_percentage() {
    make_logs ring 1 "9=0.93"
    run 3 accept logs --link HDR
    for tolerance in 10% 0.1 10; do
        run 0 accept logs --link HDR --tolerance "$tolerance"
    done
    run 2 accept logs --tolerance 0
    run 2 accept logs --list broken
    run 2 accept logs --json --csv
    run 2 accept
}

test_the_summary_fits_a_screen_when_many_nodes_fail() {
    make_logs 3 1 "$(for i in {0..63..5}; do printf '%d=0.%d ' "$i" $((20 + i)); done)33=crash"
    run 3 accept logs --link HDR
    (($(wc -l <out) <= 24 && $(wc -L <out) <= 80)) || fail "the summary is too large"
    run 3 accept logs --link HDR --all
    has out "host55"
    has out "; see logs/run"
}

test_a_baseline_shows_what_has_changed() {
    printf '%s\n' node,benchmark,size,measured {a,b,c,f,g}',ib_write_bw,64K,196Gb/s' 'd,ib_write_bw,64K,100Gb/s' >now.csv
    run 3 accept now.csv --link HDR --baseline "$ROOT/tests/formats/acceptance-1.json" --json
    holds '.changes == {worse: ["d"], better: ["b", "c"], new: ["f", "g"], gone: ["e"]}'
    cp out saved.json
    run 3 accept now.csv --link HDR --baseline saved.json
    has out "no node has changed"
    jq '.format = 2' saved.json >later.json
    run 2 accept now.csv --baseline later.json
    has err "later goodput"
    run 2 accept now.csv --baseline now.csv
    has err "now.csv:1"
}

test_names_stay_text_in_the_report_and_the_csv() {
    # shellcheck disable=SC2016
    printf '%s\n' node,peer-node,benchmark,size,measured {a,b,c}',d,ib_write_bw,64K,196Gb/s' \
        '=1+1,d,ib_write_bw,64K,90Gb/s' '<b>`touch${IFS}run`,d,ib_write_bw,64K,90Gb/s' >fleet.csv
    run 3 accept fleet.csv --link HDR --csv --output report.html
    has out "'=1+1,fail"
    has report.html "&lt;b&gt;"
    has report.html "fleet.csv:5"
    has report.html "Map of pairs"
    lacks report.html "<b>"
    [[ ! -e run ]] || fail "a name was run"
}

test_a_crash_stands_until_the_same_pair_is_run_again() {
    make_logs ring 1 ""
    mkdir again && mv logs/run0010-host9-host10.log again/ && : >logs/run0010-host9-host10.log
    run 3 accept logs --link HDR --list no-result
    [[ $(<out) == host9 ]] || fail "the empty log is not its node's"
    run 0 accept logs again --link HDR
    has out "Retested host9"
    run 3 accept again logs --link HDR
}

test_a_slow_partner_does_not_excuse_a_crash() {
    make_logs ring 1 "10=0.9"
    printf '%s\n' '[root@host9 ~]# ib_write_bw host10' 'Segmentation fault (core dumped)' \
        >logs/run0010-host9-host10.log
    run 3 accept logs --link HDR --json
    holds "$(with no-result) == [9] and $(with fail) == [10]"
}

test_a_log_that_a_ring_lacks_is_no_result_but_a_chain_passes() {
    make_logs ring 1 ""
    mkdir own
    for i in {0..63}; do mv logs/run*-host"$i"-host$(((i + 1) % 64)).log "own/host$i.log"; done
    mv own/host9.log .
    run 3 accept own --link HDR --json
    holds "$(with no-result) == [9] and ($(with pass) | length) == 63"
    mv host9.log own && rm own/host63.log
    run 0 accept own --link HDR
    run 3 accept own --link HDR --hosts 'host[0-63]' --list no-result
    [[ $(<out) == host63 ]] || fail "the expected log is not missed"
}

test_an_empty_log_of_one_node_counts_beside_the_logs_of_pairs() {
    make_logs 3 1 ""
    : >logs/host7.err
    run 0 accept logs --link HDR
    : >logs/host7.log
    run 3 accept logs --link HDR --list no-result
    [[ $(<out) == host7 ]] || fail "the empty log is not its node's"
}

test_too_many_counters_are_refused_and_not_laid_on_a_node() {
    "$ROOT/tests/bench/make_fleet" folder 4 1 logs
    awk 'BEGIN { print "$ perfquery"; for (i = 1; i <= 1000020; i++) printf "symbol_error:0%s", i % 20 ? " " : "\n" }' >>logs/gpu0002.log
    run 2 accept logs
    has err "readings of counters"
}

test_a_fleet_that_is_low_in_the_models_range_is_told_so() {
    printf '%s\n' node,benchmark,size,measured n{1..4}',ib_write_bw,64K,182Gb/s' >fleet.csv
    run 0 accept fleet.csv --link HDR
    has out "% slower, but within its range"
}

test_nodes_with_the_same_inventory_each_cite_their_own() {
    "$ROOT/tests/bench/make_fleet" folder 12 1 logs
    sed -i 's/Rate: 400/Rate: 200/' logs/gpu000[23].log
    sed -i 's/28.39.1002/28.36.1010/' logs/gpu000[78].log
    run 3 accept logs --json
    # shellcheck disable=SC2016
    holds '[.nodes[] | .name as $name | .evidence[] | .file | contains($name)] | length >= 4 and all'
}

test_a_table_may_be_aligned_with_spaces() {
    printf '%-8s %-8s %s\n' Node Peer 'BW average (Gb/s)' ---- ---- ---- n{1,2} 196 n{2,3} 150 n{3,4} 150 \
        n{4,1} 196.5 n{5,1} 196 n{6,1} - >fleet.txt
    run 3 accept fleet.txt --link HDR --json
    holds '[.nodes[].status] == ["pass", "pass", "fail", "pass", "pass", "no-result"]'
    echo 'n7                196' >>fleet.txt
    run 2 accept fleet.txt
    has err "fleet.txt:9: the row does not have the header's 3 cells"
}

# n1 calls n2 on both rails, n3 calls n4, and so on, as accept.sbatch logs it.
test_a_port_that_gives_no_result_is_blamed_and_not_its_callers() {
    local pair port
    mkdir logs
    echo benchmark,link,size,measured,node,peer-node,device,peer-device >logs/runs.csv
    for pair in n1,n2 n3,n4 n1,n3 n4,n2 n4,n1 n3,n2; do
        for port in mlx5_0 mlx5_1; do
            if [[ $pair:$port == *n2:mlx5_1 ]]; then
                printf '# goodput run: node=%s device=mlx5_1 peer-node=n2 peer-device=mlx5_1\n# goodput run failed\n' \
                    "${pair%,*}" >"logs/${pair/,/+}.failed.log"
            else
                echo "ib_write_bw,HDR,1MiB,196 Gb/s,$pair,$port,$port" >>logs/runs.csv
            fi
        done
    done
    run 3 accept logs --json
    holds '[.nodes[].status] == ["pass", "no-result", "pass", "pass"]'
    sed -i /mlx5_1/d logs/runs.csv # with no result on that rail, neither end is cleared
    run 3 accept logs --json
    holds '[.nodes[].status] | unique == ["no-result"]'
}

test_inventories_fail_a_node_whose_figure_passes_and_show_what_differs() {
    "$ROOT/tests/bench/make_fleet" folder 12 2 logs
    sed -i '0,/Rate: 400/s//Rate: 200/' logs/gpu0002.log
    sed -i '0,/x16 (ok)/s//x8 (downgraded)/' logs/gpu0004.log
    sed -i 's/28.39.1002/28.36.1010/' logs/gpu0007.log
    run 3 accept logs --json
    holds '[.nodes[] | select(.status != "pass") | .name, .status, .kind] ==
        ["gpu0002", "fail", "link-rate", "gpu0004", "fail", "pcie-width"]'
    run 3 accept logs
    has out 'gpu0004 (pcie-width)'
    has out "Differs gpu0007: mlx5_0: the firmware is 28.36.1010, where most have 28.39.1002"
    run 3 accept logs --csv
    has out "logs/gpu0002.log,$(grep -n 'Rate: 200' logs/gpu0002.log | cut -d: -f1),"
}

test_a_node_whose_only_run_perftest_could_not_time_has_no_result() {
    local node rate
    for node in 1 2 3 4; do
        rate='196.00 196.00 0.373840'
        ((node != 3)) || { rate='0.00 0.00 0.000000' && echo 'n3: Correlation coefficient r^2: 0.74 < 0.9'; }
        printf "n$node: %s\n" 'RDMA_Write BW Test' \
            '#bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]' "65536 5000 $rate" -----
    done >pdsh.log
    run 3 accept pdsh.log --link HDR
    has out '3 pass and 1 has no result'
    has out 'n3: the run failed: perftest could not calibrate its clock'
}
