#include "reports/figures/summary.h"

#include "reports/figures/capacity.h"
#include "reports/figures/tally.h"

typedef struct {
    Tally tally;
    char *name;
    int order; /* ranks before the name; once finished, the index of its group */
} Member;

typedef struct {
    GHashTable *by_name; /* owns the members */
    const char *last_name;
    Member *last;
    GArray *groups; /* of Group, once finished */
} Members;

struct Summary {
    Members members[BY_COUNT];
    Grouping finest;
    Period window, seen;
    Time last_submit;
    GArray *capacity;
    Notes *refusals;
    const Cluster *cluster;
    GHashTable *suspensions; /* JobRun -> since when */
    /* A job's placement is gone when it finishes, which as a rule is right after it has stopped. */
    const Job *stopped_job;
    Resources stopped_held;
    const char *stopped_gpu_type;
};

static void member_free(void *data)
{
    Member *member = data;
    tally_clear(&member->tally);
    g_free(member->name);
    g_free(member);
}

Summary *summary_new_for_records(GArray *capacity, Time from, Time to, Grouping finest)
{
    Summary *summary = g_new(Summary, 1);
    *summary = (Summary){
        .finest = MAX(finest, BY_PARTITION),
        .window = {from, to ? to : TIME_NEVER},
        .seen = {TIME_NEVER, 0},
        .capacity = capacity ? g_array_ref(capacity) : g_array_new(0, 0, sizeof(CapacityStep)),
        .refusals = notes_new(),
        .suspensions = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    for (Members *members = summary->members; members < summary->members + BY_COUNT; members++) {
        members->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, member_free);
        members->groups = g_array_new(FALSE, FALSE, sizeof(Group));
    }
    return summary;
}

Summary *summary_new(const Site *site, Time from, Time to, Grouping finest)
{
    g_autoptr(GArray) capacity = capacity_steps(site);
    Summary *summary = summary_new_for_records(capacity, from, to, finest);
    summary->cluster = &site->cluster;
    return summary;
}

void summary_free(Summary *summary)
{
    for (int i = 0; i < BY_COUNT; i++) {
        g_hash_table_unref(summary->members[i].by_name);
        g_array_unref(summary->members[i].groups);
    }
    g_hash_table_unref(summary->suspensions);
    g_array_unref(summary->capacity);
    notes_free(summary->refusals);
    g_free(summary);
}

static Member *look_up(Members *members, const char *name, int order)
{
    Member *member = g_hash_table_lookup(members->by_name, name);
    if (!member) {
        member = g_new(Member, 1);
        *member = (Member){.name = g_strdup(name), .order = order};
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
static inline Tally *tally_of(Summary *summary, Grouping grouping, const JobRecord *job)
{
    Members *members = &summary->members[grouping];
    if (grouping == BY_PARTITION)
        return tally_named(members, job->partition, 0);
    if (grouping == BY_SIZE) {
        int size = size_class(&job->held);
        return tally_named(members, size_class_name(size), size);
    }
    if (grouping == BY_GPU_TYPE)
        return job->held.gpus > 0 ? tally_named(members, job->gpu_type ? job->gpu_type : "any", 0)
                                  : NULL;
    return tally_named(members, grouping == BY_ACCOUNT ? job->account : job->user, 0);
}

void summary_add_job(Summary *summary, const JobRecord *job)
{
    summary->seen.from = MIN(summary->seen.from, job->submit);
    summary->seen.to = MAX(summary->seen.to, job->start == TIME_NEVER ? job->submit : job->end);
    summary->last_submit = MAX(summary->last_submit, job->submit);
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

static void add_use(Summary *summary, const JobRecord *job, Time start, Time end, double sign)
{
    double seconds = overlap_s(start, end, summary->window.from, summary->window.to);
    for (Grouping grouping = BY_PARTITION; grouping <= summary->finest && seconds > 0; grouping++) {
        Tally *tally = tally_of(summary, grouping, job);
        if (tally)
            resources_add(&tally->use_s, &job->held, sign * seconds);
    }
}

void summary_add_use(Summary *summary, const JobRecord *job, Time start, Time end)
{
    add_use(summary, job, start, end, 1);
}

/* The whole attempt is counted when it stops, so the time spent suspended is taken off. */
static void end_suspension(Summary *summary, Time now, const JobRun *run)
{
    const Time *since = g_hash_table_lookup(summary->suspensions, run);
    if (!since)
        return;
    JobRecord job = job_record(summary->cluster, run, run->placement);
    add_use(summary, &job, *since, now, -1);
    g_hash_table_remove(summary->suspensions, run);
}

static void on_suspended(void *self, Time now, const JobRun *run, bool resumed)
{
    Summary *summary = self;
    if (resumed)
        end_suspension(summary, now, run);
    else
        g_hash_table_insert(summary->suspensions, (JobRun *)run, g_memdup(&now, sizeof now));
}

static void on_stopped(void *self, Time now, const JobRun *run)
{
    Summary *summary = self;
    if (g_hash_table_size(summary->suspensions))
        end_suspension(summary, now, run);
    JobRecord job = job_record(summary->cluster, run, run->placement);
    add_use(summary, &job, run->start, now, 1);
    summary->stopped_job = run->job;
    summary->stopped_held = job.held;
    summary->stopped_gpu_type = job.gpu_type;
}

static void on_finished(void *self, G_GNUC_UNUSED Time now, const JobRun *run)
{
    Summary *summary = self;
    JobRecord job = job_record(summary->cluster, run, NULL);
    if (run->job == summary->stopped_job) {
        job.held = summary->stopped_held;
        job.gpu_type = summary->stopped_gpu_type;
    }
    summary_add_job(summary, &job);
}

Observer summary_observer(Summary *summary)
{
    return (Observer){summary, .suspended = on_suspended, .stopped = on_stopped,
                      .finished = on_finished};
}

Period period_within(Period window, Period seen)
{
    Time from = MAX(window.from, seen.from), to = window.to ? MIN(window.to, seen.to) : seen.to;
    return (Period){MIN(from, to), to};
}

Period summary_period(const Summary *summary)
{
    return period_within(summary->window, summary->seen);
}

Time summary_last_submit(const Summary *summary)
{
    return summary->last_submit;
}

static int compare_members(const void *a, const void *b)
{
    const Member *first = a, *second = b;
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
        Member *member = link->data;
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

void summary_finish(Summary *summary)
{
    look_up(&summary->members[BY_ALL], "all", 0);
    for (int grouping = (int)summary->finest; grouping >= BY_ALL; grouping--)
        finish_grouping(summary, (Grouping)grouping);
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
    const Member *member = g_hash_table_lookup(members->by_name, name);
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
