# shellcheck shell=bash

# With no link overhead, EDR carries 99.30 Gb/s of 64 KiB writes. 49.65 is half of that.
own_runs() {
    cat >runs.csv <<END
benchmark,case,health,link,pcie,link-overhead,size,measured
ib_write_bw,good,ok,EDR,gen4x16,0,65536,99.2 Gb/s
ib_write_bw,slow,ok,EDR,gen4x16,0,65536,49.65 Gb/s
ib_write_bw,=sick,unexplained,EDR,gen4x16,0,65536,10 Gb/s
END
}

test_own_runs_are_compared_and_misses_shown() {
    own_runs
    run 0 validate runs.csv --json
    holds '[.runs[].rows[0].in_range] == [true, false, false] and (.runs[1].bias | near(1; 0.005))'
    holds '[.runs[].excluded] == [null, null, "unexplained"] and (has("held_out") | not)'
    holds '.classes.large | .runs == 2 and .coverage == 0.5 and (.median | near(0.5; 0.01))'
    run 0 validate runs.csv
    has out "miss"
    has out "not scored: unexplained"
}

test_it_agrees_with_predict() {
    own_runs
    run 0 predict --link EDR --pcie gen4x16 --link-overhead 0 --json
    local predicted
    predicted=$(jq -c .goodput_bps out)
    run 0 validate runs.csv --json
    holds ".runs[0].rows[0].predicted == $predicted"
}

test_flags_fill_in_a_tables_set_up() {
    printf 'size,measured\n65536,92.5 Gb/s\n' >runs.csv
    run 0 validate runs.csv --benchmark ib_write_bw --link 100GbE --json
    holds '.runs[0].rows[0].predicted.value | near(92.56e9; 0.002)'
}

test_csv_has_a_line_for_each_row_and_keeps_text_as_text() {
    own_runs
    run 0 validate runs.csv --csv
    (($(wc -l <out) == 4)) || fail "not a header and three rows"
    has out "case,benchmark,class,size,metric,measured,predicted,low,high,error,in_range,excluded"
    ! grep -qE '^"?=' out || fail "a spreadsheet would take the case for a formula"
}

test_a_refused_row_is_a_full_miss_and_is_named() {
    printf '%s\n' benchmark,hca,link,measured 'ib_write_bw,connectx-5,EDR,98 Gb/s' \
        'ib_write_bw,connectx-3,HDR,190 Gb/s' >runs.csv
    run 0 validate runs.csv --json
    holds '.runs[1] | .error == 1 and .rows[0].predicted == null'
    has err "runs.csv:3"
    sed -i 2d runs.csv
    run 2 validate runs.csv
    has err "faster than connectx-3"
}

test_the_published_runs_all_get_an_answer() {
    run 0 validate --json
    holds '[.runs[].rows[].predicted | select(. != null)] | length == 753 + 13 + 771 + 1044'
    holds '.held_out.classes | keys == ["collective", "collective-small", "far-gpu", "ipoib", "large", "latency", "small", "transfer-time"]'
    holds '.runs[] | select(.case == "qdr-200m") | .excluded == "assumed"'
}

test_a_datagram_gets_the_mtu_that_its_size_needs() {
    printf 'benchmark,link,size,measured\nibv_ud_pingpong,EDR,4096,14 Gb/s\n' >runs.csv
    run 0 validate runs.csv
    run 0 predict --benchmark ib_send_bw --transport ud --link 100GbE --size 2000 --json
    holds '.settings.mtu.value == "2048"'
    run 2 predict --benchmark ib_send_bw --transport ud --link 100GbE --size 2000 --mtu 1024
    run 2 predict --benchmark ib_send_bw --transport ud --link 100GbE --size 8192
    has err "use --size 4096"
}

test_options_that_do_not_go_together_are_refused() {
    own_runs
    run 2 validate --link EDR
    has err "name their file"
    run 2 validate runs.csv --refit
    has err "goodput calibrate"
    run 2 validate --output .
    run 2 validate --refit --output missing
    run 2 validate runs.csv --json --csv
    run 2 validate runs.csv --plot picture.bmp
}

test_a_run_without_a_link_is_pointed_out() {
    printf 'benchmark,size,measured\nib_write_bw,65536,390 Gb/s\n' >run.csv
    run 0 validate run.csv
    has err "names no link"
    run 0 validate run.csv --link NDR --json
    holds '.warnings == []'
}

test_plain_arithmetic_is_scored_beside_the_model() {
    # The wire: 99.30 Gb/s, as above. A gen3 x8 slot: 63.0 Gb/s, less 24 bytes in each 280.
    printf '%s\n' link,pcie,mps,size,measured 'EDR,gen4x16,256,65536,90 Gb/s' \
        'EDR,gen3x8,256,65536,50 Gb/s' >runs.csv
    run 0 validate runs.csv --benchmark ib_write_bw --json
    holds '[.runs[].rows[0].baseline] | (.[0] | near(99.30e9; 0.001)) and (.[1] | near(57.6e9; 0.005))'
    holds '.baseline.large | (.median | near((0.103 + 0.152) / 2; 0.03)) and (.p90 | near(0.152; 0.04))'
}
