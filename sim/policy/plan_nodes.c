/* The plan of a cluster. A hold takes whole nodes, whatever part of them its job needs. */
#include "sim/engine/reservations.h"
#include "sim/policy/forecast.h"
#include "sim/policy/holds.h"
#include "sim/policy/plan.h"
#include "sim/policy/policy.h"
#include "sim/policy/preemption.h"

typedef struct {
    const Entry *entry; /* NULL once dropped */
    Time start;
    Span span;
    NodeSet *nodes;
} Promise;

typedef struct {
    Plan plan;
    Engine *engine;
    int resolution_s, window_s;
    Rooms *rooms;
    Forecaster *forecaster;
    Holds holds;
    GArray *promises; /* of Promise; those from `count` on only keep their sets for reuse */
    GArray *unused;   /* numbers of dropped ones */
    int count, announced;
    GHashTable *edges; /* the times at which holds begin or end */
    int edges_counted; /* promises */
    NodeSet *open, *chosen, *relevant, *bystanders;
} NodePlan;

static void free_plan(Plan *plan)
{
    NodePlan *self = (NodePlan *)plan;
    for (guint i = 0; i < self->promises->len; i++)
        g_free(g_array_index(self->promises, Promise, i).nodes);
    g_array_unref(self->promises);
    g_array_unref(self->unused);
    g_hash_table_unref(self->edges);
    holds_free(&self->holds);
    forecaster_free(self->forecaster);
    rooms_free(self->rooms);
    g_free(self->relevant);
    g_free(self->open);
    g_free(self->chosen);
    g_free(self->bystanders);
    g_free(self);
}

/* The textbook policies let a job end just as a hold begins; backfill does not. */
static Span claim(const NodePlan *self, const Ticket *ticket, Time start)
{
    return (Span){start, start + ticket->span_s - !self->engine->options.policy->is_slurm};
}

static bool may_preempt(const NodePlan *self, const Ticket *ticket)
{
    int victims = 0;
    preemption_candidates(self->engine->preemption, ticket, &victims);
    return victims > 0;
}

/* Any node that is open will do, not only those of the forecast. */
static const NodeRoom no_need;

/* A preemptor may find room anywhere at any time, as may any job without shortcuts. */
static Inquiry inquire(NodePlan *self, const Ticket *ticket)
{
    const Engine *engine = self->engine;
    const Needs *needs = ticket->shape->needs;
    Inquiry inquiry = {ticket, may_preempt(self, ticket), self->open, self->relevant};
    bool bounded = engine->shortcuts && !inquiry.preempts;
    holds_keep_up(&self->holds, engine->now);
    inquiry.room = inquiry.floor = rooms_when(
        self->rooms, needs->usable, bounded ? &needs->least_per_node : &no_need, self->holds.base);
    if (bounded && !same_room(&needs->floor, &needs->least_per_node))
        inquiry.floor = rooms_when(self->rooms, needs->usable, &needs->floor, self->holds.base);
    for (int word = 0; word < engine->up->word_count; word++)
        self->bystanders->words[word] =
            needs->considered->words[word] & ~needs->usable->words[word] & engine->up->words[word];
    return inquiry;
}

/* Finds the nodes that are open from `start` for the job's span. Returns when more may be. */
static Time find_open(NodePlan *self, Inquiry *inquiry, Time start)
{
    const Engine *engine = self->engine;
    const Ticket *ticket = inquiry->ticket;
    Opening opening =
        holds_open(&self->holds, inquiry->room, claim(self, ticket, start), self->open);
    inquiry->first_room = opening.first_room;
    nodeset_copy(self->relevant, self->bystanders);
    nodeset_or(self->relevant, self->open);
    if (!engine->reservations->len)
        return opening.release;
    reservations_restrict(engine, ticket, start, ticket->span_s, self->relevant);
    nodeset_and(self->open, self->relevant);
    Time end = reservations_next_end(engine, inquiry->room->nodes, start);
    return end < self->holds.horizon ? MIN(opening.release, end) : opening.release;
}

static bool enough_are_open(const NodePlan *self, const Needs *needs)
{
    if (needs->required && !nodeset_contains(self->relevant, needs->required))
        return false;
    return needs->requested.nodes == 1 ? !nodeset_is_empty(self->relevant)
                                       : nodeset_count(self->relevant) >= needs->requested.nodes;
}

/* Stretches that end before enough nodes have both room and a gap find nothing. Returns the
 * beginning of the first that may, from `time` on; TIME_NEVER if none does within the window. */
static Time skip_stretches(NodePlan *self, const Inquiry *inquiry, Time time)
{
    const Engine *engine = self->engine;
    const Ticket *ticket = inquiry->ticket;
    if (!engine->shortcuts || !self->holds.count || time == TIME_NEVER)
        return time;
    Span within = {time, engine->now + self->window_s};
    Time gap = holds_first_gap(&self->holds, inquiry->room, within, ticket->span_s,
                               ticket->shape->needs->least.nodes);
    if (gap == TIME_NEVER || gap == time)
        return gap;
    /* A stretch includes its end, so one that ends at the gap finds a job that ends just then. */
    Time release = holds_last_release(&self->holds, inquiry->room, gap);
    if (release == gap && ledger_has_ending(engine->ledger, gap))
        release = holds_last_release(&self->holds, inquiry->room, gap - 1);
    if (engine->reservations->len)
        release = MAX(release, reservations_last_end(engine, inquiry->room->nodes,
                                                     MIN(gap, self->holds.horizon)));
    return MAX(time, release);
}

/* Slurm counts a job as tested if it ever has enough open nodes, with room or not. */
static bool is_ever_tried(NodePlan *self, const Ticket *ticket, Time from)
{
    const Needs *needs = ticket->shape->needs;
    int wanted = needs->requested.nodes - nodeset_count(self->bystanders);
    bool plain = !needs->required && !self->engine->reservations->len;
    if (wanted <= 0 && plain)
        return true;
    Inquiry inquiry = {ticket,
                       .room = rooms_when(self->rooms, needs->usable, &no_need, self->holds.base)};
    for (Time time = from; time != TIME_NEVER;) {
        if (wanted > 0 && self->engine->shortcuts) {
            int span_s = (int)(claim(self, ticket, 0).end + 1);
            time = holds_first_gap(&self->holds, inquiry.room, (Span){time, TIME_NEVER}, span_s,
                                   wanted);
            if (time == TIME_NEVER || plain)
                return time != TIME_NEVER;
        }
        time = find_open(self, &inquiry, time);
        if (enough_are_open(self, needs))
            return true;
    }
    return false;
}

/* Backfill searches from one release of a hold to the next, each time on the nodes that are open
 * from the first. If the job would start so late that it runs into a hold after all, the search
 * begins again at that start. */
static Slot find(Plan *plan, const Ticket *ticket, Time from)
{
    NodePlan *self = (NodePlan *)plan;
    Inquiry inquiry = inquire(self, ticket);
    Slot slot = {TIME_NEVER, self->chosen, self->open};
    for (Time time = skip_stretches(self, &inquiry, from); time != TIME_NEVER;) {
        Time release = find_open(self, &inquiry, time), start = TIME_NEVER;
        if (enough_are_open(self, ticket->shape->needs)) {
            slot.searched = true;
            start = forecast(self->forecaster, &inquiry, time, release, self->chosen);
        }
        if (start == TIME_NEVER) {
            time = skip_stretches(self, &inquiry, release);
        } else if (start > time && holds_overlap(&self->holds, self->chosen,
                                                 (Span){start, start + ticket->span_s})) {
            time = start;
        } else {
            slot.start = start <= self->engine->now + self->window_s ? start : TIME_NEVER;
            break;
        }
    }
    slot.searched = slot.searched || is_ever_tried(self, ticket, from);
    return slot;
}

static int longest_start(Plan *plan, const Ticket *ticket)
{
    NodePlan *self = (NodePlan *)plan;
    const Engine *engine = self->engine;
    const Needs *needs = ticket->shape->needs;
    if (may_preempt(self, ticket))
        return ticket->span_s;
    Totals sum = {0};
    Time longest_s = 0;
    const NodeSet *roomy = rooms_now(self->rooms, needs->usable, &needs->least_per_node);
    NODESET_EACH (node, roomy) {
        Time hold = holds_next_start(&self->holds, node, engine->now);
        longest_s = MAX(longest_s, hold - engine->now);
        if (hold >= engine->now + ticket->span_s &&
            room_completes(&sum, node_use_room(engine->ledger->occupancy[node]), &needs->least))
            return ticket->span_s;
    }
    return (int)MIN(longest_s, ticket->span_s - 1);
}

/* A job with --time-min gets as long as it can have without running into a hold or reservation. */
static int longest_limit_s(NodePlan *self, const Inquiry *inquiry)
{
    const Engine *engine = self->engine;
    const Ticket *ticket = inquiry->ticket;
    if (forecast(self->forecaster, inquiry, engine->now, engine->now, self->chosen) != engine->now)
        return ticket->span_s;
    nodeset_copy(self->open, self->chosen);
    Time end = MIN(engine->now + ticket->limit_s,
                   reservations_next_start(engine, self->chosen, engine->now));
    NODESET_EACH (node, self->chosen)
        end = MIN(end, holds_next_start(&self->holds, node, engine->now));
    int limit_s = (int)(end - engine->now);
    return limit_s == ticket->limit_s ? limit_s : MAX(ticket->span_s, limit_s - limit_s % MINUTE_S);
}

/* Any node that is open will do, not only those of the forecast. */
static Attempt start(Plan *plan, Ticket *ticket, Starter starter)
{
    NodePlan *self = (NodePlan *)plan;
    Inquiry inquiry = inquire(self, ticket);
    find_open(self, &inquiry, self->engine->now);
    int limit_s = ticket->entry->run.job->terms->min_limit_s ? longest_limit_s(self, &inquiry)
                                                             : ticket->limit_s;
    return attempt_start(self->engine, ticket, self->open, starter, limit_s);
}

static Time round_down(const NodePlan *self, Time time)
{
    return time - time % self->resolution_s;
}

static int hold(Plan *plan, const Ticket *ticket, const Slot *slot)
{
    NodePlan *self = (NodePlan *)plan;
    int number = self->count;
    if (self->unused->len) {
        number = g_array_index(self->unused, int, self->unused->len - 1);
        g_array_set_size(self->unused, self->unused->len - 1);
    } else if (self->count++ == (int)self->promises->len) {
        g_array_append_val(self->promises, ((Promise){.nodes = nodeset_dup(slot->nodes)}));
    }
    Promise *promise = &g_array_index(self->promises, Promise, number);
    Time end = round_down(self, slot->start + ticket->span_s + self->resolution_s - 1);
    promise->entry = ticket->entry;
    promise->start = slot->start;
    promise->span = (Span){round_down(self, slot->start), end};
    nodeset_copy(promise->nodes, slot->nodes);

    holds_add(&self->holds, promise->nodes, promise->span);
    return number;
}

static void drop(Plan *plan, int number)
{
    NodePlan *self = (NodePlan *)plan;
    Promise *promise = &g_array_index(self->promises, Promise, number);
    holds_remove(&self->holds, promise->nodes, promise->span);
    promise->entry = NULL;
    g_array_append_val(self->unused, number);
}

static void clear(Plan *plan)
{
    NodePlan *self = (NodePlan *)plan;
    holds_clear(&self->holds, round_down(self, self->engine->now + self->window_s));
    if (self->edges_counted)
        g_hash_table_remove_all(self->edges);
    self->count = self->announced = self->edges_counted = 0;
    g_array_set_size(self->unused, 0);
}

static void announce(Plan *plan, bool over)
{
    NodePlan *self = (NodePlan *)plan;
    if (over && self->announced)
        TELL(self->engine, planned, NULL, 0, NULL);
    for (; !over && self->announced < self->count; self->announced++) {
        const Promise *promise = &g_array_index(self->promises, Promise, self->announced);
        if (promise->entry && promise->entry->phase < PHASE_RUNNING &&
            promise->entry->phase != PHASE_GONE)
            TELL(self->engine, planned, &promise->entry->run, promise->start, promise->nodes);
    }
}

static Gate gate(G_GNUC_UNUSED Plan *plan)
{
    return (Gate){INT32_MAX, INT32_MAX};
}

static void count_edge(NodePlan *self, Time time)
{
    if (time > round_down(self, self->engine->now) && time < self->holds.horizon)
        g_hash_table_add(self->edges, GSIZE_TO_POINTER(time));
}

static bool is_crowded(Plan *plan, int stretches)
{
    NodePlan *self = (NodePlan *)plan;
    if (1 + 2 * self->count < stretches || self->window_s / self->resolution_s + 1 < stretches)
        return false;
    for (; self->edges_counted < self->count; self->edges_counted++) {
        const Span *span = &g_array_index(self->promises, Promise, self->edges_counted).span;
        count_edge(self, span->start);
        count_edge(self, span->end);
    }
    return 1 + (int)g_hash_table_size(self->edges) >= stretches;
}

Plan *plan_new_for_run(Engine *engine, int resolution_s, int window_s)
{
    if (!engine->ledger)
        return plan_new_for_pool(engine, window_s);
    int node_count = engine->cluster->node_count;
    NodePlan *self = g_new(NodePlan, 1);
    *self = (NodePlan){
        .plan = {free_plan, find, longest_start, start, hold, drop, clear, announce, gate,
                 is_crowded},
        .engine = engine,
        .resolution_s = MAX(1, resolution_s),
        .window_s = window_s,
        .rooms = rooms_new(engine),
        .promises = g_array_new(FALSE, FALSE, sizeof(Promise)),
        .unused = g_array_new(FALSE, FALSE, sizeof(int)),
        .edges = g_hash_table_new(NULL, NULL),
        .relevant = nodeset_new(node_count),
        .open = nodeset_new(node_count),
        .chosen = nodeset_new(node_count),
        .bystanders = nodeset_new(node_count),
    };
    self->forecaster = forecaster_new(engine);
    holds_init(&self->holds, node_count);
    clear(&self->plan);
    return &self->plan;
}
