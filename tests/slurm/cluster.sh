# shellcheck shell=bash
# A real Slurm in the folder $CLUSTER. Each node is a slurmd with a host name and a network namespace
# of its own, on one bridge. `run` has given all of it fresh namespaces, so nothing leaves or outlasts it.

NODES=(n1 n2 n3 n4 n5)

# wait_until COMMAND...
wait_until() {
    local end=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < end)) || { echo "gave up waiting for: $*" && return 1; }
        sleep 0.1
    done
}

write_configuration() {
    cat <<CONFIGURATION
ClusterName=test
SlurmctldHost=control(192.0.2.254)
SlurmUser=root
AuthInfo=socket=$CLUSTER/munge.socket
StateSaveLocation=$CLUSTER/state
SlurmctldPidFile=$CLUSTER/control.pid
SlurmdPidFile=$CLUSTER/%n.pid
SlurmdSpoolDir=$CLUSTER/%n
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=n[1-${#NODES[@]}] NodeAddr=192.0.2.[1-${#NODES[@]}] CPUs=64 RealMemory=1000
PartitionName=all Nodes=ALL Default=YES
CONFIGURATION
}

wire_node() {
    ip netns add "$1"
    ip link add "$1" master hub up type veth peer name eth0 netns "$1"
    ip -n "$1" -batch - <<COMMANDS
link set lo up
link set eth0 up
address add 192.0.2.${1#n}/24 dev eth0
COMMANDS
}

start_node() {
    # shellcheck disable=SC2016 # for the inner shell
    (ip netns exec "$1" unshare --uts bash -c 'hostname "$0" && exec slurmd -D -c' "$1" &>>"$CLUSTER/$1.log" &)
}

# As a power cut would: all of its processes end at once, and Slurm is not told.
kill_node() {
    local processes
    mapfile -t processes < <(ip netns pids "$1")
    kill -STOP "${processes[@]}" 2>/dev/null || true
    mapfile -t processes < <(ip netns pids "$1")
    kill -KILL "${processes[@]}" 2>/dev/null || true
}

are_all_idle() {
    [[ $(sinfo --noheader --format='%D %t' 2>/dev/null) == "${#NODES[@]} idle" ]]
}

revive_nodes() {
    local node
    for node in "${NODES[@]}"; do [[ $(ip netns pids "$node") ]] || start_node "$node"; done
    wait_until are_all_idle
}

start_cluster() {
    local node
    export SLURM_CONF=$CLUSTER/slurm.conf
    mount -t tmpfs run /run # for the names of the network namespaces
    hostname control
    { echo 127.0.0.1 localhost && echo 192.0.2.254 control; } >"$CLUSTER/hosts"
    mount --bind "$CLUSTER/hosts" /etc/hosts
    ip -batch - <<COMMANDS
link set lo up
link add hub up type bridge
address add 192.0.2.254/24 dev hub
COMMANDS
    write_configuration >"$SLURM_CONF"
    echo CgroupPlugin=cgroup/v1 >"$CLUSTER/cgroup.conf" # unused; v2 would ask systemd for a scope
    mungekey --create --keyfile="$CLUSTER/munge.key"
    munged --force --key-file="$CLUSTER/munge.key" --socket="$CLUSTER/munge.socket" --pid-file="$CLUSTER/munge.pid" \
        --log-file="$CLUSTER/munge.log" --seed-file="$CLUSTER/munge.seed" 2>>"$CLUSTER/munge.log"
    slurmctld -D &>"$CLUSTER/control.log" &
    for node in "${NODES[@]}"; do wire_node "$node"; done
    wait_until scontrol ping &>/dev/null
    revive_nodes
}
