/* Whether backfill ever has enough open nodes to try a job on, which makes it count as tested. */
#pragma once

#include "sim/policy/shortcuts/open_nodes.h"

/* For which spans a job of so many of these nodes is ever tested, until the plan is cleared. */
typedef struct {
    const NodeSet *usable, *considered;
    int nodes;
    uint64_t clearings;
    int wanted;                       /* of the usable nodes, given the others */
    int reservations, tested_up_to_s; /* with this many reservations */
    int untested_from_s;              /* with as many or more */
} CachedTest;

enum { CACHED_TESTS = 509 };

/* All but `open_nodes` begins as zero. */
typedef struct {
    OpenNodes *open_nodes;
    CachedTest table[CACHED_TESTS];
} TestCache;

/* As the members of StartPlan that have these names. */
bool test_cache_is_ever_tested(TestCache *test_cache, const QueueEntry *entry);
bool test_cache_is_always_tested(TestCache *test_cache, const QueueEntry *entry);
