#include "sim/policy/line.h"

#include "model/vector.h"
#include "sim/policy/limits.h"

static const Size no_job = {UNLIMITED, UNLIMITED};

/* Numbers the groups from 0, and returns how many there are. */
static int group_partitions(const Cluster *cluster, int *group)
{
    int count = 0;
    for (int i = 0; i < cluster->partition_count; i++)
        group[i] = -1;
    for (int seed = 0; seed < cluster->partition_count; seed++) {
        if (group[seed] >= 0)
            continue;
        g_autoptr(NodeSet) nodes = nodeset_dup(cluster->partitions[seed].nodes);
        group[seed] = count;
        for (int i = seed + 1; i < cluster->partition_count; i++) {
            if (group[i] < 0 && nodeset_overlaps(nodes, cluster->partitions[i].nodes)) {
                group[i] = count;
                nodeset_or(nodes, cluster->partitions[i].nodes);
                i = seed;
            }
        }
        count++;
    }
    return count;
}

void *lines_open(Engine *engine)
{
    const Site *site = engine->site;
    Lines *lines = g_new(Lines, 1);
    *lines =
        (Lines){engine, plan_new_for_run(engine, 1, UNLIMITED),
                .line_of = g_new(int, engine->cluster->partition_count), .due = g_ptr_array_new()};
    lines->line_count = group_partitions(engine->cluster, lines->line_of);
    lines->lines = g_new0(Line, lines->line_count);
    if (site->priority.multifactor || site->preempt.type != PREEMPT_TYPE_NONE)
        notes_add(engine->notes, NOTE_ASSUMED,
                  "the policy %s takes jobs in order of arrival: it ignores priorities and "
                  "preempts nobody",
                  engine->options.policy->name);
    return lines;
}

void lines_close(void *data)
{
    Lines *lines = data;
    for (int i = 0; i < lines->line_count; i++) {
        g_free(lines->lines[i].tickets);
        g_free(lines->lines[i].sizes);
        g_free(lines->lines[i].least);
    }
    lines->plan->free(lines->plan);
    g_free(lines->lines);
    g_free(lines->line_of);
    g_ptr_array_unref(lines->due);
    g_free(lines);
}

static Size least_of(Size a, Size b)
{
    return (Size){MIN(a.cpus, b.cpus), MIN(a.span_s, b.span_s)};
}

static Size size_at(const Line *line, unsigned at)
{
    const SizeBlock *block = &line->sizes[at / BLOCK_PLACES];
    return (Size){block->cpus[at % BLOCK_PLACES], block->span_s[at % BLOCK_PLACES]};
}

static void seat(Line *line, unsigned at, Ticket *ticket, Size size)
{
    line->tickets[at] = ticket;
    line->sizes[at / BLOCK_PLACES].cpus[at % BLOCK_PLACES] = size.cpus;
    line->sizes[at / BLOCK_PLACES].span_s[at % BLOCK_PLACES] = size.span_s;
}

static void append(Line *line, Ticket *ticket, Size size)
{
    Size *least = &line->least[line->end / BLOCK_PLACES];
    *least = line->end % BLOCK_PLACES ? least_of(*least, size) : size;
    seat(line, line->end++, ticket, size);
}

/* Moves all jobs up to the front, and leaves as much room behind them. */
static void close_ranks(Line *line)
{
    int first = line->first, end = line->end, unseen = line->unseen;
    if (2 * (end - first) >= line->capacity) {
        line->capacity = MAX(8 * BLOCK_PLACES, 2 * line->capacity);
        line->tickets = g_renew(Ticket *, line->tickets, line->capacity);
        line->sizes = g_renew(SizeBlock, line->sizes, line->capacity / BLOCK_PLACES);
        line->least = g_renew(Size, line->least, line->capacity / BLOCK_PLACES);
    }
    line->first = line->end = line->vacancies = line->unseen = 0;
    for (int at = first; at < end; at++) {
        if (line->tickets[at]) {
            append(line, line->tickets[at], size_at(line, at));
            line->unseen += at < unseen;
        }
    }
}

void lines_enqueue(void *data, Ticket *ticket)
{
    Lines *lines = data;
    Line *line = &lines->lines[lines->line_of[ticket->contract->partition->index]];
    if (line->end == line->capacity ||
        line->vacancies > BLOCK_PLACES / 2 + (line->end - line->first) / 8)
        close_ranks(line);
    append(line, ticket, (Size){ticket->shape->needs->least.cpus, ticket->span_s});
    ticket->hold = -1;
}

static inline bool gets_through(Size size, Size most, int lasting_cpus)
{
    return (size.cpus <= most.cpus) & ((size.cpus <= lasting_cpus) | (size.span_s <= most.span_s));
}

VECTORISED int line_next_through(const Line *line, int at, Gate gate)
{
    Size most = {MIN(gate.cpus, no_job.cpus - 1), (int)MIN(gate.brief_s, INT32_MAX)};
    for (int block = at / BLOCK_PLACES; block * BLOCK_PLACES < line->end; block++) {
        if (!gets_through(line->least[block], most, gate.lasting_cpus))
            continue;
        const SizeBlock *sizes = &line->sizes[block];
        int first = line->end;
        for (int i = 0; i < BLOCK_PLACES; i++) {
            int place = block * BLOCK_PLACES + i;
            int through =
                -(gets_through((Size){sizes->cpus[i], sizes->span_s[i]}, most, gate.lasting_cpus) &
                  (place >= at));
            first = MIN(first, (place & through) | (INT32_MAX & ~through));
        }
        if (first < line->end)
            return first;
    }
    return line->end;
}

static void measure_block(Line *line, int block)
{
    Size least = no_job;
    for (int at = MAX(block * BLOCK_PLACES, line->first);
         at < MIN((block + 1) * BLOCK_PLACES, line->end); at++)
        least = least_of(least, size_at(line, at));
    line->least[block] = least;
}

void line_remove(Engine *engine, Line *line, int at)
{
    Size size = size_at(line, at), least = line->least[at / BLOCK_PLACES];
    ticket_drop(engine, line->tickets[at]);
    seat(line, at, NULL, no_job);
    line->vacancies++;
    for (; line->first < line->end && !line->tickets[line->first]; line->first++)
        line->vacancies--;
    /* A short line is scanned as fast as it is measured. */
    if (line->end - line->first > 4 * BLOCK_PLACES &&
        (size.cpus == least.cpus || size.span_s == least.span_s))
        measure_block(line, at / BLOCK_PLACES);
}

void lines_sweep(Lines *lines)
{
    for (Line *line = lines->lines; line < lines->lines + lines->line_count; line++) {
        for (int at = line->first; at < line->end && lines->engine->abandoned_tickets; at++) {
            const Ticket *ticket = line->tickets[at];
            if (!ticket || ticket->entry)
                continue;
            if (ticket->hold >= 0)
                lines->plan->drop(lines->plan, ticket->hold);
            line_remove(lines->engine, line, at);
        }
    }
}

bool lines_await_budgets(const Lines *lines)
{
    const Engine *engine = lines->engine;
    return !engine->running && engine->live && limits_fade(engine->limits) &&
           engine->now < engine->last_end + YEAR_S;
}

void lines_set_timer(const Lines *lines)
{
    if (lines_await_budgets(lines))
        lines->engine->wake = MIN(lines->engine->wake, lines->engine->now + HOUR_S);
}
