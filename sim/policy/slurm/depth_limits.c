#include "sim/policy/slurm/depth_limits.h"

#include "sim/policy/quota.h"
#include "sim/policy/shortcuts/room_cache.h"

enum { DEPTH_LIMITS = 10 };

typedef struct {
    const char *name;
    Quota quota;
    bool of_backfill;   /* else of the main scheduler */
    bool counts_starts; /* else the jobs that are tried */
    Reason reason;
} DepthLimit;

struct DepthLimits {
    Controller *ctld;
    Queue *queue;
    DepthLimit limits[DEPTH_LIMITS]; /* those that are set */
    int count, smallest;
    bool has_marks;
    Time next_review;
    RoomCache *rooms;
    NodeSet *with_room,
        *left; /* the second: of partitions that the main scheduler has not closed */
    IdTable shapes_without_room, closed_partitions;
};

DepthLimits *depth_limits_new(Controller *ctld, Queue *queue)
{
    const BackfillSettings *backfill = &controller_site(ctld)->backfill;
    const SchedulerSettings *scheduler = &controller_site(ctld)->scheduler;
    const DepthLimit all[DEPTH_LIMITS] = {
        {"bf_max_job_test", {backfill->max_job_test, IN_ALL}, true},
        {"backfill_jobs_per_cycle", {scheduler->backfill_jobs_per_cycle, IN_ALL}, true},
        {"bf_max_job_user", {backfill->max_job_user, PER_USER}, true},
        {"bf_max_job_assoc", {backfill->max_job_assoc, PER_ASSOCIATION}, true},
        {"bf_max_job_user_part",
         {backfill->max_job_user_part, PER_USER_AND_PARTITION,
          controller_site(ctld)->cluster.partition_count},
         true},
        {"bf_max_job_part", {backfill->max_job_part, PER_PARTITION}, true},
        {"bf_max_job_start", {backfill->max_job_start, IN_ALL}, true, true},
        {"partition_job_depth", {scheduler->partition_job_depth, PER_PARTITION}},
        {"default_queue_depth", {scheduler->default_queue_depth, IN_ALL}},
        {"sched_max_job_start", {scheduler->max_job_start, IN_ALL}, false, true},
    };
    DepthLimits *self = g_new(DepthLimits, 1);
    *self = (DepthLimits){ctld,
                          queue,
                          .smallest = UNLIMITED,
                          .rooms = controller_ledger(ctld) ? room_cache_new(ctld) : NULL,
                          .with_room = nodeset_dup(controller_nodes_up(ctld)),
                          .left = nodeset_dup(controller_nodes_up(ctld))};
    for (const DepthLimit *limit = all; limit < all + DEPTH_LIMITS; limit++) {
        if (!limit->quota.most ||
            (limit->of_backfill ? !backfill->enabled : scheduler->interval_s < 0))
            continue;
        self->limits[self->count] = *limit;
        self->limits[self->count++].reason =
            (Reason){reason_priority.name, CAUSE_SCHEDULER,
                     g_strdup_printf("%s=%d", limit->name, limit->quota.most)};
        self->smallest = MIN(self->smallest, limit->quota.most);
    }
    return self;
}

void depth_limits_free(DepthLimits *self)
{
    for (DepthLimit *limit = self->limits; limit < self->limits + self->count; limit++) {
        id_table_clear(&limit->quota.taken);
        g_free((char *)limit->reason.detail);
    }
    id_table_clear(&self->shapes_without_room);
    id_table_clear(&self->closed_partitions);
    g_clear_pointer(&self->rooms, room_cache_free);
    g_free(self->with_room);
    g_free(self->left);
    g_free(self);
}

/* Whether enough is free now on these nodes, or with NULL on any, whatever backfill has reserved
 * for other jobs. */
static bool has_room(DepthLimits *self, const QueueRow *row, const NodeSet *nodes)
{
    Controller *ctld = self->ctld;
    if (id_table_read(&self->shapes_without_room, row->shape))
        return false;
    const Needs *needs = row->entry->shape->needs;
    if (!controller_ledger(ctld))
        return needs->least.cpus <= controller_pool(ctld)->free;
    nodeset_copy(self->with_room,
                 room_cache_now(self->rooms, needs->usable, &needs->least_per_node));
    reservations_restrict(ctld, row->entry, controller_now(ctld), row->planned_s, self->with_room);
    if (nodes)
        nodeset_and(self->with_room, nodes);
    Totals sum = {0};
    NODESET_EACH (node, self->with_room)
        if (room_completes(&sum, node_use_room(controller_ledger(ctld)->occupancy[node]),
                           &needs->least))
            return true;
    *id_table_at(&self->shapes_without_room, row->shape) = !nodes && !reservations_exist(ctld);
    return false;
}

/* The cap of one scheduler that the job lies beyond. If there is none, it counts against all. */
static const DepthLimit *limit_met(DepthLimits *self, const QueueRow *row, bool of_backfill,
                                   bool fits)
{
    int *counts[DEPTH_LIMITS], count = 0;
    for (DepthLimit *limit = self->limits; limit < self->limits + self->count; limit++) {
        if (limit->of_backfill != of_backfill || (limit->counts_starts && !fits))
            continue;
        counts[count] =
            id_table_at(&limit->quota.taken, quota_owner(&limit->quota, row->entry->assoc));
        if (*counts[count++] >= limit->quota.most)
            return limit;
    }
    while (count)
        ++*counts[--count];
    return NULL;
}

/* Whatever its limits, the main scheduler keeps a partition's nodes for the first job that waits.
 */
static bool main_would_start(DepthLimits *self, const QueueRow *row)
{
    int *is_closed = id_table_at(&self->closed_partitions, row->partition);
    if (!*is_closed && !has_room(self, row, self->left)) {
        *is_closed = true;
        nodeset_subtract(self->left, row->entry->assoc->partition->nodes);
    }
    return !*is_closed;
}

static const Reason *reason_to_wait(DepthLimits *self, const QueueRow *row)
{
    bool is_next = main_would_start(self, row), fits = has_room(self, row, NULL);
    const DepthLimit *of_main = limit_met(self, row, false, is_next),
                     *backfill = limit_met(self, row, true, fits);
    if (of_main && is_next)
        return &of_main->reason;
    return backfill && fits ? &backfill->reason : &reason_priority;
}

/* A long queue is reviewed less often, so that this costs little beside the schedulers. */
static Time review_interval_s(Time jobs)
{
    return MAX(MIN(2 * jobs, INT64_C(15) * MINUTE_S), jobs);
}

void depth_limits_review(DepthLimits *self)
{
    const Queue *queue = self->queue;
    Time now = controller_now(self->ctld);
    if (now < self->next_review || (queue->count <= self->smallest && !self->has_marks))
        return;
    self->next_review = now + review_interval_s(queue->count);
    self->has_marks = false;
    nodeset_copy(self->left, controller_nodes_up(self->ctld));
    id_table_reset(&self->shapes_without_room);
    id_table_reset(&self->closed_partitions);
    for (int i = 0; i < self->count; i++)
        id_table_reset(&self->limits[i].quota.taken);
    for (int i = 0; i < queue->count; i++) {
        queue_look_ahead(queue, i);
        const QueueRow *row = &queue->rows[i];
        JobRecord *record = row->entry->record;
        if (!record || record_is_blocked(record))
            continue;
        const Reason *reason = reason_to_wait(self, row);
        if (row->entry == record->entries && record->run.reason->name == reason_priority.name)
            controller_set_reason(self->ctld, record, reason);
        self->has_marks |= reason != &reason_priority;
    }
}
