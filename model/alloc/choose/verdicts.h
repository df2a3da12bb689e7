/* A shortcut: whether one node serves a one-node job depends on nothing but the demand and the
 * node's state, and backfill asks about the same pairs cycle after cycle. */
#pragma once

#include "model/alloc/search.h"

typedef enum { VERDICT_UNKNOWN, VERDICT_NO, VERDICT_FITS } Finding;

/* One word, so that the table stays in the cache. */
struct Verdict {
    uint64_t question : 62;
    uint64_t finding : 2;
};

enum { VERDICTS = 1 << 14 };

/* Do the fingerprints of the nodes tell all that matters of them, unless a job there keeps other
 * users out? */
static inline bool search_is_repeatable(const Search *search)
{
    const Shape *shape = search->shape;
    return search->shortcuts && search->mode != MODE_IF_EMPTY && shape == &search->demand->shape &&
           !shape_shares_cores(shape, search->site) && !shape->owner_only && !search->closed;
}

static inline uint64_t verdict_question(const Demand *demand, const NodeUse *use, int pass,
                                        bool partition_has_run)
{
    uint64_t state = scramble(use->fingerprint, (uint64_t)pass * 2 + partition_has_run);
    return scramble(state, (uintptr_t)demand) >> 2;
}

/* The place for what is found about this node, which later look-ups may take over; or NULL if the
 * finding would depend on more. */
static inline Verdict *verdict_on(const Search *search, int node)
{
    const NodeUse *use = search->occupancy[node];
    if (!search_is_repeatable(search) || search->shape->has_gres_per_job || use->owners_only)
        return NULL;
    uint64_t question =
        verdict_question(search->demand, use, search->pass, search->partition_has_run);
    Verdict *verdict = &search->verdicts[question % VERDICTS];
    if (verdict->question != question)
        *verdict = (Verdict){question, VERDICT_UNKNOWN};
    return verdict;
}

/* Is there nothing left to find out? */
static inline bool verdict_settles(const Search *search, const Verdict *verdict)
{
    return verdict && verdict->finding == VERDICT_FITS && search->nodes_only;
}
