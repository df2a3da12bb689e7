/* The checker's own reading of --constraint. */
#pragma once

#include "model/cluster.h"

/* The nodes that meet the expression. NULL if it counts nodes (a*2), since no single node then
 * decides, or if it is malformed. */
NodeSet *features_find_nodes(const Cluster *cluster, const char *constraint);
