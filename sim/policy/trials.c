#include "sim/policy/trials.h"

/* Goes from one release to the next, where the count of open nodes alone does not settle it. */
static bool ever_has_enough_open(Openings *self, const Ticket *ticket, int wanted, bool plain)
{
    const Needs *needs = ticket->shape->needs;
    holds_keep_up(self->holds, self->engine->now);
    Inquiry inquiry = {
        ticket, .room = rooms_when(self->rooms, needs->usable, &(NodeRoom){0}, self->holds->base)};
    for (Time time = self->engine->now; time != TIME_NEVER;) {
        if (wanted > 0 && self->engine->shortcuts) {
            int span_s = (int)(openings_claim(self, ticket, 0).end + 1);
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

static inline TrialMemo *memo_of(Trials *trials, const Needs *needs)
{
    const Holds *holds = trials->openings->holds;
    int nodes = needs->requested.nodes;
    TrialMemo *memo =
        &trials->memos[((uintptr_t)needs->usable / sizeof(void *) + nodes) % TRIAL_MEMOS];
    if (memo->era != holds->era || memo->usable != needs->usable ||
        memo->considered != needs->considered || memo->nodes != nodes)
        *memo = (TrialMemo){needs->usable,
                            needs->considered,
                            nodes,
                            holds->era,
                            nodes - openings_count_bystanders(trials->openings, needs),
                            .untried_from_s = UNLIMITED};
    if (memo->holds != holds->count)
        memo->tried_up_to_s = 0;
    memo->holds = holds->count;
    return memo;
}

/* Does only the number of open nodes count? */
static bool is_plain(const Engine *engine, const Needs *needs)
{
    return engine->shortcuts && !needs->required && !engine->reservations->len;
}

bool trials_is_always_tried(Trials *trials, const Ticket *ticket)
{
    const Needs *needs = ticket->shape->needs;
    return is_plain(trials->openings->engine, needs) && memo_of(trials, needs)->wanted <= 0;
}

bool trials_is_ever_tried(Trials *trials, const Ticket *ticket)
{
    Openings *openings = trials->openings;
    TrialMemo *memo = memo_of(trials, ticket->shape->needs);
    if (!is_plain(openings->engine, ticket->shape->needs))
        return ever_has_enough_open(openings, ticket, memo->wanted, false);
    int span_s = ticket->span_s;
    if (memo->wanted > 0 && span_s > memo->tried_up_to_s && span_s < memo->untried_from_s) {
        if (ever_has_enough_open(openings, ticket, memo->wanted, true))
            memo->tried_up_to_s = span_s;
        else
            memo->untried_from_s = span_s;
    }
    return span_s < memo->untried_from_s;
}
