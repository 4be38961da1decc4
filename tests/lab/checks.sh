# shellcheck shell=bash
# What the live tests share, beside the checks of the command-line tests.
# shellcheck source=tests/cli/checks.sh
. "$ROOT/tests/cli/checks.sh"
# shellcheck source=tests/lab/guests.sh
. "$ROOT/tests/lab/guests.sh"

SERVER=192.0.2.1
# Far below what emulation carries, so that the shaper alone sets the result.
export SLOW_WIRE='rate 2mbit delay 50ms'
export AS_USER='setpriv --reuid 65534 --regid 65534 --clear-groups'
# A busy machine stalls the guests, which must not look like a lost packet or a dead peer.
PATIENT='--timeout 120s'

# Undoes whatever an earlier test, perhaps a failed one, left behind.
reset_lab() {
    local job pid
    for job in "$LAB"/test_*/*.job; do
        job=${job%.job}
        [[ -e $job.status || ! -s $job.pid ]] && continue
        pid=$(<"$job.pid")
        on "$(<"$job.guest")" "kill -KILL $pid; true"
        await "$job"
    done
    [[ -e $LAB/spoilt ]] || return 0
    on_both /opt/reset
    rm "$LAB/spoilt"
}

# check_wires 1|2: so many wires carry packets, or else this prints what the guests counted.
check_wires() {
    local servers=("$SERVER" 198.51.100.1) address
    (($1 == 1)) || add_second_socket
    for address in "${servers[@]::$1}"; do
        on 2 "for try in {1..15}; do /boot/busybox ping -c 1 -W 2 $address && exit; done; exit 1" >/dev/null && continue
        echo "$address does not answer guest 2"
        on_both 'cat /proc/net/dev; grep virtio /proc/interrupts; tc -s qdisc; dmesg | tail -n 5'
        cat other.out step.out "$LAB"/emulator?
        return 1
    done
}

says() {
    grep -qs -- "$2" "$1"
}

# listen [OPTION...]: starts the job "listener" on guest 1.
# shellcheck disable=SC2120 # the tests give it options
listen() {
    start 1 listener "exec goodput measure --listen $PATIENT $*"
    wait_until has_begun listener 'listening on'
}

# has_begun JOB PATTERN: it has printed that, or has ended.
has_begun() {
    says "$1.err" "$2" || is_there "$(<"$1.guest")" "$1.status"
}

has_grown() {
    (($(stat -c %s "$1") > $2))
}

# call [OPTION...]: starts the job "client" on guest 2.
call() {
    start 2 client "exec goodput measure $SERVER $PATIENT --ack-timeout 23 $*"
}

# measure [OPTION...]: a whole session, whose JSON is left in ./out for `holds`.
measure() {
    listen
    call --json "$@"
    ends client 0
    ends listener 0
    cp client.out out
}

# perftest BENCHMARK SIZE [OPTION...]: leaves bits a second, or seconds, in ./perftest_result. Its
# bandwidth has a figure or two here, so that is taken from the message rate, which has more.
perftest() {
    local command="$1 -s $2 -m 1024 -x 1 -F ${*:3}"
    start 1 perftest_server "exec $command"
    on 1 "until ss -Htln | grep -q :18515; do sleep 0.1; done"
    on 2 "exec $command $SERVER"
    ends perftest_server 0
    awk -v size="$2" -v kind="${1##*_}" \
        '$1 == size { print kind == "bw" ? $5 * 1e6 * size * 8 : $5 / 1e6 }' step.out >perftest_result
}

# is_near LABEL VALUE REFERENCE SHARE: prints the figures, whether or not they agree.
is_near() {
    awk -v label="$1" -v value="$2" -v reference="$3" -v share="$4" 'BEGIN {
        error = reference > 0 ? value / reference - 1 : 1
        printf "%-44s %10.4g against %10.4g  %+.1f%%\n", label, value, reference, 100 * error
        exit (error > share || error < -share)
    }' || exit
}

# Prints a wire on which a delay can be told from the emulators' own. On a quiet machine that is
# $SLOW_WIRE. A busy one adds milliseconds to each packet, as ping or a failed try shows, and so gets
# a longer delay, up to nearly the 200 ms of the longest cable that the model takes. The rate falls
# in step, as Soft-RoCE keeps no more than 128 packets in flight. A test's first tries
# share one such wire.
telling_wire() {
    ((TRY == 1)) && [[ -s first_wire ]] && cat first_wire && return
    shape delay 10ms
    on 2 "/boot/busybox ping -c 15 -i 0.1 $SERVER"
    sed -n 's/.* time=\([0-9.]*\) ms/\1/p' step.out | sort -n | awk -v try="$TRY" 'NR == 10 {
        delay = 20 * ($1 - 20)
        delay = try * (delay < 50 ? 50 : delay)
        delay = int(delay > 180 ? 180 : delay)
        printf "rate %dkbit delay %dms\n", 2000 * 50 / delay, delay
    }' | grep . | tee first_wire
}

# steadily FUNCTION ARGUMENT...: a comparison of timings gets three tries, as another process can
# stall a guest in any one. A fault in goodput fails all three.
steadily() {
    local TRY
    for TRY in 1 2 3; do
        ("$@") &
        wait $! && return
        echo "try $TRY failed"
        reset_lab
    done
    return 1
}
