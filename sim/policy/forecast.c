#include "sim/policy/forecast.h"

#include "sim/engine/reserved.h"
#include "sim/policy/preemption.h"

enum { FIRST_BATCH_S = 30 };

/* A cutoff before any end. */
#define PRESENT INT64_MIN

struct Forecaster {
    Engine *engine;
    Ledger *ledger;
    const NodeUse **occupancy; /* hypothetical */
    NodeUse **cleared;         /* by node: the same without the jobs that may be preempted */
    NodeSet *candidates, *busy;
};

/* One call of `forecast`. */
typedef struct {
    Forecaster *forecaster;
    const Inquiry *inquiry;
    NodeSet *chosen;
    AllocQuery query;
} Search;

Forecaster *forecaster_new(Engine *engine)
{
    int count = engine->cluster->node_count;
    Forecaster *forecaster = g_new(Forecaster, 1);
    *forecaster = (Forecaster){engine,
                               engine->ledger,
                               g_new(const NodeUse *, count),
                               g_new0(NodeUse *, count),
                               nodeset_new(count),
                               nodeset_new(count)};

    return forecaster;
}

void forecaster_free(Forecaster *forecaster)
{
    for (int node = 0; node < forecaster->engine->cluster->node_count; node++)
        g_clear_pointer(&forecaster->cleared[node], node_use_free);
    g_free(forecaster->cleared);
    g_free(forecaster->occupancy);
    g_free(forecaster->candidates);
    g_free(forecaster->busy);
    g_free(forecaster);
}

/* A victim that is only suspended keeps its memory and GRES. */
static const NodeUse *without_victims(const Search *search, int node, EndKey cutoff,
                                      const NodeUse *use)
{
    Forecaster *forecaster = search->forecaster;
    const GArray *lodgers = forecaster->ledger->books[node].lodgers;
    for (guint i = ledger_lodgers_gone(forecaster->ledger, node, cutoff); i < lodgers->len; i++) {
        const Lodger *lodger = &g_array_index(lodgers, Lodger, i);
        if (!preemption_allows(forecaster->engine->preemption, search->inquiry->ticket,
                               lodger->entry))
            continue;
        NodeUse **cleared = &forecaster->cleared[node];
        if (!*cleared)
            *cleared = node_use_new(forecaster->engine->cluster, node);
        if (use != *cleared)
            node_use_copy(*cleared, use);
        AllocatedJob tenant = lodger->entry->tenant;
        node_use_remove(*cleared, &tenant, lodger->share);
        tenant.suspended = true;
        if (tenant.suspends)
            node_use_add(*cleared, &tenant, lodger->share);
        use = *cleared;
    }
    return use;
}

/* Sets `found` to the open nodes that have room by then, and returns how many they are. */
VECTORISED static int find_roomy(const RoomTimes *room, const NodeSet *open, Time cutoff,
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
static inline const NodeUse *node_after(const Search *search, int node, EndKey cutoff)
{
    const NodeUse *use = ledger_future_by(search->forecaster->ledger, node, cutoff);
    return search->inquiry->preempts && cutoff != PRESENT
               ? without_victims(search, node, cutoff, use)
               : use;
}

static bool takes_first_choice(Search *search, EndKey cutoff)
{
    const Allocator *allocator = search->forecaster->engine->allocator;
    int node = alloc_first_choice(allocator, &search->query);
    if (node < 0 ||
        !alloc_is_known_to_fit(allocator, search->query.demand, node_after(search, node, cutoff)))
        return false;
    nodeset_clear(search->chosen);
    nodeset_add(search->chosen, node);
    return true;
}

/* Jobs end only on the open nodes. */
static void show_other_nodes(Search *search, EndKey cutoff)
{
    Forecaster *forecaster = search->forecaster;
    memcpy(forecaster->occupancy, forecaster->ledger->occupancy,
           forecaster->engine->cluster->node_count * sizeof(NodeUse *));
    NODESET_EACH (node, search->inquiry->open)
        forecaster->occupancy[node] = node_after(search, node, cutoff);
}

static bool fits_candidates(Search *search, EndKey cutoff)
{
    Forecaster *forecaster = search->forecaster;
    const Totals *least = &search->inquiry->ticket->shape->needs->least;
    if (!alloc_is_local(forecaster->engine->allocator, search->query.demand))
        show_other_nodes(search, cutoff);
    Totals sum = {0};
    bool enough = !forecaster->engine->shortcuts;
    NODESET_EACH (node, forecaster->candidates) {
        const NodeUse *use = forecaster->occupancy[node] = node_after(search, node, cutoff);
        enough = enough || room_completes(&sum, node_use_room(use), least);
    }
    return enough && alloc_will_run(forecaster->engine->allocator, &search->query, search->chosen);
}

/* Whether the job fits once all that is expected to end by `cutoff` has. */
static inline bool fits_after(Search *search, EndKey cutoff)
{
    Time time = end_key_time(cutoff);
    const Inquiry *inquiry = search->inquiry;
    NodeSet *candidates = search->forecaster->candidates;
    if (MAX(time, inquiry->room->base + TICK_NOW) < inquiry->first_room ||
        find_roomy(inquiry->room, inquiry->open, time, candidates) <
            inquiry->ticket->shape->needs->least.nodes)
        return false;
    if (inquiry->floor != inquiry->room)
        find_roomy(inquiry->floor, inquiry->open, time, candidates);
    return takes_first_choice(search, cutoff) || fits_candidates(search, cutoff);
}

static bool ends_by(const Ledger *ledger, int at, EndKey key)
{
    return at < (int)ledger->end_keys->len && g_array_index(ledger->end_keys, EndKey, at) <= key;
}

/* The first job from `at` on that runs on a relevant node; or the first that ends after `until`,
 * or the count of all. */
static int next_that_matters(const Search *search, int at, EndKey until)
{
    const Engine *engine = search->forecaster->engine;
    const Inquiry *inquiry = search->inquiry;
    const Ending *endings = (const Ending *)engine->ledger->endings->data;
    const EndKey *keys = (const EndKey *)engine->ledger->end_keys->data;
    const NodeSet *relevant = inquiry->relevant;
    for (int count = (int)engine->ledger->endings->len; at < count && keys[at] <= until; at++)
        if (ending_is_on(&endings[at], relevant) &&
            !(inquiry->preempts &&
              preemption_allows(engine->preemption, inquiry->ticket, endings[at].entry)))
            break;
    return at;
}

/* The job need not wait for the whole batch, only for those on the nodes that it takes. */
static Time last_end_on_chosen(const Search *search, EndKey cutoff)
{
    const Forecaster *forecaster = search->forecaster;
    Time last = PRESENT;
    NODESET_EACH (node, search->chosen) {
        const NodeBook *book = &forecaster->ledger->books[node];
        const GArray *lodgers = book->lodgers;
        if (lodgers->len && cutoff >= book->last_end && !search->inquiry->preempts) {
            last = MAX(last, end_key_time(book->last_end));
            continue;
        }
        for (int i = ledger_lodgers_gone(forecaster->ledger, node, cutoff); i--;) {
            const Lodger *lodger = &g_array_index(lodgers, Lodger, i);
            if (!search->inquiry->preempts ||
                !preemption_allows(forecaster->engine->preemption, search->inquiry->ticket,
                                   lodger->entry)) {
                last = MAX(last, end_key_time(lodger->end));
                break;
            }
        }
    }
    return last;
}

static EndKey key_at(const Ledger *ledger, int at)
{
    return at < (int)ledger->end_keys->len ? g_array_index(ledger->end_keys, EndKey, at)
                                           : INT64_MAX;
}

static Time grow(const Search *search, Time reach_s)
{
    int growth_s = search->forecaster->engine->site->backfill.window_linear_s;
    return reach_s + (growth_s ? growth_s : reach_s);
}

/* Grows the reach for as long as it stays below the bound. */
static Time grow_below(const Search *search, Time reach_s, Time bound_s)
{
    int growth_s = search->forecaster->engine->site->backfill.window_linear_s;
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
static Time fit_after_batches(Search *search, EndKey from, EndKey until)
{
    const Ledger *ledger = search->forecaster->ledger;
    const EndKey *keys = (const EndKey *)ledger->end_keys->data;
    int at = next_that_matters(
        search, ends_by(ledger, 0, from) ? ledger_endings_by(ledger, from) : 0, until);
    Trail *trail = search->inquiry->trail;
    trail_add(trail, from, key_at(ledger, at));
    if (!ends_by(ledger, at, until))
        return TIME_NEVER;
    Time base = (end_key_time(keys[at]) / FIRST_BATCH_S + 1) * FIRST_BATCH_S,
         reach_s = grow_below(search, FIRST_BATCH_S, search->inquiry->first_room - base);
    while (ends_by(ledger, at, until)) {
        EndKey reach = MIN(until, end_key_by(base + reach_s));
        int within = MAX(at, ledger_endings_by(ledger, reach) - 1),
            last = next_that_matters(search, within, until);
        trail_add(trail, MIN(reach, keys[within]), key_at(ledger, last + 1));
        EndKey cutoff = ends_by(ledger, last, until) ? keys[last] : until;
        if (fits_after(search, cutoff))
            return last_end_on_chosen(search, cutoff);
        at = last + 1;
        reach_s =
            grow(search, grow_below(search, reach_s, end_key_time(key_at(ledger, at)) - base));
    }
    return TIME_NEVER;
}

static const NodeSet *busy_nodes(Forecaster *forecaster, const NodeSet *open)
{
    nodeset_clear(forecaster->busy);
    NODESET_EACH (node, open)
        if (forecaster->ledger->books[node].lodgers->len)
            nodeset_add(forecaster->busy, node);
    return forecaster->busy;
}

Time forecast(Forecaster *forecaster, const Inquiry *inquiry, Time from, Time until,
              NodeSet *chosen)
{
    Engine *engine = forecaster->engine;
    if (inquiry->first_room > until || inquiry->first_room == TIME_NEVER)
        return TIME_NEVER;
    Search search = {forecaster, inquiry, chosen, attempt_query(engine, inquiry->ticket)};
    search.query.occupancy = forecaster->occupancy;
    search.query.up = search.query.available = forecaster->candidates;
    if (engine->reservations->len)
        search.query.closed =
            reservations_closed_cores(engine, inquiry->ticket, from, inquiry->ticket->span_s);

    bool is_now = from == engine->now;
    if (is_now && fits_after(&search, PRESENT))
        return from;
    if ((!is_now || inquiry->preempts || ends_by(engine->ledger, 0, end_key_by(from))) &&
        fits_after(&search, end_key_by(from)))
        return from;
    if (engine->site->backfill.busy_nodes)
        search.query.busy = busy_nodes(forecaster, inquiry->open);
    Time start = fit_after_batches(&search, end_key_by(from), end_key_by(until));
    return MAX(start, from);
}
