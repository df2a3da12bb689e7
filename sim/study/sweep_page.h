/* What a complete sweep found. */
#pragma once

#include "sim/study/sweep.h"

void sweep_describe(Document *document, const Sweep *sweep, const Measure *measure);
