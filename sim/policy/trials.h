/* Whether backfill ever has enough open nodes to try a job on, which makes it count as tested. */
#pragma once

#include "sim/policy/openings.h"

/* For which spans a job of so many of these nodes is ever tried, in one era of the holds. */
typedef struct {
    const NodeSet *usable, *considered;
    int nodes;
    uint64_t era;
    int wanted;               /* of the usable nodes, given the others */
    int holds, tried_up_to_s; /* with this many holds */
    int untried_from_s;       /* with as many or more */
} TrialMemo;

enum { TRIAL_MEMOS = 509 };

/* All but `openings` begins as zero. */
typedef struct {
    Openings *openings;
    TrialMemo memos[TRIAL_MEMOS];
} Trials;

/* As the members of Plan that have these names. */
bool trials_is_ever_tried(Trials *trials, const Ticket *ticket);
bool trials_is_always_tried(Trials *trials, const Ticket *ticket);
