/* Rough sizes of nodes and requests, for work that is done before any allocator exists. */
#pragma once

#include "model/request.h"

static inline int kind_usable_cpus(const NodeKind *kind)
{
    return kind->cpus - coreset_count(&kind->spec_cores) * kind->cpus / MAX(kind->cores, 1);
}

static inline int64_t kind_usable_mb(const NodeKind *kind)
{
    return kind->mem_mb - kind->spec_mem_mb;
}

/* The least that the options spell out, without the site's defaults. They can be huge. */

static inline double request_least_nodes(const Request *request)
{
    return MAX(request->min_nodes, 1);
}

static inline double request_least_tasks(const Request *request)
{
    return request->tasks ? request->tasks
                          : request_least_nodes(request) * MAX(request->tasks_per_node, 1);
}

static inline double request_least_cpus(const Request *request)
{
    return request_least_tasks(request) * MAX(request->cpus_per_task, 1);
}

static inline double request_least_gres(const Request *request, const GresRequest *gres)
{
    double per_node =
        (double)gres->per_node + (double)gres->per_socket * MAX(request->sockets_per_node, 1);
    double spread = MAX(per_node * request_least_nodes(request),
                        (double)gres->per_task * request_least_tasks(request));
    return MAX((double)gres->per_job, spread);
}
