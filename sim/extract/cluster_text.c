/* Writes the configuration of a draft's nodes afresh, so that nothing else of the site's leaks. */
#include "sim/extract/draft.h"

#include <inttypes.h>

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

static void append_selection(GString *out, const Selection *selection)
{
    static const char *const units[] = {"CR_Core", "CR_CPU", "CR_Socket"};
    if (selection->unit == UNIT_NODE) {
        g_string_append(out, "SelectType=select/linear\n");
        append_flag(out, selection->tracks_memory, "SelectTypeParameters=CR_Memory\n");
        return;
    }
    g_string_append_printf(out, "SelectType=select/cons_tres\nSelectTypeParameters=%s",
                           units[selection->unit]);
    append_flag(out, selection->tracks_memory, "_Memory");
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

static const char *const preempt_modes[] = {"cluster", "OFF", "CANCEL", "REQUEUE", "SUSPEND"};

static void append_settings(GString *out, const Draft *draft)
{
    const Site *site = draft->site;
    const PreemptSettings *preempt = &site->preempt;
    g_autoptr(GString) words = g_string_new(NULL);

    append_list(words, " GresTypes=", site->cluster.gres_types);
    if (!draft->peaceful && preempt->type != PREEMPT_TYPE_NONE)
        g_string_append_printf(words, " PreemptType=preempt/%s PreemptMode=%s%s",
                               preempt->type == PREEMPT_TYPE_QOS ? "qos" : "partition_prio",
                               preempt_modes[preempt->mode], preempt->gang ? ",GANG" : "");
    append_selection(out, &site->cluster.selection);
    /* So that a real Slurm, too, answers each command at once. */
    g_string_append(out, "SchedulerParameters=bf_interval=1,batch_sched_delay=0\n");
    if (words->len)
        g_string_append_printf(out, "%s\n", g_strdelimit(words->str + 1, " ", '\n'));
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

static void append_partition(GString *out, const Draft *draft, const Partition *partition)
{
    static const char *const sharing[] = {"NO", "EXCLUSIVE", "YES", "FORCE"};
    g_autoptr(NodeSet) nodes = nodeset_dup(partition->nodes);
    nodeset_and(nodes, draft->nodes);
    g_autofree char *names = cluster_format_nodes(&draft->site->cluster, nodes);
    g_string_append_printf(out, "PartitionName=%s Nodes=%s", partition->name, names);
    append_defaults(out, &partition->defaults);
    append_number(out, "MaxCPUsPerNode", partition->max_cpus_per_node, UNLIMITED);
    append_number(out, "MaxCPUsPerSocket", partition->max_cpus_per_socket, UNLIMITED);
    append_number(out, "PriorityTier", partition->priority_tier, 1);
    append_flag(out, partition->selection.least_loaded, " LLN=YES");
    append_flag(out, partition->exclusive_user, " ExclusiveUser=YES");
    if (partition->over_subscribe != SHARE_NO)
        g_string_append_printf(out, " OverSubscribe=%s", sharing[partition->over_subscribe]);
    if (partition->over_subscribe >= SHARE_YES)
        g_string_append_printf(out, ":%d", partition->max_share);
    if (!draft->peaceful && partition->preempt_mode != PREEMPT_INHERIT)
        g_string_append_printf(out, " PreemptMode=%s", preempt_modes[partition->preempt_mode]);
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
    const char *file = g_str_equal(device->name, "gpu") ? "nvidia" : device->name;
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

/* Leaf switches under one top switch; a block counts as such a leaf. */
static void append_topology(GString *out, const Draft *draft)
{
    const Cluster *cluster = &draft->site->cluster;
    g_autoptr(GString) leaves = g_string_new(NULL);
    g_string_append(out, "TopologyPlugin=topology/tree\n-- topology.conf --\n");
    for (int i = 0; i < cluster->topology.switch_count; i++) {
        g_autoptr(NodeSet) nodes = nodeset_dup(cluster->topology.switches[i].nodes);
        nodeset_and(nodes, draft->nodes);
        if (cluster->topology.switches[i].level > 0 || nodeset_is_empty(nodes))
            continue;
        g_autofree char *names = cluster_format_nodes(cluster, nodes);
        g_string_append_printf(out, "SwitchName=leaf%d Nodes=%s\n", i, names);
        g_string_append_printf(leaves, "%sleaf%d", leaves->len ? "," : "", i);
    }
    g_string_append_printf(out, "SwitchName=top Switches=%s\n", leaves->str);
}

/* As much as preemption by QOS needs: every user may use every QOS. */
static void append_accounts(GString *out, const Accounts *accounts, const char *commands)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_string_append(out, "-- accounts.cfg --\n");
    for (const Qos *qos = accounts->qos; qos < accounts->qos + accounts->qos_count; qos++) {
        g_string_append_printf(out, "QOS - '%s':Priority=%d:PreemptMode=%s", qos->name,
                               qos->priority, preempt_modes[qos->preempt_mode]);
        append_list(out, ":Preempt=", qos->preempts);
        g_string_append_c(out, '\n');
        g_string_append_printf(names, "%s%s", names->len ? "," : "", qos->name);
    }
    g_string_append_printf(out, "Cluster - 'extract':QOS='%s'\nParent - 'root'\n", names->str);
    int users = 1;
    for (const char *at = commands; (at = strstr(at, "--uid=u")); at++)
        users = MAX(users, (int)g_ascii_strtoll(at + strlen("--uid=u"), NULL, 10));
    for (int user = 1; user <= users; user++)
        g_string_append_printf(out, "User - 'u%d':DefaultAccount='root'\n", user);
}

static bool is_named(const Partition *partition, const char *commands)
{
    g_autofree char *option = g_strconcat("--partition=", partition->name, NULL);
    for (const char *at = commands; (at = strstr(at, option)); at++)
        if (strchr(" \n'", at[strlen(option)]))
            return true;
    return false;
}

void draft_append_cluster(const Draft *draft, const char *commands, GString *out)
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
        if (is_named(&cluster->partitions[i], commands))
            append_partition(out, draft, &cluster->partitions[i]);
    if (!draft->flat && cluster->topology.kind != TOPOLOGY_FLAT)
        append_topology(out, draft);
    if (gres->len)
        g_string_append_printf(out, "-- gres.conf --\n%s", gres->str);
    if (!draft->peaceful && draft->site->preempt.type == PREEMPT_TYPE_QOS)
        append_accounts(out, &draft->site->accounts, commands);
}
