/* The report's section on who waited, and for what. */
#pragma once

#include "reports/analysis/waits.h"

void waits_describe(const Waits *waits, Document *document, const Summary *summary);

/* Slurm's word for a reason, in plain ones. It lasts as long as the document. */
const char *reason_meaning(Document *document, const Reason *reason);
