/* A document as one page of HTML, with its style and figures inside it, and no script. */
#include <string.h>

#include "model/base/embedded.h"
#include "plots/document/document.h"

enum { BRIEF_BYTES = 24 }; /* a cell no longer than this stays on one line, if there is room */
enum { NARROW_BYTES = 40, MOST_NARROW_COLUMNS = 4 }; /* what fits side by side on a phone */

/* In `each`, $1 to $5 stand for the block's texts, $* for all as cells, and $F for its figure. */
typedef struct markup {
    const char *before, *each, *after;
} markup;

static const markup MARKUP[GP_BLOCK_KINDS] = {
    [GP_BLOCK_TITLE] = {"", "<header><h1>$1</h1><p>$2</p></header>", ""},
    [GP_BLOCK_ANSWER] = {"", "<div class=\"answer\"><strong>$1</strong><p>$2</p></div>", ""},
    [GP_BLOCK_TILE] = {"<dl class=\"tiles\">",
                       "<div><dt>$1</dt><dd><strong>$2</strong>$3</dd></div>", "</dl>"},
    [GP_BLOCK_HEADING] = {"", "<h2>$1</h2>", ""},
    [GP_BLOCK_PARAGRAPH] = {"", "<p>$1</p>", ""},
    [GP_BLOCK_CAUTION] = {"<aside>", "<p><strong>$1</strong> $2</p>", "</aside>"},
    [GP_BLOCK_ITEM] = {"<ul class=\"items\">",
                       "<li><span class=\"badge\">$1</span><div><strong>$2</strong> "
                       "<small>$3</small><p>$4</p><code>$5</code></div></li>",
                       "</ul>"},
    [GP_BLOCK_FIGURE] = {"<div class=\"figures\">",
                         "<figure><h3>$1</h3>$F<figcaption>$2</figcaption></figure>", "</div>"},
    [GP_BLOCK_HEAD_ROW] = {"<div class=\"table\"><table>", "<tr>$*</tr>", "</table></div>"},
    [GP_BLOCK_ROW] = {"", "<tr>$*</tr>", ""},
    [GP_BLOCK_CODE] = {"", "<pre>$1</pre>", ""},
};

/* A bit for each column of a table that takes a line of its own on a phone. */
static unsigned wide_columns(const gp_block *rows, size_t count)
{
    unsigned wide = 0;
    for (const gp_block *row = rows; row < rows + count; row++)
        for (size_t i = 0; i < row->text_count; i++)
            wide |= (unsigned)(strlen(row->texts[i]) > NARROW_BYTES) << i;
    return !wide && rows->text_count > MOST_NARROW_COLUMNS ? 1 : wide;
}

static void put_cells(gp_buffer *page, const gp_block *block, unsigned wide)
{
    static const char *const CLASSES[] = {"", " class=\"brief\"", " class=\"wide\"",
                                          " class=\"brief wide\""};
    const char *tag = block->kind == GP_BLOCK_HEAD_ROW ? "th" : "td";
    for (size_t i = 0; i < block->text_count; i++) {
        const bool is_brief = strlen(block->texts[i]) <= BRIEF_BYTES;
        gp_buffer_printf(page, "<%s%s>", tag, CLASSES[is_brief + 2 * (wide >> i & 1)]);
        gp_buffer_put_html(page, block->texts[i]);
        gp_buffer_printf(page, "</%s>", tag);
    }
}

/* Gnuplot gives every figure the same identifiers, so each gets its figure's name before it. Its
 * <title> elements, which would show as tooltips saying "gnuplot_plot_1", are left out. */
static void put_drawing(gp_buffer *page, const gp_block *block, const char *svg)
{
    static const char *const NAMING[] = {" id=\"", " id='", "href='#", "url(#"};
    gp_buffer_printf(page, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"",
                     block->figure.width, block->figure.height);
    gp_buffer_put_html(page, block->texts[0]);
    gp_buffer_put(page, "\">");
    const char *root = strstr(svg, "<svg");
    bool in_tag = false;
    for (const char *at = root ? root + strcspn(root, ">") + 1 : ""; *at; at++) {
        const char *end = strncmp(at, "<title>", 7) == 0 ? strstr(at, "</title>") : NULL;
        if (end) {
            at = end + strlen("</title>") - 1;
            continue;
        }
        in_tag = *at == '<' || (in_tag && *at != '>');
        for (size_t i = 0; in_tag && i < GP_COUNT(NAMING); i++) {
            if (strncmp(at, NAMING[i], strlen(NAMING[i])) == 0) {
                gp_buffer_printf(page, "%s%s-", NAMING[i], block->figure.name);
                at += strlen(NAMING[i]);
            }
        }
        gp_buffer_add(page, at, 1);
    }
}

static void put_block(gp_buffer *page, const gp_block *block, const gp_buffer *drawing,
                      unsigned wide)
{
    for (const char *at = MARKUP[block->kind].each; *at; at++) {
        if (*at != '$')
            gp_buffer_add(page, at, 1);
        else if (*++at == '*')
            put_cells(page, block, wide);
        else if (*at == 'F')
            put_drawing(page, block, gp_buffer_text(drawing));
        else
            gp_buffer_put_html(page, block->texts[*at - '1']);
    }
    gp_buffer_put(page, "\n");
}

static void put_body(gp_buffer *page, const gp_document *document, const gp_buffer *const *drawings)
{
    for (size_t first = 0, count; first < document->count; first += count) {
        count = gp_document_group(document, first);
        const gp_block *blocks = &document->blocks[first];
        const unsigned wide = blocks->kind == GP_BLOCK_HEAD_ROW ? wide_columns(blocks, count) : 0;
        gp_buffer_put(page, MARKUP[blocks->kind].before);
        for (size_t i = 0; i < count; i++)
            put_block(page, &blocks[i], blocks->kind == GP_BLOCK_FIGURE ? *drawings++ : NULL, wide);
        gp_buffer_put(page, MARKUP[blocks->kind].after);
    }
}

/* Copies the template up to `mark`, and returns what follows it. */
static const char *put_until(gp_buffer *page, const char *template, const char *mark)
{
    const char *found = strstr(template, mark);
    gp_buffer_add(page, template, (size_t)(found - template));
    return found + strlen(mark);
}

gp_status gp_document_write_html(const gp_document *document, const char *path,
                                 const char *keep_folder, gp_error *error)
{
    if (document->pool.has_failed)
        return GP_NO_MEMORY(error);
    gp_plot_job job = {0};
    const gp_buffer *drawings[GP_PLOT_JOB_FILES] = {0};
    gp_plot_job_add_figures_of(&job, document, drawings);

    gp_buffer page = {0};
    gp_status status = gp_plot_job_run(&job, path, keep_folder, error);
    if (status == GP_OK) {
        const char *rest = gp_embedded_text("plots/templates/page.html");
        rest = put_until(&page, rest, "{{title}}");
        gp_buffer_put_html(&page, document->blocks->texts[0]);
        rest = put_until(&page, rest, "{{body}}");
        put_body(&page, document, drawings);
        gp_buffer_put(&page, rest);
        status = gp_buffer_save(&page, path, error);
    }
    gp_buffer_free(&page);
    gp_plot_job_free(&job);
    return status;
}
