#include "sim/policy/shortcuts/will_run.h"

enum { FIRST_BATCH_S = 30 };

/* A cutoff before any end. */
#define PRESENT INT64_MIN

struct WillRun {
    Controller *ctld;
    Ledger *ledger;
    const NodeUse **occupancy; /* hypothetical */
    NodeSet *candidates, *busy;
};

/* One call of `will_run`. */
typedef struct {
    WillRun *scratch;
    const WillRunQuery *query;
    NodeSet *chosen;
    AllocQuery alloc;
} WillRunSearch;

WillRun *will_run_new(Controller *ctld)
{
    int count = controller_site(ctld)->cluster.node_count;
    WillRun *scratch = g_new(WillRun, 1);
    *scratch = (WillRun){ctld, controller_ledger(ctld), g_new(const NodeUse *, count),
                         nodeset_new(count), nodeset_new(count)};

    return scratch;
}

void will_run_free(WillRun *scratch)
{
    g_free(scratch->occupancy);
    g_free(scratch->candidates);
    g_free(scratch->busy);
    g_free(scratch);
}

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
static inline const NodeUse *node_after(const WillRunSearch *search, int node, EndKey cutoff)
{
    return search->query->preempts && cutoff != PRESENT
               ? preemption_clear_node(search->scratch->ctld, search->query->entry, node, cutoff)
               : ledger_future_by(search->scratch->ledger, node, cutoff);
}

static bool takes_first_choice(WillRunSearch *search, EndKey cutoff)
{
    const Allocator *allocator = controller_allocator(search->scratch->ctld);
    int node = alloc_first_choice(allocator, &search->alloc);
    if (node < 0 ||
        !alloc_is_known_to_fit(allocator, search->alloc.demand, node_after(search, node, cutoff)))
        return false;
    nodeset_clear(search->chosen);
    nodeset_add(search->chosen, node);
    return true;
}

/* Jobs end only on the open nodes. */
static void show_other_nodes(WillRunSearch *search, EndKey cutoff)
{
    WillRun *scratch = search->scratch;
    memcpy(scratch->occupancy, scratch->ledger->occupancy,
           controller_site(scratch->ctld)->cluster.node_count * sizeof(NodeUse *));
    NODESET_EACH (node, search->query->open)
        scratch->occupancy[node] = node_after(search, node, cutoff);
}

static bool fits_candidates(WillRunSearch *search, EndKey cutoff)
{
    WillRun *scratch = search->scratch;
    const Totals *least = &search->query->entry->shape->needs->least;
    if (!alloc_is_local(controller_allocator(scratch->ctld), search->alloc.demand))
        show_other_nodes(search, cutoff);
    Totals sum = {0};
    bool enough = false;
    NODESET_EACH (node, scratch->candidates) {
        const NodeUse *use = scratch->occupancy[node] = node_after(search, node, cutoff);
        enough = enough || room_completes(&sum, node_use_room(use), least);
    }
    return enough &&
           alloc_will_run(controller_allocator(scratch->ctld), &search->alloc, search->chosen);
}

/* Whether the job fits once all that is expected to end by `cutoff` has. */
static inline bool fits_after(WillRunSearch *search, EndKey cutoff)
{
    Time time = end_key_time(cutoff);
    const WillRunQuery *query = search->query;
    NodeSet *candidates = search->scratch->candidates;
    if (MAX(time, query->room->base + TICK_NOW) < query->first_room ||
        find_with_room(query->room, query->open, time, candidates) <
            query->entry->shape->needs->least.nodes)
        return false;
    if (query->floor != query->room)
        find_with_room(query->floor, query->open, time, candidates);
    return takes_first_choice(search, cutoff) || fits_candidates(search, cutoff);
}

static bool ends_by(const Ledger *ledger, int at, EndKey key)
{
    return at < (int)ledger->end_keys->len && g_array_index(ledger->end_keys, EndKey, at) <= key;
}

/* The first job from `at` on that runs on a relevant node; or the first that ends after `until`,
 * or the count of all. */
static int next_that_matters(const WillRunSearch *search, int at, EndKey until)
{
    const Controller *ctld = search->scratch->ctld;
    const WillRunQuery *query = search->query;
    const ExpectedEnd *endings = (const ExpectedEnd *)search->scratch->ledger->endings->data;
    const EndKey *keys = (const EndKey *)search->scratch->ledger->end_keys->data;
    const NodeSet *relevant = query->relevant;
    for (int count = (int)search->scratch->ledger->endings->len; at < count && keys[at] <= until;
         at++)
        if (ending_is_on(&endings[at], relevant) &&
            !(query->preempts && preemption_allows(ctld, query->entry, endings[at].record)))
            break;
    return at;
}

/* The job need not wait for the whole batch, only for those on the nodes that it takes. */
static Time last_end_on_chosen(const WillRunSearch *search, EndKey cutoff)
{
    const WillRun *scratch = search->scratch;
    Time last = PRESENT;
    NODESET_EACH (node, search->chosen) {
        const LedgerNode *state = &scratch->ledger->nodes[node];
        const GArray *jobs = state->jobs;
        if (jobs->len && cutoff >= state->last_end && !search->query->preempts) {
            last = MAX(last, end_key_time(state->last_end));
            continue;
        }
        for (int i = ledger_jobs_ended_by(scratch->ledger, node, cutoff); i--;) {
            const JobOnNode *job = &g_array_index(jobs, JobOnNode, i);
            if (!search->query->preempts ||
                !preemption_allows(scratch->ctld, search->query->entry, job->record)) {
                last = MAX(last, end_key_time(job->end));
                break;
            }
        }
    }
    return last;
}

static Time grow(const WillRunSearch *search, Time reach_s)
{
    int growth_s = controller_site(search->scratch->ctld)->backfill.window_linear_s;
    return reach_s + (growth_s ? growth_s : reach_s);
}

/* Grows the reach for as long as it stays below the bound. */
static Time grow_below(const WillRunSearch *search, Time reach_s, Time bound_s)
{
    int growth_s = controller_site(search->scratch->ctld)->backfill.window_linear_s;
    if (growth_s)
        return reach_s + MAX(0, bound_s - 1 - reach_s) / growth_s * growth_s;
    while (grow(search, reach_s) < bound_s)
        reach_s = grow(search, reach_s);
    return reach_s;
}

/* Slurm does not test after every end. It lets jobs end in batches, whose reach from the first end
 * doubles, and closes a batch only on a job that matters and whose successor, on whichever node,
 * is out of reach. The further ahead, the more nodes it therefore has to choose from. Where a batch
 * closes depends only on its reach, so those that close before any node has room can be left out.
 */
static Time fit_after_batches(WillRunSearch *search, EndKey from, EndKey until)
{
    const Ledger *ledger = search->scratch->ledger;
    const EndKey *keys = (const EndKey *)ledger->end_keys->data;
    int at = next_that_matters(
        search, ends_by(ledger, 0, from) ? ledger_endings_by(ledger, from) : 0, until);
    EndsRead *ends_read = search->query->ends_read;
    ends_read_add(ends_read, from, ledger_end_key(ledger, at));
    if (!ends_by(ledger, at, until))
        return TIME_NEVER;
    Time base = (end_key_time(keys[at]) / FIRST_BATCH_S + 1) * FIRST_BATCH_S,
         reach_s = grow_below(search, FIRST_BATCH_S, search->query->first_room - base);
    while (ends_by(ledger, at, until)) {
        EndKey reach = MIN(until, end_key_by(base + reach_s));
        int within = MAX(at, ledger_endings_by(ledger, reach) - 1),
            last = next_that_matters(search, within, until);
        ends_read_add(ends_read, MIN(reach, keys[within]), ledger_end_key(ledger, last + 1));
        EndKey cutoff = ends_by(ledger, last, until) ? keys[last] : until;
        if (fits_after(search, cutoff))
            return last_end_on_chosen(search, cutoff);
        at = last + 1;
        reach_s = grow(
            search, grow_below(search, reach_s, end_key_time(ledger_end_key(ledger, at)) - base));
    }
    return TIME_NEVER;
}

static const NodeSet *busy_nodes(WillRun *scratch, const NodeSet *open)
{
    nodeset_clear(scratch->busy);
    NODESET_EACH (node, open)
        if (scratch->ledger->nodes[node].jobs->len)
            nodeset_add(scratch->busy, node);
    return scratch->busy;
}

Time will_run(WillRun *scratch, const WillRunQuery *query, Time from, Time until, NodeSet *chosen)
{
    Controller *ctld = scratch->ctld;
    if (query->first_room > until || query->first_room == TIME_NEVER)
        return TIME_NEVER;
    WillRunSearch search = {scratch, query, chosen, controller_alloc_query(ctld, query->entry)};
    search.alloc.occupancy = scratch->occupancy;
    search.alloc.up = search.alloc.available = scratch->candidates;
    if (reservations_exist(ctld))
        search.alloc.closed =
            reservations_closed_cores(ctld, query->entry, from, query->entry->span_s);

    bool is_now = from == controller_now(ctld);
    if (is_now && fits_after(&search, PRESENT))
        return from;
    if ((!is_now || query->preempts || ends_by(controller_ledger(ctld), 0, end_key_by(from))) &&
        fits_after(&search, end_key_by(from)))
        return from;
    if (controller_site(ctld)->backfill.busy_nodes)
        search.alloc.busy = busy_nodes(scratch, query->open);
    Time start = fit_after_batches(&search, end_key_by(from), end_key_by(until));
    return MAX(start, from);
}
