/* TEST(suite, name) { ... } defines a CUnit test and registers it.
 * `make test ONLY=text` runs those whose "suite/name" contains the text. */
#pragma once

#include "model/base.h"

#include <CUnit/CUnit.h>

void test_register(const char *suite, const char *name, CU_TestFunc function);

#define TEST(suite, name)                                                                          \
    static void suite##_##name(void);                                                              \
    __attribute__((constructor)) static void register_##suite##_##name(void)                       \
    {                                                                                              \
        test_register(#suite, #name, suite##_##name);                                              \
    }                                                                                              \
    static void suite##_##name(void)

/* Unlike CUnit's own assertions, these show the values. */
#define CHECK(condition)                                                                           \
    CU_assertImplementation(!!(condition), __LINE__, #condition, __FILE__, "", CU_FALSE)
#define CHECK_INT(actual, expected) check_int(actual, expected, __FILE__, __LINE__)
#define CHECK_TEXT(actual, expected) check_text(actual, expected, true, __FILE__, __LINE__)
#define CHECK_CONTAINS(actual, part) check_text(actual, part, false, __FILE__, __LINE__)

/* Ends the test unless the condition holds. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            CU_FAIL(#condition);                                                                   \
            return;                                                                                \
        }                                                                                          \
    } while (0)

void check_int(int64_t actual, int64_t expected, const char *file, int line);
void check_text(const char *actual, const char *expected, bool whole, const char *file, int line);

/* A path in a folder that is empty when each test begins, also known to commands as $SCRATCH.
 * The strings that these functions return last until the test ends. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *text);

typedef struct {
    int status;
    const char *out, *err;
} Outcome;

/* Runs a shell command in the repository's root, with the gresim under test first on PATH. */
Outcome shell(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The rows of a query, as the sqlite3 shell prints them: "a|b\n". */
const char *query(const char *database, const char *sql);
