#include "sim/policy/slurm/depth_limits.h"

#include "sim/controller/reserved.h"
#include "sim/policy/id_table.h"
#include "sim/policy/shortcuts/room_cache.h"

/* A long queue is reviewed less often, so that this costs little beside the schedulers. */
enum { REVIEW_S_PER_JOB = 2, LONGEST_REVIEW_S = 15 * MINUTE_S, MOST_CAPS = 10 };

typedef enum { OF_ALL, OF_USER, OF_ASSOCIATION, OF_PARTITION, OF_USER_IN_PARTITION } Scope;

typedef struct {
    const char *name;
    int most;
    Scope scope;
    bool of_backfill;   /* else of the main scheduler */
    bool counts_starts; /* else the jobs that are tried */
    IdTable ahead;      /* by owner */
    Reason reason;
} DepthLimit;

struct DepthLimits {
    Controller *ctld;
    Queue *queue;
    DepthLimit caps[MOST_CAPS]; /* those that are set */
    int count, smallest;
    bool has_marks;
    Time next_review;
    RoomCache *rooms;
    NodeSet *roomy, *left; /* the second: of partitions that the main scheduler has not closed */
    IdTable shapes_without_room, closed_partitions;
};

DepthLimits *depth_limits_new(Controller *ctld, Queue *queue)
{
    const BackfillSettings *backfill = &ctld->site->backfill;
    const SchedulerSettings *scheduler = &ctld->site->scheduler;
    const DepthLimit all[MOST_CAPS] = {
        {"bf_max_job_test", backfill->max_job_test, OF_ALL, true},
        {"backfill_jobs_per_cycle", scheduler->backfill_jobs_per_cycle, OF_ALL, true},
        {"bf_max_job_user", backfill->max_job_user, OF_USER, true},
        {"bf_max_job_assoc", backfill->max_job_assoc, OF_ASSOCIATION, true},
        {"bf_max_job_user_part", backfill->max_job_user_part, OF_USER_IN_PARTITION, true},
        {"bf_max_job_part", backfill->max_job_part, OF_PARTITION, true},
        {"bf_max_job_start", backfill->max_job_start, OF_ALL, true, true},
        {"partition_job_depth", scheduler->partition_job_depth, OF_PARTITION},
        {"default_queue_depth", scheduler->default_queue_depth, OF_ALL},
        {"sched_max_job_start", scheduler->max_job_start, OF_ALL, false, true},
    };
    DepthLimits *self = g_new(DepthLimits, 1);
    *self = (DepthLimits){ctld,
                          queue,
                          .smallest = UNLIMITED,
                          .rooms = ctld->ledger ? room_cache_new(ctld) : NULL,
                          .roomy = nodeset_dup(ctld->up),
                          .left = nodeset_dup(ctld->up)};
    for (const DepthLimit *cap = all; cap < all + MOST_CAPS; cap++) {
        if (!cap->most || (cap->of_backfill ? !backfill->enabled : scheduler->interval_s < 0))
            continue;
        self->caps[self->count] = *cap;
        self->caps[self->count++].reason = (Reason){reason_priority.name, CAUSE_SCHEDULER,
                                                    g_strdup_printf("%s=%d", cap->name, cap->most)};
        self->smallest = MIN(self->smallest, cap->most);
    }
    return self;
}

void depth_limits_free(DepthLimits *self)
{
    for (DepthLimit *cap = self->caps; cap < self->caps + self->count; cap++) {
        id_table_clear(&cap->ahead);
        g_free((char *)cap->reason.detail);
    }
    id_table_clear(&self->shapes_without_room);
    id_table_clear(&self->closed_partitions);
    g_clear_pointer(&self->rooms, room_cache_free);
    g_free(self->roomy);
    g_free(self->left);
    g_free(self);
}

/* Whether enough is free now on these nodes, or with NULL on any, whatever backfill has reserved
 * for other jobs. */
static bool has_room(DepthLimits *self, const QueueRow *row, const NodeSet *nodes)
{
    const Controller *ctld = self->ctld;
    if (id_table_read(&self->shapes_without_room, row->shape))
        return false;
    const Needs *needs = row->entry->shape->needs;
    if (!ctld->ledger)
        return needs->least.cpus <= ctld->pool.free;
    nodeset_copy(self->roomy, room_cache_now(self->rooms, needs->usable, &needs->least_per_node));
    reservations_restrict(ctld, row->entry, ctld->now, row->span_s, self->roomy);
    if (nodes)
        nodeset_and(self->roomy, nodes);
    Totals sum = {0};
    NODESET_EACH (node, self->roomy)
        if (room_completes(&sum, node_use_room(ctld->ledger->occupancy[node]), &needs->least))
            return true;
    *id_table_at(&self->shapes_without_room, row->shape) = !nodes && !ctld->reservations->len;
    return false;
}

static int owner_of(const DepthLimits *self, Scope scope, const JobAssoc *assoc)
{
    int partition = assoc->partition->index;
    const int owners[] = {[OF_USER] = assoc->user,
                          [OF_ASSOCIATION] = assoc->association_id,
                          [OF_PARTITION] = partition,
                          [OF_USER_IN_PARTITION] =
                              assoc->user * self->ctld->cluster->partition_count + partition};
    return owners[scope];
}

/* The cap of one scheduler that the job lies beyond. If there is none, it counts against all. */
static const DepthLimit *cap_met(DepthLimits *self, const QueueRow *row, bool of_backfill,
                                 bool fits)
{
    int *counts[MOST_CAPS], count = 0;
    for (DepthLimit *cap = self->caps; cap < self->caps + self->count; cap++) {
        if (cap->of_backfill != of_backfill || (cap->counts_starts && !fits))
            continue;
        counts[count] = id_table_at(&cap->ahead, owner_of(self, cap->scope, row->entry->assoc));
        if (*counts[count++] >= cap->most)
            return cap;
    }
    while (count)
        ++*counts[--count];
    return NULL;
}

/* Whatever its caps, the main scheduler keeps a partition's nodes for the first job that waits. */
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
    const DepthLimit *of_main = cap_met(self, row, false, is_next),
                     *backfill = cap_met(self, row, true, fits);
    if (of_main && is_next)
        return &of_main->reason;
    return backfill && fits ? &backfill->reason : &reason_priority;
}

void depth_limits_review(DepthLimits *self)
{
    const Queue *queue = self->queue;
    Time now = self->ctld->now;
    if (now < self->next_review || (queue->count <= self->smallest && !self->has_marks))
        return;
    self->next_review = now + MIN((Time)queue->count * REVIEW_S_PER_JOB, LONGEST_REVIEW_S);
    self->has_marks = false;
    nodeset_copy(self->left, self->ctld->up);
    id_table_reset(&self->shapes_without_room);
    id_table_reset(&self->closed_partitions);
    for (int i = 0; i < self->count; i++)
        id_table_reset(&self->caps[i].ahead);
    for (int i = 0; i < queue->count; i++) {
        queue_look_ahead(queue, i);
        const QueueRow *row = &queue->rows[i];
        JobRecord *record = row->entry->record;
        if (!record || record->is_blocked)
            continue;
        const Reason *reason = reason_to_wait(self, row);
        if (row->entry == record->entries && record->run.reason->name == reason_priority.name)
            record_set_reason(record, now, reason);
        self->has_marks |= reason != &reason_priority;
    }
}
