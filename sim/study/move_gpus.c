#include "sim/study/move_gpus.h"

#include "text/units.h"

#include <math.h>
#include <string.h>

typedef struct {
    JobEdit *edit;
    const char *from, *to; /* interned; a NULL `from` is any type */
    double speed;
    NodeSet *from_nodes;  /* of the past cluster */
    NodeSet *other_nodes; /* there, those with other GPUs */
    NodeSet *to_nodes;
    const Partition *home; /* has the most of `to_nodes` */
} GpuMove;

static void move_clear(GpuMove *move)
{
    g_free(move->from_nodes);
    g_free(move->other_nodes);
    g_free(move->to_nodes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GpuMove, move_clear)

/* The nodes with a GPU that is of this type, or that is not. */
static NodeSet *nodes_with_gpu(const Cluster *cluster, const char *type, bool of_type)
{
    NodeSet *nodes = nodeset_new(cluster->node_count);
    for (int i = 0; i < cluster->node_count; i++) {
        const NodeKind *kind = cluster->nodes[i].kind;
        for (const GresUnit *unit = kind->units; unit < kind->units + kind->unit_count; unit++)
            if (is_gpu(unit->name) && (unit->type == type) == of_type)
                nodeset_add(nodes, i);
    }
    return nodes;
}

static int count_common(const NodeSet *a, const NodeSet *b)
{
    int count = 0;
    NODESET_EACH (node, a)
        count += nodeset_has(b, node);
    return count;
}

static bool read_move(GpuMove *move, const char *text, GError **error)
{
    g_auto(GStrv) fields = g_strsplit(text, ":", 3);
    move->speed = 1;
    if (g_strv_length(fields) < 2 || (fields[2] && !parse_real(fields[2], 0.01, 100, &move->speed)))
        return fail(error, "--move-gpus %s: expected FROM:TO:SPEED, such as v100:a100:1.8", text);
    const Cluster *cluster = move->edit->cluster;
    move->from = strcmp(fields[0], "any") == 0 ? NULL : intern(fields[0]);
    move->to = intern(fields[1]);
    move->from_nodes = nodes_with_gpu(move->edit->past, move->from, true);
    move->other_nodes = nodes_with_gpu(move->edit->past, move->from, false);
    move->to_nodes = nodes_with_gpu(cluster, move->to, true);
    for (int i = 0, most = 0; i < cluster->partition_count; i++) {
        int count = count_common(move->to_nodes, cluster->partitions[i].nodes);
        if (count > most) {
            most = count;
            move->home = &cluster->partitions[i];
        }
    }
    return true;
}

/* The first of the job's partitions that has some of these nodes; or NULL. */
static const Partition *partition_with(const Job *job, const Cluster *cluster, const NodeSet *nodes)
{
    g_auto(GStrv) names = partition_names(job->terms, cluster);
    for (char **name = names; *name; name++) {
        const Partition *partition = cluster_find_partition(cluster, *name);
        if (partition && nodeset_overlaps(partition->nodes, nodes))
            return partition;
    }
    return NULL;
}

/* Whether a job that named no GPU type ran, or could only run, on the type to be moved. */
static bool got_type(const GpuMove *move, const Job *job)
{
    const Cluster *past = move->edit->past;
    const char *nodelist = job->history ? job->history->nodelist : NULL;
    g_autofree NodeSet *ran_on = nodelist ? cluster_parse_nodes(past, nodelist, NULL) : NULL;
    if (ran_on)
        return nodeset_overlaps(ran_on, move->from_nodes);
    return g_strcmp0(job->request->constraint, move->from) == 0 ||
           (partition_with(job, past, move->from_nodes) &&
            !partition_with(job, past, move->other_nodes));
}

/* Its index in the request; or -1. */
static int gpus_to_move(const GpuMove *move, const Job *job)
{
    for (int i = 0; i < job->request->gres_count; i++) {
        const GresRequest *gres = &job->request->gres[i];
        if (is_gpu(gres->name) &&
            (!move->from || (gres->type ? gres->type == move->from : got_type(move, job))))
            return i;
    }
    return -1;
}

static int at_speed(const GpuMove *move, int seconds, int unit_s)
{
    return seconds == UNLIMITED
               ? seconds
               : (int)MIN(ceil(seconds / move->speed / unit_s) * unit_s, UNLIMITED);
}

static void move_job(const GpuMove *move, Job *job, int gres)
{
    Request request = *job->request;
    request.gres[gres].type = move->to;
    request.constraint = request.prefer = request.nodelist = NULL;
    job->request = trace_request(move->edit->additions, &request);

    const Partition *partition = partition_with(job, move->edit->cluster, move->to_nodes);
    if (!partition) {
        Terms terms = *job->terms;
        partition = move->home;
        job->directives &= ~EXEMPT_FROM_REFUSAL;
        terms.partition = trace_string(move->edit->additions, partition->name);
        job->terms = trace_terms(move->edit->additions, &terms);
    }
    job->runtime_s = at_speed(move, job->runtime_s, 1);
    for (EarlierAttempt *at = copy_earlier_attempts(move->edit, job); at;
         at = (EarlierAttempt *)at->next)
        at->runtime_s = at_speed(move, at->runtime_s, 1);
    bool was_raised = job->directives & EXEMPT_FROM_REFUSAL && job->limit_s > partition->max_time_s;
    job->limit_s = at_speed(move, job->limit_s, MINUTE_S);
    if (job->limit_s > partition->max_time_s && !was_raised) {
        job->limit_s = partition->max_time_s;
        job->directives &= ~RUNS_PAST_LIMIT;
    }
}

static bool apply_move(JobEdit *edit, const char *text, bool *moved, GError **error)
{
    g_auto(GpuMove) move = {.edit = edit};
    if (!read_move(&move, text, error))
        return false;
    if (!move.home)
        return fail(error, "--move-gpus %s: no partition has GPUs of the type \"%s\"", text,
                    move.to);
    int count = 0;
    for (guint i = 0; i < edit->jobs->len; i++) {
        Job *job = &g_array_index(edit->jobs, Job, i);
        int gres = moved[i] ? -1 : gpus_to_move(&move, job);
        if (gres >= 0) {
            move_job(&move, job, gres);
            moved[i] = true;
            count++;
        }
    }
    if (count == 0)
        return fail(error, "--move-gpus %s: no job used GPUs of that type", text);
    notes_add(
        edit->notes, NOTE_ASSUMED,
        "Jobs moved to %s GPUs run at %g times their speed, with time limits to match, ask for "
        "no feature or node, and go to the partition %s if their own has no such GPU",
        move.to, move.speed, move.home->name)
        ->count += count - 1;
    return true;
}

bool move_gpus(JobEdit *edit, const char *const *moves, GError **error)
{
    g_autofree bool *moved = g_new0(bool, edit->jobs->len);
    for (; *moves; moves++)
        if (!apply_move(edit, *moves, moved, error))
            return false;
    return true;
}
