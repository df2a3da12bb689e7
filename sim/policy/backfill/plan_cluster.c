/* The plain search for a job's earliest start on a cluster; see "Backfill" in docs/scheduling.md.
 */
#include "sim/policy/backfill/plan.h"

enum { FIRST_BATCH_S = 30 };

/* A time before any job has ended or been preempted. */
#define PRESENT INT64_MIN

/* From `start` until the next slice's, these nodes are reserved. */
typedef struct {
    Time start;
    NodeSet *reserved;
} TimeSlice;

typedef struct {
    StartPlan plan;
    Ledger *ledger;
    GArray *slices; /* in order; the first has always begun */
    /* For the job at hand: */
    const QueueEntry *entry;
    bool preempts;
    NodeSet *usable;   /* the nodes that are up and could ever take it */
    NodeSet *open;     /* those of them that are not reserved while it would run */
    NodeSet *relevant; /* the open nodes, and those that lack only its GRES */
    NodeSet *chosen;
} ClusterPlan;

static TimeSlice *slice(const ClusterPlan *self, guint index)
{
    return &g_array_index(self->slices, TimeSlice, index);
}

static guint slice_at(const ClusterPlan *self, Time time)
{
    guint index = 0;
    while (index + 1 < self->slices->len && slice(self, index + 1)->start <= time)
        index++;
    return index;
}

/* Returns the slice that now begins at `time`. */
static guint cut_at(ClusterPlan *self, Time time)
{
    guint index = slice_at(self, time);
    if (slice(self, index)->start == time)
        return index;
    TimeSlice later = {time, nodeset_dup(slice(self, index)->reserved)};
    g_array_insert_val(self->slices, index + 1, later);
    return index + 1;
}

static void enter(StartPlan *plan, int number, int sign)
{
    ClusterPlan *self = (ClusterPlan *)plan;
    const BackfillReservation *made = &plan->reservations[number];
    if (made->span.start >= plan->horizon)
        return;
    guint first = cut_at(self, made->span.start);
    guint end = made->span.end < plan->horizon ? cut_at(self, made->span.end) : self->slices->len;
    for (guint i = first; i < end; i++)
        (sign > 0 ? nodeset_or : nodeset_subtract)(slice(self, i)->reserved, made->nodes);
    for (guint i = self->slices->len - 1; i > 0; i--)
        if (nodeset_equal(slice(self, i)->reserved, slice(self, i - 1)->reserved))
            g_array_remove_index(self->slices, i);
}

/* The first time from `from` on at which one of the nodes is reserved; or TIME_NEVER. */
static Time first_reserved(const ClusterPlan *self, const NodeSet *nodes, Time from)
{
    for (guint i = slice_at(self, from); i < self->slices->len; i++)
        if (nodeset_overlaps(slice(self, i)->reserved, nodes))
            return MAX(from, slice(self, i)->start);
    return TIME_NEVER;
}

/* The next time after `time` at which a reservation of either kind gives back a usable node. */
static Time next_release(const ClusterPlan *self, Time time)
{
    Time release = reservations_next_end(self->plan.ctld, self->usable, time);
    for (guint i = slice_at(self, time) + 1; i < self->slices->len; i++) {
        g_autoptr(NodeSet) released = nodeset_dup(slice(self, i - 1)->reserved);
        nodeset_subtract(released, slice(self, i)->reserved);
        if (nodeset_overlaps(released, self->usable))
            return MIN(release, slice(self, i)->start);
    }
    return release < self->plan.horizon ? release : TIME_NEVER;
}

static void find_unreserved(ClusterPlan *self, Time start, Time end)
{
    nodeset_copy(self->open, self->usable);
    for (guint i = slice_at(self, start); i < self->slices->len && slice(self, i)->start < end; i++)
        nodeset_subtract(self->open, slice(self, i)->reserved);
}

/* Finds the nodes for a start at `time`. Slurm tests the job only if they are enough in number. */
static bool find_open_nodes(ClusterPlan *self, Time time)
{
    const QueueEntry *entry = self->entry;
    const Needs *needs = entry->shape->needs;
    find_unreserved(self, time, time + entry->planned_s + self->plan.rules.margin_s);
    nodeset_copy(self->relevant, needs->considered);
    nodeset_subtract(self->relevant, needs->usable);
    nodeset_and(self->relevant, controller_nodes_up(self->plan.ctld));
    nodeset_or(self->relevant, self->open);
    reservations_restrict(self->plan.ctld, entry, time, entry->planned_s, self->relevant);
    nodeset_and(self->open, self->relevant);
    return nodeset_count(self->relevant) >= needs->requested.nodes &&
           (!needs->required || nodeset_contains(self->relevant, needs->required));
}

static bool is_victim(const ClusterPlan *self, const JobRecord *running)
{
    return self->preempts && preemption_allows(self->plan.ctld, self->entry, running);
}

/* Asks the allocator, with the open nodes as they will be once the jobs up to `cutoff` have ended.
 */
static bool fits_after(ClusterPlan *self, AllocQuery query, EndKey cutoff)
{
    Controller *ctld = self->plan.ctld;
    int count = self->ledger->cluster->node_count;
    g_autofree const NodeUse **occupancy = g_new(const NodeUse *, count);
    for (int node = 0; node < count; node++) {
        if (cutoff == PRESENT || !nodeset_has(self->open, node))
            occupancy[node] = self->ledger->occupancy[node];
        else if (self->preempts)
            occupancy[node] = preemption_clear_node(ctld, self->entry, node, cutoff);
        else
            occupancy[node] = ledger_future_by(self->ledger, node, cutoff);
    }
    query.occupancy = occupancy;
    query.up = query.available = self->open;
    return alloc_will_run(controller_allocator(ctld), &query, self->chosen);
}

/* The job waits only for those of a batch that run on the nodes chosen for it. */
static Time last_end_on_chosen(const ClusterPlan *self, EndKey cutoff)
{
    Time last = PRESENT;
    for (guint i = 0; i < self->ledger->jobs->len; i++) {
        const LedgerJob *job = &g_array_index(self->ledger->jobs, LedgerJob, i);
        if (ledger_end_key(self->ledger, i) <= cutoff && job_is_on(job, self->chosen) &&
            !is_victim(self, job->record))
            last = end_key_time(ledger_end_key(self->ledger, i));
    }
    return last;
}

/* Slurm does not test after each running job's end. It removes together the jobs that end within
 * one window, and tests then. The window is 30 s at first and doubles, or grows by
 * bf_window_linear. It closes only with a job on a node that the pending job could use. */
static Time fit_after_batches(ClusterPlan *self, AllocQuery query, Time from, Time until)
{
    const Ledger *ledger = self->ledger;
    int growth_s = controller_site(self->plan.ctld)->backfill.window_linear_s;
    Time base = TIME_NEVER, batch_window_s = FIRST_BATCH_S;
    bool has_untested_ends = false;
    for (int i = ledger_endings_by(ledger, end_key_by(from));
         i < ledger_endings_by(ledger, end_key_by(until)); i++) {
        const LedgerJob *job = &g_array_index(ledger->jobs, LedgerJob, i);
        EndKey key = ledger_end_key(ledger, i), next = ledger_end_key(ledger, i + 1);
        bool matters = job_is_on(job, self->relevant) && !is_victim(self, job->record);
        if (matters && base == TIME_NEVER)
            base = (end_key_time(key) / FIRST_BATCH_S + 1) * FIRST_BATCH_S;
        has_untested_ends = base != TIME_NEVER;
        if (!matters || end_key_time(next) <= MIN(until, base + batch_window_s))
            continue;
        if (fits_after(self, query, key))
            return last_end_on_chosen(self, key);
        has_untested_ends = false;
        while (next != INT64_MAX && base + batch_window_s < end_key_time(next))
            batch_window_s += growth_s ? growth_s : batch_window_s;
    }
    return has_untested_ends && fits_after(self, query, end_key_by(until))
               ? last_end_on_chosen(self, end_key_by(until))
               : TIME_NEVER;
}

/* When, from `from` to `until`, the job would start on the open nodes; or TIME_NEVER. */
static Time will_run(ClusterPlan *self, Time from, Time until)
{
    Controller *ctld = self->plan.ctld;
    AllocQuery query = controller_alloc_query(ctld, self->entry);
    query.closed = reservations_closed_cores(ctld, self->entry, from, self->entry->planned_s);
    if (nodeset_is_empty(self->open))
        return TIME_NEVER;
    if ((from == controller_now(ctld) && fits_after(self, query, PRESENT)) ||
        fits_after(self, query, end_key_by(from)))
        return from;
    g_autoptr(NodeSet) busy = nodeset_dup(self->open);
    if (controller_site(ctld)->backfill.busy_nodes)
        query.busy = ledger_busy_nodes(self->ledger, self->open, busy);
    Time start = fit_after_batches(self, query, from, until);
    return MAX(from, start);
}

static ClusterPlan *consider(StartPlan *plan, const QueueEntry *entry)
{
    ClusterPlan *self = (ClusterPlan *)plan;
    self->entry = entry;
    self->preempts = preemption_has_candidates(plan->ctld, entry);
    nodeset_copy(self->usable, entry->shape->needs->usable);
    nodeset_and(self->usable, controller_nodes_up(plan->ctld));
    return self;
}

/* Searches from one release of reserved nodes to the next. If the job would start so late that it
 * runs into a reservation after all, the search begins again at that start. */
static Time earliest_start(ClusterPlan *self, Time time)
{
    while (time != TIME_NEVER) {
        Time release = next_release(self, time);
        Time start = find_open_nodes(self, time) ? will_run(self, time, release) : TIME_NEVER;
        if (start != TIME_NEVER &&
            first_reserved(self, self->chosen, start) >= start + self->entry->planned_s)
            return start;
        time = start == TIME_NEVER ? release : start;
    }
    return TIME_NEVER;
}

/* A job that the allocator cannot place even in the empty partition is tested only for now. */
static Slot find(StartPlan *plan, const QueueEntry *entry, Time from)
{
    ClusterPlan *self = consider(plan, entry);
    Time now = controller_now(plan->ctld), start = TIME_NEVER;
    if (shape_typical_placement(plan->ctld, entry->shape))
        start = earliest_start(self, from);
    else if (from == now && find_open_nodes(self, now))
        start = will_run(self, now, now);
    return (Slot){start <= now + plan->rules.window_s ? start : TIME_NEVER, self->chosen,
                  self->open};
}

static bool is_ever_tested(StartPlan *plan, const QueueEntry *entry)
{
    ClusterPlan *self = consider(plan, entry);
    Time time = controller_now(plan->ctld);
    while (time != TIME_NEVER && !find_open_nodes(self, time))
        time = next_release(self, time);
    return time != TIME_NEVER;
}

static int longest_start(StartPlan *plan, const QueueEntry *entry)
{
    ClusterPlan *self = consider(plan, entry);
    const Needs *needs = entry->shape->needs;
    find_unreserved(self, controller_now(plan->ctld),
                    controller_now(plan->ctld) + entry->planned_s);
    Totals sum = {0};
    NODESET_EACH (node, self->open)
        if (node_has_room(self->ledger->occupancy[node], &needs->least_per_node) &&
            room_completes(&sum, node_use_room(self->ledger->occupancy[node]), &needs->least))
            return entry->planned_s;
    return entry->planned_s - !self->preempts;
}

/* Any open node will do. A job with --time-min takes those chosen for it, for as long as it can. */
static StartResult start(StartPlan *plan, QueueEntry *entry, Starter starter)
{
    ClusterPlan *self = consider(plan, entry);
    Time now = controller_now(plan->ctld);
    find_open_nodes(self, now);
    if (!entry->record->run.job->terms->min_limit_s)
        return controller_try_start(plan->ctld, entry, self->open, starter, entry->limit_s);
    if (will_run(self, now, now) != now)
        return controller_try_start(plan->ctld, entry, self->open, starter, entry->planned_s);
    return plan_start_shortened(plan, entry, self->chosen, starter,
                                first_reserved(self, self->chosen, now));
}

static void clear(StartPlan *plan)
{
    g_array_set_size(((ClusterPlan *)plan)->slices, 1);
}

static void clear_slice(void *data)
{
    g_free(((TimeSlice *)data)->reserved);
}

static void free_plan(StartPlan *plan)
{
    ClusterPlan *self = (ClusterPlan *)plan;
    g_array_unref(self->slices);
    g_free(self->usable);
    g_free(self->open);
    g_free(self->relevant);
    g_free(self->chosen);
}

StartPlan *plan_new_plain(Controller *ctld, PlanRules rules)
{
    static const PlanOps ops = {find,  is_ever_tested, longest_start, start,
                                enter, clear,          free_plan};
    if (!controller_ledger(ctld))
        return plan_new_for_pool(ctld, rules);
    int count = controller_site(ctld)->cluster.node_count;
    ClusterPlan *self = g_new(ClusterPlan, 1);
    *self = (ClusterPlan){.ledger = controller_ledger(ctld),
                          .slices = g_array_new(FALSE, FALSE, sizeof(TimeSlice)),
                          .usable = nodeset_new(count),
                          .open = nodeset_new(count),
                          .relevant = nodeset_new(count),
                          .chosen = nodeset_new(count)};
    g_array_set_clear_func(self->slices, clear_slice);
    g_array_append_val(self->slices, ((TimeSlice){INT64_MIN, nodeset_new(count)}));
    return plan_init(&self->plan, &ops, ctld, rules);
}
