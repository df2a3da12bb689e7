/* Shortcuts for forecasts, which backfill asks for again cycle after cycle. */
#pragma once

#include "model/alloc/choose/verdicts.h"

/* The node for a one-node job, if the first that a search would try is known to serve; else -1. */
int recall_alone(const Search *search, const AllocQuery *query);

/* What a search chose for a job of several nodes, under a hash of all that it depended on. */
struct Recollection {
    uint64_t question;
    Finding finding;
    NodeSet *chosen; /* if it fits */
};

enum { RECOLLECTIONS = 1 << 14 };

/* The place for what an attempt on `nodes` finds, which later look-ups may take over; or NULL if
 * the finding would depend on more than those nodes, or the asker needs more than the choice. */
Recollection *recollection_of(const Search *search, const NodeSet *nodes);

/* `chosen` is NULL if the attempt failed. */
void recollection_keep(Recollection *recollection, const NodeSet *chosen);
