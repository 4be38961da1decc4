# shellcheck shell=bash
# What needs no device. tests/lab has the rest.

# Bad usage is refused before any connection is made.
refuses() {
    local words=$1
    shift
    run 2 measure "$@"
    has err "$words"
}

test_each_end_takes_its_own_options() {
    refuses "start 'goodput measure --listen' on one node"
    refuses 'give --bind' --listen 127.0.0.1
    refuses '--quick belongs at the other end' --listen --quick
    refuses '--strict-ordering belongs at the other end' --listen --strict-ordering
    refuses '--allow belongs at the other end' 127.0.0.1 --allow 127.0.0.1
}

test_bad_options_are_refused() {
    refuses 'not a name such as mlx5_0' 127.0.0.1 --device mlx5_0:x
    refuses 'name different ports' 127.0.0.1 --device mlx5_0:1 --ib-port 2
    refuses 'tcp-port' 127.0.0.1 --tcp-port 70000
    refuses 'ack-timeout' 127.0.0.1 --ack-timeout 0
    refuses 'keep one' 127.0.0.1 --duration 1s --iterations 100
    refuses 'the path record sets' 127.0.0.1 --rdma-cm --gid-index 3
    refuses '--pkey-index do not apply' 127.0.0.1 --rdma-cm --pkey-index 1
    refuses 'pkey-index' 127.0.0.1 --pkey-index 65536
    refuses 'cannot run osu_bw' 127.0.0.1 --benchmark osu_bw
    refuses 'only the rc transport' 127.0.0.1 -c ud
    refuses 'at most 256 MiB' 127.0.0.1 -s 1GiB
    refuses 'at most 256 MiB' 127.0.0.1 -s 4100MiB
    refuses 'one message in flight' 127.0.0.1 --benchmark ib_write_lat -b
}

test_what_measure_cannot_honour_is_refused() {
    refuses 'only host memory' 127.0.0.1 --memory gpu
    refuses 'only host memory' 127.0.0.1 --peer-memory gpu
    refuses 'no gpus' 127.0.0.1 --gpus 2
    refuses 'under no PCIe switch' 127.0.0.1 --placement PIX
    refuses 'one message in flight' 127.0.0.1 --benchmark ib_read_lat --processes 2
    refuses 'takes no relaxed-ordering' 127.0.0.1 --benchmark ib_write_lat --relaxed-ordering
    refuses 'contradicts' 127.0.0.1 --strict-ordering --peer-relaxed-ordering
    refuses 'both say where to run' 127.0.0.1 --cpu 0 --bind-numa 0
    refuses "'' is not a name" 127.0.0.1 --device mlx5_0,
    refuses 'at most 32 ports' 127.0.0.1 --device "$(seq -s , -f mlx5_%g 33)"
    refuses '--placement belongs at the other end' --listen --bind 127.0.0.1 --placement SYS
    refuses '--processes belongs at the other end' --listen --bind 127.0.0.1 --processes 2
}

test_a_bad_output_is_found_before_measuring() {
    "$GOODPUT" measure 127.0.0.1 --output absent/run.csv 2>err && fail "it went on"
    has err 'absent/run.csv'
    mkdir folder
    run 1 measure 127.0.0.1 --output folder
    has err 'cannot write folder'
}

# On a node with an adapter, only a VERBS=0 build can show this.
test_without_a_device_it_says_so_and_writes_nothing() {
    local words='this node has no RDMA device'
    if [[ ${VERBS:-1} == 0 ]]; then
        words='built with VERBS=0'
    elif compgen -G '/sys/class/infiniband/*' >/dev/null; then
        return 0
    fi
    echo old >run.csv
    run 1 probe --output node.ini
    has err "$words"
    run 1 measure --listen --bind 127.0.0.1 --wait 1s
    has err "$words"
    run 1 measure 127.0.0.1 --output run.csv
    has err "$words"
    run 1 calibrate --peer 127.0.0.1 --output site.ini
    has err "$words"
    [[ $(echo *) == 'err out run.csv' && $(<run.csv) == old ]] || fail "files were written"
}
