/* What a purchase search found. */
#pragma once

#include "sim/study/purchase.h"

/* The keys of the page's tables, and then NULL. */
extern const char *const purchase_tables[];

void purchase_describe(Document *document, const Purchase *purchase);
