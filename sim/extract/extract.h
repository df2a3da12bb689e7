/* Shrinks a run to a small scenario that raises one of its anomalies. */
#pragma once

#include "reports/store/database.h"

/* `which` is an anomaly's id or a kind. Unless `exact`, another of its kind stands in for one that
 * does not come out small. Returns the scenario's text, with its answers. It names nodes, features,
 * licences, partitions and QOS as the site does, but no user, account or job. */
char *extract_scenario(Database *database, const char *which, bool exact, GError **error);
