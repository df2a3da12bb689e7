/* Rebuilds a job's request from the evidence. What its owner typed stands wherever the record bears
 * it out; a submit plugin or an update may have changed it. docs/requests.md gives the rules. */
#pragma once

#include "workloads/accounting/held_cpus.h"

/* Its texts point into the evidence. */
Request request_rebuild(const Evidence *evidence, bool exclusive);

/* The parts, in the order in which they are called. */
void rebuild_tasks(Request *request, const Evidence *evidence);
void rebuild_gres(Request *request, const Evidence *evidence);
void rebuild_memory(Request *request, const Evidence *evidence);

static inline bool uses_one_thread_per_core(const Request *request)
{
    return request->threads_per_core == 1 || request->hint == HINT_NOMULTITHREAD ||
           request->hint == HINT_COMPUTE_BOUND || request->hint == HINT_MEMORY_BOUND;
}
