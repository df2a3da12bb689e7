/* The inside of a NodeUse, for the allocator's stages to read. */
#pragma once

#include "model/alloc/ledger/occupancy.h"

/* The cores that one row of one partition holds. It stays, empty, when its jobs have gone. */
typedef struct {
    int partition, number; /* the partition's index, which outlasts a redefinition */
    CoreSet cores;
} PartitionRow;

typedef struct {
    int64_t held;
    int64_t counted; /* the same, in the counter that Slurm keeps by gres.conf line */
    int64_t free;    /* 0 for a GPU whose shards are in use, and for the shards of a GPU in use */
    bool is_gpu;
} UnitUse;

struct NodeUse {
    NodeRoom room;
    uint64_t fingerprint;  /* a hash of the kind and of all that is held, whatever the order */
    int jobs, owners_only; /* suspended ones included */
    const NodeKind *kind;
    bool tracks_memory;
    int cpus_held;
    int64_t mem_held_mb;
    int running, whole_nodes, whole_topo; /* jobs that are not suspended, and exclusive ones */
    int by_core_sharing[CORES_EXCLUSIVE + 1];
    uint64_t user_sum, user_square_sum;
    int row_count, row_capacity;
    PartitionRow *rows;
    CoreSet busy; /* all rows together */
    UnitUse units[];
};

#define ROWS_EACH(row, use)                                                                        \
    for (PartitionRow * (row) = (use)->rows; (row) < (use)->rows + (use)->row_count; (row)++)

/* Are all jobs this user's? They are if their users have this mean and no variance. */
static inline bool node_use_is_only(const NodeUse *use, int user)
{
    uint64_t sum = (uint64_t)user * use->jobs;
    return use->user_sum == sum && use->user_square_sum == sum * user;
}

static inline int64_t node_use_free_mem_mb(const NodeUse *use)
{
    return MAX(kind_usable_mem_mb(use->kind) - use->mem_held_mb, 0);
}
