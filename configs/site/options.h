/* The settings of slurm.conf whose values are lists of options, such as SchedulerParameters. */
#pragma once

#include "configs/keys.h"

/* Where in the Reader a cluster-wide setting is kept. */
#define AT(member) offsetof(Reader, member)
#define CLUSTER(member) AT(site.cluster.member)
#define SELECTION(member) AT(site.cluster.selection.member)
#define SCHEDULER(member) AT(site.scheduler.member)
#define BACKFILL(member) AT(site.backfill.member)
#define PRIORITY(member) AT(site.priority.member)
#define PREEMPT(member) AT(site.preempt.member)
#define ACCOUNTS(member) AT(site.accounts.member)

extern const KeyTable scheduler_parameters, select_parameters, priority_flags, preempt_modes,
    preempt_parameters, enforcement, topology_parameters, dependency_parameters;
