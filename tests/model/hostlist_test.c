#include "model/hostlist.h"
#include "tests/test.h"

static char *expanded(const char *hostlist)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = hostlist_expand(hostlist, &error);
    if (!names)
        return g_strdup(error->message);
    g_ptr_array_add(names, NULL);
    return g_strjoinv(" ", (char **)names->pdata);
}

TEST(hostlist, expands_every_form)
{
    const char *cases[][2] = {
        {"n[098-101]", "n098 n099 n100 n101"},
        {"a, b[1,3] c", "a b1 b3 c"},
        {"r[1-2]n[8-9]-ib", "r1n8-ib r1n9-ib r2n8-ib r2n9-ib"},
        {"[1-2][3-4][5-6]", "135 136 235 236 145 146 245 246"},
        {"node-1[01-02]", "node-101 node-102"},
        {"[9-10],0", "9 10 0"},
        {"n0000000000000000000001", "n0000000000000000000001"},
        {"", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *names = expanded(cases[i][0]);
        CHECK_TEXT(names, cases[i][1]);
    }
}

TEST(hostlist, refuses_with_the_cause)
{
    const char *cases[][2] = {
        {"n[1-999999999]", "more than 131072"},
        {"a[1-999]b[1-999]c[1-999]d", "more than 131072"},
        {"n[1-99999999999999999999]", "numbers and ranges"},
        {"[1][1][1][1][1][1][1][1][1]", "more than 8 brackets"},
        {"n[4-2]", "backwards"},
        {"n[1-2", "do not pair"},
        {"n[[1-2]]a[1]", "numbers and ranges"},
        {"a[1-999999999999]b[1-999999999999]", "more than 131072"},
        {"n1]", "do not pair"},
        {"n[a-b]", "numbers and ranges"},
        {"n[]", "numbers and ranges"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = expanded(cases[i][0]);
        CHECK_CONTAINS(message, cases[i][1]);
    }
}

TEST(hostlist, folds_and_sorts_as_scontrol)
{
    const char *cases[][3] = {
        {"gpu052,gpu15", "gpu[052,15]", "gpu[15,052]"},
        {"n1,n01,n001,n2,n02,n002", "n[1,01,001,2,02,002]", "n[1-2,01-02,001-002]"},
        {"n9,n10,n09,n010,n8", "n[9-10,09,010,8]", "n[8-10,09,010]"},
        {"n[2-4],n,n[1-3]", "n[2-4],n,n[1-3]", "n,n[1-2,2-3,3-4]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *unsorted = hostlist_unsorted(cases[i][0], NULL);
        g_autofree char *sorted = hostlist_sorted(cases[i][0], NULL);
        CHECK_TEXT(unsorted, cases[i][1]);
        CHECK_TEXT(sorted, cases[i][2]);
    }
}

TEST(hostlist, table_order_puts_leading_zeros_first)
{
    const char *names[] = {"gpu", "gpu0", "gpu052", "gpu09", "gpu9", "gpu15", "gpu15a", "gpua"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(names); j++) {
            int order = hostlist_table_order(names[i], names[j]);
            CHECK_INT((order > 0) - (order < 0), (i > j) - (i < j));
        }
}
