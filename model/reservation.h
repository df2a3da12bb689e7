/* Advance reservations: nodes or cores set aside for some users or for maintenance. */
#pragma once

#include "model/accounts.h"
#include "model/cluster.h"

typedef struct {
    int node;
    CoreSet cores;
} ReservedCores;

/* An association that the database lists for a reservation. */
typedef struct {
    const char *account;
    const char *user; /* NULL for everybody in the account and below it */
    bool denied;
} ReservationMember;

typedef enum {
    REPEATS_NEVER,
    REPEATS_HOURLY,
    REPEATS_DAILY,
    REPEATS_WEEKDAY,
    REPEATS_WEEKEND,
    REPEATS_WEEKLY,
} Repeats;

#define KNOWN_ALWAYS INT64_MIN

/* A period in which a reservation stays the same, like a row of `sacctmgr show reservation`. An
 * update or a further occurrence is another period of that name. No two of them overlap. */
typedef struct Reservation {
    const char *name;
    Time start, end;
    Time known_from;  /* the controller plans around it from then: at most `start` */
    Time planned_end; /* as the controller sees it: after `end` if an update follows */
    const struct Reservation *next; /* the period to which its pending jobs pass; or NULL */
    Repeats repeats;
    bool still_exists; /* scontrol shows it */

    NodeSet *nodes;
    const ReservedCores *cores; /* of each of its nodes, in order; NULL if it holds them whole */
    int core_node_count;
    int64_t cpus;       /* as in its TRES; 0 if the files do not tell */
    bool cores_assumed; /* only their number is known */

    /* Without any of these, the files do not tell who may use it. */
    const char *const *users, *const *accounts; /* NULL-terminated, never NULL; "-x" denies x */
    const ReservationMember *members;
    int member_count;

    bool maintenance, flexible, magnetic, overlaps, any_nodes;
} Reservation;

#define RESERVED_CORES_EACH(part, reservation)                                                     \
    for (const ReservedCores *(part) = (reservation)->cores;                                       \
         (part) && (part) < (reservation)->cores + (reservation)->core_node_count; (part)++)

/* Of periods in the order of a Site's: the first of that name that is not over by then; or NULL. */
const Reservation *reservation_find(const Reservation *periods, int count, const char *name,
                                    Time time);

static inline bool reservation_tells_users(const Reservation *reservation)
{
    return *reservation->users || *reservation->accounts || reservation->member_count;
}

/* Whether a job may use it. `association` is the job's; it and the names may be NULL. */
bool reservation_admits(const Reservation *reservation, const char *user, const char *account,
                        const Association *association);

/* Whether it takes in such a job although the job names no reservation. */
bool reservation_attracts(const Reservation *reservation, const char *user, const char *account,
                          const Association *association);

/* Whether a job that it attracts can start then: the job's time limit must end within it. */
static inline bool reservation_has_time_for(const Reservation *reservation, Time start, int limit_s)
{
    return reservation->start <= start && start < reservation->end &&
           (reservation->flexible || start + limit_s <= reservation->planned_end);
}
