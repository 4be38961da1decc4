# A bar for each flow, from the slowest to the fastest, coloured by what holds it up.
set xrange [0.4:flows + 0.6]
set xlabel "Flows, slowest first"
if (flows < 12) { set xtics 1 }
set grid noxtics
plot for [i = 1:series] data index (i - 1) using 1:(0):($1 - half):($1 + half):(0):(Y($2)) \
         with boxxyerror fillcolor rgb colours[i] title names[i]
