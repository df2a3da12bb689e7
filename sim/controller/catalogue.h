/* Works out once what each distinct request and each distinct set of terms means on this site. */
#pragma once

#include "sim/controller/state.h"

Catalogue *catalogue_new(Controller *ctld);
void catalogue_free(Catalogue *catalogue);

const ResolvedTerms *catalogue_resolve(Catalogue *catalogue, const Terms *terms);
RequestShape *catalogue_shape(Catalogue *catalogue, const Request *request,
                              const Partition *partition);

/* Drops the resolved terms and the shapes' refusals after a partition is redefined. Running jobs
 * keep what they were given. */
void catalogue_forget(Catalogue *catalogue);
