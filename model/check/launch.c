/* Each node reads its own part of a job's allocation, not another node's. */
#include "model/check/rules.h"

void check_launch(Checker *checker, const JobRun *run)
{
    const Placement *placement = run->placement;
    if (placement->crash)
        raise_anomaly(checker, ANOMALY_CONTROLLER_CRASH, run, NO_NODE, "%s", placement->crash);
    PLACEMENT_EACH (share, placement)
        if (share->reader != share->node)
            raise_anomaly(checker, ANOMALY_NODE_ORDER_MISMATCH, run, share->reader,
                          "%s reads the row of %s", node_name(checker, share->reader),
                          node_name(checker, share->node));
}

void check_mask(Checker *checker, const JobRun *run, int node, const CoreSet *cores)
{
    CoreSet outside = *cores;
    PLACEMENT_EACH (share, run->placement)
        if (share->node == node)
            coreset_subtract(&outside, &share->cores);
    if (coreset_is_empty(cores))
        raise_anomaly(checker, ANOMALY_EMPTY_STEP_MASK, run, node, "a task on %s has no CPU",
                      node_name(checker, node));
    if (!coreset_is_empty(&outside))
        raise_anomaly(checker, ANOMALY_MASK_ESCAPE, run, node,
                      "a task on %s may run on %d of the cores that are not the job's",
                      node_name(checker, node), coreset_count(&outside));
}
