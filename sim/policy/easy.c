/* The policies `fcfs`, which starts jobs strictly in order, and `easy`, which also lets any job
 * start that does not delay the first. A job that a limit holds steps aside. */
#include "sim/policy/line.h"

/* Starts the place's job and, of an array, as many tasks as it can. */
static AttemptResult start_place(Lines *lines, Line *line, int at, Starter starter)
{
    Ticket *ticket = line->tickets[at];
    Attempt attempt = {ATTEMPT_STARTED};
    while (ticket->entry && attempt.result == ATTEMPT_STARTED)
        attempt = lines->plan->start(lines->plan, ticket, starter);
    if (!ticket->entry)
        line_remove(lines->engine, line, at);
    else if (starter == STARTED_BY_MAIN || attempt.result != ATTEMPT_BUSY)
        entry_set_reason(ticket->entry, lines->engine->now, attempt.reason);
    return attempt.result;
}

/* Returns the place of the first job that has to wait for room, or the line's end. */
static int start_in_order(Lines *lines, Line *line)
{
    int at = line->first;
    while (at < line->end &&
           (!line->tickets[at] || start_place(lines, line, at, STARTED_BY_MAIN) != ATTEMPT_BUSY))
        at++;
    return at;
}

static void schedule_fcfs(void *data, G_GNUC_UNUSED Trigger trigger)
{
    Lines *lines = data;
    if (lines->engine->abandoned_tickets)
        lines_sweep(lines);
    for (Line *line = lines->lines; line < lines->lines + lines->line_count; line++)
        start_in_order(lines, line);
    lines_set_timer(lines);
}

static bool could_start(const Lines *lines, const Line *line, int at)
{
    const Ticket *ticket = line->tickets[at];
    return !ticket->entry || plan_could_start(lines->plan, ticket);
}

static int next_that_could_start(const Lines *lines, const Line *line, int at)
{
    Gate gate = lines->plan->gate(lines->plan);
    if (!gate.cpus)
        return line->end;
    while ((at = line_next_through(line, at, gate)) < line->end && !could_start(lines, line, at))
        at++;
    return at;
}

/* The first job's hold is worked out only if there is a job that it could stop. */
static void backfill_behind(Lines *lines, Line *line, int head)
{
    Plan *plan = lines->plan;
    int at = next_that_could_start(lines, line, head + 1);
    if (at >= line->end)
        return;
    const Ticket *first = line->tickets[head];
    Slot slot = plan->find(plan, first, lines->engine->now);
    if (slot.start != TIME_NEVER)
        plan->hold(plan, first, &slot);
    for (; (at = next_that_could_start(lines, line, at)) < line->end; at++)
        start_place(lines, line, at, STARTED_BY_BACKFILL);
    plan->clear(plan);
}

/* A submission calls for a pass only if there is room for it. */
static bool newcomer_could_start(const Lines *lines, const Line *line)
{
    for (int at = line->unseen; at < line->end; at++)
        if (at == line->first || (line->tickets[at] && could_start(lines, line, at)))
            return true;
    return false;
}

static void schedule_easy(void *data, Trigger trigger)
{
    Lines *lines = data;
    if (lines->engine->abandoned_tickets)
        lines_sweep(lines);
    for (Line *line = lines->lines; line < lines->lines + lines->line_count; line++) {
        if (trigger != TRIGGER_SUBMISSION || newcomer_could_start(lines, line)) {
            int head = start_in_order(lines, line);
            if (head + 1 < line->end)
                backfill_behind(lines, line, head);
        }
        line->unseen = line->end;
    }
    lines_set_timer(lines);
}

const Policy policy_fcfs = {"fcfs",
                            .bundles_tasks = true,
                            .open = lines_open,
                            .close = lines_close,
                            .enqueue = lines_enqueue,
                            .react = schedule_fcfs};
const Policy policy_easy = {"easy",
                            .bundles_tasks = true,
                            .open = lines_open,
                            .close = lines_close,
                            .enqueue = lines_enqueue,
                            .react = schedule_easy};
