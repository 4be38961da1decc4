# shellcheck shell=bash

pastes=$ROOT/tests/calibrate/import/pastes

test_a_paste_becomes_a_table_and_a_scenario() {
    cat "$pastes/node.txt" "$pastes/perftest-sweep.txt" >mail.txt
    run 0 import mail.txt --output runs.csv --scenario-output node.ini
    has err "downgraded"
    has node.ini "[inventory]"
    has node.ini "pcie = gen3x16"
    run 0 import runs.csv --json
    # 11500.75 MiB/s
    holds '.measurements[2] | .benchmark == "ib_write_bw" and .size == 8388608 and .mtu == "2048"
           and .link == "4xEDR" and (.goodput_bps | near(11500.75 * 8 * 1048576; 1e-9))'
}

test_standard_input_and_an_inventory_alone() {
    run 0 import <"$pastes/node.txt"
    has out "link = 4xEDR"
    run 0 import - --json <"$pastes/node.txt"
    holds '.measurements == [] and .settings.hca == "connectx-5" and .findings[0].capable == "gen4x16"'
}

test_the_published_tables_read_whole() {
    for table in "$ROOT"/data/{published,founding}.csv; do
        run 0 import "$table" --output again.csv --json
        holds "(.measurements | length) == $(($(wc -l <"$table") - 1)) and .warnings == []"
        mv out first.json
        run 0 import again.csv --json
        holds ".measurements[-1] == $(jq '.measurements[-1]' first.json)"
    done
}

test_every_command_names_the_columns_that_it_does_not_use() {
    printf 'benchmark,link,Message size,Bandwidth (Gb/s),Rack\n' >runs.csv
    printf 'ib_write_bw,EDR,%s,A\n' 65536,96.5 1048576,97 >>runs.csv
    for command in import explain validate calibrate; do
        run 0 "$command" runs.csv
        has err "runs.csv:1: the column 'Rack' is not used"
    done
    printf 'From,To,Cable length [km],Colour\nhost0,switch0,0.1,blue\n' >cables.csv
    run 0 fabric star:hosts=2 --link EDR --cables cables.csv --pattern none
    has err "cables.csv:1: the column 'Colour' is not used"
}

test_a_length_that_could_be_read_two_ways_is_refused() {
    run 2 fabric star:hosts=2 --link EDR --cables "$pastes/german-cables.csv"
    has err "german-cables.csv:2: in '2.000'"
    has err "write 2000 or 2.0000"
}

test_a_device_must_be_listed() {
    run 2 import "$pastes/node.txt" --device mlx5_7
    has err "mlx5_1:1"
    printf "CA 'a'\nPort 1:\nState: Down\nRate: 40\nLink layer: Ethernet\n" >down.txt
    run 0 import down.txt --device a
    has err "a:1 is down"
    lacks out "40GbE"
}

test_the_far_end_can_come_from_a_second_file() {
    echo "LnkSta: Speed 8GT/s, Width x8" >server.txt
    run 0 import "$pastes/node.txt" --peer-inventory server.txt --json
    holds '.settings.pcie == "gen3x16" and .settings["peer-pcie"] == "gen3x8"'
    sed '/@node1/d' "$pastes/node.txt" >a.txt
    sed 's/0010$/0020/; s/Width x16 (ok)/Width x4/' a.txt >b.txt
    run 0 import a.txt b.txt --json
    holds '.settings.pcie == "gen3x16" and .settings["peer-pcie"] == "gen3x4"'
}

test_what_cannot_be_read_is_refused() {
    echo "Dear all, the link is slow." >prose.txt
    run 2 import prose.txt
    has err "prose.txt holds nothing that can be read"
    has err "qperf"
    run 2 import missing.txt
    run 2 import .
    cp "$pastes/mpi.txt" only-copy.txt
    run 2 import only-copy.txt --output ./only-copy.txt
    cmp only-copy.txt "$pastes/mpi.txt"
}

test_limits_are_refused_quickly() {
    head -c 65537 /dev/zero | tr '\0' x >long.txt
    run 2 import long.txt
    has err "long.txt:1: the line is longer than 65536 bytes"
    truncate -s 1025M huge.txt
    run 2 import huge.txt
    has err "larger than 1024 MiB"
}

test_other_commands_ask_for_the_benchmark_and_skip_the_unmodelled() {
    echo "65536 5000 98.00 97.50 0.185966" >row.txt
    run 2 explain row.txt --link EDR
    has err "row.txt:1: the text does not say which benchmark"
    run 2 explain row.txt --link EDR --benchmark ib_write_lat
    has err "prints no bandwidth"
    printf 'tcp_lat:\n latency = 20 us\n' >tcp.txt
    run 2 explain tcp.txt --link EDR
    has err "qperf:tcp_lat is not modelled"
}

test_labels_of_format_1_that_name_later_settings_stay_labels() {
    run 0 import "$ROOT/tests/formats/measurements-1-labels.csv" --json
    holds '.measurements[1] == {benchmark: "ib_write_bw", link: "4xEDR", qps: "8", size: 65536,
        goodput_bps: 96.4e9, flags: ["gpu-memory"], labels: {gpu: "a100", ports: "2", nodes: "2",
        server: "node18", memory: "512GB", sockets: "2", port: "18516"}}'
}

test_measurements_with_node_settings_open_whole() {
    run 0 import "$ROOT/tests/formats/measurements-2.csv" --json
    holds '.warnings == [] and (.measurements[0] | .ports == "2" and .processes == "2")'
    holds '.measurements[1] == {benchmark: "ib_read_bw", link: "4xNDR", gpu: "h100", memory: "gpu",
        placement: "PXB", "peer-memory": "host", size: 65536, goodput_bps: 390e9, flags: [],
        labels: {"gpu-index": "3", server: "node18", ports: "1"}}'
}

test_a_stored_run_of_many_pairs_is_not_taken_for_one_pair() {
    printf 'benchmark,link,size,measured\nosu_mbw_mr,EDR,1,97 MB/s\n' >stored.csv
    run 2 validate stored.csv
    has err 'give --processes'
    printf 'benchmark,link,processes,size,measured\nosu_mbw_mr,EDR,,1,5 MB/s\n' >new.csv
    run 0 validate new.csv
}

test_a_stored_gpu_run_is_scored_only_once_it_is_described() {
    printf 'benchmark,link,size,measured,flags\nib_write_bw,EDR,65536,96 Gb/s,gpu-memory\n' >stored.csv
    run 0 validate stored.csv
    has out 'not scored: gpu-memory'
    run 0 validate stored.csv --memory gpu
    lacks out 'not scored'
    run 0 explain stored.csv
    has out 'assumed at both ends'
}

test_measurements_of_format_1_open_whole() {
    run 0 import "$ROOT/tests/formats/measurements-1.csv" --json
    holds '.measurements[0] == {benchmark: "ib_write_bw", transport: "rc", mtu: "4096", qps: "2",
        bidirectional: "no", link: "4xEDR", cable: "5m,200m,5m", hca: "connectx-5", pcie: "gen3x16",
        "peer-pcie": "gen3x8", size: 65536, goodput_bps: 52.5e9, message_rate_hz: 100136,
        spread: 0.01, flags: [], labels: {device: "mlx5_0", note: "=invented, \"for tests\""}}'
    holds '.measurements[1] | .size == 2 and .message_rate_hz == 7.4e6'
    holds '.measurements[2] | .size == 0 and .latency_s == 1.25e-6 and .flags == ["loopback", "aborted"]'
    holds '.measurements[3] | .benchmark == "" and .size == null and .goodput_bps == 1342 * 8 * 1048576'
}

test_an_mpi_run_on_one_host_is_a_loopback() {
    printf '$ mpirun -np 2 -H %s osu_bw\n# OSU MPI Bandwidth Test\n%s 900.00\n' n1,n1 1 n1,n10 2 n1:2 4 n1:1,n2:1 8 >osu.txt
    run 0 import osu.txt --json
    holds '[.measurements[].flags] == [["loopback"], [], ["loopback"], []]'
}

test_a_crash_fails_the_check_after_any_number_of_warnings() {
    local headings=" #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]" i
    printf '%s\n' "RDMA_Write BW Test" "$headings" " 65536 5000 97.00 97.00 0.185013" ----- >good.txt
    for i in {1..20}; do
        printf 'benchmark,size,measured,note%d\nib_write_bw,64KiB,97 Gb/s,x\n' "$i" >"table$i.csv"
    done
    printf '%s\n' "RDMA_Write BW Test" "$headings" "Completion with error at client" >crash.txt
    run 0 explain good.txt table*.csv --link EDR --check
    run 3 explain good.txt table*.csv crash.txt --link EDR --check
    has out "crash.txt:2"
    # A file's name is no sign of a failure.
    mv table1.csv "it has no result.csv"
    run 0 explain "it has no result.csv" --link EDR --check
}

test_a_loss_takes_the_unit_of_its_heading() {
    printf '%s\n' 'benchmark,memory,size,measured,counters,loss (%)' \
        'ib_write_bw,host,65536,50 Gb/s,none,0.5' >runs.csv
    run 0 import runs.csv --json
    holds '.measurements[0].loss == "0.005"'
    lacks err 'not used'
    sed -i 's/(%)/(dB)/' runs.csv
    run 0 import runs.csv --json
    holds '.measurements[0] | (has("loss") | not) and .labels["loss (dB)"] == "0.5"'
}

test_counters_alone_are_input_and_two_files_give_a_rise() {
    echo 'link mlx5_0/1 packet_seq_err 200 local_ack_timeout_err 0' >before.txt
    echo 'link mlx5_0/1 packet_seq_err 950 local_ack_timeout_err 0' >after.txt
    run 0 import before.txt
    has err "before.txt:1: mlx5_0:1 counted packets that were lost or sent again, perhaps long ago"
    run 0 import after.txt before.txt --json
    holds '.findings == [] and (.observations | length == 1 and (.[0] | .type == "shows"
           and .fault == "loss" and .file == "after.txt" and (.text | endswith("rose by 750"))))'
}

test_a_file_that_is_not_understood_is_listed_among_others() {
    for tool in a b c d e; do printf '$ ./%s\nrate 12.5\n' "$tool"; done >other.txt
    run 2 import other.txt
    has err "other.txt holds nothing that can be read"
    run 0 import other.txt "$pastes/perftest-sweep.txt"
    has err "other.txt:2: not understood, and so not used: 1 line after './a'"
    has err "2 more parts of the input were not understood"
}
