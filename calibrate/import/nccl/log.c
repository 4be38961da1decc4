#include "calibrate/import/nccl/log.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "model/base/names.h"

/* In the log of SHARP's own library: a tree for streaming aggregation. */
#define SHARP_TREE "tree_type:SAT"

enum { MASK_BITS = 64, FASTEST_MBPS = 10000000 };

uint64_t gp_host_key(const char *name, size_t length)
{
    uint64_t key = 0xcbf29ce484222325; /* FNV-1a */
    for (size_t i = 0; i < length; i++)
        key = (key ^ (unsigned char)name[i]) * 0x100000001b3;
    return key ? key : 1;
}

static const char *find_mark(const char *text)
{
    for (const char *mark = text; (mark = gp_find_text(mark, "NCCL ")); mark++)
        if (gp_scan(mark, "NCCL INFO") || gp_scan(mark, "NCCL WARN"))
            return mark;
    return NULL;
}

const char *gp_nccl_log_start(const char *text)
{
    const char *mark = find_mark(text);
    if (!mark)
        return strstr(text, SHARP_TREE) || gp_scan(text, "NCCL version %n", NULL) ? text : NULL;
    const char *start = text;
    while (start < mark && !gp_scan(start, ":%n:%n [", NULL, NULL))
        start++;
    while (start > text && start[-1] != ' ')
        start--;
    return start;
}

static void show(gp_nccl_log *log, gp_nccl_fact fact)
{
    if (!log->shown[fact].place.file)
        log->shown[fact] = log->line;
}

static uint64_t bit(double index)
{
    return (uint64_t)1 << (unsigned)fmin(index, MASK_BITS - 1);
}

/* "mlx5_0:1/IB", which becomes the device of that name and port. */
static gp_nccl_device *add_device(gp_nccl_log *log, const char *text)
{
    gp_word name, layer;
    double port;
    if (!gp_scan(text, "%w:%n/%w", &name, &port, &layer) || port > UINT8_MAX)
        return NULL;
    gp_nccl_device device = {.port = (uint32_t)port,
                             .layer = gp_scan(layer.text, "RoCE") ? GP_LAYER_ETHERNET
                                                                  : GP_LAYER_INFINIBAND};
    snprintf(device.name, sizeof device.name, "%.*s", (int)sizeof device.name - 1, name.text);
    for (gp_nccl_device *known = log->devices; known != log->devices + log->device_count; known++)
        if (known->port == device.port && strcmp(known->name, device.name) == 0)
            return known;
    if (log->device_count == GP_COUNT(log->devices))
        return NULL;
    log->devices[log->device_count] = device;
    return &log->devices[log->device_count++];
}

/* "[0]mlx5_0:1/IB [1]mlx5_1:1/IB [RO]", or "[0]={[0] mlx5_0:1/IB, [1] mlx5_1:1/IB}". A launcher may
 * show each process other devices, so those of the first host are added up. */
static void note_devices(gp_nccl_log *log, const char *list)
{
    show(log, GP_NCCL_LISTS_DEVICES);
    log->has_merged_devices |= strchr(list, '{') != NULL;
    for (const char *at = list; (at = strchr(at, ']')); at++)
        add_device(log, at + 1 + (at[1] == ' '));
}

/* "uverbs0:mlx5_0:1/IB provider=Mlx5 speed=400000". */
static void note_speed(gp_nccl_log *log, const char *text)
{
    double mbps;
    gp_nccl_device *device = add_device(log, text);
    show(log, GP_NCCL_GIVES_SPEED);
    if (device && gp_scan_within(text, "speed=%n ", &mbps) && mbps <= FASTEST_MBPS)
        device->speed_mbps = (uint32_t)mbps;
}

/* "[send] via NET/IB/2(0)/GDRDMA/Shared". Another writer may have cut off its end. */
static void note_connection(gp_nccl_log *log, const char *message, const char *via, bool is_own)
{
    const size_t length = strcspn(via, "/");
    double device;
    const char *rest = gp_scan(via + length, "/%n", &device),
               *relayed = gp_scan(rest, "(%n)", NULL);
    rest = relayed ? relayed : rest;
    if (!rest)
        return;
    log->network = gp_word_of(via, length);
    log->has_sockets |= gp_find_text(log->network.text, "Socket") != NULL;
    const bool is_direct = gp_scan(rest, "/GDRDMA");
    if (!is_direct && *rest && !gp_scan(rest, "/Shared") && !gp_scan(rest, " comm "))
        return;
    log->used_devices |= is_own ? bit(device) : 0;
    if (is_direct)
        log->has_direct = true;
    else if (gp_find_text(message, "[send]"))
        log->has_staged_send = true;
    else
        log->has_staged_receive = true;
    show(log, is_direct ? GP_NCCL_IS_DIRECT : GP_NCCL_IS_STAGED);
}

static bool note_network(gp_nccl_log *log, const char *message, bool is_own)
{
    const char *rest;
    if ((rest = gp_scan(message, "NET/IB : Using"))) {
        if (is_own)
            note_devices(log, rest);
    } else if ((rest = gp_scan(message, "NET/IB : [%n] %w:", NULL, NULL))) {
        if (is_own)
            note_speed(log, rest);
    } else if (gp_scan(message, "NET/IB : No device found")) {
        log->found_no_device = true;
    } else if (gp_scan(message, "NET/IB : GPU Direct RDMA Disabled for HCA")) {
        show(log, GP_NCCL_LACKS_GPUDIRECT);
    } else if (gp_scan(message, "NET/Socket : Using [")) { /* early releases say no more */
        log->network = *log->network.text ? log->network : (gp_word){"Socket"};
    } else if ((rest = gp_scan(message, "Using network ")) && !strchr(rest, ':')) {
        log->network = gp_word_of(rest, GP_NAME_BYTES);
    } else {
        return false;
    }
    return true;
}

static bool note_channel(gp_nccl_log *log, const char *message, bool is_own, double gpu)
{
    const char *via = gp_scan_within(message, "via "), *net = gp_scan(via, "NET/");
    if (!via || !(net || strchr(message, '>') || gp_scan(via, "COLLNET")))
        return false;
    if (net)
        note_connection(log, message, net, is_own);
    log->connected_gpus |= is_own ? bit(gpu) : 0;
    log->has_collnet |= gp_scan(via, "COLLNET") != NULL;
    log->spans_nvlink |= gp_scan(via, "P2P/MNNVL") != NULL;
    return true;
}

/* A job may have smaller communicators too. */
static bool note_communicator(gp_nccl_log *log, const char *message)
{
    double ranks, nodes, gpus, collnet, nvls;
    const char *rest = gp_scan_within(message, "rank %n nranks %n ", NULL, &ranks);
    if (rest && ranks > log->ranks) {
        log->ranks = ranks;
        log->nodes = log->gpus = 0;
    }
    if (gp_scan(rest, "nNodes %n localRanks %n ", &nodes, &gpus) && ranks == log->ranks) {
        log->nodes = nodes;
        log->gpus = gpus;
    }
    if (rest || !(rest = gp_scan(message, "%n coll channels,", &ranks)))
        return rest;
    log->channels = ranks;
    if (gp_scan_within(rest, "%n collnet channels", &collnet))
        *(collnet > 0 ? &log->has_collnet : &log->lacks_collnet) = true;
    if (gp_scan_within(rest, "%n nvls channels", &nvls))
        *(nvls > 0 ? &log->has_nvls : &log->lacks_nvls) = true;
    return true;
}

bool gp_nccl_log_note(gp_nccl_log *log, const char *text, gp_place place)
{
    const char *mark = find_mark(text);
    const char *message = mark ? gp_scan(mark, "NCCL %w ", NULL) : NULL;
    if (gp_scan(message ? message : text, "NCCL version %w", &log->version)) {
        log->version.text[strcspn(log->version.text, "+")] = '\0'; /* CUDA's follows */
        return true;
    }
    if (!message) {
        const bool is_sharp = strstr(text, SHARP_TREE);
        log->has_collnet |= is_sharp;
        return is_sharp;
    }
    const size_t length = strcspn(text, ": ");
    const uint64_t host = gp_host_key(text, length);
    const bool is_own = !log->host || host == log->host;
    log->line = (gp_nccl_shown){gp_word_of(text, text[length] == ':' ? length : 0), place};
    double gpu = 0;
    gp_scan(text + length, ":%n:%n [%n]", NULL, NULL, &gpu);
    /* Two processes' lines may run together. */
    const char *next = gp_nccl_log_start(message);
    const gp_text own = gp_text_of("%.*s", (int)(next ? next - message : INT16_MAX), message);
    const char *whole = next ? own.text : message;
    if (note_network(log, whole, is_own) || note_channel(log, whole, is_own, gpu)) {
        log->host = log->host ? log->host : host;
        if (gp_find_text(log->network.text, "Socket"))
            show(log, GP_NCCL_USES_SOCKETS);
        return true;
    }
    if (gp_scan(whole, "NVLS multicast support is not"))
        return log->lacks_nvls = true;
    return note_communicator(log, whole) || gp_nccl_environment_note(&log->environment, whole);
}
