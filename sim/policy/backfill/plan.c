/* The list of backfill reservations, which all forms of plan have in common. */
#include "sim/policy/backfill/plan.h"

StartPlan *plan_init(StartPlan *plan, const PlanOps *ops, Controller *ctld, PlanRules rules)
{
    rules.resolution_s = MAX(1, rules.resolution_s);
    *plan = (StartPlan){*ops, ctld, rules, .edges = g_hash_table_new(NULL, NULL)};
    plan_clear(plan);
    return plan;
}

void plan_close(StartPlan *plan)
{
    for (int i = 0; i < plan->capacity; i++)
        g_free(plan->reservations[i].nodes);
    g_free(plan->reservations);
    g_hash_table_unref(plan->edges);
    if (plan->ops.free)
        plan->ops.free(plan);
    g_free(plan);
}

static Time round_down(const StartPlan *plan, Time time)
{
    return time - time % plan->rules.resolution_s;
}

/* The caller sets its nodes or CPUs, and then calls `enter`. */
static int add(StartPlan *plan, const JobRecord *record, Time start, Time end)
{
    if (plan->first_unused < 0 && plan->count == plan->capacity) {
        plan->reservations = g_renew(BackfillReservation, plan->reservations, 2 * plan->count + 1);
        while (plan->capacity <= 2 * plan->count)
            plan->reservations[plan->capacity++].nodes =
                controller_ledger(plan->ctld) ? nodeset_dup(controller_nodes_up(plan->ctld)) : NULL;
    }
    int number = plan->first_unused < 0 ? plan->count++ : plan->first_unused;
    BackfillReservation *made = &plan->reservations[number];
    if (number == plan->first_unused)
        plan->first_unused = made->next_unused;
    made->record = record;
    made->start = start;
    made->span =
        (TimeSpan){round_down(plan, start), round_down(plan, end + plan->rules.resolution_s - 1)};
    plan->live++;
    return number;
}

int plan_reserve(StartPlan *plan, const QueueEntry *entry, const Slot *slot)
{
    g_assert(slot->start >= controller_now(plan->ctld) && slot->start != TIME_NEVER);
    int number = add(plan, entry->record, slot->start, slot->start + entry->planned_s);
    plan->reservations[number].cpus = entry->shape->needs->least.cpus;
    if (slot->nodes)
        nodeset_copy(plan->reservations[number].nodes, slot->nodes);
    plan->ops.enter(plan, number, 1);
    return number;
}

/* A job that is past its time limit keeps its nodes for the present step of the resolution. */
void plan_reserve_running(StartPlan *plan, const JobRecord *record)
{
    Time now = controller_now(plan->ctld);
    int number =
        add(plan, record, record->run.start, CLAMP(record->expected_end, now + 1, now + YEAR_S));
    nodeset_clear(plan->reservations[number].nodes);
    PLACEMENT_EACH (share, record->allocated.placement)
        nodeset_add(plan->reservations[number].nodes, share->node);
    plan->ops.enter(plan, number, 1);
}

void plan_cancel(StartPlan *plan, int number)
{
    g_assert(plan->reservations[number].record);
    plan->ops.enter(plan, number, -1);
    plan->reservations[number].record = NULL;
    plan->reservations[number].next_unused = plan->first_unused;
    plan->first_unused = number;
    plan->live--;
}

void plan_clear(StartPlan *plan)
{
    if (plan->announced)
        controller_tell_planned(plan->ctld, NULL, 0, NULL);
    if (plan->edges_counted)
        g_hash_table_remove_all(plan->edges);
    plan->horizon = round_down(plan, controller_now(plan->ctld) + plan->rules.window_s);
    plan->ops.clear(plan);
    plan->count = plan->live = plan->announced = plan->edges_counted = 0;
    plan->first_unused = -1;
}

void plan_announce(StartPlan *plan)
{
    for (; controller_ledger(plan->ctld) && plan->announced < plan->count; plan->announced++) {
        const BackfillReservation *next = &plan->reservations[plan->announced];
        if (next->record->phase < PHASE_RUNNING && next->record->phase != PHASE_GONE)
            controller_tell_planned(plan->ctld, &next->record->run, next->start, next->nodes);
    }
}

/* Slurm cuts the window even at its very beginning, which leaves an empty slice. */
static void count_edge(StartPlan *plan, Time time)
{
    time = MAX(time, round_down(plan, controller_now(plan->ctld)));
    if (time < plan->horizon)
        g_hash_table_add(plan->edges, GSIZE_TO_POINTER(time));
}

/* On a pool, each reservation counts as two cuts. */
bool plan_has_slices(StartPlan *plan, int slices)
{
    bool may_have = 1 + 2 * plan->live >= slices;
    if (!may_have || !controller_ledger(plan->ctld))
        return may_have;
    if (plan->rules.window_s / plan->rules.resolution_s + 2 < slices)
        return false;
    for (; plan->edges_counted < plan->count; plan->edges_counted++) {
        count_edge(plan, plan->reservations[plan->edges_counted].span.start);
        count_edge(plan, plan->reservations[plan->edges_counted].span.end);
    }
    return 1 + (int)g_hash_table_size(plan->edges) >= slices;
}

StartResult plan_start_shortened(StartPlan *plan, QueueEntry *entry, const NodeSet *nodes,
                                 Starter starter, Time until)
{
    Time now = controller_now(plan->ctld),
         advance = reservations_next_start(plan->ctld, nodes, now);
    int limit_s = (int)MIN(entry->limit_s, MIN(until, advance) - now);
    if (limit_s < entry->limit_s)
        limit_s = MAX(entry->planned_s, limit_s - limit_s % MINUTE_S);
    return controller_try_start(plan->ctld, entry, nodes, starter, limit_s);
}
