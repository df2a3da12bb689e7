/* The rules that look at a site as a whole. The others fire while its files are read. */
#include "configs/reader.h"

#include "model/hostlist.h"

const LintRuleInfo lint_rules[LINT_RULES] = {
    [LINT_MIXED_PADDING] = {"mixed-padding", "warning",
                            "Before Slurm 22.05.4, the nodes of a job swap their cores and GPUs"},
    [LINT_CORES_OFF_SOCKET] = {"cores-off-socket", "error", "The node is drained"},
    [LINT_CORES_OUT_OF_RANGE] = {"cores-out-of-range", "error", "The node is drained"},
    [LINT_MISSING_CORE_MAP] = {"missing-core-map", "warning", "Jobs get cores far from their GPUs"},
    [LINT_GRES_COUNT_MISMATCH] = {"gres-count-mismatch", "error",
                                  "The node is drained, or devices go unused"},
    [LINT_GRES_TYPE_UNDECLARED] = {"gres-type-undeclared", "error", "Requests for it are refused"},
    [LINT_DUPLICATE_DEVICE] = {"duplicate-device", "error", "The node fails to register"},
    [LINT_CPU_COUNT_MISMATCH] = {"cpu-count-mismatch", "error", "The value of CPUs is ignored"},
    [LINT_MEMORY_UNTRACKED] = {"memory-untracked", "warning", "Memory is oversubscribed"},
    [LINT_NO_DEFAULT_MEMORY] = {"no-default-memory", "warning",
                                "A job that names no memory takes all of a node's"},
    [LINT_DEFAULT_MEMORY_TOO_LARGE] = {"default-memory-too-large", "warning",
                                       "Cores or GPUs are stranded"},
    [LINT_DEFAULT_CPUS_TOO_LARGE] = {"default-cpus-too-large", "warning", "GPUs are stranded"},
    [LINT_GPUS_UNPROTECTED] = {"gpus-unprotected", "note", "CPU-heavy jobs strand GPUs"},
    [LINT_UNEVEN_SHARDS] = {"uneven-shards", "warning", "Shares are of unequal size"},
    [LINT_LIMIT_NOT_ENFORCED] = {"limit-not-enforced", "warning", "The limit is ignored"},
    [LINT_BACKFILL_BLIND] = {"backfill-blind", "warning", "Large jobs starve"},
    [LINT_INVALID_SETTING] = {"invalid-setting", "error", "Slurm ignores it or refuses to start"},
};

static const Record *record_of(const Reader *reader, const Partition *partition)
{
    return reader->records[RECORD_PARTITION]->pdata[partition->index];
}

/* Where the partition sets `key`, else where the cluster does, else the partition's line. */
static Place place_of(const Reader *reader, const Partition *partition, const char *key)
{
    const Field *field = record_field(record_of(reader, partition), key);
    field = field ? field : record_field(reader->settings, key);
    return field ? field->place : record_of(reader, partition)->place;
}

static void check_padding(Reader *reader)
{
    const Cluster *cluster = &reader->site.cluster;
    g_autoptr(NodeSet) all = nodeset_new(cluster->node_count);
    for (int node = 0; node < cluster->node_count; node++)
        nodeset_add(all, node);
    g_autofree char *table = cluster_format_nodes(cluster, all);
    g_autofree char *folded = hostlist_sorted(table, NULL);
    g_autoptr(GPtrArray) sorted = hostlist_expand(folded ? folded : "", NULL);
    for (guint i = 0; sorted && i < MIN(sorted->len, reader->entries->len); i++) {
        const NodeEntry *entry = reader->entries->pdata[i];
        if (!g_str_equal(entry->name, sorted->pdata[i])) {
            reader_flag(reader, LINT_MIXED_PADDING, entry->record->place,
                        "%s comes before %s in the node table, but after it in a sorted host "
                        "list. Pad their numbers to one width.",
                        entry->name, (char *)sorted->pdata[i]);
            return;
        }
    }
}

static bool shares_nodes(const Partition *partition)
{
    return partition->selection.unit != UNIT_NODE && partition->over_subscribe != SHARE_EXCLUSIVE;
}

static void check_memory_settings(Reader *reader, const Partition *partition, bool only_gpu_nodes)
{
    const JobDefaults *defaults = &partition->defaults;
    if (!shares_nodes(partition))
        return;
    if (!partition->selection.tracks_memory)
        reader_flag(reader, LINT_MEMORY_UNTRACKED,
                    place_of(reader, partition, "SelectTypeParameters"),
                    "Jobs share the nodes of partition %s, but their memory is not counted. Use "
                    "SelectTypeParameters=CR_Core_Memory.",
                    partition->name);
    else if (defaults->default_mem.basis == MEM_UNSET &&
             !(defaults->default_mem_per_gpu_mb && only_gpu_nodes))
        reader_flag(reader, LINT_NO_DEFAULT_MEMORY, record_of(reader, partition)->place,
                    "Partition %s counts memory but has no default. Set DefMemPerCPU.",
                    partition->name);
}

static void check_default_memory(Reader *reader, const Partition *partition, const Node *node,
                                 const char *key, int64_t each_mb, int count, const char *things)
{
    int64_t usable_mb = kind_usable_mem_mb(node->kind);
    if (each_mb * count <= usable_mb)
        return;
    const char *fix =
        node->kind->mem_mb == 1
            ? "Give the node its RealMemory"
            : reader_format(reader, "Use at most %" G_GINT64_FORMAT, usable_mb / count);
    reader_flag(reader, LINT_DEFAULT_MEMORY_TOO_LARGE, place_of(reader, partition, key),
                "%s=%" G_GINT64_FORMAT "%s is more than the %" G_GINT64_FORMAT
                " MB that %s has for partition %s. %s.",
                key, each_mb, things ? reader_format(reader, " for %d %s", count, things) : "",
                usable_mb, node->name, partition->name, fix);
}

static void check_defaults(Reader *reader, const Partition *partition, const Node *node)
{
    const NodeKind *kind = node->kind;
    const JobDefaults *defaults = &partition->defaults;
    int cpus = kind->cpus - coreset_count(&kind->spec_cores) * MAX(kind->cpus / kind->cores, 1);
    cpus = MIN(cpus, partition->max_cpus_per_node);
    if ((int64_t)defaults->default_cpus_per_gpu * kind->gpus > MAX(cpus, 0))
        reader_flag(reader, LINT_DEFAULT_CPUS_TOO_LARGE,
                    place_of(reader, partition, "DefCpuPerGPU"),
                    "DefCpuPerGPU=%d for %d GPUs is more than the %d CPUs that %s has for "
                    "partition %s. Use at most %d.",
                    defaults->default_cpus_per_gpu, kind->gpus, cpus, node->name, partition->name,
                    cpus / kind->gpus);
    if (!partition->selection.tracks_memory)
        return;
    check_default_memory(reader, partition, node, "DefMemPerGPU", defaults->default_mem_per_gpu_mb,
                         kind->gpus, "GPUs");
    if (defaults->default_mem.basis == MEM_PER_CPU)
        check_default_memory(reader, partition, node, "DefMemPerCPU", defaults->default_mem.mb,
                             cpus, "CPUs");
    else
        check_default_memory(reader, partition, node, "DefMemPerNode", defaults->default_mem.mb, 1,
                             NULL);
}

static bool has_limit(const Limit *limits, int count, LimitScope scope, LimitMeasure measure)
{
    for (int i = 0; i < count; i++)
        if (limits[i].scope == scope && limits[i].measure == measure)
            return true;
    return false;
}

/* Whether such a limit is enforced anywhere, or may be, as far as the files tell. */
static bool may_be_limited(const Accounts *accounts, LimitScope scope, LimitMeasure measure)
{
    bool found = !accounts->association_count;
    for (int i = 0; i < accounts->qos_count; i++)
        found |= has_limit(accounts->qos[i].limits, accounts->qos[i].limit_count, scope, measure);
    for (int i = 0; i < accounts->association_count; i++)
        found |= has_limit(accounts->associations[i].limits, accounts->associations[i].limit_count,
                           scope, measure);
    return found && accounts->enforce_limits;
}

static void check_backfill(Reader *reader, const Partition *partition)
{
    const Site *site = &reader->site;
    int longest_s = partition->max_time_s;
    if (!site->backfill.enabled)
        return;
    if (longest_s != UNLIMITED && longest_s > site->backfill.window_s)
        reader_flag(reader, LINT_BACKFILL_BLIND, place_of(reader, partition, "SchedulerParameters"),
                    "Jobs in partition %s may run for %d minutes, but backfill looks only %d "
                    "ahead. Raise bf_window in SchedulerParameters.",
                    partition->name, longest_s / MINUTE_S, site->backfill.window_s / MINUTE_S);
    if (longest_s == UNLIMITED && !partition->default_time_s &&
        !may_be_limited(&site->accounts, SCOPE_JOB, MEASURE_WALL_MINUTES))
        reader_flag(
            reader, LINT_BACKFILL_BLIND, record_of(reader, partition)->place,
            "Jobs in partition %s have no time limit to plan by. Set DefaultTime and MaxTime.",
            partition->name);
}

/* The usual protection is a second partition on the same nodes, for jobs without GPUs, that has
 * MaxCPUsPerNode. */
static NodeSet *capped_nodes(const Cluster *cluster)
{
    NodeSet *capped = nodeset_new(cluster->node_count);
    for (int i = 0; i < cluster->partition_count; i++)
        if (cluster->partitions[i].max_cpus_per_node != UNLIMITED ||
            cluster->partitions[i].max_cpus_per_socket != UNLIMITED)
            nodeset_or(capped, cluster->partitions[i].nodes);
    return capped;
}

/* A submit plugin or a QOS with MinTRESPerJob can turn away jobs without GPUs. */
static bool may_demand_gpus(const Reader *reader, const Partition *partition)
{
    return record_value(reader->settings, "JobSubmitPlugins") ||
           ((partition->qos || partition->allow_qos) &&
            may_be_limited(&reader->site.accounts, SCOPE_JOB_MINIMUM, MEASURE_TRES));
}

static void check_partition(Reader *reader, const Partition *partition, const NodeSet *capped)
{
    const Site *site = &reader->site;
    const Node *exposed = NULL, *previous = NULL;
    bool only_gpu_nodes = true;
    NODESET_EACH (index, partition->nodes) {
        const Node *node = &site->cluster.nodes[index];
        if (!previous || previous->kind != node->kind)
            check_defaults(reader, partition, previous = node);
        only_gpu_nodes &= node->kind->gpus > 0;
        if (!exposed && node->kind->gpus && !node->kind->restricted_cores_per_gpu &&
            !nodeset_has(capped, index))
            exposed = node;
    }
    Place place = record_of(reader, partition)->place;
    if (exposed && shares_nodes(partition) && !may_demand_gpus(reader, partition))
        reader_flag(reader, LINT_GPUS_UNPROTECTED, place,
                    "In partition %s, jobs without GPUs can take every core of %s. Set "
                    "RestrictedCoresPerGPU on the nodes, or send such jobs to a partition with "
                    "MaxCPUsPerNode.",
                    partition->name, exposed->name);
    if (partition->qos && !site->accounts.enforce_limits)
        reader_flag(reader, LINT_LIMIT_NOT_ENFORCED, place,
                    "The limits of QOS=%s do nothing. Add `limits` to AccountingStorageEnforce.",
                    partition->qos);
    check_memory_settings(reader, partition, only_gpu_nodes);
    check_backfill(reader, partition);
}

static int by_place(const void *first, const void *second)
{
    const LintFinding *a = first, *b = second;
    int by_file = strcmp(a->file, b->file);
    return by_file ? by_file : a->line - b->line;
}

const GArray *site_lint(Site *site)
{
    Reader *reader = site->storage;
    g_autoptr(NodeSet) capped = capped_nodes(&site->cluster);
    check_padding(reader);
    for (int i = 0; i < site->cluster.partition_count; i++) {
        const Partition *partition = &site->cluster.partitions[i];
        if (partition->state == PARTITION_UP && !nodeset_is_empty(partition->nodes))
            check_partition(reader, partition, capped);
    }
    g_array_sort(reader->findings, by_place);
    return reader->findings;
}
