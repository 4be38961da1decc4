#include "calibrate/import/result/ranks.h"

#include <math.h>

#include "calibrate/import/text/scan.h"
#include "model/workload/benchmark.h"

gp_text gp_ranks_text(gp_rank_range range)
{
    if (range.least == range.most)
        return gp_text_of("%.0f", range.least);
    return isfinite(range.most) ? gp_text_of("%.0f to %.0f", range.least, range.most)
                                : gp_text_of("%.0f or more", range.least);
}

static bool read_label(const gp_run *run, gp_rank_range *range)
{
    const char *rest = gp_scan(gp_run_label(run, "ranks"), "%n", &range->least);
    if (!rest || !gp_names_collective(&run->settings))
        return false;
    range->most = *rest ? INFINITY : range->least;
    gp_scan(rest, " to %n", &range->most);
    return true;
}

void gp_ranks_settle(gp_rank_range range, gp_settings *settings)
{
    const bool has_gpus = gp_settings_has(settings, GP_SET_GPUS);
    if (has_gpus == gp_settings_has(settings, GP_SET_NODES))
        return;
    const double known = settings->number[has_gpus ? GP_SET_GPUS : GP_SET_NODES];
    const double other = ceil(range.least / known);
    if (other == floor(range.most / known))
        gp_settings_parse(settings, has_gpus ? GP_SET_NODES : GP_SET_GPUS,
                          gp_text_of("%.0f", other).text, GP_FROM_FILE, NULL);
}

void gp_run_settle_ranks(gp_run *run)
{
    gp_rank_range range;
    if (read_label(run, &range))
        gp_ranks_settle(range, &run->settings);
}

gp_status gp_run_check_ranks(const gp_run *run, gp_error *error)
{
    gp_rank_range range;
    const double nodes = run->settings.number[GP_SET_NODES],
                 gpus = run->settings.number[GP_SET_GPUS];
    if (!read_label(run, &range) || (nodes * gpus > 0 && gp_ranks_allow(range, nodes * gpus)))
        return GP_OK;
    const gp_text ranks = gp_ranks_text(range);
    if (nodes * gpus > 0)
        return GP_REFUSE(
            error, "the run had %s ranks, not %.0f nodes of %.0f GPUs; mend --nodes or --gpus",
            ranks.text, nodes, gpus);
    if (range.least == range.most && nodes + gpus > 0)
        return GP_REFUSE(error, "the run's %s ranks do not divide by %.0f; mend --%s", ranks.text,
                         nodes + gpus, nodes > 0 ? "nodes" : "gpus");
    return GP_REFUSE(error,
                     "the run had %s ranks, but the text does not show on how many nodes; give %s",
                     ranks.text,
                     range.least == range.most ? "the GPUs in use on each, as in --gpus 8"
                                               : "--nodes, and the GPUs in use on each as --gpus");
}
