/* The last stages: from the chosen nodes' offers to tasks, cores, devices and memory. */
#pragma once

#include "model/alloc/search.h"

typedef struct {
    int cpus, tasks; /* the most that the node takes */
} Capacity;

struct Layout {
    const Search *search;
    const Shape *shape;
    Placement placement;
    Capacity *capacities; /* by share */
    GresGrant *claims;    /* while devices are picked: one for each unit of each share */
};

Layout *layout_new(const Search *search);
void layout_free(Layout *layout);

/* Runs the stages on the search's `chosen`. Each can still find that the job does not fit. */
bool layout_make(Layout *layout);

/* Sets each share's `tasks`, and `cpus` to what they need. */
bool layout_deal_tasks(Layout *layout);

/* Sets each share's `cores`, and rounds `cpus` up to them. */
bool layout_pick_cores(Layout *layout);

/* Sets the grants. */
bool layout_pick_devices(Layout *layout);

/* Sets each share's `mem_mb`. */
bool layout_charge_memory(Layout *layout);

/* Where the tasks of a share are taken to run when devices are picked for them. Returns how many
 * there are, which may be fewer than `by_socket` adds up to. */
int layout_tasks_by_socket(const Layout *layout, const NodeShare *share, int *by_socket);
