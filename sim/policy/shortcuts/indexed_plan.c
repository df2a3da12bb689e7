#include "sim/policy/shortcuts/indexed_plan.h"

#include "sim/policy/shortcuts/slot_cache.h"
#include "sim/policy/shortcuts/test_cache.h"

typedef struct {
    StartPlan plan;
    SlotSearch search;
    SlotCache *slots;
    TestCache tests;
} IndexedPlan;

static SlotSearch *search_of(StartPlan *plan)
{
    return &((IndexedPlan *)plan)->search;
}

static Slot find(StartPlan *plan, const QueueEntry *entry, Time from)
{
    SlotSearch *search = search_of(plan);
    Time now = controller_now(plan->ctld), start = TIME_NEVER, release;
    bool is_placeable = shape_typical_placement(plan->ctld, entry->shape);
    slot_search_begin(search, entry, false);
    if (is_placeable)
        start = from == now ? slot_cache_earliest(((IndexedPlan *)plan)->slots, search)
                            : slot_search_earliest(search, from);
    else if (from == now && slot_search_open(search, now, &release))
        start = will_run(search, now, now);
    return (Slot){start, search->chosen, search->open};
}

static int longest_start(StartPlan *plan, const QueueEntry *entry)
{
    SlotSearch *search = search_of(plan);
    const Needs *needs = entry->shape->needs;
    if (preemption_has_candidates(plan->ctld, entry))
        return entry->planned_s;
    Totals sum = {0};
    Time longest_s = 0, now = controller_now(plan->ctld);
    const NodeSet *with_room = room_cache_now(search->rooms, needs->usable, &needs->least_per_node);
    NODESET_EACH (node, with_room) {
        Time reserved = node_space_next_start(&search->space, node, now);
        longest_s = MAX(longest_s, reserved - now);
        if (reserved >= now + entry->planned_s &&
            room_completes(&sum, node_use_room(search->ledger->occupancy[node]), &needs->least))
            return entry->planned_s;
    }
    return (int)MIN(longest_s, entry->planned_s - 1);
}

static StartResult start(StartPlan *plan, QueueEntry *entry, Starter starter)
{
    SlotSearch *search = search_of(plan);
    Time now = controller_now(plan->ctld), reserved = TIME_NEVER, release;
    slot_search_begin(search, entry, false);
    slot_search_open(search, now, &release);
    if (!entry->record->run.job->terms->min_limit_s)
        return controller_try_start(plan->ctld, entry, search->open, starter, entry->limit_s);
    if (will_run(search, now, now) != now)
        return controller_try_start(plan->ctld, entry, search->open, starter, entry->planned_s);
    NODESET_EACH (node, search->chosen)
        reserved = MIN(reserved, node_space_next_start(&search->space, node, now));
    return plan_start_shortened(plan, entry, search->chosen, starter, reserved);
}

static bool is_ever_tested(StartPlan *plan, const QueueEntry *entry)
{
    return test_cache_is_ever_tested(&((IndexedPlan *)plan)->tests, search_of(plan), entry);
}

static bool is_always_tested(StartPlan *plan, const QueueEntry *entry)
{
    return test_cache_is_always_tested(&((IndexedPlan *)plan)->tests, search_of(plan),
                                       entry->shape->needs);
}

static void enter(StartPlan *plan, int number, int sign)
{
    const BackfillReservation *made = &plan->reservations[number];
    node_space_keep_up(&search_of(plan)->space, controller_now(plan->ctld));
    node_space_change(&search_of(plan)->space, made->nodes, made->span, sign);
}

static void clear(StartPlan *plan)
{
    node_space_clear(&search_of(plan)->space, plan->horizon);
}

static void free_plan(StartPlan *plan)
{
    slot_search_clear(search_of(plan));
    slot_cache_free(((IndexedPlan *)plan)->slots);
}

StartPlan *plan_new_fastest(Controller *ctld, PlanRules rules)
{
    static const PlanOps ops = {find,  is_ever_tested, longest_start, start,
                                enter, clear,          free_plan,     is_always_tested};
    if (!controller_status(ctld)->shortcuts || !controller_ledger(ctld))
        return plan_new_plain(ctld, rules);
    IndexedPlan *self = g_new0(IndexedPlan, 1);
    self->slots = slot_cache_new();
    slot_search_init(&self->search, ctld, rules);
    return plan_init(&self->plan, &ops, ctld, rules);
}
