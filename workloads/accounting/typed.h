/* The options that a job's owner typed, as far as SubmitLine and the stored script show them. */
#pragma once

#include "workloads/accounting/ledger.h"

/* `id` is the row's JobID. It and `submit_line` may be NULL. */
Typed typed_find(Accounting *accounting, const char *id, const char *submit_line);
