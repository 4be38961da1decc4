/* iblinkinfo within a paste, for the links that it says could be faster. */
#include "calibrate/import/paste/reading.h"
#include "calibrate/import/topology/format.h"

typedef struct iblinkinfo {
    char record[GP_RECORD_BYTES]; /* a link's line, with what a mailer wrapped off it */
    size_t line, links, slow_links;
} iblinkinfo;

static bool is_link(const char *text)
{
    return strstr(text, "] ==(") != NULL;
}

static bool opens(const char *text)
{
    return is_link(text) || (gp_scan(text, "Switch: 0x") && strrchr(text, ':')[1] == '\0') ||
           (gp_scan(text, "Switch 0x") && strchr(text, ':'));
}

static void end_link(iblinkinfo *state, gp_reading *reading)
{
    gp_seen_link link;
    const bool is_read = gp_iblinkinfo_link(state->record, &link);
    *state->record = '\0';
    state->links += is_read;
    if (!is_read || !link.could_be.width ||
        gp_link_data_bps(link.could_be) <= gp_link_data_bps(link.link))
        return;
    /* Each end lists the link, and like words are kept once. */
    const gp_seen_port *low = &link.ends[link.ends[1].lid < link.ends[0].lid];
    const gp_seen_port *high = &link.ends[low == link.ends];
    const gp_text actual = gp_link_text(link.link), capable = gp_link_text(link.could_be);
    state->slow_links++;
    gp_reading_add_finding(
        reading, state->line,
        (gp_finding){GP_SHOWS_FAULT, GP_FAULT_LINK_RATE, GP_SET_LINK, actual.text, capable.text,
                     gp_text_of("the link from LID %u port %u to LID %u port %u runs at %s, though "
                                "both ends can do %s",
                                low->lid, low->number, high->lid, high->number, actual.text,
                                capable.text)
                         .text,
                     "Reset the link with 'ibportstate LID PORT reset'. If it stays slow, re-seat "
                     "the cable, and try another cable and switch port.",
                     .source.device = link.ends[1].node.name});
}

static bool take(void *context, gp_reading *reading, const char *text)
{
    iblinkinfo *state = context;
    const size_t used = strlen(state->record);
    const char *close = strrchr(state->record, '"');
    const bool is_unfinished = used && !(close && strchr(close, ')'));
    if (is_unfinished && !opens(text) && strpbrk(text, "\")")) {
        snprintf(state->record + used, sizeof state->record - used, " %s", text);
        return true;
    }
    end_link(state, reading);
    if (is_link(text)) {
        snprintf(state->record, sizeof state->record, "%s", text);
        state->line = reading->line->number;
    }
    return opens(text) || (gp_scan(text, "CA: ") && strrchr(text, ':')[1] == '\0');
}

static void close_list(void *context, gp_reading *reading)
{
    iblinkinfo *state = context;
    end_link(state, reading);
    if (state->links && !state->slow_links)
        gp_reading_warn(reading, reading->start_line,
                        "iblinkinfo marks none of these %zu links as one that could be faster; a "
                        "fabric's topology goes to 'goodput fabric'",
                        state->links);
}

const gp_reader gp_iblinkinfo_reader = {sizeof(iblinkinfo), opens, take, close_list};
