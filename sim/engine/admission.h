/* What the controller checks when a job is submitted. */
#pragma once

#include "sim/engine/state.h"

/* One submission. Each job is rejected, or left pending. Returns the first, unless rejected. */
Entry *admit(Engine *engine, const Job *jobs, int count, bool immediate);
