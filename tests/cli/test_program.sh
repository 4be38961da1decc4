# shellcheck shell=bash
# What every command shares.

commands() {
    "$GOODPUT" --help | awk '/^Commands:/ { on = 1; next } on && !NF { exit } on { print $1 }'
}

test_help_opens_with_examples() {
    (($(commands | wc -l) >= 11))
    for command in $(commands); do
        run 0 "$command" --help
        [[ $(head -n 1 out) == Examples: ]]
        has out "goodput $command"
        has out --json
    done
}

test_a_mistyped_command_gets_a_suggestion() {
    run 2 perdict
    has err "nearest is 'predict'"
    run 2
    has err Commands:
}

test_a_full_disk_or_a_closed_pipe_is_a_failure() {
    local status=0
    "$GOODPUT" predict --link HDR >/dev/full 2>err || status=$?
    ((status == 1))
    has err 'No space left'
    mkfifo pipe
    # shellcheck disable=SC2094 # the reader is opened only to be closed
    exec 3<>pipe 4>pipe 3<&-
    status=0
    "$GOODPUT" predict --link HDR --json >&4 2>err || status=$?
    ((status == 1))
    has err 'Broken pipe'
}

test_colour_only_on_a_terminal() {
    TERM=xterm NO_COLOR='' script -qec "$(printf %q "$GOODPUT") predict --link HDR" /dev/null >out
    has out $'\033[1m'
    TERM=xterm NO_COLOR=1 script -qec "$(printf %q "$GOODPUT") predict --link HDR" /dev/null >out
    lacks out $'\033'
}

test_stored_files_of_each_format_still_open() {
    local formats=$ROOT/tests/formats
    run 0 predict --scenario "$formats/scenario-1.ini" --json
    holds '.settings | .cable.value == "5m,200m,5m" and .["peer-pcie"] == {value: "gen3x8", from: "inventory"} and .qps.value == "2"'
    run 0 predict --catalogue "$formats/catalogue-1.ini" --hca acme-1 --host acme-server --switch acme-48 --json
    holds '.settings | .["hca-tags"].value == "64" and .mps.value == "128" and .["switch-buffer"] == {value: "96KiB", from: "catalogue", mark: "specified"}'
}

test_a_stored_part_keeps_a_name_that_is_now_built_in() {
    local parts=$ROOT/tests/formats/catalogue-1-own-names.ini
    run 0 predict --catalogue "$parts" --link 100GbE --host epyc-rome --json
    holds '[.settings[("hca", "hca-pcie", "mps", "post-cost")].value] == ["e810", "gen4x8", "128", "300ns"]'
    holds '.trained.pcie == "gen3x8" and (.settings | has("ordered-write-rate") | not)'
    run 0 list grace --catalogue "$parts" --json
    holds '.settings | .mps.value == "128" and .pcie.value == "gen5"'
}

test_a_catalogue_holds_servers_and_gpus() {
    local parts=$ROOT/tests/formats/catalogue-2.ini
    run 0 predict --catalogue "$parts" --gpu acme-gpu --memory gpu --json
    holds '[.settings[("server", "server-uplink", "gpu-pcie", "placement")].value] == ["acme-box", "gen4x8", "gen3x16", "PIX"]'
    run 0 list servers --catalogue "$parts"
    has out 'acme-box 4 4 four adapters'
    run 0 list gpus --json
    holds '.gpus[] | select(.name == "h100") | .settings.server.value == "hgx-h100"'
    run 0 list gb10 --json
    holds '[.kind, .same_name[].kind] | sort == ["gpu", "host", "server"]'
    run 0 list gb10
    has out '[host gb10]'
    has out '[server gb10]'
}

test_a_newer_format_is_refused() {
    echo 'format = 2' >new.ini
    for option in --scenario --catalogue --profile; do
        run 2 predict "$option" new.ini
        has err 'newer goodput'
    done
}

test_no_output_replaces_an_input() {
    echo 'link = EDR' >site.ini
    run 2 sweep --scenario site.ini --vary vls=1,2 --output ./site.ini
    has err "is also an input"
    has site.ini 'link = EDR'
    run 2 import "$ROOT/data/founding.csv" --output both --scenario-output both
    has err "need a file each"
}

test_help_shows_the_main_settings_and_the_rest_when_asked() {
    local command count
    for command in predict plan fabric measure; do
        run 0 "$command" --help
        count=$(sed -n '/^The main settings/,$p' out | grep -Ec '^  (-., )?--')
        ((count >= 11 && count <= 13)) || fail "$command shows $count settings"
        lacks out --cq-mod
    done
    for command in 'predict --help all' 'explain -h all' 'plan --help=all' 'help fabric all' '--help all'; do
        # shellcheck disable=SC2086 # several words
        run 0 $command
        has out --cq-mod
        has out --copy-rate
    done
}

test_a_flag_is_suggested_only_when_it_is_near() {
    run 2 predict --tolerance 5%
    has err 'it belongs to accept'
    run 2 predict --seed 1
    has err 'it belongs to fabric'
    run 2 probe --nodes 2
    has err 'it belongs to predict, explain'
    run 2 predict --banana
    has err "see 'goodput predict --help all'"
    lacks err nearest
}
