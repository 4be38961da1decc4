#include "plots/document/document.h"

#include <stdlib.h>

#include "model/base/array.h"
#include "plots/gnuplot/draw.h"

void gp_document_add(gp_document *document, gp_block_kind kind, const char *const *texts,
                     size_t count)
{
    if (GP_ARRAY_GROW(document->blocks, document->count, document->capacity, NULL) != GP_OK) {
        document->pool.has_failed = true;
        return;
    }
    gp_block *block = &document->blocks[document->count++];
    *block = (gp_block){.kind = kind, .text_count = count};
    for (size_t i = 0; i < GP_BLOCK_TEXTS; i++)
        block->texts[i] = i < count ? gp_string(&document->pool, "%s", texts[i]) : "";
}

const char *gp_document_text(gp_document *document, const gp_buffer *buffer)
{
    document->pool.has_failed |= buffer->has_failed;
    return gp_buffer_text(buffer);
}

void gp_document_add_figure(gp_document *document, gp_figure figure, const char *heading,
                            const char *caption_format, ...)
{
    gp_buffer caption = {0};
    va_list arguments;
    va_start(arguments, caption_format);
    gp_buffer_vprintf(&caption, caption_format, arguments);
    va_end(arguments);
    GP_DOCUMENT_ADD(document, GP_BLOCK_FIGURE, heading, gp_document_text(document, &caption));
    gp_buffer_free(&caption);
    figure.title = gp_text_of("%s", heading);
    if (document->pool.has_failed)
        gp_figure_free(&figure);
    else
        document->blocks[document->count - 1].figure = figure;
}

void gp_document_cut(gp_document *document, size_t count)
{
    while (document->count > count)
        gp_figure_free(&document->blocks[--document->count].figure);
}

void gp_document_free(gp_document *document)
{
    gp_document_cut(document, 0);
    gp_strings_end(&document->pool, NULL);
    free(document->blocks);
    *document = (gp_document){0};
}

size_t gp_document_group(const gp_document *document, size_t first)
{
    const gp_block_kind kind = document->blocks[first].kind;
    const gp_block_kind follower = kind == GP_BLOCK_HEAD_ROW ? GP_BLOCK_ROW : kind;
    size_t end = first + 1;
    while (end < document->count && document->blocks[end].kind == follower)
        end++;
    return end - first;
}

void gp_plot_job_add_figures_of(gp_plot_job *job, const gp_document *document,
                                const gp_buffer **drawings)
{
    for (size_t i = 0; i < document->count; i++)
        if (document->blocks[i].kind == GP_BLOCK_FIGURE)
            *drawings++ = gp_plot_job_add_figure(job, &document->blocks[i].figure, GP_SVG, false);
}
