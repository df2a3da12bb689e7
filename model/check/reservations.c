/* Only its own jobs run in a reservation, and they run nowhere else. */
#include "model/check/rules.h"

static int by_known_from(const void *a, const void *b)
{
    const Reservation *first = *(const Reservation **)a, *second = *(const Reservation **)b;
    if (first->known_from != second->known_from)
        return first->known_from < second->known_from ? 1 : -1;
    return first < second ? 1 : -1;
}

void reservation_book_init(ReservationBook *book, const Site *site)
{
    *book = (ReservationBook){g_ptr_array_new(), g_ptr_array_new()};
    for (int i = 0; i < site->reservation_count; i++)
        g_ptr_array_add(book->to_come, (Reservation *)&site->reservations[i]);
    g_ptr_array_sort(book->to_come, by_known_from);
}

void reservation_book_clear(ReservationBook *book)
{
    g_ptr_array_unref(book->to_come);
    g_ptr_array_unref(book->known);
}

/* Those that the controller must have known of before this second, and that are not over. */
static const GPtrArray *known_now(Checker *checker)
{
    GPtrArray *to_come = checker->reservations.to_come, *known = checker->reservations.known;
    while (to_come->len &&
           ((const Reservation *)to_come->pdata[to_come->len - 1])->known_from < checker->now)
        g_ptr_array_add(known, g_ptr_array_remove_index(to_come, to_come->len - 1));
    for (guint i = known->len; i--;)
        if (((const Reservation *)known->pdata[i])->end <= checker->now)
            g_ptr_array_remove_index_fast(known, i);
    return known;
}

/* NULL if it holds the node whole. */
static const CoreSet *cores_on(const Reservation *reservation, int node)
{
    RESERVED_CORES_EACH (part, reservation)
        if (part->node == node)
            return &part->cores;
    return NULL;
}

static bool is_confined(const Reservation *own)
{
    return own && !own->flexible && !own->any_nodes;
}

static bool may_overlap(const Reservation *own, const Reservation *other)
{
    return own && (g_str_equal(own->name, other->name) || own->maintenance ||
                   (own->overlaps && !other->maintenance) || (other->cores && is_confined(own)));
}

static void check_intrusion(Checker *checker, const JobRun *run, const Reservation *other)
{
    if (other->start >= checker->now + MIN(run->limit_s, YEAR_S) ||
        may_overlap(run->reservation, other))
        return;
    PLACEMENT_EACH (share, run->placement) {
        if (!nodeset_has(other->nodes, share->node))
            continue;
        const CoreSet *cores = cores_on(other, share->node);
        if (!cores || coreset_overlaps(cores, &share->cores))
            raise_anomaly(checker, ANOMALY_INELIGIBLE_RESOURCE, run, share->node,
                          "reservation %s holds %s%s within the job's time limit", other->name,
                          cores ? "some of its cores on " : "", node_name(checker, share->node));
    }
}

static bool lies_within(const Placement *placement, const Reservation *own)
{
    PLACEMENT_EACH (share, placement) {
        const CoreSet *cores = cores_on(own, share->node);
        if (!nodeset_has(own->nodes, share->node) ||
            (cores && !coreset_contains(cores, &share->cores)))
            return false;
    }
    return true;
}

static const char *why_own_is_closed(const Checker *checker, const JobRun *run)
{
    const Reservation *own = run->reservation;
    const Job *job = run->job;
    bool named = job->terms->reservation;
    if (!own->flexible && (checker->now < own->start || checker->now >= own->planned_end))
        return "is not active";
    if (is_confined(own) && !lies_within(run->placement, own))
        return "lacks some of the job's nodes or cores";
    if (!named && !own->magnetic)
        return "is not magnetic, and the job did not ask for it";
    if (!named && !own->flexible && checker->now + run->limit_s > own->planned_end)
        return "ends within the time limit of the job that it attracted";
    if (!(named && job->directives & EXEMPT_FROM_REFUSAL) &&
        !reservation_admits(own, job->terms->user, run->account, run->association))
        return "is not for the job's user or account";
    return NULL;
}

void check_reservations(Checker *checker, const JobRun *run)
{
    const GPtrArray *known = known_now(checker);
    for (guint i = 0; i < known->len; i++)
        check_intrusion(checker, run, known->pdata[i]);
    const char *why = run->reservation ? why_own_is_closed(checker, run) : NULL;
    if (why)
        raise_anomaly(checker, ANOMALY_INELIGIBLE_RESOURCE, run, NO_NODE, "reservation %s %s",
                      run->reservation->name, why);
}

static void leave_out_if_shared(const Reservation *reservation, NodeSet *nodes)
{
    if (reservation->cores)
        nodeset_subtract(nodes, reservation->nodes);
}

NodeSet *without_reserved_cores(Checker *checker, const NodeSet *nodes)
{
    NodeSet *rest = nodeset_dup(nodes);
    const GPtrArray *known = known_now(checker), *to_come = checker->reservations.to_come;
    for (guint i = 0; i < known->len; i++)
        leave_out_if_shared(known->pdata[i], rest);
    for (guint i = to_come->len;
         i-- && ((const Reservation *)to_come->pdata[i])->known_from == checker->now;)
        leave_out_if_shared(to_come->pdata[i], rest);
    return rest;
}
