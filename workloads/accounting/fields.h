/* The columns of accounting records. Every such format is first put into sacct's spelling. */
#pragma once

#include "text/table/table.h"
#include "text/units.h"

typedef enum {
    /* These give the request and the allocation. */
    FIELD_REQ_NODES,
    FIELD_REQ_CPUS,
    FIELD_REQ_MEM,
    FIELD_REQ_TRES,
    FIELD_REQ_GRES,
    FIELD_REQ_GPUS,
    FIELD_MILLI_CPUS,
    FIELD_MILLI_GPU,
    FIELD_ALLOC_NODES,
    FIELD_ALLOC_CPUS,
    FIELD_ALLOC_TRES,
    FIELD_ALLOC_GRES,
    FIELD_CONSTRAINTS,
    FIELD_EXCLUSIVE,
    FIELD_OVERSUBSCRIBE,
    FIELD_SEGMENT,
    SHAPE_FIELD_COUNT,

    FIELD_ID = SHAPE_FIELD_COUNT,
    FIELD_ID_RAW,
    FIELD_NAME,
    FIELD_USER,
    FIELD_UID,
    FIELD_ACCOUNT,
    FIELD_PARTITION,
    FIELD_QOS,
    FIELD_RESERVATION,
    FIELD_LICENSES,
    FIELD_CLUSTER,
    FIELD_STATE,
    FIELD_SUBMIT,
    FIELD_ELIGIBLE,
    FIELD_START,
    FIELD_END,
    FIELD_WAIT_S,
    FIELD_ELAPSED,
    FIELD_ELAPSED_S,
    FIELD_CPU_TIME,
    FIELD_CPU_TIME_S,
    FIELD_LIMIT,
    FIELD_LIMIT_S,
    FIELD_NODELIST,
    FIELD_SUBMIT_LINE,
    FIELD_THROTTLE,
    FIELD_COUNT,
    FIELD_UNUSED = FIELD_COUNT,
} JobField;

typedef struct {
    const char *fields[FIELD_COUNT]; /* NULL where the file has no such column */
    /* Not from Slurm: it has no steps, 0 is a time, and rows with one id are an array's tasks. */
    bool foreign;
    bool fixed_width;  /* a value that ends in + was cut short */
    bool spells_dates; /* so 20260105 is a day, not a count of seconds */
} Row;

typedef struct {
    const char *name;
    JobField field;
    Look look;
    bool foreign; /* not a name that sacct prints */
} Heading;

/* Only letters and digits count, in any case, so "Job ID" is JobID. NULL if unknown. */
const Heading *heading_find(const char *name);

/* The column that sacct's --format takes this to begin, as "part" does Partition; else `name`. */
const char *heading_complete(const char *name);

const char *field_name(JobField field);

/* "12", "12.0", or "1.50K", as sacct shortens a count. */
bool amount_parse(const char *text, double max, double *amount);

/* Fails with the column's name, its value and what would work. */
bool field_fail(const Row *row, JobField field, const char *expected, GError **error);
