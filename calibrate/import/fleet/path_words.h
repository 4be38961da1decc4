/* The words of a path that could be hosts' names: those that are no date, round, device or tool. */
#ifndef GP_CALIBRATE_IMPORT_FLEET_PATH_WORDS_H
#define GP_CALIBRATE_IMPORT_FLEET_PATH_WORDS_H

#include "calibrate/import/text/scan.h"
#include "model/base/lookup.h"

enum { GP_MAX_PATH_WORDS = 12 };

typedef struct gp_path_word {
    gp_word name;
    bool is_known;   /* it has the form of a known host's name */
    bool follows_to; /* as in "a-to-b" and "a+b" */
    bool is_client;  /* "from" or "client" stands before it */
} gp_path_word;

typedef struct gp_path_words {
    gp_path_word items[GP_MAX_PATH_WORDS]; /* each once */
    size_t count;
    gp_word device; /* or empty */
} gp_path_words;

/* `known_forms` holds names, compared by gp_compare_name_forms. */
gp_path_words gp_path_words_of(const char *path, const gp_lookup *known_forms);

/* Whether hosts are often called so. */
bool gp_is_usual_host_name(const char *word);

/* Whether a word is one of `stems`, which spaces part, with a number or nothing after it. */
bool gp_has_stem(const char *word, const char *stems);

#endif
