#include "sim/policy/main_pass.h"

#include "sim/engine/attempt.h"

typedef struct {
    bool closed;
    int tried, unseen;
    const Entry *head; /* the job that closed it last */
} PartitionPass;

struct MainPass {
    Engine *engine;
    const SchedulerSettings *settings;
    Queue *queue;
    PartitionPass *partitions;
    NodeSet *left; /* not kept for a job that waits */
    GPtrArray *closed_reservations;
    int depth, started;
    int open_tickets; /* not seen yet, in partitions that are not closed; reservations aside */
};

MainPass *main_pass_new(Engine *engine, Queue *queue)
{
    MainPass *pass = g_new(MainPass, 1);
    *pass = (MainPass){engine,
                       &engine->site->scheduler,
                       queue,
                       g_new0(PartitionPass, engine->cluster->partition_count),
                       nodeset_dup(engine->up),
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

bool holds_nothing(const Engine *engine, const Ticket *ticket)
{
    const BackfillSettings *settings = &engine->site->backfill;
    return ticket->priority < settings->min_prio_reserve ||
           (settings->min_age_reserve_s &&
            engine->now - ticket->entry->run.eligible < settings->min_age_reserve_s);
}

static PartitionPass *partition_of(const MainPass *pass, const Ticket *ticket)
{
    return &pass->partitions[ticket->contract->partition->index];
}

static void set_reason(const MainPass *pass, Entry *entry, const Reason *reason)
{
    entry_set_reason(entry, pass->engine->now, reason);
    entry->held_by_obstacle = reason->cause != CAUSE_QUEUE;
}

/* Only a partition's first waiting job waits for Resources; the one before it no longer does. */
static void make_head(const MainPass *pass, PartitionPass *partition, Entry *entry)
{
    Entry *former = (Entry *)partition->head;
    if (former && former != entry && former->phase == PHASE_QUEUED &&
        former->run.reason == &reason_resources)
        set_reason(pass, former, &reason_priority);
    partition->head = entry;
}

static void close_partition(MainPass *pass, const Ticket *ticket)
{
    PartitionPass *partition = partition_of(pass, ticket);
    if (!partition->closed)
        pass->open_tickets -= partition->unseen;
    partition->closed = true;
    make_head(pass, partition, ticket->entry);
    nodeset_subtract(pass->left, ticket->contract->partition->nodes);
}

static void tell_blocked(const MainPass *pass, const Ticket *ticket)
{
    Engine *engine = pass->engine;
    Entry *entry = ticket->entry;
    if (!engine->ledger || entry->told_blocked_at == engine->ledger->version ||
        ticket != entry->tickets)
        return;
    entry->told_blocked_at = engine->ledger->version;
    TELL(engine, blocked, &entry->run, engine->scratch_available);
}

/* A job that names all its nodes keeps only those; one in a reservation closes only that. */
static void wait_in_line(MainPass *pass, const Ticket *ticket, AttemptResult result)
{
    const Needs *needs = ticket->shape->needs;
    const Reservation *reservation = ticket->reservation;
    if (needs->required && nodeset_count(needs->required) >= needs->requested.nodes) {
        nodeset_subtract(pass->left, needs->required);
        return;
    }
    bool waits = result == ATTEMPT_BUSY || result == ATTEMPT_PREEMPTING ||
                 (result == ATTEMPT_LIMITED && pass->settings->assoc_limit_stop);
    if (waits && reservation)
        g_ptr_array_add(pass->closed_reservations, (Reservation *)reservation);
    else if (waits && !holds_nothing(pass->engine, ticket))
        close_partition(pass, ticket);
}

static bool too_few_nodes_left(const MainPass *pass, const Ticket *ticket)
{
    const NodeSet *nodes = ticket->contract->partition->nodes;
    int missing = ticket->shape->needs->requested.nodes;
    for (int word = 0; word < nodes->word_count && missing > 0; word++)
        missing -= __builtin_popcountll(nodes->words[word] & pass->left->words[word]);
    return missing > 0;
}

/* A job that does not fit the reservation which attracts it still has its own turn to come. */
static bool try_attracted(MainPass *pass, Ticket *ticket)
{
    AttemptResult result =
        attempt_start(pass->engine, ticket, pass->left, STARTED_BY_MAIN, ticket->limit_s).result;
    if (result == ATTEMPT_BUSY || result == ATTEMPT_PREEMPTING)
        g_ptr_array_add(pass->closed_reservations, (Reservation *)ticket->reservation);
    return result == ATTEMPT_STARTED;
}

/* Returns whether the job started. */
static bool try_job(MainPass *pass, Seat *seat)
{
    Engine *engine = pass->engine;
    Ticket *ticket = seat->ticket;
    Entry *entry = ticket->entry;
    if (ticket_is_magnetic(ticket))
        return try_attracted(pass, ticket);
    bool held = queue_finds_obstacle(engine, seat);
    if (held && !pass->settings->assoc_limit_stop && !ticket->shape->needs->required)
        return false;
    if (!held && (entry->next_component || too_few_nodes_left(pass, ticket))) {
        set_reason(pass, entry, &reason_resources);
        close_partition(pass, ticket);
        return false;
    }
    Attempt attempt = attempt_start(engine, ticket, pass->left, STARTED_BY_MAIN, ticket->limit_s);
    if (attempt.result == ATTEMPT_STARTED)
        return true;
    set_reason(pass, entry, attempt.reason);
    if (attempt.result == ATTEMPT_BUSY)
        tell_blocked(pass, ticket);
    wait_in_line(pass, ticket, attempt.result);
    return false;
}

static bool is_shut_out(const MainPass *pass, const Ticket *ticket)
{
    const Reservation *reservation = ticket->reservation;
    return reservation ? g_ptr_array_find(pass->closed_reservations, reservation, NULL)
                       : partition_of(pass, ticket)->closed;
}

/* Most of a long queue is behind a closed partition's first job or held by a limit, which shows
 * without a look at the jobs themselves. */
static bool is_passed_by(const MainPass *pass, const Seat *seat, const PartitionPass *partition)
{
    if (!pass->engine->shortcuts || seat->is_special || pass->settings->partition_job_depth)
        return false;
    return partition->closed || (bar_holds(seat->bar) && !pass->settings->assoc_limit_stop);
}

/* An array goes on for as long as its tasks start. Returns whether the pass goes on. */
static bool visit(MainPass *pass, Seat *seat, bool full)
{
    const SchedulerSettings *settings = pass->settings;
    const Ticket *ticket = seat->ticket;
    PartitionPass *partition = &pass->partitions[seat->partition];
    partition->unseen--;
    pass->open_tickets -= !partition->closed;
    if (full && is_passed_by(pass, seat, partition))
        return true;
    while (ticket->entry) {
        if (settings->max_job_start && pass->started >= settings->max_job_start)
            return false;
        if (settings->partition_job_depth && ++partition->tried > settings->partition_job_depth)
            break;
        if (!full && pass->depth++ > settings->default_queue_depth)
            return false;
        if (is_shut_out(pass, ticket) || !try_job(pass, seat))
            break;
        pass->started++;
    }
    return true;
}

void main_pass_run(MainPass *pass, bool full)
{
    const Engine *engine = pass->engine;
    Queue *queue = pass->queue;
    queue_refresh(queue);
    if (!queue->count)
        return;
    for (int i = 0; i < engine->cluster->partition_count; i++)
        pass->partitions[i] =
            (PartitionPass){.unseen = queue->in_partition[i], .head = pass->partitions[i].head};
    nodeset_copy(pass->left, engine->up);
    pass->closed_reservations->len = 0;
    pass->depth = pass->started = 0;
    pass->open_tickets = queue->count;
    for (int i = 0; i < queue->count && visit(pass, &queue->seats[i], full); i++)
        if (!pass->open_tickets && engine->shortcuts && !engine->reservations->len)
            break;
}
