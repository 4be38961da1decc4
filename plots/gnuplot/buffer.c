#include "plots/gnuplot/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "model/io/files.h"
#include "model/text/utf8.h"

static bool has_stream(gp_buffer *buffer)
{
    if (!buffer->memory && (buffer->memory = calloc(1, sizeof *buffer->memory)))
        buffer->memory->stream = open_memstream(&buffer->memory->bytes, &buffer->memory->length);
    return buffer->memory && buffer->memory->stream;
}

static void end_write(gp_buffer *buffer, bool is_written)
{
    buffer->has_failed |= !is_written || fflush(buffer->memory->stream) != 0;
    buffer->length = buffer->has_failed ? 0 : buffer->memory->length;
}

void gp_buffer_add(gp_buffer *buffer, const char *bytes, size_t length)
{
    end_write(buffer,
              has_stream(buffer) && fwrite(bytes, 1, length, buffer->memory->stream) == length);
}

void gp_buffer_put(gp_buffer *buffer, const char *text)
{
    gp_buffer_add(buffer, text, strlen(text));
}

void gp_buffer_vprintf(gp_buffer *buffer, const char *format, va_list arguments)
{
    end_write(buffer,
              has_stream(buffer) && vfprintf(buffer->memory->stream, format, arguments) >= 0);
}

void gp_buffer_printf(gp_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gp_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void gp_buffer_join(gp_buffer *buffer, const gp_buffer *more)
{
    gp_buffer_add(buffer, gp_buffer_text(more), more->length);
    buffer->has_failed |= more->has_failed;
}

/* Such as U+FFFE, which XML and cairo refuse: U+FDD0 to U+FDEF, and the last two of each plane. */
static bool has_noncharacter(const char *utf8)
{
    for (const unsigned char *at = (const unsigned char *)utf8; *at; at++) {
        const bool is_plane_end =
            (at[0] == 0xEF && at[1] == 0xBF && at[2] >= 0xBE) ||
            (at[0] >= 0xF0 && (at[1] & 0x0F) == 0x0F && at[2] == 0xBF && at[3] >= 0xBE);
        if (is_plane_end || (at[0] == 0xEF && at[1] == 0xB7 && at[2] >= 0x90 && at[2] <= 0xAF))
            return true;
    }
    return false;
}

/* What stands for the character at `at`, or NULL for itself. `before` stood for the last one. */
typedef const char *escaper(const char *at, const char *before);

static void put_escaped(gp_buffer *buffer, const char *text, escaper *escape)
{
    const bool is_utf8 = gp_is_utf8(text) && !has_noncharacter(text);
    for (const char *instead = NULL; *text; text++) {
        const unsigned char byte = (unsigned char)*text;
        instead = byte < ' ' || byte == 0x7f ? " "
                  : byte > 0x7f && !is_utf8  ? "?"
                  : escape                   ? escape(text, instead)
                                             : NULL;
        gp_buffer_add(buffer, instead ? instead : text, instead ? strlen(instead) : 1);
    }
}

/* Octal escapes are the only ones that scripts and data files share. After one that starts with a
 * 0, gnuplot 5 would read a fourth digit and gnuplot 6 would not, so digits are escaped there. */
static const char *gnuplot_escape(const char *at, const char *before)
{
    static const char *const DIGITS[] = {"\\060", "\\061", "\\062", "\\063",
                                         "\\064", "\\065", "\\066", "\\067"};
    if (before && strncmp(before, "\\0", 2) == 0 && *at >= '0' && *at <= '7')
        return DIGITS[*at - '0'];
    switch (*at) {
    case '"':
        return "\\042";
    case '\\':
        return "\\134";
    case '`':
        return "\\140";
    case '@':
        return "\\100";
    case '&': /* the SVG terminal copies "&#x" unescaped; a word joiner parts it unseen */
        return at[1] == '#' ? "&\u2060" : NULL;
    default:
        return NULL;
    }
}

static const char *html_escape(const char *at, const char *before)
{
    (void)before;
    static const char SPECIAL[] = "<>&\"'";
    static const char *const ENTITIES[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    const char *special = strchr(SPECIAL, *at);
    return special ? ENTITIES[special - SPECIAL] : NULL;
}

void gp_buffer_put_plain(gp_buffer *buffer, const char *text)
{
    put_escaped(buffer, text, NULL);
}

void gp_buffer_put_gnuplot(gp_buffer *buffer, const char *text)
{
    gp_buffer_put(buffer, "\"");
    put_escaped(buffer, text, gnuplot_escape);
    gp_buffer_put(buffer, "\"");
}

void gp_buffer_put_html(gp_buffer *buffer, const char *text)
{
    put_escaped(buffer, text, html_escape);
}

const char *gp_buffer_text(const gp_buffer *buffer)
{
    return buffer->length ? buffer->memory->bytes : "";
}

gp_status gp_buffer_save(const gp_buffer *buffer, const char *path, gp_error *error)
{
    if (buffer->has_failed)
        return GP_NO_MEMORY(error);
    gp_output_file file;
    GP_TRY(gp_output_open(&file, path, error));
    fwrite(gp_buffer_text(buffer), 1, buffer->length, file.stream);
    return gp_output_commit(&file, error);
}

void gp_buffer_free(gp_buffer *buffer)
{
    if (buffer->memory && buffer->memory->stream) {
        fclose(buffer->memory->stream);
        free(buffer->memory->bytes);
    }
    free(buffer->memory);
    *buffer = (gp_buffer){0};
}
