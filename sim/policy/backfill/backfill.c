/* A backfill cycle goes down the queue. It finds each job's earliest start that disturbs no earlier
 * job's reservation, and starts the job if that is now, or else reserves its nodes for then. This
 * is the plain algorithm of docs/scheduling.md, which --no-shortcuts runs; read it from the end. */
#include "sim/policy/backfill/backfill.h"

Backfill *backfill_new(Controller *ctld, StartPlan *(*new_plan)(Controller *ctld, PlanRules rules))
{
    const Site *site = controller_site(ctld);
    const BackfillSettings *settings = &site->backfill;
    int speed = site->scheduler.backfill_jobs_per_cycle;
    PlanRules rules = {settings->resolution_s, settings->window_s, .margin_s = 1};
    Backfill *self = g_new(Backfill, 1);
    *self = (Backfill){ctld,
                       site,
                       new_plan(ctld, rules),
                       .max_tests = MIN(speed ? speed : UNLIMITED, settings->max_job_test),
                       .reservation_quota = {settings->job_part_count_reserve, PER_PARTITION},
                       .reserved_jobs = g_hash_table_new(NULL, NULL)};
    const Quota quotas[BACKFILL_QUOTAS] = {
        {settings->max_job_user, PER_USER},
        {settings->max_job_assoc, PER_ASSOCIATION},
        {settings->max_job_part, PER_PARTITION},
        {settings->max_job_user_part, PER_USER_AND_PARTITION, site->cluster.partition_count}};
    for (int i = 0; i < BACKFILL_QUOTAS; i++)
        if (quotas[i].most)
            self->quotas[self->quota_count++] = quotas[i];
    return self;
}

void backfill_free(Backfill *self)
{
    for (int i = 0; i < self->quota_count; i++)
        id_table_clear(&self->quotas[i].taken);
    id_table_clear(&self->reservation_quota.taken);
    g_hash_table_unref(self->reserved_jobs);
    plan_close(self->plan);
    g_free(self);
}

/* Nothing is left of the last cycle. */
void backfill_begin(Backfill *self)
{
    plan_clear(self->plan);
    for (int i = 0; i < self->quota_count; i++)
        id_table_reset(&self->quotas[i].taken);
    id_table_reset(&self->reservation_quota.taken);
    if (self->site->backfill.one_resv_per_job)
        g_hash_table_remove_all(self->reserved_jobs);
    self->tests = self->started = self->reserved = 0;
    self->over = false;
}

/* Backfill reserves the nodes of a running job that has them whole and cannot be preempted, except
 * under select/linear. See tests/scenarios/queue/running-job-reserve.scenario. */
static bool reserve_if_whole(Backfill *self, const JobRecord *record)
{
    if (!controller_ledger(self->ctld) || record->phase != PHASE_RUNNING ||
        !(record->allocated.placement->whole_nodes ||
          record->shape->request->sharing == SHARING_EXCLUSIVE) ||
        self->site->cluster.selection.unit == UNIT_NODE ||
        preemption_mode(self->site, record->assoc) != PREEMPT_OFF)
        return false;
    plan_reserve_running(self->plan, record);
    return true;
}

int backfill_reserve_running_jobs(Backfill *self)
{
    const Ledger *ledger =
        self->site->backfill.running_job_reserve ? controller_ledger(self->ctld) : NULL;
    int count = 0;
    for (guint i = 0; ledger && i < ledger->jobs->len; i++)
        count += reserve_if_whole(self, g_array_index(ledger->jobs, LedgerJob, i).record);
    return count;
}

static bool may_reserve(Backfill *self, const QueueEntry *entry, const Slot *slot)
{
    const JobAssoc *assoc = entry->assoc;
    if (entry_reserves_nothing(self->ctld, entry) || (assoc->qos && assoc->qos->no_reserve))
        return false;
    if (self->site->backfill.one_resv_per_job &&
        g_hash_table_contains(self->reserved_jobs, entry->record))
        return false;
    if (assoc->rule_count && !self->site->scheduler.assoc_limit_stop &&
        limits_on_estimate(self->ctld, entry, slot->nodes))
        return false;
    return !self->reservation_quota.most || quota_take(&self->reservation_quota, assoc) > 0;
}

/* The cycle ends when the window is cut into bf_node_space_size slices. */
static TestOutcome reserve(Backfill *self, const QueueEntry *entry, const Slot *slot)
{
    if (slot->start == TIME_NEVER || !may_reserve(self, entry, slot))
        return TEST_CHANGED_NOTHING;
    if (plan_has_slices(self->plan, self->site->backfill.node_space_size)) {
        self->over = true;
        return TEST_CHANGED_NOTHING;
    }
    plan_reserve(self->plan, entry, slot);
    if (self->site->backfill.one_resv_per_job)
        g_hash_table_add(self->reserved_jobs, entry->record);
    self->reserved++;
    return TEST_RESERVED;
}

/* A job counts towards bf_max_job_test if enough nodes are ever unreserved, even if it never fits.
 */
static Slot find_slot(Backfill *self, const QueueEntry *entry)
{
    StartPlan *plan = self->plan;
    Slot slot = plan->ops.find(plan, entry, controller_now(self->ctld));
    self->tests += slot.start != TIME_NEVER || plan->ops.is_ever_tested(plan, entry);
    return slot;
}

static void count_start(Backfill *self)
{
    self->over |= ++self->started == self->site->backfill.max_job_start;
}

/* The components of a heterogeneous job start together, or each reserves nodes from the time at
 * which the last could start. */
static void test_components(Backfill *self, QueueEntry *first)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new_with_free_func(g_free);
    Time now = controller_now(self->ctld), together = now;
    for (const JobRecord *part = first->record; part; part = part->next_component) {
        Slot slot = find_slot(self, part->entries);
        if (slot.start == TIME_NEVER)
            return;
        together = MAX(together, slot.start);
        g_ptr_array_add(open, slot.open ? nodeset_dup(slot.open) : NULL);
    }
    if (together == now &&
        controller_try_start_components(self->ctld, first, (NodeSet **)open->pdata)) {
        count_start(self);
        return;
    }
    for (const JobRecord *part = first->record; part; part = part->next_component) {
        Slot slot = self->plan->ops.find(self->plan, part->entries, together);
        reserve(self, part->entries, &slot);
    }
}

/* A job whose start is now, but which must wait for its victims, gets a reservation as well. */
TestOutcome backfill_test(Backfill *self, QueueEntry *entry)
{
    const JobRecord *record = entry->record;
    if (record->next_component) {
        if (entry == record->entries)
            test_components(self, entry);
        return TEST_CHANGED_NOTHING;
    }
    Slot slot = find_slot(self, entry);
    if (slot.start == controller_now(self->ctld)) {
        plan_announce(self->plan);
        StartStatus status = self->plan->ops.start(self->plan, entry, STARTED_BY_BACKFILL).status;
        if (status == START_DONE) {
            reserve_if_whole(self, record); /* whatever bf_running_job_reserve says */
            count_start(self);
            return TEST_STARTED;
        }
        if (status == START_LIMITED && !self->site->scheduler.assoc_limit_stop)
            return TEST_CHANGED_NOTHING;
    }
    return reserve(self, entry, &slot);
}

/* A job that its array's throttle or a limit blocks is skipped, but under assoc_limit_stop the
 * latter is tested. One that lacks licences only counts against the quotas. */
Treatment backfill_treatment(const Backfill *self, const QueueEntry *entry)
{
    const Reason *reason = controller_early_blocking_reason(self->ctld, entry);
    if (!reason || reason == &reason_licenses)
        return reason ? ONLY_COUNT_JOB : TEST_JOB;
    return reason != &reason_array_limit && self->site->scheduler.assoc_limit_stop ? TEST_JOB
                                                                                   : SKIP_JOB;
}

bool backfill_reserves_task(const Backfill *self, const JobRecord *task, int reserved)
{
    return task && reserved < self->site->backfill.max_job_array_resv &&
           (!task->array->throttle || task->array->running + reserved < task->array->throttle);
}

/* Counts the job against all quotas, unless one of them is used up. */
static bool take_quotas(Backfill *self, const JobAssoc *assoc)
{
    for (int i = 0; i < self->quota_count; i++)
        if (quota_left(&self->quotas[i], assoc) <= 0)
            return false;
    for (int i = 0; i < self->quota_count; i++)
        quota_take(&self->quotas[i], assoc);
    return true;
}

/* One job, or an array's tasks for as long as they start or get reservations. */
static void visit(Backfill *self, QueueEntry *entry)
{
    const JobRecord *untested = entry->record;
    for (int reserved = 0; entry->record && !self->over;) {
        Treatment treatment = backfill_treatment(self, entry);
        if (treatment == SKIP_JOB || !take_quotas(self, entry->assoc) ||
            treatment == ONLY_COUNT_JOB)
            return;
        untested = untested ? untested->next_task : NULL;
        TestOutcome outcome = backfill_test(self, entry);
        bool goes_on =
            outcome == TEST_STARTED
                ? self->tests < self->max_tests
                : outcome == TEST_RESERVED && backfill_reserves_task(self, untested, ++reserved);
        if (!goes_on)
            return;
    }
}

void backfill_run(Backfill *self, const Queue *queue)
{
    backfill_begin(self);
    backfill_reserve_running_jobs(self);
    for (int at = 0; at < queue->count && !self->over && self->tests < self->max_tests; at++)
        visit(self, queue->rows[at].entry);
    plan_clear(self->plan);
}
