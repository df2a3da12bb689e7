/* Works out once what each distinct request and each distinct set of terms means on this site. */
#pragma once

#include "sim/engine/state.h"

Catalogue *catalogue_new(Engine *engine);
void catalogue_free(Catalogue *catalogue);

const Standing *catalogue_standing(Catalogue *catalogue, const Terms *terms);
Shape *catalogue_shape(Catalogue *catalogue, const Request *request, const Partition *partition);

/* The controller sizes a job that has to wait by where it would go if nothing ran. NULL if that
 * is nowhere, or on a pool. It may ask the allocator. */
const Placement *catalogue_typical_placement(Catalogue *catalogue, Shape *shape);

/* Drops the standings and the shapes' refusals after a partition is redefined. Running jobs keep
 * what they were given. */
void catalogue_forget(Catalogue *catalogue);
