/* The report's section on idle GPUs. */
#pragma once

#include "reports/analysis/idle.h"

void idle_gpus_describe(const IdleGpus *idle, Document *document);

/* As a Summary names its group. */
const char *gpu_type_name(const GpuHours *hours);
