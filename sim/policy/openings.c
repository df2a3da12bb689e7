#include "sim/policy/openings.h"

#include "sim/engine/reservations.h"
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
static Span claim(const Openings *self, const Ticket *ticket, Time start)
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
        holds_open(self->holds, inquiry->room, claim(self, ticket, start), self->open);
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

/* Goes from one release to the next, where the count of open nodes alone does not settle it. */
static bool ever_has_enough_open(Openings *self, const Ticket *ticket, int wanted, bool plain)
{
    const Needs *needs = ticket->shape->needs;
    holds_keep_up(self->holds, self->engine->now);
    Inquiry inquiry = {
        ticket, .room = rooms_when(self->rooms, needs->usable, &(NodeRoom){0}, self->holds->base)};
    for (Time time = self->engine->now; time != TIME_NEVER;) {
        if (wanted > 0 && self->engine->shortcuts) {
            int span_s = (int)(claim(self, ticket, 0).end + 1);
            time = holds_first_gap(self->holds, inquiry.room, (Span){time, TIME_NEVER}, span_s,
                                   wanted);
            if (time == TIME_NEVER || plain)
                return time != TIME_NEVER;
        }
        time = openings_find(self, &inquiry, time);
        if (openings_suffice(self, needs))
            return true;
    }
    return false;
}

static void begin_trials(Openings *self, const Needs *needs, Trials *trials)
{
    int nodes = needs->requested.nodes;
    nodeset_clear(self->open);
    find_relevant(self, needs);
    *trials = (Trials){needs->usable,
                       needs->considered,
                       nodes,
                       self->holds->era,
                       nodes - nodeset_count(self->relevant),
                       .untried_from_s = UNLIMITED};
}

static inline Trials *trials_of(Openings *self, const Needs *needs)
{
    int nodes = needs->requested.nodes;
    Trials *trials = &self->trials[((uintptr_t)needs->usable / sizeof(void *) + nodes) % TRIALS];
    if (trials->era != self->holds->era || trials->usable != needs->usable ||
        trials->considered != needs->considered || trials->nodes != nodes)
        begin_trials(self, needs, trials);
    if (trials->holds != self->holds->count)
        trials->tried_up_to_s = 0;
    trials->holds = self->holds->count;
    return trials;
}

/* Does only the number of open nodes count? */
static bool is_plain(const Openings *self, const Needs *needs)
{
    return !needs->required && !self->engine->reservations->len;
}

bool openings_is_always_tried(Openings *self, const Ticket *ticket)
{
    const Needs *needs = ticket->shape->needs;
    return is_plain(self, needs) && trials_of(self, needs)->wanted <= 0;
}

bool openings_is_ever_tried(Openings *self, const Ticket *ticket)
{
    const Needs *needs = ticket->shape->needs;
    Trials *trials = trials_of(self, needs);
    if (!is_plain(self, needs) || !self->engine->shortcuts)
        return ever_has_enough_open(self, ticket, trials->wanted, false);
    int span_s = ticket->span_s;
    if (trials->wanted > 0 && span_s > trials->tried_up_to_s && span_s < trials->untried_from_s) {
        if (ever_has_enough_open(self, ticket, trials->wanted, true))
            trials->tried_up_to_s = span_s;
        else
            trials->untried_from_s = span_s;
    }
    return span_s < trials->untried_from_s;
}
