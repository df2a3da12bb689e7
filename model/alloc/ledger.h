/* The inside of a NodeUse, for the allocator's stages to read. */
#pragma once

#include "model/alloc/occupancy.h"

/* The cores that one row of one partition holds. It stays, empty, when its jobs have gone. */
typedef struct {
    int partition, row; /* the index, which outlasts a redefinition */
    CoreSet cores;
} Layer;

typedef struct {
    int64_t held;
    int64_t counted; /* the same, in the counter that Slurm keeps by gres.conf line */
    int64_t free;    /* 0 for a GPU whose shares are in use, and for the shares of a GPU in use */
    bool is_gpu;
} UnitUse;

struct NodeUse {
    NodeRoom room;
    uint64_t fingerprint;     /* a hash of the kind and of all that is held, whatever the order */
    int tenants, owners_only; /* suspended ones included */
    const NodeKind *kind;
    bool tracks_memory;
    int cpus_held;
    int64_t mem_held_mb;
    int running, whole_nodes, whole_topo; /* how many of them are or want so */
    int by_core_sharing[CORES_EXCLUSIVE + 1];
    uint64_t user_sum, user_square_sum;
    int layer_count, layer_capacity;
    Layer *layers;
    CoreSet busy; /* all layers together */
    UnitUse units[];
};

/* Are all tenants this user's? Numbers are all equal if their mean and mean square say so. */
static inline bool node_use_is_only(const NodeUse *use, int user)
{
    uint64_t sum = (uint64_t)user * use->tenants;
    return use->user_sum == sum && use->user_square_sum == sum * user;
}

static inline int64_t node_use_free_mem_mb(const NodeUse *use)
{
    return MAX(kind_usable_mem_mb(use->kind) - use->mem_held_mb, 0);
}
