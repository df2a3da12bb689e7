/* The plan of a cluster. A hold takes whole nodes, whatever part of them its job needs. */
#include "sim/policy/shortcuts/slots.h"
#include "sim/policy/shortcuts/test_cache.h"

typedef struct {
    const JobRecord *record; /* NULL once dropped */
    Time start;
    TimeSpan span;
    NodeSet *nodes;
} Promise;

typedef struct {
    Plan plan;
    Controller *ctld;
    int resolution_s, window_s;
    Slots *slots;
    NodeSpace space;
    OpenNodes open_nodes;
    TestCache test_cache;
    GArray *promises; /* of Promise; those from `count` on only keep their sets for reuse */
    GArray *unused;   /* numbers of dropped ones */
    int count, announced;
    GHashTable *edges; /* the times at which holds begin or end */
    int edges_counted; /* promises */
} NodePlan;

static void free_plan(Plan *plan)
{
    NodePlan *self = (NodePlan *)plan;
    for (guint i = 0; i < self->promises->len; i++)
        g_free(g_array_index(self->promises, Promise, i).nodes);
    g_array_unref(self->promises);
    g_array_unref(self->unused);
    g_hash_table_unref(self->edges);
    node_space_free(&self->space);
    open_nodes_clear(&self->open_nodes);
    slots_free(self->slots);
    g_free(self);
}

static Slot find(Plan *plan, const QueueEntry *entry, Time from)
{
    return slots_find(((NodePlan *)plan)->slots, entry, from);
}

static int longest_start(Plan *plan, const QueueEntry *entry)
{
    return slots_longest_start(((NodePlan *)plan)->slots, entry);
}

static bool is_ever_tried(Plan *plan, const QueueEntry *entry)
{
    return test_cache_is_ever_tried(&((NodePlan *)plan)->test_cache, entry);
}

static bool is_always_tried(Plan *plan, const QueueEntry *entry)
{
    return test_cache_is_always_tried(&((NodePlan *)plan)->test_cache, entry);
}

static StartResult start(Plan *plan, QueueEntry *entry, Starter starter)
{
    return slots_start(((NodePlan *)plan)->slots, entry, starter);
}

static Time round_down(const NodePlan *self, Time time)
{
    return time - time % self->resolution_s;
}

static Time round_up(const NodePlan *self, Time time)
{
    return round_down(self, time + self->resolution_s - 1);
}

static int add_promise(NodePlan *self)
{
    int number = self->count;
    if (self->unused->len) {
        number = g_array_index(self->unused, int, self->unused->len - 1);
        g_array_set_size(self->unused, self->unused->len - 1);
    } else if (self->count++ == (int)self->promises->len) {
        g_array_append_val(self->promises, ((Promise){.nodes = nodeset_dup(self->ctld->up)}));
    }
    return number;
}

static int hold(Plan *plan, const QueueEntry *entry, const Slot *slot)
{
    NodePlan *self = (NodePlan *)plan;
    int number = add_promise(self);
    Promise *promise = &g_array_index(self->promises, Promise, number);
    promise->record = entry->record;
    promise->start = slot->start;
    promise->span =
        (TimeSpan){round_down(self, slot->start), round_up(self, slot->start + entry->span_s)};
    nodeset_copy(promise->nodes, slot->nodes);

    node_space_add(&self->space, promise->nodes, promise->span);
    return number;
}

/* A job that is past its time limit keeps its nodes for the present step of the resolution. */
static void reserve_running(Plan *plan, const JobRecord *record)
{
    NodePlan *self = (NodePlan *)plan;
    Time now = self->ctld->now;
    int number = add_promise(self);
    Promise *promise = &g_array_index(self->promises, Promise, number);
    promise->record = record;
    promise->span = (TimeSpan){round_down(self, MIN(record->run.start, now)),
                               round_up(self, CLAMP(record->expected_end, now + 1, now + YEAR_S))};
    nodeset_clear(promise->nodes);
    PLACEMENT_EACH (share, record->allocated.placement)
        nodeset_add(promise->nodes, share->node);

    node_space_keep_up(&self->space, now);
    node_space_add(&self->space, promise->nodes, promise->span);
}

static void drop(Plan *plan, int number)
{
    NodePlan *self = (NodePlan *)plan;
    Promise *promise = &g_array_index(self->promises, Promise, number);
    node_space_remove(&self->space, promise->nodes, promise->span);
    promise->record = NULL;
    g_array_append_val(self->unused, number);
}

static void clear(Plan *plan)
{
    NodePlan *self = (NodePlan *)plan;
    node_space_clear(&self->space, round_down(self, self->ctld->now + self->window_s));
    slots_forget(self->slots);
    if (self->edges_counted)
        g_hash_table_remove_all(self->edges);
    self->count = self->announced = self->edges_counted = 0;
    g_array_set_size(self->unused, 0);
}

static void announce(Plan *plan, bool over)
{
    NodePlan *self = (NodePlan *)plan;
    if (over && self->announced)
        TELL(self->ctld, planned, NULL, 0, NULL);
    for (; !over && self->announced < self->count; self->announced++) {
        const Promise *promise = &g_array_index(self->promises, Promise, self->announced);
        if (promise->record && promise->record->phase < PHASE_RUNNING &&
            promise->record->phase != PHASE_GONE)
            TELL(self->ctld, planned, &promise->record->run, promise->start, promise->nodes);
    }
}

static SizeBound bound(G_GNUC_UNUSED Plan *plan)
{
    return (SizeBound){INT32_MAX, INT32_MAX};
}

/* Slurm cuts the window even at its very beginning, which leaves an empty stretch. */
static void count_edge(NodePlan *self, Time time)
{
    time = MAX(time, round_down(self, self->ctld->now));
    if (time < self->space.horizon)
        g_hash_table_add(self->edges, GSIZE_TO_POINTER(time));
}

static bool is_crowded(Plan *plan, int stretches)
{
    NodePlan *self = (NodePlan *)plan;
    if (1 + 2 * self->count < stretches || self->window_s / self->resolution_s + 2 < stretches)
        return false;
    for (; self->edges_counted < self->count; self->edges_counted++) {
        const TimeSpan *span = &g_array_index(self->promises, Promise, self->edges_counted).span;
        count_edge(self, span->start);
        count_edge(self, span->end);
    }
    return 1 + (int)g_hash_table_size(self->edges) >= stretches;
}

Plan *plan_new_for_run(Controller *ctld, int resolution_s, int window_s)
{
    if (!ctld->ledger)
        return plan_new_for_pool(ctld, window_s);

    NodePlan *self = g_new(NodePlan, 1);
    *self = (NodePlan){
        .plan = {free_plan, find, longest_start, is_ever_tried, is_always_tried, start, hold, drop,
                 reserve_running, clear, announce, bound, is_crowded},
        .ctld = ctld,
        .resolution_s = MAX(1, resolution_s),
        .window_s = window_s,
        .test_cache = {&self->open_nodes},
        .promises = g_array_new(FALSE, FALSE, sizeof(Promise)),
        .unused = g_array_new(FALSE, FALSE, sizeof(int)),
        .edges = g_hash_table_new(NULL, NULL),
    };

    node_space_init(&self->space, ctld->cluster->node_count);
    open_nodes_init(&self->open_nodes, ctld, &self->space);
    self->slots = slots_new(&self->open_nodes, self->resolution_s, window_s);
    clear(&self->plan);
    return &self->plan;
}
