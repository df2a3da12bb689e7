/* A dump of slurmdbd's job table, which has names, states and marks of its own. */
#pragma once

#include "workloads/accounting/fields.h"
#include "workloads/reader.h"

/* Its columns that are none of sacct's. */
typedef enum {
    TABLE_ARRAY_JOB,
    TABLE_ARRAY_TASK,
    TABLE_PENDING_TASKS,
    TABLE_THROTTLE,
    TABLE_HET_JOB,
    TABLE_HET_OFFSET,
    TABLE_MEMORY,
    TABLE_SUSPENDED,
    TABLE_QOS_ID,
    TABLE_RESERVATION_ID,
    TABLE_COLUMN_COUNT,
    TABLE_OTHER = TABLE_COLUMN_COUNT,
} JobTableColumn;

/* Whether a header with this name is the job table's. */
bool job_table_has_alone(const char *name);

const Heading *job_table_heading(const char *name); /* or NULL */
JobTableColumn job_table_column(const char *name);

/* Puts a row into sacct's spelling. `cells` has the other columns, NULL where the file lacks one.
 * New values are kept in `texts`. */
bool job_table_respell(Row *row, const char *const *cells, GStringChunk *texts, Notes *notes,
                       GError **error);
