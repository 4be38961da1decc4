# shellcheck shell=bash
# Whom accept.sbatch pairs with whom. tests/slurm and tests/lab run the whole of it.

# play COUNT [BAD-NODE...]: plays rounds until none is wanted. Runs with a bad node fail. Nodes are
# named by their places, and ./known ends with a line for each run.
play() {
    # shellcheck source=cli/slurm/accept.sbatch
    . "$ROOT/cli/slurm/accept.sbatch"
    read_options
    seq -f 'up %g' "$1" >known
    for ((rounds = 0; rounds < 20; rounds++)); do
        choose_pairs <known >round
        [[ -s round ]] || return 0
        [[ -z $(tr ' ' '\n' <round | sort | uniq -d) ]] || fail "a node is in two pairs of a round of $1"
        awk -v bad=" ${*:2} " '{ print index(bad, " " $1 " ") || index(bad, " " $2 " ") ? "failed" : "result", $0 }' round >>known
    done
    fail "the rounds of $1 nodes do not end"
}

# count_nodes CONDITION: of the results' `partners`, `sent`, `received`, `nearest` and `furthest`.
count_nodes() {
    awk 'function meet(a, b,    gap) {
            gap = a > b ? a - b : b - a
            if (!((a, b) in seen)) { seen[a, b]; met[a]++ }
            if (!near[a] || gap < near[a]) near[a] = gap
            if (gap > far[a]) far[a] = gap
        }
        $1 == "up" { nodes++ }
        $1 == "result" { meet($2, $3); meet($3, $2); from[$2]++; to[$3]++ }
        END {
            for (i = 1; i <= nodes; i++) {
                partners = met[i]; sent = from[i]; received = to[i]; nearest = near[i]; furthest = far[i]
                count += '"$1"'
            }
            print count
        }' known
}

test_each_node_meets_three_others_as_client_and_as_server() {
    local count
    for count in 2 3 4 5 6 7 8 9 17 30 63 64; do
        play $count
        (($(count_nodes 'partners >= (nodes > 3 ? 3 : nodes - 1) && sent && received') == count)) ||
            fail "of $count nodes, one lacks a run: $(<known)"
        ((rounds <= 5)) || fail "$count nodes take $rounds rounds"
    done
    play 1
    ((rounds == 0))
}

# With 32 nodes to a leaf, a partner 32 or more places away is on another leaf.
test_partners_are_near_and_far() {
    local count
    for count in 128 4000 4001; do
        play $count
        (($(count_nodes 'furthest >= 32') == count)) || fail "of $count nodes, one crosses no uplink"
        (($(count_nodes 'nearest == 1') >= count - 1)) || fail "of $count nodes, some meet no neighbour"
        ((rounds <= 5 && $(grep -c result known) <= 3 * count / 2 + 3))
    done
}

test_a_bad_node_fails_with_three_others_who_lose_no_result() {
    play 16 5 6 11
    (($(count_nodes 'partners >= 3 && sent && received') == 13))
    local bad
    for bad in 5 6 11; do
        (($(grep -w $bad known | grep -c failed) == 3))
    done
}
