/* The checker's own account of who holds what. It takes any placement, however wrong. */
#pragma once

#include "model/check/ask.h"
#include "model/run.h"

/* One job's part of one node. */
typedef struct {
    const JobRun *run;
    const Ask *ask;
    const NodeShare *share;
    bool suspended; /* it keeps its memory and GRES, but not its cores */
} NodeJob;

typedef struct {
    int cpus, gpus;
    int guards; /* holdings that may keep other jobs off the node, whatever is free */
    int64_t mem_mb;
    int64_t *gres; /* by unit */
    CoreSet cores;
} NodeLoad;

typedef struct {
    bool cores_overlap; /* two holdings have had the same core since the node was last idle */
    int holding_count, capacity;
    NodeJob *holdings;
    NodeLoad load;
} NodeLedger;

typedef struct {
    const Cluster *cluster;
    NodeLedger *nodes;
    NodeSet *up;
    NodeSet *with_free_cpus, *with_free_gpus;
} CheckerLedger;

void ledger_init(CheckerLedger *ledger, const Cluster *cluster);
void ledger_clear(CheckerLedger *ledger);

void ledger_set_state(CheckerLedger *ledger, int node, NodeState state);
void ledger_book(CheckerLedger *ledger, const JobRun *run, const Ask *ask);
void ledger_release(CheckerLedger *ledger, const JobRun *run);
void ledger_suspend(CheckerLedger *ledger, const JobRun *run, bool suspended);

/* A load starts zeroed but for `gres`, which must have room for the kind's units. */
void load_add(NodeLoad *load, const NodeKind *kind, const NodeJob *holding);

/* How much of a unit a further job could get. A GPU and its shares exclude each other. */
int64_t load_free_gres(const NodeLoad *load, const NodeKind *kind, int unit);
