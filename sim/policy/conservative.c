/* The policy `conservative`: every job is promised a start when it arrives, and all promises are
 * made again, in queue order, when a job ends. */
#include "sim/policy/line.h"

static void withdraw(Lines *lines, Ticket *ticket)
{
    if (ticket->hold >= 0)
        lines->plan->drop(lines->plan, ticket->hold);
    ticket->hold = -1;
}

/* `rank` tells in which order promises for the same second were made. */
static void promise(Lines *lines, Ticket *ticket)
{
    Engine *engine = lines->engine;
    Time before = ticket->hold >= 0 ? ticket->promised_start : TIME_NEVER;
    withdraw(lines, ticket);
    const Reason *obstacle = attempt_obstacle(engine, ticket);
    Slot slot = obstacle ? (Slot){TIME_NEVER} : lines->plan->find(lines->plan, ticket, engine->now);
    ticket->promised_start = slot.start;
    entry_set_reason(ticket->entry, engine->now, obstacle ? obstacle : &reason_resources);
    if (slot.start == TIME_NEVER)
        return;
    ticket->hold = lines->plan->hold(lines->plan, ticket, &slot);
    if (slot.start != before)
        ticket->rank = ++lines->promises;
}

static int promised_first(const void *a, const void *b)
{
    uint64_t first = (*(Ticket *const *)a)->rank, second = (*(Ticket *const *)b)->rank;
    return (first > second) - (first < second);
}

/* On a cluster a job can miss its start, as when another overruns. It then waits for the next
 * end to be promised a new one. */
static void start_due(Lines *lines)
{
    Engine *engine = lines->engine;
    GPtrArray *due = lines->due;
    due->len = 0;
    engine->wake = TIME_NEVER;
    engine->wakes_first = !engine->ledger;
    for (const Line *line = lines->lines; line < lines->lines + lines->line_count; line++) {
        for (int at = line->first; at < line->end; at++) {
            Ticket *ticket = line->tickets[at];
            if (!ticket)
                continue;
            if (ticket->promised_start <= engine->now)
                g_ptr_array_add(due, ticket);
            else
                engine->wake = MIN(engine->wake, ticket->promised_start);
        }
    }
    g_ptr_array_sort(due, promised_first);
    for (guint i = 0; i < due->len; i++) {
        Ticket *ticket = due->pdata[i];
        withdraw(lines, ticket);
        if (ticket->entry)
            lines->plan->start(lines->plan, ticket, STARTED_BY_MAIN);
        ticket->promised_start = TIME_NEVER;
    }
    lines_sweep(lines);
}

static void schedule(void *data, Trigger trigger)
{
    Lines *lines = data;
    bool all =
        trigger == TRIGGER_TIMER ? lines_await_budgets(lines) : trigger != TRIGGER_SUBMISSION;
    lines_sweep(lines);
    for (Line *line = lines->lines; line < lines->lines + lines->line_count; line++) {
        for (int at = all ? line->first : line->unseen; at < line->end; at++)
            if (line->tickets[at])
                promise(lines, line->tickets[at]);
        line->unseen = line->end;
    }
    /* On a cluster, the jobs that end in this second must leave first. */
    if (lines->engine->ledger && trigger != TRIGGER_TIMER && trigger != TRIGGER_SETTLE)
        lines->engine->wake = lines->engine->now;
    else
        start_due(lines);
    lines_set_timer(lines);
}

const Policy policy_conservative = {"conservative", .open = lines_open, .close = lines_close,
                                    .enqueue = lines_enqueue, .react = schedule};
