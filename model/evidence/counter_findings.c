#include "model/evidence/counter_findings.h"

#include <inttypes.h>
#include <string.h>

/* The least counts that mean anything. Their values are those of infiniband-diags' example
 * error_thresholds, which has 10 for link errors, 100 for discards and 1000 for PortXmitWait. That
 * a fault needs the larger of the first two, whatever the counter, is guessed: a sound link may
 * corrupt one bit in 10^12, which is six a minute at 100 Gb/s. */
enum { NOTABLE_COUNT = 10, FAULTY_COUNT = 100, NOTABLE_WAITS = 1000 };
enum { MOST_NAMED = 3 };

#define KIND(name) (1U << GP_COUNTS_##name)
#define TRANSPORT (KIND(NAKS) | KIND(TIMEOUTS) | KIND(RETRIES) | KIND(REPEATS) | KIND(FAILURES))
#define LOSSES (TRANSPORT | KIND(DISCARDS) | KIND(LINK_ERRORS))
#define WAITS (KIND(PAUSES) | KIND(CONGESTION))

/* The counters that rose most, or that read most. */
typedef struct leaders {
    bool by_rise;
    size_t count;
    const gp_counted *items[MOST_NAMED + 1];
    unsigned kinds; /* of all that reach the least count */
} leaders;

static uint64_t amount(const gp_counted *counted, bool by_rise)
{
    return by_rise ? counted->rise : counted->undated;
}

static leaders leaders_of(const gp_counted_port *port, unsigned kinds, bool by_rise, uint64_t least)
{
    leaders found = {.by_rise = by_rise};
    for (size_t row = 0; row < GP_COUNTERS; row++) {
        const gp_counted *counted = &port->rows[row];
        const unsigned kind = 1U << gp_counter_table[row].kind;
        if (!(kinds & kind) || amount(counted, by_rise) < least)
            continue;
        found.kinds |= kind;
        size_t place = found.count;
        for (; place && amount(found.items[place - 1], by_rise) < amount(counted, by_rise); place--)
            found.items[place] = found.items[place - 1];
        found.items[place] = counted;
        found.count += found.count < MOST_NAMED;
    }
    return found;
}

gp_text gp_port_words(const char *host, const char *device)
{
    return gp_text_of("%s%s%s", host, *host && *device ? " " : "",
                      *host || *device ? device : "the port");
}

static void report(const gp_counted_port *port, const leaders *named, const char *what,
                   gp_finding finding, gp_findings *findings, gp_warnings *warnings)
{
    gp_strings pool = {0};
    const char *list = "";
    for (size_t i = 0; i < named->count; i++)
        list = gp_join(&pool, list, i + 1 < named->count ? ", " : " and ",
                       gp_string(&pool, "%s %s %" PRIu64, named->items[i]->name,
                                 named->by_rise ? "rose by" : "reads",
                                 amount(named->items[i], named->by_rise)));
    finding.text = gp_string(&pool, "%s %s%s: %s", gp_port_words(port->host, port->device).text,
                             what, named->by_rise ? "" : ", perhaps long ago", list);
    finding.source =
        (gp_source){port->host, port->device, named->items[0]->file, .line = named->items[0]->line};
    gp_findings_add(findings, warnings, finding);
    findings->texts.has_failed |= gp_strings_end(&pool, NULL) != GP_OK;
}

static const char *loss_words(unsigned kinds)
{
    return kinds & KIND(LINK_ERRORS) ? "counted errors on its link"
           : kinds & KIND(DISCARDS)  ? "discarded packets"
                                     : "counted packets that were lost or sent again";
}

static const char *loss_cure(const leaders *named)
{
    if (!named->by_rise)
        return "Read the counters before and after a run, and give both readings.";
    if (named->kinds & KIND(LINK_ERRORS))
        return GP_BAD_LINK_CURE;
    if (!(named->kinds & KIND(DISCARDS)))
        return "";
    return "On RoCE, turn on PFC for the traffic's priority at the adapters and at every switch, "
           "and give it headroom for the cable's length. On InfiniBand, look for a link that is "
           "down or stalled beyond this port.";
}

static bool find_loss(const gp_counted_port *port, gp_findings *findings, gp_warnings *warnings)
{
    /* What follows a message that found no receive request comes out of order, and comes again. */
    const bool lacked_receives = leaders_of(port, KIND(NO_RECEIVE), true, NOTABLE_COUNT).count;
    const unsigned kinds = lacked_receives ? LOSSES & ~KIND(REPEATS) : LOSSES;
    const bool is_shown = leaders_of(port, kinds, true, FAULTY_COUNT).count;
    leaders named = leaders_of(port, kinds, true, NOTABLE_COUNT);
    if (!named.count)
        named = leaders_of(port, kinds, false, FAULTY_COUNT);
    if (named.count)
        report(port, &named, loss_words(named.kinds),
               (gp_finding){is_shown ? GP_SHOWS_FAULT : GP_SUGGESTS_FAULT, GP_FAULT_LOSS,
                            .cure = loss_cure(&named)},
               findings, warnings);
    return (named.count && named.by_rise) || named.kinds & TRANSPORT;
}

/* Any busy fabric holds its senders back, so this is never more than a hint. */
static void find_waits(const gp_counted_port *port, gp_findings *findings)
{
    const leaders named = leaders_of(port, WAITS, true, NOTABLE_WAITS);
    if (!named.count)
        return;
    const bool lacks_credits = named.items[0] == &port->rows[gp_counter_find("port_xmit_wait")];
    report(
        port, &named, lacks_credits ? "waited to send" : "met congestion",
        (gp_finding){GP_SUGGESTS_FAULT, .kind = lacks_credits ? GP_FAULT_CREDITS : GP_FAULT_FABRIC},
        findings, NULL);
}

bool gp_counts_find_faults(const gp_counted_port *port, gp_findings *findings,
                           gp_warnings *warnings)
{
    const bool may_resend = find_loss(port, findings, warnings);
    find_waits(port, findings);
    return may_resend;
}

void gp_counts_rule_out_loss(const gp_counted_port *port, gp_findings *findings)
{
    if (leaders_of(port, TRANSPORT, true, 1).count || leaders_of(port, TRANSPORT, false, 1).count)
        return;
    for (size_t row = 0; row < GP_COUNTERS; row++) {
        const gp_counted *counted = &port->rows[row];
        if (!counted->name || !((KIND(NAKS) | KIND(RETRIES)) & 1U << gp_counter_table[row].kind))
            continue;
        const gp_text text = gp_text_of("%s sent nothing again: its retransmission counters %s",
                                        gp_port_words(port->host, port->device).text,
                                        counted->has_rise ? "did not rise" : "read 0");
        gp_findings_add(
            findings, NULL,
            (gp_finding){GP_RULES_OUT_FAULT, GP_FAULT_LOSS, .text = text.text,
                         .source = {port->host, port->device, counted->file, counted->line}});
        return;
    }
}
