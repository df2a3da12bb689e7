/* Reads an sbatch or salloc command line. */
#pragma once

#include "workloads/sbatch.h"

/* What the options say of a job, or of one component of a heterogeneous job. */
typedef struct {
    Request request;
    Terms terms;
    const char *name, *array;
    const char *begin, *deadline; /* as typed, since they may count from the submission */
    int limit_s;
    bool immediate;
} JobOptions;

/* An array of JobOptions, one for each component; their texts point into `words`. The options end
 * at the first word that is not one, the script, and `rest` (unless NULL) is set to it. Options
 * that gresim does not model go into `notes` (unless NULL). NULL if sbatch would refuse the line.
 */
GArray *sbatch_parse(const char *const *words, const char *const **rest, Notes *notes,
                     GError **error);

/* Lays the options in `words` over `job`, as a later option overrides an earlier one. */
bool sbatch_amend(JobOptions *job, const char *const *words, GError **error);

/* What can be made of a line whose quoting is lost, or that is srun's: faults are passed over. */
JobOptions sbatch_glean(const char *const *words);

/* Appends the jobs of a parsed line to the trace, or nothing if it fails. */
bool sbatch_append(Trace *trace, const Submission *submission, const GArray *components,
                   GError **error);
