# shellcheck shell=bash

# EDR carries 99.30 Gb/s of 64 KiB writes at MTU 4096, so 93.34 is a link overhead of 6%.
edr_runs() {
    cat >runs.csv <<END
benchmark,hca,link,pcie,mtu,size,measured
ib_write_bw,connectx-5,EDR,gen3x16,4096,65536,${1:-93.34} Gb/s
ib_write_bw,connectx-5,EDR,gen3x16,4096,131072,${1:-93.34} Gb/s
ib_write_bw,connectx-5,EDR,gen3x16,4096,262144,${1:-93.34} Gb/s
ib_write_bw,connectx-5,EDR,gen3x16,4096,524288,${1:-93.34} Gb/s
END
}

test_a_profile_carries_the_fit_to_predict() {
    edr_runs
    run 0 calibrate runs.csv --output site.ini --json
    holds '.parameters["link-overhead"] | .determined and (.value | near(0.06; 0.03)) and .stderr > 0'
    holds '.parameters["post-cost"] | (.determined | not) and .value == .prior and .run_to_add'
    holds '.error_before > 0.02 and .error_after < 0.002 and .error_cross_validated < 0.003'
    run 0 predict --profile site.ini --json
    holds '.goodput_bps | (.value | near(93.34e9; 0.003)) and .low > 90e9 and .low < .value'
    holds '.settings["link-overhead"].from == "profile"'
    # At MTU 2048 the wire carries 98.63 Gb/s, less the same 6%.
    run 0 predict --profile site.ini --mtu 2048 --json
    holds '.goodput_bps.value | near(92.71e9; 0.003)'
}

test_a_profile_keeps_a_link_that_was_only_assumed() {
    printf '%s\n' 'RDMA_Write BW Test' ' Mtu : 1024[B]' ' Link type : Ethernet' \
        ' #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]' \
        ' 262144 5000 92.40 92.40 0.044060' ' 524288 5000 92.40 92.40 0.022030' \
        ' 1048576 5000 92.40 92.40 0.011015' ' 2097152 5000 92.40 92.40 0.005507' >roce.txt
    run 0 calibrate roce.txt --output site.ini
    run 0 predict --profile site.ini --size 1MiB --json
    holds '.settings.link.value == "100GbE" and (.goodput_bps.value | near(92.4e9; 0.005))'
    run 0 predict --profile site.ini --hca connectx-7 --json
    holds '.settings.link.value == "400GbE"'
    run 0 explain --profile site.ini --measured 46Gb/s --json
    holds '.verdict != "as-expected"'
}

# A gen3 x16 slot carries 126.0 Gb/s, and 512 of every 532 bytes at most are data.
test_a_range_stops_at_what_a_named_hosts_slot_allows() {
    edr_runs
    sed -i 's/connectx-5,//; s/hca,//; s/gen3x16,//; s/pcie,//' runs.csv
    run 0 calibrate runs.csv --output site.ini
    run 0 predict --profile site.ini --link HDR --host typical-gen3 --mps 512 --json
    holds '.goodput_bps.high <= 121.3e9'
}

test_a_profile_reproduces_the_latencies_that_it_was_fitted_to() {
    for sweep in cx3-fdr-read-lat cx4-edr-b2b-ud-send-lat; do
        grep -E "^(case|$sweep)," "$ROOT/data/published.csv" >runs.csv
        run 0 calibrate runs.csv --folds 0 --output "$sweep.ini" --json
        holds '.error_after < 0.03'
    done
}

test_predictions_say_when_they_extrapolate() {
    edr_runs
    run 0 calibrate runs.csv --output site.ini --folds 0
    run 0 predict --profile site.ini
    lacks out xtrapolated
    run 0 predict --profile site.ini --cable 300m
    has out "xtrapolated from a profile of 4 measurements: cable 300m"
    # Nothing measured the posting core, so a small message's range is wide.
    run 0 predict --profile site.ini --size 8 --json
    holds '.message_rate_hz | .high / .low > 1.5'
}

test_the_text_shows_errors_parameters_and_missing_runs() {
    edr_runs
    run 0 calibrate runs.csv
    has out "4 measurements on hca connectx-5"
    has out "cross-validated"
    has out "post-cost ib_write_bw -s 8"
    has out "Nothing was saved"
    run 0 calibrate runs.csv --folds 0 --plot fit.svg
    has out "not run"
    has fit.svg "fitted"
}

test_one_long_cable_leaves_the_credit_loop_open() {
    run 0 calibrate "$ROOT/data/founding.csv" --only group=ewg-2011
    has out "One long-cable point cannot separate buffer size from credit delay"
    run 0 calibrate "$ROOT/data/founding.csv" --only case=qdr-same-site,qdr-200m --json
    holds '.rows | length == 2 and all(.after / .measured | near(1; 0.03))'
    holds '.parameters | (.buffer.determined and .["credit-delay"].determined) | not'
}

# fits_cables LINK "FLAGS" LENGTH:GBPS...: the profile must give each run back. The fit's JSON stays
# in `out`.
fits_cables() {
    local link=$1 flags=$2 point
    shift 2
    echo benchmark,link,cable,measured >runs.csv
    for point; do
        echo "ib_write_bw,$link,${point%:*},${point#*:} Gb/s" >>runs.csv
    done
    # shellcheck disable=SC2086
    run 0 calibrate runs.csv $flags --output site.ini --json
    mv out fit.json
    for point; do
        run 0 predict --profile site.ini --cable "${point%:*}" --json
        holds ".goodput_bps | (.value | near(${point#*:}e9; 0.03)) and .low > 0.8 * .value"
    done
    mv fit.json out
}

test_a_starved_long_cable_gives_the_buffer_or_else_the_lanes() {
    # 42 Gb/s for the 5.45 us of a 500 m round trip is 7 packets of 4 KiB: a lane of about 32 KiB.
    fits_cables EDR "--hca-vls 4" 3m:97 300m:66 500m:42
    holds '.parameters.buffer | .determined and (.value | near(4 * 32768; 0.12))'
    holds '.notes | any(contains("4 lanes are assumed")) and all(contains("the least") | not)'
    fits_cables EDR "--buffer 256KiB" 3m:97 300m:66 500m:42
    holds '.parameters.vls | .determined and .value == 8'
    fits_cables EDR "" 300m:66
    holds '.parameters | .buffer.determined and .["link-overhead"].value < 0.03'
    # 96 Gb/s for 9.45 us is 111 KiB, so 256 KiB holds at most two lanes.
    fits_cables EDR "--buffer 256KiB" 3m:97 900m:96
    holds '.parameters.vls | .determined and .value <= 2'
}

test_a_fast_long_cable_raises_the_credit_limit() {
    # 388 Gb/s for the 5 us of flight is 3789 blocks of 64 bytes.
    fits_cables NDR "" 3m:391 500m:388
    holds '.parameters["credit-limit"] | .determined and .value > 3789'
    holds '.notes | any(contains("credit-limit is only the least"))'
    # 200 Gb/s for 20.4 us is 7970 blocks, in each of eight lanes: the buffer must rise too.
    fits_cables NDR "--vls 8" 3m:391 500m:388 2km:200
    holds '.parameters | (.["credit-limit"].value | near(7970; 0.06)) and .buffer.value > 3.9e6'
    # The flight alone decides here, so no delay can make up for a coarse value.
    fits_cables HDR "--vls 1" 3m:196 10km:29
    holds '.parameters["credit-limit"].value | near(29e9 * 100.4e-6 / 512; 0.04)'
    fits_cables HDR "" 3m:196 100m:196 500m:195 2km:194
}

test_credits_do_not_excuse_every_long_cable() {
    # Over 50 m even three packets in flight carry most of EDR.
    printf '%s\n' benchmark,link,cable,measured 'ib_write_bw,EDR,50m,42 Gb/s' >runs.csv
    run 2 calibrate runs.csv
    has err "far below"
    # Stated lanes and buffer leave nothing in doubt.
    printf '%s\n' benchmark,link,cable,measured 'ib_write_bw,EDR,300m,60 Gb/s' >runs.csv
    run 2 calibrate runs.csv --vls 1 --buffer 256KiB
    has err "far below"
}

test_a_long_list_of_runs_is_read_to_its_end() {
    run 0 calibrate "$ROOT/data/founding.csv" --json \
        --only "case=qdr-same-site,$(printf 'no-such-case-%s,' {1..40})qdr-200m"
    holds '.rows | length == 2'
}

test_a_given_parameter_is_not_fitted() {
    edr_runs
    run 0 calibrate runs.csv --post-cost 123ns --folds 0 --json
    holds '(.parameters | has("post-cost") | not) and .settings["post-cost"] == "123ns"'
}

test_a_slow_run_stops_the_fit_and_leaves_the_old_profile() {
    edr_runs 40
    echo old >site.ini
    run 2 calibrate runs.csv --output site.ini
    has err "far below"
    has err "--force"
    [[ $(<site.ini) == old ]] || fail "the profile was replaced"
    run 0 calibrate runs.csv --force --folds 0
    has err "far below"
    # 40 Gb/s of goodput needs 40 / 0.9930 on the wire.
    run 0 calibrate runs.csv --fit link-rate --folds 0 --json
    holds '.parameters["link-rate"].value | near(40.28e9; 0.003)'
}

test_runs_of_different_adapters_are_not_blended() {
    edr_runs
    echo "ib_write_bw,connectx-3,FDR,gen3x8,2048,65536,49 Gb/s" >>runs.csv
    run 2 calibrate runs.csv
    has err "runs.csv:6 has connectx-3"
    run 0 calibrate runs.csv --only hca=ConnectX-3 --json
    holds '.rows | length == 1'
}

test_an_impossible_row_is_named() {
    edr_runs
    echo "ib_write_bw,connectx-5,NDR,gen3x16,4096,65536,90 Gb/s" >>runs.csv
    run 2 calibrate runs.csv
    has err "runs.csv:6: link 4xNDR is faster"
}

test_bad_usage_is_refused_before_any_work() {
    edr_runs
    run 2 calibrate
    has err "--peer HOST"
    run 2 calibrate runs.csv --fit link-rat
    has err "the nearest is 'link-rate'"
    run 2 calibrate runs.csv --fit mtu
    has err "mtu cannot be fitted"
    run 2 calibrate runs.csv --fit eager-limit
    has err "no effect"
    run 2 calibrate runs.csv --folds 1
    run 2 calibrate runs.csv --folds 1000
    run 2 calibrate runs.csv --only group=none
    has err "leaves no run"
    run 2 calibrate runs.csv --output runs.csv
    has err "is also an input"
    run 2 calibrate runs.csv --plot fit.bmp
    run 2 calibrate runs.csv --profile "$ROOT/tests/formats/profile-1.ini"
    awk 'NR == 1; NR == 2 { for (i = 0; i < 2001; i++) print }' runs.csv >many.csv
    run 2 calibrate many.csv
    has err "more than the 2000"
}

test_a_slow_run_in_a_rack_is_not_laid_to_the_buffer() {
    printf 'benchmark,link,pcie,size,measured\nib_write_bw,HDR,gen4x16,65536,145 Gb/s\n' >slow.csv
    run 0 calibrate slow.csv --json
    holds '.parameters | .buffer.determined == false and .["credit-delay"].determined == false'
    has err "26% slower than the stated hardware should be" # 145 of 196
}

test_an_assumed_adapter_keeps_its_fit_on_another_of_its_links() {
    printf 'benchmark,link,size,measured\nib_write_bw,QDR,8,3 Mpps\nib_write_bw,QDR,65536,25 Gb/s\n' >qdr.csv
    run 0 calibrate qdr.csv --pcie gen3x8 --output qdr.ini
    run 0 predict --profile qdr.ini --link FDR --hca connectx-3 --json
    local named
    named=$(jq .goodput_bps.value out)
    run 0 predict --profile qdr.ini --link FDR --json
    holds ".goodput_bps.value == $named"
}

# MPI that is slow on small messages, climbs slowly to a plateau of 85 Gb/s, and takes twice as long
# over a lone large message. Most rows would be better met by a slower slot.
mpi_runs() {
    awk 'BEGIN {
        print "benchmark,link,size,measured"
        for (size = 64; size <= 4194304; size *= 2) {
            gbps = size >= 524288 ? 85 : 8 * size / (750 + 8 * size / 75)
            printf "osu_bw,EDR,%d,%.3f Gb/s\n", size, gbps
        }
        for (size = 64; size <= 4194304; size *= 2)
            printf "osu_latency,EDR,%d,%.3f us\n", size, 1.5 + 8 * size / 50e3
    }' >mpi.csv
}

test_the_plateau_is_held_and_no_bottleneck_is_invented() {
    mpi_runs
    run 0 calibrate mpi.csv --folds 0 --output site.ini --json
    holds '.plateaus | length == 1 and .[0].least_size == 524288 and .[0].measured_bps == 85e9'
    holds '[.regimes[].rows] == [4, 6, 7, 17] and (.regimes | keys_unsorted) == ["plateau", "middle", "small", "latency"]'
    # The transfer times cannot be met too, and the report says so.
    holds '.regimes | .plateau.after.worst < 0.03 and .latency.after.worst > 0.3'
    run 0 predict --profile site.ini --benchmark osu_bw --size 1MiB --json
    holds '.goodput_bps.value | near(85e9; 0.03)'
    # Nothing showed the slot or the adapter to be slow, so HDR and two-way traffic keep their rates.
    run 0 predict --profile site.ini --link HDR --mps 256 --size 1MiB --json
    holds '.goodput_bps.value > 190e9'
    run 0 predict --profile site.ini --bidirectional --size 1MiB --json
    holds '.goodput_bps.value | near(2 * 85e9; 0.05)'
    run 0 calibrate mpi.csv --folds 0
    has out "middle sizes 6"
    has out "osu_bw from 512 KiB measured 85.0 Gb/s"
}

test_runs_without_large_messages_leave_their_rate_alone() {
    local case
    mpi_runs
    grep -v osu_bw mpi.csv >osu_latency.csv
    for case in cx4-edr-b2b-ud-send cx5-edr-ud-send; do
        grep -E "^(case|$case)," "$ROOT/data/published.csv" >$case.csv
    done
    for case in osu_latency cx4-edr-b2b-ud-send cx5-edr-ud-send; do
        run 0 calibrate $case.csv --folds 0 --output site.ini --json
        holds '.plateaus == [] and .regimes.plateau == null'
        # EDR carries 99.3 Gb/s of large writes, less a link overhead of 1 or 2%.
        run 0 predict --profile site.ini --size 1MiB --json
        holds '.goodput_bps.value > 96e9'
    done
}

test_a_delay_that_would_starve_large_messages_is_refused() {
    # These latencies need nearly 2 us from memory. 64 tags of 512 bytes then carry at most
    # 64 * 512 * 8 / 2 us, about 130 Gb/s, on a link of 200.
    printf '%s\n' benchmark,link,size,measured ib_write_lat,HDR,{2,4,8}',2.5 us' \
        ib_read_lat,HDR,{2,4,8}',5 us' >slow.csv
    run 2 calibrate slow.csv --hca-tags 64 --folds 0 --output site.ini
    has err "no run measured their rate"
    [[ ! -e site.ini ]] || fail "a profile was written"
}

test_a_plateau_that_cannot_be_held_is_refused() {
    # The same set-up cannot give both 97 and 85 Gb/s.
    printf '%s\n' case,benchmark,link,size,measured fast,ib_write_bw,EDR,{64,128,256,512}'KiB,97 Gb/s' \
        slow,ib_write_bw,EDR,{64,128}'KiB,85 Gb/s' >runs.csv
    echo old >site.ini
    run 2 calibrate runs.csv --output site.ini
    has err "runs.csv:6 has a plateau of 85.0 Gb/s"
    [[ $(<site.ini) == old ]] || fail "the profile was replaced"
    run 0 calibrate runs.csv --force --folds 0
    has err "where 3% is allowed"
}

test_a_slow_mpi_run_is_a_fault_too() {
    # 10 Gb/s is a third of what QDR's 32 Gb/s and a gen2 x8 slot carry.
    printf '%s\n' benchmark,link,size,measured osu_bw,QDR,{1,2,4}'MiB,10 Gb/s' >runs.csv
    run 2 calibrate runs.csv
    has err "far below"
}

test_a_printed_command_quotes_its_file() {
    edr_runs
    run 0 calibrate runs.csv --folds 0 --output 'my site;1.ini'
    has out "--profile 'my site;1.ini'"
}

test_a_published_pair_of_sweeps_keeps_its_plateau() {
    local measured
    run 0 calibrate "$ROOT/data/published.csv" --folds 0 --output site.ini \
        --only case=cx-qdr-ompi-osu-bw,cx-qdr-ompi-osu-latency
    measured=$(grep -oP '^cx-qdr-ompi-osu-bw,.*,1048576,\K[\d.]+(?= MB/s)' "$ROOT/data/published.csv")
    run 0 predict --profile site.ini --benchmark osu_bw --size 1MiB --json
    holds ".goodput_bps.value | near($measured * 8e6; 0.03)"
}

node_runs() {
    cat >runs.csv <<END
benchmark,hca,link,pcie,gpu,memory,placement,ports,qps,size,measured
ib_write_bw,connectx-7,HDR,gen5x16,,host,NODE,2,2,1048576,392 Gb/s
ib_write_bw,connectx-7,HDR,gen5x16,h100,gpu,PXB,1,2,1048576,196 Gb/s
ib_write_bw,connectx-7,HDR,gen5x16,${1:-h100},gpu,SYS,1,2,1048576,60 Gb/s
ib_write_bw,connectx-7,HDR,gen5x16,h100,gpu,SYS,1,2,2097152,60 Gb/s
END
}

test_one_profile_holds_runs_at_several_placements() {
    node_runs
    run 0 calibrate runs.csv --output site.ini --folds 0 --json
    holds '.parameters["p2p-far-read-rate"] | .bounded and (.determined | not) and .run_to_add'
    holds '.settings | .gpu and (has("memory") or has("placement") or has("ports") | not)'
    local run=(predict --profile site.ini --size 1MiB --qps 2)
    run 0 "${run[@]}" --memory gpu --placement SYS --json
    holds '.goodput_bps | (.value | near(60e9; 0.01)) and .low > 57e9 and .high < 63e9'
    run 0 "${run[@]}" --ports 2
    has out "within a profile"
    run 0 "${run[@]}" --memory gpu --placement NODE
    has out "extrapolated"
    has out "GPU memory at NODE"
    run 0 "${run[@]}" --processes 4
    has out "processes 4"
    run 0 "${run[@]}" --adapters 2
    has out "adapters 2"
    # Either direction may be the faster one.
    run 0 "${run[@]}" --memory gpu --placement SYS --peer-memory host --json
    holds '.goodput_bps.high > 90e9'
}

test_runs_on_different_gpus_are_refused_together() {
    node_runs a100
    run 2 calibrate runs.csv
    has err "--only gpu=NAME"
}

# A packet of 4096 bytes takes 0.335 us at 100GbE's 97.7 Gb/s. Going back over 10 km takes 100 us of
# flight and 8 us more. With a 1 ms timeout, a loss of 1e-3 adds 2 us of waiting to that, and leaves
# 97.7 / (1 + 1e-3 * 110 / 0.335) = 73.6 Gb/s.
# lossy_runs COLUMNS ROW...: each row has its rate in Gb/s, and then those columns.
lossy_runs() {
    echo "benchmark,hca,link,pcie,mtu,cable,pfc,memory,size,measured (Gb/s)$1" >runs.csv
    shift
    printf 'ib_write_bw,connectx-6-dx,100GbE,gen4x16,4096,10km,no,host,65536,%s\n' "$@" >>runs.csv
}

test_loss_is_fitted_only_when_asked() {
    lossy_runs '' 73.6
    run 0 calibrate runs.csv --json
    holds '.parameters | has("loss") | not'
    run 0 calibrate runs.csv --fit loss --ack-timeout 1ms --output site.ini --json
    holds '.parameters.loss | .determined and (.value | near(1e-3; 0.03))'
    run 0 predict --profile site.ini --ack-timeout 1ms --json
    holds '(.goodput_bps.value | near(73.6e9; 0.01)) and (.evidence.extrapolated | not)'
    run 0 predict --profile site.ini --ack-timeout 1ms --loss 0 --json
    holds '(.goodput_bps.value | near(97.7e9; 0.01)) and .evidence.extrapolated'
    run 0 predict --profile site.ini --json
    holds '.settings["ack-timeout"].from == "default" and .evidence.extrapolated'
    run 0 predict --profile site.ini --link 200GbE --json
    holds '.settings | has("loss") | not'
}

# A million messages are 16 million packets.
test_counted_retries_bring_a_loss_rate_and_hold_it() {
    lossy_runs ,counters,counted-messages 73.6,packet_seq_err=16000,1000000
    run 0 import runs.csv --output again.csv
    run 0 calibrate again.csv --ack-timeout 8 --json
    holds '.parameters.loss | .determined and .prior == 1e-3 and (.value | near(1e-3; 0.05))'
    has err 'counted 16000 retries in 16000000 packets'

    lossy_runs ,counters,counted-messages 73.6,packet_seq_err=160,1000000
    run 0 calibrate runs.csv --json
    holds '.parameters | .loss.value < 2e-5 and (.["hca-resend-time"].determined | not)'
    run 0 calibrate runs.csv --fit loss
    has err 'stands for some other slowness'
    lossy_runs ,counters,counted-messages 40,packet_seq_err=160,1000000
    run 2 calibrate runs.csv
    has err 'far below'

    lossy_runs ,counters,counted-messages '97.7,rx_prio3_pause=9000 packet_seq_err=2,1000000'
    run 0 calibrate runs.csv --json
    holds '.parameters | has("loss") | not'
    lossy_runs ,counters 97.7,packet_seq_err=16000
    run 0 calibrate runs.csv
    has err "lacks 'counted-messages'"
}

# With 200 us to resend in place of 4, going back takes 304 us, and 2 us more for each 1e-3 of loss.
# That leaves 89.6 Gb/s at 1e-4, 76.8 at 3e-4 and 51.1 at 1e-3.
test_runs_of_known_loss_give_the_recovery_time() {
    lossy_runs ,loss 89.6,1e-4 51.1,0.1%
    run 0 calibrate runs.csv --ack-timeout 1ms --output site.ini --json
    holds '.parameters["hca-resend-time"] | .determined and (.value | near(200e-6; 0.05))'
    holds '.settings | has("loss") | not'
    has err 'hca-resend-time is fitted as'
    run 0 predict --profile site.ini --loss 3e-4 --ack-timeout 1ms --json
    holds '(.goodput_bps.value | near(76.8e9; 0.02)) and (.evidence.extrapolated | not)'
    run 0 predict --profile site.ini --loss 1% --ack-timeout 1ms --json
    holds '.evidence.summary | test("loss 0.01, measured up to 0.001")'
}

test_a_lossless_profile_extrapolates_to_any_loss() {
    edr_runs
    run 0 calibrate runs.csv --folds 0 --output site.ini
    ! grep -q '^loss' site.ini || fail "the profile speaks of loss"
    run 0 predict --profile site.ini --loss 1e-3 --json
    holds '.evidence.extrapolated'
}

test_a_loss_column_of_the_first_release_is_a_label_that_chooses_runs() {
    edr_runs
    sed -i '1s/$/,loss/; 2,4s/$/,0.5/; 5s/$/,0.9/' runs.csv
    run 0 calibrate runs.csv --only loss=0.5 --json
    holds '(.rows | length) == 3 and (.settings | has("loss") | not)'
    has err "the column 'loss' is only a label"
}

test_rare_losses_leave_a_median_latency_alone() {
    printf '%s\n' benchmark,hca,link,size,measured 'ib_write_lat,connectx-5,100GbE,2,1.5 us' >runs.csv
    run 0 calibrate runs.csv --json
    local lossless
    lossless=$(jq '.rows[0].before' out)
    run 0 calibrate runs.csv --loss 1e-3 --json
    holds ".rows[0].before == $lossless"
}
