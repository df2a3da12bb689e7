/* Whole nodes promised to pending jobs for stretches of time. */
#pragma once

#include "sim/engine/entry.h"

typedef struct {
    Time start, end;
} Span;

typedef struct {
    Span *spans; /* in order, and apart or touching */
    int count, capacity;
} NodeHolds;

typedef struct {
    int node_count;
    NodeHolds *by_node;
    NodeSet *held; /* those with any span */
    Time horizon;  /* no span goes beyond it, and one that reaches it is never released */
} Holds;

void holds_init(Holds *holds, int node_count);
void holds_free(Holds *holds);
void holds_clear(Holds *holds, Time horizon);
void holds_add(Holds *holds, const NodeSet *nodes, Span span);
void holds_remove(Holds *holds, const NodeSet *nodes, Span span);

/* The node's first span that ends after `time`, or NULL. */
static inline const Span *holds_next(const Holds *holds, int node, Time time)
{
    const NodeHolds *own = &holds->by_node[node];
    for (int i = 0; i < own->count; i++)
        if (own->spans[i].end > time)
            return &own->spans[i];
    return NULL;
}

bool holds_overlap(const Holds *holds, const NodeSet *nodes, Span span);

/* Takes from `nodes` those that are held at some time in [start, end]. Returns when the first of
 * all `nodes` is next released, or TIME_NEVER. */
Time holds_restrict(const Holds *holds, NodeSet *nodes, Span span);

/* The last release of any of the nodes before `time`, or 0. */
Time holds_last_release(const Holds *holds, const NodeSet *nodes, Time time);

/* The first time from `time` on at which the node is open for `span_s`; or TIME_NEVER. */
static inline Time holds_first_gap(const Holds *holds, int node, Time time, int span_s)
{
    const NodeHolds *own = &holds->by_node[node];
    for (int i = 0; i < own->count && own->spans[i].start - span_s < time; i++)
        if (own->spans[i].end > time)
            time = own->spans[i].end == holds->horizon ? TIME_NEVER : own->spans[i].end;
    return time;
}
