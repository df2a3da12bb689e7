/* Who waited, and for what. */
#pragma once

#include "reports/store/stored.h"

typedef struct Waits Waits;

Waits *waits_new(const StoredRun *run);
void waits_free(Waits *waits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Waits, waits_free)

/* Each job comes before its waits. */
void waits_add_job(Waits *waits, const StoredJob *job);
void waits_add_wait(Waits *waits, int64_t job, const ReasonTime *spent);

void waits_describe(const Waits *waits, Document *document, const Summary *summary);

/* Slurm's word for a reason, in plain ones. */
const char *reason_meaning(const Reason *reason);
