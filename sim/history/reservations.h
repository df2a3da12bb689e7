/* What the recorded jobs show of each period of a reservation. */
#pragma once

#include "sim/history/amend.h"

/* At `time`, the reservation's own jobs take or give back so many cores of a node. */
typedef struct {
    Time time;
    int node, cores;
} CoreStep;

typedef struct {
    const Reservation *period;
    Time made_after;   /* the last start that it would have prevented; or KNOWN_ALWAYS */
    Time made_by;      /* its start, or the first sign after that one that it was known */
    Time earliest_use; /* the first submission of a job that ran in it too early; or TIME_NEVER */
    NodeSet *shared;   /* nodes on which other jobs started while it was active */
    GArray *steps;     /* of CoreStep */
    GHashTable *users; /* of its jobs */
} ReservationEvidence;

/* One for each of the site's periods, in their order. There must be some. */
ReservationEvidence *evidence_gather(const Site *site, const Trace *trace);
void evidence_free(ReservationEvidence *evidence, int count);
