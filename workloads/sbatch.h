/* sbatch's and salloc's options. */
#pragma once

#include "model/job.h"

/* What options do not say about a submission. */
typedef struct {
    JobId id;
    Time submit;
    int runtime_s;
    const char *user; /* unless --uid names another */
    GTimeZone *zone;  /* of --begin and --deadline; or NULL */
} Submission;

/* Appends the submission's jobs to `trace`: one, or one for each array task or component.
 * `words` are the options, NULL-terminated. False, with sbatch's reason and nothing appended, if
 * sbatch itself would refuse them. `immediate` may be NULL. */
bool sbatch_submit(Trace *trace, const Submission *submission, const char *const *words,
                   bool *immediate, GError **error);

/* Options that give this request again, quoted for a shell. */
char *sbatch_format_request(const Request *request);

/* Appends " --option=value", quoted likewise, unless the value is NULL or empty. */
void sbatch_add_option(GString *out, const char *option, const char *value);
