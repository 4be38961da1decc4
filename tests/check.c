/* The unit tests' runner. Its one optional argument picks the suites whose names hold it. */
#include "tests/check.h"

#include <CUnit/Basic.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static gp_catalogue catalogue;
static char folder[] = "/tmp/goodput-test-XXXXXX";
static int file_count;

void test_register(const char *suite_name, const char *name, void (*run)(void))
{
    if (!CU_registry_initialized())
        CU_initialize_registry();
    CU_pSuite suite = CU_get_suite(suite_name);
    if (!CU_add_test(suite ? suite : CU_add_suite(suite_name, NULL, NULL), name, run))
        abort();
}

bool test_check(bool held, const char *file, int line, const char *format, ...)
{
    char message[2048] = "";
    if (!held) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message, sizeof message, format, arguments);
        va_end(arguments);
    }
    CU_assertImplementation(held, (unsigned)line, message, file, "", CU_FALSE);
    return held;
}

bool test_check_near(double actual, double expected, double share, const char *file, int line,
                     const char *expression)
{
    return test_check(actual == expected || fabs(actual - expected) <= share * fabs(expected), file,
                      line, "%s is %.9g, not within %g%% of %.9g", expression, actual, 100 * share,
                      expected);
}

bool test_check_text(const char *actual, const char *expected, bool whole, const char *file,
                     int line)
{
    const bool held =
        actual && (whole ? strcmp(actual, expected) == 0 : strstr(actual, expected) != NULL);
    return test_check(held, file, line, "'%s' %s '%s'", actual ? actual : "(null)",
                      whole ? "is not" : "lacks", expected);
}

_Noreturn void test_stop(const char *reason, const char *file, int line)
{
    CU_assertImplementation(CU_FALSE, (unsigned)line, reason, file, "", CU_TRUE);
    abort(); /* CUnit has jumped out of the test */
}

const gp_catalogue *test_catalogue(void)
{
    return &catalogue;
}

gp_strings *test_pool(void)
{
    static gp_strings pool;
    return &pool;
}

gp_settings test_settings(const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    gp_settings settings = {0};
    gp_error error;
    char *rest = text;
    for (char *value; (value = strsep(&rest, " "));) {
        const char *name = strsep(&value, "=");
        if (!*name)
            continue;
        gp_setting setting;
        REQUIRE_OK(gp_setting_find(name, &setting, &error));
        REQUIRE_OK(
            gp_settings_parse(&settings, setting, value ? value : "yes", GP_FROM_FLAG, &error));
    }
    return settings;
}

static gp_text file_path(int index)
{
    return gp_text_of("%s/%d", folder, index);
}

gp_text test_file(const char *text)
{
    const gp_text path = file_path(file_count++);
    FILE *stream = fopen(path.text, "w");
    REQUIRE(stream);
    fputs(text, stream);
    REQUIRE(fclose(stream) == 0);
    return path;
}

double test_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U; /* Knuth's MMIX generator */
    return ldexp((double)(*seed >> 11), -53);
}

const char *test_pick(uint64_t *seed, const char *const *words, size_t count)
{
    return words[(size_t)(test_random(seed) * (double)count)];
}

int main(int argc, char **argv)
{
    gp_error error;
    if (gp_catalogue_load(&catalogue, &error) != GP_OK) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    if (!mkdtemp(folder)) {
        perror(folder);
        return EXIT_FAILURE;
    }
    CU_set_fail_on_inactive(CU_FALSE);
    for (CU_pSuite suite = CU_get_registry()->pSuite; suite && argc > 1; suite = suite->pNext)
        CU_set_suite_active(suite, strstr(suite->pName, argv[1]) != NULL);
    CU_basic_set_mode(CU_BRM_NORMAL);
    CU_basic_run_tests();
    const bool passed = CU_get_number_of_failures() == 0 && CU_get_number_of_tests_run() > 0;

    CU_cleanup_registry();
    gp_catalogue_free(&catalogue);
    while (file_count > 0)
        unlink(file_path(--file_count).text);
    rmdir(folder);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
