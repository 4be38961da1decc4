#include "plots/gnuplot/draw.h"

#include <assert.h>
#include <string.h>

#include "model/base/embedded.h"

enum { PIXELS_PER_INCH = 96, POINTS_PER_INCH = 72 };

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
    return GP_REFUSE(error, "cannot tell the format of '%.200s'; end it in .svg, .png or .pdf",
                     path);
}

static const char *template_text(const char *name)
{
    const char *text = gp_embedded_text(gp_text_of("plots/templates/%s.gp", name).text);
    assert(text);
    return text;
}

/* The scales make text, lines and points the same size in every format. PNG is drawn at twice the
 * size, for dense screens and print. */
static gp_text terminal_of(gp_canvas canvas)
{
    const char *shared = "noenhanced font \"sans-serif,13\" background \"white\"";
    const double points = POINTS_PER_INCH / canvas.pixels_per_inch; /* in a pixel */
    switch (canvas.format) {
    case GP_SVG:
        return gp_text_of("svg size canvas_width, canvas_height %s", shared);
    case GP_PNG:
        return gp_text_of("pngcairo size 2 * canvas_width, 2 * canvas_height %s fontscale 1.5 "
                          "linewidth 2 pointscale 2",
                          shared);
    case GP_PDF:
        return gp_text_of(
            "pdfcairo size canvas_width / %.3f, canvas_height / %.3f %s fontscale %.3f "
            "linewidth %.3f pointscale %.3f",
            canvas.pixels_per_inch, canvas.pixels_per_inch, shared, 0.75 * points, 1.8 * points,
            points);
    default:
        return gp_text_of("dumb size canvas_width, canvas_height noenhanced nofeed");
    }
}

static void open_script(gp_buffer *script, const char *name, gp_canvas canvas)
{
    const char *extension = EXTENSIONS[canvas.format];
    gp_buffer_printf(script,
                     "# Written by goodput " GP_VERSION ". `gnuplot %s.gp` draws %s.%s beside it.\n"
                     "canvas_width = %d; canvas_height = %d\n"
                     "if (!exists(\"on_page\")) {\n"
                     "    folder = \".\"\n"
                     "    do for [i = 1:strlen(ARG0)] { if (ARG0[i:i] eq \"/\") { folder = "
                     "ARG0[1:i] } }\n"
                     "    cd folder\n"
                     "    reset\n"
                     "    set encoding utf8\n"
                     "    set terminal %s\n"
                     "    set output \"%s.%s\"\n"
                     "    screen_x(pixels) = real(pixels) / canvas_width\n"
                     "    screen_y(pixels) = real(pixels) / canvas_height\n"
                     "}\n",
                     name, name, extension, canvas.width, canvas.height, terminal_of(canvas).text,
                     name, extension);
}

void gp_job_add_style(gp_job *job)
{
    gp_buffer_put(gp_job_add(job, "style", "gp", GP_FILE_INPUT), template_text("style"));
}

const gp_buffer *gp_job_add_figure(gp_job *job, const gp_figure *figure, gp_format format,
                                   bool is_titled, bool runs_alone)
{
    gp_buffer_join(gp_job_add(job, figure->name, "dat", GP_FILE_INPUT), &figure->data);
    gp_buffer *script =
        gp_job_add(job, figure->name, "gp", runs_alone ? GP_FILE_SCRIPT : GP_FILE_INPUT);
    open_script(script, figure->name,
                (gp_canvas){format, figure->width, figure->height, PIXELS_PER_INCH});
    gp_buffer_printf(script, "load \"style.gp\"\ndata = \"%s.dat\"\n", figure->name);
    if (*figure->title.text) {
        gp_buffer_put(script, is_titled ? "set title " : "# set title ");
        gp_buffer_put_gnuplot(script, figure->title.text);
        gp_buffer_put(script, "\n");
    }
    gp_buffer_put(script, "\n");
    gp_buffer_join(script, &figure->script);
    gp_buffer_printf(script, "\n%s", template_text(figure->template_name));
    return runs_alone ? gp_job_add(job, figure->name, EXTENSIONS[format], GP_FILE_RESULT) : NULL;
}

gp_buffer *gp_job_add_canvas(gp_job *job, const char *name, gp_canvas canvas,
                             const gp_buffer **result)
{
    gp_buffer *script = gp_job_add(job, name, "gp", GP_FILE_SCRIPT);
    open_script(script, name, canvas);
    gp_buffer_put(script, "on_page = 1\n");
    *result = gp_job_add(job, name, EXTENSIONS[canvas.format], GP_FILE_RESULT);
    return script;
}

void gp_canvas_place(gp_buffer *script, gp_canvas canvas, const gp_figure *figure, gp_place place)
{
    gp_buffer_printf(
        script,
        "reset\n"
        "screen_x(pixels) = (%.1f + pixels) / %d; screen_y(pixels) = (%.1f + pixels) / %d\n"
        "set origin screen_x(0), screen_y(0)\n"
        "set size %.4f,%.4f\n"
        "load \"%s.gp\"\n",
        place.left, canvas.width, canvas.height - place.top - place.height, canvas.height,
        place.width / canvas.width, place.height / canvas.height, figure->name);
}

static const gp_buffer *add_row(gp_job *job, const gp_figure *figures, size_t count,
                                gp_format format)
{
    gp_canvas canvas = {format, 0, 0, PIXELS_PER_INCH};
    for (size_t i = 0; i < count; i++) {
        gp_job_add_figure(job, &figures[i], format, true, false);
        canvas.width += figures[i].width;
        canvas.height = figures[i].height > canvas.height ? figures[i].height : canvas.height;
    }
    const gp_buffer *result = NULL;
    gp_buffer *script = gp_job_add_canvas(job, "figures", canvas, &result);
    gp_buffer_put(script, "set multiplot\n");
    gp_place place = {0};
    for (size_t i = 0; i < count; i++) {
        place = (gp_place){place.left + place.width, 0, figures[i].width, figures[i].height};
        gp_canvas_place(script, canvas, &figures[i], place);
    }
    gp_buffer_put(script, "unset multiplot\n");
    return result;
}

gp_status gp_draw_file(const gp_figure *figures, size_t count, const char *path,
                       const char *keep_folder, gp_error *error)
{
    gp_format format = GP_SVG;
    GP_TRY(gp_format_of(path, &format, error));
    gp_job job = {0};
    gp_job_add_style(&job);
    const gp_buffer *result = count == 1 ? gp_job_add_figure(&job, figures, format, true, true)
                                         : add_row(&job, figures, count, format);
    gp_status status = gp_job_run(&job, path, keep_folder, error);
    if (status == GP_OK)
        status = gp_buffer_save(result, path, error);
    gp_job_free(&job);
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
    gp_job job = {0};
    gp_job_add_style(&job);
    const gp_buffer *result = gp_job_add_figure(&job, &in_characters, GP_TEXT, true, true);
    const gp_status status = gp_job_run(&job, NULL, keep_folder, error);
    put_trimmed(text, gp_buffer_text(result));
    gp_job_free(&job);
    return status == GP_OK && text->has_failed ? GP_NO_MEMORY(error) : status;
}
