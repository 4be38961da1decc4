# shellcheck shell=bash
# The commands other than predict, on collectives. Eight NDR ports carry 400 GB/s, of which headers
# and link overhead leave about 390.

H100=(--gpu h100 --link NDR --size 8GiB)
REDUCE=(--benchmark all_reduce_perf "${H100[@]}")

# gather_runs GB/S: all-gather on 4 nodes of 8 GPUs, at that bus bandwidth from 4 GiB up.
gather_runs() {
    echo benchmark,nodes,gpu,link,size,measured
    for gib in 4 8 16 32; do
        awk -v gib="$gib" -v rate="$1" 'BEGIN {
            printf "all_gather_perf,4,h100,NDR,%dGiB,%.1f us\n", gib, gib * 2^30 * 31 / 32 / rate / 1e3 }'
    done
}

test_the_ladder_is_in_bus_bandwidth() {
    run 0 explain "${REDUCE[@]}" --nodes 32 --algorithm ring
    has out "advertised 400 GB/s 400 GB/s"
    lacks out "adds the two"
    lacks out perftest
    # On two nodes a tree sends the buffer once, where busbw counts 2 x 15/16 of it.
    run 0 explain "${REDUCE[@]}" --nodes 2 --algorithm tree --json
    holds '.ladder[0].goodput_bps | near(3200e9 * 1.875; 0.001)'
    holds '.ladder[-1].goodput_bps == .goodput_bps.value'
}

test_one_node_has_no_links_to_explain() {
    run 0 explain "${REDUCE[@]}" --nodes 1 --measured 100GB/s --json
    holds '.ladder[0].step == "nvlink"'
    holds '[.fixes[].setting] - ["algorithm", "nccl-channels"] == []'
    run 0 explain "${REDUCE[@]}" --nodes 1 --measured 5000GB/s
    has out "Verdict: impossible"
    lacks out "inf "
}

test_the_remedies_are_those_of_nccl_and_the_fabric() {
    run 0 explain "${REDUCE[@]}" --nodes 128 --algorithm ring --oversubscription 4 \
        --node-order scattered --json
    holds '[.fixes[] | select(.gain > 0.5).setting] | contains(["oversubscription", "node-order"])'
    holds '[.fixes[].setting] | all(IN("tx-depth", "inline", "qps", "processes", "post-list") | not)'
    run 0 explain "${REDUCE[@]}" --nodes 4 --gpudirect no --adapters 4 --json
    holds '[.fixes[].setting] | contains(["gpudirect", "adapters", "sharp", "nccl-channels"])'
}

test_half_the_bus_bandwidth_has_its_causes() {
    run 3 explain "${REDUCE[@]}" --nodes 32 --measured 195GB/s --check --json
    holds '.verdict == "explained"'
    holds '[.causes[] | .setting + " " + .value] | contains(["adapters 4", "link 2xNDR"])'
    holds '[.causes[].kind] | all(. != "rate-limit")'
    # With the links ruled out, too few of them to the spines is among the first three.
    printf '[inventory]\nlink = NDR\n' >ports.ini
    run 0 explain --benchmark all_reduce_perf --gpu h100 --size 8GiB --scenario ports.ini --nodes 128 \
        --measured 195GB/s --json
    holds 'any(.causes[]; .kind == "fabric" and .setting == "oversubscription")'
}

test_a_time_is_judged_as_bus_bandwidth() {
    gather_runs 385 >runs.csv
    run 0 explain runs.csv --check --json
    holds '.measured.goodput_bps | near(385 * 8e9; 0.001)'
    gather_runs 450 >runs.csv
    run 3 explain runs.csv --check
    has out "Verdict: impossible"
    has out "450 GB/s of busbw"
}

test_two_nodes_may_beat_a_ring() {
    # Published for this set-up, on 400 GB/s of adapters.
    run 0 explain "${REDUCE[@]}" --measured 467GB/s --check
    run 3 explain "${REDUCE[@]}" --measured 467GB/s --algorithm ring --check
    has out "Verdict: impossible"
    has out "leave --algorithm out"
    # Beyond two nodes, only switches that reduce can give it.
    run 0 explain "${REDUCE[@]}" --nodes 32 --measured 500GB/s --check --json
    holds '.inferred.sharp'
}

test_a_sweep_has_nccl_tests_columns() {
    run 0 sweep "${REDUCE[@]}" --algorithm ring --vary nodes=2,8 --plot=nodes.svg
    has out "nodes busbw 90% range algbw time algorithm bottleneck"
    lacks out Gb/s
    has nodes.svg "Bus bandwidth (GB/s)"
    has nodes.svg Nodes
}

test_a_sweep_that_shares_its_network_gives_what_predict_does() {
    run 0 predict "${REDUCE[@]}" --nodes 8 --link HDR --json
    mv out predicted
    run 0 sweep "${REDUCE[@]}" --nodes 8 --vary link=NDR,HDR --vary size=4GiB,8GiB --threads 1 --json
    holds ".points[3] | del(.varied) == $(cat predicted)"
}

test_a_profile_carries_a_plateau_to_more_nodes() {
    gather_runs 350 >runs.csv
    run 0 calibrate runs.csv --output site.ini --json
    # The wire carries 397 GB/s of data, so about 12% is missing.
    holds '.parameters["link-overhead"] | .determined and (.value | near(0.115; 0.12))'
    holds '.parameters | has("gpu-launch-time") and (has("post-cost") | not)'
    holds '.error_before > 0.05 and .error_cross_validated < 0.01'
    run 0 predict --profile site.ini --benchmark all_gather_perf --nodes 4 --size 4GiB
    lacks out xtrapolated
    run 0 predict --profile site.ini --benchmark all_gather_perf --nodes 16 --size 8GiB --json
    holds '.goodput_bps.value | near(350 * 8e9; 0.02)'
    run 0 predict --profile site.ini --benchmark all_gather_perf --nodes 16 --size 8GiB
    has out "xtrapolated from a profile of 4 measurements: nodes 16"
}

test_a_fault_or_a_mixed_table_is_not_fitted() {
    gather_runs 190 >runs.csv
    run 2 calibrate runs.csv
    has err "--force"
    gather_runs 350 >runs.csv
    echo "ib_write_bw,,h100,NDR,1MiB,390 Gb/s" >>runs.csv
    run 2 calibrate runs.csv
    has err "collectives are fitted apart"
}

test_a_report_shows_the_verdict_and_the_curve() {
    gather_runs 385 >runs.csv
    run 0 report runs.csv --output runs.html
    has runs.html "Measured as expected"
    has runs.html "Bus bandwidth against message size"
    has runs.html "385 GB/s"
    lacks runs.html "Message rate"
}

test_plan_meets_a_bus_bandwidth_on_two_nodes() {
    run 0 plan --benchmark all_gather_perf --gpu h100 --size 8GiB --target 100GB/s
    has out "gives 100 GB/s in all_gather_perf of 8 GiB on 2 nodes"
    has out "--nodes sizes a cluster"
}

test_measure_points_to_nccl_tests() {
    run 2 measure 127.0.0.1 --benchmark all_reduce_perf
    has err "run nccl-tests"
}

test_the_collectives_are_listed_together() {
    run 0 list benchmarks
    grep -q "all_gather_perf reduce_scatter_perf alltoall_perf" out
}
