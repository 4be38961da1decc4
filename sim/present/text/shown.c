#include "sim/present/text/shown.h"

static const struct {
    const char *words, *cure;
} WORDS[] = {
    [GP_SHOWN_BY_BINDING] = {"its binding to cores and memory",
                             "Read N from /sys/class/infiniband/DEV/device/numa_node, and run "
                             "under 'numactl --cpunodebind=N --membind=N'."},
    [GP_SHOWN_BY_PROGRAM] = {"the program's folder",
                             "Compare the libraries that 'ldd' lists for the two programs, and "
                             "their default settings."},
    [GP_SHOWN_BY_ENVIRONMENT] = {"NCCL's environment", "Use the faster run's variables."},
    [GP_SHOWN_SOCKETS] =
        {"NCCL used TCP sockets. With RDMA",
         "Run 'ibv_devinfo' inside the job, and check NCCL_IB_HCA and NCCL_IB_DISABLE."},
    [GP_SHOWN_STAGING] = {"GPUDirect is not in use. With it",
                          "Load nvidia-peermem on every node, and check NCCL_NET_GDR_LEVEL."},
    [GP_SHOWN_ACS] = {"ACS sends the GPU's traffic through the root complex. Without that",
                      "Turn ACS off in the BIOS. A virtual machine needs it, so enable ATS on the "
                      "adapters there."},
    [GP_SHOWN_FAR_GPU] = {"the GPU shares no PCIe switch with the adapter. Without that path",
                          "Use a GPU and an adapter that 'nvidia-smi topo -m' shows at PIX or PXB, "
                          "or at least in one socket."},
    [GP_SHOWN_SHARED_SLOT] = {"the ports are on one card, whose slot is full. With a card for each",
                              "Use one port of each of several cards."},
};

static bool is_difference(const gp_shown_cause *cause)
{
    return cause->by <= GP_SHOWN_BY_ENVIRONMENT;
}

static const char *label_or_none(const gp_run_verdict *run, const char *name)
{
    return *gp_run_label(run->source, name) ? gp_run_label(run->source, name) : "none";
}

const char *gp_shown_value(gp_strings *pool, const gp_run_verdict *run, const gp_shown_cause *cause)
{
    gp_setting setting;
    return gp_setting_find(cause->name, &setting, NULL) == GP_OK
               ? gp_string(pool, "%s", gp_settings_text(&run->given, setting).text)
               : label_or_none(run, cause->name);
}

const char *gp_shown_words(gp_strings *pool, const gp_run_verdict *run, const gp_shown_cause *cause)
{
    const gp_text without = gp_figure_as_printed(run, cause->without);
    if (!is_difference(cause))
        return gp_string(pool, "The input shows that %s, about %s is expected.",
                         WORDS[cause->by].words, without.text);
    return gp_string(pool,
                     "The same run at %s gave %s, and of what was read this one differs only in %s "
                     "(%s against %s).",
                     gp_run_name(pool, run->differs_from), without.text, WORDS[cause->by].words,
                     label_or_none(run, cause->name),
                     label_or_none(run->differs_from, cause->name));
}

const char *gp_shown_cure(const gp_shown_cause *cause)
{
    return WORDS[cause->by].cure;
}

const char *gp_cleared_words(gp_strings *pool, const gp_run_verdict *run)
{
    const gp_run_verdict *fast = run->cleared_by;
    if (!fast || (run->verdict <= GP_FAULTY && run->shown_count == 0))
        return "";
    return gp_string(
        pool,
        "The run at %s gave %s between the same hosts. Unless something was changed in "
        "between, that rules out the link's rate, the slots%s and the link's credits.",
        gp_run_name(pool, fast), gp_figure_as_printed(fast, fast->measured).text,
        gp_is_cleared(run, GP_FAULT_MTU) ? ", the MTU" : "");
}
