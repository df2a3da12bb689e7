#include "model/refusal.h"

static const char *const texts[] = {
    [REFUSED_NODES_BUSY] = "Requested nodes are busy",
    [REFUSED_NODES_UNAVAILABLE] = "Required node not available (down, drained or reserved)",
    [REFUSED_NODE_CONFIG] = "Requested node configuration is not available",
    [REFUSED_TOO_MANY_CPUS] = "More processors requested than permitted",
    [REFUSED_MEMORY] = "Memory specification can not be satisfied",
    [REFUSED_MEMORY_LIMIT] = "Memory required by task is not available",
    [REFUSED_NODE_NAME] = "Invalid node name specified",
    [REFUSED_NODES_NOT_IN_PARTITION] = "Requested nodes not in this partition",
    [REFUSED_NODE_COUNT] = "Node count specification invalid",
    [REFUSED_TASK_COUNT] = "Task count specification invalid",
    [REFUSED_FEATURE] = "Invalid feature specification",
    [REFUSED_GRES] = "Invalid generic resource (gres) specification",
    [REFUSED_LICENSE] = "Invalid license specification",
    [REFUSED_TIME_LIMIT] = "Requested time limit is invalid (missing or exceeds some limit)",
    [REFUSED_DEPENDENCY] = "Job dependency problem",
    [REFUSED_NO_PARTITION] = "No partition specified or system default partition",
    [REFUSED_PARTITION_NAME] = "Invalid partition name specified",
    [REFUSED_PARTITION_STATE] = "Required partition not available (inactive or drain)",
    [REFUSED_PARTITION_CONFIG] = "Requested partition configuration not available now",
    [REFUSED_PARTITION_ACCESS] = "Job's account or QOS is not permitted to use this partition",
    [REFUSED_ACCOUNT] = "Invalid account or account/partition combination specified",
    [REFUSED_QOS] = "Invalid qos specification",
    [REFUSED_ACCOUNTING_POLICY] =
        "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)",
    [REFUSED_RESERVATION_REQUIRED] = "Access/permission denied",
    [REFUSED_RESERVATION_ACCESS] = "Access denied to requested reservation",
    [REFUSED_RESERVATION_NAME] = "Requested reservation is invalid",
};

const char *refusal_text(Refusal refusal)
{
    return texts[refusal];
}
