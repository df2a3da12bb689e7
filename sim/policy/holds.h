/* Whole nodes promised to pending jobs for stretches of time. */
#pragma once

#include "sim/policy/ticks.h"

typedef struct {
    Time start, end;
} Span;

/* The nth span of each of 64 nodes; TICK_NEVER for those that have fewer. A node's spans are in
 * order, and those that touch are one. */
typedef struct {
    TickBlock start, end;
} Layer;

typedef struct {
    Layer *layers;
    int depth, capacity;
    uint64_t fingerprint; /* of the holds on these nodes */
} LayerStack;

typedef struct {
    int word_count;
    LayerStack *stacks; /* by word */
    TickBlock *scratch;
    int count;    /* of holds */
    uint64_t era; /* rises with each clearing */
    Time base;
    Time horizon; /* a span that reaches it is never released */
} Holds;

void holds_init(Holds *holds, int node_count);
void holds_free(Holds *holds);
void holds_clear(Holds *holds, Time horizon);

/* Moves `base` up if it is long past and nothing is held. */
void holds_keep_up(Holds *holds, Time now);

void holds_add(Holds *holds, const NodeSet *nodes, Span span);
void holds_remove(Holds *holds, const NodeSet *nodes, Span span);

/* When the node's first span that ends after `time` begins; or TIME_NEVER. */
Time holds_next_start(const Holds *holds, int node, Time time);
/* The first time from `from` on at which the node is not held for `span_s`; or TIME_NEVER. */
Time holds_gap_on(const Holds *holds, int node, Time from, int span_s);
bool holds_overlap(const Holds *holds, const NodeSet *nodes, Span span);

/* The rest look at the nodes of `room`, which has the same base. */

/* Equal, all but surely, only if the holds are. */
uint64_t holds_fingerprint(const Holds *holds, const RoomTimes *room);

typedef struct {
    Time release;    /* when one of all the nodes is next released */
    Time first_room; /* when one of the open nodes has room */
} Opening;

/* Sets `open` to the nodes that are not held at any time in [start, end]. */
Opening holds_open(const Holds *holds, const RoomTimes *room, Span span, NodeSet *open);

/* The last release up to `time`; or some time long past. */
Time holds_last_release(const Holds *holds, const RoomTimes *room, Time time);

/* The first time `within` at which `count` nodes have room and stay open for `span_s`; or
 * TIME_NEVER. */
Time holds_first_gap(Holds *holds, const RoomTimes *room, Span within, int span_s, int count);
