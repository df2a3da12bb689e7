#include "sim/policy/slurm/main_pass.h"

typedef struct {
    bool closed;
    int tried, unseen;
    const JobRecord *head; /* the job that closed it last */
} PartitionPass;

struct MainPass {
    Controller *ctld;
    const SchedulerSettings *settings;
    Queue *queue;
    PartitionPass *partitions;
    NodeSet *left; /* the nodes that are not kept for a waiting job */
    GPtrArray *closed_reservations;
    int depth, started;
    int open_entries; /* not seen yet, in partitions that are not closed; reservations aside */
};

MainPass *main_pass_new(Controller *ctld, Queue *queue)
{
    MainPass *pass = g_new(MainPass, 1);
    *pass = (MainPass){ctld,
                       &controller_site(ctld)->scheduler,
                       queue,
                       g_new0(PartitionPass, controller_site(ctld)->cluster.partition_count),
                       nodeset_dup(controller_nodes_up(ctld)),
                       g_ptr_array_new()};
    return pass;
}

void main_pass_free(MainPass *pass)
{
    g_ptr_array_unref(pass->closed_reservations);
    g_free(pass->partitions);
    g_free(pass->left);
    g_free(pass);
}

static PartitionPass *partition_of(const MainPass *pass, const QueueEntry *entry)
{
    return &pass->partitions[entry->assoc->partition->index];
}

/* Only a partition's first waiting job waits for Resources; the one before it no longer does. */
static void make_head(const MainPass *pass, PartitionPass *partition, JobRecord *record)
{
    JobRecord *former = (JobRecord *)partition->head;
    if (former && former != record && former->phase == PHASE_QUEUED &&
        former->run.reason == &reason_resources)
        controller_set_reason(pass->ctld, former, &reason_priority);
    partition->head = record;
}

static void close_partition(MainPass *pass, const QueueEntry *entry)
{
    PartitionPass *partition = partition_of(pass, entry);
    if (!partition->closed)
        pass->open_entries -= partition->unseen;
    partition->closed = true;
    make_head(pass, partition, entry->record);
    nodeset_subtract(pass->left, entry->assoc->partition->nodes);
}

/* A job that names all its nodes keeps only those; one in a reservation closes only that. */
static void keep_nodes_for(MainPass *pass, const QueueEntry *entry, StartStatus status)
{
    const Needs *needs = entry->shape->needs;
    const Reservation *reservation = entry->reservation;
    if (needs->required && nodeset_count(needs->required) >= needs->requested.nodes) {
        nodeset_subtract(pass->left, needs->required);
        return;
    }
    bool waits = status == START_BUSY || status == START_PREEMPTING ||
                 (status == START_LIMITED && pass->settings->assoc_limit_stop);
    if (waits && reservation)
        g_ptr_array_add(pass->closed_reservations, (Reservation *)reservation);
    else if (waits && !entry_reserves_nothing(pass->ctld, entry))
        close_partition(pass, entry);
}

static bool too_few_nodes_left(const MainPass *pass, const QueueEntry *entry)
{
    const NodeSet *nodes = entry->assoc->partition->nodes;
    int missing = entry->shape->needs->requested.nodes;
    for (int word = 0; word < nodes->word_count && missing > 0; word++)
        missing -= __builtin_popcountll(nodes->words[word] & pass->left->words[word]);
    return missing > 0;
}

/* A job that does not fit a magnetic reservation is tried again under its own queue entry. */
static bool try_in_magnetic(MainPass *pass, QueueEntry *entry)
{
    StartStatus status =
        controller_try_start(pass->ctld, entry, pass->left, STARTED_BY_MAIN, entry->limit_s).status;
    if (status == START_BUSY || status == START_PREEMPTING)
        g_ptr_array_add(pass->closed_reservations, (Reservation *)entry->reservation);
    return status == START_DONE;
}

/* Returns whether the job started. */
static bool try_job(MainPass *pass, QueueRow *row)
{
    Controller *ctld = pass->ctld;
    QueueEntry *entry = row->entry;
    JobRecord *record = entry->record;
    if (entry_is_magnetic(entry))
        return try_in_magnetic(pass, entry);
    bool blocked = queue_row_is_blocked(ctld, row);
    if (blocked && !pass->settings->assoc_limit_stop && !entry->shape->needs->required)
        return false;
    if (!blocked && (record->next_component || too_few_nodes_left(pass, entry))) {
        controller_set_reason(pass->ctld, record, &reason_resources);
        close_partition(pass, entry);
        return false;
    }
    StartResult result =
        controller_try_start(ctld, entry, pass->left, STARTED_BY_MAIN, entry->limit_s);
    if (result.status == START_DONE)
        return true;
    controller_set_reason(pass->ctld, record, result.reason);
    if (result.status == START_BUSY)
        controller_tell_blocked(ctld, entry);
    keep_nodes_for(pass, entry, result.status);
    return false;
}

static bool is_shut_out(const MainPass *pass, const QueueEntry *entry)
{
    const Reservation *reservation = entry->reservation;
    return reservation ? g_ptr_array_find(pass->closed_reservations, reservation, NULL)
                       : partition_of(pass, entry)->closed;
}

/* Most of a long queue is behind a closed partition's first job or blocked by a limit, which shows
 * without a look at the jobs themselves. */
static bool is_passed_by(const MainPass *pass, const QueueRow *row, const PartitionPass *partition)
{
    if (!controller_status(pass->ctld)->shortcuts || row->has_own_nodes ||
        pass->settings->partition_job_depth)
        return false;
    return partition->closed ||
           (limit_still_blocks(row->blocking_limit) && !pass->settings->assoc_limit_stop);
}

/* An array goes on for as long as its tasks start. Returns whether the pass goes on. */
static bool visit(MainPass *pass, QueueRow *row, bool full)
{
    const SchedulerSettings *settings = pass->settings;
    const QueueEntry *entry = row->entry;
    PartitionPass *partition = &pass->partitions[row->partition];
    partition->unseen--;
    pass->open_entries -= !partition->closed;
    if (full && is_passed_by(pass, row, partition))
        return true;
    while (entry->record) {
        if (settings->max_job_start && pass->started >= settings->max_job_start)
            return false;
        if (settings->partition_job_depth && ++partition->tried > settings->partition_job_depth)
            break;
        if (!full && pass->depth++ > settings->default_queue_depth)
            return false;
        if (is_shut_out(pass, entry) || !try_job(pass, row))
            break;
        pass->started++;
    }
    return true;
}

void main_pass_run(MainPass *pass, bool full)
{
    const Controller *ctld = pass->ctld;
    Queue *queue = pass->queue;
    queue_refresh(queue);
    if (!queue->count)
        return;
    for (int i = 0; i < controller_site(ctld)->cluster.partition_count; i++)
        pass->partitions[i] =
            (PartitionPass){.unseen = queue->in_partition[i], .head = pass->partitions[i].head};
    nodeset_copy(pass->left, controller_nodes_up(ctld));
    pass->closed_reservations->len = 0;
    pass->depth = pass->started = 0;
    pass->open_entries = queue->count;
    for (int i = 0; i < queue->count && visit(pass, &queue->rows[i], full); i++)
        if (!pass->open_entries && controller_status(ctld)->shortcuts && !reservations_exist(ctld))
            break;
}
