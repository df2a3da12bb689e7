#include "sim/policy/shortcuts/slots.h"

#include "sim/controller/catalogue.h"
#include "sim/controller/reserved.h"

#include "sim/controller/policy.h"
#include "sim/controller/preemption.h"
#include "sim/policy/id_table.h"
#include "sim/policy/shortcuts/slot_cache.h"

struct Slots {
    Controller *ctld;
    NodeSpace *space;
    int window_s;
    WillRun *scratch;
    SlotCache *cache;
    NodeSet *chosen;
    IdTable no_slot_from_s; /* by shape: a span */
    EndsRead ends_read;
    OpenNodes *open_nodes;
};

Slots *slots_new(OpenNodes *open_nodes, int resolution_s, int window_s)
{
    Controller *ctld = open_nodes->ctld;
    Slots *self = g_new(Slots, 1);
    *self = (Slots){ctld,
                    open_nodes->space,
                    window_s,
                    will_run_new(ctld),
                    slot_cache_new(ctld, open_nodes->space, resolution_s),
                    nodeset_dup(ctld->up),
                    {UNLIMITED},
                    .open_nodes = open_nodes};
    return self;
}

void slots_free(Slots *self)
{
    will_run_free(self->scratch);
    slot_cache_free(self->cache);
    id_table_clear(&self->no_slot_from_s);
    g_free(self->chosen);
    g_free(self);
}

void slots_forget(Slots *self)
{
    id_table_reset(&self->no_slot_from_s);
}

static bool may_preempt(const Slots *self, const QueueEntry *entry)
{
    int victims = 0;
    preemption_candidates(self->ctld->preemption, entry, &victims);
    return victims > 0;
}

/* A preemptor may find room anywhere at any time, as may any job without shortcuts. */
static WillRunQuery make_query(Slots *self, const QueueEntry *entry)
{
    const Controller *ctld = self->ctld;
    const Needs *needs = entry->shape->needs;
    WillRunQuery query = {entry, may_preempt(self, entry), self->open_nodes->open,
                          self->open_nodes->relevant, &self->ends_read};
    self->ends_read.count = 0;
    bool bounded = ctld->shortcuts && !query.preempts;
    node_space_keep_up(self->space, ctld->now);
    query.room = query.floor =
        room_cache_when(self->open_nodes->rooms, needs->usable,
                        bounded ? &needs->least_per_node : &(NodeRoom){0}, self->space->base);
    if (bounded && !same_room(&needs->floor, &needs->least_per_node))
        query.floor = room_cache_when(self->open_nodes->rooms, needs->usable, &needs->floor,
                                      self->space->base);
    return query;
}

/* Stretches that end before enough nodes have both room and a gap find nothing. Returns the
 * beginning of the first that may, from `time` on; TIME_NEVER if none does within the window. */
static Time skip_stretches(Slots *self, const WillRunQuery *query, Time time)
{
    const Controller *ctld = self->ctld;
    const QueueEntry *entry = query->entry;
    if (!ctld->shortcuts || !self->space->count || time == TIME_NEVER)
        return time;
    TimeSpan within = {time, ctld->now + self->window_s};
    Time gap = node_space_first_gap(self->space, query->room, within, entry->span_s,
                                    entry->shape->needs->least.nodes);
    if (gap == TIME_NEVER || gap == time)
        return gap;
    /* A stretch includes its end, so one that ends at the gap finds a job that ends just then. */
    Time release = node_space_last_release(self->space, query->room, gap);
    if (release == gap && ledger_has_ending(ctld->ledger, gap))
        release = node_space_last_release(self->space, query->room, gap - 1);
    if (ctld->reservations->len)
        release = MAX(release, reservations_last_end(ctld, query->room->nodes,
                                                     MIN(gap, self->space->horizon)));
    return MAX(time, release);
}

/* Backfill searches from one release of a hold to the next, each time on the nodes that are open
 * from the first. If the job would start so late that it runs into a hold after all, the search
 * begins again at that start. */
static Slot search(Slots *self, WillRunQuery *query, Time time)
{
    const QueueEntry *entry = query->entry;
    Slot slot = {TIME_NEVER, self->chosen, self->open_nodes->open};
    while (time != TIME_NEVER) {
        Time release = open_nodes_find(self->open_nodes, query, time), start = TIME_NEVER;
        if (open_nodes_suffice(self->open_nodes, entry->shape->needs))
            start = will_run(self->scratch, query, time, release, self->chosen);
        if (start == TIME_NEVER) {
            time = skip_stretches(self, query, release);
        } else if (start > time && node_space_overlap(self->space, self->chosen,
                                                      (TimeSpan){start, start + entry->span_s})) {
            time = start;
        } else {
            slot.start = start <= self->ctld->now + self->window_s ? start : TIME_NEVER;
            break;
        }
    }
    return slot;
}

/* Slurm admits a few jobs that it then cannot place even in the empty partition. Searching all of
 * the future for each in every cycle would be slow and all but surely vain, so these are only tried
 * as things stand. */
static Slot try_now(Slots *self, WillRunQuery *query, Time from)
{
    Time now = self->ctld->now;
    open_nodes_find(self->open_nodes, query, now);
    bool fits = from == now && open_nodes_suffice(self->open_nodes, query->entry->shape->needs) &&
                will_run(self->scratch, query, now, now, self->chosen) == now;
    return (Slot){fits ? now : TIME_NEVER, self->chosen, self->open_nodes->open};
}

static Slot search_from(Slots *self, WillRunQuery *query, Time from)
{
    const Controller *ctld = self->ctld;
    CachedSlot *cached = from == ctld->now ? slot_cache_place(self->cache, query) : NULL;
    Slot slot = {TIME_NEVER, self->chosen};
    if (cached && slot_cache_get(self->cache, cached, query, &slot))
        return slot;
    Time first = skip_stretches(self, query, from);
    bool room_only_shrinks =
        ctld->options.policy->is_slurm && ctld->site->preempt.type == PREEMPT_TYPE_NONE;
    if (first == TIME_NEVER && from == ctld->now && room_only_shrinks)
        *id_table_at(&self->no_slot_from_s, query->entry->shape->id) = query->entry->span_s;
    slot = search(self, query, first);
    if (cached)
        slot_cache_put(self->cache, cached, query, first, &slot);
    return slot;
}

Slot slots_find(Slots *self, const QueueEntry *entry, Time from)
{
    if (entry->span_s >= id_table_read(&self->no_slot_from_s, entry->shape->id))
        return (Slot){TIME_NEVER};
    bool is_placeable = catalogue_typical_placement(self->ctld->catalogue, entry->shape);
    WillRunQuery query = make_query(self, entry);
    return (is_placeable ? search_from : try_now)(self, &query, from);
}

int slots_longest_start(Slots *self, const QueueEntry *entry)
{
    const Controller *ctld = self->ctld;
    const Needs *needs = entry->shape->needs;
    if (may_preempt(self, entry))
        return entry->span_s;
    Totals sum = {0};
    Time longest_s = 0;
    const NodeSet *roomy =
        room_cache_now(self->open_nodes->rooms, needs->usable, &needs->least_per_node);
    NODESET_EACH (node, roomy) {
        Time hold = node_space_next_start(self->space, node, ctld->now);
        longest_s = MAX(longest_s, hold - ctld->now);
        if (hold >= ctld->now + entry->span_s &&
            room_completes(&sum, node_use_room(ctld->ledger->occupancy[node]), &needs->least))
            return entry->span_s;
    }
    return (int)MIN(longest_s, entry->span_s - 1);
}

/* A job with --time-min gets as long as it can have without running into a hold or reservation. */
static int longest_limit_s(Slots *self, const WillRunQuery *query)
{
    const Controller *ctld = self->ctld;
    const QueueEntry *entry = query->entry;
    if (will_run(self->scratch, query, ctld->now, ctld->now, self->chosen) != ctld->now)
        return entry->span_s;
    nodeset_copy(self->open_nodes->open, self->chosen);
    Time end =
        MIN(ctld->now + entry->limit_s, reservations_next_start(ctld, self->chosen, ctld->now));
    NODESET_EACH (node, self->chosen)
        end = MIN(end, node_space_next_start(self->space, node, ctld->now));
    int limit_s = (int)(end - ctld->now);
    return limit_s == entry->limit_s ? limit_s : MAX(entry->span_s, limit_s - limit_s % MINUTE_S);
}

/* Any node that is open will do, not only those of the forecast. */
StartResult slots_start(Slots *self, QueueEntry *entry, Starter starter)
{
    WillRunQuery query = make_query(self, entry);
    open_nodes_find(self->open_nodes, &query, self->ctld->now);
    int limit_s =
        entry->record->run.job->terms->min_limit_s ? longest_limit_s(self, &query) : entry->limit_s;
    return controller_try_start(self->ctld, entry, self->open_nodes->open, starter, limit_s);
}
