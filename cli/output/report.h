/* The format of a report, as `report` and `accept` write it. */
#ifndef GP_CLI_OUTPUT_REPORT_H
#define GP_CLI_OUTPUT_REPORT_H

#include "plots/document/document.h"

typedef gp_status cli_document_writer(const gp_document *document, const char *path,
                                      const char *keep_folder, gp_error *error);

/* By the path's extension. */
gp_status cli_choose_document_writer(const char *path, cli_document_writer **writer,
                                     gp_error *error);

#endif
