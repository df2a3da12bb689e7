#include "reports/figures/record.h"

static const struct {
    const char *name;
    double most_cpus, most_gpus;
} sizes[] = {
    {"1 CPU", 1, 0},
    {"2-8 CPUs", 8, 0},
    {"9-64 CPUs", 64, 0},
    {"65-512 CPUs", 512, 0},
    {"513+ CPUs", UNLIMITED, 0},
    {"part of a GPU", UNLIMITED, 1 - GPU_SLIVER},
    {"1 GPU", UNLIMITED, 1 + GPU_SLIVER},
    {"2-4 GPUs", UNLIMITED, 4},
    {"5-16 GPUs", UNLIMITED, 16},
    {"17+ GPUs", UNLIMITED, UNLIMITED},
};

int size_class(const Resources *held)
{
    int at = 0;
    while (at + 1 < (int)G_N_ELEMENTS(sizes) &&
           (held->cpus > sizes[at].most_cpus || held->gpus > sizes[at].most_gpus))
        at++;
    return at;
}

const char *size_class_name(int size_class)
{
    return sizes[size_class].name;
}

static int64_t limit_wait_s(const JobRun *run)
{
    int64_t sum = 0;
    for (int i = 0; i < run->reason_time_count; i++)
        if (run->reason_times[i].reason->cause == CAUSE_LIMIT)
            sum += run->reason_times[i].seconds;
    return sum;
}

static Loss loss_of(const JobRun *run)
{
    if (run->attempt > 0)
        return run->cut_short || run->start == TIME_NEVER ? LOSS_CUT_SHORT : LOSS_NONE;
    if (run->job->outcome == JOB_PENDING)
        return LOSS_NONE;
    return run->state == JOB_REJECTED ? LOSS_REJECTED : LOSS_NEVER_STARTED;
}

JobOutcome job_record(const Cluster *cluster, const JobRun *run, const Placement *placement)
{
    const Job *job = run->job;
    JobGpus gpus = job_gpus(cluster, run, placement);
    return (JobOutcome){
        .partition = run->partition ? run->partition->name : job->terms->partition,
        .account = run->account,
        .user = job->terms->user,
        .refusal = refusal_text(run->refusal),
        .gpu_type = gpus.type,
        .loss = loss_of(run),
        .in_window = run->in_window,
        .exempted = run->exempted,
        .submit = job->submit,
        .eligible = run->eligible,
        .start = run->start,
        .end = run->end,
        .wait_s = run->wait_s,
        .runtime_s = job_work_s(job),
        .limit_wait_s = limit_wait_s(run),
        .attempts = run->attempt,
        .held = {run->totals.cpus, (double)run->totals.mem_mb, gpus.gpus},
    };
}
