# shellcheck shell=bash

nccl_paste=$ROOT/tests/calibrate/import/pastes/nccl-tests.txt

test_an_nccl_paste_reads_back_from_its_table() {
    run 0 import "$nccl_paste" --output runs.csv
    run 0 import runs.csv --output again.csv
    [[ ! -s err ]] || fail "reading the table back warns: $(cat err)"
    cmp runs.csv again.csv || fail "the table changed"
    run 0 validate runs.csv
    has out "collectives from 64 MiB"
}

test_a_run_over_sockets_is_faulty_unscored_and_unfitted() {
    sed 's|NET/IB/\(.\)/GDRDMA|NET/Socket/\1|' "$nccl_paste" >sockets.txt
    run 0 import sockets.txt --link NDR --output runs.csv
    has err "TCP sockets and not RDMA"
    run 3 explain runs.csv --check
    has out "Verdict: faulty"
    has out "TCP sockets"
    run 2 calibrate runs.csv --output site.ini
    has err "measured no RDMA"
    run 0 validate runs.csv
    has out "sockets"
}

test_bare_nccl_rows_ask_for_what_they_do_not_show() {
    echo "1000000000 15625000 float none -1 10000 100.00 93.75 N/A 10000 100.00 93.75 N/A" >rows.txt
    run 2 explain rows.txt
    has err "all_gather_perf or alltoall_perf; say which with --benchmark"
    run 2 explain rows.txt --benchmark all_reduce_perf --gpus 8
    run 2 explain rows.txt --benchmark alltoall_perf
    has err "--gpus 8"
    run 2 explain rows.txt --benchmark alltoall_perf --gpus 8 --nodes 4
    has err "had 16 ranks, not 4 nodes of 8 GPUs"
    run 0 import rows.txt --benchmark alltoall_perf --gpus 8 --json
    holds '.measurements[0].nodes == "2"'
    run 0 explain rows.txt --benchmark alltoall_perf --gpus 8 --link NDR
}

test_a_pcie_card_has_no_nvswitch() {
    sed 's/H100 80GB HBM3/A100-PCIE-40GB/' "$nccl_paste" >cards.txt
    run 0 import cards.txt --output cards.csv
    has cards.csv server-nvlink
    run 0 import "$nccl_paste" --output boards.csv
    ! grep -q server-nvlink boards.csv || fail "a board lost its NVLink"
}
