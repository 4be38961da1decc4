#include "model/evidence/findings.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/array.h"

/* Repeats come from one card's functions and ports, and so stand close together. */
enum { RECENT_FINDINGS = 64 };

const char *gp_fault_kind_name(gp_fault_kind kind)
{
    static const char *const NAMES[GP_FAULT_KINDS] = {"link-rate",
                                                      "pcie-width",
                                                      "pcie-generation",
                                                      "pcie-payload",
                                                      "mtu",
                                                      "credits",
                                                      "window",
                                                      "rate-limit",
                                                      "shared-slot",
                                                      "one-port",
                                                      "numa",
                                                      "gpu-path",
                                                      "acs",
                                                      "relaxed-ordering",
                                                      "loss",
                                                      "software",
                                                      "short-run",
                                                      "fabric"};
    return NAMES[kind];
}

const char *gp_finding_type_name(gp_finding_type type)
{
    static const char *const NAMES[] = {"shows", "suggests", "rules-out", "failed-run",
                                        "not-understood"};
    return NAMES[type];
}

static const char *kept(gp_findings *findings, const char *text)
{
    return text && *text ? gp_string(&findings->texts, "%s", text) : "";
}

static gp_source kept_source(gp_findings *findings, gp_source source)
{
    return (gp_source){kept(findings, source.host), kept(findings, source.device),
                       kept(findings, source.file), source.line, source.is_repeated};
}

/* Like words about a run or unread text may be of different lines. */
static bool is_repeat(const gp_findings *findings, const gp_finding *finding)
{
    for (size_t i = findings->count; i-- > 0 && findings->count - i <= RECENT_FINDINGS;) {
        const gp_finding *known = &findings->items[i];
        if (known->type == finding->type && finding->type < GP_FAILED_RUN &&
            known->kind == finding->kind && strcmp(known->text, finding->text) == 0 &&
            (!findings->parts_hosts || strcmp(known->source.host, finding->source.host) == 0))
            return true;
    }
    return false;
}

void gp_findings_add(gp_findings *findings, gp_warnings *warnings, gp_finding finding)
{
    if (is_repeat(findings, &finding))
        return;
    if (finding.type == GP_SHOWS_FAULT)
        gp_warn(warnings, "%s", finding.text);
    if (findings->count == GP_MAX_FINDINGS)
        return;
    if (GP_ARRAY_GROW(findings->items, findings->count, findings->capacity, NULL) != GP_OK) {
        findings->texts.has_failed = true;
        return;
    }
    finding.actual = kept(findings, finding.actual);
    finding.capable = kept(findings, finding.capable);
    finding.text = kept(findings, finding.text);
    finding.cure = kept(findings, finding.cure);
    finding.source =
        kept_source(findings, finding.source.file ? finding.source : findings->checked);
    findings->items[findings->count++] = finding;
}

void gp_findings_state(gp_findings *findings, gp_setting setting, gp_source source)
{
    findings->stated[setting] = kept_source(findings, source);
}

size_t gp_findings_count(const gp_findings *findings, gp_finding_type type)
{
    size_t count = 0;
    GP_EACH_FINDING (finding, findings)
        count += finding->type == type;
    return count;
}

gp_status gp_findings_end(gp_findings *findings, gp_error *error)
{
    free(findings->items);
    const gp_status status = gp_strings_end(&findings->texts, error);
    *findings = (gp_findings){0};
    return status;
}
