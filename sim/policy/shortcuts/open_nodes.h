/* Which nodes reservations of both kinds leave open to a job, whether or not they have room for it.
 */
#pragma once

#include "sim/policy/shortcuts/node_space.h"
#include "sim/policy/shortcuts/will_run.h"

typedef struct {
    Controller *ctld;
    NodeSpace *space;
    int margin_s; /* as in PlanRules */
    RoomCache *rooms;
    NodeSet *open;
    NodeSet *relevant; /* the open nodes, and those that lack only the job's GRES */
} OpenNodes;

void open_nodes_init(OpenNodes *self, Controller *ctld, NodeSpace *space, int margin_s);
void open_nodes_clear(OpenNodes *self);

/* Finds the nodes that are open from `start` for the job's span. Returns when more may be. */
Time open_nodes_find(OpenNodes *self, WillRunQuery *query, Time start);

/* Whether backfill would try the job on those. */
bool open_nodes_suffice(const OpenNodes *self, const Needs *needs);

/* How many nodes lack only the job's GRES. No node is then open. */
int open_nodes_count_without_gres(OpenNodes *self, const Needs *needs);
