#include "reports/figures/summary.h"

#include "reports/figures/capacity.h"
#include "reports/figures/tally.h"

typedef struct {
    Tally tally;
    char *name;
    int order; /* ranks before the name; once finished, the index of its group */
} GroupTally;

typedef struct {
    GHashTable *by_name; /* owns the members */
    const char *last_name;
    GroupTally *last;
    GArray *groups; /* of Group, once finished */
} Members;

/* What the observer remembers of a job that was suspended or may be requeued. */
typedef struct {
    Time suspended_since; /* or TIME_NEVER */
    double suspended_s;   /* of this attempt, within the period */
    Attempts all, before_latest;
} Interrupted;

struct Summary {
    Members members[BY_COUNT];
    Grouping finest;
    Period period, seen;
    GArray *capacity, *gpu_types;
    Notes *refusals;
    const Cluster *cluster;
    PartitionOf *partition_of; /* or NULL */
    const void *partition_self;
    GHashTable *interrupted; /* by JobRun */
    /* A job's placement is gone when it finishes, which as a rule is right after it has stopped. */
    const Job *stopped_job;
    Resources stopped_held;
    const char *stopped_gpu_type;
};

static void member_free(void *data)
{
    GroupTally *member = data;
    tally_clear(&member->tally);
    g_free(member->name);
    g_free(member);
}

Summary *summary_new_for_records(GArray *capacity, Period period, Grouping finest)
{
    Summary *summary = g_new(Summary, 1);
    *summary = (Summary){
        .finest = MAX(finest, BY_PARTITION),
        .period = {period.from, period.to ? period.to : TIME_NEVER},
        .seen = {TIME_NEVER, 0},
        .capacity = capacity ? g_array_ref(capacity) : g_array_new(0, 0, sizeof(CapacityStep)),
        .gpu_types = gpu_types_new(),
        .refusals = notes_new(),
        .interrupted = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    for (Members *members = summary->members; members < summary->members + BY_COUNT; members++) {
        members->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, member_free);
        members->groups = g_array_new(FALSE, FALSE, sizeof(Group));
    }
    return summary;
}

Summary *summary_new(const Site *site, Period period, Grouping finest)
{
    g_autoptr(GArray) capacity = capacity_steps(site);
    Summary *summary = summary_new_for_records(capacity, period, finest);
    summary->cluster = &site->cluster;
    if (finest >= BY_GPU_TYPE)
        gpu_types_add_site(summary->gpu_types, site);
    return summary;
}

void summary_free(Summary *summary)
{
    for (int i = 0; i < BY_COUNT; i++) {
        g_hash_table_unref(summary->members[i].by_name);
        g_array_unref(summary->members[i].groups);
    }
    g_hash_table_unref(summary->interrupted);
    g_array_unref(summary->capacity);
    g_array_unref(summary->gpu_types);
    notes_free(summary->refusals);
    g_free(summary);
}

static GroupTally *look_up(Members *members, const char *name, int order)
{
    GroupTally *member = g_hash_table_lookup(members->by_name, name);
    if (!member) {
        member = g_new(GroupTally, 1);
        *member = (GroupTally){.name = g_strdup(name), .order = order};
        g_hash_table_insert(members->by_name, member->name, member);
    }
    members->last_name = name;
    return members->last = member;
}

static inline Tally *tally_named(Members *members, const char *name, int order)
{
    name = name ? name : "(none)";
    return &(name == members->last_name ? members->last : look_up(members, name, order))->tally;
}

/* NULL if the job is in no group. BY_ALL is added up from the partitions at the end. */
static inline Tally *tally_of(Summary *summary, Grouping grouping, const JobOutcome *job)
{
    Members *members = &summary->members[grouping];
    if (grouping == BY_PARTITION)
        return tally_named(members, job->partition, 0);
    if (grouping == BY_SIZE) {
        int size = size_class(&job->held);
        return tally_named(members, size_class_name(size), size);
    }
    if (grouping == BY_GPU_TYPE)
        return job->held.gpus > 0
                   ? tally_named(members, job->gpu_type ? job->gpu_type : UNTYPED_GPUS, 0)
                   : NULL;
    return tally_named(members, grouping == BY_ACCOUNT ? job->account : job->user, 0);
}

void summary_add_job(Summary *summary, const JobOutcome *job)
{
    summary->seen.from = MIN(summary->seen.from, job->submit);
    summary->seen.to = MAX(summary->seen.to, job->start == TIME_NEVER ? job->submit : job->end);
    if (!job->in_window)
        return;
    if (job->loss == LOSS_REJECTED)
        notes_add(summary->refusals, NOTE_SKIPPED, "%s", job->refusal ? job->refusal : "unknown");
    for (Grouping grouping = BY_PARTITION; grouping <= summary->finest; grouping++) {
        Tally *tally = tally_of(summary, grouping, job);
        if (tally)
            tally_add_job(tally, job);
    }
}

static void add_use(Summary *summary, const JobOutcome *job, double seconds, bool is_discarded)
{
    for (Grouping grouping = BY_PARTITION; grouping <= summary->finest && seconds > 0; grouping++) {
        Tally *tally = tally_of(summary, grouping, job);
        if (tally)
            resources_add(&tally->use_s, &job->held, seconds);
        if (tally && is_discarded)
            resources_add(&tally->wasted_s, &job->held, seconds);
    }
}

static double within_period_s(const Summary *summary, Time start, Time end)
{
    return overlap_s(start, end, summary->period.from, summary->period.to);
}

void summary_add_use(Summary *summary, const JobOutcome *job, Time start, Time end,
                     bool is_discarded)
{
    add_use(summary, job, within_period_s(summary, start, end), is_discarded);
}

GArray *summary_gpu_types(Summary *summary)
{
    return summary->gpu_types;
}

/* NULL if the job has no such record, unless one is `needed`. */
static Interrupted *interrupted(Summary *summary, const JobRun *run, bool needed)
{
    Interrupted *job = g_hash_table_size(summary->interrupted)
                           ? g_hash_table_lookup(summary->interrupted, run)
                           : NULL;
    if (!job && needed) {
        job = g_memdup(&(Interrupted){TIME_NEVER}, sizeof *job);
        g_hash_table_insert(summary->interrupted, (JobRun *)run, job);
    }
    return job;
}

static void on_suspended(void *self, Time now, const JobRun *run, bool resumed)
{
    Interrupted *job = interrupted(self, run, true);
    job->suspended_s += within_period_s(self, job->suspended_since, now);
    job->suspended_since = resumed ? TIME_NEVER : now;
}

static void on_stopped(void *self, Time now, const JobRun *run)
{
    Summary *summary = self;
    bool is_discarded = discards_work(run->state);
    double seconds = within_period_s(summary, run->start, now);
    Interrupted *past = interrupted(summary, run, is_discarded || run->state == JOB_REQUEUED);
    if (past) {
        seconds -= past->suspended_s + within_period_s(summary, past->suspended_since, now);
        *past = (Interrupted){TIME_NEVER, 0, past->all, past->all};
        attempts_add(&past->all, now - run->start, is_discarded);
    }
    JobOutcome job = job_record(summary->cluster, run, run->placement);
    add_use(summary, &job, seconds, is_discarded);
    if (summary->gpu_types->len > 1 && job.held.gpus > 0 && run->placement)
        gpu_types_add_use(summary->gpu_types, summary->cluster, run, seconds);
    summary->stopped_job = run->job;
    summary->stopped_held = job.held;
    summary->stopped_gpu_type = job.gpu_type;
}

static void on_finished(void *self, G_GNUC_UNUSED Time now, const JobRun *run)
{
    Summary *summary = self;
    JobOutcome job = job_record(summary->cluster, run, NULL);
    if (run->job == summary->stopped_job) {
        job.held = summary->stopped_held;
        job.gpu_type = summary->stopped_gpu_type;
    }
    const Interrupted *past = interrupted(summary, run, false);
    if (past) {
        job.earlier = run->start == TIME_NEVER ? past->all : past->before_latest;
        g_hash_table_remove(summary->interrupted, run);
    }
    const char *partition =
        summary->partition_of ? summary->partition_of(summary->partition_self, run->job) : NULL;
    job.partition = partition ? partition : job.partition;
    summary_add_job(summary, &job);
}

void summary_group_as(Summary *summary, PartitionOf *partition_of, const void *self)
{
    summary->partition_of = partition_of;
    summary->partition_self = self;
}

void summary_extend(Summary *summary, Time until)
{
    summary->seen.to = MAX(summary->seen.to, until);
}

Observer summary_observer(Summary *summary)
{
    return (Observer){summary, .suspended = on_suspended, .stopped = on_stopped,
                      .finished = on_finished};
}

Period summary_period(const Summary *summary)
{
    return period_within(summary->period, summary->seen);
}

static int compare_members(const void *a, const void *b)
{
    const GroupTally *first = a, *second = b;
    return first->order != second->order ? first->order - second->order
                                         : strcmp(first->name, second->name);
}

static void finish_grouping(Summary *summary, Grouping grouping)
{
    Members *members = &summary->members[grouping];
    Period period = summary_period(summary);
    g_autoptr(GList) sorted =
        g_list_sort(g_hash_table_get_values(members->by_name), compare_members);
    for (const GList *link = sorted; link; link = link->next) {
        GroupTally *member = link->data;
        Resources capacity_s = {0};
        if (grouping <= BY_PARTITION)
            capacity_s = capacity_seconds(summary->capacity, grouping ? member->name : NULL,
                                          period.from, period.to);
        Group group = {member->name};
        tally_figures(&member->tally, &capacity_s, group.figures);
        member->order = (int)members->groups->len;
        g_array_append_val(members->groups, group);
        if (grouping == BY_PARTITION)
            tally_merge(&summary->members[BY_ALL].last->tally, &member->tally);
        tally_clear(&member->tally);
    }
}

static const char *group_name(const GpuType *type)
{
    return type->name ? type->name : UNTYPED_GPUS;
}

/* It stays unknown for a history that does not say where its GPU jobs ran. */
static void add_utilisation_by_gpu_type(Summary *summary)
{
    const double *all = summary_figures(summary);
    GpuType *types = (GpuType *)(void *)summary->gpu_types->data;
    guint count = summary->gpu_types->len;
    double held_s = HOUR_S * (all[FIGURE_GPU_HOURS] + all[FIGURE_WASTED_GPU_HOURS]), placed_s = 0;
    if (count == 1)
        types->held_s = held_s;
    for (guint i = 0; i < count; i++)
        placed_s += types[i].held_s;
    for (guint i = 0; i < count && placed_s >= 0.99 * held_s; i++) {
        Group *group = (Group *)summary_find(summary, BY_GPU_TYPE, group_name(&types[i]));
        group->figures[FIGURE_GPU_UTILISATION] =
            ratio(types[i].held_s, gpu_type_capacity_s(&types[i], summary_period(summary)));
    }
}

void summary_finish(Summary *summary)
{
    for (guint i = 0; i < summary->gpu_types->len; i++)
        look_up(&summary->members[BY_GPU_TYPE],
                group_name(&g_array_index(summary->gpu_types, GpuType, i)), 0);
    look_up(&summary->members[BY_ALL], "all", 0);
    for (int grouping = (int)summary->finest; grouping >= BY_ALL; grouping--)
        finish_grouping(summary, (Grouping)grouping);
    add_utilisation_by_gpu_type(summary);
}

const Group *summary_groups(const Summary *summary, Grouping grouping, int *count)
{
    const GArray *groups = summary->members[grouping].groups;
    *count = (int)groups->len;
    return (const Group *)(void *)groups->data;
}

const Group *summary_find(const Summary *summary, Grouping grouping, const char *name)
{
    const Members *members = &summary->members[grouping];
    const GroupTally *member = g_hash_table_lookup(members->by_name, name);
    return member ? &g_array_index(members->groups, Group, member->order) : NULL;
}

const double *summary_figures(const Summary *summary)
{
    return summary_find(summary, BY_ALL, "all")->figures;
}

const Notes *summary_refusals(const Summary *summary)
{
    return summary->refusals;
}
