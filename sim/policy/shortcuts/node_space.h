/* The backfill reservations by node, laid out for vector instructions. */
#pragma once

#include "sim/policy/backfill/plan.h"
#include "sim/policy/shortcuts/ticks.h"

/* The nth span of each of 64 nodes; TICK_NEVER for those that have fewer. A node's spans are in
 * order, and those that touch are one. */
typedef struct {
    TickBlock start, end;
} SpanLayer;

typedef struct {
    SpanLayer *layers;
    int depth, capacity;
    uint64_t fingerprint; /* of the reservations on these nodes */
} LayerStack;

typedef struct {
    int word_count;
    LayerStack *stacks; /* by word */
    TickBlock *scratch;
    int count;          /* of reservations */
    uint64_t clearings; /* so far */
    Time base;
    Time horizon; /* a span that reaches it is never released */
} NodeSpace;

void node_space_init(NodeSpace *space, int node_count);
void node_space_free(NodeSpace *space);
void node_space_clear(NodeSpace *space, Time horizon);

/* Moves `base` up if it is long past and nothing is reserved. */
void node_space_keep_up(NodeSpace *space, Time now);

/* Adds a reservation, or with -1 removes it. */
void node_space_change(NodeSpace *space, const NodeSet *nodes, TimeSpan span, int sign);

/* When the node's first span that ends after `time` begins; or TIME_NEVER. */
Time node_space_next_start(const NodeSpace *space, int node, Time time);
/* The first time from `from` on at which the node is not reserved for `planned_s`; or TIME_NEVER.
 */
Time node_space_gap_on(const NodeSpace *space, int node, Time from, int planned_s);
bool node_space_overlap(const NodeSpace *space, const NodeSet *nodes, TimeSpan span);

/* The rest look at the nodes of `room`, which has the same base. */

/* A hash of the reservations on those nodes. */
uint64_t node_space_fingerprint(const NodeSpace *space, const RoomTimes *room);

typedef struct {
    Time release;    /* when one of all the nodes is next released */
    Time first_room; /* when one of the open nodes has room */
} Opening;

/* Sets `open` to the nodes that are not reserved at any time in [start, end]. */
Opening node_space_open(const NodeSpace *space, const RoomTimes *room, TimeSpan span,
                        NodeSet *open);

/* The last release up to `time`; or some time long past. */
Time node_space_last_release(const NodeSpace *space, const RoomTimes *room, Time time);

/* The first time `within` at which `count` nodes have room and stay open for `planned_s`; or
 * TIME_NEVER. */
Time node_space_first_gap(NodeSpace *space, const RoomTimes *room, TimeSpan within, int planned_s,
                          int count);
