# A fat tree, in pixels from its top left. Cables to nodes and leaves have their rails' colours.
set xrange [0:width]
set yrange [height:0]
set margins at screen screen_x(0), at screen screen_x(canvas_width), \
    at screen screen_y(0), at screen screen_y(height)
unset border
unset tics
unset grid
unset key
array rail_colours[8] = [0x0072B2, 0xE69F00, 0x009E73, 0xD55E00, 0xCC79A7, 0x56B4E9, 0xC9B800, 0x7A5195]
colour(rail, plain) = rail < 0 ? plain : rail_colours[1 + int(rail) % 8]
only(condition, value) = condition ? value : NaN
plot data index "boxes" using 1:(only($5 == -3, $3)):1:2:3:4 with boxxyerror fillcolor rgb "#F1F4F7", \
     data index "cables" using 1:2:($3 - $1):($4 - $2):(colour($5, 0xA5AFBA)) \
         with vectors nohead linewidth 0.7 linecolor rgb variable, \
     data index "boxes" using 1:(only($5 > -3, $3)):1:2:3:4:(colour($5, $5 == -1 ? 0x66717E : 0xCFE3F0)) \
         with boxxyerror linecolor rgb variable, \
     data index "labels" using 1:(only($3 == 0, $2)):4 with labels center font small textcolor rgb ink, \
     data index "labels" using 1:(only($3 == 1, $2)):4 with labels left font ",12" textcolor rgb ink, \
     data index "labels" using 1:(only($3 == 2, $2)):4 with labels left font small textcolor rgb grey
