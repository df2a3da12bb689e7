#include "sim/policy/accrual.h"

#include "sim/policy/rules.h"

/* Jobs go in the order of submission. */
typedef struct {
    Time since;
    int sequence;
} Turn;

/* The waiting jobs of one contract. They meet the same limits, so only the first need be asked. */
typedef struct {
    GSequence *waiters;
    GSequenceIter *place; /* among the lines */
    Turn turn;            /* of its first waiter; the last of all if it has none */
} Line;

/* Of the array tasks that share tickets, only the first that does not accrue is one. */
typedef struct {
    Entry *entry;
    Line *line;
    Turn turn;
} Waiter;

struct Accrual {
    Engine *engine;
    GSequence *lines;        /* by turn */
    GHashTable *by_contract; /* -> Line */
};

static const Turn last_turn = {TIME_NEVER};

static void line_free(void *line)
{
    g_sequence_free(((Line *)line)->waiters);
    g_free(line);
}

Accrual *accrual_new(Engine *engine)
{
    Accrual *accrual = g_new(Accrual, 1);
    *accrual = (Accrual){engine, g_sequence_new(line_free), g_hash_table_new(NULL, NULL)};
    return accrual;
}

void accrual_free(Accrual *accrual)
{
    g_sequence_free(accrual->lines);
    g_hash_table_unref(accrual->by_contract);
    g_free(accrual);
}

static int compare_turns(Turn a, Turn b)
{
    return a.since == b.since ? a.sequence - b.sequence : a.since < b.since ? -1 : 1;
}

static int compare_lines(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return compare_turns(((const Line *)a)->turn, ((const Line *)b)->turn);
}

static int compare_waiters(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return compare_turns(((const Waiter *)a)->turn, ((const Waiter *)b)->turn);
}

static Waiter *first_waiter(const Line *line)
{
    GSequenceIter *first = g_sequence_get_begin_iter(line->waiters);
    return g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
}

static void update_turn(Line *line)
{
    const Waiter *first = first_waiter(line);
    line->turn = first ? first->turn : last_turn;
    g_sequence_sort_changed(line->place, compare_lines, NULL);
}

static Line *line_of(Accrual *accrual, const Contract *contract)
{
    Line *line = g_hash_table_lookup(accrual->by_contract, contract);
    if (!line) {
        line = g_new(Line, 1);
        *line = (Line){g_sequence_new(g_free), g_sequence_append(accrual->lines, line), last_turn};
        g_hash_table_insert(accrual->by_contract, (Contract *)contract, line);
    }
    return line;
}

static void join_line(Accrual *accrual, Entry *entry, Time since)
{
    Waiter *waiter = g_new(Waiter, 1);
    *waiter =
        (Waiter){entry, line_of(accrual, entry->submitted_under), {since, entry->run.sequence}};
    entry->accrual_place =
        g_sequence_insert_sorted(waiter->line->waiters, waiter, compare_waiters, NULL);
    update_turn(waiter->line);
}

/* When the controller splits a task off an array, the rest goes to the end of its list of jobs. */
void accrual_withdraw(Accrual *accrual, Entry *entry)
{
    if (!entry->accrual_place)
        return;
    Line *line = ((Waiter *)g_sequence_get(entry->accrual_place))->line;
    g_sequence_remove(g_steal_pointer(&entry->accrual_place));
    update_turn(line);
    if (entry->next_task)
        join_line(accrual, entry->next_task, accrual->engine->now);
}

static bool has_limit(const Contract *contract)
{
    for (int i = 0; contract && i < contract->rule_count; i++)
        if (contract->rules[i].limit->measure == MEASURE_ACCRUING)
            return true;
    return false;
}

static void accrue_from(Entry *entry, Time time)
{
    entry->accrues_from = time;
    for (Ticket *ticket = entry->tickets; ticket && !entry->previous_task; ticket = ticket->next)
        ticket->accrues_from = time;
}

void accrual_add(Accrual *accrual, Entry *entry)
{
    const JobRun *run = &entry->run;
    if (accrual->engine->site->priority.accrue_always) {
        /* A requeue counts as a new submission. */
        accrue_from(entry, run->attempt ? run->end : run->job->submit);
    } else if (entry->accruing) {
        accrue_from(entry, entry->accrues_from);
    } else if (entry->previous_task && entry->previous_task->accrues_from == TIME_NEVER) {
        accrue_from(entry, TIME_NEVER);
    } else if (!has_limit(entry->submitted_under) || limits_start_accruing(entry)) {
        accrue_from(entry, run->eligible);
    } else {
        accrue_from(entry, TIME_NEVER);
        join_line(accrual, entry, run->job->submit);
    }
}

/* A line that is served moves back, so all up to the last full one stay as they are. */
void accrual_admit(Accrual *accrual)
{
    for (GSequenceIter *full = NULL;;) {
        GSequenceIter *next =
            full ? g_sequence_iter_next(full) : g_sequence_get_begin_iter(accrual->lines);
        const Waiter *waiter =
            g_sequence_iter_is_end(next) ? NULL : first_waiter(g_sequence_get(next));
        if (!waiter)
            return;
        if (limits_start_accruing(waiter->entry)) {
            accrue_from(waiter->entry, accrual->engine->now);
            accrual_withdraw(accrual, waiter->entry);
        } else {
            full = next;
        }
    }
}

void accrual_release(Accrual *accrual, Entry *entry)
{
    if (entry->accruing) {
        limits_stop_accruing(entry);
        accrual_admit(accrual);
    }
}
