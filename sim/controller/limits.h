/* The limits of associations and QOS, and the usage that counts against them. Each test returns
 * the first limit that blocks the job, or NULL. */
#pragma once

#include "sim/controller/state.h"

Limits *limits_new(Controller *ctld);
void limits_free(Limits *limits);

/* Gives the association its rules, `max_nodes` and `max_time_s`. */
void limits_apply(Limits *limits, JobAssoc *assoc, const char *user);

/* Brings those up to date for the associations under the change's QOS or association. */
void limits_modify(Limits *limits, const SiteChange *change);

/* Whether the controller refuses the job because it breaks a limit all by itself. */
bool limits_deny(const Limits *limits, const QueueEntry *entry);
const Reason *limits_on_submission(JobRecord *record, int jobs);

/* Counts of jobs and wall time. */
const Reason *limits_before_selection(const Limits *limits, const QueueEntry *entry);
bool limits_count_before_selection(const JobAssoc *assoc); /* whether there are any such */

/* Amounts of TRES: those that block it wherever it goes, and those of this placement. */
const Reason *limits_on_any_nodes(const Limits *limits, const QueueEntry *entry);

const Reason *limits_on_placement(const Limits *limits, const QueueEntry *entry,
                                  const Placement *placement);

/* The nodes that already count against the job's first limit on nodes; or NULL. */
const NodeSet *limits_counted_nodes(const JobAssoc *assoc);

/* `sign` is 1 at the beginning and -1 at the end. `end` is that of the job's time limit. */
void limits_count_submission(const JobAssoc *assoc, int sign);
void limits_count_use(Limits *limits, const JobAssoc *assoc, const TresUse *use, Time end,
                      int sign);

/* Whether the job may begin to gather age priority; if so it counts as doing so. */
bool limits_start_accruing(JobRecord *record);
void limits_stop_accruing(JobRecord *record);
