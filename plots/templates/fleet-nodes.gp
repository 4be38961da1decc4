# A point for each node, from the slowest to the fastest, with the mark that it must reach.
array shapes[4] = [7, 9, 4, 13]
set xrange [0.5 - nodes / 40.0:nodes + 0.5 + nodes / 40.0]
set xlabel "Nodes, slowest first"
if (nodes < 12) { set xtics 1 }
set grid noxtics
plot for [i = 1:4] for [once = 1:(shown >> (i - 1)) & 1] \
         data using 1:($3 == i ? Y($2) : NaN) with points pointtype shapes[i] \
         pointsize (i == 1 ? 0.7 : 1.1) * dot linecolor rgb colours[i] title names[i], \
     Y(mark) with lines linecolor rgb red linewidth 1 dashtype 2 title "pass mark", \
     for [once = 1:model > 0] Y(model) with lines linecolor rgb grey linewidth 1 title "model"
