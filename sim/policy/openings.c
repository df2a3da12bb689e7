#include "sim/policy/openings.h"

#include "sim/engine/reserved.h"
#include "sim/policy/policy.h"

void openings_init(Openings *self, Engine *engine, Holds *holds)
{
    *self = (Openings){engine, holds, rooms_new(engine), nodeset_dup(engine->up),
                       nodeset_dup(engine->up)};
}

void openings_clear(Openings *self)
{
    rooms_free(self->rooms);
    g_free(self->open);
    g_free(self->relevant);
}

/* The textbook policies let a job end just as a hold begins; backfill does not. */
Span openings_claim(const Openings *self, const Ticket *ticket, Time start)
{
    return (Span){start, start + ticket->span_s - !self->engine->options.policy->is_slurm};
}

static void find_relevant(Openings *self, const Needs *needs)
{
    const NodeSet *up = self->engine->up;
    for (int word = 0, count = up->word_count; word < count; word++)
        self->relevant->words[word] =
            self->open->words[word] |
            (needs->considered->words[word] & ~needs->usable->words[word] & up->words[word]);
}

Time openings_find(Openings *self, Inquiry *inquiry, Time start)
{
    const Engine *engine = self->engine;
    const Ticket *ticket = inquiry->ticket;
    Opening opening =
        holds_open(self->holds, inquiry->room, openings_claim(self, ticket, start), self->open);
    inquiry->first_room = opening.first_room;
    find_relevant(self, ticket->shape->needs);
    if (!engine->reservations->len)
        return opening.release;
    reservations_restrict(engine, ticket, start, ticket->span_s, self->relevant);
    nodeset_and(self->open, self->relevant);
    Time end = reservations_next_end(engine, inquiry->room->nodes, start);
    return end < self->holds->horizon ? MIN(opening.release, end) : opening.release;
}

bool openings_suffice(const Openings *self, const Needs *needs)
{
    if (needs->required && !nodeset_contains(self->relevant, needs->required))
        return false;
    return needs->requested.nodes == 1 ? !nodeset_is_empty(self->relevant)
                                       : nodeset_count(self->relevant) >= needs->requested.nodes;
}

int openings_count_bystanders(Openings *self, const Needs *needs)
{
    nodeset_clear(self->open);
    find_relevant(self, needs);
    return nodeset_count(self->relevant);
}
