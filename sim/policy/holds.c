#include "sim/policy/holds.h"

void holds_init(Holds *holds, int node_count)
{
    *holds = (Holds){node_count, g_new0(NodeHolds, node_count), nodeset_new(node_count)};
}

void holds_free(Holds *holds)
{
    for (int node = 0; node < holds->node_count; node++)
        g_free(holds->by_node[node].spans);
    g_free(holds->by_node);
    g_free(holds->held);
}

void holds_clear(Holds *holds, Time horizon)
{
    NODESET_EACH (node, holds->held)
        holds->by_node[node].count = 0;
    nodeset_clear(holds->held);
    holds->horizon = horizon;
}

void holds_add(Holds *holds, const NodeSet *nodes, Span span)
{
    NODESET_EACH (node, nodes) {
        NodeHolds *own = &holds->by_node[node];
        if (own->count == own->capacity) {
            own->capacity = MAX(4, 2 * own->capacity);
            own->spans = g_renew(Span, own->spans, own->capacity);
        }
        int at = own->count++;
        for (; at > 0 && own->spans[at - 1].start > span.start; at--)
            own->spans[at] = own->spans[at - 1];
        own->spans[at] = span;
    }
    nodeset_or(holds->held, nodes);
}

void holds_remove(Holds *holds, const NodeSet *nodes, Span span)
{
    NODESET_EACH (node, nodes) {
        NodeHolds *own = &holds->by_node[node];
        int at = 0;
        while (own->spans[at].start != span.start || own->spans[at].end != span.end)
            at++;
        memmove(&own->spans[at], &own->spans[at + 1], (--own->count - at) * sizeof span);
    }
}

bool holds_overlap(const Holds *holds, const NodeSet *nodes, Span span)
{
    NODESET_EACH (node, nodes) {
        const Span *next = holds_next(holds, node, span.start);
        if (next && next->start < span.end)
            return true;
    }
    return false;
}

/* A span that runs straight into the next releases nothing. */
static bool releases(const Holds *holds, const NodeHolds *own, const Span *span)
{
    return span + 1 < own->spans + own->count ? span[1].start > span->end
                                              : span->end < holds->horizon;
}

Time holds_restrict(const Holds *holds, NodeSet *nodes, Span span)
{
    Time release = TIME_NEVER;
    for (int word = 0; word < nodes->word_count; word++) {
        for (uint64_t left = nodes->words[word] & holds->held->words[word]; left;
             left &= left - 1) {
            int node = word * WORD_BITS + __builtin_ctzll(left);
            const NodeHolds *own = &holds->by_node[node];
            const Span *next = holds_next(holds, node, span.start);
            if (next && next->start <= span.end)
                nodeset_remove(nodes, node);
            for (; next && next < own->spans + own->count && next->end < release; next++)
                if (releases(holds, own, next))
                    release = next->end;
        }
    }
    return release;
}

Time holds_last_release(const Holds *holds, const NodeSet *nodes, Time time)
{
    Time last = 0;
    for (int word = 0; word < nodes->word_count; word++) {
        for (uint64_t left = nodes->words[word] & holds->held->words[word]; left;
             left &= left - 1) {
            const NodeHolds *own = &holds->by_node[word * WORD_BITS + __builtin_ctzll(left)];
            for (const Span *span = own->spans; span < own->spans + own->count && span->end < time;
                 span++)
                if (span->end > last && releases(holds, own, span))
                    last = span->end;
        }
    }
    return last;
}
