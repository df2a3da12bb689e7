/* Utilisation and the queue over time. */
#pragma once

#include "reports/store/stored.h"

typedef struct Timeline Timeline;

Timeline *timeline_new(const StoredRun *run);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

void timeline_add_job(Timeline *timeline, const StoredJob *job);
void timeline_describe(Timeline *timeline, Document *document);
