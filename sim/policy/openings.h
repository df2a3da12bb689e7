/* Which nodes holds and reservations leave open to a job, whether or not they have room for it. */
#pragma once

#include "sim/policy/forecast.h"
#include "sim/policy/holds.h"

/* For which spans a job of so many of these nodes is ever tried, in one era of the holds. */
typedef struct {
    const NodeSet *usable, *considered;
    int nodes;
    uint64_t era;
    int wanted;               /* of the usable nodes, given the others */
    int holds, tried_up_to_s; /* with this many holds */
    int untried_from_s;       /* with as many or more */
} Trials;

enum { TRIALS = 509 };

typedef struct {
    Engine *engine;
    Holds *holds;
    Rooms *rooms;
    NodeSet *open;
    NodeSet *relevant; /* the open nodes, and those that lack only the job's GRES */
    Trials trials[TRIALS];
} Openings;

void openings_init(Openings *self, Engine *engine, Holds *holds);
void openings_clear(Openings *self);

/* Finds the nodes that are open from `start` for the job's span. Returns when more may be. */
Time openings_find(Openings *self, Inquiry *inquiry, Time start);

/* Whether backfill would try the job on those. */
bool openings_suffice(const Openings *self, const Needs *needs);

/* As the members of Plan that have these names. */
bool openings_is_ever_tried(Openings *self, const Ticket *ticket);
bool openings_is_always_tried(Openings *self, const Ticket *ticket);
