#include "sim/policy/rooms.h"

/* What is known for one need, as of some version of the ledger. */
typedef struct {
    NodeRoom need;
    NodeSet *now;
    Time *when;
    uint64_t now_version, when_version; /* 0: nothing is known */
} View;

/* A trace may have as many needs as jobs, so a need takes its slot from the one before. */
enum { VIEW_BITS = 10, WAYS = 4 };

struct Rooms {
    Ledger *ledger;
    View views[(1 << VIEW_BITS) + WAYS];
    unsigned evictions;
};

Rooms *rooms_new(Ledger *ledger)
{
    Rooms *rooms = g_new0(Rooms, 1);
    rooms->ledger = ledger;
    return rooms;
}

void rooms_free(Rooms *rooms)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rooms->views); i++) {
        g_free(rooms->views[i].now);
        g_free(rooms->views[i].when);
    }
    g_free(rooms);
}

static bool same_need(const NodeRoom *a, const NodeRoom *b)
{
    return a->cpus == b->cpus && a->gpus == b->gpus && a->mem_mb == b->mem_mb && a->idle == b->idle;
}

static View *find_view(Rooms *rooms, const NodeRoom *need)
{
    uint64_t hash =
        (((uint64_t)need->mem_mb * 1021 + need->cpus) * 67 + need->gpus) * 2 + need->idle;
    View *first = &rooms->views[hash * 0x9e3779b97f4a7c15 >> (64 - VIEW_BITS)], *view = first;
    for (; view < first + WAYS && view->now; view++)
        if (same_need(&view->need, need))
            return view;
    if (view == first + WAYS)
        view = first + rooms->evictions++ % WAYS;
    else
        view->now = nodeset_new(rooms->ledger->cluster->node_count);
    view->need = *need;
    view->now_version = view->when_version = 0;
    return view;
}

static bool has_room(const NodeUse *use, const NodeRoom *need)
{
    const NodeRoom *room = node_use_room(use);
    return room->cpus >= need->cpus && room->gpus >= need->gpus && room->mem_mb >= need->mem_mb &&
           (room->idle || !need->idle);
}

static void update_now(Ledger *ledger, View *view, int node)
{
    (has_room(ledger->occupancy[node], &view->need) ? nodeset_add : nodeset_remove)(view->now,
                                                                                    node);
}

static void update_when(Ledger *ledger, View *view, int node)
{
    const GArray *lodgers = ledger->books[node].lodgers;
    int gone = 0;
    while (gone <= (int)lodgers->len && !has_room(ledger_future(ledger, node, gone), &view->need))
        gone++;
    view->when[node] = !gone                      ? ROOM_NOW
                       : gone > (int)lodgers->len ? TIME_NEVER
                                                  : g_array_index(lodgers, Lodger, gone - 1).end;
}

static inline void catch_up(Ledger *ledger, View *view, uint64_t *version,
                            void (*update)(Ledger *, View *, int))
{
    int node_count = ledger->cluster->node_count;
    if (!*version || ledger->version - *version > (uint64_t)MIN(node_count, JOURNAL_SIZE)) {
        for (int node = 0; node < node_count; node++)
            update(ledger, view, node);
    } else {
        for (uint64_t at = *version; at < ledger->version; at++)
            update(ledger, view, ledger->journal[at % JOURNAL_SIZE]);
    }
    *version = ledger->version;
}

const NodeSet *rooms_now(Rooms *rooms, const NodeRoom *need)
{
    View *view = find_view(rooms, need);
    catch_up(rooms->ledger, view, &view->now_version, update_now);
    return view->now;
}

const Time *rooms_when(Rooms *rooms, const NodeRoom *need)
{
    View *view = find_view(rooms, need);
    if (!view->when)
        view->when = g_new(Time, rooms->ledger->cluster->node_count);
    catch_up(rooms->ledger, view, &view->when_version, update_when);
    return view->when;
}
