/* Whom a job must preempt. */
#pragma once

#include "model/alloc/search.h"

typedef struct Eviction Eviction;

Eviction *eviction_new(const Cluster *cluster);
void eviction_free(Eviction *eviction);

/* After a failed attempt: looks for victims among the query's preemptable jobs, and leaves the
 * placement that they would make room for in the search's layout. */
bool eviction_make_room(Eviction *eviction, Search *search, const NodeSet *nodes,
                        AllocAnswer *answer);

/* After a successful attempt under PreemptMode=GANG: the victims are those whose cores it took. */
void eviction_find_overlapped(Eviction *eviction, const Search *search, AllocAnswer *answer);
