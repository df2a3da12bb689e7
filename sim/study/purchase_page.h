/* What a purchase search found. */
#pragma once

#include "sim/study/purchase.h"

void purchase_describe(Document *document, const Purchase *purchase);
