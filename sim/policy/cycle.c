#include "sim/policy/cycle.h"

#include "sim/policy/limits.h"
#include "sim/policy/main_pass.h"
#include "sim/policy/preemption.h"

typedef enum { TURN_OVER, TURN_STARTED, TURN_HELD } Turn;

static void count_start(Cycle *cycle)
{
    int most = cycle->settings->max_job_start;
    cycle->over |= ++cycle->started == most;
}

/* Backfill reserves the nodes of a running job that has them whole and cannot be preempted, except
 * under select/linear. See tests/scenarios/queue/running-job-reserve.scenario. */
static bool reserve_if_whole(Cycle *cycle, const Entry *entry)
{
    const Engine *engine = cycle->engine;
    if (entry->phase != PHASE_RUNNING ||
        !(entry->tenant.placement->whole_nodes ||
          entry->shape->request->sharing == SHARING_EXCLUSIVE) ||
        engine->cluster->selection.unit == UNIT_NODE ||
        preemption_mode(engine->site, entry->contract) != PREEMPT_OFF)
        return false;
    cycle->plan->reserve_running(cycle->plan, entry);
    return true;
}

static bool may_hold(Cycle *cycle, const Ticket *ticket, const Slot *slot)
{
    Engine *engine = cycle->engine;
    const Contract *contract = ticket->contract;
    if (holds_nothing(engine, ticket) || (contract->qos && contract->qos->no_reserve))
        return false;
    if (cycle->settings->one_resv_per_job && ticket->entry->promised_in == cycle->number)
        return false;
    if (contract->rule_count && !engine->site->scheduler.assoc_limit_stop &&
        limits_on_estimate(engine->limits, ticket, slot->nodes))
        return false;
    return quotas_take_hold(&cycle->quotas, contract);
}

/* The cycle ends when its table of stretches is full. */
static Turn hold(Cycle *cycle, const Ticket *ticket, const Slot *slot)
{
    Plan *plan = cycle->plan;
    if (!may_hold(cycle, ticket, slot))
        return TURN_OVER;
    if (plan->is_crowded(plan, cycle->settings->node_space_size)) {
        cycle->over = true;
        return TURN_OVER;
    }
    plan->hold(plan, ticket, slot);
    ticket->entry->promised_in = cycle->number;
    cycle->held++;
    return TURN_HELD;
}

/* Slurm counts a job as tested if it ever has enough open nodes. */
static bool was_tested(Plan *plan, const Ticket *ticket, const Slot *slot)
{
    return slot->start != TIME_NEVER || plan->is_ever_tried(plan, ticket);
}

static Turn start_or_hold(Cycle *cycle, Ticket *ticket)
{
    Engine *engine = cycle->engine;
    Plan *plan = cycle->plan;
    Slot slot = plan->find(plan, ticket, engine->now);
    agenda_count_tests(cycle->agenda, was_tested(plan, ticket, &slot));
    if (slot.start == TIME_NEVER)
        return TURN_OVER;
    if (slot.start == engine->now) {
        plan->announce(plan, false);
        const Entry *entry = ticket->entry;
        AttemptResult result = plan->start(plan, ticket, STARTED_BY_BACKFILL).result;
        if (result == ATTEMPT_STARTED) {
            reserve_if_whole(cycle, entry); /* whatever bf_running_job_reserve says */
            count_start(cycle);
            return TURN_STARTED;
        }
        if (result == ATTEMPT_LIMITED && !engine->site->scheduler.assoc_limit_stop)
            return TURN_OVER;
    }
    return hold(cycle, ticket, &slot);
}

/* The components of a heterogeneous job start together, or each holds nodes from the time at
 * which the last could start. Returns the number of tests. */
static int place_components(Cycle *cycle, Ticket *first)
{
    Engine *engine = cycle->engine;
    Plan *plan = cycle->plan;
    g_autoptr(GPtrArray) open = g_ptr_array_new_with_free_func(g_free);
    Time together = engine->now;
    int tests = 0;
    for (const Entry *part = first->entry; part && together != TIME_NEVER;
         part = part->next_component) {
        Slot slot = plan->find(plan, part->tickets, engine->now);
        tests += was_tested(plan, part->tickets, &slot);
        together = MAX(together, slot.start);
        g_ptr_array_add(open, slot.open ? nodeset_dup(slot.open) : NULL);
    }
    if (together == engine->now &&
        attempt_start_components(engine, first, (NodeSet **)open->pdata)) {
        count_start(cycle);
        return tests;
    }
    for (const Entry *part = first->entry; part && together != TIME_NEVER;
         part = part->next_component) {
        Slot slot = plan->find(plan, part->tickets, together);
        if (slot.start != TIME_NEVER)
            hold(cycle, part->tickets, &slot);
    }
    return tests;
}

/* After promising a task a start, it goes on to the next, within bounds. */
static bool plans_another_task(const Cycle *cycle, const Entry *entry, const Entry *next,
                               int promised)
{
    const TaskArray *array = entry->array;
    return next && promised < cycle->settings->max_job_array_resv &&
           (!array->throttle || array->running + promised < array->throttle);
}

bool cycle_is_over(Cycle *cycle)
{
    return cycle->over |= agenda_has_taken(cycle->agenda, cycle->max_tested);
}

typedef enum { SKIPPED, ONLY_COUNTED, TESTED } Treatment;

/* Licences are checked only after the job has been counted against its user. */
static Treatment treatment_of(Engine *engine, const Seat *seat)
{
    const Reason *obstacle =
        seat->is_unhindered ? NULL : attempt_early_obstacle(engine, seat->ticket);
    if (!obstacle || obstacle == &reason_licenses)
        return obstacle ? ONLY_COUNTED : TESTED;
    return obstacle != &reason_array_limit && engine->site->scheduler.assoc_limit_stop ? TESTED
                                                                                       : SKIPPED;
}

static bool is_heterogeneous(const Seat *seat)
{
    return !seat->is_single && seat->ticket->entry->next_component;
}

static Turn take_turn(Cycle *cycle, const Seat *seat, Treatment treatment)
{
    const Engine *engine = cycle->engine;
    Ticket *ticket = seat->ticket;
    int tests = 0;
    if (treatment == TESTED && is_heterogeneous(seat)) {
        tests = ticket == ticket->entry->tickets ? place_components(cycle, ticket) : 0;
    } else if (treatment == TESTED) {
        /* Whatever its slot, a job that a limit bars could neither start nor hold it. */
        if (!bar_holds(seat->bar) || !engine->shortcuts || engine->site->scheduler.assoc_limit_stop)
            return start_or_hold(cycle, ticket);
        tests = cycle->plan->is_ever_tried(cycle->plan, ticket);
    }
    agenda_count_tests(cycle->agenda, tests);
    return TURN_OVER;
}

static void visit(void *data, const Seat *seat, int item)
{
    Cycle *cycle = data;
    const Ticket *ticket = seat->ticket;
    const Entry *unplanned = ticket->entry;
    for (int promised = 0; ticket->entry && !cycle->over;) {
        Treatment treatment = treatment_of(cycle->engine, seat);
        if (treatment == SKIPPED || !agenda_grants_turn(cycle->agenda, item))
            return;
        unplanned = unplanned && !seat->is_single ? unplanned->next_task : NULL;
        Turn turn = take_turn(cycle, seat, treatment);
        if (turn == TURN_OVER || (turn == TURN_STARTED && cycle_is_over(cycle)) ||
            (turn == TURN_HELD && !plans_another_task(cycle, ticket->entry, unplanned, ++promised)))
            return;
    }
}

/* An array takes a turn for each task that is promised a start. */
static int most_promises(const Cycle *cycle, const Entry *entry)
{
    return entry->next_task ? MIN(entry->array->live - entry->array->running,
                                  MAX(1, cycle->settings->max_job_array_resv))
                            : 1;
}

/* The order in which jobs of different groups are planned matters if promises are rationed, and
 * once they could fill the table of stretches, of which running jobs have `taken` some. */
static int count_orderless_tests(const Engine *engine, int taken)
{
    const BackfillSettings *settings = &engine->site->backfill;
    if (!engine->shortcuts || settings->job_part_count_reserve || settings->one_resv_per_job)
        return 0;
    bool table_suffices =
        2 + settings->window_s / MAX(1, settings->resolution_s) < settings->node_space_size;
    return table_suffices ? UNLIMITED : (settings->node_space_size - taken) / 2;
}

void cycle_reserve_running(Cycle *cycle)
{
    const Ledger *ledger = cycle->engine->ledger;
    if (!ledger || !cycle->settings->running_job_reserve)
        return;
    int reserved = 0;
    for (guint i = 0; i < ledger->endings->len; i++)
        reserved += reserve_if_whole(cycle, g_array_index(ledger->endings, Ending, i).entry);
    cycle->orderless_tests = count_orderless_tests(cycle->engine, 1 + reserved);
}

bool cycle_reach(Cycle *cycle, const Seat *seat)
{
    const Ticket *ticket = seat->ticket;
    Treatment treatment = ticket->entry ? treatment_of(cycle->engine, seat) : SKIPPED;
    if (treatment == SKIPPED)
        return false;
    int turns = seat->is_single ? 1 : most_promises(cycle, ticket->entry);
    agenda_add(cycle->agenda, seat, turns,
               treatment != TESTED || !cycle->plan->is_always_tried(cycle->plan, ticket));
    if (is_heterogeneous(seat) || agenda_most_tests(cycle->agenda) >= cycle->orderless_tests ||
        (turns > 1 && cycle->quotas.count > 1))
        agenda_plan_all(cycle->agenda);
    return true;
}

void cycle_init(Cycle *cycle, Engine *engine)
{
    const BackfillSettings *settings = &engine->site->backfill;
    int speed = engine->site->scheduler.backfill_jobs_per_cycle;
    *cycle =
        (Cycle){engine,
                settings,
                plan_new_for_run(engine, settings->resolution_s, settings->window_s),
                .agenda = agenda_new(&cycle->quotas, visit, cycle),
                .max_tested = speed ? MIN(speed, settings->max_job_test) : settings->max_job_test,
                .orderless_tests = count_orderless_tests(engine, 0)};
    quotas_init(&cycle->quotas, engine->site);
}

void cycle_clear(Cycle *cycle)
{
    cycle->plan->free(cycle->plan);
    quotas_clear(&cycle->quotas);
    agenda_free(cycle->agenda);
}

void cycle_begin(Cycle *cycle)
{
    cycle->plan->clear(cycle->plan);
    agenda_reset(cycle->agenda);
    cycle->number++;
    cycle->started = cycle->held = 0;
    cycle->over = false;
}

void cycle_end(Cycle *cycle)
{
    cycle->plan->announce(cycle->plan, true);
    cycle->plan->clear(cycle->plan);
}
