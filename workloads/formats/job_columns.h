/* What the columns of a table of jobs mean: by its header, or by --columns. */
#pragma once

#include "text/table/table.h"
#include "workloads/formats/job_table.h"

typedef struct {
    InputTable table;
    JobField fields[MAX_COLUMNS]; /* FIELD_UNUSED for all but the first column of a field */
    char **mapping;               /* the items of --columns, if they are such as Submit=queued_at */
    bool foreign;                 /* as in a Row */
    bool is_job_table;
    int job_table_columns[TABLE_COLUMN_COUNT + 1]; /* where each is among the columns, or -1 */
} JobColumns;

/* Sets up all of the table but take_row(), whose data is `columns`. `items` are those of
 * --columns, and must last as long as the table. `delimiter` may be NULL. */
bool job_columns_find(JobColumns *columns, char **items, const char *delimiter, Input *input,
                      GError **error);

/* Gives the table the fixed widths of these items of --format, if they fit the line. */
bool widths_place(InputTable *table, char *const *items, const char *line);
