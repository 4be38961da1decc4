#include <string.h>

#include "plots/figures/axis.h"
#include "plots/gnuplot/draw.h"
#include "plots/report/words.h"
#include "tests/check.h"

static gp_text escaped(void (*put)(gp_buffer *, const char *), const char *text)
{
    gp_buffer buffer = {0};
    put(&buffer, text);
    const gp_text result = gp_text_of("%s", gp_buffer_text(&buffer));
    gp_buffer_free(&buffer);
    return result;
}

TEST(plots, markup_is_escaped_and_bad_bytes_are_replaced)
{
    CHECK_TEXT(escaped(gp_buffer_put_html, "<a href=\"x\">&'\nµ").text,
               "&lt;a href=&quot;x&quot;&gt;&amp;&#39; µ");
    CHECK_TEXT(escaped(gp_buffer_put_gnuplot, "\"17 1`7").text, "\"\\042\\061\\067 1\\1407\"");
    CHECK_TEXT(escaped(gp_buffer_put_html, "caf\xe9").text, "caf?");
    /* U+FFFE, U+FDD0 and U+1FFFF are not characters; U+FFFD is one. */
    CHECK_TEXT(escaped(gp_buffer_put_plain, "a\xEF\xBF\xBE\t<").text, "a??? <");
    CHECK_TEXT(escaped(gp_buffer_put_plain, "\xEF\xB7\x90").text, "???");
    CHECK_TEXT(escaped(gp_buffer_put_plain, "\xF0\x9F\xBF\xBF").text, "????");
    CHECK_TEXT(escaped(gp_buffer_put_plain, "\uFFFD").text, "\uFFFD");
}

/* Gnuplot draws the title on a text terminal, where it must read as it was given. */
TEST(plots, any_title_comes_back_from_gnuplot_as_it_went_in)
{
    uint64_t seed = 3;
    for (int round = 0; round < 12; round++) {
        gp_figure figure = gp_figure_start("agreement", GP_FIGURE_WIDTH, GP_FIGURE_HEIGHT);
        for (int i = 0; i < 16; i++)
            figure.title = gp_text_of("%s%s", figure.title.text,
                                      PICK(&seed, "\"", "'", "`", "\\", "@", "#", ";", "$", "%",
                                           "{", "}", "_", "^", "n", "0", "7", "<", "="));
        gp_axis axis = gp_axis_start("Axis", GP_NUMBER, false);
        gp_figure_x_axis(&figure, &axis);
        gp_figure_y_axis(&figure, &axis);
        gp_figure_command(&figure, "series = 1; array names[1] = [\"\"]; array styles[1] = [1]");
        GP_FIGURE_ROW(&figure, NULL, 1, 1);
        gp_buffer text = {0};
        gp_error error;
        REQUIRE_OK(gp_draw_text(&figure, 80, NULL, &text, &error));
        CHECK_CONTAINS(gp_buffer_text(&text), figure.title.text);
        gp_buffer_free(&text);
        gp_figure_free(&figure);
    }
}

TEST(plots, quantities_are_written_as_people_write_them)
{
    CHECK_TEXT(gp_tick_text(4096, GP_BYTES).text, "4 KiB");
    CHECK_TEXT(gp_tick_text(2.5e-6, GP_SECONDS).text, "2.5 µs");
    CHECK_TEXT(gp_tick_text(999.9, GP_METRES).text, "1 km");
    CHECK_TEXT(gp_reading_text(97e9, GP_BIT_RATE).text, "97.0 Gb/s");
    CHECK_TEXT(gp_range_words(GP_LATENCY, (gp_estimate){1.1e-6, 0.9e-6, 2e-6}).text,
               "0.900 to 2.00 µs");
    CHECK_TEXT(gp_typeset(test_pool(), "2 users wait 3 us for 4 KiB, so tell us."),
               "2 users wait 3\u00A0µs for 4\u00A0KiB, so tell us.");
    CHECK_CONTAINS(gp_typeset(test_pool(), gp_string(test_pool(), "%1000s3 us.", "")),
                   " 3\u00A0µs.");
}

TEST(plots, a_size_axis_is_marked_at_the_familiar_sizes)
{
    gp_figure figure = gp_figure_start("curves", GP_FIGURE_WIDTH, GP_FIGURE_HEIGHT);
    gp_figure_x_axis(&figure, &(gp_axis){"Size", GP_BYTES, true, 2, 0x1p23, NULL, 0});
    CHECK_CONTAINS(
        gp_buffer_text(&figure.script),
        "(\"16 B\" 16, \"256 B\" 256, \"4 KiB\" 4096, \"64 KiB\" 65536, \"1 MiB\" 1048576)");
    gp_figure_free(&figure);
}

TEST(plots, every_axis_has_at_least_two_ticks)
{
    uint64_t seed = 5;
    for (int round = 0; round < 500; round++) {
        const double low = 1 + 1e6 * test_random(&seed) * test_random(&seed);
        const double high = low * (1 + 20 * test_random(&seed) * test_random(&seed));
        gp_figure figure = gp_figure_start("curves", GP_FIGURE_WIDTH, GP_FIGURE_HEIGHT);
        gp_figure_x_axis(&figure, &(gp_axis){"Axis", round % 2 ? GP_BYTES : GP_METRES, true, low,
                                             high, NULL, 0});
        CHECK_THAT(strstr(gp_buffer_text(&figure.script), ", \""), "from %g to %g", low, high);
        gp_figure_free(&figure);
    }
}

TEST(plots, a_long_name_loses_its_middle_and_no_part_of_a_character)
{
    CHECK_TEXT(gp_shortened("abcdefghij", 10).text, "abcdefghij");
    CHECK_TEXT(gp_shortened("abcdefghijk", 7).text, "abc…ijk");
    CHECK_TEXT(gp_shortened("ääääääää", 7).text, "ä…ä");
}
