/* The end of the report: every input, where it came from, and how to get the same again. */
#include <string.h>

#include "model/text/shell_word.h"
#include "plots/report/sections.h"

static void add_settings(gp_report *report, bool are_given, const char *introduction)
{
    const gp_settings *settings = &report->explanation.prediction.system.settings;
    bool is_started = false;
    for (gp_setting setting = 0; setting < GP_SETTING_COUNT; setting++) {
        const char *chosen_by = report->chosen_by[setting];
        if (!gp_settings_is_listed(settings, setting) ||
            (gp_settings_given(settings, setting) && !chosen_by) != are_given)
            continue;
        if (!is_started) {
            GP_DOCUMENT_ADD(&report->document, GP_BLOCK_PARAGRAPH, introduction);
            GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEAD_ROW, "Setting", "Value", "From",
                            "Meaning");
        }
        is_started = true;
        const bool is_marked = settings->origin[setting] == GP_FROM_CATALOGUE &&
                               settings->mark[setting] != GP_UNMARKED;
        /* What follows a semicolon is how an absent value is chosen. */
        const char *help = gp_setting_describe(setting)->help;
        GP_DOCUMENT_ADD(&report->document, GP_BLOCK_ROW, gp_setting_name(setting).text,
                        gp_settings_text(settings, setting).text,
                        chosen_by
                            ? chosen_by
                            : gp_join(&report->pool, gp_origin_name(settings->origin[setting]),
                                      ", ", is_marked ? gp_mark_name(settings->mark[setting]) : ""),
                        gp_string(&report->pool, "%.*s", (int)strcspn(help, ";"), help));
    }
}

void gp_report_add_command(gp_report *report)
{
    const gp_report_request *request = report->request;
    gp_document *document = &report->document;
    GP_DOCUMENT_ADD(document, GP_BLOCK_HEADING, "To reproduce this report");
    if (request->file_count)
        GP_DOCUMENT_ADD(document, GP_BLOCK_HEAD_ROW, "File", "Read as");
    for (size_t i = 0; i < request->file_count; i++)
        GP_DOCUMENT_ADD(document, GP_BLOCK_ROW, request->files[i].path, request->files[i].role);
    GP_DOCUMENT_ADD(document, GP_BLOCK_PARAGRAPH,
                    "Written by goodput " GP_VERSION
                    ". With that version, this command gives the same figures:");
    gp_buffer command = {0};
    gp_buffer_put(&command, "goodput");
    for (size_t i = 0; i < request->argument_count; i++)
        gp_buffer_printf(&command, " %s", gp_shell_word(request->arguments[i]).text);
    GP_DOCUMENT_ADD(document, GP_BLOCK_CODE, gp_document_text(document, &command));
    gp_buffer_free(&command);
}

void gp_report_add_inputs(gp_report *report, const char *heading)
{
    GP_DOCUMENT_ADD(&report->document, GP_BLOCK_HEADING, heading);
    add_settings(report, true, "These were given:");
    add_settings(report, false,
                 "These were assumed; where one is wrong, so is the answer. A constant of the "
                 "catalogue is specified by a maker or a standard, fitted to published "
                 "measurements, or guessed.");
    gp_report_add_command(report);
}
