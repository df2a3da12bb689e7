/* The stages that a defect can replace. */
#pragma once

#include "model/alloc/alloc.h"
#include "model/alloc/layout/layout.h"

struct AllocStages {
    bool (*offer)(const NodeView *view, NodeOffer *offer);
    bool (*pick_cores)(JobLayout *layout);
    bool (*pick_devices)(JobLayout *layout);
    bool (*charge_memory)(JobLayout *layout);
    /* Sets each share's `reader`. With NULL, each node reads its own. */
    void (*assign_readers)(const Cluster *cluster, Placement *placement);
    void (*restore)(NodeUse *use, const AllocatedJob *job, const NodeShare *share);
};

extern const AllocStages slurm_stages;

void layout_init(JobLayout *layout, const Question *question, const NodeOffer *const *offers,
                 GPtrArray *arena);

/* Runs the last stages on the chosen nodes. Each can still find that the job does not fit. */
bool stages_lay_out(const AllocStages *stages, JobLayout *layout, const NodeSet *chosen);
