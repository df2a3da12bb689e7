/* Sockets, cores and GPUs, drawn in letters. */
#pragma once

#include "reports/store/stored.h"

/* `report --node --at`. False if the cluster has no such node. */
bool drawing_add_node(Document *document, const StoredRun *run, const char *name, Time time,
                      bool with_charts, GError **error);

/* What was held when a job last started, and what had left its nodes since it became eligible. */
GArray *holdings_around(const StoredRun *run, const StoredJob *job);

static inline bool is_held_at(const StoredShare *holding, Time time)
{
    return holding->start <= time && time < holding->end;
}

static inline bool is_first_holding_of(const StoredShare *holding, const StoredJob *job)
{
    return holding->job == job->row && holding->start == job->record.start;
}

/* The job's nodes as it found them, from holdings_around. */
void drawing_add_job(Document *document, const StoredRun *run, const StoredJob *job,
                     const GArray *holdings);
