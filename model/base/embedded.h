/* Data files compiled into the library, so that it needs no data folder at run time. */
#ifndef GP_MODEL_BASE_EMBEDDED_H
#define GP_MODEL_BASE_EMBEDDED_H

typedef struct gp_embedded_file {
    const char *path; /* as in the source tree: "data/catalogue/hosts.ini" */
    const char *text;
} gp_embedded_file;

/* Sorted by path; ends with a null path. */
extern const gp_embedded_file gp_embedded_files[];

/* The text of one file, or NULL. */
const char *gp_embedded_text(const char *path);

#endif
