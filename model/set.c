#include "model/set.h"

NodeSet *nodeset_new(int node_count)
{
    int word_count = (node_count + WORD_BITS - 1) / WORD_BITS;
    NodeSet *set = g_malloc0(sizeof *set + sizeof(uint64_t) * word_count);
    set->word_count = word_count;
    return set;
}

NodeSet *nodeset_dup(const NodeSet *set)
{
    NodeSet *copy = nodeset_new(set->word_count * WORD_BITS);
    nodeset_copy(copy, set);
    return copy;
}
