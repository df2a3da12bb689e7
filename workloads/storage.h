/* How readers build a Trace. */
#pragma once

#include "workloads/trace.h"

/* The last two limits keep a few lines with huge arrays from filling the memory. */
enum { MAX_JOBS = 20 * 1000 * 1000, TASK_ALLOWANCE = 2 * 1000 * 1000, MAX_MEAN_TASKS = 1000 };

/* Room for `count` more jobs at the end, for the caller to fill. Earlier jobs may move.
 * NULL past the limits or out of memory. */
Job *trace_extend(Trace *trace, int count, GError **error);

/* Grows the array that `pointer` points to, one item a job. Unlike GLib's, it survives a failure.
 */
bool make_room(void *pointer, size_t item_size, int *capacity, int needed, GError **error);

/* A copy that lasts as long as the trace. */
void *trace_keep(Trace *trace, const void *data, size_t size);

/* Puts the jobs in order of submission. */
void trace_sort(Trace *trace);

/* "17", "17_3" or "17+1". Any other text is kept whole, and given a number of its own. */
JobId trace_job_id(Trace *trace, const char *text);
