/* Whether the nodes on offer get jobs, and if they get none, why. */
#pragma once

#include "sim/study/purchase.h"

/* Watches one run. It is the observer's `self`. */
typedef struct OfferUse OfferUse;

Observer offer_use_observer(const Purchase *purchase);
void offer_use_free(OfferUse *use);

/* After the run of this mix: adds what was seen to the purchase's offers. */
void offer_use_credit(const OfferUse *use, Purchase *purchase, const Mix *mix, const Setup *setup,
                      int seed);
