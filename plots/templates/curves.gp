# Each curve has three blocks of data: its line, its measurements and its knee. The band is the
# range of the curve numbered `banded`. A loop from 1 to 0 leaves out what a figure lacks.
line(i) = i > 1 ? 3 * (i - 1) : 0
if (!is_text) {
    array dashes[5] = ["", "(9,4)", "(2,3)", "(9,3,2,3)", "(5,6)"]
    do for [i = 1:curves] {
        dash = dashes[1 + (is_dotted ? (i - 1) / 8 : i - 1) % 5]
        eval sprintf("set style line %d linetype %d linecolor %d dashtype %s", \
                     i, i, i, dash eq "" ? "solid" : dash)
    }
}
if (has_shade) {
    set object rectangle from first X(shade_from), graph 0 to graph 1, graph 1 behind \
        fillcolor rgb cream fillstyle solid 1 noborder
}
plot for [i = 1:(banded > 0 && !is_text)] data index line(banded) using (X($1)):(Y($3)):(Y($4)) \
         with filledcurves fillcolor rgb band notitle, \
     for [i = 1:(is_dotted ? curves : 0)] data index line(i) using (X($1)):(Y($2)) \
         with linespoints linestyle i title names[i], \
     for [i = 1:(is_dotted ? 0 : curves)] data index line(i) using (X($1)):(Y($2)) \
         with lines linestyle i title names[i], \
     for [i = 1:(banded > 0 && !is_text)] keyentry with boxes fillcolor rgb band title "90% range", \
     for [i = 1:has_shade] keyentry with boxes fillcolor rgb cream title shade_name, \
     for [i = 1:(has_knee ? curves : 0)] data index line(i) + 2 using (X($1)):(Y($2)) \
         with points linecolor rgb "white" pointtype 13 pointsize 1.4 * dot notitle, \
     for [i = 1:(has_knee ? curves : 0)] data index line(i) + 2 using (X($1)):(Y($2)) \
         with points linetype i pointtype 12 pointsize 1.4 * dot linewidth 1.5 notitle, \
     for [i = 1:has_knee] keyentry with points linecolor rgb grey pointtype 12 pointsize 1.4 * dot \
         linewidth 1.5 title "knee", \
     for [i = 1:(has_measured ? curves : 0)] data index line(i) + 1 using (X($1)):(Y($2)) \
         with points linetype i linewidth 1 notitle, \
     for [i = 1:has_measured] keyentry with points linetype 1 linecolor rgb (curves > 1 ? grey : blue) \
         linewidth 1 title "measured", \
     for [i = 1:has_here] data index "here" using (X($1)):(Y($2)) \
         with points linecolor rgb ink pointtype 6 pointsize 2.2 * dot linewidth 1.5 title "this set-up"
