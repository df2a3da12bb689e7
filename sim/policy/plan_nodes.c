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
    NodeSet *usable, *open, *chosen;
    Time *gaps; /* scratch, by node */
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
    g_free(self->usable);
    g_free(self->open);
    g_free(self->chosen);
    g_free(self->gaps);
    g_free(self);
}

static void find_usable(NodePlan *self, const Ticket *ticket)
{
    nodeset_copy(self->usable, ticket->shape->needs->considered);
    nodeset_and(self->usable, self->engine->up);
}

/* The textbook policies let a job end just as a hold begins; backfill does not. */
static Span claim(const NodePlan *self, const Ticket *ticket, Time start)
{
    return (Span){start, start + ticket_span_s(ticket) - !self->engine->options.policy->is_slurm};
}

/* Sets `open` to the usable nodes that are open from `start` for the job's span. Returns when
 * more may be. */
static Time find_open(NodePlan *self, const Ticket *ticket, Time start)
{
    int span_s = ticket_span_s(ticket);
    nodeset_copy(self->open, self->usable);
    Time release = holds_restrict(&self->holds, self->open, claim(self, ticket, start));
    if (!self->engine->reservations->len)
        return release;
    reservations_restrict(self->engine, ticket, start, span_s, self->open);
    Time end = reservations_next_end(self->engine, self->usable, start);
    return end < self->holds.horizon ? MIN(release, end) : release;
}

static bool open_is_enough(const NodePlan *self, const Needs *needs)
{
    return nodeset_count(self->open) >= needs->requested.nodes &&
           (!needs->required || nodeset_contains(self->open, needs->required));
}

static bool may_preempt(const NodePlan *self, const Ticket *ticket)
{
    int victims = 0;
    preemption_candidates(self->engine->preemption, ticket, &victims);
    return victims > 0;
}

/* Quickselect. */
static Time nth_smallest(Time *times, int count, int nth)
{
    for (int low = 0, high = count - 1; low < high;) {
        Time pivot = times[nth];
        int left = low, right = high;
        while (left <= right) {
            while (times[left] < pivot)
                left++;
            while (pivot < times[right])
                right--;
            if (left <= right) {
                Time kept = times[left];
                times[left++] = times[right];
                times[right--] = kept;
            }
        }
        low = right < nth ? left : low;
        high = nth < left ? right : high;
    }
    return times[nth];
}

/* No slot begins before enough nodes each have room and a gap between their holds. */
static Time earliest_conceivable(NodePlan *self, const Ticket *ticket, Time from,
                                 const Time *room_at)
{
    int span_s = ticket_span_s(ticket), count = 0,
        wanted = MAX(1, ticket->shape->needs->least.nodes);
    NODESET_EACH (node, self->usable) {
        Time gap =
            holds_first_gap(&self->holds, node, room_at ? MAX(from, room_at[node]) : from, span_s);
        self->gaps[count] = gap;
        count += gap != TIME_NEVER;
    }
    return count < wanted ? TIME_NEVER : nth_smallest(self->gaps, count, wanted - 1);
}

static bool ever_has_enough_open(NodePlan *self, const Ticket *ticket, Time from, Time until)
{
    if (earliest_conceivable(self, ticket, from, NULL) == TIME_NEVER)
        return false;
    for (Time time = from; time < until;) {
        time = find_open(self, ticket, time);
        if (open_is_enough(self, ticket->shape->needs))
            return true;
    }
    return false;
}

/* Backfill searches from one release of a hold to the next, each time on the nodes that are open
 * from the first. If the job would start so late that it runs into a hold after all, the search
 * begins again at that start. */
static Slot search(NodePlan *self, const Ticket *ticket, Time from)
{
    Slot slot = {TIME_NEVER, self->chosen, self->open};
    for (Time time = from, release; time != TIME_NEVER; time = release) {
        release = find_open(self, ticket, time);
        if (!open_is_enough(self, ticket->shape->needs))
            continue;
        slot.searched = true;
        Time start = forecast(self->forecaster, ticket, self->open, time, release, self->chosen);
        if (start == TIME_NEVER)
            continue;
        if (start == time || !holds_overlap(&self->holds, self->chosen,
                                            (Span){start, start + ticket_span_s(ticket)})) {
            slot.start = start <= self->engine->now + self->window_s ? start : TIME_NEVER;
            break;
        }
        release = start;
    }
    return slot;
}

/* Stretches that end before the earliest conceivable start find nothing, so they can be skipped. */
static Slot find(Plan *plan, const Ticket *ticket, Time from)
{
    NodePlan *self = (NodePlan *)plan;
    const Engine *engine = self->engine;
    find_usable(self, ticket);
    if (!engine->shortcuts || !nodeset_overlaps(self->usable, self->holds.held))
        return search(self, ticket, from);
    const Time *room_at = may_preempt(self, ticket)
                              ? NULL
                              : rooms_when(self->rooms, &ticket->shape->needs->least_per_node);
    Time earliest = earliest_conceivable(self, ticket, from, room_at), skip_to = TIME_NEVER;
    Slot slot = {TIME_NEVER};
    if (earliest <= engine->now + self->window_s) {
        skip_to =
            MAX(holds_last_release(&self->holds, self->usable, earliest),
                reservations_last_end(engine, self->usable, MIN(earliest, self->holds.horizon)));
        slot = search(self, ticket, MAX(from, skip_to));
    }
    slot.searched = slot.searched || ever_has_enough_open(self, ticket, from, skip_to);
    return slot;
}

static bool could_start(Plan *plan, const Ticket *ticket)
{
    NodePlan *self = (NodePlan *)plan;
    const Engine *engine = self->engine;
    const Needs *needs = ticket->shape->needs;
    if (!engine->shortcuts || may_preempt(self, ticket))
        return true;
    const NodeSet *roomy = rooms_now(self->rooms, &needs->least_per_node);
    Time end = engine->now + ticket_span_s(ticket);
    Totals sum = {0};
    for (int word = 0; word < roomy->word_count; word++) {
        for (uint64_t left =
                 roomy->words[word] & needs->usable->words[word] & engine->up->words[word];
             left; left &= left - 1) {
            int node = word * WORD_BITS + __builtin_ctzll(left);
            const Span *next = holds_next(&self->holds, node, engine->now);
            if ((!next || next->start >= end) &&
                room_completes(&sum, node_use_room(engine->ledger->occupancy[node]), &needs->least))
                return true;
        }
    }
    return false;
}

/* A job with --time-min gets as long as it can have without running into a hold or reservation. */
static int longest_limit_s(NodePlan *self, const Ticket *ticket)
{
    const Engine *engine = self->engine;
    Time limit_s = ticket->limit_s;
    if (!ticket->entry->run.job->terms->min_limit_s)
        return ticket->limit_s;
    if (forecast(self->forecaster, ticket, self->open, engine->now, engine->now, self->chosen) !=
        engine->now)
        return ticket_span_s(ticket);
    nodeset_copy(self->open, self->chosen);
    NODESET_EACH (node, self->chosen) {
        const Span *next = holds_next(&self->holds, node, engine->now);
        limit_s = next ? MIN(limit_s, next->start - engine->now) : limit_s;
    }
    limit_s =
        MIN(limit_s, reservations_next_start(engine, self->chosen, engine->now) - engine->now);
    return limit_s == ticket->limit_s
               ? ticket->limit_s
               : MAX(ticket_span_s(ticket), (int)(limit_s - limit_s % MINUTE_S));
}

/* Any node that is open will do, not only those of the forecast. */
static Attempt start(Plan *plan, Ticket *ticket, Starter starter)
{
    NodePlan *self = (NodePlan *)plan;
    nodeset_copy(self->open, ticket->shape->partition->nodes);
    holds_restrict(&self->holds, self->open, claim(self, ticket, self->engine->now));
    int limit_s = longest_limit_s(self, ticket);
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
    Time end = round_down(self, slot->start + ticket_span_s(ticket) + self->resolution_s - 1);
    promise->entry = ticket->entry;
    promise->start = slot->start;
    promise->span = (Span){round_down(self, slot->start), MIN(end, self->holds.horizon)};
    nodeset_copy(promise->nodes, slot->nodes);
    if (promise->span.start >= promise->span.end)
        nodeset_clear(promise->nodes);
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
        .plan = {free_plan, find, could_start, start, hold, drop, clear, announce, gate,
                 is_crowded},
        .engine = engine,
        .resolution_s = MAX(1, resolution_s),
        .window_s = window_s,
        .rooms = rooms_new(engine->ledger),
        .promises = g_array_new(FALSE, FALSE, sizeof(Promise)),
        .unused = g_array_new(FALSE, FALSE, sizeof(int)),
        .edges = g_hash_table_new(NULL, NULL),
        .usable = nodeset_new(node_count),
        .open = nodeset_new(node_count),
        .chosen = nodeset_new(node_count),
        .gaps = g_new(Time, node_count),
    };
    self->forecaster = forecaster_new(engine, self->rooms);
    holds_init(&self->holds, node_count);
    clear(&self->plan);
    return &self->plan;
}
