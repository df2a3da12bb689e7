/* What a complete sweep found. */
#pragma once

#include "sim/study/sweep.h"

/* The keys of the page's tables, and then NULL. */
extern const char *const sweep_tables[];

void sweep_describe(Document *document, const Sweep *sweep, const Measure *measure);
