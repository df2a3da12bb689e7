#include "sim/history/attracted.h"

static bool was_attracted(const Site *site, const Job *job)
{
    if (!job->terms->reservation_untyped || !job->history || job->history->start == TIME_NEVER)
        return false;
    const Reservation *period = reservation_find(site->reservations, site->reservation_count,
                                                 job->terms->reservation, job->history->start);
    return period && period->magnetic;
}

void attracted_jobs_release(const Site *site, Trace *trace)
{
    if (!site->reservation_count)
        return;
    for (Job *job = trace->jobs; job < trace->jobs + trace->job_count; job++) {
        if (!was_attracted(site, job))
            continue;
        Terms terms = *job->terms;
        terms.reservation = NULL;
        terms.reservation_untyped = false;
        job->terms = trace_terms(trace, &terms);
    }
}
