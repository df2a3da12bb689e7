/* What a search found, in sentences: the answer, or what stands in its way. */
#pragma once

#include "sim/study/purchase.h"

void purchase_add_findings(Document *document, const Purchase *purchase);

/* Used by both the findings and the tables of the page. */
const Mix *first_mix(const Purchase *purchase); /* buying nothing */
const Mix *shown_mix(const Purchase *purchase); /* the answer, or else the largest */
char *name_mix(const Purchase *purchase, const Mix *mix);
const char *verdict_on(const Purchase *purchase, const Mix *mix);
CellKind cost_kind(const Purchase *purchase);
