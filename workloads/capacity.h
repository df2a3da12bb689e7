/* Rough sizes of requests, for work that is done before any allocator exists. */
#pragma once

#include "model/request.h"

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

static inline double request_least_gpus(const Request *request)
{
    double gpus = 0;
    for (int i = 0; i < request->gres_count; i++)
        gpus += is_gpu(request->gres[i].name) ? request_least_gres(request, &request->gres[i]) : 0;
    return gpus;
}
