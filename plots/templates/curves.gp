# Each curve has three blocks of data: its line, its measurements and its knee. The band is the
# range of the curve numbered `banded`. A loop from 1 to 0 leaves out what a figure lacks.
line(i) = i > 1 ? 3 * (i - 1) : 0
if (!is_text) {
    do for [i = 1:curves] {
        set style line i linetype i linecolor i dashtype 1 + (i - 1) / 8
    }
}
plot for [i = 1:(banded > 0 && !is_text)] data index line(banded) using (X($1)):(Y($3)):(Y($4)) \
         with filledcurves fillcolor rgb band notitle, \
     for [i = 1:(is_dotted ? curves : 0)] data index line(i) using (X($1)):(Y($2)) \
         with linespoints linestyle i title names[i], \
     for [i = 1:(is_dotted ? 0 : curves)] data index line(i) using (X($1)):(Y($2)) \
         with lines linestyle i title names[i], \
     for [i = 1:(banded > 0 && !is_text)] keyentry with boxes fillcolor rgb band title "90% range", \
     for [i = 1:(has_measured ? curves : 0)] data index line(i) + 1 using (X($1)):(Y($2)) \
         with points linetype i linewidth 1 notitle, \
     for [i = 1:has_measured] keyentry with points linetype 1 linecolor rgb (curves > 1 ? grey : blue) \
         linewidth 1 title "measured", \
     for [i = 1:(has_knee ? curves : 0)] data index line(i) + 2 using (X($1)):(Y($2)) \
         with points linetype i pointtype 13 pointsize 1.4 * dot linewidth 1 notitle, \
     for [i = 1:has_knee] keyentry with points linecolor rgb grey pointtype 13 pointsize 1.4 * dot \
         title "knee", \
     for [i = 1:has_here] data index "here" using (X($1)):(Y($2)) \
         with points linecolor rgb ink pointtype 6 pointsize 2.2 * dot linewidth 1.5 title "this set-up"
