/* When and where a job would start on given nodes, if running jobs last until their time limits
 * and nothing else starts. */
#pragma once

#include "sim/engine/attempt.h"
#include "sim/policy/rooms.h"

typedef struct Forecaster Forecaster;

Forecaster *forecaster_new(Engine *engine, Rooms *rooms);
void forecaster_free(Forecaster *forecaster);

/* Looks at `from`, and then past the ends of jobs up to `until`. Returns the start, which is at
 * least `from`, and sets `chosen`; or returns TIME_NEVER. */
Time forecast(Forecaster *forecaster, const Ticket *ticket, const NodeSet *open, Time from,
              Time until, NodeSet *chosen);
