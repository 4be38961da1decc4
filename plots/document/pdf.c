/* A document as a PDF. Gnuplot draws its figures, and goodput-pdf (typesetter/) sets its pages. */
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "model/text/shell_word.h"
#include "plots/document/document.h"
#include "plots/gnuplot/draw.h"

/* It lies beside this program in a build folder, and in libexec once installed. */
static gp_status find_typesetter(char *path, size_t size, gp_error *error)
{
    static const char *const PLACES[] = {"goodput-pdf", "../libexec/goodput/goodput-pdf"};
    char self[PATH_MAX];
    const char *folder = realpath("/proc/self/exe", self) ? dirname(self) : NULL;
    for (size_t i = 0; folder && i < GP_COUNT(PLACES); i++) {
        snprintf(path, size, "%s/%s", folder, PLACES[i]);
        if (access(path, X_OK) == 0)
            return GP_OK;
    }
    return GP_FAIL(error, "a PDF report needs goodput-pdf, which is neither beside this program "
                          "nor in ../libexec/goodput. Install the package goodput-pdf, build with "
                          "`make deps && make PDF=1`, or write the report as .html");
}

/* A line for each block, parted by tabs: its kind, its figure's name and height, and its texts. */
static void put_blocks(gp_buffer *table, const gp_document *document)
{
    for (size_t i = 0; i < document->count; i++) {
        const gp_block *block = &document->blocks[i];
        gp_buffer_printf(table, "%d\t%s\t%d", block->kind,
                         block->figure.name ? block->figure.name : "", block->figure.height);
        for (size_t text = 0; text < block->text_count; text++) {
            gp_buffer_put(table, "\t");
            gp_buffer_put_plain(table, block->texts[text]);
        }
        gp_buffer_put(table, "\n");
    }
}

/* We never run this script. It is for whoever edits a figure that --keep left. */
static void put_redrawing(gp_buffer *script, const gp_document *document, const char *typesetter)
{
    gp_script_start(script, "pages", GP_PDF);
    for (size_t i = 0; i < document->count; i++)
        if (document->blocks[i].kind == GP_BLOCK_FIGURE)
            gp_buffer_printf(script, "load \"%s.gp\"\n", document->blocks[i].figure.name);
    gp_buffer_put(script, "unset output\ntypesetter = ");
    gp_buffer_put_gnuplot(script, gp_shell_word(typesetter).text);
    gp_buffer_put(script, "\nsystem typesetter . \" pages.tsv pages.pdf\"\n"
                          "exit status GPVAL_SYSTEM_ERRNO != 0\n");
}

gp_status gp_document_write_pdf(const gp_document *document, const char *path,
                                const char *keep_folder, gp_error *error)
{
    if (document->pool.has_failed)
        return GP_NO_MEMORY(error);
    char typesetter[PATH_MAX], blocks[] = "pages.tsv", pages[] = "pages.pdf";
    GP_TRY(find_typesetter(typesetter, sizeof typesetter, error));
    gp_plot_job job = {.last_command = {typesetter, blocks, pages}};
    const gp_buffer *drawings[GP_PLOT_JOB_FILES];
    gp_plot_job_add_figures_of(&job, document, drawings);
    put_blocks(gp_plot_job_add(&job, "pages", "tsv", GP_FILE_INPUT), document);
    put_redrawing(gp_plot_job_add(&job, "pages", "gp", GP_FILE_INPUT), document, typesetter);
    const gp_buffer *result = gp_plot_job_add(&job, "pages", "pdf", GP_FILE_LAST_RESULT);
    gp_status status = gp_plot_job_run(&job, path, keep_folder, error);
    if (status == GP_OK)
        status = gp_buffer_save(result, path, error);
    gp_plot_job_free(&job);
    return status;
}
