/* Who waited, and for what. */
#pragma once

#include "reports/store/stored.h"

enum { LONGEST_COUNT = 5 };

typedef struct {
    const Reason *reason;
    int64_t jobs, last_job, seconds;
} ReasonTotal;

typedef struct {
    int64_t row, wait_s;
} LongWait;

typedef struct {
    const StoredRun *run;
    GByteArray *in_window; /* by job */
    GHashTable *totals;    /* by the reason's name or the cap's, which the database keeps once */
    LongWait longest[LONGEST_COUNT + 1];
} Waits;

Waits *waits_new(const StoredRun *run);
void waits_free(Waits *waits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Waits, waits_free)

/* Each job comes before its waits. */
void waits_add_job(Waits *waits, const StoredJob *job);
void waits_add_wait(Waits *waits, int64_t job, const ReasonTime *spent);

/* Of ReasonTotal, the longest first. Each of the scheduler's caps has its own. */
GList *waits_reason_totals(const Waits *waits);
