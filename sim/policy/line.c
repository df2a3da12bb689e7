#include "sim/policy/line.h"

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
    for (int i = 0; i < lines->line_count; i++)
        g_free(lines->lines[i].places);
    lines->plan->free(lines->plan);
    g_free(lines->lines);
    g_free(lines->line_of);
    g_ptr_array_unref(lines->due);
    g_free(lines);
}

static void make_room(Line *line)
{
    int count = line->end - line->first;
    if (2 * count >= line->capacity) {
        line->capacity = MAX(256, 2 * line->capacity);
        line->places = g_renew(Place, line->places, line->capacity);
    }
    memmove(line->places, line->places + line->first, count * sizeof(Place));
    line->first = 0;
    line->end = count;
}

void lines_enqueue(void *data, Ticket *ticket)
{
    Lines *lines = data;
    Line *line = &lines->lines[lines->line_of[ticket->contract->partition->index]];
    if (line->end == line->capacity)
        make_room(line);
    line->places[line->end++] = (Place){ticket->shape->needs->least.cpus, ticket->span_s, ticket};
    line->newest++;
    ticket->hold = -1;
}

void line_remove(Engine *engine, Line *line, int at)
{
    ticket_drop(engine, line->places[at].ticket);
    if (at > line->first)
        memmove(&line->places[line->first + 1], &line->places[line->first],
                (at - line->first) * sizeof(Place));
    line->first++;
}

void lines_sweep(Lines *lines)
{
    for (Line *line = lines->lines; line < lines->lines + lines->line_count; line++) {
        for (int at = line->first; at < line->end && lines->engine->abandoned_tickets; at++) {
            const Ticket *ticket = line->places[at].ticket;
            if (ticket->entry)
                continue;
            if (ticket->hold >= 0)
                lines->plan->drop(lines->plan, ticket->hold);
            line->newest -= at >= line->end - line->newest;
            line_remove(lines->engine, line, at);
        }
    }
}
