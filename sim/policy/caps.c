#include "sim/policy/caps.h"

#include "sim/engine/reserved.h"
#include "sim/policy/rooms.h"
#include "sim/policy/slate.h"

/* A long queue is reviewed less often, so that this costs little beside the schedulers. */
enum { REVIEW_S_PER_JOB = 2, LONGEST_REVIEW_S = 15 * MINUTE_S, MOST_CAPS = 10 };

typedef enum { OF_ALL, OF_USER, OF_ASSOCIATION, OF_PARTITION, OF_USER_IN_PARTITION } Scope;

typedef struct {
    const char *name;
    int most;
    Scope scope;
    bool of_backfill;   /* else of the main scheduler */
    bool counts_starts; /* else the jobs that are tried */
    Slate ahead;        /* by owner */
    Reason reason;
} Cap;

struct Caps {
    Engine *engine;
    Queue *queue;
    Cap caps[MOST_CAPS]; /* those that are set */
    int count, smallest;
    bool has_marks;
    Time next_review;
    Rooms *rooms;
    NodeSet *roomy, *left; /* the second: of partitions that the main scheduler has not closed */
    Slate shapes_without_room, closed_partitions;
};

Caps *caps_new(Engine *engine, Queue *queue)
{
    const BackfillSettings *backfill = &engine->site->backfill;
    const SchedulerSettings *scheduler = &engine->site->scheduler;
    const Cap all[MOST_CAPS] = {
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
    Caps *self = g_new(Caps, 1);
    *self = (Caps){engine,
                   queue,
                   .smallest = UNLIMITED,
                   .rooms = engine->ledger ? rooms_new(engine) : NULL,
                   .roomy = nodeset_dup(engine->up),
                   .left = nodeset_dup(engine->up)};
    for (const Cap *cap = all; cap < all + MOST_CAPS; cap++) {
        if (!cap->most || (cap->of_backfill ? !backfill->enabled : scheduler->interval_s < 0))
            continue;
        self->caps[self->count] = *cap;
        self->caps[self->count++].reason = (Reason){reason_priority.name, CAUSE_SCHEDULER,
                                                    g_strdup_printf("%s=%d", cap->name, cap->most)};
        self->smallest = MIN(self->smallest, cap->most);
    }
    return self;
}

void caps_free(Caps *self)
{
    for (Cap *cap = self->caps; cap < self->caps + self->count; cap++) {
        slate_clear(&cap->ahead);
        g_free((char *)cap->reason.detail);
    }
    slate_clear(&self->shapes_without_room);
    slate_clear(&self->closed_partitions);
    g_clear_pointer(&self->rooms, rooms_free);
    g_free(self->roomy);
    g_free(self->left);
    g_free(self);
}

/* Whether enough is free now on these nodes, or with NULL on any, whatever backfill has reserved
 * for other jobs. */
static bool has_room(Caps *self, const Seat *seat, const NodeSet *nodes)
{
    const Engine *engine = self->engine;
    if (slate_read(&self->shapes_without_room, seat->shape))
        return false;
    const Needs *needs = seat->ticket->shape->needs;
    if (!engine->ledger)
        return needs->least.cpus <= engine->pool.free;
    nodeset_copy(self->roomy, rooms_now(self->rooms, needs->usable, &needs->least_per_node));
    reservations_restrict(engine, seat->ticket, engine->now, seat->span_s, self->roomy);
    if (nodes)
        nodeset_and(self->roomy, nodes);
    Totals sum = {0};
    NODESET_EACH (node, self->roomy)
        if (room_completes(&sum, node_use_room(engine->ledger->occupancy[node]), &needs->least))
            return true;
    *slate_at(&self->shapes_without_room, seat->shape) = !nodes && !engine->reservations->len;
    return false;
}

static int owner_of(const Caps *self, Scope scope, const Contract *contract)
{
    int partition = contract->partition->index;
    const int owners[] = {[OF_USER] = contract->user,
                          [OF_ASSOCIATION] = contract->association_id,
                          [OF_PARTITION] = partition,
                          [OF_USER_IN_PARTITION] =
                              contract->user * self->engine->cluster->partition_count + partition};
    return owners[scope];
}

/* The cap of one scheduler that the job lies beyond. If there is none, it counts against all. */
static const Cap *cap_met(Caps *self, const Seat *seat, bool of_backfill, bool fits)
{
    int *counts[MOST_CAPS], count = 0;
    for (Cap *cap = self->caps; cap < self->caps + self->count; cap++) {
        if (cap->of_backfill != of_backfill || (cap->counts_starts && !fits))
            continue;
        counts[count] = slate_at(&cap->ahead, owner_of(self, cap->scope, seat->ticket->contract));
        if (*counts[count++] >= cap->most)
            return cap;
    }
    while (count)
        ++*counts[--count];
    return NULL;
}

/* Whatever its caps, the main scheduler keeps a partition's nodes for the first job that waits. */
static bool main_would_start(Caps *self, const Seat *seat)
{
    int *is_closed = slate_at(&self->closed_partitions, seat->partition);
    if (!*is_closed && !has_room(self, seat, self->left)) {
        *is_closed = true;
        nodeset_subtract(self->left, seat->ticket->contract->partition->nodes);
    }
    return !*is_closed;
}

static const Reason *reason_to_wait(Caps *self, const Seat *seat)
{
    bool is_next = main_would_start(self, seat), fits = has_room(self, seat, NULL);
    const Cap *of_main = cap_met(self, seat, false, is_next),
              *backfill = cap_met(self, seat, true, fits);
    if (of_main && is_next)
        return &of_main->reason;
    return backfill && fits ? &backfill->reason : &reason_priority;
}

void caps_review(Caps *self)
{
    const Queue *queue = self->queue;
    Time now = self->engine->now;
    if (now < self->next_review || (queue->count <= self->smallest && !self->has_marks))
        return;
    self->next_review = now + MIN((Time)queue->count * REVIEW_S_PER_JOB, LONGEST_REVIEW_S);
    self->has_marks = false;
    nodeset_copy(self->left, self->engine->up);
    slate_wipe(&self->shapes_without_room);
    slate_wipe(&self->closed_partitions);
    for (int i = 0; i < self->count; i++)
        slate_wipe(&self->caps[i].ahead);
    for (int i = 0; i < queue->count; i++) {
        queue_look_ahead(queue, i);
        const Seat *seat = &queue->seats[i];
        Entry *entry = seat->ticket->entry;
        if (!entry || entry->held_by_obstacle)
            continue;
        const Reason *reason = reason_to_wait(self, seat);
        if (seat->ticket == entry->tickets && entry->run.reason->name == reason_priority.name)
            entry_set_reason(entry, now, reason);
        self->has_marks |= reason != &reason_priority;
    }
}
