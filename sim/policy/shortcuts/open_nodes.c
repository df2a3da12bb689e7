#include "sim/policy/shortcuts/open_nodes.h"

void open_nodes_init(OpenNodes *self, Controller *ctld, NodeSpace *space, int margin_s)
{
    *self = (OpenNodes){ctld,
                        space,
                        margin_s,
                        room_cache_new(ctld),
                        nodeset_dup(controller_nodes_up(ctld)),
                        nodeset_dup(controller_nodes_up(ctld))};
}

void open_nodes_clear(OpenNodes *self)
{
    room_cache_free(self->rooms);
    g_free(self->open);
    g_free(self->relevant);
}

static void find_relevant(OpenNodes *self, const Needs *needs)
{
    const NodeSet *up = controller_nodes_up(self->ctld);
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
        node_space_open(self->space, query->room,
                        (TimeSpan){start, start + entry->span_s + self->margin_s - 1}, self->open);
    query->first_room = opening.first_room;
    find_relevant(self, entry->shape->needs);
    if (!reservations_exist(ctld))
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
