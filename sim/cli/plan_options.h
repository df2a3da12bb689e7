/* The options that say how to run a trace, shared by run, sweep and purchase. */
#pragma once

#include "sim/study/setup.h"

extern const GOptionEntry plan_options[];

/* What they said, with --set and the names of the files. */
RunPlan *options_plan(const char *const *traces);

bool options_read_inputs(Inputs *inputs, const char *const *traces, GError **error);
