/* Who may preempt whom, and what becomes of the victims. The allocator picks them. */
#pragma once

#include "sim/controller/state.h"

Preemption *preemption_open(Controller *ctld);
void preemption_close(Preemption *preemption);

/* The running jobs that this one may preempt, in the order in which to try them. The array lasts
 * until the next call. */
const AllocatedJob *const *preemption_candidates(Preemption *preemption, const QueueEntry *entry,
                                                 int *count);

void preemption_evict(Preemption *preemption, QueueEntry *entry, const AllocAnswer *answer,
                      const NodeSet *available);

/* Whether the last eviction did nothing but suspend. */
bool preemption_only_suspended(const Preemption *preemption);

/* Resumes the suspended jobs whose cores are free again. */
void preemption_resume(Preemption *preemption);

/* A suspended job has ended. */
void preemption_forget(Preemption *preemption, JobRecord *record);
