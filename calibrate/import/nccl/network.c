#include "calibrate/import/nccl/network.h"

#include <math.h>
#include <string.h>

/* The log outranks the environment, which a plugin need not heed. */
static bool uses_sockets(const gp_nccl_log *log)
{
    if (*log->network.text)
        return log->has_sockets || strcasestr(log->network.text, "Socket");
    return gp_nccl_is(&log->environment, GP_NCCL_IB_DISABLE, "1$") ||
           gp_nccl_is(&log->environment, GP_NCCL_NET, "Socket");
}

/* Where only the environment says so, it is the test that is being checked, or the log's end. */
static gp_source source_of(const gp_nccl_log *log, gp_nccl_fact fact, const gp_findings *findings)
{
    if (!log->shown[fact].place.file && findings->checked.file)
        return findings->checked;
    const gp_nccl_shown *shown = log->shown[fact].place.file ? &log->shown[fact] : &log->line;
    return (gp_source){shown->host.text, "", shown->place.file, .line = shown->place.line};
}

static gp_nccl_fact why_staged(const gp_nccl_log *log)
{
    return log->shown[GP_NCCL_LACKS_GPUDIRECT].place.file ? GP_NCCL_LACKS_GPUDIRECT
                                                          : GP_NCCL_IS_STAGED;
}

/* Of several logs, one without GPUDirect is the one to point to. */
static void state_sources(const gp_nccl_log *log, const gp_settings *settings,
                          gp_findings *findings)
{
    const bool is_staged = !settings->number[GP_SET_GPUDIRECT];
    if (gp_settings_has(settings, GP_SET_GPUDIRECT) &&
        (is_staged || !findings->stated[GP_SET_GPUDIRECT].file))
        gp_findings_state(
            findings, GP_SET_GPUDIRECT,
            source_of(log, is_staged ? why_staged(log) : GP_NCCL_IS_DIRECT, findings));
    if (gp_settings_has(settings, GP_SET_LINK) && log->shown[GP_NCCL_GIVES_SPEED].place.file)
        gp_findings_state(findings, GP_SET_LINK, source_of(log, GP_NCCL_GIVES_SPEED, findings));
    if (gp_settings_has(settings, GP_SET_ADAPTERS))
        gp_findings_state(findings, GP_SET_ADAPTERS,
                          source_of(log, GP_NCCL_LISTS_DEVICES, findings));
}

static void report_sockets(const gp_nccl_log *log, gp_import *import)
{
    const gp_nccl_environment *environment = &log->environment;
    const char *why =
        gp_nccl_is(environment, GP_NCCL_IB_DISABLE, "1$") ? "as NCCL_IB_DISABLE=1 tells it to"
        : gp_nccl_is(environment, GP_NCCL_NET, "Socket")  ? "as NCCL_NET=Socket tells it to"
        : log->found_no_device
            ? "as it found no RDMA device; check ibv_devinfo inside the job, and NCCL_IB_HCA"
            : "for a reason that its log's lines on NET/IB may show";
    gp_findings_add(
        &import->findings, &import->warnings,
        (gp_finding){GP_SHOWS_FAULT, GP_FAULT_SOFTWARE, GP_SET_TRANSPORT, "sockets",
                     .text = gp_string(&import->findings.texts,
                                       "NCCL uses TCP sockets and not RDMA, %s", why),
                     .source = source_of(log, GP_NCCL_USES_SOCKETS, &import->findings)});
}

static const char *what_is_unmodelled(const gp_nccl_log *log)
{
    static const char *const OTHERS[] = {"Libfabric", "OFI", "FasTrak", "TCPX", NULL};
    if (gp_holds_any(log->network.text, OTHERS))
        return "a network other than InfiniBand or RoCE";
    return log->spans_nvlink ? "NVLink between nodes" : NULL;
}

static bool is_used(const gp_nccl_log *log, size_t device)
{
    return log->used_devices >> device & 1;
}

/* That of the devices in use, or else of the most: a card for storage may be listed too. */
static gp_link_layer layer_in_use(const gp_nccl_log *log)
{
    int for_ethernet = 0;
    for (size_t i = 0; i < log->device_count; i++)
        for_ethernet += (log->devices[i].layer == GP_LAYER_ETHERNET ? 1 : -1) *
                        (is_used(log, i) ? GP_MAX_NODE_ADAPTERS : 1);
    if (!for_ethernet)
        return (gp_link_layer)0;
    return for_ethernet > 0 ? GP_LAYER_ETHERNET : GP_LAYER_INFINIBAND;
}

/* Only a log in which every GPU of the host connects shows all the devices in use. In sendrecv just
 * the outer GPUs reach the network. */
static bool shows_use(const gp_nccl_log *log, gp_collective collective, double gpus)
{
    return log->used_devices && !(log->used_devices >> log->device_count) &&
           collective != GP_SEND_RECEIVE && gpus > 0 &&
           __builtin_popcountll(log->connected_gpus) >= gpus;
}

static void put_link(gp_link_layer layer, double gbps, gp_settings *settings, gp_warnings *warnings)
{
    gp_link link;
    gp_text names;
    if (layer == GP_LAYER_ETHERNET)
        gp_settings_parse(settings, GP_SET_LINK, gp_text_of("%gGbE", gbps).text, GP_FROM_FILE,
                          NULL);
    else if (gp_links_advertised_as(gbps, GP_FULL_WIDTH, "", &link, &names) == 1)
        gp_settings_put(settings, GP_SET_LINK, gp_link_encode(link), GP_FROM_FILE);
    if (!gp_settings_has(settings, GP_SET_LINK))
        gp_warn(warnings, "NCCL's rate of %g Gb/s names no one link; give --link", gbps);
}

static void put_adapters(const gp_nccl_log *log, double count, bool is_counted,
                         gp_settings *settings, gp_warnings *warnings)
{
    const double gpus = settings->number[GP_SET_GPUS];
    const bool is_unlisted = log->device_count && log->used_devices >> log->device_count;
    if (log->has_merged_devices || is_unlisted || (is_counted && count > gpus))
        gp_warn(warnings, "NCCL's log does not show which of its devices are separate adapters; "
                          "give --adapters, and --ports if each has several");
    else if (count > 0 && count <= GP_MAX_NODE_ADAPTERS)
        gp_settings_put(settings, GP_SET_ADAPTERS, gpus > 0 ? fmin(count, gpus) : count,
                        GP_FROM_FILE);
}

static void describe_devices(const gp_nccl_log *log, gp_collective collective,
                             gp_nccl_network *network, gp_settings *settings, gp_warnings *warnings)
{
    const bool is_counted = shows_use(log, collective, settings->number[GP_SET_GPUS]);
    double count = 0, slowest_mbps = INFINITY, fastest_mbps = 0;
    network->layer = layer_in_use(log);
    for (size_t i = 0; i < log->device_count; i++) {
        const gp_nccl_device *device = &log->devices[i];
        if (is_counted ? !is_used(log, i) : device->layer != network->layer)
            continue;
        network->devices =
            gp_text_of("%s%s%s", network->devices.text, count > 0 ? "," : "", device->name);
        count++;
        slowest_mbps = fmin(slowest_mbps, device->speed_mbps);
        fastest_mbps = fmax(fastest_mbps, device->speed_mbps);
    }
    put_adapters(log, log->device_count ? count : log->environment.listed_devices, is_counted,
                 settings, warnings);
    if (fastest_mbps > 0 && slowest_mbps == fastest_mbps)
        put_link(network->layer, fastest_mbps / 1e3, settings, warnings);
    else if (fastest_mbps > 0 && slowest_mbps > 0)
        gp_warn(warnings, "NCCL's devices run at %g to %g Gb/s, so the link is left open",
                slowest_mbps / 1e3, fastest_mbps / 1e3);
}

/* Before Ampere, NCCL may receive directly and yet send through the host, by design. */
static void describe_gpudirect(const gp_nccl_log *log, gp_settings *settings, gp_warnings *warnings)
{
    const bool is_staged = log->has_staged_receive || (log->has_staged_send && !log->has_direct);
    const bool is_forbidden = gp_nccl_is(&log->environment, GP_NCCL_NET_GDR_LEVEL, "0$") ||
                              gp_nccl_is(&log->environment, GP_NCCL_NET_GDR_LEVEL, "LOC") ||
                              why_staged(log) == GP_NCCL_LACKS_GPUDIRECT;
    if (log->has_direct || is_staged || is_forbidden)
        gp_settings_put(settings, GP_SET_GPUDIRECT, log->has_direct && !is_staged, GP_FROM_FILE);
    if (is_staged)
        gp_warn(warnings, "%s of NCCL's connections lack /GDRDMA, so gpudirect is read as no",
                log->has_direct ? "some" : "all");
}

static void describe_sharp(const gp_nccl_log *log, gp_link_layer layer, gp_settings *settings)
{
    const gp_nccl_environment *environment = &log->environment;
    const bool is_asked = gp_nccl_is(environment, GP_NCCL_COLLNET_ENABLE, "1$") ||
                          gp_nccl_is(environment, GP_NCCL_ALGO, "CollNet");
    if (log->has_collnet || is_asked)
        gp_settings_put(settings, GP_SET_SHARP,
                        layer != GP_LAYER_ETHERNET && (log->has_collnet || !log->lacks_collnet),
                        GP_FROM_FILE);
}

gp_nccl_network gp_nccl_network_describe(const gp_nccl_log *log, gp_collective collective,
                                         gp_settings *settings, gp_import *import)
{
    gp_nccl_network network = {0};
    gp_warnings *warnings = &import->warnings;
    gp_nccl_environment_describe(&log->environment, collective, log->channels, settings, warnings);
    if (gp_nccl_is(&log->environment, GP_NCCL_P2P_DISABLE, "1$") &&
        settings->number[GP_SET_GPUS] != 1)
        network.unmodelled = "NCCL_P2P_DISABLE=1";
    if (collective == GP_ALL_REDUCE && log->lacks_nvls && !log->has_nvls)
        gp_settings_put(settings, GP_SET_GPU_NVLS_RATE, 0, GP_FROM_FILE);
    if (settings->number[GP_SET_NODES] == 1) /* NCCL names a network even if it needs none */
        return network;
    if (what_is_unmodelled(log)) {
        network.unmodelled = what_is_unmodelled(log);
    } else if ((network.uses_sockets = uses_sockets(log))) {
        report_sockets(log, import);
        gp_settings_put(settings, GP_SET_GPUDIRECT, 0, GP_FROM_FILE);
    } else {
        describe_devices(log, collective, &network, settings, warnings);
        describe_gpudirect(log, settings, warnings);
        describe_sharp(log, network.layer, settings);
        state_sources(log, settings, &import->findings);
    }
    return network;
}

gp_status gp_nccl_network_label(const gp_nccl_network *network, const gp_nccl_log *log, gp_run *run,
                                gp_error *error)
{
    const gp_text environment = gp_nccl_environment_text(&log->environment);
    const char *const labels[][2] = {
        {"device", network->devices.text},
        {"link-layer", gp_link_layer_name(network->layer)},
        {"nccl-net", log->network.text},
        {"nvls", log->has_nvls     ? "yes"
                 : log->lacks_nvls ? "no"
                                   : NULL},
        {"nccl-version", log->version.text},
        {"nccl-env", environment.text},
        {"unmodelled", network->unmodelled},
    };
    for (size_t i = 0; i < GP_COUNT(labels); i++)
        if (labels[i][1] && *labels[i][1] && !*gp_run_label(run, labels[i][0]))
            GP_TRY(gp_run_set_label(run, labels[i][0], labels[i][1], error));
    run->flags |= network->uses_sockets ? GP_RUN_SOCKETS : 0;
    return GP_OK;
}

static gp_status describe_run(const gp_nccl_log *log, gp_run *run, gp_import *import,
                              gp_error *error)
{
    gp_settings shown = run->settings;
    if (!gp_settings_has(&shown, GP_SET_GPUS))
        gp_settings_parse(&shown, GP_SET_GPUS, gp_text_of("%g", log->gpus).text, GP_FROM_FILE,
                          NULL);
    const gp_nccl_network network =
        gp_nccl_network_describe(log, gp_collective_of(&shown), &shown, import);
    gp_settings_merge(&shown, &run->settings);
    run->settings = shown;
    return gp_nccl_network_label(&network, log, run, error);
}

/* NCCL also goes through the host on purpose, where a GPU is far from the adapter. */
static void report_staging(const gp_nccl_log *log, gp_import *import)
{
    const gp_nccl_fact why = why_staged(log);
    const bool is_missing = why == GP_NCCL_LACKS_GPUDIRECT && !log->has_direct;
    gp_findings_add(
        &import->findings, &import->warnings,
        (gp_finding){
            is_missing ? GP_SHOWS_FAULT : GP_SUGGESTS_FAULT, GP_FAULT_GPU_PATH, GP_SET_GPUDIRECT,
            "no", "yes",
            is_missing ? "NCCL has no GPUDirect RDMA, so it copies all data through host memory"
                       : "NCCL copies data through host memory, as its connections lack /GDRDMA",
            "Load the peer-memory module with 'modprobe nvidia-peermem'. If it is loaded, check "
            "NCCL_NET_GDR_LEVEL, and the distances in 'nvidia-smi topo -m'.",
            source_of(log, why, &import->findings)});
}

static void describe_inventory(const gp_nccl_log *log, gp_import *import)
{
    gp_settings shown = {0};
    if (log->nodes * log->gpus == log->ranks) {
        gp_settings_parse(&shown, GP_SET_NODES, gp_text_of("%g", log->nodes).text, GP_FROM_FILE,
                          NULL);
        gp_settings_parse(&shown, GP_SET_GPUS, gp_text_of("%g", log->gpus).text, GP_FROM_FILE,
                          NULL);
    }
    const gp_nccl_network network = gp_nccl_network_describe(log, GP_NO_COLLECTIVE, &shown, import);
    if (network.unmodelled)
        gp_warn(&import->warnings, "NCCL's log shows %s, which is not modelled",
                network.unmodelled);
    if (import->measurements.run_count) /* of other tools, which used none of this */
        return;
    if (gp_settings_has(&shown, GP_SET_GPUDIRECT) && !shown.number[GP_SET_GPUDIRECT] &&
        !network.uses_sockets)
        report_staging(log, import);
    if (network.layer && !gp_settings_has(&shown, GP_SET_LINK) &&
        !gp_settings_has(&import->inventory, GP_SET_LINK))
        gp_warn(
            &import->warnings,
            "NCCL's log shows %s on %s, but not its speed; give --link, or the output of ibstatus",
            gp_link_layer_name(network.layer), network.devices.text);
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++)
        if (gp_settings_has(&shown, setting) && !gp_settings_has(&import->inventory, setting))
            gp_settings_put(&import->inventory, setting, shown.number[setting], GP_FROM_INVENTORY);
}

gp_status gp_nccl_use_loose_log(const gp_nccl_log *log, gp_import *import, gp_error *error)
{
    const gp_measurements *table = &import->measurements;
    bool is_used = false;
    for (size_t i = 0; log->host && i < table->run_count; i++) {
        gp_run *run = &table->runs[i];
        if ((!gp_collective_of(&run->settings) && !*gp_run_label(run, "could-be")) ||
            *gp_run_label(run, "nccl-net"))
            continue;
        GP_TRY(describe_run(log, run, import, error));
        is_used = true;
    }
    if (is_used)
        gp_warn(&import->warnings, "NCCL's log has no table of its own, so it is taken to describe "
                                   "the collectives that have no log");
    else
        describe_inventory(log, import);
    return GP_OK;
}
