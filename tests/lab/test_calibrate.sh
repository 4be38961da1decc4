# shellcheck shell=bash

# predicts OPTION...: the profile against a run that calibration did not make.
predicts() {
    local measured
    shape "$SLOW_WIRE"
    measure --repeats 1 "$@"
    measured=$(jq '.measurements[0].goodput_bps' out)
    run 0 predict --profile site.ini --json "$@"
    is_near "$*" "$(jq .goodput_bps.value out)" "$measured" 0.10
}

# The shaper counts 58 bytes a packet: no preamble, gap or check sequence, which make up RoCE's 82.
# Its 50 ms are 10,000 km of fibre at 5 ns/m.
recovers_the_wire() {
    shape "$SLOW_WIRE"
    listen
    start 2 client "exec goodput calibrate --peer $SERVER $PATIENT --ack-timeout 23 --quick \
        --force --packet-overhead 58 --fit link-rate,cable --folds 0 --output site.ini --json"
    ends client 0
    ends listener 0
    cp client.out out
    holds '.parameters["link-rate"].determined and .parameters.cable.determined'
    is_near link-rate "$(jq '.parameters["link-rate"].value' out)" 2e6 0.10
    is_near cable "$(jq .parameters.cable.value out)" 1e7 0.10
}

test_calibration_recovers_the_wire_and_predicts_other_runs() {
    steadily recovers_the_wire
    run 0 import site-runs.csv --json
    holds 'all(.measurements[]; .mtu != "256" and .["outstanding-reads"] != "4")'
    steadily predicts --benchmark ib_write_bw --size 16K --mtu 256 --iterations 50
    steadily predicts --benchmark ib_read_bw --size 2K --outstanding-reads 4 --iterations 120
}
