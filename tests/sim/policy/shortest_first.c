/* The policy `sjf`: of the jobs that fit, the one with the shortest time limit starts first. */
#include "sim/controller/policy.h"

typedef struct {
    Controller *ctld;
    GQueue queue; /* of QueueEntry */
} ShortestFirst;

static void *open_sjf(Controller *ctld)
{
    ShortestFirst *self = g_new(ShortestFirst, 1);
    *self = (ShortestFirst){ctld, G_QUEUE_INIT};
    return self;
}

static void close_sjf(void *self)
{
    g_queue_clear(&((ShortestFirst *)self)->queue);
    g_free(self);
}

static int by_time_limit(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    const QueueEntry *first = a, *second = b;
    return first->limit_s != second->limit_s ? first->limit_s - second->limit_s
                                             : first->sequence - second->sequence;
}

static void enqueue(void *self, QueueEntry *entry)
{
    g_queue_insert_sorted(&((ShortestFirst *)self)->queue, entry, by_time_limit, NULL);
}

/* An entry has no record once its job has started or has been cancelled. */
static void react(void *data, G_GNUC_UNUSED Trigger trigger)
{
    ShortestFirst *self = data;
    for (GList *link = self->queue.head, *next; link; link = next) {
        QueueEntry *entry = link->data;
        next = link->next;
        if (entry->record) {
            StartResult result =
                controller_try_start(self->ctld, entry, NULL, STARTED_BY_MAIN, entry->limit_s);
            if (result.status != START_DONE)
                controller_set_reason(self->ctld, entry->record, result.reason);
        }
        if (!entry->record) {
            g_queue_delete_link(&self->queue, link);
            controller_release_entry(self->ctld, entry);
        }
    }
}

const Policy policy_sjf = {"sjf", open_sjf, close_sjf, enqueue, react};
