#include "sim/study/jitter.h"

uint64_t jitter_hash(uint64_t a, uint64_t b)
{
    /* SplitMix64's finaliser. */
    uint64_t x = (a + 1) * 0x9e3779b97f4a7c15U + b;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

static int move_s(const JobId *id, int seed)
{
    uint64_t hash = jitter_hash(seed, id->text ? g_str_hash(id->text) : (uint64_t)id->number);
    return (int)(jitter_hash(hash, id->task) % 3) - 1;
}

/* A job without a limit of its own may get one from its partition or QOS, in whole minutes. Past
 * its limit, a job is let run only as long as it really did. */
static bool is_at_limit(const Job *job, int runtime_s)
{
    return job->limit_s ? runtime_s >= job->limit_s : runtime_s % MINUTE_S == 0;
}

void jitter_run_times(Job *jobs, int count, int seed)
{
    for (Job *job = jobs; job < jobs + count; job++) {
        if (job->runtime_s < 2 || job->runtime_s >= RUNS_UNTIL_STOPPED - 1)
            continue;
        int moved_s = job->runtime_s + move_s(&job->id, seed);
        if (!is_at_limit(job, MIN(moved_s, job->runtime_s)))
            job->runtime_s = moved_s;
    }
}
