# shellcheck shell=bash disable=SC2016 # the commands' variables are for the nodes to expand
# The nodes have no RDMA device, so the benchmark is iperf3. It is paced, to leave the cores free.

SCRIPT=$ROOT/cli/slurm/accept.sbatch
SERVER='iperf3 -s -1 -p $TCP_PORT'
CLIENT='iperf3 -c $PEER -p $TCP_PORT -b 20M -n 512K -l 16K'
OPTIONS=(--limit 10 --server "$SERVER" --client "$CLIENT" --json)
RUNS=acceptance/results/network

# submit SBATCH-ARGUMENT...
submit() {
    job=$(sbatch --parsable --output=out --error=err "$@")
}

has_ended() {
    scontrol show job "$job" >state && grep -qE 'JobState=(COMPLET|FAILED)' state
}

# ends STATUS-PATTERN
ends() {
    wait_until has_ended
    grep -q " ExitCode=$1:0" state || fail "the job did not exit with $1: $(grep ExitCode state)"
}

# submit_all OPTION...
submit_all() {
    submit -N 5 "$SCRIPT" "${OPTIONS[@]}" "$@"
}

# have_met COUNT NODE...: each has results with that many others, and at both ends of a run.
have_met() {
    local node
    find $RUNS -name 'n?+n?.log' -printf '%f\n' | sed 's/\.log//' >pairs
    for node in "${@:2}"; do
        (($(sed -n "s/^$node+//p; s/+$node$//p" pairs | sort -u | wc -l) >= $1)) &&
            grep -q "^$node+" pairs && grep -q "+$node$" pairs && continue
        fail "$node has only: $(grep "$node" pairs)"
    done
}

# lack_results NODE...: `accept` lists all five, and has a figure for the others. Whether those pass is
# left open, as the figures are of the pace and of how busy this machine is.
lack_results() {
    holds '[.nodes[].name] == ["n1", "n2", "n3", "n4", "n5"]'
    holds 'all(.nodes[]; (.status == "no-result") == (.figures == []))'
    holds '[.nodes[] | select(.status == "no-result") | .name] | join(" ") == "'"$*"'"'
}

note_results() {
    find acceptance/results -type f ! -name '*.failed-*' -printf '%p %i %T@\n' | sort >"$1"
}

test_a_node_dies_in_its_first_run_and_the_job_is_resumed() {
    submit_all --server '[[ $(hostname) != n4 ]] || { touch serving; sleep 60; }; '"$SERVER"
    wait_until test -e serving
    kill_node n4
    ends 3
    has err 'n4 does not answer'
    have_met 3 n1 n2 n3 n5
    [[ $(echo $RUNS/*failed*) == $RUNS/n3+n4.failed-$job-????.log ]] || fail "not just n3's run failed"
    lack_results n4
    has acceptance/report.html n4
    note_results first
    cp $RUNS/n3+n4.failed-* failure

    revive_nodes
    submit_all
    ends '[03]'
    have_met 3 n1 n2 n3 n4 n5
    lack_results
    note_results second
    [[ -z $(comm -23 first second) ]] || fail "a result was lost or measured again"
    ! comm -13 first second | grep -v n4 || fail "a pair was measured that was not needed"
    cmp failure acceptance/jobs/"$job"-*/earlier/network/n3+n4.failed-*

    submit_all
    ends '[03]'
    note_results third
    cmp second third

    submit_all --client "$CLIENT -R"
    ends 2
    has err 'holds the results of another benchmark'
}

# Slurm still takes the node to be alive, and ends any step that has a task for it.
test_a_node_is_dead_from_the_start() {
    submit -N 5 --no-kill --wrap "touch started; until [ -e killed ]; do sleep 0.1; done
        exec '$SCRIPT' --partners 1 --turns 2 ${OPTIONS[*]@Q}"
    wait_until test -e started
    kill_node n2
    touch killed
    ends 3
    have_met 1 n1 n3 n4 n5
    lack_results n2
    note_results first

    revive_nodes
    submit_all --partners 1 --again 'n[4]'
    ends '[03]'
    have_met 1 n1 n2 n3 n4 n5
    note_results second
    diff <(comm -23 first second | cut -d ' ' -f 1) <(grep n4 first | cut -d ' ' -f 1)
    (($(find acceptance/jobs -path '*/earlier/*' -type f | wc -l) == $(grep -c n4 first)))
}
