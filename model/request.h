/* The resources that a job asks for: its options as typed, before any default or inference.
 * Zero or NULL means "not given". Jobs that ask for the same share one Request. */
#pragma once

#include "model/cluster.h"

enum { MAX_GRES_REQUESTS = 8 };

/* All that the options say of one name and type. */
typedef struct {
    const char *name, *type; /* interned, as in GresUnit */
    int64_t per_job, per_node, per_socket, per_task;
} GresRequest;

typedef enum {
    HINT_NONE,
    HINT_MULTITHREAD,
    HINT_NOMULTITHREAD,
    HINT_COMPUTE_BOUND,
    HINT_MEMORY_BOUND
} Hint;
typedef enum {
    DIST_UNSET,
    DIST_BLOCK,
    DIST_CYCLIC,
    DIST_FCYCLIC,
    DIST_PLANE,
    DIST_ARBITRARY
} Distribution;
typedef enum { PACK_UNSET, PACK_YES, PACK_NO } Packing;
typedef enum { BINDING_DEFAULT, BINDING_ENFORCE, BINDING_DISABLE } GresBinding;

typedef enum {
    SHARING_DEFAULT,
    SHARING_OVERSUBSCRIBE,
    SHARING_EXCLUSIVE,
    SHARING_EXCLUSIVE_USER,
    SHARING_EXCLUSIVE_MCS,
    SHARING_EXCLUSIVE_TOPO,
} Sharing;

typedef struct {
    int min_nodes, max_nodes; /* -N2 sets both */
    int tasks, cpus_per_task; /* on a pool, `tasks` is the number of processors */
    int tasks_per_node, tasks_per_socket, tasks_per_core, tasks_per_gpu;
    int min_cpus_per_node, cpus_per_gpu;
    int sockets_per_node, cores_per_socket, threads_per_core;
    int core_spec, thread_spec;
    int switches, switch_wait_s, segment;
    MemAmount mem;
    int64_t tmp_mb;
    Hint hint;
    Distribution over_nodes, over_sockets, over_cores; /* -m */
    int plane_size;
    Packing packing;
    Sharing sharing;
    GresBinding binding;
    bool one_task_per_sharing, multiple_tasks_per_sharing;
    bool contiguous, spread, overcommit, use_min_nodes;
    const char *constraint, *prefer, *nodelist, *exclude;
    int gres_count;
    GresRequest gres[MAX_GRES_REQUESTS]; /* in the order given */
} Request;
