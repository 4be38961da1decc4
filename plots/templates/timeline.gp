# Above, the credits that the port has in hand. Below, its wire: packets, on a strip of idle time.
top = Y(most)
set xrange [-0.02 * X(span):X(span)]
set yrange [-0.26 * top:1.06 * top]
set ytics 0, y_step
set ytics add ("wire" -0.15 * top)
set grid noxtics
strip(edge) = -top * (edge ? 0.08 : 0.22)
plot data index "credits" using (X($1)):(Y($2)) with steps linetype 3 linewidth 1.5 title "credits", \
     Y(packet) with lines linecolor rgb grey linewidth 1 dashtype (4,4) title "one packet", \
     data index "credits" every ::0::0 using (0):(0):(0):(X(span)):(strip(0)):(strip(1)) \
         with boxxyerror fillcolor rgb sand title "idle wire", \
     data index "packets" using (0):(0):(X($1)):(X($2)):(strip(0)):(strip(1)) \
         with boxxyerror fillcolor rgb blue title "packets", \
     for [i = 1:are_parted] data index "packets" using (X($2)):(strip(0)):(0):(strip(1) - strip(0)) \
         with vectors nohead linecolor rgb "white" linewidth 0.8 notitle
