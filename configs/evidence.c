#include "configs/evidence.h"

#include "configs/reader.h"

const GArray *site_node_events(const Site *site)
{
    return site->storage->node_events;
}

const GArray *site_cluster_events(const Site *site)
{
    return site->storage->cluster_events;
}

bool site_defines_node(const Site *site, const char *name)
{
    return g_hash_table_contains(site->storage->entries_by_name, name);
}
