/* Whether enough nodes are ever open to test a job on, so that it counts for bf_max_job_test. */
#pragma once

#include "sim/policy/shortcuts/slot_search.h"

/* For which spans a job of so many of these nodes is ever tested, until the plan is cleared. */
typedef struct {
    const NodeSet *usable, *considered;
    int nodes;
    uint64_t clearings;
    int wanted; /* of the usable nodes, beside those that lack only its GRES */
    int reservations, tested_up_to_s; /* with this many reservations */
    int untested_from_s;              /* with as many or more */
} CachedTest;

/* Zeroed, it is empty. */
typedef struct {
    CachedTest table[509];
} TestCache;

bool test_cache_is_ever_tested(TestCache *cache, SlotSearch *search, const QueueEntry *entry);
bool test_cache_is_always_tested(TestCache *cache, const SlotSearch *search, const Needs *needs);
