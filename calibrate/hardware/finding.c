#include "calibrate/hardware/finding.h"

#include <stdio.h>

gp_finding gp_finding_of(gp_setting setting, gp_text actual, gp_text capable, gp_text text)
{
    gp_finding finding = {.setting = setting, .text = text};
    snprintf(finding.actual, sizeof finding.actual, "%.*s", GP_NAME_BYTES - 1, actual.text);
    snprintf(finding.capable, sizeof finding.capable, "%.*s", GP_NAME_BYTES - 1, capable.text);
    return finding;
}
