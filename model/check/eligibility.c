/* A job gets only what exists and is open to it. */
#include "model/check/rules.h"

static const char *why_node_is_closed(const Checker *checker, const Ask *ask, int node)
{
    if (!nodeset_has(checker->ledger.up, node))
        return "is not in service";
    if (!nodeset_has(ask->partition->nodes, node))
        return "is not in the job's partition";
    if (!nodeset_has(ask->eligible, node))
        return "is excluded, or lacks the job's features";
    return NULL;
}

static const char *why_share_is_closed(const Checker *checker, const JobRun *run,
                                       const NodeShare *share)
{
    const NodeKind *kind = node_kind(checker, share->node);
    const Request *request = run->job->request;
    bool sets_own_spec = request->core_spec || request->thread_spec;
    if (coreset_next(&share->cores, kind->cores) >= 0)
        return "lacks some of the job's CPUs";
    if (!sets_own_spec && coreset_overlaps(&share->cores, &kind->spec_cores))
        return "keeps some of the job's cores for the system";
    GRANTS_EACH (grant, run->placement, share)
        if (grant->unit >= kind->unit_count)
            return "lacks some of the job's GRES";
    return NULL;
}

void check_eligibility(Checker *checker, const JobRun *run, const Ask *ask)
{
    PLACEMENT_EACH (share, run->placement) {
        const char *why = why_node_is_closed(checker, ask, share->node);
        if (!why)
            why = why_share_is_closed(checker, run, share);
        if (why)
            raise_anomaly(checker, ANOMALY_INELIGIBLE_RESOURCE, run, share->node, "%s %s",
                          node_name(checker, share->node), why);
    }
}
