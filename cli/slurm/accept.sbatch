#!/bin/bash
# Probes the nodes of a Slurm allocation, measures them in pairs, and runs `goodput accept`:
#
#     sbatch -N 64 accept.sbatch [OPTION...] [OPTION OF goodput accept...]
#
#   --folder DIR     where everything goes; all nodes must see it (default: acceptance)
#   --partners N     how many others each port meets (default: 3)
#   --turns N        run only every Nth pair of a round at once (default: 1)
#   --limit SECONDS  the most that a probe or a pair may take (default: 60)
#   --ports REGEX    measure only these ports, which are named as mlx5_0:1 is (default: all)
#   --measure FLAGS  more flags for the client's `goodput measure`
#   --server COMMAND, --client COMMAND
#                    another benchmark; they may use $PEER, $DEVICE, $IB_PORT and $TCP_PORT
#   --again HOSTS    set aside what is known of these nodes, as after a repair
#
# Submitted again, it measures only what is missing. See slurm.md among goodput's docs.
#
#SBATCH --job-name=goodput-accept
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --no-kill

say() {
    echo "accept.sbatch: $*" >&2
}

refuse() {
    say "$@"
    exit 2
}

# ---- On each node

# Prints "RAIL=DEVICE:PORT" for each port that is up. A port that is down keeps its rail's number, so
# that the others still meet their like.
list_ports() {
    local path name layer
    local -A count=()
    [[ $client == *DEVICE* ]] || { echo network=: && return; }
    while read -r path; do
        name=${path#/sys/class/infiniband/} name=${name/\/ports\//:}
        [[ -e $path && $name =~ ^($ports)$ ]] || continue
        layer=$(<"$path/link_layer")
        count[$layer]=$((${count[$layer]:-0} + 1))
        [[ $(<"$path/state") != *": ACTIVE" ]] || echo "${layer,,}-${count[$layer]}=$name"
    done < <(printf '%s\n' /sys/class/infiniband/*/ports/* | sort -V)
}

within_limit() {
    local status=0
    timeout -k 2 "$limit_s" "$@" || status=$?
    ((status != 124 && status != 137)) || echo "stopped after the limit of $limit_s s" >&2
    return $status
}

# call_server PREFIX: the server's node may be slower to start, so a refused call is made again.
call_server() {
    until bash -c "$client" >"$1.out" 2>"$1.err"; do
        grep -qiE "connection refused|(n't|failed to|unable to) connect" "$1".{out,err} || return
        sleep 1
    done
}

# heading CLIENT PORT SERVER PORT: names the two ends, since few benchmarks do.
heading() {
    local near=${2%:1} far=${4%:1}
    [[ $near != : ]] || near='' far=''
    echo "# goodput run: node=$1${near:+ device=$near} peer-node=$3${far:+ peer-device=$far}"
}

# has_figure PREFIX: a benchmark can end well and yet print none.
has_figure() {
    goodput import "$1.log" --json >"$1.json" 2>"$1.import" && ! grep -qF '"measurements": []' "$1.json" && return
    echo "printed no figure that can be used" >>"$1.end"
    return 1
}

# run_end RAIL: does this node's half of its pair. Only a whole result reaches the results.
run_end() {
    local own=$step/$GOODPUT_NODE from from_port from_address to to_port to_address port
    read -r from from_port from_address to to_port to_address < <(
        awk -v node="$GOODPUT_NODE" '$1 "" == node || $4 "" == node' "$step/pairs")
    if [[ $GOODPUT_NODE == "$to" ]]; then port=$to_port PEER=$from_address; else port=$from_port PEER=$to_address; fi
    export PEER DEVICE=${port%:*} IB_PORT=${port##*:} TCP_PORT=18516 client
    if [[ $GOODPUT_NODE == "$to" ]]; then
        within_limit bash -c "$server" &>"$own.err"
        return
    fi
    export -f call_server
    within_limit bash -c 'call_server "$@"' call "$own" 2>"$own.end" && [[ -s $own.out ]] || return
    if [[ $client == 'goodput measure '* ]]; then
        mv "$own.out" "$results/$1/$from+$to.csv"
    else
        { heading "$from" "$from_port" "$to" "$to_port" && cat "$own".{out,err}; } >"$own.log" &&
            has_figure "$own" && mv "$own.log" "$results/$1/$from+$to.log"
    fi
}

run_probe() {
    local own=$step/$GOODPUT_NODE
    within_limit goodput probe --bundle "$own.bundle" &>"$own.err"
    [[ -s $own.bundle ]] && mv "$own.bundle" "$results/nodes/$GOODPUT_NODE.txt"
}

# task STEP-FOLDER FUNCTION [ARGUMENT]: its one line of output shows that it ended.
task() {
    step=$1
    # shellcheck source=/dev/null
    . "$step/../settings"
    export GOODPUT_NODE=$SLURMD_NODENAME
    local answer
    answer=$("${@:2}" </dev/null) || true
    echo "$GOODPUT_NODE ${answer//$'\n'/ }"
}

# ---- Slurm

# Prints each node of the allocation, in Slurm's order, with its address.
list_nodes() {
    sinfo --all --Node --noheader --nodes="$SLURM_JOB_NODELIST" --format='%N %o' |
        awk 'NR == FNR { address[$1] = $2; next } { print $1, $1 in address ? address[$1] : $1 }' \
            - <(scontrol show hostnames "$SLURM_JOB_NODELIST")
}

# launch FILE-OF-NODES COMMAND...: --overlap lets it start beside a step that a dead node holds open.
# The limits are the node's own, as a login node's often allow too little locked memory.
launch() {
    local count
    count=$(wc -l <"$1")
    timeout --foreground -k 2 $((limit_s * 3 / 2 + 2)) srun --nodelist="$1" --nodes="$count" --ntasks="$count" \
        --ntasks-per-node=1 --no-kill --kill-on-bad-exit=0 --wait=0 --overlap --whole --cpu-bind=none \
        --mpi=none --propagate=NONE --export=ALL --input=none "${@:2}"
}

# ---- On the first node

new_step() {
    step=$work/$((++steps))
    mkdir "$step"
}

# run_step TASK... <NODES: leaves the answers in $step/answers, and who gave none in $step/silent.
run_step() {
    cat >"$step/nodes"
    launch "$step/nodes" bash "$work/accept.sbatch" --task "$step" "$@" >"$step/answers" </dev/null || true
    awk 'FILENAME == ARGV[1] { answered[$1]; next } !($1 in answered)' "$step"/{answers,nodes} >"$step/silent"
}

# call_roll NODE...: notes the ports of those that answer, and marks the others as dead. Slurm ends a
# whole step if it cannot start one task, so the silent are called again in halves.
call_roll() {
    (($#)) || return 0
    local step silent
    new_step
    run_step list_ports < <(printf '%s\n' "$@")
    cat "$step/answers" >>"$work/ports"
    mapfile -t silent <"$step/silent"
    if (($# == 1 && ${#silent[@]} == 1)); then
        say "$1 does not answer, and is left out"
        echo "$1" >>"$work/dead"
    else
        call_roll "${silent[@]::${#silent[@]}/2}"
        call_roll "${silent[@]:${#silent[@]}/2}"
    fi
}

# Calls those that were silent in this step, and succeeds if one of them has died.
has_lost_a_node() {
    local silent before
    before=$(wc -l <"$work/dead")
    mapfile -t silent <"$step/silent"
    call_roll "${silent[@]}"
    (($(wc -l <"$work/dead") > before))
}

list_unprobed() {
    cut -d ' ' -f 1 "$work/nodes" |
        grep -vxFf "$work/dead" -f <(find "$results/nodes" -name '*.txt' -printf '%f\n' | sed 's/\.txt$//')
}

probe_nodes() {
    local wanted
    while wanted=$(list_unprobed); do
        new_step
        say "probing $(wc -l <<<"$wanted") nodes"
        run_step run_probe <<<"$wanted"
        has_lost_a_node || break
    done
    wanted=$(list_unprobed) || return 0
    say "the probe failed on $(paste -sd , <<<"$wanted"); see $step"
}

# Reads the lines "up NODE", in Slurm's order, and then "result", "failed" or "retry" with a client and
# a server. Prints the next round's disjoint pairs, or nothing when no node wants more. A node wants
# results with $partners others, as a client and as a server, until it has failed that often. Its
# partners are in turn its neighbour, one half-way round the allocation, and one a quarter of the way.
choose_pairs() {
    awk -v wanted="$partners" '
        function lack(i) { return !sent[i] - !received[i] }
        function is_free(i) { return !busy[i] && failures[i] < wanted }
        function wants(i) { return met[i] < wanted || lack(i) }
        function is_client(i, j) { return lack(i) ? lack(i) > 0 : lack(j) <= 0 }
        function take(i, j) { busy[i] = busy[j] = 1; print name[i], name[j] }
        function merit(i, j) {
            if (i == j || !is_free(j)) return 0
            if ((i, j) in tried || (j, i) in tried)
                return lack(i) && !(is_client(i, j) ? (i, j) in tried : (j, i) in tried)
            return 2 + 2 * wants(j) + (tries[i] < wanted - 1 || lack(i) * lack(j) <= 0)
        }
        function pair(i,    start, k, j, value, best, most) {
            start = i + (tries[i] % 3 ? int(count / (tries[i] % 3 * 2)) : 1)
            for (k = 0; k < count && most < 5; k++)
                if ((value = merit(i, j = (start + k) % count)) > most) { most = value; best = j }
            if (most && is_client(i, best)) take(i, best)
            else if (most) take(best, i)
        }
        BEGIN { count = 0 }
        $1 == "up" { name[count] = $2; place[$2] = count++; next }
        {
            i = $2 in place ? place[$2] : "absent " $2
            j = $3 in place ? place[$3] : "absent " $3
            are_up = $2 in place && $3 in place
        }
        $1 == "retry" { if (are_up && !busy[i] && !busy[j]) take(i, j); tried[i, j]; next }
        $1 == "failed" { failures[i] += are_up; failures[j] += are_up }
        $1 == "result" {
            sent[i] = received[j] = has_result[i, j] = 1
            if (!((j, i) in has_result)) { met[i]++; met[j]++ }
        }
        { tried[i, j]; tries[i]++; tries[j]++; all_tries = tries[i] > all_tries ? tries[i] : all_tries }
        END {
            for (fewest = 0; fewest <= all_tries + wanted; fewest++)
                for (i = 0; i < count; i++)
                    if (tries[i] == fewest && is_free(i) && wants(i)) pair(i)
        }'
}

# plan_round RAIL: prints for each pair its client's name, port and address, and then its server's.
plan_round() {
    awk -v rail="$1=" 'FILENAME == ARGV[1] { dead[$1]; next }
        FILENAME == ARGV[2] { for (i = 2; i <= NF; i++) if (index($i, rail) == 1) port[$1] = substr($i, length(rail) + 1); next }
        $1 in port && !($1 in dead) { print $1, port[$1], $2 }' "$work"/{dead,ports,nodes} >"$work/up"
    {
        sed 's/^/up /' "$work/up"
        find "$results/$1" -name '*+*' -printf '%f\n' | sort | sed -nE \
            -e "s/^(.*)\+(.*)\.failed-${work##*/}\.log$/failed \1 \2/p" \
            -e 's/^(.*)\+(.*)\.failed-.*\.log$/retry \1 \2/p' -e 's/^(.*)\+(.*)\.(csv|log)$/result \1 \2/p'
    } | choose_pairs | awk 'FILENAME == ARGV[1] { end[$1] = $0; next } { print end[$1], end[$2] }' "$work/up" -
}

# set_aside SUBFOLDER FILE...: out of the results, but not lost.
set_aside() {
    (($# > 1)) || return 0
    mkdir -p "$work/earlier/$1"
    mv -t "$work/earlier/$1" -- "${@:2}"
}

# log_failure CLIENT PORT SERVER PORT: what the two printed stays in the step's folder, lest a part of
# it be read as a result.
log_failure() {
    local node why=''
    for node in "$1" "$3"; do
        ! grep -qxF -- "$node" "$work/dead" || why+="$node does not answer; "
        [[ ! ${untimed[$node]:-} ]] || why+="perftest could not calibrate its clock on $node; "
    done
    heading "$@"
    echo "# goodput run failed; ${why:-$(last_words "$1")$(last_words "$3")}see ${step#"$folder"/}"
}

last_words() {
    local words
    words=$(cat "$step/$1".{out,err} 2>/dev/null | grep '[[:alnum:]]' | tail -n 1 | cut -c -140) || true
    [[ ! $words ]] || printf '%s said "%s"; ' "$1" "${words#goodput: }"
    [[ ! -s $step/$1.end ]] || printf '%s %s; ' "$1" "$(<"$step/$1.end")"
}

# Prints the nodes of this step on which perftest could not calibrate its clock, as happens when the
# processor stalls. That end's rate counts as zero, and the other end of a two-way run prints half.
list_untimed() {
    grep -rl --include='*.out' --include='*.err' '^Correlation coefficient' "$step" | sed -E 's|.*/||; s/\.(out|err)$//'
}

# file_failures RAIL: logs this step's pairs that have no result. Some failures say nothing of a pair,
# so it gets no log and is planned again: a node's first two untimed runs, and the healthy pairs that
# Slurm may have ended when a node died.
file_failures() {
    local from from_port to to_port is_cut_short=false name
    local -A has_result=() earlier=() untimed=()
    ! has_lost_a_node || is_cut_short=true
    while read -r name; do
        untimed[$name]=$((${untimed_runs[$name]:-0} + 1)) untimed_runs[$name]=${untimed[$name]}
    done < <(list_untimed)
    while read -r name; do
        if [[ $name == *.failed-* ]]; then earlier[${name%.failed-*}]=$name; else has_result[${name%.*}]=1; fi
    done < <(find "$results/$1" -name '*+*' -printf '%f\n')
    while read -r from from_port _ to to_port _; do
        name=$from+$to
        if [[ ${untimed[$from]:-}${untimed[$to]:-} ]]; then
            [[ ! ${has_result[$name]:-} ]] || set_aside "$1" "$results/$1/$name.log"
            has_result[$name]=''
            ((${untimed[$from]:-0} > 2 || ${untimed[$to]:-0} > 2)) || continue
        fi
        if [[ ! ${has_result[$name]:-} ]]; then
            $is_cut_short && grep -qxF -e "$from" -e "$to" "$step/silent" &&
                ! grep -qxF -e "$from" -e "$to" "$work/dead" && continue
            say "$from to $to failed on $1"
            log_failure "$from" "$from_port" "$to" "$to_port" >"$step/$name"
            mv "$step/$name" "$results/$1/$name.failed-${work##*/}.log"
        fi
        [[ ! ${earlier[$name]:-} ]] || set_aside "$1" "$results/$1/${earlier[$name]}"
    done <"$step/pairs"
}

measure_rail() {
    local round=0 turn
    local -A untimed_runs=()
    mkdir -p "$results/$1"
    while plan_round "$1" >"$work/round" && [[ -s $work/round ]]; do
        say "$1, round $((++round)): $((2 * $(wc -l <"$work/round"))) nodes"
        for ((turn = 1; turn <= turns && turn <= $(wc -l <"$work/round"); turn++)); do
            new_step
            sed -n "$turn~${turns}p" "$work/round" >"$step/pairs"
            run_step run_end "$1" < <(awk '{ print $1; print $4 }' "$step/pairs")
            file_failures "$1"
        done
    done
    (($(wc -l <"$work/up") != 1)) || say "only $(cut -d ' ' -f 1,2 "$work/up") is up on $1, and has no partner"
}

forget_nodes() {
    local node rail files
    for node in "$@"; do
        for rail in "$results"/*/; do
            mapfile -t files < <(find "$rail" -name "$node.txt" -o -name "$node+*" -o -name "*+$node.*")
            set_aside "$(basename "$rail")" "${files[@]}"
        done
    done
}

# shellcheck disable=SC2016 # the commands' variables are for the nodes to expand
read_options() {
    folder=acceptance partners=3 turns=1 limit_s=60 ports='.*' measure='' server='' client='' again='' for_accept=()
    while (($#)); do
        case ${1%%=*} in
        --folder | --partners | --turns | --limit | --ports | --measure | --server | --client | --again)
            [[ $1 != *=* ]] || set -- "${1%%=*}" "${1#*=}" "${@:2}"
            (($# > 1)) || refuse "$1 needs a value"
            [[ ! $1 =~ partners|turns|limit || $2 =~ ^[1-9][0-9]{0,5}$ ]] || refuse "$1 takes a whole number above 0, not '$2'"
            local name=${1#--}
            printf -v "${name/limit/limit_s}" %s "$2"
            shift
            ;;
        --help) sed -n '2,/^# Submitted/s/^# \?//p' "${BASH_SOURCE[0]}" && exit ;;
        *) for_accept+=("$1") ;;
        esac
        shift
    done
    [[ $server$client$measure == "$measure" || ($server && $client && ! $measure) ]] ||
        refuse "give --server and --client together, and then no --measure"
    local port='--device $DEVICE:$IB_PORT --tcp-port $TCP_PORT'
    server=${server:-"goodput measure --listen $port"}
    client=${client:-"goodput measure \$PEER $port --benchmark ib_write_bw --size 1M --duration 2s $measure"}
}

# Slurm keeps this script on the first node only, so the others run a copy.
open_folder() {
    mkdir -p -- "$folder"/{jobs,results/nodes}
    folder=$(realpath -- "$folder") results=$folder/results steps=0
    [[ -z $(find "$results" -name '*+*' ! -name '*.failed-*' -print -quit) ]] || cmp -s - "$folder/benchmark" <<<"$client" ||
        refuse "$folder holds the results of another benchmark; give the same options, or another --folder: $(<"$folder/benchmark")"
    echo "$client" >"$folder/benchmark"
    work=$(mktemp -d "$folder/jobs/$SLURM_JOB_ID-XXXX")
    chmod "$(umask -S)" "$work"
    cp "${BASH_SOURCE[0]}" "$work/accept.sbatch"
    declare -p results limit_s ports server client | sed 's/^declare -[-x]* /declare -g /' >"$work/settings"
    touch "$work"/{dead,ports}
    list_nodes >"$work/nodes"
    cut -d ' ' -f 1 "$folder"/jobs/*/nodes | sort -Vu >"$folder/hosts"
}

main() {
    read_options "$@"
    [[ ${SLURM_JOB_ID:-} ]] || refuse "submit this with sbatch, as in: sbatch -N 64 $0"
    command -v goodput >/dev/null || refuse "goodput is not on the PATH that this job was given"
    open_folder
    local nodes rails rail
    if [[ $again ]]; then
        mapfile -t nodes < <(scontrol show hostnames "$again")
        forget_nodes "${nodes[@]}"
    fi
    mapfile -t nodes < <(cut -d ' ' -f 1 "$work/nodes")
    new_step
    run_step true <<<"${SLURMD_NODENAME:-${nodes[0]}}"
    [[ -s $step/answers ]] || refuse "srun cannot start a task even on this node; it needs Slurm 20.11 or later"
    call_roll "${nodes[@]}"
    probe_nodes
    mapfile -t rails < <(grep -oE '[^ ]+=' "$work/ports" | tr -d = | sort -Vu)
    ((${#rails[@]})) || say "no node has an RDMA port that is up and matches --ports"
    for rail in "${rails[@]}"; do measure_rail "$rail"; done
    [[ " ${for_accept[*]}" =~ \ --hosts[=\ ] ]] || for_accept+=(--hosts "$folder/hosts")
    [[ " ${for_accept[*]}" =~ \ --output[=\ ] ]] || for_accept+=(--output "$folder/report.html")
    goodput accept "$results" "${for_accept[@]}"
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
    set -euo pipefail
    if [[ ${1:-} == --task ]]; then task "${@:2}"; else main "$@"; fi
fi
