#include "sim/policy/shortcuts/room_cache.h"

/* What is known for one need, as of some version of the ledger. */
typedef struct {
    const NodeSet *usable;
    NodeRoom need;
    int site_version;
    uint64_t now_version, when_version; /* 0: nothing is known */
    NodeSet *nodes, *now;
    TickBlock *blocks;
    RoomTimes when;
} CachedRoom;

/* A trace may have as many needs as jobs, so a new need can take the slot of an old one. */
enum { VIEW_BITS = 10, WAYS = 4 };

struct RoomCache {
    const Controller *ctld;
    CachedRoom views[(1 << VIEW_BITS) + WAYS];
    const CachedRoom *last;
    unsigned evictions;
};

RoomCache *room_cache_new(const Controller *ctld)
{
    RoomCache *rooms = g_new0(RoomCache, 1);
    rooms->ctld = ctld;
    return rooms;
}

void room_cache_free(RoomCache *rooms)
{
    for (CachedRoom *view = rooms->views; view < rooms->views + G_N_ELEMENTS(rooms->views);
         view++) {
        g_free(view->nodes);
        g_free(view->now);
        free(view->blocks);
    }
    g_free(rooms);
}

static bool is_for(const CachedRoom *view, const NodeSet *usable, const NodeRoom *need)
{
    return view->usable == usable && same_room(&view->need, need);
}

static void dedicate(const Controller *ctld, CachedRoom *view, const NodeSet *usable,
                     const NodeRoom *need)
{
    view->usable = usable;
    view->need = *need;
    if (!view->nodes) {
        view->nodes = nodeset_dup(controller_nodes_up(ctld));
        view->now = nodeset_dup(controller_nodes_up(ctld));
    }
    nodeset_copy(view->nodes, usable);
    nodeset_and(view->nodes, controller_nodes_up(ctld));
    nodeset_clear(view->now);
    view->now_version = view->when_version = 0;
    view->site_version = controller_status(ctld)->site_version;
}

static CachedRoom *find_view(RoomCache *rooms, const NodeSet *usable, const NodeRoom *need)
{
    uint64_t hash = (((uint64_t)need->mem_mb * 1021 + need->cpus) * 67 + need->gpus) * 2 +
                    need->idle + (uintptr_t)usable;
    CachedRoom *first = &rooms->views[hash * 0x9e3779b97f4a7c15 >> (64 - VIEW_BITS)], *view = first;
    while (view < first + WAYS && view->nodes && !is_for(view, usable, need))
        view++;
    while (view == first + WAYS || (view == rooms->last && !is_for(view, usable, need)))
        view = first + rooms->evictions++ % WAYS;
    if (!is_for(view, usable, need) ||
        view->site_version != controller_status(rooms->ctld)->site_version)
        dedicate(rooms->ctld, view, usable, need);
    rooms->last = view;
    return view;
}

static void update_now(Ledger *ledger, CachedRoom *view, int node)
{
    if (node_has_room(ledger->occupancy[node], &view->need))
        nodeset_add(view->now, node);
    else
        nodeset_remove(view->now, node);
}

static void update_when(Ledger *ledger, CachedRoom *view, int node)
{
    const LedgerNode *state = &ledger->nodes[node];
    Tick *tick = &view->blocks[node / WORD_BITS].of[node % WORD_BITS];
    if (node_has_room(ledger->occupancy[node], &view->need)) {
        *tick = TICK_NOW;
    } else if (!node_has_room(state->idle, &view->need) || !state->jobs->len) {
        *tick = TICK_NEVER;
    } else {
        int count = (int)state->jobs->len, gone = view->need.idle ? count : 1;
        while (gone < count && !node_has_room(ledger_future(ledger, node, gone), &view->need))
            gone++;
        Time end = end_key_time(g_array_index(state->jobs, JobOnNode, gone - 1).end);
        *tick = MIN(tick_of(end, view->when.base), TICK_NEVER - 1);
    }
}

static inline void catch_up(Ledger *ledger, CachedRoom *view, uint64_t *version,
                            void (*update)(Ledger *, CachedRoom *, int))
{
    if (!*version ||
        ledger->version - *version > (uint64_t)MIN(ledger->cluster->node_count, JOURNAL_SIZE)) {
        NODESET_EACH (node, view->nodes)
            update(ledger, view, node);
    } else {
        for (uint64_t at = *version; at < ledger->version; at++)
            if (nodeset_has(view->nodes, ledger->journal[at % JOURNAL_SIZE].node))
                update(ledger, view, ledger->journal[at % JOURNAL_SIZE].node);
    }
    *version = ledger->version;
}

const NodeSet *room_cache_now(RoomCache *rooms, const NodeSet *usable, const NodeRoom *need)
{
    CachedRoom *view = find_view(rooms, usable, need);
    catch_up(controller_ledger(rooms->ctld), view, &view->now_version, update_now);
    return view->now;
}

static void lay_out_blocks(CachedRoom *view, Time base)
{
    const NodeSet *nodes = view->nodes;
    if (!view->blocks)
        view->blocks = tick_blocks_new(nodes->word_count);
    view->when = (RoomTimes){view->blocks, nodes, 0, nodes->word_count, base};
    while (view->when.end_word && !nodes->words[view->when.end_word - 1])
        view->when.end_word--;
    while (view->when.first_word < view->when.end_word && !nodes->words[view->when.first_word])
        view->when.first_word++;
    for (int word = view->when.first_word; word < view->when.end_word; word++)
        EACH_LANE (lane)
            view->blocks[word].of[lane] = TICK_ABSENT;
    view->when_version = 0;
}

const RoomTimes *room_cache_when(RoomCache *rooms, const NodeSet *usable, const NodeRoom *need,
                                 Time base)
{
    CachedRoom *view = find_view(rooms, usable, need);
    if (!view->when_version || view->when.base != base)
        lay_out_blocks(view, base);
    catch_up(controller_ledger(rooms->ctld), view, &view->when_version, update_when);
    return &view->when;
}
