/* A block bootstrap. Whole days keep the bursts and the daily rhythm that make queues. */
#include "text/units.h"
#include "workloads/generate/generate.h"
#include "workloads/storage.h"

enum { LEAST_BLOCKS = 8 };

static int first_at(const Trace *trace, Time time)
{
    int low = 0, high = trace->job_count;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (trace->jobs[middle].submit < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* History and dependencies stay behind: they tell of other jobs and times. */
static Job detach(Trace *trace, const Job *original, int64_t number, Time submit)
{
    Job job = *original;
    job.id = (JobId){.number = number, .task = job.id.task, .component = job.id.component};
    job.submit = submit;
    job.history = NULL;
    job.begin = 0;
    if (job.terms->dependency || job.terms->deadline) {
        Terms terms = *job.terms;
        terms.dependency = NULL;
        terms.deadline = 0;
        job.terms = trace_terms(trace, &terms);
    }
    return job;
}

static bool ever_ran(const Trace *trace)
{
    for (int i = 0; i < trace->job_count; i++)
        if (trace->jobs[i].outcome != JOB_PENDING)
            return true;
    return false;
}

static bool draw_blocks(Trace *trace, const Trace *source, const Recipe *recipe, GError **error)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(recipe->seed);
    Time origin = source->jobs[0].submit,
         span_s = source->jobs[source->job_count - 1].submit - origin + 1;
    Time block_s = MIN((span_s + LEAST_BLOCKS - 1) / LEAST_BLOCKS, DAY_S);
    int64_t number = 0;
    for (Time laid_s = 0; trace->job_count < recipe->jobs; laid_s += block_s) {
        Time from =
            origin + block_s * g_rand_int_range(dice, 0, (int)((span_s + block_s - 1) / block_s));
        const Job *end = source->jobs + first_at(source, from + block_s), *last = NULL;
        for (const Job *job = source->jobs + first_at(source, from);
             job < end && trace->job_count < recipe->jobs; job++) {
            if (job->outcome == JOB_PENDING)
                continue;
            double submit = (double)origin + (double)(laid_s + job->submit - from) / recipe->load;
            if (submit > MAX_TIME)
                return fail(error, "these jobs would reach past the year 2200; ask for fewer");
            Job *copy = trace_extend(trace, 1, error);
            if (!copy)
                return false;
            number += !last || last->id.number != job->id.number;
            *copy = detach(trace, last = job, number, (Time)submit);
        }
    }
    return true;
}

Trace *generate_resampled(const Trace *source, const Recipe *recipe, GError **error)
{
    g_autoptr(Trace) trace = trace_new();
    trace->processors = source->processors;
    bool done = ever_ran(source) ? draw_blocks(trace, source, recipe, error)
                                 : fail(error, "no job of the trace ever ran");
    return done ? g_steal_pointer(&trace) : NULL;
}
