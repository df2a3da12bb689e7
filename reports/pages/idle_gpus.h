/* The report's section on idle GPUs. */
#pragma once

#include "reports/analysis/idle.h"

void idle_gpus_describe(const IdleGpus *idle, Document *document);
