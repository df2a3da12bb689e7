/* The jobs' part of a database. */
#pragma once

#include "reports/figures/record.h"
#include "reports/store/aliases.h"

/* A stretch of running: an attempt, or the part of one between suspensions. */
typedef struct Stint {
    struct Stint *earlier;
    int attempt;
    JobState state; /* that ended it */
    const Partition *partition;
    Time start, end;
    Time resumed; /* after a suspension; TIME_NEVER until then */
    Totals totals;
    Placement *placement; /* or NULL */
} Stint;

typedef struct JobRows JobRows;

JobRows *job_rows_new(Writer *writer, const Cluster *cluster, const Aliases *aliases,
                      char *(*format_request)(const Request *request));
void job_rows_free(JobRows *rows);

/* `last` is NULL for a job that never ran. */
void job_rows_write(JobRows *rows, const JobRun *run, const Stint *last);
