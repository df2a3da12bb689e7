/* How the nodes of each partition were used, by the jobs of any. Where partitions share nodes, a
 * partition's own jobs do not tell how full it was. */
#pragma once

#include "reports/store/stored.h"

typedef struct SharedNodes SharedNodes;

SharedNodes *shared_nodes_new(const StoredRun *run);
void shared_nodes_free(SharedNodes *use);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SharedNodes, shared_nodes_free)

void shared_nodes_add_share(SharedNodes *use, const StoredShare *share);

/* The table "partition_nodes", which people see if any partitions share nodes. */
void shared_nodes_describe(const SharedNodes *use, Document *document);
