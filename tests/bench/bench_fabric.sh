# shellcheck shell=bash
# Data packets per CPU-second of whole processes, with 4 KiB packets at 100 Gb/s. The cases take
# turns with ns-3, so that a busy machine slows both sides, and each keeps its best of three.

# timed NAME COMMAND...: the command prints its packets. Adds a row of name, rate and MiB to ./runs.
timed() {
    /usr/bin/time -o used -f '%U %S %M' "${@:2}" >printed
    awk -v name="$1" -v packets="$(jq '.simulated_packets? // .' printed)" \
        '{ print name, packets / ($1 + $2), $3 / 1024 }' used >>runs
}

timed_fabric() {
    timed "$1" "$GOODPUT" fabric "$2" --link EDR --mtu 4096 --routing static --packets "$3" --json "${@:4}"
}

# best NAME and mib NAME read ./runs.
best() {
    awk -v name="$1" '$1 == name && $2 > most { most = $2 } END { print most }' runs
}

mib() {
    awk -v name="$1" '$1 == name && $3 > most { most = $3 } END { print most }' runs
}

ratio() {
    awk "BEGIN { print $1 / $2 }"
}

has_ns3=true
g++ -O2 -std=c++17 -o ns3 "$ROOT/tests/bench/ns3_p2p.cc" \
    -lns3-{applications,internet,point-to-point,traffic-control,network,core} 2>/dev/null || has_ns3=false

for _ in 1 2 3; do
    ! $has_ns3 || timed ns3 ./ns3 300000
    timed_fabric pair star 10000000 --pattern pair
    timed_fabric small fat-tree:k=8 2000000
    timed_fabric large fat-tree:k=16 1000000
done

# against_ns3 LABEL NAME GOAL
against_ns3() {
    figure "$1" "$(ratio "$(best "$2")" 1e6)" M/s
    ! $has_ns3 || figure "  over ns-3" "$(ratio "$(best "$2")" "$(best ns3)")" times over "$3"
}

if $has_ns3; then
    figure "ns-3, one link" "$(ratio "$(best ns3)" 1e6)" M/s
else
    echo "  ns-3 is left out; '.ci/deps bench' installs it"
fi
against_ns3 "two nodes, one switch" pair 45
against_ns3 "permutation, 128-host fat tree" small 8
against_ns3 "permutation, 1,024-host fat tree" large 4.5
figure "  its memory" "$(mib large)" MiB under 64

timed_fabric longer fat-tree:k=16 10000000
figure "  ten times the packets: time per packet" "$(ratio "$(best large)" "$(best longer)")" times under 1.3
figure "  ten times the packets: memory" "$(ratio "$(mib longer)" "$(mib large)")" times under 1.3

timed_fabric larger fat-tree:k=34 9600000
figure "9,826 hosts, 9.6 times the hosts and packets" "$(ratio "$(best larger)" 1e6)" M/s
figure "  time per packet over that of 1,024 hosts" "$(ratio "$(best large)" "$(best larger)")" times under 1.25
figure "  memory over that of 1,024 hosts" "$(ratio "$(mib larger)" "$(mib large)")" times under 9.6

for routing in static adaptive; do
    figure "permutation of 32,000 hosts by flows, $routing" "$(best_seconds 2 "$GOODPUT" fabric \
        leaf-spine:leaves=500,hosts-per-leaf=64 --link NDR --routing $routing --method flows)" s under 3
done
figure "  of the 31,250 of fat-tree:k=50" \
    "$(best_seconds 2 "$GOODPUT" fabric fat-tree:k=50 --link NDR --method flows)" s under 3
