#include "sim/policy/shortcuts/cycle.h"

#include "sim/controller/accounting/limits.h"
#include "sim/controller/preemption.h"
#include "sim/policy/slurm/main_pass.h"

typedef enum { TURN_OVER, TURN_STARTED, TURN_HELD } Turn;

static void count_start(Cycle *cycle)
{
    int most = cycle->settings->max_job_start;
    cycle->over |= ++cycle->started == most;
}

/* Backfill reserves the nodes of a running job that has them whole and cannot be preempted, except
 * under select/linear. See tests/scenarios/queue/running-job-reserve.scenario. */
static bool reserve_if_whole(Cycle *cycle, const JobRecord *record)
{
    const Controller *ctld = cycle->ctld;
    if (record->phase != PHASE_RUNNING ||
        !(record->allocated.placement->whole_nodes ||
          record->shape->request->sharing == SHARING_EXCLUSIVE) ||
        ctld->cluster->selection.unit == UNIT_NODE ||
        preemption_mode(ctld->site, record->assoc) != PREEMPT_OFF)
        return false;
    cycle->plan->reserve_running(cycle->plan, record);
    return true;
}

static bool may_hold(Cycle *cycle, const QueueEntry *entry, const Slot *slot)
{
    Controller *ctld = cycle->ctld;
    const JobAssoc *assoc = entry->assoc;
    if (entry_reserves_nothing(ctld, entry) || (assoc->qos && assoc->qos->no_reserve))
        return false;
    if (cycle->settings->one_resv_per_job && entry->record->promised_in == cycle->number)
        return false;
    if (assoc->rule_count && !ctld->site->scheduler.assoc_limit_stop &&
        limits_on_estimate(ctld->limits, entry, slot->nodes))
        return false;
    return quotas_take_hold(&cycle->quotas, assoc);
}

/* The cycle ends when its table of stretches is full. */
static Turn hold(Cycle *cycle, const QueueEntry *entry, const Slot *slot)
{
    Plan *plan = cycle->plan;
    if (!may_hold(cycle, entry, slot))
        return TURN_OVER;
    if (plan->is_crowded(plan, cycle->settings->node_space_size)) {
        cycle->over = true;
        return TURN_OVER;
    }
    plan->hold(plan, entry, slot);
    entry->record->promised_in = cycle->number;
    cycle->held++;
    return TURN_HELD;
}

/* Slurm counts a job as tested if it ever has enough open nodes. */
static bool was_tested(Plan *plan, const QueueEntry *entry, const Slot *slot)
{
    return slot->start != TIME_NEVER || plan->is_ever_tried(plan, entry);
}

static Turn start_or_hold(Cycle *cycle, QueueEntry *entry)
{
    Controller *ctld = cycle->ctld;
    Plan *plan = cycle->plan;
    Slot slot = plan->find(plan, entry, ctld->now);
    deferred_count_tests(cycle->deferred, was_tested(plan, entry, &slot));
    if (slot.start == TIME_NEVER)
        return TURN_OVER;
    if (slot.start == ctld->now) {
        plan->announce(plan, false);
        const JobRecord *record = entry->record;
        StartStatus status = plan->start(plan, entry, STARTED_BY_BACKFILL).status;
        if (status == START_DONE) {
            reserve_if_whole(cycle, record); /* whatever bf_running_job_reserve says */
            count_start(cycle);
            return TURN_STARTED;
        }
        if (status == START_LIMITED && !ctld->site->scheduler.assoc_limit_stop)
            return TURN_OVER;
    }
    return hold(cycle, entry, &slot);
}

/* The components of a heterogeneous job start together, or each holds nodes from the time at
 * which the last could start. Returns the number of tests. */
static int place_components(Cycle *cycle, QueueEntry *first)
{
    Controller *ctld = cycle->ctld;
    Plan *plan = cycle->plan;
    g_autoptr(GPtrArray) open = g_ptr_array_new_with_free_func(g_free);
    Time together = ctld->now;
    int tests = 0;
    for (const JobRecord *part = first->record; part && together != TIME_NEVER;
         part = part->next_component) {
        Slot slot = plan->find(plan, part->entries, ctld->now);
        tests += was_tested(plan, part->entries, &slot);
        together = MAX(together, slot.start);
        g_ptr_array_add(open, slot.open ? nodeset_dup(slot.open) : NULL);
    }
    if (together == ctld->now &&
        controller_try_start_components(ctld, first, (NodeSet **)open->pdata)) {
        count_start(cycle);
        return tests;
    }
    for (const JobRecord *part = first->record; part && together != TIME_NEVER;
         part = part->next_component) {
        Slot slot = plan->find(plan, part->entries, together);
        if (slot.start != TIME_NEVER)
            hold(cycle, part->entries, &slot);
    }
    return tests;
}

/* After promising a task a start, it goes on to the next, within bounds. */
static bool plans_another_task(const Cycle *cycle, const JobRecord *record, const JobRecord *next,
                               int promised)
{
    const TaskArray *array = record->array;
    return next && promised < cycle->settings->max_job_array_resv &&
           (!array->throttle || array->running + promised < array->throttle);
}

bool cycle_is_over(Cycle *cycle)
{
    return cycle->over |= deferred_has_taken(cycle->deferred, cycle->max_tested);
}

typedef enum { SKIPPED, ONLY_COUNTED, TESTED } Treatment;

/* Licences are checked only after the job has been counted against its user. */
static Treatment treatment_of(Controller *ctld, const QueueRow *row)
{
    const Reason *blocking =
        row->never_blocked_early ? NULL : controller_early_blocking_reason(ctld, row->entry);
    if (!blocking || blocking == &reason_licenses)
        return blocking ? ONLY_COUNTED : TESTED;
    return blocking != &reason_array_limit && ctld->site->scheduler.assoc_limit_stop ? TESTED
                                                                                     : SKIPPED;
}

static bool is_heterogeneous(const QueueRow *row)
{
    return !row->is_single && row->entry->record->next_component;
}

static Turn take_turn(Cycle *cycle, const QueueRow *row, Treatment treatment)
{
    const Controller *ctld = cycle->ctld;
    QueueEntry *entry = row->entry;
    int tests = 0;
    if (treatment == TESTED && is_heterogeneous(row)) {
        tests = entry == entry->record->entries ? place_components(cycle, entry) : 0;
    } else if (treatment == TESTED) {
        /* Whatever its slot, a job that a limit bars could neither start nor hold it. */
        if (!limit_still_blocks(row->blocking_limit) || !ctld->shortcuts ||
            ctld->site->scheduler.assoc_limit_stop)
            return start_or_hold(cycle, entry);
        tests = cycle->plan->is_ever_tried(cycle->plan, entry);
    }
    deferred_count_tests(cycle->deferred, tests);
    return TURN_OVER;
}

static void visit(void *data, const QueueRow *row, int item)
{
    Cycle *cycle = data;
    const QueueEntry *entry = row->entry;
    const JobRecord *unplanned = entry->record;
    for (int promised = 0; entry->record && !cycle->over;) {
        Treatment treatment = treatment_of(cycle->ctld, row);
        if (treatment == SKIPPED || !deferred_grants_turn(cycle->deferred, item))
            return;
        unplanned = unplanned && !row->is_single ? unplanned->next_task : NULL;
        Turn turn = take_turn(cycle, row, treatment);
        if (turn == TURN_OVER || (turn == TURN_STARTED && cycle_is_over(cycle)) ||
            (turn == TURN_HELD && !plans_another_task(cycle, entry->record, unplanned, ++promised)))
            return;
    }
}

/* An array takes a turn for each task that is promised a start. */
static int most_promises(const Cycle *cycle, const JobRecord *record)
{
    return record->next_task ? MIN(record->array->live - record->array->running,
                                   MAX(1, cycle->settings->max_job_array_resv))
                             : 1;
}

/* The order in which jobs of different groups are planned matters if promises are rationed, and
 * once they could fill the table of stretches, of which running jobs have `taken` some. */
static int count_orderless_tests(const Controller *ctld, int taken)
{
    const BackfillSettings *settings = &ctld->site->backfill;
    if (!ctld->shortcuts || settings->job_part_count_reserve || settings->one_resv_per_job)
        return 0;
    bool table_suffices =
        2 + settings->window_s / MAX(1, settings->resolution_s) < settings->node_space_size;
    return table_suffices ? UNLIMITED : (settings->node_space_size - taken) / 2;
}

void cycle_reserve_running(Cycle *cycle)
{
    const Ledger *ledger = cycle->ctld->ledger;
    if (!ledger || !cycle->settings->running_job_reserve)
        return;
    int reserved = 0;
    for (guint i = 0; i < ledger->endings->len; i++)
        reserved += reserve_if_whole(cycle, g_array_index(ledger->endings, ExpectedEnd, i).record);
    cycle->orderless_tests = count_orderless_tests(cycle->ctld, 1 + reserved);
}

bool cycle_reach(Cycle *cycle, const QueueRow *row)
{
    const QueueEntry *entry = row->entry;
    Treatment treatment = entry->record ? treatment_of(cycle->ctld, row) : SKIPPED;
    if (treatment == SKIPPED)
        return false;
    int turns = row->is_single ? 1 : most_promises(cycle, entry->record);
    deferred_add(cycle->deferred, row, turns,
                 treatment != TESTED || !cycle->plan->is_always_tried(cycle->plan, entry));
    if (is_heterogeneous(row) || deferred_most_tests(cycle->deferred) >= cycle->orderless_tests ||
        (turns > 1 && cycle->quotas.count > 1))
        deferred_plan_all(cycle->deferred);
    return true;
}

void cycle_init(Cycle *cycle, Controller *ctld)
{
    const BackfillSettings *settings = &ctld->site->backfill;
    int speed = ctld->site->scheduler.backfill_jobs_per_cycle;
    *cycle =
        (Cycle){ctld,
                settings,
                plan_new_for_run(ctld, settings->resolution_s, settings->window_s),
                .deferred = deferred_new(&cycle->quotas, visit, cycle),
                .max_tested = speed ? MIN(speed, settings->max_job_test) : settings->max_job_test,
                .orderless_tests = count_orderless_tests(ctld, 0)};
    quotas_init(&cycle->quotas, ctld->site);
}

void cycle_clear(Cycle *cycle)
{
    cycle->plan->free(cycle->plan);
    quotas_clear(&cycle->quotas);
    deferred_free(cycle->deferred);
}

void cycle_begin(Cycle *cycle)
{
    cycle->plan->clear(cycle->plan);
    deferred_reset(cycle->deferred);
    cycle->number++;
    cycle->started = cycle->held = 0;
    cycle->over = false;
}

void cycle_end(Cycle *cycle)
{
    cycle->plan->announce(cycle->plan, true);
    cycle->plan->clear(cycle->plan);
}
