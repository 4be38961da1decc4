# shellcheck shell=bash
# A node's topology, in a paste and as --server FILE.

# rails COUNT [WIDTH]: NCCL's dump of Milan with two GPUs and two HDR cards under each switch.
rails() {
    local i
    echo '<system version="1">'
    for ((i = 0; i < $1; i += 2)); do
        echo "<cpu numaid=\"$((2 * i / $1))\" vendor=\"AuthenticAMD\" familyid=\"175\" modelid=\"1\">"
        echo "<pci busid=\"0000:${i}0:00.0\" class=\"0x060400\" link_speed=\"16.0 GT/s PCIe\" link_width=\"${2:-16}\">"
        pair "$i" && pair $((i + 1))
        echo '</pci></cpu>'
    done
    echo '</system>'
}

pair() {
    cat <<TEXT
  <pci busid="0000:${1}2:00.0" class="0x030200" vendor="0x10de" device="0x20b2"><gpu dev="$1"/></pci>
  <pci busid="0000:${1}3:00.0" class="0x020700" vendor="0x15b3" device="0x101b" link_speed="16.0 GT/s PCIe" link_width="16">
    <nic><net name="mlx5_$1" speed="200000" port="1" guid="0xa$1"/></nic>
  </pci>
TEXT
}

# One GPU beside mlx5_0, and one on the other socket.
matrix() {
    printf '\tGPU0\tGPU1\tNIC0\tCPU Affinity\tNUMA Affinity\n'
    printf 'GPU0\t X \tSYS\tPXB\t0-7\t0\nGPU1\tSYS\t X \tSYS\t8-15\t1\nNIC0\tPXB\tSYS\t X \n\n'
    printf 'Legend:\n\n  X    = Self\n  NV#  = Connection\n\nNIC Legend:\n\n  NIC0: mlx5_0\n'
}

test_a_file_serves_as_the_server_and_an_import_of_it_gives_the_same_answer() {
    local path='A Folder/with-a-name-that-is-longer-than-any-of-the-catalogue.XML'
    mkdir 'A Folder' && rails 4 >"$path"
    run 0 predict --server "$path" --memory gpu --adapters 4 --qps 4 --json
    jq -S 'del(.warnings)' out >direct.json
    run 0 import "$path" --output node.ini
    has err 'mlx5_3: connectx-6 at gen4x16 under a switch, PIX from a100'
    has node.ini 'link = 4xHDR hca = connectx-6 host = epyc-milan pcie = gen4x16 gpu = a100'
    has node.ini 'sockets = 2 server-adapters = 4 server-gpus = 4 server-adapters-per-switch = 2'
    lacks node.ini ' adapters ='
    run 0 import --server "$path" </dev/null
    has out 'server-adapters-per-switch = 2'
    echo "server = ${path#*/}" >'A Folder/site.ini'
    run 0 predict --scenario 'A Folder/site.ini' --memory gpu --adapters 4 --qps 4 --json
    jq -S 'del(.warnings)' out | cmp - direct.json
    run 2 predict --scenario 'A Folder/site.ini' --adapters 5
    has err 'the most is 4'
    rm -r 'A Folder'
    run 0 predict --scenario node.ini --memory gpu --adapters 4 --qps 4 --json
    jq -S 'del(.warnings)' out | cmp - direct.json
}

test_flags_outrank_the_file_and_a_flags_server_replaces_the_scenarios() {
    rails 4 8 >narrow.xml
    matrix >topo
    run 0 import narrow.xml --output node.ini
    run 0 import --scenario node.ini --server topo --host epyc-rome </dev/null
    has out 'server-adapters = 1'
    has out 'host = epyc-rome'
    lacks out 'server-uplink'
    echo 'server = gone.xml' >site.ini
    run 0 predict --scenario site.ini --server hgx-h100 --adapters 8
    run 0 predict --scenario node.ini --server hgx-a100 --adapters 8
    run 2 predict --scenario site.ini
    has err 'site.ini: server: '
    has err 'gone.xml'
}

test_each_end_keeps_its_own_server() {
    rails 2 8 >narrow.xml
    rails 4 >wide.xml
    run 0 import --server narrow.xml --peer-server wide.xml --json </dev/null
    holds '.settings | .["server-uplink"] == "gen4x8" and .["peer-server-uplink"] == "gen4x16"'
    holds '[.servers[].end] == ["near", "peer"]'
    run 0 predict --server narrow.xml --peer-server hgx-a100 --adapters 2 --peer-adapters 8
    run 0 predict --server hgx-a100 --peer-server narrow.xml --adapters 8 --peer-adapters 2
    run 2 predict --server hgx-a100 --peer-server narrow.xml --adapters 8
    has err 'more than the server has; the most is 2'
}

test_a_server_file_is_never_written_over_and_must_hold_a_topology() {
    rails 2 | tee kept >node.xml
    echo 'server = node.xml' >site.ini
    run 2 import --server node.xml --output node.xml </dev/null
    run 2 import --scenario site.ini --output node.xml </dev/null
    has err 'also an input'
    cmp kept node.xml
    echo 'LnkSta: Speed 8GT/s, Width x8' >slot.txt
    run 2 predict --server slot.txt
    has err 'slot.txt holds no whole topology'
    run 2 predict --server hgx-h101
    has err 'hgx-h100'
}

test_a_run_gets_the_distance_of_its_own_gpu() {
    printf 'benchmark,measured,memory,device,gpu-index\n' >runs.csv
    printf 'ib_write_bw,90Gb/s,gpu,%s\n' mlx5_0,0 mlx5_0,1 mlx5_7,0 >>runs.csv
    matrix >matrix.txt
    run 0 import runs.csv matrix.txt --json
    holds '[.measurements[].placement] == ["PXB", "SYS", null]'
    has err 'how far GPU 0 is from mlx5_7'
    run 0 import runs.csv --server matrix.txt --json
    holds '[.measurements[].placement] == ["PXB", "SYS", null]'
    run 0 import runs.csv matrix.txt --placement NODE --json
    holds '[.measurements[].placement] == ["NODE", "NODE", "NODE"]'
}

test_enormous_xml_is_refused() {
    { echo '<system version="1">' && { yes '<x a="a kilobyte is more than this"/>' || true; } | head -c 9M; } >big.xml
    run 2 predict --server big.xml
    has err 'larger than 8 MiB'
    { echo '<system version="1"><!--' && { yes || true; } | head -c 1M; } >comment.xml
    run 2 import comment.xml
    has err 'longer than 64 KiB'
}

test_adapters_that_a_topology_does_not_name_are_taken_to_fill_their_slots() {
    rails 2 | sed 's/vendor="0x15b3"//; s/speed="200000"//' >node.xml
    run 0 predict --server node.xml
    has err 'so 4xHDR is assumed'
    sed -i 's/16.0 GT/32.0 GT/; s/modelid="1"/modelid="17"/' node.xml
    run 0 predict --server node.xml --roce v2
    has err 'so 400GbE is assumed'
}

# Four HDR cards carry 4 x 197 Gb/s to their GPUs; to host memory two uplinks carry under 2 x 252.
test_the_read_switches_share_their_uplinks_only_for_host_memory() {
    rails 4 >node.xml
    run 0 predict --server node.xml --adapters 4 --qps 4 --memory gpu --json
    holds '.goodput_bps.value | near(788e9; 0.02)'
    run 0 predict --server node.xml --adapters 4 --qps 4 --json
    holds '.goodput_bps.value | . > 400e9 and . < 504e9'
}

test_topologies_that_disagree_are_reported_and_two_hosts_are_the_two_ends() {
    { matrix && rails 4; } >both.txt
    run 0 import both.txt
    has err 'server-gpus 4 is used, though a further topology, from nvidia-smi topo, gives 2'
    { matrix | sed 's/^/node1: /' && rails 4 | sed 's/^/node2: /'; } >both.txt
    run 0 import both.txt --json
    holds '.settings | .["server-gpus"] == "2" and .["peer-server-gpus"] == "4"'
}

test_the_gpu_of_a_grace_host_is_under_no_pcie_switch() {
    # NVLink-C2C carries 450 GB/s each way, so the NDR link binds.
    run 0 predict --host grace --gpu h200 --memory gpu --json
    holds '.settings.placement.value == "NODE" and (.goodput_bps.value | near(390e9; 0.01))'
}

test_too_many_parts_at_the_far_end_are_refused_by_that_ends_setting() {
    run 2 predict --server hgx-h100 --peer-server gb10 --adapters 8
    has err "peer-adapters 8 is more than gb10 has"
}
