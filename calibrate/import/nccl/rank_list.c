#include "calibrate/import/nccl/rank_list.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate/import/nccl/log.h"
#include "calibrate/import/text/host_names.h"
#include "model/base/array.h"

/* "#  Rank  0 Group  0 Pid 2574 on node01 device  0 [0000:0f:00] NVIDIA A100-SXM4-40GB". */
bool gp_rank_line(const char *text, double *rank)
{
    const char *rest = gp_scan(text + strspn(text, "# "), "Rank %n ", rank);
    return rest && gp_scan_within(rest, "on ") && gp_scan_within(rest, "device %n", NULL);
}

gp_status gp_rank_list_add(gp_rank_list *list, const char *text, gp_error *error)
{
    double rank = 0, group = 0;
    gp_rank_line(text, &rank);
    gp_scan_within(text, "Group %n", &group);
    const char *host = gp_scan_within(text, "on "), *model = gp_scan(strchr(host, ']'), "] ");
    list->has_groups |= group > 0;
    if (!list->count)
        list->gpu = gp_word_of(model ? model : "", GP_NAME_BYTES);
    GP_TRY(GP_ARRAY_GROW(list->items, list->count, list->capacity, error));
    list->items[list->count++] = (gp_listed_rank){rank, gp_host_key(host, strcspn(host, " ")),
                                                  gp_host_named(host, strcspn(host, " "))};
    return GP_OK;
}

void gp_rank_list_note(gp_rank_list *list, const char *text)
{
    list->is_abridged |= strstr(text, "..") || strstr(text, "…");
    if (list->count == 1 && !text[gp_name_length(text, " -")]) /* a wrapped line's end */
        list->gpu =
            gp_word_of(gp_text_of("%s%s%s", list->gpu.text, *list->gpu.text ? " " : "", text).text,
                       GP_NAME_BYTES);
}

char *gp_rank_list_hosts(const gp_rank_list *list)
{
    char *names = calloc(list->count + 1, GP_NAME_BYTES), *end = names;
    for (size_t i = 0; names && i < list->count; i++)
        if (!i || list->items[i].host != list->items[i - 1].host)
            end += sprintf(end, "%s%s", i ? " " : "", list->items[i].name.text);
    return names;
}

double gp_rank_list_least(const gp_rank_list *list)
{
    return list->count ? list->items[list->count - 1].rank + 1 : 0;
}

static int compare_hosts(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Ranks may be dealt to the hosts in any order. */
static double count_on_each_host(const gp_rank_list *list)
{
    uint64_t *hosts = calloc(list->count, sizeof *hosts);
    if (!hosts)
        return 0;
    for (size_t i = 0; i < list->count; i++)
        hosts[i] = list->items[i].host;
    qsort(hosts, list->count, sizeof *hosts, compare_hosts);
    size_t each = 1;
    while (each < list->count && hosts[each] == hosts[0])
        each++;
    bool is_even = list->count % each == 0;
    for (size_t i = 1; i < list->count; i++)
        is_even &= (hosts[i] != hosts[i - 1]) == (i % each == 0);
    free(hosts);
    return is_even ? (double)each : -1;
}

/* Where the first host's ranks end, if the list shows that and all of it fills hosts in turn. */
static double first_host_ranks(const gp_rank_list *list)
{
    const gp_listed_rank *items = list->items;
    size_t next = 1;
    while (next < list->count && items[next].host == items->host)
        next++;
    if (next >= list->count || items->rank != 0 || items[next].rank != items[next - 1].rank + 1)
        return 0;
    const double each = items[next].rank;
    for (size_t i = 1; i < list->count; i++)
        if ((items[i].host == items[i - 1].host) !=
            (floor(items[i].rank / each) == floor(items[i - 1].rank / each)))
            return 0;
    return each > 1 ? each : 0; /* or else ranks are dealt in turn */
}

double gp_rank_list_gpus(const gp_rank_list *list, gp_rank_range *range)
{
    const double listed = gp_rank_list_least(list);
    if (!list->count || listed > range->most)
        return 0;
    range->least = fmax(range->least, listed);
    const bool may_be_whole = (double)list->count == listed && range->least == listed;
    if (!may_be_whole || (range->most > listed && list->is_abridged))
        return first_host_ranks(list);
    range->most = listed;
    return count_on_each_host(list);
}
