# shellcheck shell=bash
# What accept.sbatch does with a run that ends well but has no true figure.

# measure_pair COMMAND: runs a rail of the nodes a and b on this machine. Each end runs the command,
# with its side in $1 and the number of its run in $2; it is followed by a table of $rate.
# shellcheck disable=SC2317,SC2034,SC2154 # the script calls `launch`, and shares these variables
measure_pair() (
    # shellcheck source=cli/slurm/accept.sbatch
    . "$ROOT/cli/slurm/accept.sbatch"
    trap - ERR
    list_nodes() { printf '%s\n' 'a a' 'b b'; }
    launch() {
        local node
        while read -r node; do SLURMD_NODENAME=$node "${@:2}"; done <"$1"
    }
    cat >benchmark <<END
echo >>"$PWD/\$1.runs"
set -- "\$1" "\$(wc -l <"$PWD/\$1.runs")"
rate='196.00 196.00 0.373840'
$1
echo 'RDMA_Write BW Test'
echo '#bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]'
echo "65536 5000 \$rate"
echo -----
END
    rm -f client.runs server.runs
    read_options --server "bash $PWD/benchmark server" --client "bash $PWD/benchmark client"
    SLURM_JOB_ID=1 open_folder
    printf '%s network=:\n' a b >"$work/ports"
    PATH=${GOODPUT%/*}:$PATH measure_rail network 2>said
)

CLOCK_FAILS='echo "Correlation coefficient r^2: 0.74 < 0.9" >&2'

# In a two-way run, the client has no sign that the server's half counted as zero.
test_a_run_that_perftest_could_not_time_is_made_again() {
    measure_pair "case \$1\$2 in
        client1) $CLOCK_FAILS; rate='0.00 0.00 0.000000' ;;
        server2) $CLOCK_FAILS ;;
        client2) rate='98.00 98.00 0.186920' ;;
        esac"
    (($(wc -l <client.runs) == 4)) # two untimed runs, and one in each direction
    run 0 accept acceptance/results --link HDR --json
    holds '[.nodes[].figures[].value] | length == 2 and all(near(196e9; 0.001))'
}

test_a_node_that_never_times_a_run_is_given_up() {
    measure_pair "[[ \$GOODPUT_NODE == a ]] || $CLOCK_FAILS"
    (($(wc -l <client.runs) == 3))
    run 3 accept acceptance/results --link HDR
    has out 'could not calibrate its clock on b'
}

test_output_without_a_figure_is_no_result_and_the_next_job_repeats_it() {
    local inventory="printf '%s\\n' '3b:00.0 Infiniband controller: Mellanox' 'LnkSta: Speed 16GT/s, Width x16'"
    measure_pair "$inventory; [[ \$2 != 1 ]] || rate='0.00 0.00 0.000000'"
    run 3 accept acceptance/results --link HDR
    has out 'a printed no figure'
    measure_pair :
    (($(wc -l <client.runs) == 2)) # that run, and the one in the other direction
    run 0 accept acceptance/results --link HDR
}
