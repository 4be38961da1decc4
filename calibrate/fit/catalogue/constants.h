/* The constants of the catalogue that are fitted to published runs. */
#ifndef GP_CALIBRATE_FIT_CATALOGUE_CONSTANTS_H
#define GP_CALIBRATE_FIT_CATALOGUE_CONSTANTS_H

#include <stdio.h>

#include "calibrate/fit/solver/problem.h"

/* Each is held by one part, and serves every part that is `like` it. */
typedef struct gp_constants {
    size_t count;
    size_t parts[GP_FIT_MOST_PARAMETERS]; /* indices into the catalogue */
    gp_fit_parameter parameters[GP_FIT_MOST_PARAMETERS];
} gp_constants;

/* Reads sections such as [host generic], with lines `post-cost = 1.5`: the factor by which the
 * prior may be wrong, as one standard deviation. */
gp_status gp_constants_parse(const gp_catalogue *prior, const char *name, const char *text,
                             gp_constants *constants, gp_error *error);

/* Whether a system that was resolved from `prior` takes a constant's value at this end. */
bool gp_constant_serves(const gp_catalogue *prior, const gp_constants *constants, size_t index,
                        const gp_system *system, int end);

void gp_constants_apply(const gp_constants *constants, const double *values,
                        gp_catalogue *catalogue);

/* As a catalogue file that amends the prior, with the number of sources that support each value.
 * One that the fit left at its prior is only a comment, and so keeps its mark. */
void gp_constants_write(const gp_catalogue *prior, const gp_constants *constants,
                        const double *values, const size_t *support, FILE *stream);

#endif
