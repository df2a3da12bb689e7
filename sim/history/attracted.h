/* The record names the magnetic reservation that a job ran in, though the job did not ask for it.
 */
#pragma once

#include "model/site.h"
#include "workloads/trace.h"

/* Takes that name off such jobs, so that they may run outside the reservation too. */
void attracted_jobs_release(const Site *site, Trace *trace);
