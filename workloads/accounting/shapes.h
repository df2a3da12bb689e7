/* What rows ask for. Most repeat an earlier one in that, so each is worked out once. */
#pragma once

#include "workloads/accounting/ledger.h"
#include "workloads/accounting/rebuild.h"

/* What SubmitLine adds to the recorded fields. */
typedef struct {
    const Request *request;
    const Terms *terms;
} Typed;

/* All that follows from the fields of the request and the allocation. */
typedef struct {
    const Request *request;
    const Request *exclusive; /* instead, if the job held its nodes whole; or NULL */
    const char *licenses;
    History totals;
    double cpus, gpus; /* for the census */
} Shape;

/* `line` may be NULL. */
Typed submit_line_read(Accounting *accounting, const char *line);

/* It lasts until the next call. NULL if a field is malformed. */
const Shape *shape_find(Accounting *accounting, Evidence evidence, GError **error);

/* The request of a job of this shape. `held` is NULL where the record has no history. */
const Request *shape_request(Accounting *accounting, const Shape *shape, const History *held);
