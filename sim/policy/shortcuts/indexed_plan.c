#include "sim/policy/shortcuts/indexed_plan.h"

#include "sim/policy/id_table.h"
#include "sim/policy/shortcuts/slot_cache.h"
#include "sim/policy/shortcuts/test_cache.h"

typedef struct {
    StartPlan plan;
    NodeSpace space;
    OpenNodes open_nodes;
    TestCache tests;
    WillRun *scratch;
    SlotCache *cache;
    NodeSet *chosen;
    IdTable no_slot_from_s; /* by shape: jobs that last this long have none in this cycle */
    EndsRead ends_read;
} IndexedPlan;

/* A job that may preempt can find room anywhere at any time. */
static WillRunQuery make_query(IndexedPlan *self, const QueueEntry *entry)
{
    const Controller *ctld = self->plan.ctld;
    const Needs *needs = entry->shape->needs;
    RoomCache *rooms = self->open_nodes.rooms;
    WillRunQuery query = {entry, preemption_has_candidates(ctld, entry), self->open_nodes.open,
                          self->open_nodes.relevant, &self->ends_read};
    self->ends_read.count = 0;
    node_space_keep_up(&self->space, controller_now(ctld));
    query.room = query.floor =
        room_cache_when(rooms, needs->usable,
                        query.preempts ? &(NodeRoom){0} : &needs->least_per_node, self->space.base);
    if (!query.preempts && !same_room(&needs->floor, &needs->least_per_node))
        query.floor = room_cache_when(rooms, needs->usable, &needs->floor, self->space.base);
    return query;
}

/* Searches that end before enough nodes have both room and a gap between reservations find nothing.
 * Returns where the first other one begins, from `time` on; TIME_NEVER if not within the window. */
static Time skip_releases(IndexedPlan *self, const WillRunQuery *query, Time time)
{
    const Controller *ctld = self->plan.ctld;
    const QueueEntry *entry = query->entry;
    if (!self->space.count || time == TIME_NEVER)
        return time;
    TimeSpan within = {time, controller_now(ctld) + self->plan.rules.window_s};
    Time gap = node_space_first_gap(&self->space, query->room, within, entry->span_s,
                                    entry->shape->needs->least.nodes);
    if (gap == TIME_NEVER || gap == time)
        return gap;
    /* A search includes its last second, so one that ends at the gap sees a job that ends then. */
    Time release = node_space_last_release(&self->space, query->room, gap);
    if (release == gap && ledger_has_ending(controller_ledger(ctld), gap))
        release = node_space_last_release(&self->space, query->room, gap - 1);
    if (reservations_exist(ctld))
        release = MAX(release, reservations_last_end(ctld, query->room->nodes,
                                                     MIN(gap, self->space.horizon)));
    return MAX(time, release);
}

static Time earliest_start(IndexedPlan *self, WillRunQuery *query, Time time)
{
    const QueueEntry *entry = query->entry;
    while (time != TIME_NEVER) {
        Time release = open_nodes_find(&self->open_nodes, query, time), start = TIME_NEVER;
        if (open_nodes_suffice(&self->open_nodes, entry->shape->needs))
            start = will_run(self->scratch, query, time, release, self->chosen);
        if (start == TIME_NEVER)
            time = skip_releases(self, query, release);
        else if (start > time && node_space_overlap(&self->space, self->chosen,
                                                    (TimeSpan){start, start + entry->span_s}))
            time = start;
        else
            return start <= controller_now(self->plan.ctld) + self->plan.rules.window_s
                       ? start
                       : TIME_NEVER;
    }
    return TIME_NEVER;
}

static void verify_cached(IndexedPlan *self, WillRunQuery *query, Time start)
{
    g_autoptr(NodeSet) nodes = nodeset_dup(self->chosen);
    Time found = earliest_start(self, query, controller_now(self->plan.ctld));
    g_assert(found == start && nodeset_equal(nodes, self->chosen));
}

static Slot search_from(IndexedPlan *self, WillRunQuery *query, Time from)
{
    const Controller *ctld = self->plan.ctld;
    CachedSlot *cached = from == controller_now(ctld) ? slot_cache_place(self->cache, query) : NULL;
    Slot slot = {TIME_NEVER, self->chosen, self->open_nodes.open};
    if (cached && slot_cache_get(self->cache, cached, query, &slot)) {
        if (VERIFY_SLOT_CACHE)
            verify_cached(self, query, slot.start);
        return slot;
    }
    Time first = skip_releases(self, query, from);
    if (first == TIME_NEVER && from == controller_now(ctld) && self->plan.rules.lasts_one_cycle &&
        controller_site(ctld)->preempt.type == PREEMPT_TYPE_NONE)
        *id_table_at(&self->no_slot_from_s, query->entry->shape->id) = query->entry->span_s;
    slot.start = earliest_start(self, query, first);
    if (cached)
        slot_cache_put(self->cache, cached, query, first, &slot);
    return slot;
}

static Slot find(StartPlan *plan, const QueueEntry *entry, Time from)
{
    IndexedPlan *self = (IndexedPlan *)plan;
    if (entry->span_s >= id_table_read(&self->no_slot_from_s, entry->shape->id))
        return (Slot){TIME_NEVER};
    bool is_placeable = shape_typical_placement(plan->ctld, entry->shape);
    WillRunQuery query = make_query(self, entry);
    if (is_placeable)
        return search_from(self, &query, from);
    Time now = controller_now(plan->ctld);
    open_nodes_find(&self->open_nodes, &query, now);
    bool fits = from == now && open_nodes_suffice(&self->open_nodes, entry->shape->needs) &&
                will_run(self->scratch, &query, now, now, self->chosen) == now;
    return (Slot){fits ? now : TIME_NEVER, self->chosen, self->open_nodes.open};
}

static int longest_start(StartPlan *plan, const QueueEntry *entry)
{
    IndexedPlan *self = (IndexedPlan *)plan;
    const Needs *needs = entry->shape->needs;
    if (preemption_has_candidates(plan->ctld, entry))
        return entry->span_s;
    Totals sum = {0};
    Time longest_s = 0, now = controller_now(plan->ctld);
    const NodeSet *with_room =
        room_cache_now(self->open_nodes.rooms, needs->usable, &needs->least_per_node);
    NODESET_EACH (node, with_room) {
        Time reserved = node_space_next_start(&self->space, node, now);
        longest_s = MAX(longest_s, reserved - now);
        if (reserved >= now + entry->span_s &&
            room_completes(&sum, node_use_room(controller_ledger(plan->ctld)->occupancy[node]),
                           &needs->least))
            return entry->span_s;
    }
    return (int)MIN(longest_s, entry->span_s - 1);
}

static StartResult start(StartPlan *plan, QueueEntry *entry, Starter starter)
{
    IndexedPlan *self = (IndexedPlan *)plan;
    Time now = controller_now(plan->ctld), reserved = TIME_NEVER;
    WillRunQuery query = make_query(self, entry);
    open_nodes_find(&self->open_nodes, &query, now);
    if (!entry->record->run.job->terms->min_limit_s)
        return controller_try_start(plan->ctld, entry, query.open, starter, entry->limit_s);
    if (will_run(self->scratch, &query, now, now, self->chosen) != now)
        return controller_try_start(plan->ctld, entry, query.open, starter, entry->span_s);
    NODESET_EACH (node, self->chosen)
        reserved = MIN(reserved, node_space_next_start(&self->space, node, now));
    return controller_try_start(plan->ctld, entry, self->chosen, starter,
                                plan_shortened_limit_s(plan, entry, self->chosen, reserved));
}

static bool is_ever_tested(StartPlan *plan, const QueueEntry *entry)
{
    return test_cache_is_ever_tested(&((IndexedPlan *)plan)->tests, entry);
}

static bool is_always_tested(StartPlan *plan, const QueueEntry *entry)
{
    return test_cache_is_always_tested(&((IndexedPlan *)plan)->tests, entry);
}

static void enter(StartPlan *plan, int number, int sign)
{
    NodeSpace *space = &((IndexedPlan *)plan)->space;
    node_space_keep_up(space, controller_now(plan->ctld));
    node_space_change(space, plan->reservations[number].nodes, plan->reservations[number].span,
                      sign);
}

static void clear(StartPlan *plan)
{
    node_space_clear(&((IndexedPlan *)plan)->space, plan->horizon);
    id_table_reset(&((IndexedPlan *)plan)->no_slot_from_s);
}

static void free_plan(StartPlan *plan)
{
    IndexedPlan *self = (IndexedPlan *)plan;
    node_space_free(&self->space);
    open_nodes_clear(&self->open_nodes);
    will_run_free(self->scratch);
    slot_cache_free(self->cache);
    id_table_clear(&self->no_slot_from_s);
    g_free(self->chosen);
    g_free(self);
}

StartPlan *plan_new_fastest(Controller *ctld, PlanRules rules)
{
    static const PlanForm form = {find,  is_ever_tested, longest_start, start,
                                  enter, clear,          free_plan,     is_always_tested};
    if (!controller_status(ctld)->shortcuts || !controller_ledger(ctld))
        return plan_new_plain(ctld, rules);
    IndexedPlan *self = g_new(IndexedPlan, 1);
    *self = (IndexedPlan){.tests = {&self->open_nodes},
                          .scratch = will_run_new(ctld),
                          .cache = slot_cache_new(ctld, &self->space, MAX(1, rules.resolution_s)),
                          .chosen = nodeset_dup(controller_nodes_up(ctld)),
                          .no_slot_from_s = {UNLIMITED}};
    node_space_init(&self->space, controller_site(ctld)->cluster.node_count);
    open_nodes_init(&self->open_nodes, ctld, &self->space, rules.margin_s);
    return plan_init(&self->plan, &form, ctld, rules);
}
