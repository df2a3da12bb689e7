#include "workloads/accounting/peers.h"

static Peers *find_or_add(GHashTable *table, const void *key)
{
    Peers *peers = g_hash_table_lookup(table, key);
    if (!peers)
        g_hash_table_insert(table, (void *)key, peers = g_new0(Peers, 1));
    return peers;
}

Peers *peers_of(Accounting *accounting, const Request *request)
{
    return find_or_add(accounting->peers, request);
}

Peers *peers_of_user(Peers *peers, const Job *job)
{
    if (!peers->by_user)
        peers->by_user = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return find_or_add(peers->by_user, job->terms->user);
}

void peers_free(Peers *peers)
{
    g_clear_pointer(&peers->by_user, g_hash_table_unref);
    g_free(peers);
}
