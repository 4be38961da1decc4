# shellcheck shell=bash

examples=$ROOT/data/examples
PDF=${PDF:-1}
formats=(html)
((!PDF)) || formats+=(pdf)

# The names of the figures that --keep left in a folder.
figures_in() {
    (cd "$1" && printf '%s\n' *.dat | sed 's/\.dat$//' | LC_ALL=C sort | xargs)
}

# The text of a page, with its non-breaking spaces made plain.
text_of() {
    sed -e 's/<[^>]*>/ /g' -e 's/\xc2\xa0/ /g' "$1" >text
}

# A gnuplot in ./bin that runs the given script.
fake_gnuplot() {
    mkdir -p bin
    printf '#!/bin/sh\n%s\n' "$1" >bin/gnuplot
    chmod +x bin/gnuplot
}

test_the_page_opens_with_the_answer_and_ends_with_its_command() {
    # 32 Gb/s x 4096 / (4096 + 26 of headers and checksums + 2 of framing) = 31.78 Gb/s.
    local setup=(--link QDR --hca connectx-3 --pcie gen3x8 --mtu 4096 --link-overhead 0)
    run 0 report "${setup[@]}" --output report.html
    has out "Wrote report.html"
    text_of report.html
    [[ $(tr -s ' \n' ' ' <text) == *"Expect 31.8 Gb/s"*"The link limits it"*"What would help"*"A faster link"*"Where the rate goes"*"Inputs"* ]]
    has text "mtu 4096 flag"
    has text "size 64KiB default"
    has text "Written by $("$GOODPUT" --version | head -n 1 | cut -d ' ' -f 1,2)."
    has text "goodput report ${setup[*]} --output report.html"
}

test_the_page_needs_nothing_beside_it() {
    run 0 report --link HDR --output report.html
    [[ $(echo ./*) == "./err ./out ./report.html" ]]
    [[ $(grep -o '<svg' report.html | wc -l) == 8 ]]
    if grep -E "<(script|link|img|iframe)|(src|href)=[\"'][^#]|@import" report.html; then fail "it refers outside"; fi
    [[ -z $(grep -oE " id=[\"'][^\"']*" report.html | sort | uniq -d) ]]
}

test_the_same_command_gives_the_same_page_on_any_number_of_threads() {
    OMP_NUM_THREADS=1 run 0 report --link QDR --cable 300m --output report.html
    mv report.html first.html
    OMP_NUM_THREADS=3 run 0 report --link QDR --cable 300m --output report.html
    cmp first.html report.html
}

test_the_figures_follow_the_set_up() {
    local always="extender ladder mtu size-goodput size-latency size-rate slots"
    run 0 report --link QDR --cable 200m --output report.html --keep long
    [[ $(figures_in long) == "cable $always timeline" ]]
    run 0 report --link 25GbE --cable 5km --mtu 4096 --output report.html --keep roce
    [[ $(figures_in roce) == "cable ${always/ladder/ladder loss}" ]]
    has report.html "mlnx_qos -i DEV --cable_len=5000"
    has report.html "loss if congested"
    run 0 report --link EDR --benchmark ib_send_lat --output report.html --keep latency
    [[ $(figures_in latency) == "cable cable-latency $always" ]]
    has report.html "Expect a latency of"
}

test_measurements_are_points_and_get_a_verdict() {
    run 0 report "$examples/long-cable.csv" --output report.html --keep kept --json
    holds '.output == "report.html" and .bottleneck == "credits" and (.runs | length) == 2'
    # 1.9 GB/s and 3.39 GB/s, by size and by length; and 1.9e9 / 65536 messages a second.
    has kept/size-goodput.dat "65536 1.52e+10"
    has kept/size-rate.dat "65536 28991.699"
    has kept/cable.dat "5 2.712e+10 200 1.52e+10"
    printf 'case,benchmark,link,pcie,measured\nnode7,ib_write_bw,HDR,gen4x16,104 Gb/s\n' >slow.csv
    run 0 report slow.csv --output report.html
    has report.html "Measured slower than expected"
    has report.html "Has the PCIe slot trained at"
}

# The headline that a page opens with.
lead_of() {
    grep -m 1 -o '<div class="answer"><strong>[^<]*' "$1" | sed -e 's/.*>//' -e 's/\xc2\xa0/ /g' >lead
}

test_a_slow_node_gets_the_verdict_first_and_nothing_newer() {
    # gen5x8 carries 252 Gb/s before its headers, so 215 fits a slot at half its width or speed.
    printf '%s\n' case,link,pcie,benchmark,measured 'good,NDR,gen5x16,ib_write_bw,392 Gb/s' \
        'bad,NDR,gen5x16,ib_write_bw,215 Gb/s' >runs.csv
    run 0 report runs.csv --output report.html
    lead_of report.html
    has lead "Measured slower than expected"
    text_of report.html
    [[ $(tr -s ' \n' ' ' <text) == *"runs is bad"*"1 of 2"*"Would fit:"*"Next:"*"Cure:"*"What to check"*"Expect 3"* ]]
    lacks text XDR
    lacks text "What would help"
    # More than EDR's 100 Gb/s is a mistake in the description, and no reason to buy HDR.
    printf 'link,benchmark,measured\nEDR,ib_write_bw,150 Gb/s\n' >runs.csv
    run 0 report runs.csv --output report.html
    lead_of report.html
    has lead "Measured faster than this set-up can be"
    lacks report.html "A faster link"
}

test_what_was_inferred_from_a_run_is_not_listed_as_given() {
    run 0 report "$examples/long-cable.csv" --output report.html
    text_of report.html
    [[ $(tr -s ' \n' ' ' <text) == *"These were assumed"*" inferred from the run "* ]]
}

test_a_long_cable_gets_its_reach_first() {
    # 128 KiB of credits last 2.7 us at 390 Gb/s: 270 m there and back, less the ports' own delays.
    run 0 report --link NDR --cable 800m --output report.html
    lead_of report.html
    grep -Eq '^The rate holds up to about 2[0-7]0 m.* Over 800 m, expect 1[0-9][0-9] Gb/s' lead
    text_of report.html
    [[ $(tr -s ' \n' ' ' <text) == *" Distance "*"What would help"*"Message size"* ]]
    # The map of links and slots is for short cables, and a faster link is as short of credits.
    has text "not this set-up, which gives $(grep -oE '1[0-9][0-9] Gb/s' lead | head -n 1)"
    sed -n '/aria-label="Gb.s by link and slot/,/<\/svg>/p' report.html >map
    has map "your link and slot"
    lacks map "this set-up<"
    lacks text "A faster link"
}

test_roce_gets_its_lossless_reach_and_no_extenders() {
    run 0 report --link 25GbE --cable 5km --pfc-headroom 64KiB --output report.html
    lead_of report.html
    # 64 KiB last 21 us at 25 Gb/s: 2.1 km there and back, less the packets that are under way.
    grep -Eq '^PFC keeps it lossless up to 1\.[0-9]+ km\. Over 5 km, expect' lead
    has report.html "Reads against writes, by cable length"
    lacks report.html "range extenders"
}

test_a_profile_brings_the_fit_and_its_residuals() {
    { echo benchmark,link,size,measured && printf 'ib_write_lat,EDR,%s us\n' 2,1.30 64,1.36 1024,2.1 4096,2.7; } >runs.csv
    run 0 calibrate runs.csv --folds 0 --output site.ini
    run 0 report runs.csv --profile site.ini --output report.html --keep kept
    [[ $(grep -c '^[0-9]' kept/agreement-latency.dat) == 4 && $(grep -c '^[0-9]' kept/residuals.dat) == 4 ]]
    has report.html "Latency, measured against fitted"
    run 0 report --profile site.ini --output report.html
    has report.html "give their files too"
}

test_scenarios_are_compared() {
    mkdir offers
    printf '[scenario]\nlink = SDR\nhca = connectx-3\nmtu = 4096\n' >offers/slow.ini
    printf '[scenario]\nlink = DDR\nhca = connectx-3\nmtu = 4096\n' >offers/fast.ini
    run 0 report --scenario offers/slow.ini --scenario offers/fast.ini --link-overhead 0 --output report.html
    text_of report.html
    # 8 and 16 Gb/s x 4096 / 4124.
    lead_of report.html
    grep -Eq '^Expect fast to be the faster: 15\.9 Gb/s, against 7\.9[0-9] Gb/s for slow' lead
    has text "slow, the first of 2 scenarios"
    has text "+100% link 4xDDR"
    has text "offers/fast.ini scenario"
    printf '[scenario]\nlink = HDR\nhca = connectx-3\n' >offers/wrong.ini
    run 2 report --scenario offers/slow.ini --scenario offers/wrong.ini --output wrong.html
    has err "offers/wrong.ini: "
    [[ ! -e wrong.html ]]
}

test_a_purchase_report_gives_its_guesses_as_guesses_and_keeps_each_order_whole() {
    run 0 report --nodes 40 --gpu h100 --output report.html
    text_of report.html
    tr -s ' \n' ' ' <text | sed 's/.*These were given\(.*\)These were assumed.*/\1/' >given
    has given "nodes 40 flag"
    lacks given " cable "
    lacks given " switch "
    grep -Eq ' cable +[0-9m,]+ +guessed' text
    # On a phone, an option's long name has a line of its own, and its figures keep their headings.
    has report.html '<th class="brief wide">Option</th>'
    has report.html '<th class="brief">Cables</th>'
    ((PDF)) || return 0
    run 0 report --nodes 40 --gpu h100 --output report.pdf
    pdftotext -layout report.pdf text
    # On every page, there are as many options as tables of parts and as commands.
    awk -v RS='\f' '{ options = gsub(/Option [0-9]+  /, ""); all += options }
        options != gsub(/Item +Count/, "") || options != gsub(/goodput fabric/, "") { bad = 1 }
        END { exit bad || all < 5 }' text
}

test_the_pdf_holds_text_and_its_script_draws_it_again() {
    ((PDF)) || return 0
    mkdir bin
    ln -s "$GOODPUT" bin/linked
    PATH=$PWD/bin:$PATH linked report --scenario "$examples/long-cable.ini" --output report.pdf --keep "it's kept"
    pdftotext report.pdf text
    has text "Link credits limit it"
    has text "Credits in hand (KiB)" # an axis of a figure
    has text "Page 3"
    sed -i 's/^x_label = .*/x_label = "Kabellänge"/' "it's kept/cable.gp"
    LC_ALL=C.UTF-8 gnuplot "it's kept/pages.gp" 2>err # under plain C it warns of its degree sign
    [[ ! -s err ]]
    pdftotext "it's kept/pages.pdf" text
    has text Kabellänge
}

test_long_text_runs_over_pages_and_loses_nothing() {
    ((PDF)) || return 0
    # The command has 1,500 words, and the table of files 150 rows: each needs more than one page.
    local i
    for i in {1..150}; do printf 'benchmark,link,measured\nib_write_bw,SDR,7.7 Gb/s\n' >"run$i.csv"; done
    # shellcheck disable=SC2046 # one word each
    run 0 report run*.csv $(printf -- '--title=word%d ' {1..1500}) --output report.pdf
    pdftotext -layout report.pdf text
    diff <(grep -oE -- '--title=word[0-9]+' text) <(printf -- '--title=word%d\n' {1..1500})
    (($(grep -cE '^ *run[0-9]+.csv +measurements' text) == 150 && $(grep -cE 'File +Read as' text) >= 3))
}

test_a_letter_that_no_font_has_leaves_the_page_readable() {
    ((PDF)) || return 0
    local odd=$'\xf4\x80\x80\x80' # U+100000, for private use
    printf '[scenario]\nlink = SDR\n' | tee plain.ini >"$odd.ini"
    run 0 report --scenario "$odd.ini" --scenario plain.ini --title "$odd" --output report.pdf
    # Text and figures darken about a twentieth of a page.
    pdftoppm -r 30 -gray report.pdf | od -An -v -tu1 -w1 | awk '{ sum += $1 } END { exit sum / NR < 235 }'
}

test_without_its_typesetter_a_pdf_says_what_to_do() {
    mkdir bin
    cp "$GOODPUT" bin/goodput
    GOODPUT=bin/goodput run 1 report --link SDR --output report.pdf
    has err "make PDF=1"
    has err ".html"
    [[ $(echo ./*) == "./bin ./err ./out" ]]
}

test_a_typesetter_that_fails_or_is_interrupted_destroys_nothing() {
    mkdir bin scratch
    cp "$GOODPUT" bin/goodput
    echo earlier >report.pdf
    ends_with() {
        printf '#!/bin/sh\necho %%PDF >pages.pdf\n%s\n' "$2" >bin/goodput-pdf
        chmod +x bin/goodput-pdf
        TMPDIR=$PWD/scratch GOODPUT=bin/goodput run "$1" report --link SDR --output report.pdf
        [[ $(cat report.pdf) == earlier && -z $(ls -A scratch) ]]
    }
    # shellcheck disable=SC2016 # the script expands it
    ends_with 143 'kill -TERM $PPID; sleep 60'
    [[ ! -e report.pdf.plots ]]
    ends_with 1 'exit 0'
    has err "goodput-pdf left pages.pdf missing or cut short"
    ends_with 1 'echo no fonts >&2; exit 1'
    has err "goodput-pdf failed with status 1: no fonts. The scripts and data are kept in report.pdf.plots"
}

test_kept_scripts_run_with_plain_gnuplot_and_can_be_edited() {
    run 0 report "$examples/long-cable.csv" --output report.html --keep "my figures"
    sed -i 's/^x_label = .*/x_label = "Kabellänge"/' "my figures/cable.gp"
    for name in $(figures_in "my figures"); do
        LC_ALL=C.UTF-8 gnuplot "my figures/$name.gp" 2>err
        [[ ! -s err ]]
        has "my figures/$name.svg" "</svg>"
    done
    has "my figures/cable.svg" Kabellänge
}

# shellcheck disable=SC2016 # the quotes are meant to hold backticks and dollars
test_anyones_text_stays_text() {
    local odd='="a'\''b`touch ran`$(touch ran)<script>@x\n{z}' format
    printf '[scenario]\nlink = SDR\n' >"$odd"$'\n.ini'
    printf '[scenario]\nlink = DDR\n' >'<b>`x`".ini'
    printf 'case,benchmark,measured\n"<script>""`touch ran`",ib_write_bw,7.7 Gb/s\n' >"$odd.csv"
    for format in "${formats[@]}"; do
        run 0 report "$odd.csv" --scenario "$odd"$'\n.ini' --scenario '<b>`x`".ini' \
            --title "$odd"$'\nsystem "touch ran"' --output "$odd.$format" --keep "$odd-$format"
    done
    if grep -E '<(script|b)>' "$odd.html"; then fail "markup got into the page"; fi
    has "$odd.html" '<h1>=&quot;a&#39;b`touch ran`$(touch ran)&lt;script&gt;@x\n{z} system &quot;touch ran&quot;</h1>'
    (cd "$odd-html" && gnuplot scenarios-goodput.gp)
    has "$odd-html/scenarios-goodput.svg" '&lt;b>`x`"'
    if ((PDF)); then
        (cd "$odd-pdf" && gnuplot pages.gp)
        pdftotext "$odd.pdf" text
        has text "$odd system"
        has text '<b>`x`".ini'
    fi
    [[ -z $(find . -name ran) ]]
    if grep -E '`|^system' "$odd"-*/*.gp | grep -vE ':(# |system typesetter )'; then fail "a script holds the text bare"; fi

    # The command at the foot of the page writes the same page again.
    mv "$odd.html" first.html
    sed -n 's/.*<pre>goodput \(.*\)<\/pre>.*/"$GOODPUT" \1/p' first.html |
        sed -e 's/&lt;/</g; s/&gt;/>/g; s/&quot;/"/g' -e "s/&#39;/'/g" >again
    bash again >/dev/null 2>&1
    cmp first.html "$odd.html"
    [[ -z $(find . -name ran) ]]
}

test_without_gnuplot_the_scripts_are_kept_and_the_earlier_report_stays() {
    local status=0
    echo earlier >report.html
    PATH=/nonexistent "$GOODPUT" report --link SDR --output report.html >out 2>err || status=$?
    ((status == 1))
    has err "gnuplot is not on the PATH"
    has err "kept in report.html.plots"
    [[ $(cat report.html) == earlier && ! -s out ]]
    gnuplot report.html.plots/ladder.gp
    has report.html.plots/ladder.svg "line coding"
}

test_a_failing_gnuplot_destroys_nothing() {
    fails_with() {
        fake_gnuplot "$1"
        for format in "${formats[@]}"; do
            echo earlier >"report.$format"
            PATH=$PWD/bin:$PATH run 1 report --link SDR --output "report.$format" --keep kept
            has err "$2"
            has err "kept in kept"
            [[ $(cat "report.$format") == earlier && -s kept/ladder.dat ]]
        done
    }
    fails_with 'echo unknown terminal >&2; exit 1' "gnuplot failed with status 1: unknown terminal"
    fails_with 'kill -TERM $$' "ended by signal 15"
    fails_with 'echo "<svg" >ladder.svg' "cut short"
}

test_a_bad_repeat_leaves_later_runs_with_their_own_settings() {
    {
        echo case,benchmark,link,size,measured,unit
        printf 'fast,ib_write_bw,EDR,65536,%s,Gb/s\n' 96 63
        printf 'slow,ib_write_bw,SDR,%s,7.7,Gb/s\n' 65536 131072 262144 524288
    } >runs.csv
    run 0 report runs.csv --output report.html
    text_of report.html
    # 63 is a third short of EDR's 97 Gb/s. Held against EDR, SDR's 7.7 would be 92% short.
    [[ $(<text) =~ widest\ 3[0-9]\.[0-9]% ]]
}

test_mistakes_are_refused() {
    run 2 report --link QDR
    has err "--output report.html"
    run 2 report --link QDR --output report.docx
    has err "end it in .html or .pdf"
    run 2 report --link HDR --hca connectx-3 --output report.html
    cp "$examples/long-cable.csv" runs.html
    run 2 report runs.html --output runs.html
    cmp runs.html "$examples/long-cable.csv"
    run 1 report --link SDR --output nowhere/report.html
    has err "nowhere/report.html"
    [[ ! -e report.html ]]
}

test_report_names_a_scenario_with_a_long_path_in_full() {
    local long
    long=$(printf 'n%.0s' {1..200})
    mkdir "$long"
    echo "link = QDR" >a.ini
    echo "link = EDR" >"$long/${long}end.ini"
    "$GOODPUT" report --scenario a.ini --scenario "$long/${long}end.ini" --output report.html
    has report.html "$long/${long}end<"
}

test_the_node_is_drawn_and_explained_with_its_loads() {
    # Two adapters share a gen4x16 uplink as wide as each one's slot, so each slot is half full.
    local setup=(--server hgx-a100 --adapters 2 --qps 2)
    run 0 report "${setup[@]}" --output report.html
    text_of report.html
    has text "Inside the node"
    has text "2 ports of 4xHDR"
    has text "50%"
    has text "2 switches"
    # Ends that differ get a tree each, and each tree has its loads.
    run 0 report "${setup[@]}" --peer-server root-ports --output report.html --keep figures
    gnuplot figures/node.gp 2>/dev/null
    has figures/node.svg "50%"
    has report.html "The receiver, with the load on its links"
    run 0 explain "${setup[@]}"
    grep -Eq '^  slot, receiver +2 +gen4x16 +50%$' out
    grep -Eq '^  switch uplink, .* 1 +gen4x16 +100%  <- bottleneck$' out
    run 0 explain "${setup[@]}" --json
    holds '.peer_node[0].parts[1].parts[0] | .kind == "switch" and .link.load_up > 0.99'
}

test_the_curves_for_one_port_are_of_one_port() {
    # One EDR port carries 100 Gb/s, and a process on each of two adapters would give twice that.
    run 0 report --link EDR --adapters 2 --output report.html --keep kept
    awk '$1 ~ /^[0-9]/ && $2 + 0 > most { most = $2 + 0 } END { exit !(most > 90e9 && most < 100e9) }' \
        kept/extender.dat || fail "the extenders' curves are not of one port"
}
