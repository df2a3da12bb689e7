/* A shortcut: whether one node serves a one-node job depends on nothing but the demand and the
 * node's state, and backfill asks about the same pairs cycle after cycle. */
#pragma once

#include "model/alloc/search.h"

typedef enum { VERDICT_UNKNOWN, VERDICT_NO, VERDICT_FITS } Finding;

struct Verdict {
    const Demand *demand;
    uint64_t state;
    Finding finding;
};

enum { VERDICT_BITS = 14 };

/* Do the fingerprints of the nodes tell all that matters of them, unless a job there keeps other
 * users out? */
static inline bool search_is_repeatable(const Search *search)
{
    const Shape *shape = search->shape;
    return search->shortcuts && search->mode != MODE_IF_EMPTY && shape == &search->demand->shape &&
           !shape_shares_cores(shape, search->site) && !shape->owner_only;
}

/* The place for what is found about this node, which later look-ups may take over; or NULL if the
 * finding would depend on more. */
static inline Verdict *verdict_on(const Search *search, int node)
{
    const NodeUse *use = search->occupancy[node];
    if (!search_is_repeatable(search) || search->shape->has_gres_per_job || use->owners_only)
        return NULL;
    uint64_t state = use->fingerprint + (uint64_t)search->pass * 2 + search->partition_has_run;
    uint64_t place = scramble(state, (uintptr_t)search->demand) >> (WORD_BITS - VERDICT_BITS);
    Verdict *verdict = &search->verdicts[place];
    if (verdict->demand != search->demand || verdict->state != state)
        *verdict = (Verdict){search->demand, state, VERDICT_UNKNOWN};
    return verdict;
}

/* Is there nothing left to find out? */
static inline bool verdict_settles(const Search *search, const Verdict *verdict)
{
    return verdict && verdict->finding == VERDICT_FITS && search->nodes_only;
}
