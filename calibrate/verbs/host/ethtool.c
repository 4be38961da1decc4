#include "calibrate/verbs/host/ethtool.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool ask(int descriptor, const char *interface, void *command)
{
    struct ifreq request = {.ifr_data = command};
    if (strlen(interface) >= sizeof request.ifr_name)
        return false;
    memcpy(request.ifr_name, interface, strlen(interface));
    return ioctl(descriptor, SIOCETHTOOL, &request) == 0;
}

/* The kernel writes as many as there are by then, so there is room for queues that were added. */
static void add_all(int descriptor, const char *interface, size_t count, gp_counters *counters)
{
    struct ethtool_gstrings *names = calloc(1, sizeof *names + 2 * count * ETH_GSTRING_LEN);
    struct ethtool_stats *values = calloc(1, sizeof *values + 2 * count * sizeof *values->data);
    if (names && values) {
        *names = (struct ethtool_gstrings){.cmd = ETHTOOL_GSTRINGS, .string_set = ETH_SS_STATS};
        values->cmd = ETHTOOL_GSTATS;
        const bool is_read = ask(descriptor, interface, names) &&
                             ask(descriptor, interface, values) && names->len == values->n_stats;
        for (size_t i = 0; is_read && i < names->len; i++) {
            const char *name = (const char *)&names->data[i * ETH_GSTRING_LEN];
            gp_counters_add(counters, gp_text_of("%.*s", ETH_GSTRING_LEN, name).text,
                            values->data[i]);
        }
    }
    free(names);
    free(values);
}

void gp_ethtool_add_counters(const char *interface, gp_counters *counters)
{
    const int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return;
    struct ethtool_drvinfo driver = {.cmd = ETHTOOL_GDRVINFO};
    if (ask(descriptor, interface, &driver) && driver.n_stats)
        add_all(descriptor, interface, driver.n_stats, counters);
    close(descriptor);
}
