/* The policy `conservative`: every job gets a reservation when it arrives, and all reservations are
 * made again, in queue order, when a job ends. */
#include "sim/policy/textbook/textbook.h"

typedef struct {
    QueueEntry *entry;
    int reservation; /* in the plan; or -1 */
    bool is_new;
    Time start;
    uint64_t order; /* in which jobs got their present starts */
} PlannedJob;

typedef struct {
    Controller *ctld;
    StartPlan *plan;
    int *group_of; /* by partition */
    GArray *jobs;  /* of PlannedJob: by group of partitions, then in order of arrival */
    GPtrArray *due;
    uint64_t starts_given;
} Conservative;

static PlannedJob *job_at(const Conservative *self, guint at)
{
    return &g_array_index(self->jobs, PlannedJob, at);
}

static void *open_conservative(Controller *ctld)
{
    Conservative *self = g_new(Conservative, 1);
    *self = (Conservative){ctld, textbook_plan_new(ctld),
                           g_new(int, controller_site(ctld)->cluster.partition_count),
                           g_array_new(FALSE, FALSE, sizeof(PlannedJob)), g_ptr_array_new()};
    textbook_group_partitions(&controller_site(ctld)->cluster, self->group_of);
    return self;
}

static void close_conservative(void *data)
{
    Conservative *self = data;
    plan_close(self->plan);
    g_free(self->group_of);
    g_array_unref(self->jobs);
    g_ptr_array_unref(self->due);
    g_free(self);
}

static void enqueue(void *data, QueueEntry *entry)
{
    Conservative *self = data;
    guint at = self->jobs->len;
    while (at && self->group_of[job_at(self, at - 1)->entry->assoc->partition->index] >
                     self->group_of[entry->assoc->partition->index])
        at--;
    g_array_insert_val(self->jobs, at, ((PlannedJob){entry, -1, true}));
}

static void cancel_reservation(Conservative *self, PlannedJob *job)
{
    if (job->reservation >= 0)
        plan_cancel(self->plan, job->reservation);
    job->reservation = -1;
    job->start = TIME_NEVER;
}

static void drop_departed(Conservative *self)
{
    guint kept = 0, at = 0;
    for (; controller_status(self->ctld)->abandoned_entries; at++) {
        PlannedJob *job = job_at(self, at);
        if (job->entry->record) {
            *job_at(self, kept++) = *job;
        } else {
            cancel_reservation(self, job);
            controller_release_entry(self->ctld, job->entry);
        }
    }
    if (at > kept)
        g_array_remove_range(self->jobs, kept, at - kept);
}

static void reserve(Conservative *self, PlannedJob *job)
{
    Time before = job->reservation >= 0 ? job->start : TIME_NEVER;
    cancel_reservation(self, job);
    const Reason *blocking = controller_blocking_reason(self->ctld, job->entry);
    Slot slot = blocking ? (Slot){TIME_NEVER}
                         : self->plan->ops.find(self->plan, job->entry, controller_now(self->ctld));
    controller_set_reason(self->ctld, job->entry->record, blocking ? blocking : &reason_resources);
    job->is_new = false;
    if (slot.start == TIME_NEVER)
        return;
    job->start = slot.start;
    job->reservation = plan_reserve(self->plan, job->entry, &slot);
    if (slot.start != before)
        job->order = ++self->starts_given;
}

static int by_order(const void *a, const void *b)
{
    uint64_t first = (*(PlannedJob *const *)a)->order, second = (*(PlannedJob *const *)b)->order;
    return (first > second) - (first < second);
}

/* On a cluster a job can miss its start, as when another overruns. It then gets a new one when the
 * next job ends. Returns the next start. */
static Time start_due(Conservative *self)
{
    Time next = TIME_NEVER;
    self->due->len = 0;
    for (guint at = 0; at < self->jobs->len; at++) {
        if (job_at(self, at)->start <= controller_now(self->ctld))
            g_ptr_array_add(self->due, job_at(self, at));
        else
            next = MIN(next, job_at(self, at)->start);
    }
    g_ptr_array_sort(self->due, by_order);
    for (guint i = 0; i < self->due->len; i++) {
        PlannedJob *job = self->due->pdata[i];
        cancel_reservation(self, job);
        if (job->entry->record)
            self->plan->ops.start(self->plan, job->entry, STARTED_BY_MAIN);
    }
    drop_departed(self);
    return next;
}

/* A pool frees processors at a job's time limit by itself. On a cluster, the jobs that end in this
 * second must leave first. */
static void react(void *data, Trigger trigger)
{
    Conservative *self = data;
    bool all = trigger == TRIGGER_TIMER ? textbook_awaits_budgets(self->ctld)
                                        : trigger != TRIGGER_SUBMISSION;
    drop_departed(self);
    for (guint at = 0; at < self->jobs->len; at++)
        if (all || job_at(self, at)->is_new)
            reserve(self, job_at(self, at));
    bool is_pool = !controller_ledger(self->ctld);
    bool starts_now = is_pool || trigger == TRIGGER_TIMER || trigger == TRIGGER_SETTLE;
    controller_set_timer(self->ctld, starts_now ? start_due(self) : controller_now(self->ctld),
                         is_pool);
    textbook_watch_budgets(self->ctld);
}

const Policy policy_conservative = {"conservative", open_conservative, close_conservative, enqueue,
                                    react};
