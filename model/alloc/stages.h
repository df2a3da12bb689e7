/* The stages that a defect can replace. */
#pragma once

#include "model/alloc/layout/layout.h"

struct AllocStages {
    bool (*offer)(const NodeView *view, Offer *offer);
    bool (*pick_cores)(Layout *layout);
    bool (*pick_devices)(Layout *layout);
    bool (*charge_memory)(Layout *layout);
    /* Sets each share's `reader`. */
    void (*name_rows)(const Cluster *cluster, Placement *placement);
    void (*restore)(NodeUse *use, const AllocatedJob *tenant, const NodeShare *share);
};

extern const AllocStages slurm_stages;
