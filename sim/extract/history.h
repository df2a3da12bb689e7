/* What a run's nodes went through, and drafts that stage it again on a few of them. */
#pragma once

#include "reports/store/database.h"
#include "sim/extract/draft.h"

/* A job's stay on one node. Those of one start follow each other. */
typedef struct {
    int sequence, node;
    Time start, end;
} Tenure;

/* A job's terms as the run settled them. Each may be NULL. */
typedef struct {
    const char *partition, *account, *qos;
} Settled;

typedef struct {
    Site *site;
    Trace *trace;
    GStrv defects;
    GArray *tenures;
    Settled *settled; /* by sequence */
} RunHistory;

/* One stored anomaly. */
typedef struct {
    int64_t id;
    Anomaly anomaly;
} Sighting;

RunHistory *history_read(Database *database, GError **error);
void history_free(RunHistory *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunHistory, history_free)

/* The nodes that have to do with the anomaly, as an array of int, the most telling first. */
GArray *history_suspects(const RunHistory *history, const Anomaly *anomaly);

/* Which jobs name their nodes. That steers them there, but also changes how Slurm places them. */
typedef enum { PIN_NONE, PIN_OTHERS, PIN_ALL } Pinning;

typedef struct {
    int earlier_jobs; /* at most so many */
    bool with_ended;  /* those that had ended by then too */
    Pinning pinning;
    bool with_limits; /* as in a Draft */
} Staging;

/* The anomaly's job on these nodes, after others that ran there. Jobs that were larger are cut down
 * to the nodes. */
Draft *history_draft(const RunHistory *history, const Anomaly *anomaly, const NodeSet *nodes,
                     Staging staging);
