#include "sim/policy/shortcuts/deferred.h"

#include "sim/policy/shortcuts/groups.h"

enum { NONE = -1 };

typedef struct {
    const QueueRow *row;
    int group;
    int tasks, most_tasks; /* that have counted against its quota, and that may */
    int quota_left;        /* as far as was known when it was added */
    int previous_array;    /* of those that share its quota; or NONE */
    int more_tasks_before; /* the most that those may count beyond their first tasks */
    int tested_at;         /* how many jobs there were then; or 0 */
    bool may_not_count;    /* towards bf_max_job_test */
} DeferredJob;

struct Deferred {
    Backfill *backfill; /* whose `tests` count each deferred job as one */
    int maybe_fewer_tests, maybe_more_tests;
    int in_order_from_tests; /* from this many on, jobs are tested as they are added */
    DeferredJob *jobs;
    int count, capacity;
    IdTable over_quota;  /* by association */
    IdTable last_arrays; /* by the owner of a quota */
    NodeGroups groups;
    int next[MAX_GROUPS]; /* by a group's leader: all its jobs before this one are tested */
    int next_of_all, next_that_may_not_count;
};

/* The order in which different groups are tested matters if reservations are rationed, and once
 * they could reach bf_node_space_size, of which running jobs have `taken` some. */
static int tests_until_order_matters(const BackfillSettings *settings, int taken)
{
    if (settings->job_part_count_reserve || settings->one_resv_per_job)
        return 0;
    bool never_full =
        2 + settings->window_s / MAX(1, settings->resolution_s) < settings->node_space_size;
    return never_full ? UNLIMITED : (settings->node_space_size - taken) / 2;
}

Deferred *deferred_new(Backfill *backfill)
{
    Deferred *deferred = g_new(Deferred, 1);
    *deferred = (Deferred){backfill, .last_arrays = {NONE}};
    return deferred;
}

void deferred_free(Deferred *deferred)
{
    id_table_clear(&deferred->over_quota);
    id_table_clear(&deferred->last_arrays);
    g_free(deferred->jobs);
    g_free(deferred);
}

void deferred_reset(Deferred *deferred)
{
    id_table_reset(&deferred->over_quota);
    id_table_reset(&deferred->last_arrays);
    deferred->count = deferred->groups.count = deferred->next_of_all = 0;
    deferred->next_that_may_not_count = deferred->maybe_fewer_tests = deferred->maybe_more_tests =
        0;
}

void deferred_reserve_running_jobs(Deferred *deferred)
{
    const BackfillSettings *settings = &deferred->backfill->site->backfill;
    int taken = backfill_reserve_running_jobs(deferred->backfill) + settings->running_job_reserve;
    deferred->in_order_from_tests = tests_until_order_matters(settings, taken);
}

static bool finds_quota_used_up(Deferred *deferred, const JobAssoc *assoc)
{
    for (int i = 0; i < deferred->backfill->quota_count; i++)
        if (quota_left(&deferred->backfill->quotas[i], assoc) <= 0)
            return (*id_table_at(&deferred->over_quota, assoc->id) = true);
    return false;
}

bool deferred_is_over_quota(Deferred *deferred, const QueueRow *row)
{
    return id_table_read(&deferred->over_quota, row->assoc) ||
           (deferred->backfill->quota_count && finds_quota_used_up(deferred, row->entry->assoc));
}

/* Returns how many were left of the tightest, or UNLIMITED. */
static int take_quotas(Backfill *backfill, const JobAssoc *assoc)
{
    int least = UNLIMITED;
    for (int i = 0; i < backfill->quota_count; i++) {
        int left = quota_take(&backfill->quotas[i], assoc);
        least = MIN(least, left);
    }
    return least;
}

/* A new group takes in those that it overlaps, so it looks through the jobs from the first. */
static int group_of(Deferred *deferred, const NodeSet *usable)
{
    int known = deferred->groups.count, group = groups_find(&deferred->groups, usable);
    if (deferred->groups.count > known)
        deferred->next[group] = deferred->next_of_all;
    return group;
}

static void append(Deferred *deferred, const QueueRow *row, int most_tasks, bool may_not_count)
{
    if (deferred->count == deferred->capacity) {
        deferred->capacity = MAX(64, 2 * deferred->capacity);
        deferred->jobs = g_renew(DeferredJob, deferred->jobs, deferred->capacity);
    }
    Backfill *backfill = deferred->backfill;
    int left = take_quotas(backfill, row->entry->assoc),
        owner = quota_owner(backfill->quotas, row->entry->assoc),
        previous = id_table_read(&deferred->last_arrays, owner);
    DeferredJob *job = &deferred->jobs[deferred->count];
    *job = (DeferredJob){row,
                         group_of(deferred, row->entry->shape->needs->usable),
                         .most_tasks = MIN(most_tasks, left),
                         .quota_left = left,
                         .previous_array = previous,
                         .may_not_count = may_not_count};
    if (previous != NONE)
        job->more_tasks_before =
            deferred->jobs[previous].more_tasks_before + deferred->jobs[previous].most_tasks - 1;
    if (most_tasks > 1 && backfill->quota_count == 1)
        *id_table_at(&deferred->last_arrays, owner) = deferred->count;
    deferred->count++;
    deferred->maybe_more_tests += job->most_tasks - 1;
    deferred->maybe_fewer_tests += may_not_count;
    backfill->tests++;
}

static Treatment treatment_of(const Backfill *backfill, const QueueRow *row)
{
    return row->never_blocked_early ? TEST_JOB : backfill_treatment(backfill, row->entry);
}

/* The bounds follow an array's use of one quota only. With several, it is tested at once. */
bool deferred_add(Deferred *deferred, const QueueRow *row)
{
    Backfill *backfill = deferred->backfill;
    const JobRecord *record = row->entry->record;
    Treatment treatment = record ? treatment_of(backfill, row) : SKIP_JOB;
    if (treatment == SKIP_JOB)
        return false;
    int most_tasks = row->is_single || !record->next_task
                         ? 1
                         : MIN(record->array->live - record->array->running,
                               MAX(1, backfill->site->backfill.max_job_array_resv));
    append(deferred, row, most_tasks,
           treatment != TEST_JOB ||
               !backfill->plan->ops.is_always_tested(backfill->plan, row->entry));
    if ((!row->is_single && record->next_component) ||
        deferred_most_tests(deferred) >= deferred->in_order_from_tests ||
        (most_tasks > 1 && backfill->quota_count > 1))
        deferred_test_all(deferred);
    return true;
}

static void test_up_to(Deferred *deferred, const DeferredJob *job);

/* Tests the arrays before the job, from the first on, until the answer is certain. */
static bool has_quota_left(Deferred *deferred, int at)
{
    const DeferredJob *jobs = deferred->jobs;
    if (jobs[at].quota_left - jobs[at].tasks > jobs[at].more_tasks_before)
        return true;
    for (;;) {
        int most = jobs[at].quota_left - jobs[at].tasks, unsure = 0;
        const DeferredJob *first_untested = NULL;
        for (int i = jobs[at].previous_array; i != NONE; i = jobs[i].previous_array) {
            if (!jobs[i].tested_at) {
                unsure += jobs[i].most_tasks - 1;
                first_untested = &jobs[i];
            } else if (jobs[i].tested_at > at) {
                most -= MAX(0, jobs[i].tasks - 1);
            }
        }
        if (most <= 0 || most > unsure)
            return most > 0;
        test_up_to(deferred, first_untested);
    }
}

/* A first task was counted when its job was added. A further one adds no test where later jobs have
 * filled the quota: it shuts out one of those instead. */
static bool count_task(Deferred *deferred, int at)
{
    DeferredJob *job = &deferred->jobs[at];
    if (!has_quota_left(deferred, at))
        return false;
    if (job->tasks++)
        deferred->backfill->tests += take_quotas(deferred->backfill, job->row->entry->assoc) > 0;
    return true;
}

/* Whatever its slot, a job that a limit still blocks could neither start nor reserve it. */
static TestOutcome test_task(Backfill *backfill, const QueueRow *row, Treatment treatment)
{
    backfill->tests--;
    if (treatment != TEST_JOB)
        return TEST_CHANGED_NOTHING;
    if (!limit_still_blocks(row->blocking_limit) || backfill->site->scheduler.assoc_limit_stop ||
        row->entry->record->next_component)
        return backfill_test(backfill, row->entry);
    backfill->tests += backfill->plan->ops.is_ever_tested(backfill->plan, row->entry);
    return TEST_CHANGED_NOTHING;
}

static void test(Deferred *deferred, int at)
{
    Backfill *backfill = deferred->backfill;
    DeferredJob *job = &deferred->jobs[at];
    deferred->maybe_more_tests -= job->most_tasks - 1;
    deferred->maybe_fewer_tests -= job->may_not_count;
    job->tested_at = deferred->count;
    const QueueRow *row = job->row;
    const JobRecord *untested = row->entry->record;
    for (int reserved = 0; row->entry->record && !backfill->over;) {
        Treatment treatment = treatment_of(backfill, row);
        if (treatment == SKIP_JOB || !count_task(deferred, at))
            return;
        untested = untested && !row->is_single ? untested->next_task : NULL;
        TestOutcome outcome = test_task(backfill, row, treatment);
        bool goes_on = outcome == TEST_STARTED
                           ? !deferred_cycle_is_over(deferred)
                           : outcome == TEST_RESERVED &&
                                 backfill_reserves_task(backfill, untested, ++reserved);
        if (!goes_on)
            return;
    }
}

static bool test_next_in(Deferred *deferred, int group)
{
    const uint8_t *leaders = deferred->groups.leaders;
    int leader = leaders[group], at = deferred->next[leader];
    while (at < deferred->count &&
           (leaders[deferred->jobs[at].group] != leader || deferred->jobs[at].tested_at))
        at++;
    deferred->next[leader] = at;
    if (at < deferred->count)
        test(deferred, at);
    return at < deferred->count;
}

static void test_up_to(Deferred *deferred, const DeferredJob *job)
{
    while (!job->tested_at)
        test_next_in(deferred, job->group);
}

bool deferred_test_next(Deferred *deferred, const NodeSet *usable)
{
    return test_next_in(deferred, group_of(deferred, usable));
}

void deferred_test_all(Deferred *deferred)
{
    for (; deferred->next_of_all < deferred->count; deferred->next_of_all++)
        if (!deferred->jobs[deferred->next_of_all].tested_at)
            test(deferred, deferred->next_of_all);
}

bool deferred_cycle_is_over(Deferred *deferred)
{
    Backfill *backfill = deferred->backfill;
    while (backfill->tests >= backfill->max_tests &&
           backfill->tests - deferred->maybe_fewer_tests < backfill->max_tests) {
        const DeferredJob *job = &deferred->jobs[deferred->next_that_may_not_count++];
        if (job->may_not_count)
            test_up_to(deferred, job);
    }
    return backfill->over |= backfill->tests >= backfill->max_tests;
}

int deferred_most_tests(const Deferred *deferred)
{
    return deferred->backfill->tests + deferred->maybe_more_tests;
}
