/* The jobs that two runs have in common, in groups that hold the same jobs on both sides. A job
 * belongs to its partition, size and so on of the first run, wherever the second puts it. */
#pragma once

#include "reports/store/stored.h"

/* One more grouping: the jobs that changed partition, by where from and where to. */
enum { BY_MOVE = BY_COUNT, PAIRED_GROUPINGS };

typedef struct {
    int grouping;
    char *name;
    int order;      /* ranks before the name */
    double jobs;    /* that both runs have */
    double lost[2]; /* of those */
} PairedGroup;

typedef struct {
    /* False if the runs have few jobs in common. Each job then stays in its own groups. */
    bool is_paired;
    double compared;         /* the jobs that started in both runs: only their waits count */
    double only_exempted[2]; /* jobs that only this run let past a limit */
    GArray *groups;          /* of PairedGroup; the first has all jobs */
    GArray *jobs[2];         /* by sequence */
    GHashTable *indices[PAIRED_GROUPINGS]; /* a group's name -> its index */
} Pairing;

Pairing *pairing_new(void);
void pairing_free(Pairing *pairing);

/* Add each job of both runs, and then finish. */
void pairing_add_job(Pairing *pairing, int side, const StoredJob *job);
void pairing_finish(Pairing *pairing);

/* The waits of each group in one run of a side: the stored one, or a replicate. For g_free. */
typedef struct PairedWaits PairedWaits;

PairedWaits *paired_waits_stored(const Pairing *pairing, int side);
PairedWaits *paired_waits_observed(const Pairing *pairing, int side, Observer *observer);
double paired_mean_wait_s(const PairedWaits *waits, int group); /* or NAN */
