#include "calibrate/import/counters/pairs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/names.h"
#include "model/evidence/counters.h"

#define BETWEEN_PAIRS " \"{}[],|<>="

enum { MAX_DIGITS = 20, MAX_NAME_WORDS = 5 };

static const char *read_value(const char *text, gp_counter_pair *pair)
{
    char *end;
    pair->has_value = true;
    pair->value = strtoull(text, &end, gp_scan(text, "0x") ? 16 : 10);
    if (end - text > MAX_DIGITS || !strchr(" \"}],|", *end) ||
        (*end == ',' && isdigit((unsigned char)end[1])))
        return NULL;
    const char *rounded = gp_scan(end, " (%w)", NULL); /* ibqueryerrors' "(121.570M)" */
    return rounded ? rounded : end;
}

/* Only a name that a colon ends may have spaces. */
static const char *name_end(const char *text)
{
    const char *first = text + gp_name_length(text, "_.-/"), *end = first;
    for (int words = 1; words < MAX_NAME_WORDS && *end == ' ' && isalpha((unsigned char)end[1]);
         words++)
        end += 1 + gp_name_length(end + 1, "_-");
    return end[strspn(end, " \"")] == ':' ? end : first;
}

const char *gp_counter_pair_read(const char *text, gp_counter_pair *pair)
{
    text += strspn(text, BETWEEN_PAIRS);
    pair->path = text;
    *pair->name.text = '\0';
    pair->has_value = false;
    if (!isdigit((unsigned char)*text)) {
        const char *end = name_end(text), *slash = memrchr(text, '/', (size_t)(end - text));
        const char *name = slash ? slash + 1 : text;
        if (!isalpha((unsigned char)*name))
            return NULL;
        text = end + strspn(end, " \":.=<");
        if (*text && (!isdigit((unsigned char)*text) || text == end))
            return NULL;
        pair->name = gp_word_of(name, (size_t)(end - name));
    }
    text = *text ? read_value(text, pair) : text;
    return text ? text + strspn(text, BETWEEN_PAIRS) : NULL;
}

size_t gp_counter_row_named(const char *name)
{
    /* perfquery's, of today and of early releases, and mlxlink's. Its other names differ
     * from those of sysfs only in their case and underscores. */
    static const char *const ALIASES[][2] = {
        {"SymbolErrorCounter", "symbol_error"},
        {"LinkErrorRecoveryCounter", "link_error_recovery"},
        {"LinkDownedCounter", "link_downed"},
        {"SymbolErrors", "symbol_error"},
        {"LinkRecovers", "link_error_recovery"},
        {"RcvErrors", "port_rcv_errors"},
        {"RcvRemotePhysErrors", "port_rcv_remote_physical_errors"},
        {"XmtDiscards", "port_xmit_discards"},
        {"LinkIntegrityErrors", "local_link_integrity_errors"},
        {"ExcBufOverrunErrors", "excessive_buffer_overrun_errors"},
        {"XmtWait", "port_xmit_wait"},
        {"Link Down Counter", "link_downed"},
        {"Effective Physical Errors", "rx_pcs_symbol_err_phy"},
    };
    for (size_t i = 0; i < GP_COUNT(ALIASES); i++)
        if (gp_same_name(name, ALIASES[i][0]))
            return gp_counter_find(ALIASES[i][1]);
    return gp_counter_find(name);
}
