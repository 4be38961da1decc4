/* The expected lists are what Slurm 22.05's scontrol prints. */
#include <stdlib.h>

#include "model/text/host_list.h"
#include "tests/check.h"

/* The names with spaces between them, or the refusal. */
static const char *expanded(const char *list)
{
    gp_strings names = {0};
    gp_error error;
    const bool is_read = gp_host_list_expand(list, &names, &error) == GP_OK;
    const char *text = is_read ? "" : gp_string(test_pool(), "%s", error.message);
    for (size_t i = 0; is_read && i < names.count; i++)
        text = gp_join(test_pool(), text, " ", names.items[i]);
    gp_strings_end(&names, NULL);
    return text;
}

static const char *folded(const char *list)
{
    gp_strings names = {0};
    gp_error error;
    REQUIRE_OK(gp_host_list_expand(list, &names, &error));
    char *own = gp_host_list_fold((const char *const *)names.items, names.count);
    const char *text = gp_string(test_pool(), "%s", own);
    free(own);
    gp_strings_end(&names, NULL);
    return text;
}

TEST(host_lists, expand_as_in_slurm)
{
    CHECK_TEXT(expanded("n[8-11]"), "n8 n9 n10 n11");
    CHECK_TEXT(expanded("n[08-10],x"), "n08 n09 n10 x");
    CHECK_TEXT(expanded("r[1-2]n[01-02]"), "r1n01 r1n02 r2n01 r2n02");
    CHECK_TEXT(expanded("n[1-2,7] b\r\n"), "n1 n2 n7 b");
    CHECK_TEXT(expanded("n[001-2]"), "n001 n002");
    CHECK_TEXT(expanded("n[1-2]-ib"), "n1-ib n2-ib"); /* as in pdsh */
}

TEST(host_lists, fold_as_in_slurm)
{
    CHECK_TEXT(folded("n1,n2,n3,n7"), "n[1-3,7]");
    CHECK_TEXT(folded("n9,n10,n11"), "n[9-11]");
    CHECK_TEXT(folded("n09,n10,n099,n100"), "n[09-10,099-100]");
    CHECK_TEXT(folded("n9,n010"), "n[9,010]");
    CHECK_TEXT(folded("n3,n1,n2"), "n[3,1-2]");
    CHECK_TEXT(folded("n1,x,n2"), "n1,x,n2");
    CHECK_TEXT(folded("r[1-2]n[01-02]"), "r1n[01-02],r2n[01-02]");
    CHECK_TEXT(folded("n1-ib,n2-ib"), "n1-ib,n2-ib");
    CHECK_TEXT(folded(""), "");
}

TEST(host_lists, that_are_malformed_or_too_long_are_refused)
{
    CHECK_CONTAINS(expanded("a,n[3-1]"), "the host list 'n[3-1]': write its numbers as in");
    CHECK_CONTAINS(expanded("n[1-3"), "write its numbers");
    CHECK_CONTAINS(expanded("n[]"), "write its numbers");
    CHECK_CONTAINS(expanded("n1]"), "closes nothing");
    CHECK_CONTAINS(expanded("r[1-99999]n[1-99999999999]"), "more than 65536 hosts");
}

TEST(host_lists, are_ordered_by_their_numbers)
{
    CHECK(gp_host_name_compare("n9", "n10") < 0);
    CHECK(gp_host_name_compare("r10n1", "r2n7") > 0);
    CHECK(gp_host_name_compare("n1", "n1-ib") < 0);
    CHECK(gp_host_name_compare("n01", "n01") == 0);
}
