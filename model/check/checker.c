/* Keeps the ledger in step with a run, and hands each event to the rules. */
#include "model/check/rules.h"

#include <inttypes.h>

Checker *checker_new(const Site *site, AnomalyHandler handler, void *self)
{
    Checker *checker = g_new(Checker, 1);
    *checker = (Checker){
        .site = site,
        .cluster = &site->cluster,
        .handler = handler,
        .self = self,
        .asks = asks_new(&site->cluster),
        .usage = usage_new(site),
        .marks = g_byte_array_new(),
        .reserved_starts = g_array_new(FALSE, FALSE, sizeof(ReservedStart)),
    };

    reservation_book_init(&checker->reservations, site);
    ledger_init(&checker->ledger, &site->cluster);
    return checker;
}

void checker_free(Checker *checker)
{
    ledger_clear(&checker->ledger);
    reservation_book_clear(&checker->reservations);
    asks_free(checker->asks);
    usage_free(checker->usage);
    g_byte_array_unref(checker->marks);
    g_array_unref(checker->reserved_starts);
    g_free(checker);
}

const AnomalyCounts *checker_counts(const Checker *checker)
{
    return &checker->counts;
}

bool would_describe(const Checker *checker, AnomalyKind kind)
{
    return checker->handler && checker->counts.found[kind] < anomaly_quota(kind);
}

void raise_anomaly(Checker *checker, AnomalyKind kind, const JobRun *run, int node,
                   const char *format, ...)
{
    if (checker->raised_in[kind] == checker->event)
        return;
    bool described = would_describe(checker, kind);
    checker->raised_in[kind] = checker->event;
    checker->counts.found[kind]++;
    if (!described)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    Anomaly anomaly = {kind, checker->now, run ? run->job : NULL, run ? run->sequence : -1,
                       node, detail};
    checker->handler(checker->self, &anomaly);
}

char *job_label(const JobRun *run)
{
    GString *label = g_string_new(NULL);
    job_id_append(label, &run->job->id);
    return g_string_free(label, FALSE);
}

static Checker *begin_event(void *self, Time now)
{
    Checker *checker = self;
    checker->now = now;
    checker->event++;
    return checker;
}

static Ask *ask_of(Checker *checker, const JobRun *run)
{
    return asks_get(checker->asks, run->job->request, run->partition);
}

static bool is_booked(const JobRun *run)
{
    return run->placement && run->partition;
}

static void on_submitted(void *self, Time now, const JobRun *run)
{
    if (!run->partition || run->state == JOB_REJECTED)
        return;
    Checker *checker = begin_event(self, now);
    Ask *ask = ask_of(checker, run);
    check_acceptance(checker, run, ask);
    check_requested_totals(checker, run, ask);
}

static void on_finished(void *self, Time now, const JobRun *run)
{
    if (run->partition && run->state == JOB_REJECTED)
        check_rejection(begin_event(self, now), run, ask_of(self, run));
}

static void on_started(void *self, Time now, const JobRun *run)
{
    Checker *checker = begin_event(self, now);
    if (!is_booked(run))
        return;
    const Ask *ask = ask_of(checker, run);
    ledger_book(&checker->ledger, run, ask);
    check_limits(checker, run, 1);
    /* A trace tells too little of a real placement to judge it by. */
    if (run->starter == STARTED_AS_RECORDED)
        return;
    check_eligibility(checker, run, ask);
    check_reservations(checker, run);
    check_booking(checker, run, ask);
    check_amounts(checker, run, ask);
    check_affinity(checker, run, ask);
    check_backfill(checker, run, ask);
    check_launch(checker, run);
}

static void on_suspended(void *self, Time now, const JobRun *run, bool resumed)
{
    if (is_booked(run))
        ledger_suspend(&begin_event(self, now)->ledger, run, !resumed);
}

static void on_stopped(void *self, Time now, const JobRun *run)
{
    Checker *checker = begin_event(self, now);
    if (!is_booked(run))
        return;
    if (checker->counters.read)
        check_release(checker, run);
    check_limits(checker, run, -1);
    ledger_release(&checker->ledger, run);
}

static void on_preempting(void *self, Time now, const JobRun *run, const NodeSet *available,
                          const JobRun *const *victims, int count)
{
    g_autoptr(NodeSet) nodes = without_reserved_cores(begin_event(self, now), available);
    check_victims(self, run, ask_of(self, run), nodes, victims, count);
}

static void on_blocked(void *self, Time now, const JobRun *run, const NodeSet *available)
{
    g_autoptr(NodeSet) nodes = without_reserved_cores(begin_event(self, now), available);
    check_waiting(self, run, ask_of(self, run), nodes);
}

static void on_planned(void *self, Time now, const JobRun *run, Time start, const NodeSet *nodes)
{
    Checker *checker = begin_event(self, now);
    if (run)
        g_array_append_vals(checker->reserved_starts, &(ReservedStart){run, start, nodes}, 1);
    else
        g_array_set_size(checker->reserved_starts, 0);
}

static void on_changed(void *self, Time now, const SiteChange *change)
{
    Checker *checker = begin_event(self, now);
    if (change->qos || change->association)
        checker->usage->modified_at = change->time;
    if (change->nodes)
        NODESET_EACH (node, change->nodes)
            ledger_set_state(&checker->ledger, node, change->state);
}

static void on_reserved(void *self, Time now, const Reservation *reservation)
{
    g_ptr_array_add(begin_event(self, now)->reservations.known, (Reservation *)reservation);
}

static void on_restarted(void *self, Time now, const Counters *counters)
{
    Checker *checker = self;
    checker->counters = *counters;
    for (int node = 0; node < checker->cluster->node_count; node++)
        check_counters(begin_event(self, now), node);
}

void checker_see_task(Checker *checker, Time now, const JobRun *run, int node, const CoreSet *cores)
{
    check_mask(begin_event(checker, now), run, node, cores);
}

/* A job that reaches its time limit gives way in that very second, even before it is told to have
 * stopped. So too many processors in use count only once the second is over. */
static void count_pool(Checker *checker, Time now, const JobRun *run, int sign)
{
    int size = node_kind(checker, 0)->cpus;
    if (now > checker->now && checker->pool_cpus > size && checker->pool_newest.job)
        raise_anomaly(begin_event(checker, checker->now), ANOMALY_CORE_DOUBLE_BOOKED,
                      &checker->pool_newest, NO_NODE, "%" PRId64 " processors are in use, of %d",
                      checker->pool_cpus, size);
    if (now > checker->now)
        checker->pool_newest.job = NULL;
    checker->now = now;
    checker->pool_cpus += (int64_t)sign * run->totals.cpus;
    if (sign > 0 && checker->pool_cpus > size && run->starter != STARTED_AS_RECORDED)
        checker->pool_newest = *run;
}

static void on_pool_started(void *self, Time now, const JobRun *run)
{
    count_pool(self, now, run, 1);
}

static void on_pool_stopped(void *self, Time now, const JobRun *run)
{
    count_pool(self, now, run, -1);
}

Observer checker_observer(Checker *checker)
{
    if (checker->cluster->is_pool)
        return (Observer){.self = checker, .started = on_pool_started, .stopped = on_pool_stopped};
    return (Observer){
        .self = checker,
        .submitted = on_submitted,
        .started = on_started,
        .suspended = on_suspended,
        .stopped = on_stopped,
        .finished = on_finished,
        .preempting = on_preempting,
        .blocked = on_blocked,
        .planned = on_planned,
        .changed = on_changed,
        .reserved = on_reserved,
        .restarted = on_restarted,
    };
}
