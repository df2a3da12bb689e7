/* What the files do not tell of a reservation: from when it was known, how many cores of each node
 * it held, whom it attracted, and its other occurrences. */
#include "sim/history/reservations.h"

/* A queue that a what-if lengthens still meets occurrences for so long after the last submission.
 */
enum { REPEATS_BEYOND_S = 7 * DAY_S };

/* Each returns the settings for the period's line, or NULL if the files need nothing added. */
typedef char *Finding(Amendments *amendments, const ReservationEvidence *evidence);

/* Jobs run beside a reservation of cores, so the record seldom shows when it was made. A start
 * that is not on the minute comes from StartTime=now. */
static char *find_known_from(Amendments *amendments, const ReservationEvidence *evidence)
{
    const Reservation *period = evidence->period;
    bool was_now = period->cores && period->start % MINUTE_S;
    if ((evidence->made_after == KNOWN_ALWAYS && !was_now) ||
        evidence->made_by <= period->known_from ||
        (period > amendments->site->reservations && period[-1].next == period))
        return NULL;
    return g_strconcat("KnownFrom=", amend_time(amendments, evidence->made_by), NULL);
}

/* A job that ends leaves its cores to one that starts in that second. */
static int by_time(const void *a, const void *b)
{
    const CoreStep *first = a, *second = b;
    return first->time != second->time ? (first->time > second->time) - (first->time < second->time)
                                       : first->cores - second->cores;
}

/* By node: the most cores that its jobs held at once. */
static int *count_needs(const Cluster *cluster, const ReservationEvidence *evidence)
{
    g_autofree int *held = g_new0(int, cluster->node_count);
    int *needs = g_new0(int, cluster->node_count);
    g_array_sort(evidence->steps, by_time);
    EACH_VALUE (const CoreStep, step, evidence->steps) {
        held[step->node] = MIN(held[step->node] + (int64_t)step->cores, UNLIMITED);
        needs[step->node] = CLAMP(held[step->node], needs[step->node], MAX_CORES);
    }
    return needs;
}

/* Moves cores to the nodes on which its jobs needed more, from those that had some to spare.
 * `counts` begins as those needs. */
static void rebalance(const Reservation *period, int *counts)
{
    int lacking = 0;
    RESERVED_CORES_EACH (part, period)
        lacking += MAX(0, counts[part->node] - coreset_count(&part->cores));
    RESERVED_CORES_EACH (part, period) {
        int least = MAX(1, counts[part->node]), spare = MAX(0, coreset_count(&part->cores) - least);
        counts[part->node] = least + MAX(0, spare - lacking);
        lacking = MAX(0, lacking - spare);
    }
}

/* Counts by node also hold where a what-if changes the nodes' hardware, which TRES do not. Without
 * TRES, only the jobs beside it show that it did not hold a node whole. */
static char *find_cores(Amendments *amendments, const ReservationEvidence *evidence)
{
    const Cluster *cluster = &amendments->site->cluster;
    const Reservation *period = evidence->period;
    if (!period->cores_assumed && nodeset_is_empty(evidence->shared))
        return NULL;
    g_autofree int *counts = count_needs(cluster, evidence);
    rebalance(period, counts);
    g_autoptr(GString) list = g_string_new(NULL);
    NODESET_EACH (node, period->nodes)
        if (period->cores || nodeset_has(evidence->shared, node))
            g_string_append_printf(list, "%s%s:%d", list->len ? ";" : "", cluster->nodes[node].name,
                                   MAX(1, counts[node]));
    return g_strconcat("NodeCores=", amend_name(amendments, list->str), NULL);
}

static char *find_users(Amendments *amendments, const ReservationEvidence *evidence)
{
    if (!evidence->period->magnetic || reservation_tells_users(evidence->period) ||
        !g_hash_table_size(evidence->users))
        return NULL;
    g_autoptr(GList) users =
        g_list_sort(g_hash_table_get_keys(evidence->users), (GCompareFunc)strcmp);
    g_autoptr(GString) list = g_string_new(NULL);
    for (const GList *user = users; user; user = user->next)
        g_string_append_printf(list, "%s%s", list->len ? "," : "", (const char *)user->data);
    return g_strconcat("Users=", amend_name(amendments, list->str), NULL);
}

static char *repeats_between(Amendments *amendments, Time from, Time until)
{
    return g_strdup_printf("RepeatsFrom=%s RepeatsUntil=%s", amend_time(amendments, from),
                           amend_time(amendments, until));
}

static char *find_earlier_occurrences(Amendments *amendments, const ReservationEvidence *evidence)
{
    const Reservation *period = evidence->period;
    bool is_first = period == amendments->site->reservations || period[-1].next != period;
    if (!is_first || evidence->earliest_use == TIME_NEVER || period->end == TIME_NEVER)
        return NULL;
    return repeats_between(amendments, evidence->earliest_use - (period->end - period->start),
                           period->start);
}

static char *find_later_occurrences(Amendments *amendments, const ReservationEvidence *evidence)
{
    const Reservation *period = evidence->period;
    const Trace *trace = amendments->trace;
    Time first = trace->jobs[0].submit, last = trace->jobs[trace->job_count - 1].submit;
    if (!period->repeats || !period->still_exists || period->next || last < period->start ||
        period->end == TIME_NEVER)
        return NULL;
    return repeats_between(amendments, MAX(period->end, first - (period->end - period->start)),
                           last + REPEATS_BEYOND_S);
}

static const struct {
    Finding *find;
    const char *note;
} findings[] = {
    {find_known_from, "the record shows that a reservation was made at short notice, so the "
                      "scheduler does not know of it sooner"},
    {find_cores, "the files do not tell how many cores of each node a reservation held, so it has "
                 "at least those that its recorded jobs needed"},
    {find_users, "the files do not tell who may use a magnetic reservation, so it attracts the "
                 "users who ran in it"},
    {find_earlier_occurrences, "jobs ran in a recurring reservation before its first listed "
                               "occurrence, so it had earlier ones like that"},
    {find_later_occurrences, "a recurring reservation goes on after its last listed occurrence"},
};

void amend_reservations(Amendments *amendments)
{
    const Site *site = amendments->site;
    if (!site->reservation_count || !amendments->trace->job_count)
        return;
    ReservationEvidence *all = evidence_gather(site, amendments->trace);
    g_autofree char **settings = g_new(char *, site->reservation_count);
    for (size_t kind = 0; kind < G_N_ELEMENTS(findings); kind++) {
        int count = 0;
        for (int i = 0; i < site->reservation_count; i++)
            count += (settings[i] = findings[kind].find(amendments, &all[i])) != NULL;
        if (count)
            amend_note(amendments, NOTE_ASSUMED, count, "%s", findings[kind].note);
        for (int i = 0; i < site->reservation_count; i++) {
            const Reservation *period = &site->reservations[i];
            g_autofree char *found = settings[i];
            if (found)
                amend_line(amendments, "ReservationName=%s StartTime=%s %s",
                           amend_name(amendments, period->name),
                           amend_time(amendments, period->start), found);
        }
    }
    evidence_free(all, site->reservation_count);
}
