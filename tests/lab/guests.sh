# shellcheck shell=bash
# Two emulated Linux guests on Soft-RoCE wires, so that real verbs run without an adapter.
# Guest 1 is 192.0.2.1 and guest 2 is 192.0.2.2; each has the device rxe0. They see this machine's
# /usr, read-only, and the folder $LAB. The wires are Unix sockets, the first is captured in
# $LAB/wire.pcap, and the emulators run in an empty network namespace, so no packet can leave.
# A guest has two sockets, each with one core, one NUMA node and one interface. The second core
# would slow every test, so it and eth1 are off until `add_second_socket`.

KERNEL=${XDG_CACHE_HOME:-$HOME/.cache}/goodput-lab
MODULES=(crc32_generic virtio_pci virtio_net 9pnet_virtio 9p sch_netem dummy rdma_rxe rdma_ucm)
# At fixed addresses, the emulator translates a program once and not at every start.
FOR_SPEED='norandmaps mitigations=off cryptomgr.notests init_on_alloc=0 audit=0'
PATIENCE_S=300 # for any one step, on a machine that may be busy
LIFETIME_S=3000

# wait_until COMMAND...
wait_until() {
    local end=$((SECONDS + PATIENCE_S))
    until "$@"; do
        ((SECONDS < end)) || { echo "gave up waiting for: $*" && return 1; }
        sleep 0.1
    done
}

# Unpacks Debian's kernel without installing it, and keeps only what the guests load.
fetch_kernel() {
    local package work=$LAB/kernel version module file
    package=$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/ { print $2 }')
    mkdir -p "$work/kept/modules" "$(dirname "$KERNEL")"
    (cd "$work" && apt-get -qq -o APT::Sandbox::User=root download "$package") ||
        { echo "cannot fetch the guests' kernel; run 'apt-get update' first" && return 1; }
    dpkg -x "$work"/*.deb "$work"
    [[ -d $work/lib ]] || ln -s usr/lib "$work/lib"
    version=$(ls "$work/lib/modules")
    depmod -b "$work" "$version"
    cp "$work/boot/vmlinuz-$version" "$work/kept/vmlinuz"
    for module in "${MODULES[@]}"; do modprobe -d "$work" -S "$version" --show-depends "$module"; done |
        awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
        while read -r file; do
            cp "$file" "$work/kept/modules/"
            basename "$file" >>"$work/kept/modules/order"
        done
    local draft
    draft=$(mktemp -d "$KERNEL.XXXXXX")
    cp -r "$work/kept/." "$draft"
    mv -T "$draft" "$KERNEL" || rm -r "$draft" # another lab was quicker
    rm -r "$work"
}

build_initrd() {
    local tree=$LAB/root name
    mkdir -p "$tree"/{boot,usr,etc,proc,sys,dev,tmp,opt} "$tree$LAB"
    cp /bin/busybox "$KERNEL"/modules/* "$tree/boot/"
    cp -r /etc/libibverbs.d /etc/ld.so.cache /etc/alternatives "$tree/etc/"
    cp "$ROOT/tests/lab/init" "$tree/init"
    cp "$ROOT/tests/lab/reset" "$tree/opt/"
    cp "$GOODPUT" "$tree/opt/goodput"
    echo "$LAB" >"$tree/boot/lab"
    for name in bin sbin lib lib64; do ln -s "usr/$name" "$tree/$name"; done
    (cd "$tree" && find . | cpio -o -H newc --quiet) >"$LAB/initrd"
}

# start_guest NODE on|off [QEMU OPTION...]; "on" listens for the other guest.
start_guest() {
    local node=$1 listens=$2 isolate=(unshare --net) sockets=() i
    shift 2
    # With event_idx, one missed notification stops a virtio queue for good, and QEMU before 8.1 leaves
    # out a single-threaded guest's memory barriers. Without it, the next packet notifies again.
    for i in 0 1; do
        sockets+=(-object "memory-backend-ram,id=memory$i,size=128M" -numa "node,cpus=$i,memdev=memory$i"
            -device "pxb,id=bus$i,bus=pci.0,bus_nr=$((64 + 64 * i)),numa_node=$i"
            -netdev "stream,id=wire$i,server=$listens,addr.type=unix,addr.path=$LAB/wire$i"
            -device "virtio-net-pci,bus=bus$i,addr=1,netdev=wire$i,event_idx=off,romfile=,mac=52:54:00:00:0$i:0$node")
    done
    ((EUID == 0)) || isolate+=(--map-root-user)
    mkfifo "$LAB/orders$node".{in,out}
    "${isolate[@]}" timeout "$LIFETIME_S" qemu-system-x86_64 -accel tcg,thread=single,tb-size=128 -cpu max,la57=off -m 256 \
        -nodefaults -display none -no-reboot \
        -serial "file:$LAB/console$node" -serial "pipe:$LAB/orders$node" \
        -kernel "$KERNEL/vmlinuz" -initrd "$LAB/initrd" \
        -append "console=ttyS0 loglevel=3 panic=-1 no_timer_check maxcpus=1 $FOR_SPEED node=$node" \
        -virtfs local,path=/usr,mount_tag=usr,security_model=none,readonly=on,multidevs=remap \
        -virtfs "local,path=$LAB,mount_tag=lab,security_model=none" \
        -smp 2,sockets=2 "${sockets[@]}" "$@" \
        </dev/null &>"$LAB/emulator$node" &
    echo $! >"$LAB/guest$node.pid"
}

# is_there GUEST FILE ends the lab if the guest has died.
is_there() {
    [[ -e $2 ]] && return
    kill -0 "$(<"$LAB/guest$1.pid")" 2>/dev/null && return 1
    echo "guest $1 has stopped:"
    tail -n 20 "$LAB/emulator$1" "$LAB/console$1"
    exit 1
}

boot_guests() {
    [[ -d $KERNEL ]] || fetch_kernel
    build_initrd
    start_guest 1 on
    wait_until is_there 1 "$LAB/wire1"
    start_guest 2 off -object "filter-dump,id=dump,netdev=wire0,maxlen=128,file=$LAB/wire.pcap"
    wait_until is_there 1 "$LAB/ready1"
    wait_until is_there 2 "$LAB/ready2"
}

stop_guests() {
    local file
    for file in "$LAB"/guest?.pid; do
        [[ ! -e $file ]] || kill "$(<"$file")" 2>/dev/null || true
    done
    wait
}

restart_guests() {
    stop_guests
    rm -f "$LAB"/{wire?,orders?.*,ready?,spoilt} "$LAB"/test_*/*.pid
    rm -r "$LAB/root"
    boot_guests
}

# start GUEST JOB COMMAND: runs it there, in this folder, into JOB.out, JOB.err and JOB.status.
# A command that starts with `exec` can be sent a signal.
start() {
    rm -f "$2".{out,err,pid,status}
    echo "$1" >"$2.guest"
    printf 'echo $$ >%q\n%s\n' "$2.pid" "$3" >"$2.job"
    echo "$PWD/$2" 1<>"$LAB/orders$1.in"
}

# await JOB
await() {
    wait_until is_there "$(<"$1.guest")" "$1.status"
}

# ends JOB STATUS: waits for the job, which must exit so.
ends() {
    await "$1"
    [[ $(<"$1.status") == "$2" ]] && return
    echo "$1 exited with $(<"$1.status"), not $2: $(tail -n 1 "$1.job")"
    return 1
}

# on GUEST COMMAND: it must succeed, and its output is left in step.out and step.err.
on() {
    start "$1" step "$2"
    ends step 0
}

# on_both COMMAND
on_both() {
    start 1 other "$1"
    on 2 "$1"
    ends other 0
}

# signal JOB SIGNAL
signal() {
    on "$(<"$1.guest")" "kill -$2 $(<"$1.pid")"
}

# Call it before changing a guest's network, so that the next test starts with a reset.
spoil() {
    : >"$LAB/spoilt"
}

# shape NETEM-OPTION...: both directions, of the first wire or of those in $WIRES.
shape() {
    spoil
    on_both "for wire in ${WIRES:-eth0}; do
        tc qdisc del dev \$wire root 2>/dev/null; tc qdisc add dev \$wire root netem limit 100000 $* || exit
    done"
}

# Starts each guest's second core, and its second wire with the device rxe1.
add_second_socket() {
    spoil
    on_both '/opt/reset 0 1'
}
