#include "reports/analysis/pairing.h"

enum { NO_GROUP = -1 };

typedef struct {
    int64_t sequence;
    int64_t identity; /* a hash of its id and submit time */
    int64_t wait_s;
    int groups[PAIRED_GROUPINGS];
    bool in_window, started, lost, exempted;
    bool is_compared;
} PairedJob;

struct PairedWaits {
    const GArray *jobs;
    struct {
        double wait_s, jobs;
    } sums[];
};

static PairedGroup *group_at(const Pairing *pairing, int index)
{
    return &g_array_index(pairing->groups, PairedGroup, index);
}

static PairedJob *job_at(const GArray *jobs, guint index)
{
    return &g_array_index(jobs, PairedJob, index);
}

static int find_group(Pairing *pairing, int grouping, const char *name, int order)
{
    void *index = NULL;
    name = name ? name : "(none)";
    if (g_hash_table_lookup_extended(pairing->indices[grouping], name, NULL, &index))
        return GPOINTER_TO_INT(index);
    PairedGroup group = {grouping, g_strdup(name), order};
    g_hash_table_insert(pairing->indices[grouping], group.name,
                        GINT_TO_POINTER(pairing->groups->len));
    return (int)g_array_append_val(pairing->groups, group)->len - 1;
}

Pairing *pairing_new(void)
{
    Pairing *pairing = g_new0(Pairing, 1);
    pairing->groups = g_array_new(FALSE, FALSE, sizeof(PairedGroup));
    for (int side = 0; side < 2; side++)
        pairing->jobs[side] = g_array_new(FALSE, FALSE, sizeof(PairedJob));
    for (int grouping = 0; grouping < PAIRED_GROUPINGS; grouping++)
        pairing->indices[grouping] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    find_group(pairing, BY_ALL, "all", 0);
    return pairing;
}

void pairing_free(Pairing *pairing)
{
    for (int grouping = 0; grouping < PAIRED_GROUPINGS; grouping++)
        g_hash_table_unref(pairing->indices[grouping]);
    g_array_unref(pairing->jobs[0]);
    g_array_unref(pairing->jobs[1]);
    g_array_unref(pairing->groups);
    g_free(pairing);
}

/* FNV-1a. Ids alone do not tell, since two traces may both count from 1. */
static int64_t identity_of(const StoredJob *job)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (const char *at = job->id; *at; at++)
        hash = (hash ^ (guchar)*at) * 0x100000001b3U;
    return (int64_t)(hash + (uint64_t)job->record.submit * 0x9e3779b97f4a7c15U);
}

void pairing_add_job(Pairing *pairing, int side, const StoredJob *job)
{
    const JobOutcome *record = &job->record;
    int size = size_class(&record->held);
    const char *gpu_type = record->gpu_type ? record->gpu_type : UNTYPED_GPUS;
    PairedJob paired = {
        job->sequence,
        identity_of(job),
        record->wait_s,
        .groups = {[BY_PARTITION] = find_group(pairing, BY_PARTITION, record->partition, 0),
                   [BY_SIZE] = find_group(pairing, BY_SIZE, size_class_name(size), size),
                   [BY_GPU_TYPE] = record->held.gpus > 0
                                       ? find_group(pairing, BY_GPU_TYPE, gpu_type, 0)
                                       : NO_GROUP,
                   [BY_ACCOUNT] = find_group(pairing, BY_ACCOUNT, record->account, 0),
                   [BY_USER] = find_group(pairing, BY_USER, record->user, 0),
                   [BY_MOVE] = NO_GROUP},
        .in_window = record->in_window,
        .started = record->start != TIME_NEVER,
        .lost = record->loss != LOSS_NONE,
        .exempted = record->exempted};
    g_array_append_val(pairing->jobs[side], paired);
}

static void count_in_groups(Pairing *pairing, const PairedJob *job, int side, bool is_new)
{
    for (const int *group = job->groups; group < job->groups + PAIRED_GROUPINGS; group++) {
        if (*group != NO_GROUP) {
            group_at(pairing, *group)->jobs += is_new;
            group_at(pairing, *group)->lost[side] += job->lost;
        }
    }
}

static void pair(Pairing *pairing, PairedJob *a, PairedJob *b)
{
    int from = a->groups[BY_PARTITION], to = b->groups[BY_PARTITION];
    if (from != to) {
        g_autofree char *move =
            g_strconcat(group_at(pairing, from)->name, " to ", group_at(pairing, to)->name, NULL);
        a->groups[BY_MOVE] = find_group(pairing, BY_MOVE, move, 0);
    }
    memcpy(b->groups, a->groups, sizeof a->groups);
    a->is_compared = b->is_compared = a->started && b->started;
    pairing->compared += a->is_compared;
    pairing->only_exempted[0] += a->exempted && !b->exempted;
    pairing->only_exempted[1] += b->exempted && !a->exempted;
    count_in_groups(pairing, a, 0, true);
    count_in_groups(pairing, b, 1, false);
}

static void keep_apart(Pairing *pairing)
{
    for (int side = 0; side < 2; side++) {
        for (guint i = 0; i < pairing->jobs[side]->len; i++) {
            PairedJob *job = job_at(pairing->jobs[side], i);
            job->is_compared = job->in_window && job->started;
            pairing->only_exempted[side] += job->in_window && job->exempted;
            if (job->in_window)
                count_in_groups(pairing, job, side, true);
        }
    }
}

/* Adds each pair's two jobs to `partners`. Returns how many jobs the smaller run has. */
static guint find_partners(const Pairing *pairing, GPtrArray *partners)
{
    g_autoptr(GHashTable) unpaired = g_hash_table_new(g_int64_hash, g_int64_equal);
    guint counts[2] = {0};
    for (int side = 0; side < 2; side++) {
        for (guint i = 0; i < pairing->jobs[side]->len; i++) {
            PairedJob *job = job_at(pairing->jobs[side], i), *partner = NULL;
            counts[side] += job->in_window;
            if (job->in_window && side == 0) {
                g_hash_table_replace(unpaired, &job->identity, job);
            } else if (job->in_window &&
                       (partner = g_hash_table_lookup(unpaired, &job->identity))) {
                g_hash_table_remove(unpaired, &job->identity);
                g_ptr_array_add(partners, partner);
                g_ptr_array_add(partners, job);
            }
        }
    }
    return MIN(counts[0], counts[1]);
}

void pairing_finish(Pairing *pairing)
{
    g_array_sort(pairing->jobs[0], by_leading_number);
    g_array_sort(pairing->jobs[1], by_leading_number);
    g_autoptr(GPtrArray) partners = g_ptr_array_new();
    guint fewest = find_partners(pairing, partners), pairs = partners->len / 2;
    pairing->is_paired = 2 * pairs >= fewest;
    if (!pairing->is_paired)
        keep_apart(pairing);
    for (guint i = 0; pairing->is_paired && i < partners->len; i += 2)
        pair(pairing, partners->pdata[i], partners->pdata[i + 1]);
}

static PairedWaits *waits_new(const Pairing *pairing, int side)
{
    PairedWaits *waits = g_malloc0(sizeof *waits + pairing->groups->len * sizeof *waits->sums);
    waits->jobs = pairing->jobs[side];
    return waits;
}

static void add_wait(PairedWaits *waits, const PairedJob *job, int64_t wait_s)
{
    for (int i = 0; job->is_compared && i < PAIRED_GROUPINGS; i++) {
        if (job->groups[i] != NO_GROUP) {
            waits->sums[job->groups[i]].wait_s += (double)wait_s;
            waits->sums[job->groups[i]].jobs++;
        }
    }
}

PairedWaits *paired_waits_stored(const Pairing *pairing, int side)
{
    PairedWaits *waits = waits_new(pairing, side);
    for (guint i = 0; i < waits->jobs->len; i++)
        add_wait(waits, job_at(waits->jobs, i), job_at(waits->jobs, i)->wait_s);
    return waits;
}

static void on_finished(void *self, G_GNUC_UNUSED Time now, const JobRun *run)
{
    PairedWaits *waits = self;
    if (run->start != TIME_NEVER && (guint)run->sequence < waits->jobs->len)
        add_wait(waits, job_at(waits->jobs, run->sequence), run->wait_s);
}

PairedWaits *paired_waits_observed(const Pairing *pairing, int side, Observer *observer)
{
    *observer = (Observer){waits_new(pairing, side), .finished = on_finished};
    return observer->self;
}

double paired_mean_wait_s(const PairedWaits *waits, int group)
{
    return ratio(waits->sums[group].wait_s, waits->sums[group].jobs);
}
