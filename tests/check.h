/* CUnit tests that register themselves: TEST(suite, name) { CHECK(…); }. */
#ifndef GP_TESTS_CHECK_H
#define GP_TESTS_CHECK_H

#include <CUnit/CUnit.h>
#include <stdbool.h>
#include <stdint.h>

#include "model/base/strings.h"
#include "model/catalogue/catalogue.h"

#define TEST(suite, name)                                                                          \
    static void suite##_##name(void);                                                              \
    __attribute__((constructor)) static void register_##suite##_##name(void)                       \
    {                                                                                              \
        test_register(#suite, #name, suite##_##name);                                              \
    }                                                                                              \
    static void suite##_##name(void)

/* Each is true if it held. A failure is printed with its values, and the test goes on. */
#define CHECK(condition) test_check((condition), __FILE__, __LINE__, "%s", #condition)
#define CHECK_THAT(condition, ...) test_check((condition), __FILE__, __LINE__, __VA_ARGS__)
#define CHECK_NEAR(actual, expected, share)                                                        \
    test_check_near((double)(actual), (double)(expected), (share), __FILE__, __LINE__, #actual)
#define CHECK_EQUAL(actual, expected) CHECK_NEAR(actual, expected, 0)
#define CHECK_TEXT(actual, expected) test_check_text(actual, expected, true, __FILE__, __LINE__)
#define CHECK_CONTAINS(actual, part) test_check_text(actual, part, false, __FILE__, __LINE__)

/* These end the test, which cannot go on. REQUIRE_OK needs a `gp_error error` in scope. */
#define REQUIRE(condition) ((condition) ? (void)0 : test_stop(#condition, __FILE__, __LINE__))
#define REQUIRE_OK(call) ((call) == GP_OK ? (void)0 : test_stop(error.message, __FILE__, __LINE__))

void test_register(const char *suite, const char *name, void (*run)(void));
bool test_check(bool held, const char *file, int line, const char *format, ...) GP_PRINTF(4);
bool test_check_near(double actual, double expected, double share, const char *file, int line,
                     const char *expression);
bool test_check_text(const char *actual, const char *expected, bool whole, const char *file,
                     int line);
_Noreturn void test_stop(const char *reason, const char *file, int line);

/* The shipped catalogue, loaded once. */
const gp_catalogue *test_catalogue(void);

/* For sentences, which last until the tests end. */
gp_strings *test_pool(void);

/* Settings from "name=value name=value", as if given by flags. */
gp_settings test_settings(const char *format, ...) GP_PRINTF(1);

/* The path of a new file that holds `text`. It is removed when the tests end. */
gp_text test_file(const char *text);

/* Seeded randomness for property tests: uniform in [0, 1), and one of the listed words. */
double test_random(uint64_t *seed);
const char *test_pick(uint64_t *seed, const char *const *words, size_t count);
#define PICK(seed, ...)                                                                            \
    test_pick(seed, (const char *const[]){__VA_ARGS__},                                            \
              sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))

#endif
