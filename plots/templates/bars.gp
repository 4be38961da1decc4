# A bar for each result, with its 90% range as a whisker. Its value and bottleneck stand on the right.
edge = is_text ? 1 : 0.6
half = is_text ? 0 : 0.3
set yrange [rows + edge:1 - edge]
set y2range [rows + edge:1 - edge]
set ytics scale 0 ()
set y2tics scale 0 ()
do for [i = 1:rows] { set y2tics add ((is_text ? " " : "") . notes[i] i) }
set grid noytics
if (is_text) { set bmargin 3 }
unset key
plot data using (0):1:ytic(6) with dots linecolor rgb grey, \
     data using (0):1:(0):(X($2)):($1 - half):($1 + half):($5 > 0 ? 0xB5D3E7 : 0x4A9BCB) \
         with boxxyerror linecolor rgb variable, \
     for [i = 1:!is_text] data using (X($3)):1:(X($4 - $3)):(0) \
         with vectors heads size graph 0.012,90 fixed linecolor rgb ink linewidth 1.2
