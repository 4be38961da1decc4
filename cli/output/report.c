#include "cli/output/report.h"

#include <string.h>
#include <strings.h>

gp_status cli_choose_document_writer(const char *path, cli_document_writer **writer,
                                     gp_error *error)
{
    if (!path)
        return GP_REFUSE(error,
                         "name the report, as in --output report.html or --output report.pdf");
    const char *dot = strrchr(path, '.');
    if (dot && (strcasecmp(dot, ".html") == 0 || strcasecmp(dot, ".htm") == 0))
        *writer = gp_document_write_html;
    else if (dot && strcasecmp(dot, ".pdf") == 0)
        *writer = gp_document_write_pdf;
    else
        return GP_REFUSE(error, "cannot tell the format of '%.200s'; end it in .html or .pdf",
                         path);
    return GP_OK;
}
