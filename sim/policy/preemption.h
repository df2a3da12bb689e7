/* Who may preempt whom, and what becomes of the victims. The allocator picks them. */
#pragma once

#include "sim/engine/state.h"

Preemption *preemption_open(Engine *engine);
void preemption_close(Preemption *preemption);

/* What happens to a job of this contract when it is preempted. */
PreemptMode preemption_mode(const Site *site, const Contract *contract);

bool qos_may_preempt(const Preemption *preemption, const Contract *preemptor,
                     uint32_t preemptor_priority, const Contract *victim, uint32_t victim_priority);
bool preemption_allows(const Preemption *preemption, const Ticket *ticket, const Entry *victim);

/* The running jobs that this one may preempt, in the order in which to try them. The array lasts
 * until the next call. */
const AllocatedJob *const *preemption_candidates(Preemption *preemption, const Ticket *ticket,
                                                 int *count);

void preemption_evict(Preemption *preemption, Ticket *ticket, const AllocAnswer *answer,
                      const NodeSet *available);

/* Whether the last eviction did nothing but suspend. */
bool preemption_only_suspended(const Preemption *preemption);

/* Resumes the suspended jobs whose cores are free again. */
void preemption_resume(Preemption *preemption);

/* A suspended job has ended. */
void preemption_forget(Preemption *preemption, Entry *entry);
