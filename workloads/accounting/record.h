/* The times and the state of one accounting record. */
#pragma once

#include "workloads/accounting/fields.h"
#include "workloads/trace.h"

typedef struct {
    Time submit, eligible, start, end; /* or TIME_NEVER */
    int elapsed_s;                     /* or UNTOLD */
    int limit_s;                       /* 0 if it does not tell */
    double cpu_time_s;                 /* or UNTOLD */
    JobState state;
    bool resized;       /* its state is RESIZING */
    bool has_start;     /* a time at which it was given nodes */
    bool never_started; /* by any sign, the Start column included */
} RowTimes;

bool record_from_row(const Row *row, GTimeZone *zone, RowTimes *record, GError **error);

/* JobID, else JobIDRaw, else NULL. */
const char *row_id(const Row *row);

/* Whether a program has taken the id for a number, and written it as 1.2e+07. */
bool has_exponent(const char *id);

/* The field's value; NULL if it is empty, or has another tool's mark for an empty cell. */
const char *row_term(const Row *row, JobField field);

/* `last` is the job before it, or NULL. */
bool row_is_step(const Row *row, const Job *last);

/* Whether an id such as 17.100 is a step's, and not job 17100 with a thousands point. */
bool id_is_step(const Row *row, const char *id, const Job *last);
