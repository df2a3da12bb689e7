/* Charts of all nodes over time, and of one node's cores and GPUs. */
#pragma once

#include "reports/store/stored.h"

typedef struct Maps Maps;

Maps *maps_new(const StoredRun *run);
void maps_free(Maps *maps);

void maps_add_share(Maps *maps, const StoredShare *share);
void maps_describe(Maps *maps, Document *document);

/* The charts of one node, for some dozens of its jobs around a time. */
void maps_describe_node(const StoredRun *run, int node, Time around, Document *document);
