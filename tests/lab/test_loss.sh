# shellcheck shell=bash
# netem loses packets at random each way, as the model's `loss` does. Debian's kernel cannot seed it,
# so the runs have 75 to 220 losses each, which leaves about 5% of chance in a goodput.

WRITES=(--benchmark ib_write_bw --size 1024 --mtu 1024 --tx-depth 16 --cq-mod 1)

# lossy_wire PERCENT: 16 packets in flight fill it, far below the 128 at which Soft-RoCE stops. A busy
# machine adds delays of its own, so each further try takes everything twice as slowly.
lossy_wire() {
    shape "rate $((8000 >> TRY))kbit delay $((5 << TRY))ms loss $1%"
    TIMEOUT_CODE=$((13 + TRY))
}

# The shaper is as in test_calibrate.sh. Its delay is given, since a fitted one takes in a busy
# machine's and lengthens the model's timeouts. Soft-RoCE has no adaptive timeout.
fits() {
    run 0 calibrate "$@" --force --folds 0 --json --packet-overhead 58 --cable $((1000 << TRY))km \
        --hca-first-timeout 0 --fit link-rate,hca-resend-time
}

measures_without_loss() {
    lossy_wire 0
    measure "${WRITES[@]}" --iterations 800 --repeats 1 --output clean.csv
    measure --benchmark ib_send_lat --size 64 --iterations 20 --repeats 2
    # One round trip warms up, and each has a message each way.
    holds '.measurements[0].labels | .counters == "none" and .["peer-counters"] == "none" and
        .["counted-messages"] == "82"'
    ! says client.err counted || fail "counters that did not rise are shown"
}

# measures_at PERCENT: leaves the row in PERCENT.csv.
measures_at() {
    lossy_wire "$1"
    measure "${WRITES[@]}" --iterations 2500 --repeats 1 --ack-timeout "$TIMEOUT_CODE" \
        --loss "$1%" --output "$1.csv"
    holds '.measurements[0].labels | (.counters | test("completer_retry_err=")) and
        (.["peer-counters"] | test("out_of_seq_request="))'
    has client.err 'counted at the peer: '
    has client.err 'a port sent packets again'
}

# With its loss taken out, a row's counters must tell it. Chance alone leaves 8% in 150 losses.
counters_tell() {
    sed '1s/,loss,/,netem,/' "$1.csv" >unstated.csv
    fits unstated.csv
    is_near "counted loss, in percent" "$(jq '100 * .parameters.loss.prior' out)" "$1" 0.30
}

predicts_perftest_at() {
    lossy_wire "$1"
    perftest ib_write_bw 1024 -t 16 -Q 1 -n 2500 -u "$TIMEOUT_CODE"
    run 0 predict --profile site.ini "${WRITES[@]}" --iterations 2500 --loss "$1%" \
        --ack-timeout $((4096 << TIMEOUT_CODE))ns --json
    is_near "predicted at $1% loss" "$(jq .goodput_bps.value out)" "$(<perftest_result)" 0.20
}

fits_and_predicts() {
    measures_without_loss
    measures_at 3
    measures_at 6
    fits clean.csv 3.csv 6.csv --output site.ini
    jq -r '.parameters | to_entries[] | select(.value.determined) | "fitted \(.key): \(.value.text)"' out
    predicts_perftest_at 4.5
    predicts_perftest_at 8
    counters_tell 6
}

test_a_fit_predicts_perftest_at_other_loss_rates() {
    steadily fits_and_predicts
}
