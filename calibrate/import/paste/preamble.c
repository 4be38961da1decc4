#include "calibrate/import/paste/preamble.h"

#include <stdio.h>
#include <string.h>

static const char *const GPU_PHRASES[] = {"initializing CUDA",
                                          "allocated GPU buffer",
                                          "cuMemAlloc",
                                          "Using ROCm Device",
                                          "Using Neuron device",
                                          "Using CUDA",
                                          "Using DMA-BUF for GPU",
                                          NULL};

static void note_gid(gp_preamble *preamble, const char *gid)
{
    const size_t length = strspn(gid, "0123456789abcdefABCDEF:.");
    const bool is_whole = !gid[length] || gid[length] == ' ' || gid[length] == ',';
    const bool is_real = is_whole && strspn(gid, "0:.") < length && gid[length - 1] != '.';
    snprintf(preamble->gid[preamble->last_end], GP_GID_BYTES, "%.*s", is_real ? (int)length : 0,
             gid);
}

static bool note_gpu(gp_preamble *preamble, const char *text)
{
    static const char *const HOST_TYPES[] = {"CUDA_MEM_HOST", "CUDA_MEM_MALLOC", NULL};
    gp_shown_gpu *gpu = &preamble->gpu;
    double index;
    const char *rest;
    if ((rest = gp_scan(text, "CUDA device %n: PCIe address is ", &index))) {
        if (index < GP_MAX_LISTED_GPUS)
            snprintf(preamble->listed_buses[(size_t)index], sizeof *preamble->listed_buses, "%s",
                     rest);
    } else if ((rest = gp_scan(text, "Picking device No. ")) && gp_scan(rest, "%n$", &index)) {
        gpu->index = gp_word_of(rest, GP_NAME_BYTES);
        if (index < GP_MAX_LISTED_GPUS)
            gpu->bus = gp_word_of(preamble->listed_buses[(size_t)index], GP_NAME_BYTES);
    } else if ((rest = gp_scan(text, "[pid = %n, dev = %n] device name = [", NULL, NULL))) {
        gpu->name = gp_word_of(rest, strcspn(rest, "]"));
    } else if ((rest = gp_scan(text, "Using ROCm Device with ID: %w, Name: ", &gpu->index))) {
        gpu->name = gp_word_of(rest, strcspn(rest, ","));
        gp_scan_within(rest, "Bus ID: 0x%w,", &gpu->bus);
    } else if (gp_starts_with_any(text, GPU_PHRASES)) {
        preamble->has_host_buffer |= gp_holds_any(text, HOST_TYPES);
    } else {
        return gp_scan(text, "allocated %n bytes of GPU buffer", NULL);
    }
    return true;
}

void gp_preamble_note(gp_preamble *preamble, const char *text)
{
    const char *near = gp_scan(text, "local address: ");
    const char *address = near ? near : gp_scan(text, "remote address: "), *gid;
    if (address) {
        const int end = preamble->last_end = near ? GP_NEAR : GP_PEER;
        preamble->lid[end] = 0;
        const char *rest = gp_scan(address, "LID %x", &preamble->lid[end]);
        preamble->has_address[end] = rest && (!*rest || *rest == ' ' || *rest == ',');
        preamble->psn[end] = 0;
        gp_scan_within(address, "PSN %x", &preamble->psn[end]);
        gid = gp_scan_within(address, "GID ");
        note_gid(preamble, gid ? gid : "");
    } else if ((gid = gp_scan(text, "GID: "))) {
        note_gid(preamble, gid);
    } else if (gp_scan(text, "* Waiting for client")) {
        preamble->is_server = true;
    } else if (gp_scan(text, "Correlation coefficient r^2")) {
        preamble->has_clock_failed = true;
    } else if (note_gpu(preamble, text)) {
        preamble->uses_gpu = true;
    }
}

gp_port_address gp_preamble_address(const gp_preamble *preamble, int end, bool is_ethernet)
{
    gp_port_address address = {.psn = preamble->psn[end]};
    if (!is_ethernet && preamble->has_address[end] && preamble->lid[end] > 0)
        snprintf(address.text, sizeof address.text, "lid-%.0f", preamble->lid[end]);
    else
        memcpy(address.text, preamble->gid[end], sizeof address.text);
    return address;
}

bool gp_preamble_is_loopback(const gp_preamble *preamble, bool is_ethernet)
{
    if (*preamble->gid[GP_NEAR] && *preamble->gid[GP_PEER])
        return strcmp(preamble->gid[GP_NEAR], preamble->gid[GP_PEER]) == 0;
    /* Ethernet has no LIDs: drivers print 0 or 1 for every port. */
    return !is_ethernet && preamble->lid[GP_NEAR] != 0 &&
           preamble->lid[GP_NEAR] == preamble->lid[GP_PEER];
}
