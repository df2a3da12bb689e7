/* Whether one node has room for a slice of a job. */
#pragma once

#include "model/check/ledger.h"

typedef struct {
    CoreSet cores;
    int64_t mem_mb;
    int grant_count;
    GresGrant grants[MAX_GRES_UNITS];
} Room;

static inline bool room_is_conceivable(const NodeKind *kind, const NodeLoad *load,
                                       const Slice *slice)
{
    return !load->guards && kind->cpus - load->cpus >= slice->cpus &&
           kind->gpus - load->gpus >= slice->gpus;
}

/* It errs towards no: it takes only devices with a free core beside them, and rounds up. */
bool room_find(const NodeKind *kind, const NodeLoad *load, const Ask *ask, const Slice *slice,
               Room *room);

/* The load of an idle node. */
const NodeLoad *room_no_load(void);
