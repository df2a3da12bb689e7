/* Reads job traces in any of the formats that gresim knows. */
#pragma once

#include "model/job.h"
#include "model/site.h"

typedef struct {
    const char *const *paths; /* NULL-terminated; "-" is standard input */
    const char *columns;      /* --columns, or NULL */
    const char *delimiter;    /* --delimiter, or NULL */
    GTimeZone *zone;          /* of times written without one; or NULL */
    const Site *site;         /* helps to rebuild requests; or NULL */
    const char *rewrites;     /* a file of rules that rewrite requests; or NULL */
} TraceSource;

/* The name under which such rules are looked for beside slurm.conf. */
#define REWRITES_FILE_NAME "rewrite.rules"

/* NULL if a file is malformed or lacks what a replay needs. */
Trace *trace_read(const TraceSource *source, GError **error);

enum { UNTOLD = -1 };

/* What the files say happened, with the jobs that cannot be replayed. A figure is UNTOLD where
 * they cannot tell. */
typedef struct {
    const char *format; /* of the first file */
    int64_t jobs, ran;
    double cpu_seconds, gpu_seconds;
    const char *missing; /* why the trace cannot be replayed, kept by the trace; or NULL */
} Census;

/* Like trace_read(), but a trace that lacks what a replay needs comes back without jobs. */
Trace *trace_inspect(const TraceSource *source, Census *census, GError **error);

Trace *trace_new(void); /* empty */
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* Each returns a copy that the trace owns. Equal values share one copy. */
const char *trace_string(Trace *trace, const char *text);
const Request *trace_request(Trace *trace, const Request *request);
const Terms *trace_terms(Trace *trace, const Terms *terms);

bool trace_has_starts(const Trace *trace); /* whether any job has a recorded start */
