/* A document as A4 pages. Gnuplot draws the text too, so that a PDF needs no other program. */
#include <math.h>

#include "plots/document/document.h"
#include "plots/document/sheet.h"

enum {
    LEFT = 66,
    WIDTH = GP_SHEET_WIDTH - 2 * LEFT,
    TOP = 70,
    BOTTOM = GP_SHEET_HEIGHT - 90,
    GAP = 16,
    PADDING = 18,
    BADGE_WIDTH = 124,
    LEAD_WIDTH = 84,
    TILES_ACROSS = 4,
};

static const gp_type TITLE = {28, "ink", GP_BOLD}, ANSWER = {23, "ink", GP_BOLD};
static const gp_type HEADING = {21, "ink", GP_BOLD}, VALUE = {23, "blue", GP_BOLD};
static const gp_type BODY = {15, "ink", GP_REGULAR}, STRONG = {15, "ink", GP_BOLD};
static const gp_type QUIET = {15, "grey", GP_REGULAR}, BADGE = {15, "blue", GP_BOLD};
static const gp_type SMALL = {13, "grey", GP_REGULAR}, CODE = {13, "ink", GP_FIXED};
static const gp_type CELL = {13, "ink", GP_REGULAR}, HEAD_CELL = {13, "ink", GP_BOLD};

/* Blocks that stand side by side, and so on one page. */
typedef struct strip {
    const gp_block *blocks;
    size_t count;
    const double *column_widths; /* of the table that it is a row of */
} strip;

/* Each of these sets a strip from `top`, and returns its height. */

static double set_pair(gp_sheet *sheet, const gp_block *block, gp_type first, gp_type second,
                       double padding, double top)
{
    const double left = LEFT + padding, width = WIDTH - 2 * padding;
    double height = padding;
    height += gp_sheet_text(sheet, first, gp_block_text(block, 0), left, top + height, width);
    height += gp_sheet_text(sheet, second, gp_block_text(block, 1), left, top + height, width);
    return height + padding;
}

static double set_panel(gp_sheet *sheet, const gp_block *block, gp_type first, double top)
{
    const double height = set_pair(sheet, block, first, BODY, PADDING, top);
    gp_sheet_fill(sheet, (gp_place){LEFT, top, WIDTH, height}, "wash");
    return height + GAP;
}

/* A short lead stands beside its text. Neighbours share one panel. */
static double set_caution(gp_sheet *sheet, const gp_block *block, double top)
{
    const double padding = PADDING / 2.0, left = LEFT + PADDING, width = WIDTH - 2 * PADDING;
    const bool is_beside = gp_type_width(STRONG, block->texts[0]) < LEAD_WIDTH;
    const double lead = gp_sheet_text(sheet, STRONG, block->texts[0], left, top + padding, width);
    const double indent = is_beside ? LEAD_WIDTH : 0, above = padding + (is_beside ? 0 : lead);
    const double height =
        above + padding +
        gp_sheet_text(sheet, BODY, block->texts[1], left + indent, top + above, width - indent);
    gp_sheet_fill(sheet, (gp_place){LEFT, top, WIDTH, height + 1}, "cream");
    return height;
}

/* Set smaller if it would not fit on one page. */
static double set_code(gp_sheet *sheet, const gp_block *block, double top)
{
    gp_type type = CODE;
    while (type.size > 1 && set_panel(&(gp_sheet){0}, block, type, 0) > 0.9 * (BOTTOM - TOP))
        type.size *= 0.9;
    return set_panel(sheet, block, type, top);
}

static double set_tiles(gp_sheet *sheet, strip tiles, double top)
{
    const gp_type types[] = {SMALL, VALUE, SMALL};
    const double pitch = (double)(WIDTH + GAP) / TILES_ACROSS;
    double tallest = 0;
    for (size_t i = 0; i < tiles.count; i++) {
        const double left = LEFT + (double)i * pitch;
        double height = 0;
        for (size_t text = 0; text < GP_COUNT(types); text++)
            height += gp_sheet_text(sheet, types[text], gp_block_text(&tiles.blocks[i], text),
                                    left + PADDING, top + height, pitch - GAP - PADDING);
        gp_sheet_fill(sheet, (gp_place){left, top, 2, height}, "pale");
        tallest = fmax(tallest, height);
    }
    return tallest + GAP;
}

static double set_item(gp_sheet *sheet, const gp_block *block, double top)
{
    const char *badge = gp_block_text(block, 0), *title = gp_block_text(block, 1);
    const double indent = fmax(0, (BADGE_WIDTH - gp_type_width(BADGE, badge)) / 2);
    gp_sheet_fill(sheet, (gp_place){LEFT, top - 2, BADGE_WIDTH, 26}, "wash");
    gp_sheet_text(sheet, BADGE, badge, LEFT + indent, top, WIDTH);

    const double left = LEFT + BADGE_WIDTH + PADDING, width = LEFT + WIDTH - left;
    const double after = gp_type_width(STRONG, title) + 8;
    const char *aside = gp_block_text(block, 2);
    double height = gp_sheet_text(sheet, STRONG, title, left, top, width);
    if (after + gp_type_width(QUIET, aside) <= width)
        gp_sheet_text(sheet, QUIET, aside, left + after, top, width);
    else
        height += gp_sheet_text(sheet, QUIET, aside, left, top + height, width);
    height += gp_sheet_text(sheet, BODY, gp_block_text(block, 3), left, top + height, width);
    height += gp_sheet_text(sheet, CODE, gp_block_text(block, 4), left, top + height, width);
    return height + GAP;
}

/* A figure that has the strip to itself has its caption beside it. */
static double set_figures(gp_sheet *sheet, strip figures, double top)
{
    const double right = LEFT + WIDTH - GP_FIGURE_WIDTH;
    double tallest = 0;
    for (size_t i = 0; i < figures.count; i++) {
        const gp_block *block = &figures.blocks[i];
        const double left = i ? right : LEFT;
        const double heading =
            gp_sheet_text(sheet, STRONG, block->texts[0], left, top, GP_FIGURE_WIDTH);
        gp_sheet_figure(sheet, &block->figure, left, top + heading);
        const double below = heading + (figures.count == 1 ? GAP : block->figure.height + GAP / 2);
        const double caption =
            gp_sheet_text(sheet, SMALL, block->texts[1], figures.count == 1 ? right : left,
                          top + below, GP_FIGURE_WIDTH);
        tallest = fmax(tallest, fmax(below + caption, heading + block->figure.height));
    }
    return tallest + 1.5 * GAP;
}

static double set_row(gp_sheet *sheet, strip row, double top)
{
    const bool is_head = row.blocks->kind == GP_BLOCK_HEAD_ROW;
    double left = LEFT, height = 0;
    for (size_t i = 0; i < row.blocks->text_count; i++) {
        height = fmax(height, gp_sheet_text(sheet, is_head ? HEAD_CELL : CELL, row.blocks->texts[i],
                                            left, top + 3, row.column_widths[i] - GAP));
        left += row.column_widths[i];
    }
    gp_sheet_fill(sheet, (gp_place){LEFT, top + height + 6, WIDTH, 1}, is_head ? "grey" : "pale");
    return height + 7;
}

static double set_strip(gp_sheet *sheet, strip each, double top)
{
    const gp_block *block = each.blocks;
    switch (block->kind) {
    case GP_BLOCK_TITLE:
        return set_pair(sheet, block, TITLE, QUIET, 0, top) + GAP;
    case GP_BLOCK_ANSWER:
        return set_panel(sheet, block, ANSWER, top);
    case GP_BLOCK_CAUTION:
        return set_caution(sheet, block, top);
    case GP_BLOCK_CODE:
        return set_code(sheet, block, top);
    case GP_BLOCK_TILE:
        return set_tiles(sheet, each, top);
    case GP_BLOCK_HEADING: {
        const double height = GAP + set_pair(sheet, block, HEADING, BODY, 0, top + GAP) + 4;
        gp_sheet_fill(sheet, (gp_place){LEFT, top + height, WIDTH, 1.5}, "pale");
        return height + GAP;
    }
    case GP_BLOCK_ITEM:
        return set_item(sheet, block, top);
    case GP_BLOCK_FIGURE:
        return set_figures(sheet, each, top);
    case GP_BLOCK_PARAGRAPH:
        return set_pair(sheet, block, BODY, BODY, 0, top) + GAP;
    default:
        return set_row(sheet, each, top);
    }
}

/* Columns are as wide as their text. If that is too much, the widest give way and wrap. */
static void fit_columns(const gp_block *rows, size_t count, double *widths)
{
    const size_t columns = rows->text_count;
    for (size_t column = 0; column < columns; column++) {
        widths[column] = 0;
        for (size_t i = 0; i < count; i++)
            widths[column] =
                fmax(widths[column],
                     GAP + gp_type_width(i ? CELL : HEAD_CELL, gp_block_text(&rows[i], column)));
    }
    double total = INFINITY;
    for (int widest = WIDTH; total > WIDTH; widest -= 4) {
        total = 0;
        for (size_t column = 0; column < columns; column++)
            total += widths[column] = fmin(widths[column], widest);
    }
    for (size_t column = 0; column < columns; column++)
        widths[column] += (WIDTH - total) / (double)columns;
}

static strip strip_at(const gp_document *document, size_t first, double *column_widths)
{
    const gp_block *block = &document->blocks[first];
    const size_t group = gp_document_group(document, first);
    if (block->kind == GP_BLOCK_HEAD_ROW)
        fit_columns(block, group, column_widths);
    const size_t most = block->kind == GP_BLOCK_TILE     ? TILES_ACROSS
                        : block->kind == GP_BLOCK_FIGURE ? 2
                                                         : 1;
    return (strip){block, group < most ? group : most, column_widths};
}

/* A heading, an introduction or the head of a table is never left at the foot of a page. */
static double room_needed(const gp_document *document, size_t first)
{
    double widths[GP_BLOCK_TEXTS] = {0}, height = 0;
    gp_sheet measuring = {0};
    for (size_t wanted = 1; wanted > 0 && first < document->count; wanted--) {
        const strip each = strip_at(document, first, widths);
        height += set_strip(&measuring, each, 0);
        first += each.count;
        const gp_block_kind kind = each.blocks->kind;
        wanted += kind == GP_BLOCK_HEADING || kind == GP_BLOCK_HEAD_ROW ||
                  (kind == GP_BLOCK_PARAGRAPH && first < document->count &&
                   document->blocks[first].kind != GP_BLOCK_HEADING);
    }
    return height;
}

/* A table's last row never starts a page. */
static double room_for_row(const gp_document *document, size_t index, strip row)
{
    gp_sheet measuring = {0};
    const double height = set_row(&measuring, row, 0);
    row.blocks++;
    return height + (gp_document_group(document, index) == 2 ? set_row(&measuring, row, 0) : 0);
}

static void close_page(gp_sheet *sheet)
{
    gp_sheet_text(sheet, SMALL, gp_text_of("Page %d", sheet->page).text, LEFT, BOTTOM + 2 * GAP,
                  WIDTH);
    gp_sheet_close_page(sheet);
}

static void set_pages(gp_sheet *sheet, const gp_document *document)
{
    double widths[GP_BLOCK_TEXTS] = {0}, top = TOP;
    strip head = {0};
    gp_sheet_open_page(sheet);
    for (size_t first = 0; first < document->count;) {
        const strip each = strip_at(document, first, widths);
        const bool is_row = each.blocks->kind == GP_BLOCK_ROW;
        const gp_block_kind before = first ? each.blocks[-1].kind : GP_BLOCK_TITLE;
        if (before != each.blocks->kind && (before == GP_BLOCK_ROW || before == GP_BLOCK_CAUTION))
            top += 1.5 * GAP;
        const double needed =
            is_row ? room_for_row(document, first, each) : room_needed(document, first);
        if (top > TOP && top + needed > BOTTOM) {
            close_page(sheet);
            gp_sheet_open_page(sheet);
            top = TOP + (is_row && head.blocks ? set_strip(sheet, head, TOP) : 0);
        }
        top += set_strip(sheet, each, top);
        if (each.blocks->kind == GP_BLOCK_HEAD_ROW)
            head = each;
        first += each.count;
    }
    close_page(sheet);
}

gp_status gp_document_write_pdf(const gp_document *document, const char *path,
                                const char *keep_folder, gp_error *error)
{
    if (document->has_failed)
        return GP_NO_MEMORY(error);
    gp_job job = {0};
    gp_job_add_style(&job);
    for (size_t i = 0; i < document->count; i++)
        if (document->blocks[i].kind == GP_BLOCK_FIGURE)
            gp_job_add_figure(&job, &document->blocks[i].figure, GP_PDF, false, false);

    gp_sheet sheet = {
        .canvas = {GP_PDF, GP_SHEET_WIDTH, GP_SHEET_HEIGHT, GP_SHEET_PIXELS_PER_INCH}};
    const gp_buffer *result = NULL;
    sheet.script = gp_job_add_canvas(&job, "pages", sheet.canvas, &result);
    set_pages(&sheet, document);
    gp_status status = gp_job_run(&job, path, keep_folder, error);
    if (status == GP_OK)
        status = gp_buffer_save(result, path, error);
    gp_job_free(&job);
    return status;
}
