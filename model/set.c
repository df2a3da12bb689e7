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

void words_append_list(GString *out, const uint64_t *words, int count, int width)
{
    for (int first = words_next(words, count, 0); first >= 0;) {
        int end = first + 1;
        while (end < count * WORD_BITS && words[end / WORD_BITS] >> end % WORD_BITS & 1)
            end++;
        append_integer(out, (int64_t)first * width);
        if ((end - first) * width > 1)
            append_integer(g_string_append_c(out, '-'), (int64_t)end * width - 1);
        first = words_next(words, count, end);
        if (first >= 0)
            g_string_append_c(out, ',');
    }
}
