/* Why jobs are pending, and for how long each reason has held. */
#pragma once

#include "model/run.h"

extern const Reason reason_priority, reason_resources, reason_licenses, reason_nodes_unavailable,
    reason_reservation, reason_begin_time, reason_dependency, reason_dependency_failed, reason_held,
    reason_as_recorded, reason_memory_limit, reason_never_ran, reason_array_limit,
    reason_bad_constraints, reason_partition_config, reason_partition_down, reason_partition_nodes,
    reason_partition_time;

enum { REASONS_INLINE = 2 };

/* Zeroed, it is empty. It may not be moved. */
typedef struct {
    const Reason *current;
    Time since;
    int count, capacity;
    ReasonTime *times;
    ReasonTime first_times[REASONS_INLINE];
} ReasonLog;

/* NULL ends the current reason without starting another. */
void reason_log_set(ReasonLog *log, Time now, const Reason *reason);

/* Makes `log` tell the same story as `other`. */
void reason_log_copy(ReasonLog *log, const ReasonLog *other);
void reason_log_clear(ReasonLog *log);
