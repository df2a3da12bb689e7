#include "sim/policy/precedents.h"

struct Precedent {
    uint64_t question;
    uint64_t version; /* of the ledger, up to which it is known to stand */
    Time expires;     /* the passing of time alone changes nothing before then */
    Time first, start;
    NodeSet *nodes;
    Trail trail;
};

enum {
    PRECEDENTS = 1 << 13,
    MOST_CHANGES = 64, /* checking more takes as long as searching */
};

struct Precedents {
    const Engine *engine;
    const Holds *holds;
    int resolution_s;
    /* A job keeps its place in the table, and so in the processor's cache. The tasks of an array
     * take the places after it. */
    const Ticket *last;
    int repeats;
    Precedent table[PRECEDENTS];
};

Precedents *precedents_new(const Engine *engine, const Holds *holds, int resolution_s)
{
    Precedents *precedents = g_new0(Precedents, 1);
    precedents->engine = engine;
    precedents->holds = holds;
    precedents->resolution_s = resolution_s;
    return precedents;
}

void precedents_free(Precedents *precedents)
{
    for (int i = 0; i < PRECEDENTS; i++)
        g_free(precedents->table[i].nodes);
    g_free(precedents);
}

Precedent *precedent_for(Precedents *precedents, const Inquiry *inquiry)
{
    const Engine *engine = precedents->engine;
    const Ticket *ticket = inquiry->ticket;
    if (!engine->shortcuts || inquiry->preempts || engine->reservations->len ||
        engine->site->backfill.busy_nodes || ticket->shape->request->switches ||
        !alloc_is_local(engine->allocator, ticket->shape->demand))
        return NULL;
    uint64_t job = (uint64_t)ticket->shape->id << 32 | ticket->contract->id,
             terms = (uint64_t)engine->site_version << 32 | ticket->span_s;
    uint64_t question =
        scramble(scramble(holds_fingerprint(precedents->holds, inquiry->room), job), terms);
    precedents->repeats = ticket == precedents->last ? precedents->repeats + 1 : 0;
    precedents->last = ticket;
    Precedent *precedent =
        &precedents->table[(scramble((uintptr_t)ticket, 0) + precedents->repeats) % PRECEDENTS];
    if (precedent->question != question) {
        precedent->question = question;
        precedent->expires = INT64_MIN;
    }
    return precedent;
}

/* A job that came or went changes its node only until its expected end. Before `first`, that node
 * matters only if it now has room. */
static bool concerns(const Precedents *precedents, const Precedent *precedent,
                     const Inquiry *inquiry, const NodeChange *change)
{
    if (trail_has(&precedent->trail, change->end))
        return true;
    if (!nodeset_has(inquiry->room->nodes, change->node))
        return false;
    const Holds *holds = precedents->holds;
    int span_s = inquiry->ticket->span_s, node = change->node;
    Time until = MIN(end_key_time(change->end), precedent->start), now = precedents->engine->now;
    Time room =
        tick_time(inquiry->room->blocks[node / WORD_BITS].of[node % WORD_BITS], holds->base);
    return holds_gap_on(holds, node, MAX(now, MIN(room, precedent->first)), span_s) <= until;
}

bool precedent_recall(Precedents *precedents, Precedent *precedent, const Inquiry *inquiry,
                      Slot *slot)
{
    const Ledger *ledger = precedents->engine->ledger;
    if (precedents->engine->now >= precedent->expires ||
        ledger->version - precedent->version > MOST_CHANGES)
        return false;
    for (; precedent->version < ledger->version; precedent->version++)
        if (concerns(precedents, precedent, inquiry,
                     &ledger->journal[precedent->version % JOURNAL_SIZE]))
            return false;
    nodeset_copy(slot->nodes, precedent->nodes);
    slot->start = precedent->start;
    return true;
}

/* Holds begin and end only at multiples of the resolution. */
static Time next_edge(const Precedents *precedents, Time time)
{
    return time - time % precedents->resolution_s + precedents->resolution_s;
}

/* A search that began with the present finds other nodes open once either end of the job's span
 * passes the edge of a hold, and other batches once the first has begun. */
static Time expiry(const Precedents *precedents, const Inquiry *inquiry, Time first)
{
    Time now = precedents->engine->now;
    int span_s = inquiry->ticket->span_s;
    if (first > now)
        return first;
    Time edge = MIN(next_edge(precedents, now), next_edge(precedents, now + span_s - 1) - span_s);
    return MIN(edge, trail_first_end(inquiry->trail));
}

void precedent_keep(Precedents *precedents, Precedent *precedent, const Inquiry *inquiry,
                    Time first, const Slot *slot)
{
    const Engine *engine = precedents->engine;
    if (slot->start == engine->now || slot->start == TIME_NEVER)
        return;
    if (!precedent->nodes)
        precedent->nodes = nodeset_dup(slot->nodes);
    nodeset_copy(precedent->nodes, slot->nodes);
    precedent->version = engine->ledger->version;
    precedent->expires = expiry(precedents, inquiry, first);
    precedent->first = first;
    precedent->start = slot->start;
    precedent->trail = *inquiry->trail;
}
