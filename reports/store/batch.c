#include "reports/store/batch.h"

enum { FIRST_SIZE = 512 * 1024, ALIGNMENT = 8 };

/* Copies the data into the batch. If there is no room, it adds up the size and returns NULL. */
static void *pack(JobBatch *batch, const void *data, size_t size)
{
    size_t at = batch->used;
    batch->used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return size && batch->used <= batch->size ? memcpy(batch->space + at, data, size) : NULL;
}

static Placement *pack_placement(JobBatch *batch, Placement copy)
{
    copy.shares = pack(batch, copy.shares, sizeof(NodeShare) * (size_t)copy.share_count);
    copy.grants = pack(batch, copy.grants, sizeof(GresGrant) * (size_t)copy.grant_count);
    return pack(batch, &copy, sizeof copy);
}

static bool pack_job(JobBatch *batch, const JobRun *run, const Stint *last)
{
    FinishedJob *job = &batch->jobs[batch->count];
    *job = (FinishedJob){*run};
    job->run.reason_times =
        pack(batch, run->reason_times, sizeof(ReasonTime) * (size_t)run->reason_time_count);
    for (Stint **link = &job->last; last; last = last->earlier) {
        Stint copy = *last;
        copy.placement = copy.placement ? pack_placement(batch, *copy.placement) : NULL;
        *link = pack(batch, &copy, sizeof copy);
        if (!*link)
            return false;
        link = &(*link)->earlier;
    }
    return batch->used <= batch->size;
}

bool batch_add(JobBatch *batch, const JobRun *run, const Stint *last)
{
    while (batch->count == BATCH_JOBS || !pack_job(batch, run, last)) {
        if (batch->count)
            return false;
        batch->size = MAX(2 * batch->used, FIRST_SIZE);
        batch->space = g_realloc(batch->space, batch->size);
        batch->used = 0;
    }
    batch->count++;
    return true;
}

void batch_empty(JobBatch *batch)
{
    batch->count = 0;
    batch->used = 0;
}
