/* Handles the clock's next event or timer, and tells the policy what came of it. */
#pragma once

#include "sim/controller/state.h"

/* The controller starts now, unless it has already. */
void event_loop_boot(Controller *ctld);

/* Does the next thing that is due before `until`, and says whether there was one. */
bool event_loop_step(Controller *ctld, Time until);
void event_loop_run_until(Controller *ctld, Time time);

/* These two leave the policy's timer alone. */
void event_loop_advance(Controller *ctld, Time time);
void event_loop_handle_due(Controller *ctld);

/* Each also tells the policy. The components of a pending job go together. */
void job_cancel_pending(Controller *ctld, JobRecord *record, JobState state);
void job_end(Controller *ctld, JobRecord *record, JobState state);
