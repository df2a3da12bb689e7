/* The inside of a NodeUse, for the allocator's stages to read. */
#pragma once

#include "model/alloc/occupancy.h"

/* The cores that one row of one partition holds. It stays, empty, when its jobs have gone. */
typedef struct {
    const Partition *partition;
    int row;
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
    int by_tenancy[TENANCY_ALONE + 1];
    uint64_t user_sum, user_square_sum;
    int layer_count, layer_capacity;
    Layer *layers;
    CoreSet busy; /* all layers together */
    UnitUse units[];
};

/* Folds a number into a hash. */
static inline uint64_t scramble(uint64_t hash, uint64_t number)
{
    hash = (hash ^ number) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ hash >> 32;
}

/* Are all tenants this user's? Numbers are all equal if their mean and mean square say so. */
static inline bool node_use_is_only(const NodeUse *use, int user)
{
    uint64_t sum = (uint64_t)user * use->tenants;
    return use->user_sum == sum && use->user_square_sum == sum * user;
}

/* How many words of a CoreSet the kind's cores lie in. The others stay empty. */
static inline int kind_core_words(const NodeKind *kind)
{
    return (kind->cores + WORD_BITS - 1) / WORD_BITS;
}

static inline int kind_count_cores(const NodeKind *kind, const CoreSet *cores)
{
    int count = 0;
    for (int at = 0; at < kind_core_words(kind); at++)
        count += __builtin_popcountll(cores->words[at]);
    return count;
}

/* A node whose CPUs= counts cores is scheduled as if it had no threads. */
static inline int kind_cpus_per_core(const NodeKind *kind)
{
    return kind->cpus > kind->cores ? kind->threads_per_core : 1;
}

static inline int64_t kind_usable_mem_mb(const NodeKind *kind)
{
    return kind->mem_mb - kind->spec_mem_mb;
}

static inline int64_t node_use_free_mem_mb(const NodeUse *use)
{
    return MAX(kind_usable_mem_mb(use->kind) - use->mem_held_mb, 0);
}

static inline int kind_usable_cpus(const NodeKind *kind)
{
    return (kind->cores - kind_count_cores(kind, &kind->spec_cores)) * kind_cpus_per_core(kind);
}
