/* Simulated against recorded starts. */
#pragma once

#include "reports/store/stored.h"

typedef struct Validation Validation;

/* `history` gives the recorded starts, by job id, instead of the run's own trace; or is NULL. Waits
 * leave out the holds that history records, unless they count `from_submit`. */
Validation *validation_new(const StoredRun *run, const Trace *history, bool from_submit);
void validation_free(Validation *validation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Validation, validation_free)

void validation_add_job(Validation *validation, const StoredJob *job);

/* Whether any job has a recorded start. Call this once, after the last job. */
bool validation_finish(Validation *validation);

void validation_describe(const Validation *validation, Document *document);

/* The jobs where run and history first part, each with what the run is likely to lack. */
void validation_describe_partings(const Validation *validation, Document *document);
