#include "workloads/accounting/rebuild.h"

#include "model/alloc/demand/features.h"
#include "workloads/capacity.h"
#include "workloads/sbatch/values.h"

static Sharing recorded_sharing(const Evidence *evidence)
{
    const char *exclusive = evidence->row->fields[FIELD_EXCLUSIVE];
    const char *shared = evidence->row->fields[FIELD_OVERSUBSCRIBE];
    if (shared && g_str_equal(shared, "YES"))
        return SHARING_OVERSUBSCRIBE;
    if (is_unset(exclusive))
        return evidence->typed.request->sharing;
    return g_str_equal(exclusive, "NODE") ? SHARING_EXCLUSIVE
                                          : (Sharing)MAX(word_index(sharing_words, exclusive), 0);
}

/* A node's features may have changed since the job ran on it. */
static const char *lasting_constraint(const Evidence *evidence, const char *constraint)
{
    if (!constraint || (!evidence->node && !ran_on_unnamed_nodes(evidence)))
        return constraint;
    g_autoptr(Features) features = features_parse(evidence->cluster, constraint);
    if (features && (evidence->node ? nodeset_has(features->allowed,
                                                  (int)(evidence->node - evidence->cluster->nodes))
                                    : !nodeset_is_empty(features->allowed)))
        return constraint;
    evidence->left_out[LEFT_OUT_CONSTRAINT] = true;
    return NULL;
}

static const char *lasting_preference(const Evidence *evidence, const char *prefer)
{
    if (!prefer || !evidence->cluster)
        return prefer;
    g_autoptr(Features) features = features_parse(evidence->cluster, prefer);
    return features ? prefer : NULL;
}

/* The typed --nodelist, if the job ran on all its nodes, or within them if it needed fewer. */
static const char *honoured_nodelist(const Evidence *evidence)
{
    const char *typed = evidence->typed.request->nodelist;
    if (!typed || !evidence->node)
        return typed;
    g_autoptr(NodeSet) named = cluster_parse_nodes(evidence->cluster, typed, NULL);
    g_autoptr(NodeSet) ran_on =
        cluster_parse_nodes(evidence->cluster, evidence->row->fields[FIELD_NODELIST], NULL);
    bool honoured = ran_on && (nodeset_contains(ran_on, named) || nodeset_contains(named, ran_on));
    return honoured ? typed : NULL;
}

static const char *honoured_exclude(const Evidence *evidence)
{
    const char *typed = evidence->typed.request->exclude;
    if (!typed || !evidence->node)
        return typed;
    g_autoptr(NodeSet) named = cluster_parse_nodes(evidence->cluster, typed, NULL);
    g_autoptr(NodeSet) ran_on =
        cluster_parse_nodes(evidence->cluster, evidence->row->fields[FIELD_NODELIST], NULL);
    return named && ran_on && nodeset_overlaps(named, ran_on) ? NULL : typed;
}

/* The typed options that no count in the record can contradict, and so are kept. */
static Request preferences_of(const Evidence *evidence)
{
    const Request *typed = evidence->typed.request;
    const char *constraint = evidence->row->fields[FIELD_CONSTRAINTS];
    bool laid_out_by_hand = typed->over_nodes == DIST_ARBITRARY || typed->over_nodes == DIST_PLANE;
    return (Request){
        .threads_per_core = typed->threads_per_core,
        .hint = typed->hint,
        .switches = typed->switches,
        .switch_wait_s = typed->switch_wait_s,
        .over_nodes = laid_out_by_hand ? DIST_UNSET : typed->over_nodes,
        .over_sockets = typed->over_sockets,
        .over_cores = typed->over_cores,
        .packing = typed->packing,
        .binding = typed->binding,
        .contiguous = typed->contiguous,
        .tmp_mb =
            evidence->node && typed->tmp_mb > evidence->node->kind->tmp_mb ? 0 : typed->tmp_mb,
        .constraint =
            lasting_constraint(evidence, is_unset(constraint) ? typed->constraint : constraint),
        .prefer = lasting_preference(evidence, typed->prefer),
        .nodelist = honoured_nodelist(evidence),
        .exclude = honoured_exclude(evidence),
    };
}

/* A job that held fewer CPUs than DefCpuPerGPU gives had -c, which overrides that default. */
static void keep_recorded_cpus(Request *request, const Evidence *evidence)
{
    double held = evidence->resources->got.cpus;
    if (evidence->partition && !evidence->never_started && held > 0 && !request->cpus_per_gpu &&
        held < evidence->partition->defaults.default_cpus_per_gpu * request_least_gpus(request))
        request->cpus_per_task = MAX(request->cpus_per_task, 1);
}

Request request_rebuild(const Evidence *evidence, bool exclusive)
{
    Request request = preferences_of(evidence);
    request.sharing = exclusive ? SHARING_EXCLUSIVE : recorded_sharing(evidence);
    rebuild_tasks(&request, evidence);
    int segment = evidence->resources->segment ? evidence->resources->segment
                                               : evidence->typed.request->segment;
    if (segment && request.min_nodes % segment == 0)
        request.segment = segment;
    rebuild_gres(&request, evidence);
    keep_recorded_cpus(&request, evidence);
    rebuild_memory(&request, evidence);
    return request;
}
