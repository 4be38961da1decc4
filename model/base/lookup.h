/* Records that are found by a text. Zero it, and give it `record_bytes`. */
#ifndef GP_MODEL_BASE_LOOKUP_H
#define GP_MODEL_BASE_LOOKUP_H

#include <stddef.h>

typedef struct gp_lookup {
    size_t record_bytes;
    int (*compare)(const char *, const char *); /* NULL for strcmp */
    void *tree;
} gp_lookup;

/* NULL if there is none. */
void *gp_lookup_find(const gp_lookup *lookup, const char *key);

/* Finds a record, or adds one of zeros. It never moves. NULL if memory ran out. */
void *gp_lookup_enter(gp_lookup *lookup, const char *key);

/* Leaves it empty. */
void gp_lookup_free(gp_lookup *lookup);

#endif
