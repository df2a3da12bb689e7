/* Turns a command line into jobs. */
#include "workloads/sbatch/options.h"

#include "text/moment.h"
#include "workloads/sbatch/values.h"
#include "workloads/storage.h"

static bool resolve_moment(const char *option, const char *text, const Submission *submission,
                           Time *time, GError **error)
{
    return !text || moment_parse(text, submission->submit, submission->zone, time) ||
           fail(error,
                "invalid --%s specification \"%.60s\": expected a time such as now+2hours, "
                "16:00 or 2026-01-05T08:00",
                option, text);
}

static bool make_job(Trace *trace, const Submission *submission, const JobOptions *options,
                     int throttle, Job *job, GError **error)
{
    Terms terms = options->terms;
    Time begin = 0;
    if (!resolve_moment("begin", options->begin, submission, &begin, error) ||
        !resolve_moment("deadline", options->deadline, submission, &terms.deadline, error))
        return false;
    if (terms.deadline && terms.deadline < begin)
        return fail(error, "--deadline is before --begin");
    terms.array_throttle = throttle;
    if (!terms.user)
        terms.user = submission->user;
    *job = (Job){
        .id = submission->id,
        .name = trace_string(trace, options->name),
        .request = trace_request(trace, &options->request),
        .terms = trace_terms(trace, &terms),
        .submit = submission->submit,
        .begin = begin,
        .cancel = TIME_NEVER,
        .runtime_s = submission->runtime_s,
        .limit_s = options->limit_s,
        .outcome = JOB_COMPLETED,
    };
    return true;
}

static bool append_array(Trace *trace, const Submission *submission, const JobOptions *options,
                         GError **error)
{
    int throttle;
    Job job;
    g_autoptr(GArray) tasks = array_parse(options->array, &throttle, error);
    if (!tasks || !make_job(trace, submission, options, throttle, &job, error))
        return false;
    Job *jobs = trace_extend(trace, (int)tasks->len, error);
    for (guint i = 0; jobs && i < tasks->len; i++) {
        jobs[i] = job;
        jobs[i].id.task = g_array_index(tasks, int, i);
    }
    return jobs;
}

bool sbatch_append(Trace *trace, const Submission *submission, const GArray *components,
                   GError **error)
{
    const JobOptions *options = &g_array_index(components, JobOptions, 0);
    int count = (int)components->len;
    if (options[count - 1].array)
        return count == 1 ? append_array(trace, submission, options, error)
                          : fail(error, "a heterogeneous job cannot be an array");
    Job *jobs = trace_extend(trace, count, error);
    for (int i = 0; jobs && i < count; i++) {
        if (!make_job(trace, submission, &options[i], 0, &jobs[i], error)) {
            trace->job_count -= count;
            return false;
        }
        if (count > 1)
            jobs[i].id.component = i;
    }
    return jobs;
}

bool sbatch_submit(Trace *trace, const Submission *submission, const char *const *words,
                   bool *immediate, GError **error)
{
    g_autoptr(GArray) components = sbatch_parse(words, NULL, trace->notes, error);
    if (components && immediate)
        *immediate = g_array_index(components, JobOptions, components->len - 1).immediate;
    return components && sbatch_append(trace, submission, components, error);
}
