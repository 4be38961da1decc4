/* The lines that scripts print above a tool's output to say whose it is: "=== n1 -> n2 ===",
 * "Host: n1", "client=n1 server=n2 dev=mlx5_0", or Ansible's "n1 | CHANGED | rc=0 >>". */
#ifndef GP_CALIBRATE_IMPORT_TEXT_CAPTION_H
#define GP_CALIBRATE_IMPORT_TEXT_CAPTION_H

#include "calibrate/import/text/scan.h"

typedef enum gp_side_role { GP_EITHER_SIDE, GP_SERVER_SIDE, GP_CLIENT_SIDE } gp_side_role;

/* What it does not name is empty. */
typedef struct gp_caption {
    gp_word hosts[GP_ENDS];   /* of two, the client is first */
    gp_word devices[GP_ENDS]; /* theirs */
    gp_side_role role;        /* of a host that is named alone */
    bool is_loose;            /* that host stands among other words */
} gp_caption;

extern const char *const GP_ANSIBLE_STATES[];

/* Whether the line is one. A host's name alone is, as `hostname` prints it. */
bool gp_caption_read(const char *text, gp_caption *caption);

#endif
