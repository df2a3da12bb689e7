/* What the checker can find. docs/anomalies.md explains each kind. */
#pragma once

#include "model/job.h"

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;

typedef enum {
    ANOMALY_CORE_DOUBLE_BOOKED,
    ANOMALY_GPU_DOUBLE_BOOKED,
    ANOMALY_GRES_OVERCOMMIT,
    ANOMALY_MEMORY_OVERCOMMIT,
    ANOMALY_SHORT_ALLOCATION,
    ANOMALY_EXCESS_ALLOCATION,
    ANOMALY_BINDING_VIOLATION,
    ANOMALY_AFFINITY_MISS,
    ANOMALY_INELIGIBLE_RESOURCE,
    ANOMALY_LIMIT_EXCEEDED,
    ANOMALY_EXCLUSIVITY_VIOLATION,
    ANOMALY_REQUEST_ARITHMETIC,
    ANOMALY_FALSE_REJECTION,
    ANOMALY_NEVER_SCHEDULABLE,
    ANOMALY_IDLE_PENDING,
    ANOMALY_LEDGER_DRIFT,
    ANOMALY_LEDGER_UNDERFLOW,
    ANOMALY_BACKFILL_DELAY,
    ANOMALY_NEEDLESS_PREEMPTION,
    ANOMALY_MISSED_PREEMPTION,
    ANOMALY_NODE_ORDER_MISMATCH,
    ANOMALY_EMPTY_STEP_MASK,
    ANOMALY_MASK_ESCAPE,
    ANOMALY_STRANDED_GPU,
    ANOMALY_GPUS_SPAN_SOCKETS,
    ANOMALY_CONTROLLER_CRASH,
    ANOMALY_KIND_COUNT
} AnomalyKind;

typedef struct {
    const char *name; /* "core-double-booked" */
    Severity severity;
    const char *rule; /* one sentence */
} AnomalyType;

extern const AnomalyType anomaly_types[ANOMALY_KIND_COUNT];

const char *severity_name(Severity severity); /* "error", "warning", "note" */
int anomaly_find_kind(const char *name);      /* or -1 */

enum { NO_NODE = -1 };

typedef struct {
    AnomalyKind kind;
    Time time;
    const Job *job; /* or NULL */
    int sequence;   /* the job's, as in JobRun; or -1 */
    int node;       /* or NO_NODE */
    const char *detail;
} Anomaly;

/* How often each kind was found. Only the first of a kind are described by an Anomaly, as many as
 * `anomaly_quota` says; the rest are only counted here. */
typedef struct {
    int64_t found[ANOMALY_KIND_COUNT];
} AnomalyCounts;

int anomaly_quota(AnomalyKind kind);
int64_t anomaly_total(const AnomalyCounts *counts, Severity severity);
