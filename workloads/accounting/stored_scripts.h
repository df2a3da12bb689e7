/* The #SBATCH lines of the job scripts that a site stores, as `sacct --batch-script` prints them.
 */
#pragma once

#include "workloads/reader.h"

typedef struct StoredScripts StoredScripts;

/* Whether a file has the name under which they are looked for beside a trace. */
bool is_stored_scripts(const char *path);

/* Reads those beside each of the source's paths, or in it. NULL if a file is damaged. */
StoredScripts *stored_scripts_read(JobReader *reader, GError **error);
void stored_scripts_free(StoredScripts *scripts);

/* What follows "#SBATCH" on each line, kept by the trace; NULL if the job has no script here. */
const char *stored_scripts_find(const StoredScripts *scripts, int64_t job_number);
