# The style that all figures share. The colours are Okabe and Ito's, which colour-blind readers can
# tell apart; series also differ in their points or dashes, for printing in grey.
is_text = GPVAL_TERM eq "dumb"

blue = "#0072B2"; orange = "#E69F00"; green = "#009E73"; red = "#D55E00"
purple = "#CC79A7"; sky = "#56B4E9"; ink = "#1F2933"; grey = "#66717E"; pale = "#E4E8EC"; yellow = "#C9B800"
band = "#CFE3F0"; cream = "#FDF5E3"; sand = "#F6D79B"; slate = "#A5AFBA"
array series_colours[8] = [blue, orange, green, red, purple, sky, ink, grey]
small = ",11"
key_slack = GPVAL_TERM eq "svg" ? 0.22 : 0.04 # the share by which gnuplot overestimates a title's width
dot = GPVAL_TERM eq "svg" ? 0.62 : GPVAL_TERM eq "pdfcairo" ? 1 : 0.92 # terminals size points apart

if (is_text) {
    set tics nomirror scale 0
    set border 3
    set tmargin 3
    set key below horizontal width 3
} else {
    set linetype 1 linecolor rgb blue   linewidth 2 pointtype 7  pointsize dot
    set linetype 2 linecolor rgb orange linewidth 2 pointtype 5  pointsize 0.9 * dot
    set linetype 3 linecolor rgb green  linewidth 2 pointtype 9  pointsize 1.15 * dot
    set linetype 4 linecolor rgb red    linewidth 2 pointtype 13 pointsize 1.15 * dot
    set linetype 5 linecolor rgb purple linewidth 2 pointtype 11 pointsize 1.15 * dot
    set linetype 6 linecolor rgb sky    linewidth 2 pointtype 6  pointsize dot
    set linetype 7 linecolor rgb ink    linewidth 2 pointtype 4  pointsize 0.9 * dot
    set linetype 8 linecolor rgb grey   linewidth 2 pointtype 8  pointsize 1.15 * dot
    set linetype cycle 8

    set border 3 back linecolor rgb grey linewidth 1
    set tics nomirror out scale 0.5,0 textcolor rgb ink font ",12"
    set grid back xtics ytics linetype 1 linecolor rgb pale linewidth 1
    set title textcolor rgb ink font ",14"
    set xtics offset 0,0.25
    set ytics offset 0.4,0
    set xlabel textcolor rgb ink offset 0,0.5
    set ylabel textcolor rgb ink offset 1,0
    # Under the plot, where it can hide nothing.
    set key bmargin center horizontal Left reverse samplen 1.5 textcolor rgb ink font ",12"
    set style fill solid 1 noborder
}
