#include "sim/history/reservations.h"

/* An attempt that the record shows running. */
typedef struct {
    const Job *job;
    const History *history;
    Time limit_end; /* until when the controller had to reckon with it */
} RecordedAttempt;

typedef struct {
    const Site *site;
    ReservationEvidence *evidence;
    /* Each by start: the periods that follow no other of their reservation, those of them that
     * are found to have been made late, and those of which the files give no size. */
    GPtrArray *firsts, *late, *unsized;
    Time longest_lead_s, longest_unsized_s;
    GHashTable *nodes_by_list;
} ReservationSearch;

/* NULL if the record names no nodes of this cluster. */
static const NodeSet *nodes_of(ReservationSearch *search, const RecordedAttempt *stay)
{
    const char *list = stay->history->nodelist;
    void *nodes = NULL;
    if (list && !g_hash_table_lookup_extended(search->nodes_by_list, list, NULL, &nodes))
        g_hash_table_insert(search->nodes_by_list, (char *)list,
                            nodes = cluster_parse_nodes(&search->site->cluster, list, NULL));
    return nodes;
}

static bool is_on(ReservationSearch *search, const RecordedAttempt *stay, const Reservation *period)
{
    const NodeSet *nodes = nodes_of(search, stay);
    return nodes && nodeset_overlaps(nodes, period->nodes);
}

/* sacct does not say how a job's CPUs were spread, so this takes them to be spread evenly. */
static int cores_a_node(const ReservationSearch *search, const RecordedAttempt *stay,
                        const NodeSet *nodes, int node)
{
    const NodeKind *kind = search->site->cluster.nodes[node].kind;
    return (int)divide_up(stay->history->cpus,
                          (int64_t)nodeset_count(nodes) * kind_cpus_per_core(kind));
}

static bool needs_its_resources(ReservationSearch *search, const RecordedAttempt *stay,
                                const Reservation *period)
{
    if (!is_on(search, stay, period))
        return false;
    const NodeSet *nodes = nodes_of(search, stay);
    RESERVED_CORES_EACH (part, period) {
        int cores = search->site->cluster.nodes[part->node].kind->cores;
        if (nodeset_has(nodes, part->node) &&
            cores_a_node(search, stay, nodes, part->node) > cores - coreset_count(&part->cores))
            return true;
    }
    return !period->cores;
}

static int by_start(const void *a, const void *b)
{
    Time first = (*(ReservationEvidence **)a)->period->start,
         second = (*(ReservationEvidence **)b)->period->start;
    return (first > second) - (first < second);
}

/* Visits the evidence of the listed periods that begin after one time and before another. */
static void visit_between(ReservationSearch *search, const GPtrArray *list, Time after, Time before,
                          const RecordedAttempt *stay,
                          void (*visit)(ReservationSearch *, const RecordedAttempt *,
                                        ReservationEvidence *))
{
    ReservationEvidence **all = (ReservationEvidence **)list->pdata;
    guint low = 0;
    for (guint high = list->len; low < high;) {
        guint middle = (low + high) / 2;
        if (all[middle]->period->start <= after)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < list->len && all[low]->period->start < before; low++)
        visit(search, stay, all[low]);
}

/* The controller starts no job whose time limit reaches into a reservation that it knows. */
static void see_reach(ReservationSearch *search, const RecordedAttempt *stay,
                      ReservationEvidence *evidence)
{
    if (stay->history->start > evidence->made_after &&
        needs_its_resources(search, stay, evidence->period))
        evidence->made_after = stay->history->start;
}

static void see_neighbour(ReservationSearch *search, const RecordedAttempt *stay,
                          ReservationEvidence *evidence)
{
    if (stay->history->start < evidence->period->end && is_on(search, stay, evidence->period))
        nodeset_or(evidence->shared, nodes_of(search, stay));
}

static void count_cores(ReservationSearch *search, const RecordedAttempt *stay,
                        ReservationEvidence *evidence)
{
    const NodeSet *nodes = nodes_of(search, stay);
    if (!nodes)
        return;
    NODESET_EACH (node, nodes) {
        int cores = cores_a_node(search, stay, nodes, node);
        CoreStep steps[] = {{stay->history->start, node, cores},
                            {MAX(stay->history->end, stay->history->start + 1), node, -cores}};
        g_array_append_vals(evidence->steps, steps, G_N_ELEMENTS(steps));
    }
}

/* Of the period in which the job ran or, failing that, the next one; or NULL. */
static ReservationEvidence *own_evidence(const ReservationSearch *search,
                                         const RecordedAttempt *stay)
{
    const Site *site = search->site;
    const char *name = stay->job->terms->reservation;
    const Reservation *period = name ? reservation_find(site->reservations, site->reservation_count,
                                                        name, stay->history->start)
                                     : NULL;
    return period ? &search->evidence[period - site->reservations] : NULL;
}

static void see_own_job(ReservationSearch *search, const RecordedAttempt *stay,
                        ReservationEvidence *evidence)
{
    const Reservation *period = evidence->period;
    const Job *job = stay->job;
    if (job->terms->user)
        g_hash_table_add(evidence->users, (char *)job->terms->user);
    if (period->flexible || period->any_nodes)
        return;
    if (stay->history->start >= period->start) {
        if (period->cores_assumed || !period->cpus)
            count_cores(search, stay, evidence);
    } else if (period->repeats) {
        evidence->earliest_use = MIN(evidence->earliest_use, job->submit);
    } else { /* it ran in an earlier reservation of that name, which the files lack */
        evidence->made_after = MAX(evidence->made_after, stay->history->start);
    }
}

static void see_start(ReservationSearch *search, const RecordedAttempt *stay)
{
    Time start = stay->history->start;
    ReservationEvidence *own = own_evidence(search, stay);
    if (own)
        see_own_job(search, stay, own);
    if (stay->job->terms->reservation)
        return;
    visit_between(search, search->firsts, start, stay->limit_end, stay, see_reach);
    visit_between(search, search->unsized, start - search->longest_unsized_s, start, stay,
                  see_neighbour);
}

/* The reservation is taken to be known once the last job that reached into it has ended. */
static void see_room(ReservationSearch *search, const RecordedAttempt *stay,
                     ReservationEvidence *evidence)
{
    Time end = stay->history->end;
    if (end > evidence->made_after && end < evidence->made_by &&
        is_on(search, stay, evidence->period))
        evidence->made_by = end;
}

/* The controller takes no job for a reservation that it does not know. One that a magnetic
 * reservation attracted may be older than it. */
static void see_end(ReservationSearch *search, const RecordedAttempt *stay)
{
    Time end = stay->history->end, submit = stay->job->submit;
    ReservationEvidence *own = own_evidence(search, stay);
    if (own && !own->period->magnetic && submit > own->made_after)
        own->made_by = MIN(own->made_by, submit - 1);
    if (end != TIME_NEVER)
        visit_between(search, search->late, end, end + search->longest_lead_s, stay, see_room);
}

static void see_attempt(ReservationSearch *search, const Job *job, const History *history,
                        int runtime_s, void (*see)(ReservationSearch *, const RecordedAttempt *))
{
    if (!history || history->start == TIME_NEVER)
        return;
    int limit_s = job->terms->min_limit_s ? job->terms->min_limit_s : job->limit_s;
    see(search, &(RecordedAttempt){job, history,
                                   history->start + MIN(limit_s ? limit_s : runtime_s, YEAR_S)});
}

static void see_all(ReservationSearch *search, const Trace *trace,
                    void (*see)(ReservationSearch *, const RecordedAttempt *))
{
    EACH_JOB (job, trace) {
        for (const EarlierAttempt *attempt = job->earlier; attempt; attempt = attempt->next)
            see_attempt(search, job, &attempt->history, attempt->runtime_s, see);
        see_attempt(search, job, job->history, job->runtime_s, see);
    }
}

static void list_period(ReservationSearch *search, ReservationEvidence *evidence, bool follows)
{
    const Reservation *period = evidence->period;
    if (!follows)
        g_ptr_array_add(search->firsts, evidence);
    if (period->cpus || period->cores || period->maintenance || period->magnetic)
        return;
    g_ptr_array_add(search->unsized, evidence);
    search->longest_unsized_s =
        MAX(search->longest_unsized_s, MIN(period->end, period->start + UNLIMITED) - period->start);
}

ReservationEvidence *evidence_gather(const Site *site, const Trace *trace)
{
    g_assert(site->reservation_count > 0);
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    g_autoptr(GPtrArray) late = g_ptr_array_new();
    g_autoptr(GPtrArray) unsized = g_ptr_array_new();
    g_autoptr(GHashTable) nodes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    ReservationEvidence *all = g_new(ReservationEvidence, site->reservation_count);
    ReservationSearch search = {site, all, firsts, late, unsized, .nodes_by_list = nodes};
    for (int i = 0; i < site->reservation_count; i++) {
        const Reservation *period = &site->reservations[i];
        all[i] = (ReservationEvidence){period,
                                       KNOWN_ALWAYS,
                                       period->start,
                                       TIME_NEVER,
                                       nodeset_new(site->cluster.node_count),
                                       g_array_new(false, false, sizeof(CoreStep)),
                                       g_hash_table_new(g_str_hash, g_str_equal)};
        list_period(&search, &all[i], i && period[-1].next == period);
    }
    g_ptr_array_sort(firsts, by_start);
    g_ptr_array_sort(unsized, by_start);
    see_all(&search, trace, see_start);
    EACH (ReservationEvidence, first, firsts) {
        if (first->made_after == KNOWN_ALWAYS)
            continue;
        g_ptr_array_add(late, first);
        search.longest_lead_s =
            MAX(search.longest_lead_s, first->period->start - first->made_after);
    }
    see_all(&search, trace, see_end);
    return all;
}

void evidence_free(ReservationEvidence *evidence, int count)
{
    for (int i = 0; i < count; i++) {
        g_free(evidence[i].shared);
        g_array_unref(evidence[i].steps);
        g_hash_table_unref(evidence[i].users);
    }
    g_free(evidence);
}
