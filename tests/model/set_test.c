#include "model/set.h"
#include "tests/test.h"

TEST(set, visits_members_across_words)
{
    g_autoptr(NodeSet) set = nodeset_new(200);
    g_autoptr(GString) seen = g_string_new(NULL);
    const int members[] = {199, 0, 64, 63};
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        nodeset_add(set, members[i]);
    NODESET_EACH (node, set)
        g_string_append_printf(seen, "%d ", node);
    CHECK_TEXT(seen->str, "0 63 64 199 ");
    CHECK_INT(nodeset_count(set), 4);
}

TEST(set, algebra)
{
    CoreSet both = {0}, high = {0};
    coreset_add(&both, 3);
    coreset_add(&high, MAX_CORES - 1);
    CHECK(!coreset_overlaps(&both, &high));
    coreset_or(&both, &high);
    CHECK(coreset_contains(&both, &high) && !coreset_contains(&high, &both));
    coreset_subtract(&both, &high);
    CHECK_INT(coreset_next(&both, 4), -1);
    coreset_and(&both, &high);
    CHECK(coreset_is_empty(&both));
}
