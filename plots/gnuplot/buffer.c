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

/* UTF-8 without what XML and cairo refuse: U+FDD0 to U+FDEF, and the last two of each plane. */
static bool is_sound_utf8(const char *text)
{
    if (!gp_is_utf8(text))
        return false;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        const bool is_plane_end =
            (at[0] == 0xEF && at[1] == 0xBF && at[2] >= 0xBE) ||
            (at[0] >= 0xF0 && (at[1] & 0x0F) == 0x0F && at[2] == 0xBF && at[3] >= 0xBE);
        if (is_plane_end || (at[0] == 0xEF && at[1] == 0xB7 && at[2] >= 0x90 && at[2] <= 0xAF))
            return false;
    }
    return true;
}

static char plain_byte(char written, bool is_utf8)
{
    const unsigned char byte = (unsigned char)written;
    return (char)(byte < ' ' || byte == 0x7f ? ' ' : byte > 0x7f && !is_utf8 ? '?' : byte);
}

void gp_buffer_put_plain(gp_buffer *buffer, const char *text)
{
    for (const bool is_utf8 = is_sound_utf8(text); *text; text++)
        gp_buffer_printf(buffer, "%c", plain_byte(*text, is_utf8));
}

/* Octal escapes are the only ones that scripts and data files share. After one that starts with a
 * 0, gnuplot 5 would read a fourth digit and gnuplot 6 would not, so digits are escaped there. */
void gp_buffer_put_gnuplot(gp_buffer *buffer, const char *text)
{
    const bool is_utf8 = is_sound_utf8(text);
    gp_buffer_put(buffer, "\"");
    for (bool escapes_digits = false; *text; text++) {
        const bool is_escaped = strchr(escapes_digits ? "\"\\`@01234567" : "\"\\`@", *text);
        gp_buffer_printf(buffer, is_escaped ? "\\%03o" : "%c", plain_byte(*text, is_utf8));
        escapes_digits = is_escaped && *text < 0100;
        /* The SVG terminal copies "&#x" unescaped; a word joiner parts it unseen. */
        if (text[0] == '&' && text[1] == '#')
            gp_buffer_put(buffer, "\u2060");
    }
    gp_buffer_put(buffer, "\"");
}

void gp_buffer_put_html(gp_buffer *buffer, const char *text)
{
    static const char SPECIAL[] = "<>&\"'";
    static const char *const ENTITIES[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    for (const bool is_utf8 = is_sound_utf8(text); *text; text++) {
        const char *special = strchr(SPECIAL, *text);
        if (special)
            gp_buffer_put(buffer, ENTITIES[special - SPECIAL]);
        else
            gp_buffer_printf(buffer, "%c", plain_byte(*text, is_utf8));
    }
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
