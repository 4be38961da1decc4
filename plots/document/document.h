/* A document as a list of blocks, from which both the page and the PDF are written. */
#ifndef GP_PLOTS_DOCUMENT_DOCUMENT_H
#define GP_PLOTS_DOCUMENT_DOCUMENT_H

#include "model/base/strings.h"
#include "plots/gnuplot/figure.h"
#include "plots/gnuplot/gnuplot.h"

enum { GP_BLOCK_TEXTS = 5 };

/* Each with the texts that it takes. Neighbours of one kind are laid out together. */
typedef enum gp_block_kind {
    GP_BLOCK_TITLE,     /* title, set-up */
    GP_BLOCK_ANSWER,    /* the answer, the reason */
    GP_BLOCK_TILE,      /* label, value, note */
    GP_BLOCK_HEADING,   /* text */
    GP_BLOCK_PARAGRAPH, /* text */
    GP_BLOCK_CAUTION,   /* lead, text */
    GP_BLOCK_ITEM,      /* badge, title, aside, text, flags */
    GP_BLOCK_FIGURE,    /* heading, caption */
    GP_BLOCK_HEAD_ROW,  /* cells; it starts a table */
    GP_BLOCK_ROW,       /* cells */
    GP_BLOCK_CODE,      /* text */
    GP_BLOCK_KINDS,
} gp_block_kind;

typedef struct gp_block {
    gp_block_kind kind;
    const char *texts[GP_BLOCK_TEXTS]; /* anyone's; empty beyond the count */
    size_t text_count;
    gp_figure figure;
} gp_block;

/* Zero it to start. A failed allocation is remembered in the pool, and shows when it is written. */
typedef struct gp_document {
    gp_block *blocks;
    size_t count, capacity;
    gp_strings pool;
} gp_document;

/* The texts are copied. */
void gp_document_add(gp_document *document, gp_block_kind kind, const char *const *texts,
                     size_t count);
#define GP_DOCUMENT_ADD(document, kind, ...)                                                       \
    gp_document_add(document, kind, (const char *const[]){__VA_ARGS__},                            \
                    sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))

/* The buffer's text, for a block. If it ran out of memory, so has the document. */
const char *gp_document_text(gp_document *document, const gp_buffer *buffer);

/* The document takes the figure over. Its title becomes the heading. */
void gp_document_add_figure(gp_document *document, gp_figure figure, const char *heading,
                            const char *caption_format, ...) GP_PRINTF(4);
/* Drops the blocks after the first `count`. */
void gp_document_cut(gp_document *document, size_t count);
void gp_document_free(gp_document *document);

/* How many blocks, from `first`, are laid out together: a table's rows, or a row of tiles. */
size_t gp_document_group(const gp_document *document, size_t first);

/* Adds a script for each figure, and lists in `drawings` the SVG that each will draw. */
void gp_plot_job_add_figures_of(gp_plot_job *job, const gp_document *document,
                                const gp_buffer **drawings);

/* One file, with nothing beside it. Failure is as in plots/gnuplot/draw.h. */
gp_status gp_document_write_html(const gp_document *document, const char *path,
                                 const char *keep_folder, gp_error *error);
gp_status gp_document_write_pdf(const gp_document *document, const char *path,
                                const char *keep_folder, gp_error *error);

#endif
