/* A shortcut: backfill asks for the same forecasts cycle after cycle, so the nodes that a search
 * chose for a job of several are kept, under a hash of all that the choice depended on. */
#pragma once

#include "model/alloc/choose/verdicts.h"

struct Recollection {
    uint64_t question;
    Finding finding;
    NodeSet *chosen; /* if it fits */
};

enum { RECOLLECTIONS = 1 << 12 };

/* The place for what an attempt on `nodes` finds, which later look-ups may take over; or NULL if
 * the finding would depend on more than those nodes, or the asker needs more than the choice. */
Recollection *recollection_of(const Search *search, const NodeSet *nodes);

/* `chosen` is NULL if the attempt failed. */
void recollection_keep(Recollection *recollection, const NodeSet *chosen);
