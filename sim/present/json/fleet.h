/* An acceptance as JSON, and what has changed since one that was saved that way. */
#ifndef GP_SIM_PRESENT_JSON_FLEET_H
#define GP_SIM_PRESENT_JSON_FLEET_H

#include "model/io/json.h"
#include "model/text/memory_files.h"
#include "sim/study/fleet/acceptance.h"

enum { GP_ACCEPTANCE_FORMAT = 1 };

typedef enum gp_change_kind {
    GP_WORSE,
    GP_BETTER,
    GP_NEW,
    GP_GONE,
    GP_CHANGE_KINDS
} gp_change_kind;

/* "worse", "better", "new" or "gone". */
const char *gp_change_name(gp_change_kind kind);

/* The names of the nodes of each kind. Zero it to start. */
typedef struct gp_fleet_changes {
    gp_strings names[GP_CHANGE_KINDS];
} gp_fleet_changes;

/* A node is worse or better by its status, or else by a figure that moved beyond the tolerance.
 * Free the changes even on failure. */
gp_status gp_fleet_changes_read(const gp_acceptance *acceptance, const gp_memory_files *files,
                                const char *path, gp_fleet_changes *changes, gp_error *error);
void gp_fleet_changes_free(gp_fleet_changes *changes);

/* `changes` may be NULL. A new reference, or NULL when memory runs out. */
json_t *gp_acceptance_json(const gp_acceptance *acceptance, const gp_fleet_changes *changes,
                           const gp_warnings *warnings);

#endif
