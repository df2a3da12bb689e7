/* Finds the association and QOS under which a user's jobs run. */
#pragma once

#include "sim/engine/state.h"

typedef struct Contracts Contracts;

Contracts *contracts_new(Engine *engine);
void contracts_free(Contracts *contracts);

const Contract *contracts_get(Contracts *contracts, const Terms *terms, const Partition *partition);
