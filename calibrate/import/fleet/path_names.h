/* Finding the hosts that the name of a file, or of its folders, stands for. */
#ifndef GP_CALIBRATE_IMPORT_FLEET_PATH_NAMES_H
#define GP_CALIBRATE_IMPORT_FLEET_PATH_NAMES_H

#include <regex.h>

#include "calibrate/import/text/scan.h"
#include "model/base/lookup.h"
#include "model/base/strings.h"

enum { GP_MAX_PATTERN_FIELDS = 8 };

typedef struct gp_path_naming {
    bool is_off, has_pattern;
    regex_t pattern;
    char fields[GP_MAX_PATTERN_FIELDS + 1]; /* the first letter of each of its groups */
    gp_lookup known_forms, forms, words;
    size_t path_count;
    size_t shared_bytes; /* of the folder that all are in */
    /* The path that most of those with one name are like, and where its name stands; or NULL. */
    const char *usual;
    size_t usual_start, usual_end;
} gp_path_naming;

/* What the path does not give is empty. */
typedef struct gp_path_names {
    gp_word hosts[GP_ENDS], device;
    gp_word rivals[GP_ENDS]; /* two words that could each be the host, so that neither is taken */
    bool is_sure;  /* a pattern or a known name vouches for it, or it varies among the files */
    bool is_usual; /* hosts are often called so */
} gp_path_names;

/* `pattern` is that of gp_fleet_options. Free `naming` whatever the result. */
gp_status gp_path_naming_start(gp_path_naming *naming, const char *pattern, gp_error *error);

/* From now on, words that differ from this host's name only in their numbers are hosts. */
gp_status gp_path_naming_know(gp_path_naming *naming, const char *host, gp_error *error);
bool gp_path_naming_knows(const gp_path_naming *naming, const char *word);

/* Sees which words vary among the files. */
gp_status gp_path_naming_learn(gp_path_naming *naming, const gp_strings *files, gp_error *error);

/* `is_learnt` if it is one of those files, and not one that a text names. */
gp_path_names gp_path_names_of(const gp_path_naming *naming, const char *path, bool is_learnt);

void gp_path_naming_free(gp_path_naming *naming);

#endif
