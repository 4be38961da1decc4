# shellcheck shell=bash
# Nodes of eight ports, each with its inventories and a run from each port. One of them fails.

# accept ARGUMENT...: succeeds if that node alone is named.
cat >accept <<'END'
#!/bin/sh
test "$("$GOODPUT" accept "$@" --failed)" = gpu0005
END
chmod +x accept

"$ROOT/tests/bench/make_fleet" folder 1000 8 small
"$ROOT/tests/bench/make_fleet" folder 4000 8 large
"$ROOT/tests/bench/make_fleet" csv 4000 8 large.csv
small=$(best_seconds 2 ./accept small)
large=$(best_seconds 2 ./accept large)
figure "4,000 nodes of eight ports, from their logs" "$large" s under 10
figure "  its time over that of 1,000" "$(awk "BEGIN { print $large / $small }")" times under 5
figure "  its peak memory" "$(peak_mib ./accept large)" MiB under 476
figure "  its memory over that of 1,000" \
    "$(awk "BEGIN { print $(peak_mib ./accept large) / $(peak_mib ./accept small) }")" times under 5
figure "the same runs as a table" "$(best_seconds 2 ./accept large.csv)" s under 10
rm -r small large large.csv accept
