# shellcheck shell=bash
# Progress on a terminal, and what an interrupted command keeps. Each job here would run for many
# minutes, and is signalled only once it shows that it has come far enough.

# wait_for COMMAND...
wait_for() {
    local deadline=$((SECONDS + 300))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never happened: $*"
        sleep 0.05
    done
}

# interrupt SIGNAL PATTERN ARGUMENT...: runs goodput with standard error on a terminal, until that
# shows PATTERN. It must then end by the signal.
interrupt() {
    local signal=$1 pattern=$2 status=0
    shift 2
    : >err
    OMP_NUM_THREADS=1 TERM=xterm SHELL=/bin/bash script -qefc \
        "echo \$\$ >pid; exec env --default-signal $(printf '%q ' "$GOODPUT" "$@") >out" /dev/null >err &
    trap 'kill -KILL "$(<pid)"' EXIT
    wait_for grep -qE "$pattern" err
    kill "-$signal" "$(<pid)"
    wait $! || status=$?
    trap - EXIT
    ((status == 128 + $(kill -l "$signal"))) || fail "goodput $* exited with $status"
}

long_sweep=(sweep --link HDR --vary size=1K..64K --vary cable=1m..100m:+1m --vary tx-depth=64..1063:+1)
some=' [1-9][0-9]* of '

test_a_short_job_shows_no_progress() {
    TERM=xterm script -qec "'$GOODPUT' sweep --link HDR --vary vls=1 --output points.csv" /dev/null >out
    [[ ! -s out && -s points.csv ]]
}

test_a_sweep_keeps_its_points_beside_earlier_files() {
    echo earlier | tee points.csv >points.partial.csv
    interrupt INT "${some}700000 points" "${long_sweep[@]}" --output points.csv
    [[ $(cat points.csv points.partial.csv) == $'earlier\nearlier' ]]
    local points=$(($(wc -l <points.partial-2.csv) - 1))
    has err $'\r\033[K'"goodput: interrupted, so the result is partial: it has the first $points of 700000"
    has err "It is in points.partial-2.csv"
    awk -F, 'NR > 1 && !($4 > 1e9 && NF >= 14) { exit 1 }' points.partial-2.csv
}

test_partial_json_is_whole_and_says_so() {
    interrupt TERM "$some" "${long_sweep[@]}" --json
    holds '.partial and (.points | length > 0)'
}

test_no_progress_off_a_terminal_and_a_second_signal_ends_at_once() {
    local status=0
    mkfifo pipe
    TERM=xterm env --default-signal "$GOODPUT" "${long_sweep[@]}" --threads 2 --json >pipe 2>err &
    exec 3<pipe
    read -r _ <&3 # nothing more is read, so the first batch of points can never be written whole
    sleep 3       # past the time at which a terminal would show progress
    kill -INT $!
    # shellcheck disable=SC2317 # wait_for calls it
    is_gone() { ! kill -TERM "$1" 2>/dev/null; }
    wait_for is_gone $!
    wait $! || status=$?
    ((status == 143))
    [[ ! -s err ]]
}

test_one_long_simulation_shows_progress_and_clears_it() {
    interrupt INT '[0-9] s: working' predict --link HDR --packets 1000000000
    [[ ! -s out && $(<err) == *$'\r\033[K' ]]
}

test_reading_a_long_input_shows_progress() {
    local command
    for command in import accept; do
        mkfifo "$command.log"
        while printf 'a line of a long log\n%.0s' {1..100}; do sleep 0.01; done >"$command.log" 2>/dev/null &
        interrupt TERM '[0-9] s: ([0-9]+ lines read|working)' "$command" "$command.log"
    done
}

test_a_fabric_keeps_its_seeds() {
    interrupt INT "${some}1000 seeds" fabric fat-tree:k=8 --seeds 1000
    has out "Partial result: it has the first"
}

test_a_fabric_keeps_its_batches() {
    interrupt TERM 'working' fabric fat-tree:k=4 --link HDR --pattern incast --senders 4 --packets 1000000000 --json
    # Four senders share one HDR port, whose 200 Gb/s carry 1 to 3% of headers.
    holds '.partial and (.aggregate_bps | near(196e9; 0.02))'
    has err "from the batches that finished"
}

test_a_validation_keeps_its_rows() {
    awk 'BEGIN { print "benchmark,link,qps,size,measured"
                 for (i = 0; i < 200000; i++) print "ib_write_bw,EDR,16," 65536 + i ",97 Gb/s" }' >runs.csv
    interrupt INT "${some}200000 rows" validate runs.csv --csv
    has err "it has only the first $(($(wc -l <out) - 1)) rows"
}

test_a_partial_profile_is_marked_and_warns() {
    awk 'NR == 1 || /,cx3-docker,/' "$ROOT/data/published.csv" >runs.csv
    echo earlier >site.ini
    interrupt INT ' ([2-9]|[1-9][0-9]+) of 168 steps' calibrate runs.csv --folds 20 --output site.ini
    [[ $(<site.ini) == earlier ]]
    has out "Partial result: the profile is"
    has site.partial.ini "partial = yes"
    run 0 predict --profile site.partial.ini
    has err "the profile is from a fit that was interrupted"
}
