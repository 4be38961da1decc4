# shellcheck shell=bash
# Checks for the command-line tests. `run` keeps a command's output in ./out and ./err.

trap 'echo "line $LINENO failed: $BASH_COMMAND"' ERR

fail() {
    echo "$*"
    tail -n 40 out err 2>/dev/null || true
    exit 1
}

# run STATUS ARGUMENT...: goodput must exit with STATUS.
run() {
    local wanted=$1 status=0
    shift
    "$GOODPUT" "$@" >out 2>err || status=$?
    ((status == wanted)) || fail "goodput $* exited with $status, not $wanted"
}

# has FILE TEXT and lacks FILE TEXT: the text is literal, and line breaks count as spaces.
has() {
    [[ -n $2 && $(tr -s ' \n' ' ' <"$1") == *"$2"* ]] || fail "$1 lacks: $2"
}

lacks() {
    [[ -r $1 ]] || fail "there is no $1"
    [[ $(tr -s ' \n' ' ' <"$1") != *"$2"* ]] || fail "$1 has: $2"
}

# holds FILTER: a jq condition on ./out, which may use `near(EXPECTED; SHARE)`. If it gives several
# values, each must be true.
holds() {
    jq -en 'def near(x; share): (. / x - 1 | fabs) <= share; [input | '"$1"'] | length > 0 and all' \
        out >/dev/null || fail "does not hold: $1"
}
