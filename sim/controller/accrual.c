#include "sim/controller/accrual.h"

#include "sim/controller/applied_limits.h"

/* Jobs go in the order of submission. */
typedef struct {
    Time since;
    int sequence;
} AccrualTurn;

/* The waiting jobs of one association. They meet the same limits, so only the first need be asked.
 */
typedef struct {
    GSequence *waiters;
    GSequenceIter *place; /* in `lines` */
    AccrualTurn turn;     /* of its first waiter; the last of all if it has none */
} AccrualLine;

/* Of the array tasks that share queue entries, only the first that does not accrue is one. */
typedef struct {
    JobRecord *record;
    AccrualLine *line;
    AccrualTurn turn;
} Waiter;

struct Accrual {
    Controller *ctld;
    GSequence *lines;     /* by turn */
    GHashTable *by_assoc; /* -> AccrualLine */
};

static const AccrualTurn last_turn = {TIME_NEVER};

static void line_free(void *line)
{
    g_sequence_free(((AccrualLine *)line)->waiters);
    g_free(line);
}

Accrual *accrual_new(Controller *ctld)
{
    Accrual *accrual = g_new(Accrual, 1);
    *accrual = (Accrual){ctld, g_sequence_new(line_free), g_hash_table_new(NULL, NULL)};
    return accrual;
}

void accrual_free(Accrual *accrual)
{
    g_sequence_free(accrual->lines);
    g_hash_table_unref(accrual->by_assoc);
    g_free(accrual);
}

static int compare_turns(AccrualTurn a, AccrualTurn b)
{
    return a.since == b.since ? a.sequence - b.sequence : a.since < b.since ? -1 : 1;
}

static int compare_lines(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return compare_turns(((const AccrualLine *)a)->turn, ((const AccrualLine *)b)->turn);
}

static int compare_waiters(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return compare_turns(((const Waiter *)a)->turn, ((const Waiter *)b)->turn);
}

static Waiter *first_waiter(const AccrualLine *line)
{
    GSequenceIter *first = g_sequence_get_begin_iter(line->waiters);
    return g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
}

static void update_turn(AccrualLine *line)
{
    const Waiter *first = first_waiter(line);
    line->turn = first ? first->turn : last_turn;
    g_sequence_sort_changed(line->place, compare_lines, NULL);
}

static AccrualLine *line_of(Accrual *accrual, const JobAssoc *assoc)
{
    AccrualLine *line = g_hash_table_lookup(accrual->by_assoc, assoc);
    if (!line) {
        line = g_new(AccrualLine, 1);
        *line = (AccrualLine){g_sequence_new(g_free), g_sequence_append(accrual->lines, line),
                              last_turn};
        g_hash_table_insert(accrual->by_assoc, (JobAssoc *)assoc, line);
    }
    return line;
}

static void join_line(Accrual *accrual, JobRecord *record, Time since)
{
    Waiter *waiter = g_new(Waiter, 1);
    *waiter =
        (Waiter){record, line_of(accrual, record->submitted_under), {since, record->run.sequence}};
    record->accrual_place =
        g_sequence_insert_sorted(waiter->line->waiters, waiter, compare_waiters, NULL);
    update_turn(waiter->line);
}

/* When the controller splits a task off an array, the rest goes to the end of its list of jobs. */
void accrual_withdraw(Accrual *accrual, JobRecord *record)
{
    if (!record->accrual_place)
        return;
    AccrualLine *line = ((Waiter *)g_sequence_get(record->accrual_place))->line;
    g_sequence_remove(g_steal_pointer(&record->accrual_place));
    update_turn(line);
    if (record->next_task)
        join_line(accrual, record->next_task, accrual->ctld->clock.now);
}

static bool has_limit(const JobAssoc *assoc)
{
    for (int i = 0; assoc && i < assoc->rule_count; i++)
        if (assoc->rules[i].limit->measure == MEASURE_ACCRUING)
            return true;
    return false;
}

static void accrue_from(JobRecord *record, Time time)
{
    record->accrues_from = time;
    for (QueueEntry *entry = record->entries; entry && !record->previous_task; entry = entry->next)
        entry->accrues_from = time;
}

void accrual_add(Accrual *accrual, JobRecord *record)
{
    const JobRun *run = &record->run;
    if (accrual->ctld->site->priority.accrue_always) {
        /* A requeue counts as a new submission. */
        accrue_from(record, run->attempt ? run->end : run->job->submit);
    } else if (record->accruing) {
        accrue_from(record, record->accrues_from);
    } else if (record->previous_task && record->previous_task->accrues_from == TIME_NEVER) {
        accrue_from(record, TIME_NEVER);
    } else if (!has_limit(record->submitted_under) || limits_start_accruing(record)) {
        accrue_from(record, run->eligible);
    } else {
        accrue_from(record, TIME_NEVER);
        join_line(accrual, record, run->job->submit);
    }
}

/* Serving a job moves its line back in the order. The lines up to the last one that was at its
 * limit stay where they are, so the walk goes on from there. */
void accrual_admit(Accrual *accrual)
{
    for (GSequenceIter *full = NULL;;) {
        GSequenceIter *next =
            full ? g_sequence_iter_next(full) : g_sequence_get_begin_iter(accrual->lines);
        const Waiter *waiter =
            g_sequence_iter_is_end(next) ? NULL : first_waiter(g_sequence_get(next));
        if (!waiter)
            return;
        if (limits_start_accruing(waiter->record)) {
            accrue_from(waiter->record, accrual->ctld->clock.now);
            accrual_withdraw(accrual, waiter->record);
        } else {
            full = next;
        }
    }
}

void accrual_release(Accrual *accrual, JobRecord *record)
{
    if (record->accruing) {
        limits_stop_accruing(record);
        accrual_admit(accrual);
    }
}
