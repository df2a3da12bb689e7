/* Who may preempt whom, and what becomes of the victims. The allocator picks them. */
#pragma once

#include "sim/controller/state.h"

Preemption *preemption_open(Controller *ctld);
void preemption_close(Preemption *preemption);

/* What happens to a job of this association when it is preempted. */
PreemptMode preemption_mode(const Site *site, const JobAssoc *assoc);

bool qos_may_preempt(const Preemption *preemption, const JobAssoc *preemptor,
                     uint32_t preemptor_priority, const JobAssoc *victim, uint32_t victim_priority);
bool preemption_allows(const Preemption *preemption, const QueueEntry *entry,
                       const JobRecord *victim);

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
