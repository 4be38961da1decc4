# How far each measurement lies above the model's value, against its message size.
tolerance = 0.1
plot "+" using 1:(Y(-tolerance)):(Y(tolerance)) with filledcurves \
         fillcolor rgb pale title sprintf("within %g%%", 100 * tolerance), \
     0 with lines linecolor rgb grey linewidth 1 notitle, \
     for [i = 1:series] data index (i - 1) using (X($3)):(Y($1 / $2 - 1)) \
         with points linetype styles[i] linewidth 1 title names[i]
