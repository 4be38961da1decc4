# shellcheck shell=bash
# No output replaces an input or another output, and a command that is stopped leaves nothing behind.

runs=$ROOT/data/examples/long-cable.csv
short_sweep=(sweep --link EDR --vary 'vls=1,2')
long_sweep=(sweep --link HDR --vary cable=1m..10km:1000 --vary size=64K..8M:500 --threads 2)

# refused TEXT ARGUMENT...: exits with 2, says TEXT, and makes no file.
refused() {
    local before
    touch out err
    before=$(find . | sort)
    run 2 "${@:2}"
    has err "$1"
    [[ $(find . | sort) == "$before" ]] || fail "goodput ${*:2} made a file"
}

# until_true COMMAND...: waits for up to a minute.
until_true() {
    for _ in {1..3000}; do
        if "$@"; then return; fi
        sleep 0.02
    done
    fail "never came true: $*"
}

# Starts goodput as $process, with the signals that bash would have it ignore.
start() {
    env --default-signal "$GOODPUT" "$@" >out 2>err &
    process=$!
    trap 'kill -KILL "$process" 2>/dev/null || true' EXIT
}

ends_by() {
    local status=0
    kill "-$1" "$process"
    wait "$process" || status=$?
    trap - EXIT
    ((status == 128 + $(kill -l "$1"))) || fail "$1 gave status $status"
}

has_threads() {
    local threads=("/proc/$process/task/"*)
    ((${#threads[@]} > 1))
}

test_two_outputs_may_not_be_one_file_by_any_spelling() {
    local other
    mkdir folder
    ln -s . here
    ln -s new dangling
    ln -s ../dangling folder/twice
    for other in new ./new "$PWD//new" folder/../new here/here/new dangling folder/twice; do
        refused "need a file each" import "$runs" --output new --scenario-output "$other"
    done
    echo earlier >new
    ln new hard
    for other in ./new dangling hard; do
        refused "need a file each" import "$runs" --output new --scenario-output "$other"
    done
    [[ $(cat new) == earlier ]]
    run 0 import "$runs" --output new --scenario-output folder/new
    run 0 import "$runs" --output /dev/null --scenario-output /dev/null
}

test_a_plot_and_the_names_that_a_command_derives_are_outputs_too() {
    # With files as well as --peer, nothing is measured even if the outputs are let through.
    local calibrating=(calibrate "$runs" --peer unused)
    ln -s a.svg points.csv
    refused "need a file each" "${short_sweep[@]}" --output points.csv --plot a.svg
    refused "need a file each" "${short_sweep[@]}" --output points.csv --plot=a.svg
    refused "need a file each" "${short_sweep[@]}" --plot=a.svg --keep a.svg/
    refused "./sweep.dat, which --keep writes" "${short_sweep[@]}" --output sweep.dat --plot --keep .
    refused "need a file each" "${short_sweep[@]}" --output new/style.gp --plot --keep ./new/.
    refused "need a file each" "${calibrating[@]}" --output a.ini --runs-output ./a.ini
    ln -s b.svg a-runs.csv
    refused "which --peer writes" "${calibrating[@]}" --output a.ini --plot b.svg
    ln -s b.svg fitted.ini
    refused "which --refit writes" validate --refit --output . --plot b.svg
    run 0 "${short_sweep[@]}" --output cable.dat --plot b.svg --keep .
}

test_no_kept_script_or_data_replaces_an_input() {
    # guards ARGUMENT...: each file that the command keeps is refused as its input.
    guards() {
        local file
        rm -rf kept
        run 0 "$@" --keep kept
        for file in kept/*; do
            refused "is also an input" "$@" --keep kept --catalogue "$file"
        done
    }
    guards "${short_sweep[@]}" --plot
    guards fabric star:hosts=4 --plot a.svg
    guards report "$runs" --output a.pdf
    echo 'link = SDR' | tee a.ini >b.ini
    guards report --scenario a.ini --scenario b.ini --benchmark ib_send_lat --output a.html
    # Without --keep, they are left beside the plot if gnuplot fails.
    mkdir a.svg.plots
    cp "$runs" a.svg.plots/agreement-goodput.dat
    refused "is also an input" validate a.svg.plots/agreement-goodput.dat --plot a.svg
    refused "is also an input" calibrate a.svg.plots/agreement-goodput.dat --output c.ini --plot a.svg
}

test_a_redirection_may_not_be_an_output_file() {
    refused "standard output and --output out" "${short_sweep[@]}" --output out --plot
    refused "standard output and --scenario-output" import "$runs" --scenario-output ./out
    refused "standard error and --output" import "$runs" --output err
}

# shellcheck disable=SC2094 # reading and writing one file is the point
test_standard_input_is_an_input() {
    cp "$runs" f.html
    refused "is also an input" import - --output f.html <f.html
    refused "is also an input" import --scenario-output f.html <f.html
    refused "is also an input" import /dev/stdin --output f.html <f.html
    refused "is also an input" report - --output f.html <f.html
    refused "is also an input" calibrate - --output f.html <f.html
    refused "is also an input" "${short_sweep[@]}" --scenario - --output f.html <f.html
    cmp "$runs" f.html
}

test_a_descriptor_is_appended_to_and_a_link_is_written_through() {
    echo earlier | tee log >third
    "$GOODPUT" import "$runs" --output /dev/stdout --scenario-output /dev/fd/3 --link QDR \
        >>log 3>>third 2>err
    [[ $(head -n 1 log) == earlier && $(head -n 1 third) == earlier ]]
    has log QDR
    has third 'link = '
    mkdir folder
    ln -s new.csv folder/link.csv
    run 0 import "$runs" --output folder/link.csv
    [[ -L folder/link.csv && -s folder/new.csv ]]
}

test_a_replaced_file_keeps_its_permissions() {
    echo earlier >private.csv
    chmod 600 private.csv
    run 0 import "$runs" --output private.csv
    [[ $(stat -c %a private.csv) == 600 ]]
}

test_a_stopped_sweep_leaves_the_old_file_and_no_scratch() {
    local signal
    mkdir results
    echo earlier >results/points.csv
    for signal in INT TERM HUP KILL; do
        start "${long_sweep[@]}" --output results/points.csv
        until_true has_threads
        ends_by $signal
        [[ $signal == KILL ]] || rm -f results/points.partial.csv # if any point was finished
        [[ $(ls -A results) == points.csv && $(cat results/points.csv) == earlier ]]
    done
}

test_a_stopped_sweep_has_printed_whole_rows() {
    start "${long_sweep[@]}" --csv
    until_true test -s out
    ends_by TERM
    [[ -z $(tail -c 1 out) ]]
}

test_a_stopped_drawing_ends_gnuplot_and_leaves_no_scratch_folder() {
    local signal
    mkdir bin scratch results
    printf '#!/bin/sh\necho $$ >"%s/started"\nexec sleep 100\n' "$PWD" >bin/gnuplot
    chmod +x bin/gnuplot
    echo earlier >results/a.svg
    for signal in INT TERM HUP; do
        rm -f started
        PATH=$PWD/bin:$PATH TMPDIR=$PWD/scratch start "${short_sweep[@]}" --threads 2 \
            --output results/a.csv --plot results/a.svg
        until_true test -s started
        ends_by $signal
        [[ -z $(ls -A scratch) && ! -e /proc/$(cat started) ]]
        [[ $(echo results/*) == "results/a.csv results/a.svg" ]]
        [[ $(wc -l <results/a.csv) == 3 && $(cat results/a.svg) == earlier ]]
    done
}

test_under_nohup_a_hangup_does_not_stop_a_drawing() {
    mkdir bin
    # shellcheck disable=SC2016 # the script expands these
    printf '#!/bin/sh\nkill -HUP $PPID\nexec %q "$@"\n' "$(command -v gnuplot)" >bin/gnuplot
    chmod +x bin/gnuplot
    PATH=$PWD/bin:$PATH nohup "$GOODPUT" "${short_sweep[@]}" --plot a.svg >out 2>err
    has a.svg '</svg>'
}

test_a_command_in_a_message_quotes_its_file() {
    run 2 "${short_sweep[@]}" --output 'my plot.svg'
    has err "--plot='my plot.svg'"
}

test_a_write_that_fails_is_reported_and_keeps_the_old_file() {
    mkdir results
    echo earlier >results/runs.csv
    (ulimit -f 8 && run 1 import "$ROOT/data/published.csv" --output results/runs.csv)
    has err "cannot write results/runs.csv: File too large"
    [[ $(ls -A results) == runs.csv && $(cat results/runs.csv) == earlier ]]
    run 1 import "$runs" --output /dev/full
    has err "No space left"
}
