/* Sets of cores and of nodes, as machine words. */
#pragma once

#include "model/base.h"

#include <string.h>

enum { WORD_BITS = 64, MAX_CORES = 1024, CORESET_WORDS = MAX_CORES / WORD_BITS };

/* Cores of one node in Slurm's abstract numbering: socket-major. Zeroed, it is empty. */
typedef struct {
    uint64_t words[CORESET_WORDS];
} CoreSet;

/* Indices into the node table. Sets that meet in one operation have the same size. */
typedef struct {
    int word_count;
    uint64_t words[];
} NodeSet;

NodeSet *nodeset_new(int node_count); /* empty */
NodeSet *nodeset_dup(const NodeSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NodeSet, g_free)

/* The lowest member that is at least `from`, or -1. */
static inline int words_next(const uint64_t *words, int count, int from)
{
    int at = from / WORD_BITS;
    if (at >= count)
        return -1;
    uint64_t word = words[at] & (UINT64_MAX << (from % WORD_BITS));
    while (!word) {
        if (++at == count)
            return -1;
        word = words[at];
    }
    return at * WORD_BITS + __builtin_ctzll(word);
}

/* "0-3,8", where each member stands for `width` numbers. */
void words_append_list(GString *out, const uint64_t *words, int count, int width);

/* All kinds of set have the same operations. `and`, `or` and `subtract` change the first set. */
#define DEFINE_SET_OPERATIONS(Set, name, word_count)                                               \
    typedef Set name##_type;                                                                       \
    static inline bool name##_has(const name##_type *set, int member)                              \
    {                                                                                              \
        return set->words[(unsigned)member / WORD_BITS] >> ((unsigned)member % WORD_BITS) & 1;     \
    }                                                                                              \
    static inline void name##_add(name##_type *set, int member)                                    \
    {                                                                                              \
        set->words[(unsigned)member / WORD_BITS] |= 1ULL << ((unsigned)member % WORD_BITS);        \
    }                                                                                              \
    static inline void name##_remove(name##_type *set, int member)                                 \
    {                                                                                              \
        set->words[(unsigned)member / WORD_BITS] &= ~(1ULL << ((unsigned)member % WORD_BITS));     \
    }                                                                                              \
    static inline int name##_next(const name##_type *set, int from)                                \
    {                                                                                              \
        return words_next(set->words, word_count, from);                                           \
    }                                                                                              \
    static inline void name##_append_list(GString *out, const name##_type *set, int width)         \
    {                                                                                              \
        words_append_list(out, set->words, word_count, width);                                     \
    }                                                                                              \
    static inline bool name##_is_empty(const name##_type *set)                                     \
    {                                                                                              \
        return name##_next(set, 0) < 0;                                                            \
    }                                                                                              \
    static inline int name##_count(const name##_type *set)                                         \
    {                                                                                              \
        int count = 0;                                                                             \
        for (int i = 0; i < (word_count); i++)                                                     \
            count += set->words[i] ? __builtin_popcountll(set->words[i]) : 0;                      \
        return count;                                                                              \
    }                                                                                              \
    static inline void name##_clear(name##_type *set)                                              \
    {                                                                                              \
        memset(set->words, 0, sizeof(uint64_t) * (word_count));                                    \
    }                                                                                              \
    static inline void name##_copy(name##_type *set, const name##_type *other)                     \
    {                                                                                              \
        memcpy(set->words, other->words, sizeof(uint64_t) * (word_count));                         \
    }                                                                                              \
    static inline bool name##_equal(const name##_type *set, const name##_type *other)              \
    {                                                                                              \
        return memcmp(set->words, other->words, sizeof(uint64_t) * (word_count)) == 0;             \
    }                                                                                              \
    static inline void name##_and(name##_type *set, const name##_type *other)                      \
    {                                                                                              \
        for (int i = 0; i < (word_count); i++)                                                     \
            set->words[i] &= other->words[i];                                                      \
    }                                                                                              \
    static inline void name##_or(name##_type *set, const name##_type *other)                       \
    {                                                                                              \
        for (int i = 0; i < (word_count); i++)                                                     \
            set->words[i] |= other->words[i];                                                      \
    }                                                                                              \
    static inline void name##_subtract(name##_type *set, const name##_type *other)                 \
    {                                                                                              \
        for (int i = 0; i < (word_count); i++)                                                     \
            set->words[i] &= ~other->words[i];                                                     \
    }                                                                                              \
    static inline bool name##_overlaps(const name##_type *set, const name##_type *other)           \
    {                                                                                              \
        for (int i = 0; i < (word_count); i++)                                                     \
            if (set->words[i] & other->words[i])                                                   \
                return true;                                                                       \
        return false;                                                                              \
    }                                                                                              \
    static inline bool name##_contains(const name##_type *set, const name##_type *other)           \
    {                                                                                              \
        for (int i = 0; i < (word_count); i++)                                                     \
            if (other->words[i] & ~set->words[i])                                                  \
                return false;                                                                      \
        return true;                                                                               \
    }

DEFINE_SET_OPERATIONS(CoreSet, coreset, CORESET_WORDS)
DEFINE_SET_OPERATIONS(NodeSet, nodeset, set->word_count)

/* Visit the members in rising order. The body may remove the current one. */
#define CORESET_EACH(core, set)                                                                    \
    for (int(core) = coreset_next(set, 0); (core) >= 0; (core) = coreset_next(set, (core) + 1))
#define NODESET_EACH(node, set)                                                                    \
    for (int(node) = nodeset_next(set, 0); (node) >= 0; (node) = nodeset_next(set, (node) + 1))
