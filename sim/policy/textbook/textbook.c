#include "sim/policy/textbook/textbook.h"

#include "sim/policy/shortcuts/indexed_plan.h"

StartPlan *textbook_plan_new(Controller *ctld)
{
    if (controller_site(ctld)->priority.multifactor ||
        controller_site(ctld)->preempt.type != PREEMPT_TYPE_NONE)
        notes_add(controller_notes(ctld), NOTE_ASSUMED,
                  "the policy %s takes jobs in order of arrival: it ignores priorities and "
                  "preempts nobody",
                  controller_status(ctld)->policy->name);
    return plan_new_fastest(ctld, (PlanRules){.resolution_s = 1, .window_s = UNLIMITED});
}

int textbook_group_partitions(const Cluster *cluster, int *group)
{
    int count = 0;
    for (int i = 0; i < cluster->partition_count; i++)
        group[i] = -1;
    for (int seed = 0; seed < cluster->partition_count; seed++) {
        if (group[seed] >= 0)
            continue;
        g_autoptr(NodeSet) nodes = nodeset_dup(cluster->partitions[seed].nodes);
        group[seed] = count;
        for (int i = seed + 1; i < cluster->partition_count; i++) {
            if (group[i] < 0 && nodeset_overlaps(nodes, cluster->partitions[i].nodes)) {
                group[i] = count;
                nodeset_or(nodes, cluster->partitions[i].nodes);
                i = seed;
            }
        }
        count++;
    }
    return count;
}

bool textbook_awaits_budgets(const Controller *ctld)
{
    const ControllerStatus *status = controller_status(ctld);
    return !status->running && status->live && status->limits_decay &&
           controller_now(ctld) < status->last_job_end + YEAR_S;
}

void textbook_watch_budgets(Controller *ctld)
{
    const Clock *clock = controller_clock(ctld);
    if (textbook_awaits_budgets(ctld))
        controller_set_timer(ctld, MIN(clock->timer, clock->now + HOUR_S), clock->timer_first);
}
