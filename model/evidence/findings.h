/* What the inputs say of faults with no figure: each observation, with the line that it is from. */
#ifndef GP_MODEL_EVIDENCE_FINDINGS_H
#define GP_MODEL_EVIDENCE_FINDINGS_H

#include "model/base/strings.h"
#include "model/settings/settings.h"

typedef enum gp_fault_kind {
    GP_FAULT_LINK_RATE,
    GP_FAULT_PCIE_WIDTH,
    GP_FAULT_PCIE_GENERATION,
    GP_FAULT_PCIE_PAYLOAD,
    GP_FAULT_MTU,
    GP_FAULT_CREDITS,
    GP_FAULT_WINDOW,
    GP_FAULT_RATE_LIMIT,
    GP_FAULT_SHARED_SLOT,
    GP_FAULT_ONE_PORT,
    GP_FAULT_NUMA,
    GP_FAULT_GPU_PATH,
    GP_FAULT_ACS,
    GP_FAULT_RELAXED_ORDERING,
    GP_FAULT_LOSS,
    GP_FAULT_SOFTWARE,
    GP_FAULT_SHORT_RUN,
    GP_FAULT_FABRIC,
    GP_FAULT_KINDS,
} gp_fault_kind;

/* "pcie-width", "one-port". */
const char *gp_fault_kind_name(gp_fault_kind kind);

/* The first three are of a kind of fault. */
typedef enum gp_finding_type {
    GP_SHOWS_FAULT,    /* as a PCIe link that trained down does; it fails --check */
    GP_SUGGESTS_FAULT, /* as an error counter does that may have risen long ago */
    GP_RULES_OUT_FAULT,
    GP_FAILED_RUN,
    GP_NOT_UNDERSTOOD, /* text that looks like a tool's output, and that no reader took */
} gp_finding_type;

/* "shows", "not-understood". */
const char *gp_finding_type_name(gp_finding_type type);

/* What a line of the input is about, and where it stands. Any part may be empty or 0. */
typedef struct gp_source {
    const char *host, *device, *file;
    size_t line;
    bool is_repeated; /* the device is listed at another time too, and differs there */
} gp_source;

typedef struct gp_finding {
    gp_finding_type type;
    gp_fault_kind kind;
    gp_setting setting;  /* only if there is an `actual` value */
    const char *actual;  /* "gen2x4" */
    const char *capable; /* what it could be, "gen2x8" */
    const char *text;    /* a clause: "the PCIe link of 3b:00 is downgraded: …" */
    const char *cure;    /* sentences, cheapest step first; empty for that of its kind */
    gp_source source;
} gp_finding;

enum { GP_MAX_FINDINGS = 100000 };

/* Zero it to start. No string that it gives out is NULL. */
typedef struct gp_findings {
    gp_finding *items;
    size_t count, capacity;
    bool parts_hosts;  /* like words about two hosts are two findings; each then names its host */
    gp_source checked; /* what the caller is checking, for findings that name no source */
    gp_source
        stated[GP_SETTING_COUNT]; /* where an inventory gave each; `file` is NULL if none did */
    gp_strings texts;
} gp_findings;

/* Keeps a copy, unless it repeats a recent one, and warns of a fault that is shown. A failed
 * allocation is remembered in `texts`. */
void gp_findings_add(gp_findings *findings, gp_warnings *warnings, gp_finding finding);

/* Notes where a setting was read. */
void gp_findings_state(gp_findings *findings, gp_setting setting, gp_source source);

size_t gp_findings_count(const gp_findings *findings, gp_finding_type type);

#define GP_EACH_FINDING(finding, findings)                                                         \
    for (const gp_finding *(finding) = (findings)->items;                                          \
         (finding) && (finding) != (findings)->items + (findings)->count; (finding)++)

/* Frees them, and fails if any could not be kept. */
gp_status gp_findings_end(gp_findings *findings, gp_error *error);

#endif
