/* What the readers of all formats share. A format is one file in formats/, and one row of the
 * table in formats/trace.c. */
#pragma once

#include "text/input.h"
#include "workloads/storage.h"

typedef struct Accounting Accounting;

typedef struct {
    const TraceSource *source;
    Trace *trace;
    Census *census;
    bool inspecting;        /* go on even if the trace cannot be replayed */
    Accounting *accounting; /* takes the rows of formats that record what happened */
    int64_t ordinal;        /* the last id given to a job that came without one */
    const char *no_user;    /* reader_user(NO_USER), once known */
} JobReader;

typedef struct {
    const char *name;
    bool (*recognise)(const char *start); /* by the first few kilobytes, without leading space */
    bool (*read)(JobReader *reader, Input *input, GError **error);
    bool records_history; /* its rows go to `accounting` */
} TraceFormat;

extern const TraceFormat format_events, format_jobcomp, format_native, format_sacct_json;
extern const TraceFormat format_script, format_table, format_swf;

/* Reads each script of a folder. Those that sbatch would refuse are noted as skipped. */
void scripts_read(JobReader *reader, const GPtrArray *paths);

JobId reader_next_id(JobReader *reader);

enum { NO_USER = -1 };

/* The owner of a job in a trace that has numbers for users, or NO_USER. */
const char *reader_user(JobReader *reader, int number);

/* Adds to a figure of the census, which may have been UNTOLD so far. */
#define CENSUS_ADD(figure, amount) ((figure) = MAX(figure, 0) + (amount))

/* Counts one more under a fixed text. `note` starts as NULL, and spares formatting it again. */
void reader_count(JobReader *reader, Note **note, NoteKind kind, const char *text);

/* The first line of `text` that is not blank and does not begin with `comment`. For g_free. */
char *first_line_of(const char *text, char comment);
