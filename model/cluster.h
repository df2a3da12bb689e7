/* The hardware and partitions of a cluster, as the controller sees them. It never changes once
 * read, so runs on several threads can share one. Nodes are indices into `nodes`. */
#pragma once

#include "model/set.h"

enum { MAX_SOCKETS = 64, MAX_GRES_UNITS = 256 };

/* One device file, one GPU's shards or MPS shares, or one pool of a resource without files. */
typedef struct {
    const char *name; /* "gpu", "shard", "bandwidth": interned, so the pointers compare */
    const char *type; /* "a100", interned likewise; NULL if untyped */
    int64_t count;    /* 1 for a whole device */
    int index;        /* IDX among the node's devices of this name; -1 without a file */
    int row;          /* units from one gres.conf line have the same row */
    int backing;      /* shard and mps: the unit of the GPU that they share; else -1 */
    uint64_t sockets; /* bit s: Cores= touches socket s. 0: no affinity is stated */
    const int *links; /* Links=, by device index; NULL if not stated */
    bool no_consume;
    bool one_sharing;   /* shard and mps: only one GPU of the node is shared at a time */
    bool explicit_only; /* Flags=explicit: an exclusive job does not get it unasked */
} GresUnit;

static inline bool is_gpu(const char *gres_name)
{
    return gres_name[0] == 'g' && strcmp(gres_name, "gpu") == 0;
}

/* What nodes that differ only in name, weight and features have in common. */
typedef struct {
    int boards, sockets, cores_per_socket, threads_per_core; /* `sockets` is over all boards */
    int cores;                                               /* sockets × cores_per_socket */
    int cpus;                     /* CPUs=: the count of threads, of cores or of sockets */
    int64_t mem_mb, spec_mem_mb;  /* RealMemory, MemSpecLimit */
    int64_t tmp_mb;               /* TmpDisk */
    CoreSet spec_cores;           /* CoreSpecCount or CpuSpecList: kept for the system */
    int restricted_cores_per_gpu; /* RestrictedCoresPerGPU */
    int gpus;                     /* the units named "gpu", added up */
    int unit_count;
    const GresUnit *units; /* by name in GresTypes order, then by index */
} NodeKind;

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

static inline int kind_usable_cpus(const NodeKind *kind)
{
    if (!kind->cores) /* a pool of processors */
        return kind->cpus;
    return (kind->cores - kind_count_cores(kind, &kind->spec_cores)) * kind_cpus_per_core(kind);
}

static inline int64_t kind_usable_mem_mb(const NodeKind *kind)
{
    return kind->mem_mb - kind->spec_mem_mb;
}

typedef enum {
    NODE_UP,
    NODE_DRAINED, /* takes no new job */
    NODE_DOWN,    /* its jobs fail */
    NODE_ABSENT,  /* not part of the cluster at this time, so not part of its capacity */
} NodeState;

typedef struct {
    const char *name;
    const NodeKind *kind;
    int line; /* nodes that slurm.conf describes alike have the same number, rising in file order */
    uint32_t weight;
    const char *const *features; /* NULL-terminated, never NULL itself */
    NodeState state;             /* when a run begins */
} Node;

typedef enum { MEM_UNSET, MEM_PER_NODE, MEM_PER_CPU, MEM_PER_GPU } MemBasis;

typedef struct {
    MemBasis basis;
    int64_t mb; /* 0 a node means all that the node has */
} MemAmount;

/* Set for the cluster, and overridden by a partition that sets the same. Zeroed, none is set. */
typedef struct {
    MemAmount default_mem, max_mem; /* Def/MaxMemPerCPU or PerNode */
    int64_t default_mem_per_gpu_mb;
    int default_cpus_per_gpu;
} JobDefaults;

typedef enum { UNIT_CORE, UNIT_CPU, UNIT_SOCKET, UNIT_NODE /* select/linear */ } AllocUnit;

/* SelectType and SelectTypeParameters. */
typedef struct {
    AllocUnit unit;
    bool tracks_memory, one_task_per_core, default_dist_block, pack_nodes, least_loaded;
    bool enforce_binding_gres, one_task_per_sharing_gres, multiple_sharing_gres, ll_shared_gres;
} Selection;

typedef enum { SHARE_NO, SHARE_EXCLUSIVE, SHARE_YES, SHARE_FORCE } OverSubscribe;
typedef enum { PARTITION_UP, PARTITION_DOWN, PARTITION_DRAIN, PARTITION_INACTIVE } PartitionState;
typedef enum {
    PREEMPT_INHERIT,
    PREEMPT_OFF,
    PREEMPT_CANCEL,
    PREEMPT_REQUEUE,
    PREEMPT_SUSPEND
} PreemptMode;

/* A factor for one TRES, as in TRESBillingWeights. Memory is weighted by the megabyte. */
typedef struct {
    const char *tres; /* "cpu", "mem", "node", "gres/gpu:a100", "license/solver": lower case */
    double weight;
} TresWeight;

/* The kinds of rule by which a partition can refuse a job. */
typedef enum {
    RULE_STATE = 1 << 0,
    RULE_ACCESS = 1 << 1, /* the Allow and Deny lists, and ReqResv */
    RULE_TIME = 1 << 2,
    RULE_NODES = 1 << 3,
    RULE_MEMORY = 1 << 4,
    RULE_DEFAULT_TIME = 1 << 5,
} PartitionRule;

typedef struct Partition {
    const char *name;
    int index; /* in the cluster's `partitions` */
    NodeSet *nodes;
    PartitionState state;
    Selection selection; /* the cluster's, with the partition's SelectTypeParameters and LLN */
    JobDefaults defaults;
    int min_nodes, max_nodes, max_cpus_per_node, max_cpus_per_socket; /* or UNLIMITED */
    int max_time_s;                                                   /* or UNLIMITED */
    int default_time_s;                                               /* 0: max_time_s */
    int over_time_limit_s, grace_time_s;
    OverSubscribe over_subscribe;
    int max_share; /* the 4 of FORCE:4; 1 for NO and EXCLUSIVE */
    bool exclusive_user, exclusive_topo, requires_reservation;
    int priority_tier, priority_job_factor;
    PreemptMode preempt_mode;
    const char *qos; /* or NULL */
    /* NULL-terminated; NULL where the partition does not restrict. */
    const char *const *allow_accounts, *const *deny_accounts, *const *allow_qos, *const *deny_qos;
    const char *const *allow_groups;
    const char *const *allow_users; /* their members; NULL also if those are not known */
    bool root_only, hidden;         /* these only keep generated jobs out */
    const TresWeight *billing_weights;
    int billing_weight_count;
    unsigned tightened; /* of PartitionRule: those that a what-if has made stricter */
    const struct Partition
        *real_access; /* if that is RULE_ACCESS: only the site's own Allow and Deny lists */
} Partition;

typedef enum { TOPOLOGY_FLAT, TOPOLOGY_TREE, TOPOLOGY_BLOCK } TopologyKind;

/* A switch of topology/tree or a base block of topology/block. */
typedef struct {
    const char *name;
    NodeSet *nodes; /* all below it */
    int level;      /* 0 for a leaf switch or a block */
    int parent;     /* -1 at the top */
} Switch;

typedef struct {
    TopologyKind kind;
    const Switch *switches; /* in file order */
    int switch_count;
    const int *block_sizes; /* BlockSizes= as written; none if left out */
    int block_size_count;
    bool optional; /* TopologyParam=TopoOptional */
    bool dragonfly;
} Topology;

typedef enum { ENFORCE_NO, ENFORCE_ANY, ENFORCE_ALL } EnforcePartLimits;

typedef struct {
    const char *name;
    /* A pool is one node with `cpus` interchangeable processors and one partition; it has no
     * cores, memory or GRES, and never meets the allocator. */
    bool is_pool;
    const Node *nodes; /* in the order of the controller's node table */
    int node_count;
    const NodeKind *kinds;
    int kind_count;
    const Partition *partitions;
    int partition_count;
    const Partition *default_partition; /* or NULL */
    const char *const *gres_types;      /* GresTypes: interned, NULL-terminated, never NULL */
    Selection selection;
    JobDefaults defaults;
    EnforcePartLimits enforce_part_limits;
    Topology topology;
    int max_tasks_per_node;
    bool pack_serial_at_end, spec_cores_first, allow_spec_resources_usage;
    GHashTable *node_index; /* name -> index + 1 */
} Cluster;

/* NULL if the nodes have several types of GPU, or GPUs without one. */
const char *kind_only_gpu_type(const NodeKind *kind);

int cluster_find_node(const Cluster *cluster, const char *name);                   /* or -1 */
const Partition *cluster_find_partition(const Cluster *cluster, const char *name); /* or NULL */

/* NULL if the hostlist is malformed or names a node that the cluster lacks. */
NodeSet *cluster_parse_nodes(const Cluster *cluster, const char *hostlist, GError **error);
char *cluster_format_nodes(const Cluster *cluster, const NodeSet *nodes);
