/* Backfill asks the same questions cycle after cycle, so two kinds of answer are kept: whether a
 * node serves a one-node job, and which nodes a larger job takes. Each is kept under a hash of all
 * that it depends on, and nothing else is compared. */
#pragma once

#include "model/alloc/question/question.h"

/* A sanitizer build therefore trusts no entry. It works each answer out again, and compares. */
#ifdef __SANITIZE_ADDRESS__
enum { VERIFY_FIT_CACHE = true };
#else
enum { VERIFY_FIT_CACHE = false };
#endif

enum { FIT_CACHE_SIZE = 1 << 14 };

typedef enum { FIT_UNKNOWN, FIT_NO, FIT_YES } KnownFit;

typedef struct {
    uint64_t key : 62;
    uint64_t fit : 2; /* a KnownFit */
} CachedFit;

typedef struct {
    CachedFit entry;
    NodeSet *chosen; /* if it fits */
} CachedChoice;

typedef struct {
    CachedFit of_node[FIT_CACHE_SIZE];
    CachedChoice choices[FIT_CACHE_SIZE];
} FitCache;

/* The entry for a question, which a later look-up may take over; or NULL if the answer depends on
 * more than the key covers. */
CachedFit *cache_find_node(FitCache *cache, const Question *question, int node, int pass);
CachedChoice *cache_find_choice(FitCache *cache, const Question *question, const NodeSet *nodes);

/* Whether the first pass is known to place the demand on a node in this state. */
bool cache_knows_fit(const FitCache *cache, const Demand *demand, const NodeUse *use);

/* Both take NULL for no entry. */
static inline bool cache_says(const CachedFit *entry, KnownFit fit)
{
    return entry && entry->fit == fit && !VERIFY_FIT_CACHE;
}

static inline void cache_keep(CachedFit *entry, KnownFit fit)
{
    g_assert(!VERIFY_FIT_CACHE || !entry || entry->fit == FIT_UNKNOWN || entry->fit == fit);
    if (entry)
        entry->fit = fit;
}
