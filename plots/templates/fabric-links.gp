# A bar for each link: the time that it sent, then the time that flow control held it back.
set xrange [0:100]
set xlabel "Share of the time (%)"
set yrange [rows + 0.6:0.4]
set ytics scale 0 ()
set grid noytics
plot data using (0):1:ytic(5) with dots linecolor rgb grey notitle, \
     data using (0):1:(0):(100 * $2):($1 - 0.3):($1 + 0.3) \
         with boxxyerror fillcolor rgb blue title "sending", \
     data using (0):1:(100 * $2):(100 * ($2 + $3)):($1 - 0.3):($1 + 0.3) \
         with boxxyerror fillcolor rgb red title waiting, \
     data using (100):1:(sprintf("%d flow%s", $4, $4 == 1 ? "" : "s")) \
         with labels left offset 0.7,0 textcolor rgb grey font small notitle
