# Cells in four shades: a pair of nodes by its run, or a node by its status.
unset grid
set border 15 linecolor rgb slate
set lmargin at screen screen_x(7 * letters + (is_of_pairs ? 34 : 14))
set rmargin at screen screen_x(canvas_width - 10)
set bmargin at screen screen_y(is_of_pairs ? 5 * letters + 72 : 34)
set key at screen screen_x(canvas_width / 2), screen_y(22) center top maxrows 1 samplen 1 \
    width (is_of_pairs ? -7 : -1)
if (is_of_pairs) {
    set xtics rotate by 45 right
    set label "Server" at graph 0.5, screen screen_y(36) center textcolor rgb ink
    set label "Client" at screen screen_x(10), graph 0.5 center rotate textcolor rgb ink
}
plot for [i = 1:4] data using 1:($3 == i ? $2 : NaN):(0.46):(0.46) \
         with boxxyerror fillcolor rgb colours[i] title names[i]
