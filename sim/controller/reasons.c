#include "sim/controller/reasons.h"

const Reason reason_priority = {"Priority", CAUSE_QUEUE};
const Reason reason_resources = {"Resources", CAUSE_QUEUE};
const Reason reason_licenses = {"Licenses", CAUSE_LIMIT};
const Reason reason_nodes_unavailable = {"ReqNodeNotAvail", CAUSE_NODES};
const Reason reason_reservation = {"Reservation", CAUSE_NODES};
const Reason reason_begin_time = {"BeginTime", CAUSE_OWN};
const Reason reason_dependency = {"Dependency", CAUSE_OWN};
const Reason reason_dependency_failed = {"DependencyNeverSatisfied", CAUSE_OWN};
const Reason reason_held = {"JobHeldUser", CAUSE_OWN};
const Reason reason_as_recorded = {"BeginTime", CAUSE_OWN, "the trace shows it eligible later"};
const Reason reason_never_ran = {"None", CAUSE_OWN,
                                 "it could start, but the trace never saw it run"};
const Reason reason_array_limit = {"JobArrayTaskLimit", CAUSE_OWN};
const Reason reason_memory_limit = {"MaxMemPerLimit", CAUSE_LIMIT};
const Reason reason_bad_constraints = {"BadConstraints", CAUSE_OWN};
const Reason reason_partition_config = {"PartitionConfig", CAUSE_LIMIT};
const Reason reason_partition_down = {"PartitionDown", CAUSE_NODES};
const Reason reason_partition_nodes = {"PartitionNodeLimit", CAUSE_LIMIT};
const Reason reason_partition_time = {"PartitionTimeLimit", CAUSE_LIMIT};

static void append(ReasonLog *log, const ReasonTime *time)
{
    if (!log->times) {
        log->times = log->first_times;
        log->capacity = REASONS_INLINE;
    } else if (log->count == log->capacity) {
        log->capacity *= 2;
        ReasonTime *larger = g_new(ReasonTime, log->capacity);
        memcpy(larger, log->times, log->count * sizeof *larger);
        reason_log_clear(log);
        log->times = larger;
    }
    log->times[log->count++] = *time;
}

static void close_current(ReasonLog *log, Time now)
{
    for (int i = 0; i < log->count; i++) {
        if (log->times[i].reason == log->current) {
            log->times[i].last = now;
            log->times[i].seconds += now - log->since;
            return;
        }
    }
    append(log, &(ReasonTime){log->current, log->since, now, now - log->since});
}

void reason_log_set(ReasonLog *log, Time now, const Reason *reason)
{
    if (reason == log->current)
        return;
    if (log->current && now > log->since)
        close_current(log, now);
    log->current = reason;
    log->since = now;
}

void reason_log_copy(ReasonLog *log, const ReasonLog *other)
{
    log->current = other->current;
    log->since = other->since;
    log->count = 0;
    for (int i = 0; i < other->count; i++)
        append(log, &other->times[i]);
}

void reason_log_clear(ReasonLog *log)
{
    if (log->times != log->first_times)
        g_free(log->times);
}
