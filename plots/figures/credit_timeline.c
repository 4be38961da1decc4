#include "plots/figures/credit_timeline.h"

#include <math.h>
#include <string.h>

#include "plots/figures/axis.h"

/* Of the span. Lines between narrower packets would hide them. */
#define LEAST_PARTED_SHARE 0.012

gp_figure gp_timeline_figure(const gp_timeline *timeline)
{
    gp_figure figure = gp_figure_start("timeline", GP_FIGURE_WIDTH, GP_FIGURE_HEIGHT);
    gp_axis x = gp_axis_start("Time", GP_SECONDS, false);
    gp_axis y = gp_axis_start("Credits in hand", GP_BYTES, false);
    gp_axis_hold(&x, 0);
    gp_axis_hold(&x, timeline->span_s);
    gp_axis_hold(&y, 0);
    gp_axis_hold(&y, timeline->buffer_bytes);

    const gp_timeline_step *end = timeline->steps + timeline->count;
    gp_figure_block(&figure, "credits", "time (s), credits in hand (bytes)");
    GP_FIGURE_ROW(&figure, NULL, 0, timeline->buffer_bytes);
    for (const gp_timeline_step *step = timeline->steps; step < end; step++) {
        GP_FIGURE_ROW(&figure, NULL, step->time_s, step->credit_bytes);
        gp_axis_hold(&y, step->credit_bytes);
    }
    GP_FIGURE_ROW(&figure, NULL, x.high, end[-1].credit_bytes);

    double shortest_s = INFINITY;
    gp_figure_block(&figure, "packets", "start, end (s)");
    for (const gp_timeline_step *step = timeline->steps; step < end; step++) {
        if (step->sending_s > 0) {
            GP_FIGURE_ROW(&figure, NULL, step->time_s, step->time_s + step->sending_s);
            shortest_s = fmin(shortest_s, step->sending_s);
        }
    }
    gp_figure_x_axis(&figure, &x);
    gp_figure_y_axis(&figure, &y);
    gp_figure_number(&figure, "span", x.high);
    gp_figure_number(&figure, "packet", timeline->packet_bytes);
    gp_figure_number(&figure, "most", y.high);
    gp_figure_number(&figure, "are_parted", shortest_s >= LEAST_PARTED_SHARE * timeline->span_s);
    gp_figure_make_room_for_key(&figure, 4, strlen("one packet"));
    return figure;
}
