/* Draws the requests that people typically make of one kind of node. */
#pragma once

#include "model/placement.h"
#include "model/request.h"

/* The nodes of one kind in one partition. */
typedef struct {
    const Cluster *cluster;
    const Partition *partition;
    const NodeKind *kind;
    int nodes;
} PartitionNodes;

typedef struct {
    Request request;
    Totals totals;
    const char *gpu_type; /* or NULL */
} DrawnShape;

/* A request that the offer can meet. */
DrawnShape shape_draw(const PartitionNodes *offer, GRand *dice);
