#include "sim/policy/backfill.h"

#include "sim/policy/agenda.h"
#include "sim/policy/hopes.h"
#include "sim/policy/limits.h"
#include "sim/policy/main_pass.h"

struct Backfill {
    Engine *engine;
    const BackfillSettings *settings;
    Queue *queue;
    Plan *plan;
    Quotas *quotas;
    int max_tested;
    int orderless_tests; /* from this many on, jobs are planned as they are reached */
    Agenda *agenda;
    Hopes *hopes;
    /* Of this cycle. */
    int reached, started, held;
    bool over;
};

typedef enum { TURN_OVER, TURN_STARTED, TURN_HELD } Turn;

static void visit(void *data, const Seat *seat, int item);

/* The order in which jobs of different groups are planned matters if promises are rationed, and
 * once they could fill the table of stretches. */
static int count_orderless_tests(const Engine *engine)
{
    const BackfillSettings *settings = &engine->site->backfill;
    if (!engine->shortcuts || settings->job_part_count_reserve || settings->one_resv_per_job)
        return 0;
    bool table_suffices =
        2 + settings->window_s / MAX(1, settings->resolution_s) < settings->node_space_size;
    return table_suffices ? UNLIMITED : settings->node_space_size / 2;
}

Backfill *backfill_new(Engine *engine, Queue *queue)
{
    const BackfillSettings *settings = &engine->site->backfill;
    int speed = engine->site->scheduler.backfill_jobs_per_cycle;
    Backfill *backfill = g_new(Backfill, 1);
    *backfill = (Backfill){engine,
                           settings,
                           queue,
                           plan_new_for_run(engine, settings->resolution_s, settings->window_s),
                           quotas_new(engine),
                           speed ? MIN(speed, settings->max_job_test) : settings->max_job_test,
                           count_orderless_tests(engine)};
    backfill->agenda = agenda_new(backfill->quotas, visit, backfill);
    backfill->hopes = hopes_new(queue, backfill->plan, backfill->quotas);
    return backfill;
}

void backfill_free(Backfill *backfill)
{
    backfill->plan->free(backfill->plan);
    quotas_free(backfill->quotas);
    agenda_free(backfill->agenda);
    hopes_free(backfill->hopes);
    g_free(backfill);
}

static void count_start(Backfill *backfill)
{
    int most = backfill->settings->max_job_start;
    backfill->over |= ++backfill->started == most;
}

static bool may_hold(Backfill *backfill, const Ticket *ticket, const Slot *slot)
{
    Engine *engine = backfill->engine;
    const Contract *contract = ticket->contract;
    if (holds_nothing(engine, ticket) || (contract->qos && contract->qos->no_reserve))
        return false;
    if (backfill->settings->one_resv_per_job && ticket->entry->promised_at == engine->now)
        return false;
    if (contract->rule_count && !engine->site->scheduler.assoc_limit_stop &&
        limits_on_estimate(engine->limits, ticket, slot->nodes))
        return false;
    return quotas_take_hold(backfill->quotas, contract);
}

/* The cycle ends when its table of stretches is full. */
static Turn hold(Backfill *backfill, const Ticket *ticket, const Slot *slot)
{
    Plan *plan = backfill->plan;
    if (!may_hold(backfill, ticket, slot))
        return TURN_OVER;
    if (plan->is_crowded(plan, backfill->settings->node_space_size)) {
        backfill->over = true;
        return TURN_OVER;
    }
    plan->hold(plan, ticket, slot);
    ticket->entry->promised_at = backfill->engine->now;
    backfill->held++;
    return TURN_HELD;
}

/* Slurm counts a job as tested if it ever has enough open nodes. */
static bool was_tested(Plan *plan, const Ticket *ticket, const Slot *slot)
{
    return slot->start != TIME_NEVER || plan->is_ever_tried(plan, ticket);
}

static Turn start_or_hold(Backfill *backfill, Ticket *ticket)
{
    Engine *engine = backfill->engine;
    Plan *plan = backfill->plan;
    Slot slot = plan->find(plan, ticket, engine->now);
    agenda_count_tests(backfill->agenda, was_tested(plan, ticket, &slot));
    if (slot.start == TIME_NEVER)
        return TURN_OVER;
    if (slot.start == engine->now) {
        plan->announce(plan, false);
        AttemptResult result = plan->start(plan, ticket, STARTED_BY_BACKFILL).result;
        if (engine->site->preempt.type != PREEMPT_TYPE_NONE)
            hopes_renew(backfill->hopes);
        if (result == ATTEMPT_STARTED) {
            count_start(backfill);
            return TURN_STARTED;
        }
        if (result == ATTEMPT_LIMITED && !engine->site->scheduler.assoc_limit_stop)
            return TURN_OVER;
    }
    return hold(backfill, ticket, &slot);
}

/* The components of a heterogeneous job start together, or each holds nodes from the time at
 * which the last could start. Returns the number of tests. */
static int place_components(Backfill *backfill, Ticket *first)
{
    Engine *engine = backfill->engine;
    Plan *plan = backfill->plan;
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
        count_start(backfill);
        return tests;
    }
    for (const Entry *part = first->entry; part && together != TIME_NEVER;
         part = part->next_component) {
        Slot slot = plan->find(plan, part->tickets, together);
        if (slot.start != TIME_NEVER)
            hold(backfill, part->tickets, &slot);
    }
    return tests;
}

/* After promising a task a start, it goes on to the next, within bounds. */
static bool plans_another_task(const Backfill *backfill, const Entry *entry, const Entry *next,
                               int promised)
{
    const TaskArray *array = entry->array;
    return next && promised < backfill->settings->max_job_array_resv &&
           (!array->throttle || array->running + promised < array->throttle);
}

static bool is_over(Backfill *backfill)
{
    return backfill->over |= agenda_has_taken(backfill->agenda, backfill->max_tested);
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

static Turn take_turn(Backfill *backfill, const Seat *seat, Treatment treatment)
{
    const Engine *engine = backfill->engine;
    Ticket *ticket = seat->ticket;
    int tests = 0;
    if (treatment == TESTED && is_heterogeneous(seat)) {
        tests = ticket == ticket->entry->tickets ? place_components(backfill, ticket) : 0;
    } else if (treatment == TESTED) {
        /* Whatever its slot, a job that a limit bars could neither start nor hold it. */
        if (!bar_holds(seat->bar) || !engine->shortcuts || engine->site->scheduler.assoc_limit_stop)
            return start_or_hold(backfill, ticket);
        tests = backfill->plan->is_ever_tried(backfill->plan, ticket);
    }
    agenda_count_tests(backfill->agenda, tests);
    return TURN_OVER;
}

static void visit(void *data, const Seat *seat, int item)
{
    Backfill *backfill = data;
    const Ticket *ticket = seat->ticket;
    const Entry *unplanned = ticket->entry;
    for (int promised = 0; ticket->entry && !backfill->over;) {
        Treatment treatment = treatment_of(backfill->engine, seat);
        if (treatment == SKIPPED || !agenda_grants_turn(backfill->agenda, item))
            return;
        unplanned = unplanned && !seat->is_single ? unplanned->next_task : NULL;
        Turn turn = take_turn(backfill, seat, treatment);
        if (turn == TURN_OVER || (turn == TURN_STARTED && is_over(backfill)) ||
            (turn == TURN_HELD &&
             !plans_another_task(backfill, ticket->entry, unplanned, ++promised)))
            return;
    }
}

/* An array takes a turn for each task that is promised a start. */
static int most_promises(const Backfill *backfill, const Entry *entry)
{
    return entry->next_task ? MIN(entry->array->live - entry->array->running,
                                  MAX(1, backfill->settings->max_job_array_resv))
                            : 1;
}

/* Puts the next job of the queue on the agenda, unless the cycle skips it. */
static bool reach_next(Backfill *backfill)
{
    const Seat *seat = &backfill->queue->seats[backfill->reached++];
    const Ticket *ticket = seat->ticket;
    if (quotas_are_spent(backfill->quotas, seat) || !ticket->entry)
        return false;
    queue_look_ahead(backfill->queue, backfill->reached);
    Treatment treatment = treatment_of(backfill->engine, seat);
    if (treatment == SKIPPED)
        return false;
    Agenda *agenda = backfill->agenda;
    int turns = seat->is_single ? 1 : most_promises(backfill, ticket->entry);
    agenda_add(agenda, seat, turns,
               treatment != TESTED || !backfill->plan->is_always_tried(backfill->plan, ticket));
    if (is_heterogeneous(seat) || agenda_most_tests(agenda) >= backfill->orderless_tests ||
        (turns > 1 && quotas_kinds(backfill->quotas) > 1))
        agenda_plan_all(agenda);
    return true;
}

/* Plans the jobs that could stand in the way of the one at this place, until one does. */
static bool hope_holds_out(Backfill *backfill, int place)
{
    const Seat *seat = &backfill->queue->seats[place];
    Plan *plan = backfill->plan;
    int held = backfill->held;
    while (!is_over(backfill)) {
        if (backfill->reached < place) {
            while (!reach_next(backfill) && backfill->reached < place)
                continue;
        } else if (!agenda_plan_next(backfill->agenda, seat->ticket->shape->needs->usable)) {
            return true;
        }
        if (quotas_are_spent(backfill->quotas, seat) ||
            (held != backfill->held && !plan_could_start(plan, seat->ticket)))
            return false;
        held = backfill->held;
    }
    return false;
}

/* A start changes what earlier jobs would be promised, so they are planned first, unless nothing
 * can depend on them any more. */
static void give_turn(Backfill *backfill, int place)
{
    const Queue *queue = backfill->queue;
    const Seat *seat = &queue->seats[place];
    Agenda *agenda = backfill->agenda;
    if (seat->ticket->entry->next_task || agenda_most_tests(agenda) >= backfill->max_tested ||
        backfill->engine->site->preempt.type != PREEMPT_TYPE_NONE ||
        hopes_next(backfill->hopes, place + 1) < queue->count)
        agenda_plan_all(agenda);
    if (!is_over(backfill) && reach_next(backfill))
        agenda_plan_next(agenda, seat->ticket->shape->needs->usable);
}

/* Promises start nothing by themselves, so only what bears on a hopeful job needs planning. */
static void follow_hopes(Backfill *backfill)
{
    hopes_renew(backfill->hopes);
    for (int place = 0; (place = hopes_next(backfill->hopes, place)) < backfill->queue->count;
         place++) {
        if (hope_holds_out(backfill, place))
            give_turn(backfill, place);
        if (backfill->over)
            return;
    }
}

void backfill_run(Backfill *backfill)
{
    Plan *plan = backfill->plan;
    queue_refresh(backfill->queue);
    plan->clear(plan);
    agenda_reset(backfill->agenda);
    backfill->reached = backfill->started = backfill->held = 0;
    backfill->over = false;
    if (backfill->engine->shortcuts)
        follow_hopes(backfill);
    else
        while (backfill->reached < backfill->queue->count && !is_over(backfill))
            reach_next(backfill);
    plan->announce(plan, true);
    plan->clear(plan);
}
