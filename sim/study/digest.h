/* A fingerprint of all that decides a run, wherever and in whatever format its files lie. */
#pragma once

#include "sim/study/setup.h"

GChecksum *digest_inputs(const Inputs *inputs);

/* Letters and digits, for a run of those inputs under this plan. */
char *digest_plan(const GChecksum *of_inputs, const RunPlan *plan);
