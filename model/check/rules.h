/* What the checker's rules share. Each file of rules looks after one property. */
#pragma once

#include "model/check/checker.h"
#include "model/check/ledger.h"
#include "model/check/usage.h"

typedef struct {
    const JobRun *run;
    Time start;
    const NodeSet *nodes;
} ReservedStart;

typedef struct {
    GPtrArray *to_come; /* the next to become known is the last */
    GPtrArray *known;
} ReservationBook;

struct Checker {
    const Site *site;
    const Cluster *cluster;
    AnomalyHandler handler;
    void *self;
    AnomalyCounts counts;

    Time now;
    int64_t event;                         /* counts what the checker has been told */
    int64_t raised_in[ANOMALY_KIND_COUNT]; /* an event raises each kind once at most */

    Asks *asks;
    CheckerLedger ledger;
    Usage *usage;
    Counters counters;       /* the controller's, once it has restarted */
    int64_t pool_cpus;       /* in use, if the cluster is a pool */
    JobRun pool_newest;      /* the last job to overfill it in this second, if it has a `job` */
    GByteArray *marks;       /* by job sequence: what has been said of a waiting job */
    GArray *reserved_starts; /* of ReservedStart: backfill's, in its present cycle */
    ReservationBook reservations;
};

/* Counts an anomaly, and describes it unless its kind has used up its quota. `run` may be NULL. */
void raise_anomaly(Checker *checker, AnomalyKind kind, const JobRun *run, int node,
                   const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Whether the next of this kind would be described: text that costs can wait for that. */
bool would_describe(const Checker *checker, AnomalyKind kind);

char *job_label(const JobRun *run); /* "17_3" */

static inline const char *node_name(const Checker *checker, int node)
{
    return checker->cluster->nodes[node].name;
}

static inline const NodeKind *node_kind(const Checker *checker, int node)
{
    return checker->cluster->nodes[node].kind;
}

/* At a start, once the job is on the ledger. */
void check_eligibility(Checker *checker, const JobRun *run, const Ask *ask);
void check_booking(Checker *checker, const JobRun *run, const Ask *ask);
void check_amounts(Checker *checker, const JobRun *run, const Ask *ask);
void check_affinity(Checker *checker, const JobRun *run, const Ask *ask);
void check_backfill(Checker *checker, const JobRun *run, const Ask *ask);
void check_launch(Checker *checker, const JobRun *run);
void check_reservations(Checker *checker, const JobRun *run);

void reservation_book_init(ReservationBook *book, const Site *site);
void reservation_book_clear(ReservationBook *book);

/* A copy of the nodes, less those of which a reservation holds some cores. The checker's search
 * knows nothing of such cores, so it claims no room there. */
NodeSet *without_reserved_cores(Checker *checker, const NodeSet *nodes);

/* After a restart, and from then on at each stop. */
void check_counters(Checker *checker, int node);
void check_release(Checker *checker, const JobRun *run);

void check_mask(Checker *checker, const JobRun *run, int node, const CoreSet *cores);

/* Of jobs that do not start. */
void check_requested_totals(Checker *checker, const JobRun *run, const Ask *ask);
void check_acceptance(Checker *checker, const JobRun *run, Ask *ask);
void check_rejection(Checker *checker, const JobRun *run, Ask *ask);
void check_waiting(Checker *checker, const JobRun *run, Ask *ask, const NodeSet *available);
void check_victims(Checker *checker, const JobRun *run, Ask *ask, const NodeSet *available,
                   const JobRun *const *victims, int count);

/* Limits and licences. `sign` is 1 at a start, which is checked, and -1 at a stop. */
void check_limits(Checker *checker, const JobRun *run, int sign);

/* Whether it is certain that a start on this placement, from fit_find, would break no limit on
 * TRES. Jobs that the search imagined gone still count. */
bool limits_allow(Checker *checker, const JobRun *run, const Ask *ask, const Placement *placement);
