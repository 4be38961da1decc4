#include "calibrate/import/counters/link_health.h"

#include <stdlib.h>
#include <string.h>

#include "model/evidence/counter_findings.h"

/* specified: the most that InfiniBand and IEEE 802.3 allow, after correction */
static const double MOST_BIT_ERROR_RATE = 1e-12;

static void report(gp_reading *reading, const char *host, const char *device, gp_finding finding)
{
    const gp_text text =
        gp_text_of("mlxlink reports on %s: %s", gp_port_words(host, device).text, finding.text);
    finding.text = text.text;
    finding.source =
        (gp_source){host, device, gp_lines_name(reading->lines), .line = reading->line->number};
    gp_findings_add(&reading->import->findings, &reading->import->warnings, finding);
}

static void take_advice(gp_reading *reading, const char *host, const char *device,
                        const char *advice)
{
    const int length = (int)strlen(advice);
    const gp_text text = gp_text_of("%.*s", length - (advice[length - 1] == '.'), advice);
    gp_finding finding = {GP_SUGGESTS_FAULT, GP_FAULT_LINK_RATE, .text = text.text};
    if (strcasestr(advice, "signal integrity"))
        finding = (gp_finding){GP_SHOWS_FAULT, GP_FAULT_LOSS, .text = text.text,
                               .cure = GP_BAD_LINK_CURE};
    else if (!strcasestr(advice, "speed"))
        finding.type = GP_NOT_UNDERSTOOD;
    report(reading, host, device, finding);
}

bool gp_link_health_take(gp_link_health *link, gp_reading *reading, const char *host,
                         const char *device, const char *text)
{
    const char *rest;
    if ((rest = gp_scan(text, "State : ")))
        *link = (gp_link_health){.is_down = !gp_scan(rest, "Active")};
    link->has_symbol_counts |= gp_scan(text, "Symbol Errors : ") || gp_scan(text, "Symbol BER : ");
    if ((rest = gp_scan(text, "Recommendation : ")) && text[strlen("Recommendation")] == ' ') {
        if (!link->is_down && *rest && !gp_scan(rest, "No issue") && !gp_scan(rest, "N/A"))
            take_advice(reading, host, device, rest);
        return true;
    }
    const char *effective = gp_scan(text, "Effective Physical BER : ");
    if (!(rest = effective ? effective : gp_scan(text, "Symbol BER : ")))
        return false;
    const double rate = strtod(rest, NULL);
    reading->found_some = true;
    /* It is an average since the counters were cleared, so the errors may be old. */
    if (rate > MOST_BIT_ERROR_RATE && !link->is_down && !(effective && link->has_symbol_counts))
        report(reading, host, device,
               (gp_finding){GP_SUGGESTS_FAULT, GP_FAULT_LOSS,
                            .text = gp_text_of("its bit error rate after correction is %g, "
                                               "where a sound link has at most %g",
                                               rate, MOST_BIT_ERROR_RATE)
                                        .text,
                            .cure = GP_BAD_LINK_CURE});
    return true;
}
