# A node's tree, in pixels from its top left. Each link is a gauge for each end, which fills with its
# load. Its capacity stands above it, and the loads below: once, if they are the same.
set xrange [0:width]
set yrange [height:0]
set margins at screen screen_x(0), at screen screen_x(canvas_width), \
    at screen screen_y(key_height), at screen screen_y(key_height + height)
unset border
unset tics
unset grid
ends = |roles|
blush = "#FCE9DD"
fill(state) = state == 0 ? 0xEEF5FA : state == 1 ? 0xFFFFFF : state == 2 ? 0xF6D79B : 0x1F2933
outline(state) = state == 1 ? 0xA5AFBA : 0x66717E
only(condition, value) = condition ? value : NaN
gauge_top(end) = 3.5 * (end - 1 - ends / 2.0)
gauge_bottom(end) = gauge_top(end) + 3
percent(load) = sprintf("%.0f%%", 100 * load)
differ(first, second) = percent(first) ne percent(second)
# Two loads stand side by side, and the pair is centred. A digit is 7 pixels wide.
load_x(left, right, first, second, end) = \
    (left + right) / 2 + (2 * end - 3) * (3.5 * strlen(percent(end == 1 ? second : first)) + 4)
tint(binds, usual) = binds > 0 ? 0xD55E00 : usual
plot data index "links" using 1:(only($4 == 3, $3)):($1 + 1):($2 - 1):($3 - row / 2 + 2):($3 + row / 2 - 2) \
         with boxxyerror fillcolor rgb blush fillstyle solid 1 border rgb red notitle, \
     for [is_idle = 0:1] data index "links" \
         using 1:(only($8 > 0 && ($4 == 0) == is_idle, $3 - row / 2 - 2)):(0):(row + 4) with vectors nohead \
         linecolor rgb (is_idle ? slate : grey) linewidth (is_idle ? 1 : 3) dashtype 1 + is_idle notitle, \
     for [state = 0:1] data index "links" using 1:(only($4 == state, $3)):($2 - $1):(0) with vectors \
         nohead linecolor rgb (state ? grey : slate) linewidth 1 dashtype 2 - state notitle, \
     for [end = 1:ends] data index "links" \
         using 1:(only($4 >= 2, $3)):1:2:($3 + gauge_top(end)):($3 + gauge_bottom(end)) \
         with boxxyerror fillcolor rgb "#D3D9DF" notitle, \
     for [end = 1:ends] data index "links" \
         using 1:(only($4 >= 2, $3)):1:($1 + ($2 - $1) * column(4 + end)):($3 + gauge_top(end)):($3 + gauge_bottom(end)) \
         with boxxyerror fillcolor rgb shades[end] title roles[end], \
     data index "links" using (($1 + $2) / 2):(only($4 >= 2, $3 - 11)):9 \
         with labels font small textcolor rgb ink notitle, \
     data index "links" using (($1 + $2) / 2):(only($4 >= 2 && !differ($5, $6), $3 + 10.5)):(percent($5)):(tint($7, 0x1F2933)) \
         with labels font small textcolor rgb variable notitle, \
     for [end = 1:ends] data index "links" \
         using (load_x($1, $2, $5, $6, end)):(only($4 >= 2 && differ($5, $6), $3 + 10.5)):(percent(column(4 + end))):(tint(int($7) & end, shades[end])) \
         with labels font small textcolor rgb variable notitle, \
     data index "parts" using 1:3:1:2:3:4:(fill($5)) with boxxyerror linecolor rgb variable notitle, \
     data index "parts" using 1:3:1:2:3:4:(outline($5)) \
         with boxxyerror fillstyle empty border linewidth 0.8 linecolor rgb variable notitle, \
     for [turn = 0:1] data index "parts" \
         using (($1 + $2) / 2):(only($6 == turn, ($3 + $4) / 2)):7:($5 == 1 ? 0x8A95A1 : 0x1F2933) \
         with labels rotate by 90 * turn font small textcolor rgb variable notitle, \
     keyentry with boxes fillcolor rgb blush fillstyle solid 1 border rgb red title "bottleneck", \
     keyentry with boxes fillcolor rgb sand title "buffer", \
     keyentry with points pointtype 5 pointsize 1.2 * dot linecolor rgb ink title "root port", \
     keyentry with lines linecolor rgb slate linewidth 1 dashtype 2 title "idle"
