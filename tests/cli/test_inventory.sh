# shellcheck shell=bash
# What an inventory says of a node, and the faults that it shows by itself.

# port DEVICE RATE [LAYER]: as ibstatus prints it.
port() {
    printf "Infiniband device '%s' port 1 status:\n\tstate:\t\t 4: ACTIVE\n" "$1"
    printf '\trate:\t\t %s\n\tlink_layer:\t %s\n' "$2" "${3:-InfiniBand}"
}

# rate RATE: as ibstat prints it.
rate() {
    printf "CA 'mlx5_0'\n\tPort 1:\n\t\tState: Active\n\t\tRate: %s\n\t\tLink layer: InfiniBand\n" "$1"
}

# record ENABLED ACTIVE SPEED: as ibportstate prints it.
record() {
    cat <<TEXT
CA/RT PortInfo:
# Port info: Lid 2 port 1
LinkState:.......................Active
PhysLinkState:...................LinkUp
LinkWidthSupported:..............1X or 4X or 2X
LinkWidthEnabled:................$1
LinkWidthActive:.................$2
LinkSpeedEnabled:................2.5 Gbps or 5.0 Gbps or 10.0 Gbps
LinkSpeedActive:.................10.0 Gbps
LinkSpeedExtEnabled:.............14.0625 Gbps or 25.78125 Gbps or 53.125 Gbps
LinkSpeedExtActive:..............$3
TEXT
}

# finds 'VALUE CAPABLE' [OPTION...]: the findings of the text on standard input.
finds() {
    cat >node.txt
    run 0 import node.txt --json "${@:2}"
    holds "[.findings[] | .value, .capable] | join(\" \") == \"$1\""
}

test_a_width_that_nobody_sells_is_a_finding() {
    port mlx5_0 '50 Gb/sec (2X EDR)' | finds '2xEDR 4xEDR'
    port mlx5_0 '100 Gb/sec (1X NDR)' | finds '1xNDR 4xNDR'
    port mlx4_0 '10 Gb/sec (1X)' | finds '1xQDR 4xQDR'
    rate 28 | finds '2xFDR 4xFDR'
    rate 50 | finds '1xHDR 4xHDR'
    holds '.settings.link == null' # it may as well be 2xEDR
    printf 'Operational Info\nState : Active\nSpeed : IB-EDR\nWidth : 2x\n' | finds '2xEDR 4xEDR'
    printf 'hca_id: a\nlink_layer: InfiniBand\nactive_width: 2X (16)\nactive_speed: 25.0 Gbps (32)\n' |
        finds '2xEDR 4xEDR'
    record '1X or 4X' 1X '25.78125 Gbps' | finds '1xEDR 4xEDR'
    { port mlx5_0 '100 Gb/sec (4X EDR)' && port mlx5_1 '50 Gb/sec (2X EDR)'; } | finds '2xEDR 4xEDR'

    port mlx5_0 '25 Gb/sec (1X EDR)' Ethernet | finds ''
    rate 100 | finds ''
    record '1X or 4X' 4X '106.25 Gbps' | finds ''
    holds '.settings.link == "4xNDR"'
}

test_two_lanes_of_hdr_are_a_finding_only_if_four_were_meant() {
    port mlx5_0 '100 Gb/sec (2X HDR)' | finds ''
    has err 'if four lanes were bought, give --link HDR'
    port mlx5_0 '100 Gb/sec (2X HDR)' | finds '' --link HDR100
    lacks err 'four lanes'
    port mlx5_0 '100 Gb/sec (2X HDR)' | finds '2xHDR 4xHDR' --link HDR
    rate 200 | finds '2xNDR 4xNDR' --link NDR
    rate 200 | finds '' --link HDR
    record '1X or 4X or 2X' 2X '53.125 Gbps' | finds '2xHDR 4xHDR'
    record '1X or 4X or 2X' 2X '53.125 Gbps' | finds '' --link HDR100
    record '1X or 2X' 2X '53.125 Gbps' | finds ''
    { port mlx5_0 '200 Gb/sec (2X NDR)' && record '1X or 4X or 2X' 2X '' | grep Width; } |
        finds '2xNDR 4xNDR'
}

# behind BRIDGE: a gen5x16 adapter, two bridges below one that claims gen1x1.
behind() {
    cat <<TEXT
00:02.0 $1
	Bus: primary=00, secondary=01, subordinate=03, sec-latency=0
		LnkSta:	Speed 2.5GT/s, Width x1
03:00.0 Infiniband controller: Mellanox Technologies MT2910 Family [ConnectX-7]
		LnkCap:	Port #0, Speed 32GT/s, Width x16, ASPM not supported
		LnkSta:	Speed 32GT/s, Width x16
TEXT
}

test_emulated_bridges_limit_nothing() {
    local bridge
    for bridge in 'PCI bridge: Texas Instruments XIO3130 PCI Express Switch (Upstream) (rev 02)' \
        'PCI bridge: Red Hat, Inc. QEMU PCIe Root port' 'PCI bridge: Red Hat, Inc. Device 000c' \
        'PCI bridge [0604]: Texas Instruments Device [104c:8233]' 'PCI bridge: Device 1b36:000c' \
        '0604: 104c:8232 (rev 02)' 'PCI bridge: VMware PCI Express Root Port (rev 01)' \
        'PCI bridge: Intel Corporation 7500/5520/5500/X58 I/O Hub PCI Express Root Port 0'; do
        behind "$bridge" | finds ''
        holds '.settings.pcie == "gen5x16"'
        has err 'the real slot is hidden'
    done
    run 0 explain node.txt --link NDR --measured 390Gb/s --check
    behind 'PCI bridge [0604]: Texas Instruments XIO2001 [104c:8240]' | finds 'gen1x1 gen5x16'
}

test_a_bridge_belongs_to_the_cards_of_its_own_file() {
    behind 'PCI bridge: Intel Corporation Device 347a' >narrow.txt
    sed 's/2.5GT.s, Width x1$/32GT\/s, Width x16/; s/^03:00.0/02:00.0/' narrow.txt >wide.txt
    run 0 import narrow.txt wide.txt --json
    holds '.settings.pcie == null and [.findings[].value] == ["gen1x1"]'
    has err '03:00.0 (hca connectx-7, pcie gen1x1)'
}

test_a_name_without_a_generation_names_no_adapter() {
    local name
    for name in 'ConnectX Family mlx5Gen Virtual Function' 'ConnectX Family [15b3:101e]' 'ConnectX 12'; do
        echo "03:00.0 Infiniband controller: Mellanox Technologies $name" | finds ''
        holds '.settings.hca == null and (.devices | length) == 1'
        run 0 explain node.txt --link NDR
    done
}

# roce DEVICE LANE-SPEED EFFECTIVE-SPEED: as ibv_devinfo -v prints it.
roce() {
    printf 'hca_id:\t%s\nport:\t1\nstate:\tPORT_ACTIVE (4)\nlink_layer:\tEthernet\n' "$1"
    printf 'max_vl_num:\tinvalid value (0)\nactive_width:\t4X (2)\nactive_speed:\t%s\n' "$2"
    printf 'effective_speed:\t%s Gbps\n' "$3"
}

# judges FIGURE [OPTION...]: leaves the verdict on node.txt in ./out.
judges() {
    run 0 explain node.txt --mtu 4096 --measured "$@"
}

test_several_queue_pairs_may_use_all_of_a_bond() {
    port mlx5_bond_0 '100 Gb/sec (4X EDR)' Ethernet >node.txt
    judges 185Gb/s --qps 8 --hca connectx-6-dx --check
    has err 'a bond, taken to be of 2 ports of 100GbE'
    judges 185Gb/s --qps 8
    lacks out 'Verdict: impossible'
    judges 185Gb/s --benchmark osu_bw
    lacks out 'Verdict: impossible'
    judges 97Gb/s --check
    judges 185Gb/s --qps 1
    has out 'Verdict: impossible'

    printf 'RDMA_Write BW Test\nNumber of qps : %s\n65536 5000 90.00 90.00 0.171661\n' 8 1 >>node.txt
    run 0 import node.txt --json
    holds '.measurements[] | .link == "100GbE" and .ports == "2" and .["link-rate"] == null'
    run 0 import node.txt --json --link-rate 200Gb/s
    holds '.settings.ports == null and .measurements[0].ports == null'
    run 0 import node.txt --json --link 200GbE
    holds '.settings.ports == null and .measurements[0].ports == null'

    port mlx5_0 '100 Gb/sec (4X EDR)' Ethernet >peer.txt
    port mlx5_bond_0 '100 Gb/sec (4X EDR)' Ethernet | finds '' --qps 8 --peer-inventory peer.txt
    holds '.settings.ports == null'
}

# bonded GBPS: a run of eight queue pairs, with no inventory.
bonded() {
    printf 'RDMA_Write BW Test\nDual-port : OFF Device : mlx5_bond_0\nNumber of qps : 8\n'
    awk -v gbps="$1" 'BEGIN { printf "65536 5000 %.2f %.2f %.6f\n", gbps, gbps, gbps * 1000 / 8 / 65536 }'
}

test_a_run_that_names_a_bond_has_the_members_that_its_figure_needs() {
    bonded 185 | finds '' --link 100GbE
    holds '.measurements[0].ports == "2"'
    bonded 185 | finds '' --link 200GbE
    holds '.measurements[0] | .link == "200GbE" and .ports == null'
    { port mlx5_bond_0 '50 Gb/sec (1X HDR)' Ethernet && bonded 185; } | finds ''
    holds '.measurements[0].ports == "4"' # 4 x 50
    { roce mlx5_bond_0 '25.0 Gbps (32)' 100.0 && bonded 185; } | finds ''
    holds '.measurements[0] | .link == "100GbE" and .ports == null'
}

test_the_effective_speed_counts_members_and_outranks_the_codes() {
    roce mlx5_bond_0 '25.0 Gbps (32)' 400.0 | finds '' --qps 3
    holds '.settings.link == "100GbE" and .settings.ports == "4"'
    roce rocep1s0f0 '25.0 Gbps (32)' 200.0 | finds '' --qps 8
    holds '.settings.link == "100GbE" and .settings.ports == "2"'
    # One member is down, or stands by.
    { port mlx5_bond_0 '100 Gb/sec (4X EDR)' Ethernet && roce mlx5_bond_0 '25.0 Gbps (32)' 100.0; } |
        finds '' --qps 8
    holds '.settings.ports == null'
    roce mlx5_0 '10.0 Gbps (4)' 400.0 | finds ''
    holds '.settings.link == "400GbE" and .settings["hca-vls"] == null'
    port mlx5_0 '2.5 Gb/sec (1X SDR)' Ethernet | finds ''
    holds '.settings.link == "1GbE"'
}

test_lanes_are_the_adapters_limit() {
    printf 'hca_id:\ta\nport:\t1\nstate:\tPORT_ACTIVE (4)\nlink_layer:\tInfiniBand\nmax_vl_num:\t4 (3)\n' |
        finds ''
    holds '.settings["hca-vls"] == "4" and .settings.vls == null'
}

# kernel_bond NAME MODE MBPS AGGREGATOR: two members, of which the second is in that aggregator.
kernel_bond() {
    printf '$ cat /proc/net/bonding/%s\nBonding Mode: %s\nMII Status: up\nAggregator ID: 1\n' "$1" "$2"
    printf 'Slave Interface: eth%s\nMII Status: up\nSpeed: %s Mbps\nAggregator ID: %s\n' 0 "$3" 1 1 "$3" "$4"
}

test_the_kernel_counts_the_members_that_may_send() {
    kernel_bond bond0 'IEEE 802.3ad' 100000 1 | finds ''
    holds '.settings | .link == "100GbE" and .ports == "2"'
    kernel_bond bond0 'fault-tolerance (active-backup)' 100000 1 | finds ''
    holds '.settings | .link == "100GbE" and .ports == null'
    { port mlx5_bond_0 '100 Gb/sec (4X EDR)' Ethernet && kernel_bond bond0 'IEEE 802.3ad' 100000 2; } | finds ''
    holds '.settings | .link == "100GbE" and .ports == null'
    has err 'eth1 is not in the active aggregator'
}

test_a_bond_for_management_is_not_the_rdma_port() {
    { port mlx5_0 '100 Gb/sec (4X EDR)' && kernel_bond bond0 'IEEE 802.3ad' 10000 1; } | finds ''
    holds '.settings | .link == "4xEDR" and .ports == null'
    {
        kernel_bond bond0 'IEEE 802.3ad' 10000 1 && kernel_bond bond1 'IEEE 802.3ad' 200000 1
        printf '$ ibdev2netdev\nmlx5_bond_0 port 1 ==> bond1 (Up)\n'
    } | finds ''
    holds '.settings | .link == "200GbE" and .ports == "2"'
    echo 'mlx5_bond_0 port 1 ==> bond1 (Up)' | finds ''
    has err 'members are not listed'
}
