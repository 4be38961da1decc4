# shellcheck shell=bash
# accept.sbatch with real verbs. The guests have no Slurm, so the lab starts its tasks in srun's place.

# accept_guests STATUS OPTION...: Slurm's names for them, gpu1 and gpu2, are not their host names.
# Emulation is unsteady, so no figure is to fail a node.
# shellcheck disable=SC2317,SC2031,SC2094 # the script calls these functions, and has its own files
accept_guests() {
    local status=0
    (
        trap - ERR
        # shellcheck source=cli/slurm/accept.sbatch
        . "$ROOT/cli/slurm/accept.sbatch"
        list_nodes() {
            printf 'gpu%d 192.0.2.%d\n' 1 1 2 2
        }
        launch() {
            local node
            while read -r node; do
                start "${node#gpu}" "$node" "SLURMD_NODENAME=$node exec $(printf '%q ' "${@:2}")"
            done <"$1"
            while read -r node; do await "$node" && cat "$node.out"; done <"$1"
        }
        SLURM_JOB_ID=1 PATH=${GOODPUT%/*}:$PATH main --limit 240 --json --tolerance 90% "${@:2}"
    ) >out 2>err &
    wait $! || status=$?
    ((status == $1)) || fail "accept.sbatch exited with $status, not $1"
}

# runs_are TEXT: the ends of each result.
runs_are() {
    run 0 import acceptance/results/*/*.csv --json
    holds '[.measurements[] | select(.goodput_bps > 0).labels |
        "\(.node) \(.device) \(.["peer-node"]) \(.["peer-device"])"] | sort | join(", ") == "'"$1"'"'
}

test_the_batch_script_measures_each_rail_and_resumes() {
    local flags="--size 4K --duration 0.3s --repeats 1 --ack-timeout 17 $PATIENT"
    add_second_socket
    WIRES=eth1 shape loss 100%
    accept_guests 3 --measure "$flags"
    holds '[.nodes[].name] == ["gpu1", "gpu2"] and
        any(.nodes[].evidence[]; .port == "rxe1" and (.text | test("retry counter exceeded")))'
    has acceptance/results/nodes/gpu2.txt rxe1
    runs_are 'gpu1 rxe0 gpu2 rxe0, gpu2 rxe0 gpu1 rxe0'
    cp -r acceptance/results/ethernet-1 first

    WIRES=eth1 shape delay 0ms
    accept_guests 0 --measure "$flags"
    holds '[.nodes[] | .name, .status] == ["gpu1", "pass", "gpu2", "pass"]'
    runs_are 'gpu1 rxe0 gpu2 rxe0, gpu1 rxe1 gpu2 rxe1, gpu2 rxe0 gpu1 rxe0, gpu2 rxe1 gpu1 rxe1'
    diff -r first acceptance/results/ethernet-1
}

# The server starts late, as one on a slow node does, and perftest's client does not wait.
test_the_batch_script_runs_perftest() {
    # shellcheck disable=SC2016 # for the guests to expand
    local perftest='ib_write_bw -d $DEVICE -i $IB_PORT -p $TCP_PORT -s 4K -n 1000 -u 20 -x 1 -F'
    accept_guests 0 --server "sleep 2; $perftest" --client "$perftest \$PEER"
    holds '[.nodes[] | .name, .status, .figures[0].port] == ["gpu1", "pass", "rxe0", "gpu2", "pass", "rxe0"]'
}
