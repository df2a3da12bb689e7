#include "model/job.h"

void job_id_append(GString *out, const JobId *id)
{
    if (id->text)
        g_string_append(out, id->text);
    else
        append_integer(out, id->number);
    if (id->task != NOT_A_PART)
        append_integer(g_string_append_c(out, '_'), id->task);
    if (id->component != NOT_A_PART)
        append_integer(g_string_append_c(out, '+'), id->component);
}

const char *job_state_name(JobState state)
{
    static const char *const names[] = {
        "COMPLETED", "FAILED",   "TIMEOUT",  "CANCELLED", "OUT_OF_MEMORY", "NODE_FAIL",
        "PREEMPTED", "DEADLINE", "REJECTED", "PENDING",   "RUNNING",       "SUSPENDED",
    };
    return names[state];
}
