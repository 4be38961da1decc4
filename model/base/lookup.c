#include "model/base/lookup.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Its record follows it, and then its key. */
typedef struct keyed {
    const char *key;
    int (*compare)(const char *, const char *);
} keyed;

static int compare_entries(const void *left, const void *right)
{
    const keyed *a = left, *b = right;
    return (a->compare ? a->compare : strcmp)(a->key, b->key);
}

void *gp_lookup_find(const gp_lookup *lookup, const char *key)
{
    keyed **found = (keyed **)tfind(&(keyed){key, lookup->compare}, &lookup->tree, compare_entries);
    return found ? *found + 1 : NULL;
}

void *gp_lookup_enter(gp_lookup *lookup, const char *key)
{
    void *known = gp_lookup_find(lookup, key);
    if (known)
        return known;
    const size_t key_bytes = strlen(key) + 1;
    keyed *own = calloc(1, sizeof *own + lookup->record_bytes + key_bytes);
    if (!own)
        return NULL;
    *own =
        (keyed){memcpy((char *)(own + 1) + lookup->record_bytes, key, key_bytes), lookup->compare};
    if (tsearch(own, &lookup->tree, compare_entries))
        return own + 1;
    free(own);
    return NULL;
}

void gp_lookup_free(gp_lookup *lookup)
{
    tdestroy(lookup->tree, free);
    lookup->tree = NULL;
}
