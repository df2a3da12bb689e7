/* Runs the registered tests and counts them. */
#include "tests/support.h"
#include "tests/test.h"

#include <inttypes.h>
#include <stdio.h>

void test_register(const char *suite, const char *name, CU_TestFunc function)
{
    if (!CU_registry_initialized())
        CU_initialize_registry();
    CU_pSuite found = CU_get_suite(suite);
    CU_add_test(found ? found : CU_add_suite(suite, NULL, NULL), name, function);
}

void check_int(int64_t actual, int64_t expected, const char *file, int line)
{
    g_autofree char *what = g_strdup_printf("%" PRId64 ", expected %" PRId64, actual, expected);
    CU_assertImplementation(actual == expected, line, what, file, "", CU_FALSE);
}

void check_text(const char *actual, const char *expected, bool whole, const char *file, int line)
{
    bool agrees = whole ? g_strcmp0(actual, expected) == 0 : actual && strstr(actual, expected);
    g_autofree char *what =
        g_strdup_printf("\"%s\", expected %s\"%s\"", actual ? actual : "(null)",
                        whole ? "" : "to contain ", expected ? expected : "(null)");
    CU_assertImplementation(agrees, line, what, file, "", CU_FALSE);
}

static bool passes(CU_pSuite suite, CU_pTest test)
{
    support_begin_test();
    CU_run_test(suite, test);
    support_end_test();
    for (CU_pFailureRecord failure = CU_get_failure_list(); failure; failure = failure->pNext)
        printf("%s:%u: %s/%s: %s\n", failure->strFileName, failure->uiLineNumber, suite->pName,
               test->pName, failure->strCondition);
    fflush(stdout);
    return CU_get_number_of_failures() == 0;
}

int main(int argc, char **argv)
{
    const char *only = argc > 1 ? argv[1] : "";
    int passed = 0, failed = 0;
    support_find_gresim();
    for (CU_pSuite suite = CU_get_registry()->pSuite; suite; suite = suite->pNext) {
        for (CU_pTest test = suite->pTest; test; test = test->pNext) {
            g_autofree char *name = g_strconcat(suite->pName, "/", test->pName, NULL);
            if (strstr(name, only))
                ++*(passes(suite, test) ? &passed : &failed);
        }
    }
    CU_cleanup_registry();
    printf("%d passed, %d failed\n", passed, failed);
    return failed > 0 || passed == 0;
}
