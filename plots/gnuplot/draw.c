#include "plots/gnuplot/draw.h"

#include <assert.h>
#include <string.h>

#include "model/base/embedded.h"

static const char *const EXTENSIONS[] = {"svg", "png", "pdf", "txt"};

gp_status gp_format_of(const char *path, gp_format *format, gp_error *error)
{
    const char *dot = strrchr(path, '.');
    for (gp_format each = GP_SVG; dot && each < GP_TEXT; each++) {
        if (strcasecmp(dot + 1, EXTENSIONS[each]) == 0) {
            *format = each;
            return GP_OK;
        }
    }
    return GP_REFUSE(error, "cannot tell the format of '%s'; end it in .svg, .png or .pdf", path);
}

static const char *template_text(const char *name)
{
    const char *text = gp_embedded_text(gp_text_of("plots/templates/%s.gp", name).text);
    assert(text);
    return text;
}

#define TERMINAL_OPTIONS " noenhanced font \"sans-serif,13\" background \"white\""

/* The scales make text, lines and points the same size in every format. PNG is drawn at twice the
 * size, for dense screens and print, and PDF at 96 pixels to the inch. */
static const char *const TERMINALS[] = {
    [GP_SVG] = "svg size canvas_width, canvas_height" TERMINAL_OPTIONS,
    [GP_PNG] = "pngcairo size 2 * canvas_width, 2 * canvas_height" TERMINAL_OPTIONS
               " fontscale 1.5 linewidth 2 pointscale 2",
    [GP_PDF] = "pdfcairo size canvas_width / 96.0, canvas_height / 96.0" TERMINAL_OPTIONS
               " fontscale 0.562 linewidth 1.35 pointscale 0.75",
    [GP_TEXT] = "dumb size canvas_width, canvas_height noenhanced nofeed",
};

void gp_script_start(gp_buffer *script, const char *name, gp_format format)
{
    gp_buffer_printf(
        script,
        "# Written by goodput " GP_VERSION ". `gnuplot %s.gp` draws %s.%s beside it.\n"
        "folder = \".\"\n"
        "do for [i = 1:strlen(ARG0)] { if (ARG0[i:i] eq \"/\") { folder = ARG0[1:i] } }\n"
        "cd folder\n",
        name, name, EXTENSIONS[format]);
}

/* Adds NAME.gp, which opens its output unless another script has set `on_page`. */
static gp_buffer *add_script(gp_plot_job *job, const char *name, gp_file_role role,
                             gp_format format, int width, int height)
{
    if (job->count == 0)
        gp_buffer_put(gp_plot_job_add(job, "style", "gp", GP_FILE_INPUT), template_text("style"));
    gp_buffer *script = gp_plot_job_add(job, name, "gp", role);
    gp_script_start(script, name, format);
    gp_buffer_printf(script,
                     "canvas_width = %d; canvas_height = %d\n"
                     "if (!exists(\"on_page\")) {\n"
                     "    reset\n"
                     "    set encoding utf8\n"
                     "    set terminal %s\n"
                     "    set output \"%s.%s\"\n"
                     "    screen_x(pixels) = real(pixels) / canvas_width\n"
                     "    screen_y(pixels) = real(pixels) / canvas_height\n"
                     "}\n",
                     width, height, TERMINALS[format], name, EXTENSIONS[format]);
    return script;
}

static void add_figure_files(gp_plot_job *job, const gp_figure *figure, gp_file_role role,
                             gp_format format, bool is_titled)
{
    gp_buffer *script = add_script(job, figure->name, role, format, figure->width, figure->height);
    gp_buffer_join(gp_plot_job_add(job, figure->name, "dat", GP_FILE_INPUT), &figure->data);
    gp_buffer_printf(script, "load \"style.gp\"\ndata = \"%s.dat\"\n", figure->name);
    if (*figure->title.text) {
        gp_buffer_put(script, is_titled ? "set title " : "# set title ");
        gp_buffer_put_gnuplot(script, figure->title.text);
        gp_buffer_put(script, "\n");
    }
    gp_buffer_put(script, "\n");
    gp_buffer_join(script, &figure->script);
    gp_buffer_printf(script, "\n%s", template_text(figure->template_name));
}

const gp_buffer *gp_plot_job_add_figure(gp_plot_job *job, const gp_figure *figure, gp_format format,
                                        bool is_titled)
{
    add_figure_files(job, figure, GP_FILE_SCRIPT, format, is_titled);
    return gp_plot_job_add(job, figure->name, EXTENSIONS[format], GP_FILE_RESULT);
}

/* The figures side by side, with their tops level. */
static const gp_buffer *add_row(gp_plot_job *job, const gp_figure *figures, size_t count,
                                gp_format format)
{
    int width = 0, height = 0, left = 0;
    for (size_t i = 0; i < count; i++) {
        add_figure_files(job, &figures[i], GP_FILE_INPUT, format, true);
        width += figures[i].width;
        height = figures[i].height > height ? figures[i].height : height;
    }
    gp_buffer *script = add_script(job, "figures", GP_FILE_SCRIPT, format, width, height);
    gp_buffer_put(script, "on_page = 1\nset multiplot\n");
    for (size_t i = 0; i < count; left += figures[i++].width)
        gp_buffer_printf(
            script,
            "reset\n"
            "screen_x(pixels) = (%d.0 + pixels) / %d; screen_y(pixels) = (%d.0 + pixels) / %d\n"
            "set origin screen_x(0), screen_y(0)\n"
            "set size %.4f,%.4f\n"
            "load \"%s.gp\"\n",
            left, width, height - figures[i].height, height, (double)figures[i].width / width,
            (double)figures[i].height / height, figures[i].name);
    gp_buffer_put(script, "unset multiplot\n");
    return gp_plot_job_add(job, "figures", EXTENSIONS[format], GP_FILE_RESULT);
}

gp_status gp_draw_file(const gp_figure *figures, size_t count, const char *path,
                       const char *keep_folder, gp_error *error)
{
    gp_format format = GP_SVG;
    GP_TRY(gp_format_of(path, &format, error));
    gp_plot_job job = {0};
    const gp_buffer *result = count == 1 ? gp_plot_job_add_figure(&job, figures, format, true)
                                         : add_row(&job, figures, count, format);
    gp_status status = gp_plot_job_run(&job, path, keep_folder, error);
    if (status == GP_OK)
        status = gp_buffer_save(result, path, error);
    gp_plot_job_free(&job);
    return status;
}

/* Gnuplot pads every line with spaces, and the drawing with empty lines. */
static void put_trimmed(gp_buffer *text, const char *drawing)
{
    while (*(drawing += strspn(drawing, "\n"))) {
        const size_t whole = strcspn(drawing, "\n");
        size_t length = whole;
        while (length && drawing[length - 1] == ' ')
            length--;
        if (length)
            gp_buffer_printf(text, "%.*s\n", (int)length, drawing);
        drawing += whole;
    }
}

gp_status gp_draw_text(const gp_figure *figure, int columns, const char *keep_folder,
                       gp_buffer *text, gp_error *error)
{
    gp_figure in_characters = *figure;
    in_characters.width = columns;
    in_characters.height = figure->text_rows;
    gp_plot_job job = {0};
    const gp_buffer *result = gp_plot_job_add_figure(&job, &in_characters, GP_TEXT, true);
    const gp_status status = gp_plot_job_run(&job, NULL, keep_folder, error);
    put_trimmed(text, gp_buffer_text(result));
    gp_plot_job_free(&job);
    return status == GP_OK && text->has_failed ? GP_NO_MEMORY(error) : status;
}
