/* What rows ask for. Most repeat an earlier one in that, so each is worked out once. */
#pragma once

#include "workloads/accounting/ledger.h"

/* All that follows from the evidence of one row. */
typedef struct {
    const Request *request;
    const Request *exclusive; /* instead, if the job held its nodes whole; or NULL */
    const char *licenses;
    History totals;
    double cpus, gpus; /* for the census */
    Peers *peers;
    OptionSigns signs;
    bool left_out[LEFT_OUT_KINDS];
} RowRequest;

/* It lasts until the next call. NULL if a field is malformed. */
const RowRequest *shape_find(Accounting *accounting, Evidence evidence, GError **error);

/* The request of a job of this shape. `held` is NULL where the record has no history. */
const Request *shape_request(Accounting *accounting, const RowRequest *shape, const History *held);
