#include "model/evidence/run_hosts.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"

static bool is_called(const char *name, const char *host)
{
    const size_t length = strlen(host);
    return length && strncasecmp(name, host, length) == 0 && !isalnum((unsigned char)name[length]);
}

int gp_run_end_of_host(const gp_run *run, const char *host)
{
    if (is_called(gp_run_label(run, "node"), host))
        return GP_NEAR;
    return is_called(gp_run_label(run, "peer-node"), host) ? GP_PEER : GP_ENDS;
}

bool gp_run_misses_host(const gp_run *run, const char *host, bool is_named_elsewhere)
{
    const char *peer = gp_run_label(run, "peer-node");
    if (!*host || !*peer || !*gp_run_label(run, "node") || gp_run_end_of_host(run, host) != GP_ENDS)
        return false;
    const size_t letters = strcspn(host, DIGITS);
    return is_named_elsewhere ||
           (letters && letters == strcspn(peer, DIGITS) && strncasecmp(host, peer, letters) == 0);
}
