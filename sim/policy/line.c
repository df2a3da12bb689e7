#include "sim/policy/line.h"

#include "sim/policy/limits.h"

enum { BLOCK = 32 }; /* places */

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
        g_free(lines->lines[i].places);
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

static void append(Line *line, Place place)
{
    Size *least = &line->least[line->end / BLOCK];
    *least = line->end % BLOCK ? least_of(*least, place.size) : place.size;
    line->places[line->end++] = place;
}

/* Moves all jobs up to the front, and leaves as much room behind them. */
static void close_ranks(Line *line)
{
    int first = line->first, end = line->end, unseen = line->unseen;
    if (2 * (end - first) >= line->capacity) {
        line->capacity = MAX(8 * BLOCK, 2 * line->capacity);
        line->places = g_renew(Place, line->places, line->capacity);
        line->least = g_renew(Size, line->least, line->capacity / BLOCK);
    }
    line->first = line->end = line->vacancies = line->unseen = 0;
    for (int at = first; at < end; at++) {
        if (line->places[at].ticket) {
            append(line, line->places[at]);
            line->unseen += at < unseen;
        }
    }
}

void lines_enqueue(void *data, Ticket *ticket)
{
    Lines *lines = data;
    Line *line = &lines->lines[lines->line_of[ticket->contract->partition->index]];
    if (line->end == line->capacity || line->vacancies > BLOCK / 2 + (line->end - line->first) / 8)
        close_ranks(line);
    append(line, (Place){{ticket->shape->needs->least.cpus, ticket->span_s}, ticket});
    ticket->hold = -1;
}

static bool gets_through(Size size, Gate gate)
{
    return (size.cpus <= gate.cpus) &
           ((size.cpus <= gate.lasting_cpus) | (size.span_s <= gate.brief_s));
}

int line_next_through(const Line *line, int at, Gate gate)
{
    while (at < line->end) {
        int block = at / BLOCK, end = MIN((block + 1) * BLOCK, line->end);
        if (gets_through(line->least[block], gate))
            for (; at < end; at++)
                if (gets_through(line->places[at].size, gate) && line->places[at].ticket)
                    return at;
        at = end;
    }
    return line->end;
}

static void measure_block(Line *line, int block)
{
    Size least = no_job;
    for (int at = MAX(block * BLOCK, line->first); at < MIN((block + 1) * BLOCK, line->end); at++)
        least = least_of(least, line->places[at].size);
    line->least[block] = least;
}

void line_remove(Engine *engine, Line *line, int at)
{
    Size size = line->places[at].size, least = line->least[at / BLOCK];
    ticket_drop(engine, line->places[at].ticket);
    line->places[at] = (Place){no_job};
    line->vacancies++;
    for (; line->first < line->end && !line->places[line->first].ticket; line->first++)
        line->vacancies--;
    /* A short line is scanned as fast as it is measured. */
    if (line->end - line->first > 4 * BLOCK &&
        (size.cpus == least.cpus || size.span_s == least.span_s))
        measure_block(line, at / BLOCK);
}

void lines_sweep(Lines *lines)
{
    for (Line *line = lines->lines; line < lines->lines + lines->line_count; line++) {
        for (int at = line->first; at < line->end && lines->engine->abandoned_tickets; at++) {
            const Ticket *ticket = line->places[at].ticket;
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
