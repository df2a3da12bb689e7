/* What a NodeName line says of a node, and the hardware that follows from it. */
#include "configs/site/gres.h"

/* A count of 0 was left out. */
typedef struct {
    NodeKind kind;
    Node node;
    int sockets_per_board, spec_core_count;
    const char *spec_cpus;
} NodeSpec;

#define SPEC(member) offsetof(NodeSpec, member)

const Word node_states[] = {{"UNKNOWN", NODE_UP},
                            {"IDLE", NODE_UP},
                            {"CLOUD", NODE_UP},
                            {"DRAIN", NODE_DRAINED},
                            {"DRAINED", NODE_DRAINED},
                            {"FAIL", NODE_DRAINED},
                            {"FAILING", NODE_DRAINED},
                            {"DOWN", NODE_DOWN},
                            {"FUTURE", NODE_ABSENT},
                            {"EXTERNAL", NODE_UP},
                            {0}};

static const Key node_fields[] = {
    {"Boards", as_int, SPEC(kind.boards)},
    {"CoreSpecCount", as_int, SPEC(spec_core_count)},
    {"CoresPerSocket", as_int, SPEC(kind.cores_per_socket)},
    {"Procs", as_int, SPEC(kind.cpus)},
    {"CPUs", as_int, SPEC(kind.cpus)},
    {"CpuSpecList", as_text, SPEC(spec_cpus)},
    {"Features", as_list, SPEC(node.features)},
    {"Feature", as_list, SPEC(node.features)},
    {"Gres"},
    {"MemSpecLimit", as_megabytes, SPEC(kind.spec_mem_mb)},
    {"Partitions"},
    {"RealMemory", as_megabytes, SPEC(kind.mem_mb)},
    {"RestrictedCoresPerGPU", as_int, SPEC(kind.restricted_cores_per_gpu)},
    {"Sockets", as_int, SPEC(kind.sockets)},
    {"SocketsPerBoard", as_int, SPEC(sockets_per_board)},
    {"State", as_word, SPEC(node.state), node_states},
    {"ThreadsPerCore", as_int, SPEC(kind.threads_per_core)},
    {"TmpDisk", as_megabytes, SPEC(kind.tmp_mb)},
    {"Weight", as_uint32, SPEC(node.weight)},
    {0}};

const KeyTable node_keys = {
    "node settings", node_fields, "GresConf SuspendTime Topology",
    "BcastAddr CpuBind NodeAddr NodeHostname Parameters Port Reason TRESWeights"};

/* CPUs= may count threads, cores or sockets; Slurm replaces any other value with the threads. A
 * line that leaves out CoresPerSocket plainly means its CPUs=, as older versions took it. */
static bool settle_cpus(Reader *reader, const NodeEntry *node, NodeKind *kind, bool cores_stated)
{
    int64_t cores = (int64_t)kind->sockets * kind->cores_per_socket;
    int64_t threads = cores * kind->threads_per_core;
    if (kind->cpus && kind->cpus != kind->sockets && kind->cpus != cores && kind->cpus != threads) {
        const Field *stated = record_field(node->record, "CPUs");
        if (stated && !stated->place.line && cores_stated)
            return bad_value(reader, stated,
                             "the count of sockets, cores or threads; set CoresPerSocket too");
        reader_flag(reader, LINT_CPU_COUNT_MISMATCH, node->record->place,
                    "%s has CPUs=%d, but %d sockets, %" G_GINT64_FORMAT " cores and "
                    "%" G_GINT64_FORMAT " threads. Copy the line that `slurmd -C` prints.",
                    node->name, kind->cpus, kind->sockets, cores, threads);
        if (!cores_stated && kind->cpus % threads == 0) {
            kind->cores_per_socket = (int)(kind->cpus / threads);
            reader_assume(reader, "where CoresPerSocket is left out, it follows from CPUs=");
            return true;
        }
        reader_assume(reader,
                      "CPUs=%d fits no count of sockets, cores or threads, so all the "
                      "threads count, as in Slurm",
                      kind->cpus);
        kind->cpus = 0;
    }
    if (!kind->cpus)
        kind->cpus = (int)MIN(threads, UNLIMITED);
    return true;
}

static bool settle_shape(Reader *reader, const NodeEntry *node, NodeSpec *spec)
{
    NodeKind *kind = &spec->kind;
    bool cores_stated = kind->cores_per_socket;
    int *counts[] = {&kind->boards, &kind->cores_per_socket, &kind->threads_per_core};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        *counts[i] = CLAMP(*counts[i], 1, MAX_NODE_CPUS + 1);
    int per_socket = kind->cores_per_socket * kind->threads_per_core;
    if (spec->sockets_per_board)
        kind->sockets = kind->boards * MIN(spec->sockets_per_board, MAX_NODE_CPUS + 1);
    else if (!kind->sockets)
        kind->sockets =
            kind->cpus && kind->cpus % per_socket == 0 ? kind->cpus / per_socket : kind->boards;
    if (kind->sockets % kind->boards)
        kind->boards = 1;
    if (!settle_cpus(reader, node, kind, cores_stated))
        return false;
    int64_t cores = (int64_t)kind->sockets * kind->cores_per_socket;
    if (cores > MAX_CORES || cores * kind->threads_per_core > MAX_NODE_CPUS)
        return reader_fail(reader, node->record->place,
                           "%s is too large: a node may have %d cores and %d CPUs", node->name,
                           MAX_CORES, MAX_NODE_CPUS);
    kind->cores = (int)cores;
    /* CPUs=96 alone makes 96 sockets of one core, which are handed out like one socket's cores. */
    if (kind->sockets > MAX_SOCKETS) {
        reader_assume(reader,
                      "nodes with more than %d sockets, as CPUs= alone gives, have one "
                      "socket with all their cores",
                      MAX_SOCKETS);
        kind->cores_per_socket = kind->cores;
        kind->sockets = kind->boards = 1;
        kind->cpus = MAX(kind->cpus, kind->cores);
    }
    return true;
}

/* CoreSpecCount takes the last core of each socket, from the last socket down, then the last but
 * one; spec_cores_first counts from the other end. */
static bool settle_spec_cores(Reader *reader, const NodeEntry *node, NodeSpec *spec)
{
    NodeKind *kind = &spec->kind;
    if (spec->spec_cpus) {
        bool ids[MAX_NODE_CPUS] = {0};
        if (!parse_ids(spec->spec_cpus, ids))
            return bad_value(reader, record_field(node->record, "CpuSpecList"),
                             "CPU numbers such as 0-1,32");
        int per_core = MAX(kind->cpus / kind->cores, 1);
        for (int cpu = 0; cpu < kind->cpus; cpu++)
            if (ids[cpu])
                coreset_add(&kind->spec_cores, cpu / per_core);
        return true;
    }
    int count = spec->spec_core_count < kind->cores ? spec->spec_core_count : 1;
    for (int i = 0; i < count; i++) {
        int core = i % kind->sockets * kind->cores_per_socket + i / kind->sockets;
        coreset_add(&kind->spec_cores,
                    reader->site.cluster.spec_cores_first ? core : kind->cores - 1 - core);
    }
    return true;
}

bool node_line_read(Reader *reader, const NodeEntry *entry, const GPtrArray *rows, Node *node,
                    NodeKind *kind)
{
    NodeSpec spec = {.kind.mem_mb = 1, .node = {.weight = 1, .features = no_names}};
    if (!keys_apply(reader, &node_keys, entry->record, &spec))
        return false;
    if (!record_value(entry->record, "RealMemory") && reader->files->len)
        reader_assume(reader, "nodes without RealMemory have 1 MB, as in Slurm; if jobs ask for "
                              "more, add --set node.ALL.RealMemory=MB");
    if (spec.kind.spec_mem_mb >= spec.kind.mem_mb)
        spec.kind.spec_mem_mb = 0;
    if (!settle_shape(reader, entry, &spec) || !settle_spec_cores(reader, entry, &spec))
        return false;
    *node = spec.node;
    *kind = spec.kind;
    return gres_build(reader, entry, rows, kind);
}
