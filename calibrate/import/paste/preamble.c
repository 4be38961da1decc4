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

void gp_preamble_note(gp_preamble *preamble, const char *text)
{
    const char *near = gp_scan(text, "local address: ");
    const char *address = near ? near : gp_scan(text, "remote address: "), *gid;
    if (address) {
        const int end = preamble->last_end = near ? GP_NEAR : GP_PEER;
        preamble->lid[end] = 0;
        const char *rest = gp_scan(address, "LID %x", &preamble->lid[end]);
        preamble->has_address[end] = rest && (!*rest || *rest == ' ' || *rest == ',');
        gid = gp_scan_within(address, "GID ");
        note_gid(preamble, gid ? gid : "");
    } else if ((gid = gp_scan(text, "GID: "))) {
        note_gid(preamble, gid);
    } else if (gp_starts_with_any(text, GPU_PHRASES) ||
               gp_scan(text, "allocated %n bytes of GPU buffer", NULL)) {
        preamble->uses_gpu = true;
    }
}

bool gp_preamble_is_loopback(const gp_preamble *preamble, bool is_ethernet)
{
    if (*preamble->gid[GP_NEAR] && *preamble->gid[GP_PEER])
        return strcmp(preamble->gid[GP_NEAR], preamble->gid[GP_PEER]) == 0;
    /* Ethernet has no LIDs: drivers print 0 or 1 for every port. */
    return !is_ethernet && preamble->lid[GP_NEAR] != 0 &&
           preamble->lid[GP_NEAR] == preamble->lid[GP_PEER];
}
