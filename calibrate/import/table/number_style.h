/* Whether a table's point or its comma marks decimals, which "2.000" and "11,714" do not show. */
#ifndef GP_CALIBRATE_IMPORT_TABLE_NUMBER_STYLE_H
#define GP_CALIBRATE_IMPORT_TABLE_NUMBER_STYLE_H

#include <stddef.h>

#include "model/base/units.h"

typedef enum gp_figure_kind {
    GP_NO_FIGURES,
    GP_FIGURES,
    GP_WHOLE_FIGURES, /* whole unless a unit follows, as sizes are */
    GP_LISTED_FIGURES /* a comma may part them */
} gp_figure_kind;

/* Zero it but for `separator`, and then show it every cell that holds figures. */
typedef struct gp_number_style {
    char separator;                /* of the table's cells */
    size_t point_line, comma_line; /* the first on which each must mark decimals, or 0 */
} gp_number_style;

/* `text` has its unit. */
void gp_number_style_note(gp_number_style *style, const char *text, gp_figure_kind kind,
                          size_t line);

/* Rewrites the numbers of `text` with a decimal point and no grouping, in place, or refuses one
 * that the table leaves in doubt. */
gp_status gp_number_style_apply(const gp_number_style *style, char *text, gp_figure_kind kind,
                                gp_error *error);

#endif
