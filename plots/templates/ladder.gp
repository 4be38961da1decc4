# A waterfall: each loss hangs from what the steps above it left. Amounts stand on the right.
set yrange [rows + 0.6:0.4]
set y2range [rows + 0.6:0.4]
set ytics scale 0 ()
set y2tics scale 0 ()
do for [i = 1:rows] { set y2tics add (notes[i] i) }
set grid noytics
half = 0.32
colour(kind) = kind == 0 ? blue : kind == 1 ? slate : red
array kinds[3] = ["rate", "loss", "bottleneck"]
plot data using (0):1:ytic(5) with dots linecolor rgb grey notitle, \
     data using (X($1 == 1 ? $3 : $2)):($1 < rows ? $1 - half : NaN):(0):(1 + 2 * half) \
         with vectors nohead linecolor rgb grey linewidth 0.7 notitle, \
     for [kind = 0:2] data using (0):($4 == kind ? $1 : NaN):(X($2)):(X($3)):($1 - half):($1 + half) \
         with boxxyerror fillstyle solid 1 border linewidth 0.7 linecolor rgb colour(kind) \
         title kinds[kind + 1]
