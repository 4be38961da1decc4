/* Lists of hosts as Slurm, pdsh and clush write them: "gpu[001-004,009],login1". */
#ifndef GP_MODEL_TEXT_HOST_LIST_H
#define GP_MODEL_TEXT_HOST_LIST_H

#include "model/base/strings.h"

enum { GP_MAX_LISTED_HOSTS = 65536, GP_MAX_HOST_NAME_BYTES = 256 };

/* Adds the names to `names->items`, in order. Commas and white space part them. */
gp_status gp_host_list_expand(const char *list, gp_strings *names, gp_error *error);

/* Folds neighbours that differ only in their last number, as `scontrol show hostlist` does. The
 * order is kept. Free the result, which is NULL if memory ran out. */
char *gp_host_list_fold(const char *const *names, size_t count);

/* The order in which names fold best, with "n9" before "n10" and "n010". */
int gp_host_name_compare(const char *a, const char *b);

#endif
