/* Shortcuts for forecasts, which backfill asks for again cycle after cycle. */
#pragma once

#include "model/alloc/choose/verdicts.h"

/* As alloc_first_choice and alloc_is_known_to_fit. */
int recall_first_choice(const Search *search, const AllocQuery *query);
bool recall_fit(const Search *search, const Demand *demand, const NodeUse *use);

/* Drops all verdicts and recollections. */
void recall_forget(Search *search);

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
