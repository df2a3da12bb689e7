/* The controller's counters agree with a recount of the running jobs. */
#include "model/check/rules.h"

#include <inttypes.h>

static void compare(Checker *checker, int node, const char *what, int64_t counted, int64_t held)
{
    const NodeLedger *ledger = &checker->ledger.nodes[node];
    if (counted == held)
        return;
    /* The job to name is one that holds GRES, if any does. */
    const JobRun *run = NULL;
    for (int i = 0; i < ledger->holding_count; i++)
        if (!run || ledger->holdings[i].share->grant_count)
            run = ledger->holdings[i].run;
    raise_anomaly(checker, ANOMALY_LEDGER_DRIFT, run, node,
                  "on %s a counter of %s says %" PRId64 ", but the running jobs hold %" PRId64,
                  node_name(checker, node), what, counted, held);
}

void check_counters(Checker *checker, int node)
{
    const NodeKind *kind = node_kind(checker, node);
    const NodeLoad *load = &checker->ledger.nodes[node].load;
    NodeTally tally;
    checker->counters.read(checker->counters.self, node, &tally);
    compare(checker, node, "CPUs", tally.cpus, load->cpus);
    compare(checker, node, "memory", tally.mem_mb, load->mem_mb);
    for (int unit = 0; unit < kind->unit_count; unit++)
        if (!kind->units[unit].no_consume)
            compare(checker, node, kind->units[unit].name, tally.gres[unit], load->gres[unit]);
}

/* In the words of the controller's log. */
static void release(Checker *checker, const JobRun *run, int node, const char *resource,
                    const char *counter, int64_t counted, int64_t released)
{
    if (counted >= released)
        return;
    g_autofree char *job = job_label(run);
    raise_anomaly(checker, ANOMALY_LEDGER_UNDERFLOW, run, node,
                  "%s: job %s dealloc node %s %s underflow (%" PRId64 " %" PRId64 ")", resource,
                  job, node_name(checker, node), counter, counted, released);
}

void check_release(Checker *checker, const JobRun *run)
{
    PLACEMENT_EACH (share, run->placement) {
        const GresUnit *units = node_kind(checker, share->node)->units;
        NodeTally tally;
        checker->counters.read(checker->counters.self, share->node, &tally);
        release(checker, run, share->node, "mem", "memory", tally.mem_mb, share->mem_mb);
        GRANTS_EACH (grant, run->placement, share) {
            if (units[grant->unit].no_consume || tally.gres[grant->unit] >= grant->count)
                continue;
            g_autofree char *resource = g_strconcat("gres/", units[grant->unit].name, NULL);
            release(checker, run, share->node, resource, "topo gres count", tally.gres[grant->unit],
                    grant->count);
        }
    }
}
