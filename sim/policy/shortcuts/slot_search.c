#include "sim/policy/shortcuts/slot_search.h"

void slot_search_init(SlotSearch *self, Controller *ctld, PlanRules rules)
{
    int count = controller_site(ctld)->cluster.node_count;
    *self = (SlotSearch){ctld, controller_ledger(ctld), rules, .rooms = room_cache_new(ctld)};
    self->open = nodeset_new(count);
    self->relevant = nodeset_new(count);
    self->chosen = nodeset_new(count);
    self->candidates = nodeset_new(count);
    self->busy = nodeset_new(count);
    self->occupancy = g_new(const NodeUse *, count);
    node_space_init(&self->space, count);
}

void slot_search_clear(SlotSearch *self)
{
    node_space_free(&self->space);
    room_cache_free(self->rooms);
    void *blocks[] = {self->open,       self->relevant, self->chosen,
                      self->candidates, self->busy,     self->occupancy};
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        g_free(blocks[i]);
}

/* A job that may preempt can find room anywhere at any time. */
void slot_search_begin(SlotSearch *self, const QueueEntry *entry, bool ignores_room)
{
    const Needs *needs = entry->shape->needs;
    self->entry = entry;
    self->preempts = !ignores_room && preemption_has_candidates(self->ctld, entry);
    self->ends_read.count = 0;
    node_space_keep_up(&self->space, controller_now(self->ctld));
    const NodeRoom *need = ignores_room || self->preempts ? NULL : &needs->least_per_node;
    self->room = self->floor =
        room_cache_when(self->rooms, needs->usable, need ? need : &(NodeRoom){0}, self->space.base);
    if (need && !same_room(&needs->floor, need))
        self->floor = room_cache_when(self->rooms, needs->usable, &needs->floor, self->space.base);
}

bool slot_search_open(SlotSearch *self, Time time, Time *release)
{
    const Needs *needs = self->entry->shape->needs;
    const NodeSet *up = controller_nodes_up(self->ctld);
    TimeSpan claim = {time, time + self->entry->planned_s + self->rules.margin_s - 1};
    Opening opening = node_space_open(&self->space, self->room, claim, self->open);
    self->first_room = opening.first_room;
    *release = opening.release;
    for (int word = 0, count = up->word_count; word < count; word++)
        self->relevant->words[word] =
            self->open->words[word] |
            (needs->considered->words[word] & ~needs->usable->words[word] & up->words[word]);
    if (reservations_exist(self->ctld)) {
        reservations_restrict(self->ctld, self->entry, time, self->entry->planned_s,
                              self->relevant);
        nodeset_and(self->open, self->relevant);
        Time end = reservations_next_end(self->ctld, self->room->nodes, time);
        *release = end < self->space.horizon ? MIN(*release, end) : *release;
    }
    if (needs->required && !nodeset_contains(self->relevant, needs->required))
        return false;
    return needs->requested.nodes == 1 ? !nodeset_is_empty(self->relevant)
                                       : nodeset_count(self->relevant) >= needs->requested.nodes;
}

/* Searches that end before enough nodes have both room and a gap between reservations find nothing.
 * Returns where the first other one begins, from `time` on; TIME_NEVER if not within the window. */
static Time skip_releases(SlotSearch *self, Time time)
{
    if (!self->space.count || time == TIME_NEVER)
        return time;
    TimeSpan within = {time, controller_now(self->ctld) + self->rules.window_s};
    Time gap = node_space_first_gap(&self->space, self->room, within, self->entry->planned_s,
                                    self->entry->shape->needs->least.nodes);
    if (gap == TIME_NEVER || gap == time)
        return gap;
    /* A search includes its last second, so one that ends at the gap sees a job that ends then. */
    Time release = node_space_last_release(&self->space, self->room, gap);
    if (release == gap && ledger_has_ending(self->ledger, gap))
        release = node_space_last_release(&self->space, self->room, gap - 1);
    if (reservations_exist(self->ctld))
        release = MAX(release, reservations_last_end(self->ctld, self->room->nodes,
                                                     MIN(gap, self->space.horizon)));
    return MAX(time, release);
}

Time slot_search_earliest(SlotSearch *self, Time from)
{
    Time now = controller_now(self->ctld), time = self->first_searched = skip_releases(self, from);
    int planned_s = self->entry->planned_s;
    for (Time release; time != TIME_NEVER;) {
        Time start =
            slot_search_open(self, time, &release) ? will_run(self, time, release) : TIME_NEVER;
        if (start == TIME_NEVER)
            time = skip_releases(self, release);
        else if (start > time && node_space_overlap(&self->space, self->chosen,
                                                    (TimeSpan){start, start + planned_s}))
            time = start;
        else
            return start <= now + self->rules.window_s ? start : TIME_NEVER;
    }
    return TIME_NEVER;
}
