/* What a request will hold. It can be far more than it asks for: whole cores, sockets or nodes. */
#pragma once

#include "model/site.h"
#include "workloads/generate/shapes.h"

typedef struct Holdings Holdings;

Holdings *holdings_new(const Site *site);
void holdings_free(Holdings *holdings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Holdings, holdings_free)

/* What the allocator gives it while the offer's nodes are idle; no nodes if it refuses. Answers are
 * kept by the two addresses. */
Totals holdings_of(Holdings *holdings, const PartitionNodes *offer, const Request *request);
