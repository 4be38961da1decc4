# shellcheck shell=bash
# The five worked examples of docs/explaining.md, whose figures are real measurements.

EXAMPLES=$ROOT/data/examples

test_1342_mib_on_ddr_is_normal() {
    run 0 explain --scenario "$EXAMPLES/ddr-slot.ini" --measured 1342MiB/s --check --json
    holds '.bottleneck == "pcie" and (.goodput_bps.value | near(1342 * 8 * 1048576; 0.1))'
    holds 'all(.fixes[] | select(.setting | startswith("link")); .gain < 0.005)'
    run 0 explain --scenario "$EXAMPLES/ddr-slot.ini" --measured 700MiB/s --json
    holds '.verdict == "explained" and .causes[0].setting == "pcie" and .causes[0].value == "gen1x4"'
}

test_verbs_and_mpi_fit_together_but_one_node_does_not() {
    run 0 explain "$EXAMPLES/verbs-and-mpi.csv" --json
    holds '[.runs[].verdict] == ["as-expected", "as-expected", "as-expected", "as-expected", "impossible"]'
    run 0 explain "$EXAMPLES/verbs-and-mpi.csv"
    has out "Shared memory"
    has out "are 24% of the bus"
    has out "less than twice one"
    has out "A ping-pong is slower than a stream"
}

test_rdma_cm_points_to_the_path_records_rate() {
    run 0 explain "$EXAMPLES/rdma-cm.csv" --json
    holds '[.runs[].verdict] == ["as-expected", "explained"]'
    holds '.causes[0] | .setting == "rate-limit" and .value == "4xSDR" and (.check | contains("saquery"))'
    holds 'all(.causes[]; .setting != "mtu")'
}

test_tcp_is_bound_by_a_core() {
    run 0 explain "$EXAMPLES/ipoib.csv" --check --json
    holds '.run == "tcp" and .bottleneck == "host"'
    holds '[.fixes[] | select(.title == "a faster link") | .gain < 0.02] == [true]'
    holds 'all(.fixes[], .combined_fixes[] | select(.setting == "pcie"); .gain < 0.02)'
    run 0 explain "$EXAMPLES/ipoib.csv"
    has out "idle while each side turns round"
    has out "counts both directions"
}

test_the_long_cable_is_starved_of_credits() {
    run 3 explain "$EXAMPLES/long-cable.csv" --check --json
    holds '[.runs[].verdict] == ["as-expected", "explained"] and .causes[0].setting == "vls"'
    holds '.run == "between-sites" and .bottleneck == "credits" and .cable.starved_of == "credits"'
    holds '[.fixes[] | select(.setting | IN("vls", "switch")) | .goodput_bps | near(3.39e9 * 8; 0.1)] == [true, true]'
    # A lane's 125 blocks hold three packets of 2048 bytes, or seven of 1024.
    holds 'any(.fixes[], .combined_fixes[]; .settings.mtu == "1024" and .gain > 1 / 6)'
    holds '.fixes[] | select(.setting == "tx-depth") | .gain < 0.005'
    run 0 explain --scenario "$EXAMPLES/long-cable.ini"
    has out "max_op_vls 1"
}
