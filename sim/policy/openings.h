/* Which nodes holds and reservations leave open to a job, whether or not they have room for it. */
#pragma once

#include "sim/policy/forecast.h"
#include "sim/policy/holds.h"

typedef struct {
    Engine *engine;
    Holds *holds;
    Rooms *rooms;
    NodeSet *open;
    NodeSet *relevant; /* the open nodes, and those that lack only the job's GRES */
} Openings;

void openings_init(Openings *self, Engine *engine, Holds *holds);
void openings_clear(Openings *self);

/* From when to when, both included, a node must not be held. */
Span openings_claim(const Openings *self, const Ticket *ticket, Time start);

/* Finds the nodes that are open from `start` for the job's span. Returns when more may be. */
Time openings_find(Openings *self, Inquiry *inquiry, Time start);

/* Whether backfill would try the job on those. */
bool openings_suffice(const Openings *self, const Needs *needs);

/* How many nodes lack only the job's GRES. No node is then open. */
int openings_count_bystanders(Openings *self, const Needs *needs);
