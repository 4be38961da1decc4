/* goodput-pdf: lays out the blocks that plots/document/pdf.c lists, and writes them as a PDF. */
#include <math.h>
#include <stdlib.h>

#include "plots/document/document.h"
#include "plots/document/typesetter/pages.h"

enum { WIDTH = GP_TEXT_WIDTH, GAP = 16, PADDING = 18, BADGE_WIDTH = 124, LEAD_WIDTH = 104 };
enum { TILES_ACROSS = 4, FIGURES_ACROSS = 2, UNBROKEN_ROWS = 8 };
enum {
    TALLEST_FIGURE = GP_TEXT_HEIGHT - 340
}; /* a taller one shrinks, to share a page with its words */

/* The colours are those of plots/templates/style.gp. */
#define INK "#1F2933"
#define GREY "#66717E"
#define BLUE "#0072B2"
#define PALE "#E4E8EC"
#define PALE_BLUE "#EEF5FA"
#define CREAM "#FDF5E3"

#define STYLE(font, colour) "<span font='" font "' color='" colour "'>%s</span>"
#define BODY STYLE("Sans 15", INK)
#define STRONG STYLE("Sans Bold 15", INK)
#define QUIET STYLE("Sans 15", GREY)
#define SMALL STYLE("Sans 13", GREY)
#define CODE STYLE("Monospace 13", INK)

static double width_of(PangoLayout *text)
{
    int width;
    pango_layout_get_pixel_size(text, &width, NULL);
    return width;
}

/* Each set_ function sets its blocks from `top`, and returns where the next may start. */

static double set_panel(gp_pages *pages, PangoLayout *text, double top)
{
    const double bottom =
        gp_pages_text(pages, text, PADDING, top + PADDING, WIDTH - 2 * PADDING) + PADDING;
    gp_pages_fill(pages, (RsvgRectangle){0, top, WIDTH, bottom - top}, PALE_BLUE);
    return bottom + GAP;
}

static double set_heading(gp_pages *pages, const char *heading, double top)
{
    PangoLayout *text = gp_pages_layout(pages, STYLE("Sans Bold 21", INK), heading);
    const double bottom = gp_pages_text(pages, text, 0, top + GAP, WIDTH) + 4;
    gp_pages_fill(pages, (RsvgRectangle){0, bottom, WIDTH, 1.5}, PALE);
    return bottom + GAP;
}

/* They share one panel. A short lead stands beside its text, and a long one above it. */
static double set_cautions(gp_pages *pages, const gp_block *blocks, size_t count, double top)
{
    const double width = WIDTH - 2 * PADDING;
    double bottom = top;
    for (const gp_block *block = blocks; block < blocks + count; block++) {
        if (block > blocks)
            gp_pages_allow_break(pages, (gp_page_break){.top = bottom});
        PangoLayout *lead = gp_pages_layout(pages, STRONG, block->texts[0]);
        const double indent = width_of(lead) < LEAD_WIDTH - GAP / 2.0 ? LEAD_WIDTH : 0;
        const double start = bottom + PADDING / 2.0;
        const double below = gp_pages_text(pages, lead, PADDING, start, width);
        bottom = gp_pages_text(pages, gp_pages_layout(pages, BODY, block->texts[1]),
                               PADDING + indent, indent ? start : below, width - indent) +
                 PADDING / 2.0;
    }
    gp_pages_fill(pages, (RsvgRectangle){0, top, WIDTH, bottom - top}, CREAM);
    return bottom + 1.5 * GAP;
}

static double set_tiles(gp_pages *pages, const gp_block *tiles, size_t count, double top)
{
    const double pitch = (double)(WIDTH + GAP) / TILES_ACROSS;
    double lowest = top;
    for (size_t i = 0; i < count; i++) {
        PangoLayout *text =
            gp_pages_layout(pages, SMALL "\n" STYLE("Sans Bold 23", BLUE) "\n" SMALL,
                            tiles[i].texts[0], tiles[i].texts[1], tiles[i].texts[2]);
        const double left = (double)i * pitch;
        const double bottom =
            gp_pages_text(pages, text, left + PADDING, top, pitch - GAP - PADDING);
        gp_pages_fill(pages, (RsvgRectangle){left, top, 2, bottom - top}, PALE);
        lowest = fmax(lowest, bottom);
    }
    return lowest + GAP;
}

static double set_item(gp_pages *pages, const gp_block *item, double top)
{
    PangoLayout *badge = gp_pages_layout(pages, STYLE("Sans Bold 15", BLUE), item->texts[0]);
    gp_pages_fill(pages, (RsvgRectangle){0, top, BADGE_WIDTH, 26}, PALE_BLUE);
    gp_pages_text(pages, badge, fmax(0, (BADGE_WIDTH - width_of(badge)) / 2), top + 2, WIDTH);
    PangoLayout *text =
        gp_pages_layout(pages, STRONG "  " QUIET "\n" BODY "\n" CODE, item->texts[1],
                        item->texts[2], item->texts[3], item->texts[4]);
    const double left = BADGE_WIDTH + PADDING;
    return gp_pages_text(pages, text, left, top + 2, WIDTH - left) + GAP;
}

/* A figure that has the row to itself has its caption beside it. */
static double set_figures(gp_pages *pages, const gp_block *blocks, size_t count, double top)
{
    const double width = GP_FIGURE_WIDTH, right = WIDTH - width;
    double lowest = top;
    for (size_t i = 0; i < count; i++) {
        PangoLayout *heading = gp_pages_layout(pages, STRONG, blocks[i].texts[0]);
        PangoLayout *caption = gp_pages_layout(pages, SMALL, blocks[i].texts[1]);
        const double left = i ? right : 0, height = MIN(blocks[i].figure.height, TALLEST_FIGURE);
        const double start = gp_pages_text(pages, heading, left, top, width);
        gp_pages_figure(pages, (RsvgRectangle){left, start, width, height},
                        g_strconcat(blocks[i].figure.name, ".svg", NULL));
        const double end = count == 1
                               ? gp_pages_text(pages, caption, right, start + GAP, width)
                               : gp_pages_text(pages, caption, left, start + height + 8, width);
        lowest = fmax(lowest, fmax(end, start + height));
    }
    return lowest + 1.5 * GAP;
}

static PangoLayout *cell_of(gp_pages *pages, const gp_block *row, size_t column)
{
    return gp_pages_layout(
        pages, row->kind == GP_BLOCK_HEAD_ROW ? STYLE("Sans Bold 13", INK) : STYLE("Sans 13", INK),
        row->texts[column]);
}

/* Columns are as wide as their text. If that is too much, the widest give way and wrap. */
static void fit_columns(gp_pages *pages, const gp_block *rows, size_t count, double *widths)
{
    const size_t columns = rows->text_count;
    for (size_t column = 0; column < columns; column++)
        for (size_t i = 0; i < count; i++)
            widths[column] = fmax(widths[column], GAP + width_of(cell_of(pages, &rows[i], column)));
    double total = INFINITY;
    for (int widest = WIDTH; total > WIDTH; widest -= 4) {
        total = 0;
        for (size_t column = 0; column < columns; column++)
            total += widths[column] = fmin(widths[column], widest);
    }
    for (size_t column = 0; column < columns; column++)
        widths[column] += (WIDTH - total) / (double)columns;
}

/* A short table stays whole. Of a longer one, neither the first row nor the last starts a page. */
static double set_table(gp_pages *pages, const gp_block *rows, size_t count, double top)
{
    double widths[GP_BLOCK_TEXTS] = {0};
    fit_columns(pages, rows, count, widths);
    gp_page_break next = {.top = top, .head_top = top};
    for (size_t i = 0; i < count; i++) {
        if (count > UNBROKEN_ROWS && i > 1 && i + 1 < count)
            gp_pages_allow_break(pages, next);
        double left = 0, bottom = next.top;
        for (size_t column = 0; column < rows->text_count; left += widths[column++])
            bottom = fmax(bottom, gp_pages_text(pages, cell_of(pages, &rows[i], column), left,
                                                next.top + 3, widths[column] - GAP));
        gp_pages_fill(pages, (RsvgRectangle){0, bottom + 3, WIDTH, 1}, i ? PALE : GREY);
        next.top = bottom + 4;
        if (i == 0)
            next.head_height = next.top - top;
    }
    return next.top + 1.5 * GAP;
}

static double set_blocks(gp_pages *pages, const gp_block *blocks, size_t count, double top)
{
    const char *first = blocks->texts[0], *second = blocks->texts[1];
    switch (blocks->kind) {
    case GP_BLOCK_TITLE: {
        PangoLayout *text =
            gp_pages_layout(pages, STYLE("Sans Bold 28", INK) "\n" QUIET, first, second);
        return gp_pages_text(pages, text, 0, top, WIDTH) + GAP;
    }
    case GP_BLOCK_ANSWER:
        return set_panel(
            pages, gp_pages_layout(pages, STYLE("Sans Bold 23", INK) "\n" BODY, first, second),
            top);
    case GP_BLOCK_CODE:
        return set_panel(pages, gp_pages_layout(pages, CODE, first), top);
    case GP_BLOCK_PARAGRAPH:
        return gp_pages_text(pages, gp_pages_layout(pages, BODY, first), 0, top, WIDTH) + GAP;
    case GP_BLOCK_HEADING:
        return set_heading(pages, first, top);
    case GP_BLOCK_CAUTION:
        return set_cautions(pages, blocks, count, top);
    case GP_BLOCK_TILE:
        return set_tiles(pages, blocks, count, top);
    case GP_BLOCK_ITEM:
        return set_item(pages, blocks, top);
    case GP_BLOCK_FIGURE:
        return set_figures(pages, blocks, count, top);
    default:
        return set_table(pages, blocks, count, top);
    }
}

/* Whatever introduces a block stays on its page, and so does the command under a table. */
static bool may_part(gp_block_kind before, gp_block_kind next)
{
    if (before == GP_BLOCK_HEADING || before == GP_BLOCK_PARAGRAPH)
        return before == GP_BLOCK_PARAGRAPH && next == GP_BLOCK_HEADING;
    if (next == GP_BLOCK_HEAD_ROW)
        return before != GP_BLOCK_ITEM && before != GP_BLOCK_CODE;
    return next != GP_BLOCK_TILE && (next != GP_BLOCK_CODE || before != GP_BLOCK_HEAD_ROW);
}

static void set_document(gp_pages *pages, const gp_document *document)
{
    static const size_t MOST_TOGETHER[GP_BLOCK_KINDS] = {[GP_BLOCK_TILE] = TILES_ACROSS,
                                                         [GP_BLOCK_FIGURE] = FIGURES_ACROSS,
                                                         [GP_BLOCK_CAUTION] = SIZE_MAX,
                                                         [GP_BLOCK_HEAD_ROW] = SIZE_MAX};
    double top = 0;
    gp_block_kind before = GP_BLOCK_TITLE;
    for (size_t first = 0, count; first < document->count; first += count) {
        const gp_block *blocks = &document->blocks[first];
        count = MAX(1, MIN(gp_document_group(document, first), MOST_TOGETHER[blocks->kind]));
        if (may_part(before, blocks->kind))
            gp_pages_allow_break(pages, (gp_page_break){.top = top});
        top = set_blocks(pages, blocks, count, top);
        before = blocks->kind;
    }
    gp_pages_allow_break(pages, (gp_page_break){.top = top});
}

static gp_status read_document(const char *path, gp_document *document, gp_error *error)
{
    char *text;
    GError *cause = NULL;
    if (!g_file_get_contents(path, &text, NULL, &cause))
        return GP_FAIL(error, "%s", cause->message);
    char **lines = g_strsplit(g_utf8_make_valid(text, -1), "\n", 0);
    for (size_t i = 0; lines[i] && (*lines[i] || lines[i + 1]); i++) {
        char **fields = g_strsplit(lines[i], "\t", 3 + GP_BLOCK_TEXTS);
        guint64 kind, height;
        if (g_strv_length(fields) < 4 ||
            !g_ascii_string_to_unsigned(fields[0], 10, 0, GP_BLOCK_KINDS - 1, &kind, NULL) ||
            !g_ascii_string_to_unsigned(fields[2], 10, 0, G_MAXUINT16, &height, NULL))
            return GP_REFUSE(error, "%s:%zu: this line is not as goodput wrote it", path, i + 1);
        gp_document_add(document, (gp_block_kind)kind, (const char *const *)fields + 3,
                        g_strv_length(fields) - 3);
        if (document->pool.has_failed)
            return GP_NO_MEMORY(error);
        document->blocks[i].figure = (gp_figure){.name = fields[1], .height = (int)height};
    }
    return GP_OK;
}

int main(int argc, char **argv)
{
    gp_error error;
    gp_document document = {0};
    gp_status status = argc == 3 ? read_document(argv[1], &document, &error)
                                 : GP_REFUSE(&error, "usage: goodput-pdf pages.tsv pages.pdf");
    if (status == GP_OK) {
        gp_pages pages = gp_pages_open(argv[2]);
        set_document(&pages, &document);
        status = gp_pages_write(&pages, &error);
    }
    if (status != GP_OK)
        fprintf(stderr, "%s\n", error.message);
    _Exit((int)status); /* Pango's threads may still be using what exit handlers would free */
}
