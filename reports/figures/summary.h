/* Adds a run's jobs up into figures: while it runs, or later from its database. */
#pragma once

#include "model/run.h"
#include "reports/figures/figures.h"

typedef struct Summary Summary;

/* The window is as in EngineOptions. Jobs are grouped in each way up to `finest`: BY_PARTITION
 * costs next to nothing, BY_USER gives all. */
Summary *summary_new(const Site *site, Time from, Time to, Grouping finest);
void summary_free(Summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

Observer summary_observer(Summary *summary);

/* Call this when the run is over, before asking for figures. The summary then needs neither site,
 * trace nor engine. */
void summary_finish(Summary *summary);

/* Sizes come in rising order, other groups by name. */
const Group *summary_groups(const Summary *summary, Grouping grouping, int *count);
const Group *summary_find(const Summary *summary, Grouping grouping,
                          const char *name);           /* or NULL */
const double *summary_figures(const Summary *summary); /* of all jobs */
