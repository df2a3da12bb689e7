#include "sim/engine/ledger.h"

static NodeUse *present(const NodeBook *book)
{
    return book->future[0];
}

Ledger *ledger_new(const Cluster *cluster)
{
    Ledger *ledger = g_new0(Ledger, 1);
    ledger->cluster = cluster;
    ledger->books = g_new0(NodeBook, cluster->node_count);
    ledger->occupancy = g_new(const NodeUse *, cluster->node_count);
    ledger->endings = g_array_new(FALSE, FALSE, sizeof(Ending));
    ledger->end_keys = g_array_new(FALSE, FALSE, sizeof(EndKey));
    ledger->completing = nodeset_new(cluster->node_count);
    ledger->idle = g_new0(NodeUse *, cluster->kind_count);
    ledger->version = 1;
    for (int node = 0; node < cluster->node_count; node++) {
        NodeBook *book = &ledger->books[node];
        book->lodgers = g_array_new(FALSE, FALSE, sizeof(Lodger));
        NodeUse **idle = &ledger->idle[cluster->nodes[node].kind - cluster->kinds];
        book->idle = *idle = *idle ? *idle : node_use_new(cluster, node);
        book->future = g_new(NodeUse *, 1);
        book->future[0] = node_use_new(cluster, node);
        book->future_count = book->future_known = 1;
        book->last_end = INT64_MAX;
        ledger->occupancy[node] = present(book);
    }
    return ledger;
}

void ledger_free(Ledger *ledger)
{
    for (int node = 0; node < ledger->cluster->node_count; node++) {
        g_array_unref(ledger->books[node].lodgers);
        for (int i = 0; i < ledger->books[node].future_count; i++)
            node_use_free(ledger->books[node].future[i]);
        g_free(ledger->books[node].future);
    }
    for (int kind = 0; kind < ledger->cluster->kind_count; kind++)
        g_clear_pointer(&ledger->idle[kind], node_use_free);
    g_free(ledger->idle);
    g_array_unref(ledger->endings);
    g_array_unref(ledger->end_keys);
    g_free(ledger->completing);
    g_free(ledger->occupancy);
    g_free(ledger->books);
    g_free(ledger);
}

static void note_change(Ledger *ledger, int node, EndKey end)
{
    NodeBook *book = &ledger->books[node];
    book->future_known = 1;
    book->last_end = book->lodgers->len
                         ? g_array_index(book->lodgers, Lodger, book->lodgers->len - 1).end
                         : INT64_MAX;
    ledger->journal[ledger->version++ % JOURNAL_SIZE] = (NodeChange){node, end};
}

static EndKey end_key_of(const Entry *entry)
{
    return end_key_by(entry->expected_end - 1) + 1 + entry->run.sequence % (1 << END_KEY_SHIFT);
}

/* Backfill asks this several times for each job. Eight probes a round can be loaded side by side,
 * where those of a binary search would each wait for the one before. */
int ledger_endings_by(const Ledger *ledger, EndKey key)
{
    enum { WAYS = 8 };
    const EndKey *keys = (const EndKey *)ledger->end_keys->data;
    size_t low = 0, left = ledger->end_keys->len;
    while (left >= WAYS) {
        size_t step = left / WAYS, passed = 0;
#pragma GCC unroll 8
        for (size_t probe = 1; probe < WAYS; probe++)
            passed += keys[low + probe * step - 1] <= key;
        low += passed * step;
        left -= (WAYS - 1) * step;
    }
    size_t count = low;
    for (size_t i = 0; i < left; i++)
        count += keys[low + i] <= key;
    return (int)count;
}

bool ledger_has_ending(const Ledger *ledger, Time time)
{
    int count = ledger_endings_by(ledger, end_key_by(time));
    return count && end_key_time(g_array_index(ledger->end_keys, EndKey, count - 1)) == time;
}

static Ending ending_of(Entry *entry)
{
    enum { HALF = WORD_BITS / 2 };
    Ending ending = {entry, entry->tenant.placement->shares[0].node / HALF * HALF};
    PLACEMENT_EACH (share, entry->tenant.placement) {
        if (share->node / HALF != ending.first_node / HALF)
            return (Ending){entry, -1};
        ending.nodes |= 1U << share->node % HALF;
    }
    return ending;
}

void ledger_add(Ledger *ledger, Entry *entry)
{
    EndKey key = end_key_of(entry);
    const Placement *placement = entry->tenant.placement;
    for (int i = 0; i < placement->share_count; i++) {
        Lodger lodger = {key, entry, &placement->shares[i]};
        int node = lodger.share->node;
        g_array_insert_val(ledger->books[node].lodgers,
                           ledger_lodgers_gone(ledger, node, lodger.end), lodger);
        node_use_add(present(&ledger->books[node]), &entry->tenant, lodger.share);
        note_change(ledger, node, key);
    }
    Ending ending = ending_of(entry);
    int at = ledger_endings_by(ledger, key);
    g_array_insert_val(ledger->end_keys, at, key);
    g_array_insert_val(ledger->endings, at, ending);
}

void ledger_remove(Ledger *ledger, const Entry *entry)
{
    EndKey key = end_key_of(entry);
    PLACEMENT_EACH (share, entry->tenant.placement) {
        NodeBook *book = &ledger->books[share->node];
        guint at = 0;
        while (g_array_index(book->lodgers, Lodger, at).entry != entry)
            at++;
        g_array_remove_index(book->lodgers, at);
        node_use_remove(present(book), &entry->tenant, share);
        note_change(ledger, share->node, key);
    }
    int at = ledger_endings_by(ledger, key - 1);
    while (g_array_index(ledger->endings, Ending, at).entry != entry)
        at++;
    g_array_remove_index(ledger->endings, at);
    g_array_remove_index(ledger->end_keys, at);
}

void ledger_mark_completing(Ledger *ledger, const Placement *placement, bool completing)
{
    for (int i = 0; i < placement->share_count; i++) {
        int node = placement->shares[i].node;
        if ((ledger->books[node].completing += completing ? 1 : -1))
            nodeset_add(ledger->completing, node);
        else
            nodeset_remove(ledger->completing, node);
    }
}

void ledger_rebuild(Ledger *ledger, const Allocator *allocator)
{
    for (int node = 0; node < ledger->cluster->node_count; node++) {
        NodeBook *book = &ledger->books[node];
        node_use_copy(present(book), book->idle);
        for (guint i = 0; i < book->lodgers->len; i++) {
            const Lodger *lodger = &g_array_index(book->lodgers, Lodger, i);
            alloc_restore(allocator, present(book), &lodger->entry->tenant, lodger->share);
        }
        note_change(ledger, node, INT64_MAX);
    }
}

void ledger_extend_future(Ledger *ledger, int node, int gone)
{
    NodeBook *book = &ledger->books[node];
    for (; book->future_count <= gone; book->future_count++) {
        book->future = g_renew(NodeUse *, book->future, book->future_count + 1);
        book->future[book->future_count] = node_use_new(ledger->cluster, node);
    }
    for (; book->future_known <= gone; book->future_known++) {
        NodeUse *use = book->future[book->future_known];
        const Lodger *leaving = &g_array_index(book->lodgers, Lodger, book->future_known - 1);
        node_use_copy(use, book->future[book->future_known - 1]);
        node_use_remove(use, &leaving->entry->tenant, leaving->share);
    }
}
