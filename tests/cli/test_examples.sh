# shellcheck shell=bash
# The answers to the commands of docs/examples.md, which are read from the page itself.

# example HEADING: runs the commands under the heading that starts so, into ./out and ./err.
example() {
    ln -s "$ROOT/data" data
    awk -v heading="## $1" '/^## / { here = index($0, heading) == 1 }
        /^```/ { on = /sh$/; next } here && on' "$ROOT/docs/examples.md" >commands
    (($(grep -c '^goodput' commands) <= 3)) || fail "a job takes more than three commands"
    # shellcheck disable=SC2016 # the inner shell expands it
    bash -ec 'goodput() { "$GOODPUT" "$@"; }; . ./commands' >out 2>err || fail "a command failed"
}

test_two_halls() {
    example 'Two halls'
    # 400 Gb/s, less 82 bytes on each 4096, is 392. 128 KiB of credits in 8.4 us are 124 Gb/s at most.
    grep -Eq '^Goodput +1[12][0-9] Gb/s +39[0-2] Gb/s' out || fail "the rates differ"
    has out 'PFC headroom'
    has out 'Ask the vendor'
}

test_gpu_cluster() {
    example '256 GPU nodes'
    has out 'The best InfiniBand design (option 1) gives'
    has out 'with adaptive routing) gives'
    # 2,048 ports, 32 to a leaf, and as many uplinks on spines of 64 ports.
    has out '64 leaves and 32 spines'
    has out extrapolated
}

test_storage_server() {
    example 'A dual-port'
    # gen4 x16 carries 252 Gb/s, and its packets' overhead takes about a tenth.
    grep -Eq '^Goodput +2[23][0-9] Gb/s' out || fail "the rate differs"
    has out 'The slot limits it'
    has out 'a card for each port'
}

test_next_cluster() {
    example Calibrating
    has site.ini connectx-5
    # NDR's 400 Gb/s, less headers and link overhead.
    grep -Eq '^Goodput +3[89][0-9] Gb/s' out || fail "the rate differs"
    has out 'The link limits it'
}

test_slow_pair() {
    example 'A slow pair'
    has out 'Verdict: faulty'
    has out 'it runs at gen4x8'
    has out "slow-pair.txt:$(grep -n LnkSta data/examples/slow-pair.txt | cut -d: -f1)"
}

test_delivery() {
    example 'A delivery'
    has out 'of 64 nodes, 62 pass'
    has out 'Fail gpu017'
    has out 'No result gpu042'
}
