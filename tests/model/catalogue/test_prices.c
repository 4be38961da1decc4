#include "model/catalogue/cable_types.h"
#include "tests/check.h"

static gp_status extend(gp_catalogue *catalogue, const char *text, gp_error *error)
{
    GP_TRY(gp_catalogue_load(catalogue, error));
    return gp_catalogue_extend(catalogue, test_file(text).text, error);
}

static const gp_part *switch_named(const gp_catalogue *catalogue, const char *name)
{
    gp_error error;
    const gp_part *part = NULL;
    REQUIRE_OK(gp_catalogue_find(catalogue, GP_PART_SWITCH, name, &part, &error));
    return part;
}

TEST(prices, none_is_shipped_or_inherited_and_one_alone_changes_nothing_else)
{
    for (size_t i = 0; i < test_catalogue()->count; i++)
        CHECK(!test_catalogue()->parts[i].has_price);
    gp_error error;
    gp_catalogue catalogue;
    REQUIRE_OK(extend(&catalogue,
                      "[switch spectrum-2]\r\nPrice = 9000,50\r\n"
                      "[switch tomahawk-5]\nprice = 0\nlatency = 1us\n"
                      "[switch mine]\nlike = spectrum-2\n",
                      &error));
    const gp_part *old = switch_named(&catalogue, "spectrum-2");
    CHECK(old->has_price && old->price == 9000.5 && !old->is_sold && !old->is_users);
    const gp_part *amended = switch_named(&catalogue, "tomahawk-5");
    CHECK(amended->has_price && amended->is_users);
    CHECK(!switch_named(&catalogue, "mine")->has_price);
    gp_catalogue_free(&catalogue);
}

TEST(prices, one_that_could_be_misread_is_refused)
{
    static const char *const FILES[] = {
        "[switch quantum]\nprice = 24,500\n", "[switch quantum]\nprice = $24500\n",
        "[switch quantum]\nprice = 24k\n", "[switch quantum]\nprice = -1\n",
        "[gpu h100]\nprice = 24500\n"};
    for (size_t i = 0; i < GP_COUNT(FILES); i++) {
        gp_error error = {""};
        gp_catalogue catalogue;
        CHECK_THAT(extend(&catalogue, FILES[i], &error) == GP_INVALID, "%s", FILES[i]);
        CHECK_CONTAINS(error.message, ":2: ");
        gp_catalogue_free(&catalogue);
    }
}

TEST(prices, the_users_cable_is_chosen_over_a_built_in_one_of_the_same_reach)
{
    gp_error error;
    gp_catalogue catalogue;
    REQUIRE_OK(extend(&catalogue, "[cable mine]\ntypical-for = NDR\nreach = 50m\n", &error));
    const gp_link ndr = {GP_NDR, 4};
    CHECK_TEXT(gp_cable_needed(&catalogue, ndr, 20, false, GP_ANY_MEDIUM).type->name, "mine");
    gp_catalogue_free(&catalogue);
}
