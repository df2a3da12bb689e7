/* The policy `recorded`: tells the observers what really happened, and decides nothing. */
#pragma once

#include "sim/controller/state.h"

void recorded_submit(Controller *ctld, JobRecord *record);
void recorded_start(Controller *ctld, JobRecord *record);
void recorded_end(Controller *ctld, JobRecord *record);
