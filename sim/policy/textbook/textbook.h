/* What the textbook policies share. */
#pragma once

#include "sim/policy/backfill/plan.h"

/* A plan to the second, without a window. Also notes which settings the policy ignores. */
StartPlan *textbook_plan_new(Controller *ctld);

/* Partitions that have nodes in common share a queue. Numbers these groups from 0, by partition,
 * and returns how many there are. */
int textbook_group_partitions(const Cluster *cluster, int *group);

/* With nothing running, only time can help a job that a spent budget blocks. The timer is then set
 * to look again within the hour. */
bool textbook_awaits_budgets(const Controller *ctld);
void textbook_watch_budgets(Controller *ctld);
