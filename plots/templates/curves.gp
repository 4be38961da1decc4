# Each curve has three blocks of data: its line, its measurements and its knee. The first `banded`
# curves have their ranges as bands, which are translucent if there are several. A loop from 1 to 0
# leaves out what a figure lacks; gnuplot would still keep room in the key for its title, so that is
# empty too.
line(i) = i > 1 ? 3 * (i - 1) : 0
named(is_shown, name) = is_shown ? name : ""
cycled(i) = 1 + (i - 1) % 8
has_band = banded > 0 && !is_text
has_shade = has_shade && !is_text
array dashes[5] = ["solid", "(9,4)", "(2,3)", "(9,3,2,3)", "(5,6)"]
do for [i = 1:(is_text ? 0 : curves)] {
    eval "set style line i linetype cycled(i) linecolor rgb series_colours[cycled(i)] dashtype " . \
         dashes[1 + (is_dotted ? (i - 1) / 8 : i - 1) % 5]
}
if (has_shade) {
    set object rectangle from first X(shade_from), graph 0 to graph 1, graph 1 behind \
        fillcolor rgb cream fillstyle solid 1 noborder
}
plot for [i = 1:(has_band && banded == 1)] data index line(1) using (X($1)):(Y($3)):(Y($4)) \
         with filledcurves linecolor rgb band linewidth 1 fillstyle solid 1 border notitle, \
     for [i = 1:(has_band && banded > 1 ? banded : 0)] data index line(i) using (X($1)):(Y($3)):(Y($4)) \
         with filledcurves linecolor rgb series_colours[cycled(i)] \
         fillstyle transparent solid 0.05 + 0.2 / (banded > 1 ? banded : 1) noborder notitle, \
     for [i = 1:(is_dotted ? curves : 0)] data index line(i) using (X($1)):(Y($2)) \
         with linespoints linestyle i title named(is_dotted, names[i]), \
     for [i = 1:(is_dotted ? 0 : curves)] data index line(i) using (X($1)):(Y($2)) \
         with lines linestyle i title named(!is_dotted, names[i]), \
     for [i = 1:has_band] keyentry with boxes fillcolor rgb (banded > 1 ? pale : band) \
         title named(has_band, "90% range"), \
     for [i = 1:has_shade] keyentry with boxes fillcolor rgb cream title named(has_shade, shade_name), \
     for [i = 1:(has_knee ? curves : 0)] data index line(i) + 2 using (X($1)):(Y($2)) \
         with points linetype i pointtype 13 pointsize 1.6 * dot linewidth 1 notitle, \
     for [i = 1:(has_knee ? curves : 0)] data index line(i) + 2 using (X($1)):(Y($2)) \
         with points linecolor rgb "white" pointtype 13 pointsize 0.85 * dot linewidth 1 notitle, \
     for [i = 1:has_knee] keyentry with points linecolor rgb grey pointtype 12 pointsize 1.4 * dot \
         linewidth 1.5 title named(has_knee, "knee"), \
     for [i = 1:(has_measured ? curves : 0)] data index line(i) + 1 using (X($1)):(Y($2)) \
         with points linetype i linewidth 1 notitle, \
     for [i = 1:has_measured] keyentry with points linecolor rgb (curves > 1 ? grey : blue) \
         pointtype 7 pointsize dot linewidth 1 title named(has_measured, "measured"), \
     for [i = 1:has_here] data index "here" using (X($1)):(Y($2)) with points \
         linecolor rgb ink pointtype 6 pointsize 2.2 * dot linewidth 1.5 title named(has_here, here_name)
