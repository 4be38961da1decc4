#include "calibrate/import/devices/notes.h"

#include <ctype.h>
#include <stdlib.h>

#include "model/base/array.h"

/* A whole fabric's path records repeat a few values. */
enum { RECENT_NOTES = 16, WORD_BITS = 64, MOST_NOTES = 1 << 20 };

gp_status gp_notes_add(gp_notes *notes, const gp_note *note, gp_error *error)
{
    for (size_t i = notes->count; i-- > 0 && notes->count - i <= RECENT_NOTES;) {
        const gp_note *known = &notes->items[i];
        if (known->setting == note->setting && known->number == note->number &&
            known->end == note->end && strcmp(known->name.text, note->name.text) == 0 &&
            strcmp(known->host.text, note->host.text) == 0)
            return GP_OK;
    }
    if (notes->count == MOST_NOTES)
        return GP_REFUSE(error, "more than %d facts of hosts; split the file", MOST_NOTES);
    GP_TRY(GP_ARRAY_GROW(notes->items, notes->count, notes->capacity, error));
    notes->items[notes->count++] = *note;
    return GP_OK;
}

gp_cpus gp_cpus_of(const char *list, char separator)
{
    gp_cpus cpus = {0};
    for (char *end; isdigit((unsigned char)*list); list = end + (*end == separator)) {
        unsigned long cpu = strtoul(list, &end, 10);
        const unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : cpu;
        for (; cpu <= last && cpu / WORD_BITS < GP_CPU_WORDS; cpu++)
            cpus.bits[cpu / WORD_BITS] |= (uint64_t)1 << cpu % WORD_BITS;
    }
    return cpus;
}
