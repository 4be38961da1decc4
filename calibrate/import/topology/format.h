/* What the reader of one tool's layout provides, and the helpers that all of them use. */
#ifndef GP_CALIBRATE_IMPORT_TOPOLOGY_FORMAT_H
#define GP_CALIBRATE_IMPORT_TOPOLOGY_FORMAT_H

#include "calibrate/import/topology/survey.h"

enum { GP_RECORD_BYTES = 1024 };

/* A record is a line, or several if a mailer wrapped it. */
typedef struct gp_record {
    char text[GP_RECORD_BYTES];
    bool is_final;      /* no more of it will come */
    bool is_taken;      /* set by the format once it has read it */
    gp_seen_node above; /* the format's own: the node whose ports are being listed */
    gp_survey *survey;
} gp_record;

typedef struct gp_cluster_format {
    const char *tool;
    /* Whether a line starts a record. `open` is the record so far, or empty. */
    bool (*starts)(const char *line, const char *open);
    /* Takes the record if it is whole. Leaving it is no error, since more may follow. */
    gp_status (*read)(gp_record *record, gp_error *error);
} gp_cluster_format;

extern const gp_cluster_format gp_ibnetdiscover_format, gp_ibnetdiscover_ports_format,
    gp_iblinkinfo_format, gp_lst_format;

/* Reads one active link of iblinkinfo's by itself, with no heading. False if the text is none. */
bool gp_iblinkinfo_link(const char *text, gp_seen_link *link);

/* Copies the text from `start` up to `end` as a node's name. */
void gp_seen_name(gp_seen_node *node, const char *start, const char *end);

/* `speed` is a name ("QDR") or a lane's Gb/s ("25.78125"), with anything after it. Where it is
 * empty or "???", the link lacks a speed. */
gp_status gp_seen_rate(gp_seen_link *link, unsigned width, const char *speed, gp_error *error);

#endif
