#include <stdio.h>
#include <string.h>

#include "model/io/ini_file.h"
#include "tests/check.h"

static gp_status list_entry(void *context, const gp_ini_entry *entry, gp_error *error)
{
    gp_text *list = context;
    *list = gp_text_of("%s[%s]%s=%s|", list->text, entry->section, entry->key, entry->value);
    return strcmp(entry->key, "bad") == 0 ? GP_REFUSE(error, "no such key") : GP_OK;
}

/* The entries, or the refusal. */
static gp_text read_ini(const char *text)
{
    gp_text list = {""};
    gp_error error;
    const gp_status status = gp_ini_read_text("f", text, list_entry, &list, &error);
    return status == GP_OK ? list : gp_text_of("%s", error.message);
}

TEST(ini_file, mail_and_terminals_change_nothing)
{
    static const char *const TEXTS[] = {
        "[s]\nmtu = 4096\n", "\ufeff> [s]\r\n> > \tmtu\u00a0= 4096", "\t> [s]\r\t> mtu = '4096'\r",
        "\033[1m[s]\033[0m\r\r\nmtu = 4096\u200b\r\r\n", "&gt; [s]\n&gt; mtu\u202f=\u202f4096\n"};
    for (size_t i = 0; i < GP_COUNT(TEXTS); i++)
        CHECK_TEXT(read_ini(TEXTS[i]).text, "[s]mtu=4096|");
}

TEST(ini_file, what_a_paste_would_lose_stays)
{
    CHECK_TEXT(read_ini("a = > b#1  **c** &amp; # note\n").text, "[]a=> b#1  **c** &amp;|");
    CHECK_TEXT(read_ini("[node1] \nnode2: x\n12: y\n").text, "[node1]node2=x|[node1]12=y|");
}

TEST(ini_file, an_error_names_its_line_whatever_ends_them)
{
    CHECK_TEXT(read_ini("a = 1\n\nbad = 2\n").text, "f:3: no such key");
    CHECK_TEXT(read_ini("a = 1\r\rbad = 2\r").text, "f:3: no such key");
    CHECK_TEXT(read_ini("a = 1\r\r\n\r\r\nbad = 2\r\r\n").text, "f:3: no such key");
}

TEST(ini_file, only_a_comment_may_be_long)
{
    static char text[100 * 1000];
    snprintf(text, sizeof text, "# %090000d\na = 1\n", 0);
    CHECK_TEXT(read_ini(text).text, "[]a=1|");
    snprintf(text, sizeof text, "\na = %0195d\n", 0);
    CHECK_TEXT(read_ini(text).text, "f:2: the line is longer than 198 bytes");
}
