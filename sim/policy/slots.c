#include "sim/policy/slots.h"

#include "sim/engine/catalogue.h"
#include "sim/engine/reserved.h"

#include "sim/policy/policy.h"
#include "sim/policy/precedents.h"
#include "sim/policy/preemption.h"
#include "sim/policy/slate.h"

struct Slots {
    Engine *engine;
    Holds *holds;
    int window_s;
    Forecaster *forecaster;
    Precedents *precedents;
    NodeSet *chosen;
    Slate no_slot_from_s; /* by shape: a span */
    Trail trail;
    Openings *openings;
};

Slots *slots_new(Openings *openings, int resolution_s, int window_s)
{
    Engine *engine = openings->engine;
    Slots *self = g_new(Slots, 1);
    *self = (Slots){engine,
                    openings->holds,
                    window_s,
                    forecaster_new(engine),
                    precedents_new(engine, openings->holds, resolution_s),
                    nodeset_dup(engine->up),
                    {UNLIMITED},
                    .openings = openings};
    return self;
}

void slots_free(Slots *self)
{
    forecaster_free(self->forecaster);
    precedents_free(self->precedents);
    slate_clear(&self->no_slot_from_s);
    g_free(self->chosen);
    g_free(self);
}

void slots_forget(Slots *self)
{
    slate_wipe(&self->no_slot_from_s);
}

static bool may_preempt(const Slots *self, const Ticket *ticket)
{
    int victims = 0;
    preemption_candidates(self->engine->preemption, ticket, &victims);
    return victims > 0;
}

/* A preemptor may find room anywhere at any time, as may any job without shortcuts. */
static Inquiry inquire(Slots *self, const Ticket *ticket)
{
    const Engine *engine = self->engine;
    const Needs *needs = ticket->shape->needs;
    Inquiry inquiry = {ticket, may_preempt(self, ticket), self->openings->open,
                       self->openings->relevant, &self->trail};
    self->trail.count = 0;
    bool bounded = engine->shortcuts && !inquiry.preempts;
    holds_keep_up(self->holds, engine->now);
    inquiry.room = inquiry.floor =
        rooms_when(self->openings->rooms, needs->usable,
                   bounded ? &needs->least_per_node : &(NodeRoom){0}, self->holds->base);
    if (bounded && !same_room(&needs->floor, &needs->least_per_node))
        inquiry.floor =
            rooms_when(self->openings->rooms, needs->usable, &needs->floor, self->holds->base);
    return inquiry;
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

/* Backfill searches from one release of a hold to the next, each time on the nodes that are open
 * from the first. If the job would start so late that it runs into a hold after all, the search
 * begins again at that start. */
static Slot search(Slots *self, Inquiry *inquiry, Time time)
{
    const Ticket *ticket = inquiry->ticket;
    Slot slot = {TIME_NEVER, self->chosen, self->openings->open};
    while (time != TIME_NEVER) {
        Time release = openings_find(self->openings, inquiry, time), start = TIME_NEVER;
        if (openings_suffice(self->openings, ticket->shape->needs))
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
    openings_find(self->openings, inquiry, now);
    bool fits = from == now && openings_suffice(self->openings, inquiry->ticket->shape->needs) &&
                forecast(self->forecaster, inquiry, now, now, self->chosen) == now;
    return (Slot){fits ? now : TIME_NEVER, self->chosen, self->openings->open};
}

static Slot search_from(Slots *self, Inquiry *inquiry, Time from)
{
    const Engine *engine = self->engine;
    Precedent *precedent = from == engine->now ? precedent_for(self->precedents, inquiry) : NULL;
    Slot slot = {TIME_NEVER, self->chosen};
    if (precedent && precedent_recall(self->precedents, precedent, inquiry, &slot))
        return slot;
    Time first = skip_stretches(self, inquiry, from);
    bool room_only_shrinks =
        engine->options.policy->is_slurm && engine->site->preempt.type == PREEMPT_TYPE_NONE;
    if (first == TIME_NEVER && from == engine->now && room_only_shrinks)
        *slate_at(&self->no_slot_from_s, inquiry->ticket->shape->id) = inquiry->ticket->span_s;
    slot = search(self, inquiry, first);
    if (precedent)
        precedent_keep(self->precedents, precedent, inquiry, first, &slot);
    return slot;
}

Slot slots_find(Slots *self, const Ticket *ticket, Time from)
{
    if (ticket->span_s >= slate_read(&self->no_slot_from_s, ticket->shape->id))
        return (Slot){TIME_NEVER};
    bool is_placeable = catalogue_typical_placement(self->engine->catalogue, ticket->shape);
    Inquiry inquiry = inquire(self, ticket);
    return (is_placeable ? search_from : try_now)(self, &inquiry, from);
}

int slots_longest_start(Slots *self, const Ticket *ticket)
{
    const Engine *engine = self->engine;
    const Needs *needs = ticket->shape->needs;
    if (may_preempt(self, ticket))
        return ticket->span_s;
    Totals sum = {0};
    Time longest_s = 0;
    const NodeSet *roomy = rooms_now(self->openings->rooms, needs->usable, &needs->least_per_node);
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
    nodeset_copy(self->openings->open, self->chosen);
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
    openings_find(self->openings, &inquiry, self->engine->now);
    int limit_s = ticket->entry->run.job->terms->min_limit_s ? longest_limit_s(self, &inquiry)
                                                             : ticket->limit_s;
    return attempt_start(self->engine, ticket, self->openings->open, starter, limit_s);
}
