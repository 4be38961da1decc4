# A bar for each result, with its 90% range as a whisker. Its value and bottleneck stand on the right.
set yrange [rows + 0.6:0.4]
set y2range [rows + 0.6:0.4]
set ytics scale 0 ()
set y2tics scale 0 ()
do for [i = 1:rows] { set y2tics add (notes[i] i) }
set grid noytics
unset key
plot data using (0):1:ytic(6) with dots linecolor rgb grey, \
     data using (0):1:(0):(X($2)):($1 - 0.3):($1 + 0.3):($5 ? 0xA9C7DA : 0x0072B2) \
         with boxxyerror linecolor rgb variable, \
     for [i = 1:!is_text] data using (X($3)):1:(X($4 - $3)):(0) \
         with vectors heads size graph 0.012,90 fixed linecolor rgb ink linewidth 1.2
