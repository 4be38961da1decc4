# shellcheck shell=bash
# Reading is linear, and holds only the results in memory.

pastes=$ROOT/tests/calibrate/import/pastes

# repeated MEGABYTES FILE: the file, over and over, in whole copies.
repeated() {
    awk -v bytes="$1e6" '{ text = text $0 "\n" }
        END { for (n = 0; n < bytes; n += length(text)) printf "%s", text }' "$2"
}

# A job's log, in which benchmarks and inventories are a twentieth of the text.
{
    cat "$pastes"/{perftest-sweep,mpi,others,node}.txt
    awk 'BEGIN { for (i = 0; i < 1000; i++)
        printf "2024-05-01 10:00:%02d INFO step %d of the job finished on rank %d, with a loss of 0.%04d\n",
            i % 60, i, i % 64, i }'
} >job
repeated 10 job >small.log
repeated 100 job >large.log
small=$(best_seconds 3 "$GOODPUT" import small.log)
large=$(best_seconds 3 "$GOODPUT" import large.log)
figure "100 MB of a job's log" "$large" s under 5
figure "  its time over that of 10 MB" "$(awk "BEGIN { print $large / $small }")" times under 13
figure "  its peak memory" "$(peak_mib "$GOODPUT" import large.log)" MiB under 64

repeated 100 "$pastes/perftest-sweep.txt" >large.log
figure "100 MB of nothing but perftest runs" "$(best_seconds 3 "$GOODPUT" import large.log)" s under 5
figure "  its peak memory" "$(peak_mib "$GOODPUT" import large.log)" MiB under 64

awk 'BEGIN { print "benchmark,link,mtu,size,measured"
    for (i = 0; i < 1000000; i++) printf "ib_write_bw,4xEDR,4096,%d,%.2f Gb/s\n", 1 + i, 1 + i % 90 }' >large.csv
figure "a CSV of a million rows, read and written" "$(best_seconds 3 "$GOODPUT" import large.csv)" s
figure "  its peak memory" "$(peak_mib "$GOODPUT" import large.csv)" MiB
rm small.log large.log large.csv
