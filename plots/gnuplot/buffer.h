/* Text that grows. Zero it to start. A failed allocation is remembered, so check once at the end.
 */
#ifndef GP_PLOTS_GNUPLOT_BUFFER_H
#define GP_PLOTS_GNUPLOT_BUFFER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#include "model/base/status.h"

typedef struct gp_buffer {
    /* Made at the first write. It is apart, so that the buffer may move while the stream is open.
     */
    struct gp_memory_stream {
        FILE *stream;
        char *bytes;
        size_t length;
    } * memory;
    size_t length;
    bool has_failed;
} gp_buffer;

void gp_buffer_add(gp_buffer *buffer, const char *bytes, size_t length);
void gp_buffer_put(gp_buffer *buffer, const char *text);
void gp_buffer_printf(gp_buffer *buffer, const char *format, ...) GP_PRINTF(2);
void gp_buffer_vprintf(gp_buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
void gp_buffer_join(gp_buffer *buffer, const gp_buffer *more);

/* Anyone's text, so that it stays text: plain, as a quoted string of a gnuplot script or data file,
 * and as HTML. Control characters become spaces, and bytes that are not UTF-8 become '?'. */
void gp_buffer_put_plain(gp_buffer *buffer, const char *text);
void gp_buffer_put_gnuplot(gp_buffer *buffer, const char *text);
void gp_buffer_put_html(gp_buffer *buffer, const char *text);

/* Never NULL. */
const char *gp_buffer_text(const gp_buffer *buffer);

/* Writes the file atomically. */
gp_status gp_buffer_save(const gp_buffer *buffer, const char *path, gp_error *error);
void gp_buffer_free(gp_buffer *buffer);

#endif
