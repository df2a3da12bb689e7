#include "sim/policy/shortcuts/open_nodes.h"

#include "sim/controller/policy.h"
#include "sim/controller/reserved.h"

void open_nodes_init(OpenNodes *self, Controller *ctld, NodeSpace *space)
{
    *self = (OpenNodes){ctld, space, room_cache_new(ctld), nodeset_dup(ctld->up),
                        nodeset_dup(ctld->up)};
}

void open_nodes_clear(OpenNodes *self)
{
    room_cache_free(self->rooms);
    g_free(self->open);
    g_free(self->relevant);
}

/* The textbook policies let a job end just as a hold begins; backfill does not. */
TimeSpan open_nodes_claim(const OpenNodes *self, const QueueEntry *entry, Time start)
{
    return (TimeSpan){start, start + entry->span_s - !self->ctld->options.policy->is_slurm};
}

static void find_relevant(OpenNodes *self, const Needs *needs)
{
    const NodeSet *up = self->ctld->up;
    for (int word = 0, count = up->word_count; word < count; word++)
        self->relevant->words[word] =
            self->open->words[word] |
            (needs->considered->words[word] & ~needs->usable->words[word] & up->words[word]);
}

Time open_nodes_find(OpenNodes *self, WillRunQuery *query, Time start)
{
    const Controller *ctld = self->ctld;
    const QueueEntry *entry = query->entry;
    Opening opening =
        node_space_open(self->space, query->room, open_nodes_claim(self, entry, start), self->open);
    query->first_room = opening.first_room;
    find_relevant(self, entry->shape->needs);
    if (!ctld->reservations->len)
        return opening.release;
    reservations_restrict(ctld, entry, start, entry->span_s, self->relevant);
    nodeset_and(self->open, self->relevant);
    Time end = reservations_next_end(ctld, query->room->nodes, start);
    return end < self->space->horizon ? MIN(opening.release, end) : opening.release;
}

bool open_nodes_suffice(const OpenNodes *self, const Needs *needs)
{
    if (needs->required && !nodeset_contains(self->relevant, needs->required))
        return false;
    return needs->requested.nodes == 1 ? !nodeset_is_empty(self->relevant)
                                       : nodeset_count(self->relevant) >= needs->requested.nodes;
}

int open_nodes_count_without_gres(OpenNodes *self, const Needs *needs)
{
    nodeset_clear(self->open);
    find_relevant(self, needs);
    return nodeset_count(self->relevant);
}
