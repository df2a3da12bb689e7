/* The parts of the ledger's list of expected ends that a search has read. A job that comes or goes
 * elsewhere in the list does not change where the search's batches close. */
#pragma once

#include "sim/engine/ledger.h"

enum { TRAIL_PARTS = 5 };

/* Zeroed, it is empty. */
typedef struct {
    int count;
    struct {
        EndKey from, to;
    } parts[TRAIL_PARTS];
} Trail;

/* The last part grows to take in any further ones. */
static inline void trail_add(Trail *trail, EndKey from, EndKey to)
{
    if (trail->count == TRAIL_PARTS) {
        trail->count--;
        from = MIN(from, trail->parts[trail->count].from);
        to = MAX(to, trail->parts[trail->count].to);
    }
    trail->parts[trail->count].from = from;
    trail->parts[trail->count++].to = to;
}

static inline bool trail_has(const Trail *trail, EndKey key)
{
    for (int i = 0; i < trail->count; i++)
        if (key >= trail->parts[i].from && key <= trail->parts[i].to)
            return true;
    return false;
}

/* The first part runs from where the search began to the first end that matters to it. */
static inline Time trail_first_end(const Trail *trail)
{
    return trail->count ? end_key_time(trail->parts[0].to) : TIME_NEVER;
}
