/* The independent checker. It sees requests, placements and events, keeps a ledger of its own and
 * shares no logic with the allocator, so it can judge a real cluster's decisions too. */
#pragma once

#include "model/check/anomaly.h"
#include "model/run.h"

typedef struct Checker Checker;

/* The anomaly and its text last only for the call. */
typedef void (*AnomalyHandler)(void *self, const Anomaly *anomaly);

/* With a NULL handler, anomalies are only counted. */
Checker *checker_new(const Site *site, AnomalyHandler handler, void *self);
void checker_free(Checker *checker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checker, checker_free)

/* What to give to controller_observe. */
Observer checker_observer(Checker *checker);

/* A task of the running job may use these cores of the node. */
void checker_see_task(Checker *checker, Time now, const JobRun *run, int node,
                      const CoreSet *cores);

const AnomalyCounts *checker_counts(const Checker *checker);
