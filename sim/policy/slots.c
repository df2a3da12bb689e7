#include "sim/policy/slots.h"

#include "sim/engine/catalogue.h"
#include "sim/engine/reservations.h"
#include "sim/policy/forecast.h"
#include "sim/policy/policy.h"
#include "sim/policy/precedents.h"
#include "sim/policy/preemption.h"

/* For the rest of this cycle, jobs of this shape that last as long find no slot in the window. */
typedef struct {
    uint64_t era;
    int from_s;
} Hopeless;

/* For which spans a job of so many of these nodes is ever tried, in one era of the holds. */
typedef struct {
    const NodeSet *usable, *considered;
    int nodes;
    uint64_t era;
    int wanted;               /* of the usable nodes, given the others */
    int holds, tried_up_to_s; /* with this many holds */
    int untried_from_s;       /* with as many or more */
} Trials;

enum { TRIALS_BITS = 7 };

struct Slots {
    Engine *engine;
    Holds *holds;
    int window_s;
    Rooms *rooms;
    Forecaster *forecaster;
    Precedents *precedents;
    NodeSet *open, *chosen;
    NodeSet *relevant; /* the open nodes, and those that lack only the job's GRES */
    GArray *hopeless;  /* by shape */
    Trail trail;
    Trials trials[1 << TRIALS_BITS];
};

Slots *slots_new(Engine *engine, Holds *holds, int resolution_s, int window_s)
{
    Slots *self = g_new(Slots, 1);
    *self = (Slots){engine,
                    holds,
                    window_s,
                    rooms_new(engine),
                    forecaster_new(engine),
                    precedents_new(engine, holds, resolution_s),
                    nodeset_dup(engine->up),
                    nodeset_dup(engine->up),
                    nodeset_dup(engine->up),
                    g_array_new(FALSE, TRUE, sizeof(Hopeless))};
    return self;
}

void slots_free(Slots *self)
{
    forecaster_free(self->forecaster);
    precedents_free(self->precedents);
    rooms_free(self->rooms);
    g_array_unref(self->hopeless);
    g_free(self->open);
    g_free(self->chosen);

    g_free(self->relevant);
    g_free(self);
}

/* The textbook policies let a job end just as a hold begins; backfill does not. */
static Span claim(const Slots *self, const Ticket *ticket, Time start)
{
    return (Span){start, start + ticket->span_s - !self->engine->options.policy->is_slurm};
}

static bool may_preempt(const Slots *self, const Ticket *ticket)
{
    int victims = 0;
    preemption_candidates(self->engine->preemption, ticket, &victims);
    return victims > 0;
}

static const NodeRoom no_need;

static void find_relevant(Slots *self, const Needs *needs)
{
    const NodeSet *up = self->engine->up;
    for (int word = 0, count = up->word_count; word < count; word++)
        self->relevant->words[word] =
            self->open->words[word] |
            (needs->considered->words[word] & ~needs->usable->words[word] & up->words[word]);
}

/* A preemptor may find room anywhere at any time, as may any job without shortcuts. */
static Inquiry inquire(Slots *self, const Ticket *ticket)
{
    const Engine *engine = self->engine;
    const Needs *needs = ticket->shape->needs;
    Inquiry inquiry = {ticket, may_preempt(self, ticket), self->open, self->relevant, &self->trail};
    self->trail.count = 0;
    bool bounded = engine->shortcuts && !inquiry.preempts;
    holds_keep_up(self->holds, engine->now);
    inquiry.room = inquiry.floor = rooms_when(
        self->rooms, needs->usable, bounded ? &needs->least_per_node : &no_need, self->holds->base);
    if (bounded && !same_room(&needs->floor, &needs->least_per_node))
        inquiry.floor = rooms_when(self->rooms, needs->usable, &needs->floor, self->holds->base);
    return inquiry;
}

/* Finds the nodes that are open from `start` for the job's span. Returns when more may be. */
static Time find_open(Slots *self, Inquiry *inquiry, Time start)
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

static bool enough_are_open(const Slots *self, const Needs *needs)
{
    if (needs->required && !nodeset_contains(self->relevant, needs->required))
        return false;
    return needs->requested.nodes == 1 ? !nodeset_is_empty(self->relevant)
                                       : nodeset_count(self->relevant) >= needs->requested.nodes;
}

/* Stretches that end before enough nodes have both room and a gap find nothing. Returns the
 * beginning of the first that may, from `time` on; TIME_NEVER if none does within the window. */
static Time skip_stretches(Slots *self, const Inquiry *inquiry, Time time)
{
    const Engine *engine = self->engine;
    const Ticket *ticket = inquiry->ticket;
    if (!engine->shortcuts || !self->holds->count || time == TIME_NEVER)
        return time;
    Span within = {time, engine->now + self->window_s};
    Time gap = holds_first_gap(self->holds, inquiry->room, within, ticket->span_s,
                               ticket->shape->needs->least.nodes);
    if (gap == TIME_NEVER || gap == time)
        return gap;
    /* A stretch includes its end, so one that ends at the gap finds a job that ends just then. */
    Time release = holds_last_release(self->holds, inquiry->room, gap);
    if (release == gap && ledger_has_ending(engine->ledger, gap))
        release = holds_last_release(self->holds, inquiry->room, gap - 1);
    if (engine->reservations->len)
        release = MAX(release, reservations_last_end(engine, inquiry->room->nodes,
                                                     MIN(gap, self->holds->horizon)));
    return MAX(time, release);
}

/* Goes from one release to the next, where the count of open nodes alone does not settle it. */
static bool ever_has_enough_open(Slots *self, const Ticket *ticket, int wanted, bool plain)
{
    const Needs *needs = ticket->shape->needs;
    holds_keep_up(self->holds, self->engine->now);
    Inquiry inquiry = {ticket,
                       .room = rooms_when(self->rooms, needs->usable, &no_need, self->holds->base)};
    for (Time time = self->engine->now; time != TIME_NEVER;) {
        if (wanted > 0 && self->engine->shortcuts) {
            int span_s = (int)(claim(self, ticket, 0).end + 1);
            time = holds_first_gap(self->holds, inquiry.room, (Span){time, TIME_NEVER}, span_s,
                                   wanted);
            if (time == TIME_NEVER || plain)
                return time != TIME_NEVER;
        }
        time = find_open(self, &inquiry, time);
        if (enough_are_open(self, needs))
            return true;
    }
    return false;
}

static Trials *trials_of(Slots *self, const Needs *needs)
{
    int nodes = needs->requested.nodes;
    Trials *trials = &self->trials[scramble((uintptr_t)needs->usable, nodes) >> (64 - TRIALS_BITS)];
    if (trials->era != self->holds->era || trials->usable != needs->usable ||
        trials->considered != needs->considered || trials->nodes != nodes) {
        nodeset_clear(self->open);
        find_relevant(self, needs);
        *trials = (Trials){needs->usable,
                           needs->considered,
                           nodes,
                           self->holds->era,
                           nodes - nodeset_count(self->relevant),
                           .untried_from_s = UNLIMITED};
    }
    if (trials->holds != self->holds->count)
        trials->tried_up_to_s = 0;
    trials->holds = self->holds->count;
    return trials;
}

/* Does only the number of open nodes count? */
static bool is_plain(const Slots *self, const Needs *needs)
{
    return !needs->required && !self->engine->reservations->len;
}

bool slots_is_always_tried(Slots *self, const Ticket *ticket)
{
    const Needs *needs = ticket->shape->needs;
    return is_plain(self, needs) && trials_of(self, needs)->wanted <= 0;
}

bool slots_is_ever_tried(Slots *self, const Ticket *ticket)
{
    const Needs *needs = ticket->shape->needs;
    Trials *trials = trials_of(self, needs);
    if (!is_plain(self, needs) || !self->engine->shortcuts)
        return ever_has_enough_open(self, ticket, trials->wanted, false);
    int span_s = ticket->span_s;
    if (trials->wanted > 0 && span_s > trials->tried_up_to_s && span_s < trials->untried_from_s)
        *(ever_has_enough_open(self, ticket, trials->wanted, true) ? &trials->tried_up_to_s
                                                                   : &trials->untried_from_s) =
            span_s;
    return span_s < trials->untried_from_s;
}

static Hopeless *hopeless_of(Slots *self, const Shape *shape)
{
    if (shape->id >= (int)self->hopeless->len)
        g_array_set_size(self->hopeless, shape->id + 1);
    Hopeless *hopeless = &g_array_index(self->hopeless, Hopeless, shape->id);
    if (hopeless->era != self->holds->era)
        *hopeless = (Hopeless){self->holds->era, UNLIMITED};
    return hopeless;
}

/* Backfill searches from one release of a hold to the next, each time on the nodes that are open
 * from the first. If the job would start so late that it runs into a hold after all, the search
 * begins again at that start. */
static Slot search(Slots *self, Inquiry *inquiry, Time time)
{
    const Ticket *ticket = inquiry->ticket;
    Slot slot = {TIME_NEVER, self->chosen, self->open};
    while (time != TIME_NEVER) {
        Time release = find_open(self, inquiry, time), start = TIME_NEVER;
        if (enough_are_open(self, ticket->shape->needs))
            start = forecast(self->forecaster, inquiry, time, release, self->chosen);
        if (start == TIME_NEVER) {
            time = skip_stretches(self, inquiry, release);
        } else if (start > time && holds_overlap(self->holds, self->chosen,
                                                 (Span){start, start + ticket->span_s})) {
            time = start;
        } else {
            slot.start = start <= self->engine->now + self->window_s ? start : TIME_NEVER;
            break;
        }
    }
    return slot;
}

/* Slurm admits a few jobs that it then cannot place even in the empty partition. Searching all of
 * the future for each in every cycle would be slow and all but surely vain, so these are only tried
 * as things stand. */
static Slot try_now(Slots *self, Inquiry *inquiry, Time from)
{
    Time now = self->engine->now;
    find_open(self, inquiry, now);
    bool fits = from == now && enough_are_open(self, inquiry->ticket->shape->needs) &&
                forecast(self->forecaster, inquiry, now, now, self->chosen) == now;
    return (Slot){fits ? now : TIME_NEVER, self->chosen, self->open};
}

Slot slots_find(Slots *self, const Ticket *ticket, Time from)
{
    const Engine *engine = self->engine;
    Hopeless *hopeless = hopeless_of(self, ticket->shape);
    if (ticket->span_s >= hopeless->from_s)
        return (Slot){TIME_NEVER};
    bool is_placeable = catalogue_typical_placement(engine->catalogue, ticket->shape);
    Inquiry inquiry = inquire(self, ticket);
    if (!is_placeable)
        return try_now(self, &inquiry, from);
    Precedent *precedent = from == engine->now ? precedent_for(self->precedents, &inquiry) : NULL;
    Time start = precedent ? precedent_recall(self->precedents, precedent, &inquiry, self->chosen)
                           : TIME_NEVER;
    if (start != TIME_NEVER)
        return (Slot){start, self->chosen};
    Time first = skip_stretches(self, &inquiry, from);
    bool room_only_shrinks =
        engine->options.policy->is_slurm && engine->site->preempt.type == PREEMPT_TYPE_NONE;
    if (first == TIME_NEVER && from == engine->now && room_only_shrinks)
        hopeless->from_s = ticket->span_s;
    Slot slot = search(self, &inquiry, first);
    if (precedent)
        precedent_keep(self->precedents, precedent, &inquiry, first, slot.start, slot.nodes);
    return slot;
}

int slots_longest_start(Slots *self, const Ticket *ticket)
{
    const Engine *engine = self->engine;
    const Needs *needs = ticket->shape->needs;
    if (may_preempt(self, ticket))
        return ticket->span_s;
    Totals sum = {0};
    Time longest_s = 0;
    const NodeSet *roomy = rooms_now(self->rooms, needs->usable, &needs->least_per_node);
    NODESET_EACH (node, roomy) {
        Time hold = holds_next_start(self->holds, node, engine->now);
        longest_s = MAX(longest_s, hold - engine->now);
        if (hold >= engine->now + ticket->span_s &&
            room_completes(&sum, node_use_room(engine->ledger->occupancy[node]), &needs->least))
            return ticket->span_s;
    }
    return (int)MIN(longest_s, ticket->span_s - 1);
}

/* A job with --time-min gets as long as it can have without running into a hold or reservation. */
static int longest_limit_s(Slots *self, const Inquiry *inquiry)
{
    const Engine *engine = self->engine;
    const Ticket *ticket = inquiry->ticket;
    if (forecast(self->forecaster, inquiry, engine->now, engine->now, self->chosen) != engine->now)
        return ticket->span_s;
    nodeset_copy(self->open, self->chosen);
    Time end = MIN(engine->now + ticket->limit_s,
                   reservations_next_start(engine, self->chosen, engine->now));
    NODESET_EACH (node, self->chosen)
        end = MIN(end, holds_next_start(self->holds, node, engine->now));
    int limit_s = (int)(end - engine->now);
    return limit_s == ticket->limit_s ? limit_s : MAX(ticket->span_s, limit_s - limit_s % MINUTE_S);
}

/* Any node that is open will do, not only those of the forecast. */
Attempt slots_start(Slots *self, Ticket *ticket, Starter starter)
{
    Inquiry inquiry = inquire(self, ticket);
    find_open(self, &inquiry, self->engine->now);
    int limit_s = ticket->entry->run.job->terms->min_limit_s ? longest_limit_s(self, &inquiry)
                                                             : ticket->limit_s;
    return attempt_start(self->engine, ticket, self->open, starter, limit_s);
}
