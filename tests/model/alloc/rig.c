#include "tests/model/alloc/rig.h"

#include "configs/config.h"
#include "workloads/sbatch.h"
#include "workloads/trace.h"

#include <inttypes.h>

static void free_tenant(void *job)
{
    g_free((void *)((AllocatedJob *)job)->placement);
    g_free(job);
}

Rig *rig_new(const char *nodes, const char *gres, const char *topology)
{
    g_autofree char *conf = g_strconcat(
        strstr(nodes, "SelectTypeParameters") ? "" : "SelectTypeParameters=CR_Core_Memory\n",
        "SelectType=select/cons_tres\nDefMemPerCPU=1000\nGresTypes=gpu,shard,scratch\n", nodes,
        strstr(nodes, "PartitionName=main") ? "\n" : "\nPartitionName=main Nodes=ALL\n", NULL);
    ConfigFile files[] = {
        {"slurm.conf", conf}, {"gres.conf", gres ? gres : ""}, {"topology.conf", topology}};
    g_autoptr(GError) error = NULL;
    Rig *rig = g_new0(Rig, 1);
    rig->site = site_read(&(ConfigSource){.files = files, .file_count = topology ? 3 : 2}, &error);
    g_assert_no_error(error);
    rig->cluster = &rig->site->cluster;
    rig->trace = trace_new();
    rig->allocator = allocator_new(rig->site, NULL, true);
    rig->jobs = g_ptr_array_new_with_free_func(free_tenant);
    rig->text = g_string_new(NULL);
    rig->uses = g_new(NodeUse *, rig->cluster->node_count);
    for (int node = 0; node < rig->cluster->node_count; node++)
        rig->uses[node] = node_use_new(rig->cluster, node);
    return rig;
}

void rig_free(Rig *rig)
{
    for (int node = 0; node < rig->cluster->node_count; node++)
        node_use_free(rig->uses[node]);
    g_free(rig->uses);
    g_string_free(rig->text, true);
    g_ptr_array_unref(rig->jobs);
    allocator_free(rig->allocator);
    trace_free(rig->trace);
    site_free(rig->site);
    g_free(rig);
}

const Request *rig_request(Rig *rig, const char *options)
{
    g_auto(GStrv) words = g_strsplit(options, " ", -1);
    Submission submission = {.id = {.task = NOT_A_PART, .component = NOT_A_PART}, .user = "u1"};
    if (!sbatch_submit(rig->trace, &submission, (const char *const *)words, NULL, NULL))
        return NULL;
    return rig->trace->jobs[rig->trace->job_count - 1].request;
}

const Demand *rig_demand(Rig *rig, const char *options)
{
    const Request *request = rig_request(rig, options);
    rig->why = NOT_REFUSED;
    return request ? demand_new(rig->allocator, request, rig->cluster->partitions, &rig->why)
                   : NULL;
}

AllocQuery rig_query(const Rig *rig, const Demand *demand)
{
    const NodeSet *nodes = rig->cluster->partitions[0].nodes;
    return (AllocQuery){demand,    (Occupancy)rig->uses,  nodes, nodes,
                        .user = 1, .max_nodes = UNLIMITED};
}

const char *rig_describe(Rig *rig, const AllocAnswer *answer)
{
    static const char *const verdicts[] = {"", "busy", "unavailable", "never"};
    GString *text = g_string_assign(rig->text, verdicts[answer->verdict]);
    for (int i = 0; answer->verdict == ALLOC_PLACED && i < answer->placement->share_count; i++) {
        const NodeShare *share = &answer->placement->shares[i];
        g_string_append_printf(text, "%s%s ", i ? "; " : "", rig->cluster->nodes[share->node].name);
        placement_append_cpu_ids(text, rig->cluster, share);
        g_string_append_printf(text, " %" PRId64 "%s", share->mem_mb,
                               share->grant_count ? " " : "");
        placement_append_gres(text, rig->cluster, answer->placement, share);
    }
    return text->str;
}

AllocatedJob *rig_book(Rig *rig, const Placement *placement)
{
    AllocatedJob *job = g_new(AllocatedJob, 1);
    *job = (AllocatedJob){placement_dup(placement), rig->cluster->partitions, .user = 1};
    for (int i = 0; i < placement->share_count; i++)
        node_use_add(rig->uses[placement->shares[i].node], job, &placement->shares[i]);
    g_ptr_array_add(rig->jobs, job);
    return job;
}

void rig_release(Rig *rig, guint index)
{
    const AllocatedJob *job = rig->jobs->pdata[index];
    const NodeShare *shares = job->placement->shares;
    for (int i = 0; i < job->placement->share_count; i++)
        node_use_remove(rig->uses[shares[i].node], job, &shares[i]);
    g_ptr_array_remove_index(rig->jobs, index);
}

const char *rig_start(Rig *rig, const char *options)
{
    const Demand *demand = rig_demand(rig, options);
    if (!demand)
        return rig->why ? refusal_text(rig->why) : "refused by sbatch";
    AllocQuery query = rig_query(rig, demand);
    AllocAnswer answer = alloc_select(rig->allocator, &query);
    if (answer.verdict == ALLOC_PLACED)
        rig_book(rig, answer.placement);
    return rig_describe(rig, &answer);
}
