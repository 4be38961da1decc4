# Measured against modelled. A perfect model puts every point on the line.
tolerance = 0.1
plot "+" using 1:($1 * (1 - tolerance)):($1 * (1 + tolerance)) with filledcurves \
         fillcolor rgb pale title sprintf("within %g%%", 100 * tolerance), \
     x with lines linecolor rgb grey linewidth 1 notitle, \
     for [i = 1:series] data index (i - 1) using (X($1)):(Y($2)) \
         with points linetype styles[i] linewidth 1 title names[i]
