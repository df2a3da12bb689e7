/* Whom a job must preempt. */
#pragma once

#include "model/alloc/search.h"

typedef struct Preemption Preemption;

Preemption *preemption_new(const Cluster *cluster);
void preemption_free(Preemption *preemption);

/* After a failed attempt: looks for victims among the query's preemptable jobs, and leaves the
 * placement that they would make room for in the search's layout. */
bool preemption_make_room(Preemption *preemption, Search *search, const NodeSet *nodes,
                          AllocAnswer *answer);

/* After a successful attempt under PreemptMode=GANG: the victims are those whose cores it took. */
void preemption_find_overlapped(Preemption *preemption, const Search *search, AllocAnswer *answer);
