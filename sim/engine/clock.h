/* The virtual clock: takes the next event or timer, and tells the policy what came of it. */
#pragma once

#include "sim/engine/state.h"

/* The controller starts now, unless it has already. */
void clock_boot(Engine *engine);

/* Does the next thing that is due before `until`, and says whether there was one. */
bool clock_step(Engine *engine, Time until);
void clock_run_until(Engine *engine, Time time);

/* These two leave the policy's timer alone. */
void clock_advance(Engine *engine, Time time);
void clock_handle_due_events(Engine *engine);

/* Each also tells the policy. The components of a pending job go together. */
void job_cancel_pending(Engine *engine, Entry *entry, JobState state);
void job_end(Engine *engine, Entry *entry, JobState state);
