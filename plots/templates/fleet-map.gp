# Cells in four shades: a pair of nodes by its run, or a node by its status. Where the cells are
# small, all but the good ones are drawn larger.
unset grid
set border 15 linecolor rgb slate
set lmargin at screen screen_x(7 * letters + (is_of_pairs ? 34 : 14))
set rmargin at screen screen_x(canvas_width - 10)
set bmargin at screen screen_y(is_of_pairs ? 5 * letters + 64 : 34)
if (is_of_pairs) {
    set xtics rotate by 45 right
    set label "Server" at graph 0.5, screen screen_y(36) center textcolor rgb ink
    set label "Client" at screen screen_x(10), graph 0.5 center rotate textcolor rgb ink
}
half(i) = cells <= 32 ? 0.46 : i == 1 ? 0.5 : cells / 90.0
plot for [i = 1:4] data using 1:($3 == i ? $2 : NaN):(half(i)):(half(i)) \
         with boxxyerror fillcolor rgb (i == 1 ? band : colours[i]) notitle, \
     for [i = 1:4] keyentry with boxes fillcolor rgb (i == 1 ? band : colours[i]) title names[i]
