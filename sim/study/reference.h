/* What the runs of a sweep or a search take from a reference, so that like is compared with like:
 * one period, and each job's partition, wherever a variant puts the job. */
#pragma once

#include "sim/study/replay.h"

typedef struct Reference Reference;

/* Runs the plan if it has to: where the trace is a batch, whose period lasts as long as its run, or
 * where jobs can change partition. `plans_move_jobs` says that some variant may do that. */
Reference *reference_new(const Inputs *inputs, const RunPlan *plan, bool plans_move_jobs,
                         GError **error);
void reference_free(Reference *reference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reference, reference_free)

/* Zeroed if the trace alone decides it. */
Period reference_period(const Reference *reference);

/* `options` then points into the reference. */
void reference_impose_partitions(const Reference *reference, ReplayOptions *options);
