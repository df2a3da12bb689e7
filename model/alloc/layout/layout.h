/* The last stages: from the chosen nodes' offers to tasks, cores, devices and memory. */
#pragma once

#include "model/alloc/question/question.h"

typedef struct {
    int cpus, tasks; /* the most that the node takes */
} TaskCapacity;

typedef struct {
    const Question *question;
    const AllocShape *shape;
    const NodeOffer *const *offers; /* by node */
    Placement placement;
    TaskCapacity *capacities; /* by share */
    GresGrant *claims;        /* while devices are picked: one for each unit of each share */
} JobLayout;

static inline const NodeKind *layout_kind(const JobLayout *layout, int node)
{
    return layout->question->cluster->nodes[node].kind;
}

/* Sets each share's `tasks`, and `cpus` to what they need. */
bool layout_deal_tasks(JobLayout *layout);

/* Sets each share's `cores`, and rounds `cpus` up to them. */
bool layout_pick_cores(JobLayout *layout);

/* Sets the grants. */
bool layout_pick_devices(JobLayout *layout);

/* Sets each share's `mem_mb`. */
bool layout_charge_memory(JobLayout *layout);

/* Where the tasks of a share are taken to run when devices are picked for them. Returns how many
 * there are, which may be fewer than `by_socket` adds up to. */
int layout_tasks_by_socket(const JobLayout *layout, const NodeShare *share, int *by_socket);
