# A cell for each link and slot: blue where the link is the limit, and orange where the slot is, the deeper
# the more of the link is unused.
set xrange [0.5:|slots| + 0.5]
set yrange [0.5:|links| + 0.5]
set xtics font small scale 0 ()
set ytics scale 0 ()
do for [i = 1:|slots|] { set xtics add (slots[i] i) }
do for [i = 1:|links|] { set ytics add (links[i] i) }
set xlabel "PCIe slot"
set ylabel "Link" offset 0,0
unset grid
unset border
mix(from, to, share) = int(from + (to - from) * share)
heat(share) = 65536 * mix(252, 232, share) + 256 * mix(228, 138, share) + mix(184, 48, share)
by_link = 0xB5D3E7; by_neither = 0xE4E8EC
plot data using 1:2:(0.485):(0.47):($5 == 0 ? by_link : $5 == 1 ? heat($4) : by_neither) \
         with boxxyerror linecolor rgb variable notitle, \
     data using 1:2:6 with labels textcolor rgb ink notitle, \
     keyentry with boxes fillcolor rgb by_link title "link limits it", \
     keyentry with boxes fillcolor rgb heat(0.5) title "slot limits it", \
     for [i = 1:has_neither] keyentry with boxes fillcolor rgb by_neither \
         title (has_neither ? "neither" : ""), \
     data every ::0::0 using (own_column):(own_row):(0.485):(0.47) \
         with boxxyerror linecolor rgb ink linewidth 1.8 fillstyle empty border rgb ink title "your link and slot"
