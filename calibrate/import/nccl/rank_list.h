/* The list of ranks under "Using devices", which people often abridge. Zero it to start. */
#ifndef GP_CALIBRATE_IMPORT_NCCL_RANK_LIST_H
#define GP_CALIBRATE_IMPORT_NCCL_RANK_LIST_H

#include "calibrate/import/result/ranks.h"
#include "calibrate/import/text/scan.h"

typedef struct gp_listed_rank {
    double rank;
    uint64_t host;
    gp_word name; /* of that host */
} gp_listed_rank;

typedef struct gp_rank_list {
    gp_listed_rank *items; /* in rising order; free it */
    size_t count, capacity;
    gp_word gpu; /* the first rank's */
    bool has_groups;
    bool is_abridged; /* "..." stands in it or after it */
} gp_rank_list;

/* Whether it is a line of such a list. */
bool gp_rank_line(const char *text, double *rank);
gp_status gp_rank_list_add(gp_rank_list *list, const char *text, gp_error *error);

/* Offers any other line that follows one of the list. */
void gp_rank_list_note(gp_rank_list *list, const char *text);

/* The hosts' names, parted by spaces; one comes again only if its ranks are not together. Free the
 * text, which is NULL if memory ran out. */
char *gp_rank_list_hosts(const gp_rank_list *list);

/* The highest rank that is listed, plus one. */
double gp_rank_list_least(const gp_rank_list *list);

/* The ranks on each node; 0 if the list does not show it, and -1 if the nodes differ. It narrows
 * `range` if the list is whole. */
double gp_rank_list_gpus(const gp_rank_list *list, gp_rank_range *range);

#endif
