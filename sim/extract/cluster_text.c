/* slurm.conf, gres.conf and topology.conf, for a draft's nodes and the partitions that it names. */
#include "sim/extract/site_text.h"

#include <inttypes.h>

enum { USUAL_TASKS_PER_NODE = 512 };

static void append_number(GString *out, const char *key, int64_t value, int64_t unsaid)
{
    if (value != unsaid)
        g_string_append_printf(out, " %s=%" PRId64, key, value);
}

static void append_flag(GString *out, bool set, const char *text)
{
    if (set)
        g_string_append(out, text);
}

static void append_list(GString *out, const char *key, const char *const *words)
{
    for (const char *const *word = words; *word; word++)
        g_string_append_printf(out, "%s%s", word == words ? key : ",", *word);
}

/* These two append what only a draft with limits has, for as long as it keeps it. */
static void append_limit(GString *out, const Draft *draft, bool set, const char *text)
{
    append_flag(out, set && draft->with_limits && draft_keeps(draft, text), text);
}

static void append_bound(GString *out, const Draft *draft, const char *key, int64_t value,
                         int64_t unsaid)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_number(text, key, value, unsaid);
    append_limit(out, draft, text->len, text->str);
}

static void append_unit(GString *out, const Selection *selection)
{
    static const char *const units[] = {"CR_Core", "CR_CPU", "CR_Socket"};
    g_string_append_printf(out, "SelectTypeParameters=%s", units[selection->unit]);
    append_flag(out, selection->tracks_memory, "_Memory");
}

static void append_selection(GString *out, const Selection *selection)
{
    if (selection->unit == UNIT_NODE) {
        g_string_append(out, "SelectType=select/linear\n");
        append_flag(out, selection->tracks_memory, "SelectTypeParameters=CR_Memory\n");
        return;
    }
    append_unit(g_string_append(out, "SelectType=select/cons_tres\n"), selection);
    append_flag(out, selection->one_task_per_core, ",CR_ONE_TASK_PER_CORE");
    append_flag(out, selection->default_dist_block, ",CR_CORE_DEFAULT_DIST_BLOCK");
    append_flag(out, selection->pack_nodes, ",CR_Pack_Nodes");
    append_flag(out, selection->enforce_binding_gres, ",ENFORCE_BINDING_GRES");
    append_flag(out, selection->one_task_per_sharing_gres, ",ONE_TASK_PER_SHARING_GRES");
    append_flag(out, selection->multiple_sharing_gres, ",MULTIPLE_SHARING_GRES_PJ");
    append_flag(out, selection->ll_shared_gres, ",LL_SHARED_GRES");
    g_string_append_c(out, '\n');
}

static void append_defaults(GString *out, const JobDefaults *defaults)
{
    MemAmount usual = defaults->default_mem, most = defaults->max_mem;
    append_number(out, usual.basis == MEM_PER_CPU ? "DefMemPerCPU" : "DefMemPerNode", usual.mb, 0);
    append_number(out, most.basis == MEM_PER_CPU ? "MaxMemPerCPU" : "MaxMemPerNode", most.mb, 0);
    append_number(out, "DefMemPerGPU", defaults->default_mem_per_gpu_mb, 0);
    append_number(out, "DefCpuPerGPU", defaults->default_cpus_per_gpu, 0);
}

const char *const preempt_mode_names[] = {"cluster", "OFF", "CANCEL", "REQUEUE", "SUSPEND"};

static void append_enforcement(GString *out, const Draft *draft)
{
    const Accounts *accounts = &draft->site->accounts;
    g_autoptr(GPtrArray) added = g_ptr_array_new();
    for (const char *const *tres = accounts->tracked_tres; *tres; tres++)
        if (strchr(*tres, '/') && draft_keeps(draft, *tres))
            g_ptr_array_add(added, (char *)*tres);
    g_ptr_array_add(added, NULL);
    g_string_append(out, " AccountingStorageEnforce=limits,qos");
    append_list(out, " AccountingStorageTRES=", (const char *const *)added->pdata);
}

static void append_cluster_limits(GString *out, const Draft *draft)
{
    const Site *site = draft->site;
    const Cluster *cluster = &site->cluster;
    append_limit(out, draft, cluster->enforce_part_limits == ENFORCE_ANY, " EnforcePartLimits=ANY");
    append_limit(out, draft, cluster->enforce_part_limits == ENFORCE_ALL, " EnforcePartLimits=ALL");
    append_limit(out, draft, cluster->allow_spec_resources_usage, " AllowSpecResourcesUsage=YES");
    append_bound(out, draft, "MaxTasksPerNode", cluster->max_tasks_per_node, USUAL_TASKS_PER_NODE);
    const char *joint = " Licenses=";
    for (int i = 0; i < site->license_count && draft->with_limits; i++) {
        const License *license = &site->licenses[i];
        if (!draft_keeps(draft, license->name))
            continue;
        g_string_append_printf(out, "%s%s:%" PRId64, joint, license->name, license->count);
        joint = ",";
    }
    if (site->accounts.enforce_limits && draft->with_limits && needs_accounts(draft))
        append_enforcement(out, draft);
}

static void append_settings(GString *out, const Draft *draft)
{
    const Site *site = draft->site;
    const PreemptSettings *preempt = &site->preempt;
    g_autoptr(GString) words = g_string_new(NULL);
    append_list(words, " GresTypes=", site->cluster.gres_types);
    if (preempt->type != PREEMPT_TYPE_NONE && draft_keeps(draft, "preemption"))
        g_string_append_printf(words, " PreemptType=preempt/%s PreemptMode=%s%s",
                               preempt->type == PREEMPT_TYPE_QOS ? "qos" : "partition_prio",
                               preempt_mode_names[preempt->mode], preempt->gang ? ",GANG" : "");
    append_cluster_limits(words, draft);
    append_selection(out, &site->cluster.selection);
    /* So that a real Slurm, too, answers each command at once. */
    g_string_append(out, "SchedulerParameters=bf_interval=1,batch_sched_delay=0");
    append_limit(out, draft, site->cluster.pack_serial_at_end, ",pack_serial_at_end");
    g_string_append_printf(out, "%s\n", g_strdelimit(words->str, " ", '\n'));
}

static bool same_resource(const GresUnit *a, const GresUnit *b)
{
    return a->name == b->name && a->type == b->type;
}

static void append_gres_totals(GString *out, const NodeKind *kind)
{
    const GresUnit *end = kind->units + kind->unit_count;
    for (const GresUnit *unit = kind->units; unit < end; unit++) {
        const GresUnit *first = kind->units;
        int64_t count = 0;
        while (!same_resource(first, unit))
            first++;
        for (const GresUnit *other = unit; first == unit && other < end; other++)
            count += same_resource(other, unit) ? other->count : 0;
        if (count)
            g_string_append_printf(out, "%s%s%s%s%s:%" PRId64, unit == kind->units ? " Gres=" : ",",
                                   unit->name, unit->type ? ":" : "", unit->type ? unit->type : "",
                                   unit->no_consume ? ":no_consume" : "", count);
    }
}

static void append_node(GString *out, const Node *node)
{
    const NodeKind *kind = node->kind;
    g_string_append_printf(out, "NodeName=%s Sockets=%d CoresPerSocket=%d ThreadsPerCore=%d",
                           node->name, kind->sockets, kind->cores_per_socket,
                           kind->threads_per_core);
    append_number(out, "CPUs", kind->cpus, (int64_t)kind->cores * kind->threads_per_core);
    append_number(out, "RealMemory", kind->mem_mb, 1);
    append_number(out, "MemSpecLimit", kind->spec_mem_mb, 0);
    append_number(out, "TmpDisk", kind->tmp_mb, 0);
    append_number(out, "RestrictedCoresPerGPU", kind->restricted_cores_per_gpu, 0);
    append_number(out, "Weight", node->weight, 1);
    const char *joint = " CpuSpecList=";
    CORESET_EACH (core, &kind->spec_cores)
        for (int thread = 0; thread < kind->threads_per_core; thread++, joint = ",")
            g_string_append_printf(out, "%s%d", joint, core * kind->threads_per_core + thread);
    append_list(out, " Features=", node->features);
    append_gres_totals(out, kind);
    g_string_append_c(out, '\n');
}

static int minutes(int seconds)
{
    return seconds == UNLIMITED ? UNLIMITED : (int)divide_up(seconds, MINUTE_S);
}

static void append_partition_limits(GString *out, const Draft *draft, const Partition *partition)
{
    append_bound(out, draft, "MinNodes", MAX(partition->min_nodes, 1), 1);
    append_bound(out, draft, "MaxNodes", partition->max_nodes, UNLIMITED);
    append_bound(out, draft, "MaxTime", minutes(partition->max_time_s), UNLIMITED);
    append_limit(out, draft, partition->exclusive_topo, " ExclusiveTopo=YES");
    if (partition->qos && draft->with_limits && needs_accounts(draft))
        g_string_append_printf(out, " QOS=%s", partition->qos);
}

static void append_partition(GString *out, const Draft *draft, const Partition *partition)
{
    const Cluster *cluster = &draft->site->cluster;
    static const char *const sharing[] = {"NO", "EXCLUSIVE", "YES", "FORCE"};
    g_autoptr(NodeSet) nodes = nodeset_dup(partition->nodes);
    nodeset_and(nodes, draft->nodes);
    g_autofree char *names = cluster_format_nodes(cluster, nodes);
    g_string_append_printf(out, "PartitionName=%s Nodes=%s", partition->name, names);
    append_defaults(out, &partition->defaults);
    append_number(out, "MaxCPUsPerNode", partition->max_cpus_per_node, UNLIMITED);
    append_number(out, "MaxCPUsPerSocket", partition->max_cpus_per_socket, UNLIMITED);
    append_number(out, "PriorityTier", partition->priority_tier, 1);
    append_partition_limits(out, draft, partition);
    if (partition->selection.unit != cluster->selection.unit ||
        partition->selection.tracks_memory != cluster->selection.tracks_memory)
        append_unit(g_string_append_c(out, ' '), &partition->selection);
    append_flag(out, partition->selection.least_loaded, " LLN=YES");
    append_flag(out, partition->exclusive_user, " ExclusiveUser=YES");
    if (partition->over_subscribe != SHARE_NO)
        g_string_append_printf(out, " OverSubscribe=%s", sharing[partition->over_subscribe]);
    if (partition->over_subscribe >= SHARE_YES)
        g_string_append_printf(out, ":%d", partition->max_share);
    if (partition->preempt_mode != PREEMPT_INHERIT && draft_keeps(draft, "preemption"))
        g_string_append_printf(out, " PreemptMode=%s", preempt_mode_names[partition->preempt_mode]);
    g_string_append_c(out, '\n');
}

static void append_cores(GString *out, const NodeKind *kind, uint64_t sockets)
{
    const char *joint = " Cores=";
    for (int socket = 0; socket < kind->sockets; socket++) {
        if (!(sockets >> socket & 1))
            continue;
        g_string_append_printf(out, "%s%d-%d", joint, socket * kind->cores_per_socket,
                               (socket + 1) * kind->cores_per_socket - 1);
        joint = ",";
    }
}

static int device_count(const NodeKind *kind, const char *name)
{
    int count = 0;
    for (int i = 0; i < kind->unit_count; i++)
        count += kind->units[i].name == name;
    return count;
}

/* One line for the units from `first` to `last`. */
static void append_gres_line(GString *out, const Node *node, const GresUnit *first,
                             const GresUnit *last)
{
    const NodeKind *kind = node->kind;
    const GresUnit *device = first->backing < 0 ? first : &kind->units[first->backing];
    const char *file = is_gpu(device->name) ? "nvidia" : device->name;
    g_string_append_printf(out, "NodeName=%s Name=%s%s%s", node->name, first->name,
                           first->type ? " Type=" : "", first->type ? first->type : "");
    if (first->index < 0 || first->backing >= 0)
        append_number(out, "Count", first->count, 0);
    if (first->index < 0)
        g_string_append(out, " Flags=CountOnly");
    else if (first == last)
        g_string_append_printf(out, " File=/dev/%s%d", file, device->index);
    else
        g_string_append_printf(out, " File=/dev/%s[%d-%d]", file, first->index, last->index);
    if (first->explicit_only || first->one_sharing)
        g_string_append_printf(out, "%s%s", first->index < 0 ? "," : " Flags=",
                               first->explicit_only ? "explicit" : "one_sharing");
    if (first->backing < 0)
        append_cores(out, kind, first->sockets);
    for (int i = 0; first->links && i < device_count(kind, first->name); i++)
        g_string_append_printf(out, "%s%d", i ? "," : " Links=", first->links[i]);
    g_string_append_c(out, '\n');
}

static void append_gres_lines(GString *out, const Node *node)
{
    const GresUnit *end = node->kind->units + node->kind->unit_count;
    for (const GresUnit *first = node->kind->units, *last; first < end; first = last + 1) {
        last = first;
        while (last + 1 < end && last[1].row == first->row && same_resource(last + 1, first) &&
               first->backing < 0 && first->index >= 0 && !first->links)
            last++;
        append_gres_line(out, node, first, last);
    }
}

/* Leaf switches under one top switch, or blocks. Without limits, a block counts as a leaf. */
static void append_topology(GString *out, const Draft *draft)
{
    const Cluster *cluster = &draft->site->cluster;
    const Topology *topology = &cluster->topology;
    bool blocks = topology->kind == TOPOLOGY_BLOCK && draft->with_limits;
    g_autoptr(GString) leaves = g_string_new(NULL);
    g_string_append_printf(out, "TopologyPlugin=topology/%s\n-- topology.conf --\n",
                           blocks ? "block" : "tree");
    for (int i = 0; i < topology->switch_count; i++) {
        g_autoptr(NodeSet) nodes = nodeset_dup(topology->switches[i].nodes);
        nodeset_and(nodes, draft->nodes);
        if (topology->switches[i].level > 0 || nodeset_is_empty(nodes))
            continue;
        g_autofree char *names = cluster_format_nodes(cluster, nodes);
        g_string_append_printf(out, "%s%d Nodes=%s\n",
                               blocks ? "BlockName=block" : "SwitchName=leaf", i, names);
        g_string_append_printf(leaves, "%sleaf%d", leaves->len ? "," : "", i);
    }
    if (!blocks)
        g_string_append_printf(out, "SwitchName=top Switches=%s\n", leaves->str);
    for (int i = 0, count = blocks ? topology->block_size_count : 0; i < count; i++)
        g_string_append_printf(out, "%s%d%c", i ? "" : "BlockSizes=", topology->block_sizes[i],
                               i + 1 < count ? ',' : '\n');
}

void append_cluster(GString *out, const Draft *draft)
{
    const Cluster *cluster = &draft->site->cluster;
    g_autoptr(GString) gres = g_string_new(NULL);
    g_string_append(out, "-- slurm.conf --\n");
    append_settings(out, draft);
    NODESET_EACH (node, draft->nodes) {
        append_node(out, &cluster->nodes[node]);
        append_gres_lines(gres, &cluster->nodes[node]);
    }
    for (int i = 0; i < cluster->partition_count; i++)
        if (draft_names(draft, "partition", cluster->partitions[i].name))
            append_partition(out, draft, &cluster->partitions[i]);
    if (cluster->topology.kind != TOPOLOGY_FLAT && draft_keeps(draft, "topology"))
        append_topology(out, draft);
    if (gres->len)
        g_string_append_printf(out, "-- gres.conf --\n%s", gres->str);
}
