/* sacct shows all of a job's partitions only if it never started. Such jobs are a sample of what
 * their peers asked for, or of what a submit plugin gave them. */
#include "text/words.h"
#include "workloads/accounting/peers.h"

/* A list of partitions that a job shows. */
typedef struct {
    const char *text;
    GPtrArray *partitions;
    int max_time_s; /* the least of theirs */
    int shown, not_shown;
    const char *first_user;
    bool several_users;
} PartitionList;

typedef struct {
    Accounting *accounting;
    GHashTable *lists;     /* text -> PartitionList */
    PartitionList **usual; /* by partition: the list with it that is shown most; or NULL */
} Inference;

static void list_free(PartitionList *list)
{
    g_ptr_array_unref(list->partitions);
    g_free(list);
}

static PartitionList *find_list(Inference *inference, const char *text)
{
    PartitionList *list = g_hash_table_lookup(inference->lists, text);
    if (list)
        return list;
    list = g_new(PartitionList, 1);
    *list = (PartitionList){text, g_ptr_array_new(), UNLIMITED};
    g_auto(GStrv) names = split_list(text);
    for (char **name = names; *name; name++) {
        const Partition *partition =
            cluster_find_partition(inference->accounting->site_cluster, *name);
        if (partition) {
            g_ptr_array_add(list->partitions, (void *)partition);
            list->max_time_s = MIN(list->max_time_s, partition->max_time_s);
        }
    }
    g_hash_table_insert(inference->lists, (void *)text, list);
    return list;
}

static bool has_list(const Job *job)
{
    return job->terms->partition && strchr(job->terms->partition, ',');
}

/* The tasks of an array count once. */
static bool is_sample(const Inference *inference, int row)
{
    const Job *jobs = inference->accounting->reader->trace->jobs;
    return jobs[row].outcome == JOB_PENDING &&
           !inference->accounting->entries[row].partition_typed &&
           (row == 0 || jobs[row - 1].id.number != jobs[row].id.number ||
            jobs[row - 1].outcome != JOB_PENDING);
}

static void count_shown(Inference *inference, const Job *job, const RowFacts *entry)
{
    PartitionList *list = find_list(inference, job->terms->partition);
    list->shown++;
    list->several_users |= list->first_user && list->first_user != job->terms->user;
    list->first_user = job->terms->user;
    for (guint i = 0; i < list->partitions->len; i++) {
        PartitionList **usual = &inference->usual[((Partition *)list->partitions->pdata[i])->index];
        if (!*usual || (*usual)->shown < list->shown)
            *usual = list;
    }
    Peers *own = peers_of_user(entry->peers, job);
    own->partitions.list = list->text;
    own->partitions.votes++;
}

/* Whether the job, which shows one partition, could have run in all of the list. */
static bool suits(const PartitionList *list, const Job *job, const RowFacts *entry)
{
    return list && !entry->partition_typed && job->limit_s <= list->max_time_s &&
           !job->terms->reservation && g_ptr_array_find(list->partitions, entry->partition, NULL);
}

static PartitionList *usual_list(const Inference *inference, const Job *job, const RowFacts *entry)
{
    PartitionList *list = entry->partition ? inference->usual[entry->partition->index] : NULL;
    return suits(list, job, entry) ? list : NULL;
}

static PartitionList *own_list(Inference *inference, const Job *job, const RowFacts *entry)
{
    if (!entry->peers->by_user || !entry->partition)
        return NULL;
    const char *text = peers_of_user(entry->peers, job)->partitions.list;
    PartitionList *list = text ? find_list(inference, text) : NULL;
    return suits(list, job, entry) ? list : NULL;
}

static void count_ran(const Inference *inference, const Job *job, const RowFacts *entry)
{
    const PartitionList *list = usual_list(inference, job, entry);
    if (!list)
        return;
    Peers *peers = entry->peers;
    if (!peers->partitions.ran_in)
        peers->partitions.ran_in = entry->partition;
    peers->partitions.ran_in_several |= peers->partitions.ran_in != entry->partition &&
                                        inference->usual[peers->partitions.ran_in->index] == list;
}

static void count_not_shown(Inference *inference, const Job *job, const RowFacts *entry)
{
    PartitionList *list = usual_list(inference, job, entry);
    if (list && entry->peers->partitions.ran_in_several)
        list->not_shown++;
    if (own_list(inference, job, entry))
        peers_of_user(entry->peers, job)->partitions.votes--;
}

/* The user's own sample decides. Else a list is the site's custom if several users show it, few
 * jobs do not, and the job's peers did run in several of its partitions. */
static const PartitionList *likely_list(Inference *inference, const Job *job, const RowFacts *entry)
{
    enum { LARGE_MAJORITY = 3 };
    const PartitionList *list = own_list(inference, job, entry);
    if (list)
        return peers_of_user(entry->peers, job)->partitions.votes > 0 ? list : NULL;
    list = usual_list(inference, job, entry);
    return list && list->several_users && list->shown >= LARGE_MAJORITY * list->not_shown &&
                   entry->peers->partitions.ran_in_several
               ? list
               : NULL;
}

static void give_list(Trace *trace, Job *job, const RowFacts *entry, const char *list)
{
    Terms terms = *job->terms;
    terms.partition = list;
    job->terms = trace_terms(trace, &terms);
    if (job->history) {
        History history = *job->history;
        history.partition = trace_string(trace, entry->partition->name);
        job->history = trace_keep(trace, &history, sizeof history);
    }
}

void partition_lists_infer(Accounting *accounting)
{
    Trace *trace = accounting->reader->trace;
    Job *jobs = trace->jobs;
    const RowFacts *entries = accounting->entries;
    g_autoptr(GHashTable) lists =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)list_free);
    g_autofree PartitionList **usual =
        g_new0(PartitionList *, accounting->site_cluster->partition_count);
    Inference inference = {accounting, lists, usual};
    for (int row = 0; row < trace->job_count; row++)
        if (is_sample(&inference, row) && has_list(&jobs[row]))
            count_shown(&inference, &jobs[row], &entries[row]);
    if (!g_hash_table_size(lists))
        return;
    for (int row = 0; row < trace->job_count; row++)
        if (jobs[row].outcome != JOB_PENDING)
            count_ran(&inference, &jobs[row], &entries[row]);
    for (int row = 0; row < trace->job_count; row++)
        if (is_sample(&inference, row))
            count_not_shown(&inference, &jobs[row], &entries[row]);

    Note *note = NULL;
    for (int row = 0; row < trace->job_count; row++) {
        const PartitionList *list = jobs[row].outcome == JOB_PENDING
                                        ? NULL
                                        : likely_list(&inference, &jobs[row], &entries[row]);
        if (!list)
            continue;
        give_list(trace, &jobs[row], &entries[row], list->text);
        reader_count(accounting->reader, &note, NOTE_ASSUMED,
                     "a job names several partitions if those like it that never started did");
    }
}
