/* Rebuilds a job's request from its record. docs/traces.md gives the rules. */
#pragma once

#include "workloads/accounting/amounts.h"

typedef struct {
    const Row *row;
    const Resources *resources;
    const Request *typed;   /* what SubmitLine shows; all zero without one */
    const Cluster *cluster; /* or NULL */
    bool never_started;
} Evidence;

/* Its texts point into the evidence. */
Request request_rebuild(const Evidence *evidence, bool exclusive);

/* True if the record does not say, but the job got more than its request explains. Then it was
 * exclusive if it also held its nodes whole. */
bool may_be_exclusive(const Evidence *evidence);

/* Whether the job held all CPUs of its nodes or, where those are not named, all of one kind of
 * node. */
bool fills_nodes(const Cluster *cluster, const History *held);
