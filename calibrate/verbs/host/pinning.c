#include "calibrate/verbs/host/pinning.h"

#include <errno.h>
#include <string.h>

#include "calibrate/verbs/host/sysfs.h"

int gp_choose_cpu(const cpu_set_t *allowed, const cpu_set_t *local, int end)
{
    cpu_set_t usable;
    CPU_AND(&usable, allowed, local);
    if (!CPU_COUNT(&usable))
        usable = *allowed;
    /* From the top, since core 0 takes the most interrupts. */
    int to_skip = end == GP_NEAR && CPU_COUNT(&usable) > 1;
    for (size_t cpu = CPU_SETSIZE; cpu-- > 0;)
        if (CPU_ISSET(cpu, &usable) && to_skip-- == 0)
            return (int)cpu;
    return 0;
}

gp_status gp_pin(const char *device, int cpu, int end, gp_pinning *pinning, gp_warnings *warnings,
                 gp_error *error)
{
    if (sched_getaffinity(0, sizeof pinning->before, &pinning->before) != 0)
        return GP_FAIL(error, "cannot read which cores may be used: %s", strerror(errno));
    gp_pci_function function;
    cpu_set_t local, one;
    const bool knows_local =
        gp_pci_find("/sys", device, &function) && gp_pci_local_cpus(&function, &local);
    pinning->cpu =
        cpu >= 0 ? cpu
                 : gp_choose_cpu(&pinning->before, knows_local ? &local : &pinning->before, end);
    CPU_ZERO(&one);
    CPU_SET((size_t)pinning->cpu, &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0)
        return GP_REFUSE(error,
                         "cannot run on core %d: there is none such, or this process may "
                         "not use it",
                         pinning->cpu);
    if (knows_local && !CPU_ISSET((size_t)pinning->cpu, &local))
        gp_warn(warnings, "core %d is not on the NUMA node of %s, so results will be slower",
                pinning->cpu, device);
    return GP_OK;
}

void gp_unpin(const gp_pinning *pinning)
{
    sched_setaffinity(0, sizeof pinning->before, &pinning->before);
}
