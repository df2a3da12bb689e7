/* The inside of an Allocator. */
#pragma once

#include "model/alloc/alloc.h"
#include "model/alloc/choose/search.h"
#include "model/alloc/stages.h"

/* Scratch space for preempt.c. */
typedef struct {
    const NodeUse **occupancy; /* the cluster without the victims so far, */
    NodeUse **copies;          /* and its nodes that differ, made when first needed */
    GArray *candidates;        /* of VictimCandidate */
    GPtrArray *victims;
} VictimSearch;

typedef struct {
    const AllocatedJob *job;
    int rank; /* higher goes first */
} VictimCandidate;

struct Allocator {
    GPtrArray *arena;
    const AllocStages *stages;
    DemandPool *demands;
    ClusterFacts facts;
    Question question;
    FitCache cache;

    /* Scratch space. */
    NodeSearch search;
    JobLayout layout;
    VictimSearch preemption;
    NodeSet *nodes, *outside_kept_blocks; /* that the attempt in hand may use */
    NodeSet *of_feature, *gathered;       /* see run_counted */
};

/* Answers the allocator's question on `nodes`, sharing cores if the job must and may. On success
 * the search has `chosen`, and the layout has the placement if the question asks for one. */
bool attempt_on(Allocator *allocator, const NodeSet *nodes);

/* After a failed attempt: looks for victims among the query's preemptable jobs, and leaves the
 * placement that they would make room for in the layout. False if there are none. */
bool find_victims(Allocator *allocator, const NodeSet *nodes);

/* After a successful attempt under PreemptMode=GANG: the victims are those whose cores it took. */
void find_overlapped_victims(Allocator *allocator);
