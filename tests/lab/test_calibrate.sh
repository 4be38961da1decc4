# shellcheck shell=bash

# predicts OPTION...: the profile against a run that calibration did not make.
predicts() {
    local measured
    shape "$(<wire)"
    measure --repeats 1 "$@"
    measured=$(jq '.measurements[0].goodput_bps' out)
    run 0 predict --profile site.ini --json "$@"
    is_near "${*:2:5}" "$(jq .goodput_bps.value out)" "$measured" 0.10
}

# The shaper counts 58 bytes a packet: no preamble, gap or check sequence, which make up RoCE's 82.
# Each millisecond of its delay is 200 km of fibre, at 5 ns/m.
recovers_the_wire() {
    local rate_kbps delay_ms
    telling_wire >wire
    read -r rate_kbps delay_ms < <(tr -dc '0-9 \n' <wire)
    shape "$(<wire)"
    listen
    start 2 client "exec goodput calibrate --peer $SERVER $PATIENT --ack-timeout 23 --quick \
        --force --packet-overhead 58 --fit link-rate,cable --folds 0 --output site.ini --json"
    ends client 0
    ends listener 0
    cp client.out out
    holds '.parameters["link-rate"].determined and .parameters.cable.determined'
    is_near link-rate "$(jq '.parameters["link-rate"].value' out)" $((rate_kbps * 1000)) 0.10
    is_near "cable, for $delay_ms ms" "$(jq .parameters.cable.value out)" $((delay_ms * 200000)) 0.10
}

test_calibration_recovers_the_wire_and_predicts_other_runs() {
    steadily recovers_the_wire
    run 0 import site-runs.csv --json
    holds 'all(.measurements[]; .mtu != "256" and .["outstanding-reads"] != "4")'
    steadily predicts --benchmark ib_write_bw --size 4K --mtu 256 --iterations 100
    steadily predicts --benchmark ib_read_bw --size 2K --outstanding-reads 4 --iterations 60
}

test_a_refused_fit_keeps_its_measurements() {
    listen
    start 2 client "exec goodput calibrate --peer $SERVER $PATIENT --benchmark ib_write_bw \
        --quick --duration 10ms --output site.ini"
    ends client 2
    ends listener 0
    has client.err 'software RoCE'
    has client.err '--force'
    [[ ! -e site.ini ]] || fail "a profile was written"
    run 0 import site-runs.csv --json
    holds "(.measurements | length) == $(grep -c '^\[' client.err)"
}
