/* Facts of a host or of the path, which belong to no listed device. */
#ifndef GP_CALIBRATE_IMPORT_DEVICES_NOTES_H
#define GP_CALIBRATE_IMPORT_DEVICES_NOTES_H

#include "calibrate/import/devices/listing.h"

enum { GP_CPU_WORDS = 16 };

typedef struct gp_cpus {
    uint64_t bits[GP_CPU_WORDS];
} gp_cpus;

/* `number` is the setting's value, but for two. Of rate-limit it is a path record's code, and of
 * numa-node it is any node of the host, whose `cpus` these are. */
typedef struct gp_note {
    gp_setting setting;
    double number;
    gp_word name; /* the value, where that is a name; or else the network interface, if any */
    gp_cpus cpus;
    gp_word host;
    int end;
    gp_place place;
} gp_note;

/* Zero it to start, and free its items. */
typedef struct gp_notes {
    gp_note *items;
    size_t count, capacity;
} gp_notes;

#define GP_EACH_NOTE(note, notes)                                                                  \
    for (const gp_note *(note) = (notes)->items;                                                   \
         (note) && (note) != (notes)->items + (notes)->count; (note)++)

gp_status gp_notes_add(gp_notes *notes, const gp_note *note, gp_error *error);

/* Reads "0-3,8", or with `separator` a space "0 1 2", as far as the list goes. */
gp_cpus gp_cpus_of(const char *list, char separator);

static inline gp_source gp_note_source(const gp_note *note)
{
    return (gp_source){note->host.text, note->setting == GP_SET_HOST ? "" : note->name.text,
                       note->place.file, .line = note->place.line};
}

#endif
