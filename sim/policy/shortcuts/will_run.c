/* The will-run test: when a job would start on the open nodes, if nothing else starts. */
#include "sim/policy/shortcuts/slot_search.h"

enum { FIRST_BATCH_S = 30 };

/* A cutoff before any end. */
#define PRESENT INT64_MIN

/* Sets `found` to the open nodes that have room by then, and returns how many they are. */
VECTORISED static int find_with_room(const RoomTimes *room, const NodeSet *open, Time cutoff,
                                     NodeSet *found)
{
    Tick limit = MIN(tick_of(cutoff, room->base), TICK_NEVER - 1);
    int count = 0;
    nodeset_clear(found);
    for (int word = room->first_word; word < room->end_word; word++) {
        found->words[word] = open->words[word] & lanes_up_to(&room->blocks[word], limit);
        count += __builtin_popcountll(found->words[word]);
    }
    return count;
}

/* In the PRESENT nobody is preempted either. */
static inline const NodeUse *node_after(const SlotSearch *self, int node, EndKey cutoff)
{
    return self->preempts && cutoff != PRESENT
               ? preemption_clear_node(self->ctld, self->entry, node, cutoff)
               : ledger_future_by(self->ledger, node, cutoff);
}

static bool takes_first_choice(SlotSearch *self, EndKey cutoff)
{
    const Allocator *allocator = controller_allocator(self->ctld);
    int node = alloc_first_choice(allocator, &self->query);
    if (node < 0 ||
        !alloc_is_known_to_fit(allocator, self->query.demand, node_after(self, node, cutoff)))
        return false;
    nodeset_clear(self->chosen);
    nodeset_add(self->chosen, node);
    return true;
}

static bool fits_candidates(SlotSearch *self, EndKey cutoff)
{
    const Totals *least = &self->entry->shape->needs->least;
    if (!alloc_is_local(controller_allocator(self->ctld), self->query.demand)) {
        /* The allocator also reads nodes that are no candidates. Jobs end only on the open ones. */
        memcpy(self->occupancy, self->ledger->occupancy,
               self->ledger->cluster->node_count * sizeof(NodeUse *));
        NODESET_EACH (node, self->open)
            self->occupancy[node] = node_after(self, node, cutoff);
    }
    Totals sum = {0};
    bool enough = false;
    NODESET_EACH (node, self->candidates) {
        const NodeUse *use = self->occupancy[node] = node_after(self, node, cutoff);
        enough = enough || room_completes(&sum, node_use_room(use), least);
    }
    return enough && alloc_will_run(controller_allocator(self->ctld), &self->query, self->chosen);
}

/* Whether the job fits once all that is expected to end by `cutoff` has. */
static inline bool fits_after(SlotSearch *self, EndKey cutoff)
{
    Time time = end_key_time(cutoff);
    if (MAX(time, self->room->base + TICK_NOW) < self->first_room ||
        find_with_room(self->room, self->open, time, self->candidates) <
            self->entry->shape->needs->least.nodes)
        return false;
    if (self->floor != self->room)
        find_with_room(self->floor, self->open, time, self->candidates);
    return takes_first_choice(self, cutoff) || fits_candidates(self, cutoff);
}

static bool ends_by(const Ledger *ledger, int at, EndKey key)
{
    return at < (int)ledger->end_keys->len && ledger_end_key(ledger, at) <= key;
}

/* The first job from `at` on that runs on a relevant node; or the first that ends after `until`,
 * or the count of all. */
static int next_that_matters(const SlotSearch *self, int at, EndKey until)
{
    for (; ends_by(self->ledger, at, until); at++) {
        const LedgerJob *job = &g_array_index(self->ledger->jobs, LedgerJob, at);
        if (job_is_on(job, self->relevant) &&
            !(self->preempts && preemption_allows(self->ctld, self->entry, job->record)))
            break;
    }
    return at;
}

/* The job need not wait for the whole batch, only for those on the nodes that it takes. */
static Time last_end_on_chosen(const SlotSearch *self, EndKey cutoff)
{
    Time last = PRESENT;
    NODESET_EACH (node, self->chosen) {
        const LedgerNode *state = &self->ledger->nodes[node];
        const GArray *jobs = state->jobs;
        if (jobs->len && cutoff >= state->last_end && !self->preempts) {
            last = MAX(last, end_key_time(state->last_end));
            continue;
        }
        for (int i = ledger_jobs_ended_by(self->ledger, node, cutoff); i--;) {
            const JobOnNode *job = &g_array_index(jobs, JobOnNode, i);
            if (!self->preempts || !preemption_allows(self->ctld, self->entry, job->record)) {
                last = MAX(last, end_key_time(job->end));
                break;
            }
        }
    }
    return last;
}

/* Grows the reach at least once, and until it is no less than `least_s`. */
static Time grow(Time reach_s, int growth_s, Time least_s)
{
    if (growth_s)
        return reach_s + (MAX(0, least_s - 1 - reach_s) / growth_s + 1) * growth_s;
    do
        reach_s *= 2;
    while (reach_s < least_s);
    return reach_s;
}

/* Where a batch of ends closes depends only on its reach, so those that close before any node has
 * room can be left out. */
static Time fit_after_batches(SlotSearch *self, EndKey from, EndKey until)
{
    const Ledger *ledger = self->ledger;
    const EndKey *keys = (const EndKey *)ledger->end_keys->data;
    int at = next_that_matters(self, ends_by(ledger, 0, from) ? ledger_endings_by(ledger, from) : 0,
                               until);
    ends_read_add(&self->ends_read, from, ledger_end_key(ledger, at));
    if (!ends_by(ledger, at, until))
        return TIME_NEVER;
    int growth_s = controller_site(self->ctld)->backfill.window_linear_s;
    Time base = (end_key_time(keys[at]) / FIRST_BATCH_S + 1) * FIRST_BATCH_S;
    /* The last reach that falls short of the first room, if any does. */
    Time reach_s = grow(FIRST_BATCH_S, growth_s, self->first_room - base);
    reach_s = growth_s ? reach_s - growth_s : reach_s / 2;
    while (ends_by(ledger, at, until)) {
        EndKey reach = MIN(until, end_key_by(base + reach_s));
        int within = MAX(at, ledger_endings_by(ledger, reach) - 1),
            last = next_that_matters(self, within, until);
        ends_read_add(&self->ends_read, MIN(reach, keys[within]), ledger_end_key(ledger, last + 1));
        EndKey cutoff = ends_by(ledger, last, until) ? keys[last] : until;
        if (fits_after(self, cutoff))
            return last_end_on_chosen(self, cutoff);
        at = last + 1;
        reach_s = grow(reach_s, growth_s, end_key_time(ledger_end_key(ledger, at)) - base);
    }
    return TIME_NEVER;
}

Time will_run(SlotSearch *self, Time from, Time until)
{
    if (self->first_room > until || self->first_room == TIME_NEVER)
        return TIME_NEVER;
    self->query = controller_alloc_query(self->ctld, self->entry);
    self->query.occupancy = self->occupancy;
    self->query.up = self->query.available = self->candidates;
    self->query.closed =
        reservations_closed_cores(self->ctld, self->entry, from, self->entry->planned_s);

    bool is_now = from == controller_now(self->ctld);
    if (is_now && fits_after(self, PRESENT))
        return from;
    if ((!is_now || self->preempts || ends_by(self->ledger, 0, end_key_by(from))) &&
        fits_after(self, end_key_by(from)))
        return from;
    if (controller_site(self->ctld)->backfill.busy_nodes)
        self->query.busy = ledger_busy_nodes(self->ledger, self->open, self->busy);
    Time start = fit_after_batches(self, end_key_by(from), end_key_by(until));
    return MAX(start, from);
}
