#include "sim/controller/recorded.h"

#include "sim/controller/catalogue.h"
#include "sim/controller/lifecycle.h"

static const History *history_of(const JobRecord *record)
{
    return record->earlier ? &record->earlier->history : record->run.job->history;
}

/* Today's files may not know the job's partition or account; it ran all the same. */
static void describe(Controller *ctld, JobRecord *record)
{
    const Job *job = record->run.job;
    const History *history = history_of(record);
    const GPtrArray *assocs = catalogue_resolve(ctld->catalogue, job->terms)->assocs;
    for (guint i = 0; i < assocs->len; i++) {
        const JobAssoc *assoc = assocs->pdata[i];
        if (i == 0 || (history && !g_strcmp0(history->partition, assoc->partition->name)))
            run_set_assoc(&record->run, assoc);
    }
    if (ctld->cluster->partition_count) {
        const Partition *partition =
            record->run.partition ? record->run.partition : ctld->partitions[0];
        record->run.totals =
            catalogue_shape(ctld->catalogue, job->request, partition)->needs->requested;
    }
}

/* Lets the next attempt start when it did. False if the trace does not tell when. */
static bool await_start(Controller *ctld, JobRecord *record)
{
    const History *history = history_of(record);
    Time start = history ? history->start : TIME_NEVER;
    record->run.eligible = history && history->eligible != TIME_NEVER
                               ? MAX(ctld->clock.now, MIN(start, history->eligible))
                               : ctld->clock.now;
    if (start != TIME_NEVER)
        record->recorded_start_event = schedule_event(ctld, start, EVENT_RECORDED_START, record);
    return start != TIME_NEVER;
}

void recorded_submit(Controller *ctld, JobRecord *record)
{
    const Job *job = record->run.job;
    record->earlier = job->earlier;
    describe(ctld, record);
    bool starts = await_start(ctld, record);
    TELL(ctld, submitted, &record->run);
    if (!starts && job->cancel != TIME_NEVER)
        record->give_up_event = schedule_event(ctld, job->cancel, EVENT_GIVE_UP, record);
    else if (!starts && job->outcome != JOB_PENDING)
        notes_add(ctld->notes, NOTE_SKIPPED,
                  "the trace has no start time for a job, so it is shown as never started");
}

static int64_t even_part(int64_t total, int parts, int index)
{
    return total / parts + (index < total % parts);
}

/* sacct does not say how a job's CPUs and memory were spread over its nodes. */
static Placement *spread_evenly(const NodeSet *nodes, const Totals *totals)
{
    int count = nodeset_count(nodes), index = 0;
    if (!count)
        return NULL;
    g_autofree NodeShare *shares = g_new0(NodeShare, count);
    NODESET_EACH (node, nodes) {
        shares[index].node = shares[index].reader = node;
        shares[index].cpus = (int)even_part(totals->cpus, count, index);
        shares[index].mem_mb = even_part(totals->mem_mb, count, index);
        index++;
    }
    return placement_dup(&(Placement){.share_count = count, .shares = shares});
}

static Placement *recorded_placement(const Controller *ctld, const JobRecord *record)
{
    const char *nodelist = history_of(record)->nodelist;
    if (ctld->cluster->is_pool)
        return spread_evenly(ctld->present, &record->run.totals);
    g_autoptr(NodeSet) nodes = nodelist ? cluster_parse_nodes(ctld->cluster, nodelist, NULL) : NULL;
    if (nodelist && !nodes)
        notes_add(ctld->notes, NOTE_ASSUMED,
                  "a job ran on nodes that the configuration lacks, so it has no placement");
    return nodes ? spread_evenly(nodes, &record->run.totals) : NULL;
}

/* Amounts that the trace lacks are taken from the request. Untracked memory counts as none. */
static Totals recorded_totals(const Controller *ctld, const JobRecord *record)
{
    const History *history = history_of(record);
    const Partition *partition = record->run.partition;
    Totals asked = record->run.totals;
    if (!(partition ? partition->selection : ctld->cluster->selection).tracks_memory)
        asked.mem_mb = 0;
    if (!history->cpus)
        return asked;
    return (Totals){history->nodes ? history->nodes : asked.nodes, history->cpus,
                    history->gpus ? history->gpus : asked.gpus,
                    history->mem_mb && asked.mem_mb ? history->mem_mb : asked.mem_mb};
}

void recorded_start(Controller *ctld, JobRecord *record)
{
    JobRun *run = &record->run;
    describe(ctld, record);
    run->totals = recorded_totals(ctld, record);
    record->phase = PHASE_RUNNING;
    run_begin_attempt(run, ctld->clock.now, STARTED_AS_RECORDED);
    run->placement = recorded_placement(ctld, record);
    record->awaited_event =
        schedule_event(ctld, ctld->clock.now + record_runtime_s(record), EVENT_END, record);
    TELL(ctld, started, run);
}

void recorded_end(Controller *ctld, JobRecord *record)
{
    JobRun *run = &record->run;
    const EarlierAttempt *ended = record->earlier;
    run->state = ended ? ended->outcome : run->job->outcome;
    run->end = ctld->clock.now;
    TELL(ctld, stopped, run);
    g_free((Placement *)g_steal_pointer(&run->placement));
    record->earlier = ended ? ended->next : NULL;
    if (!ended || !await_start(ctld, record)) {
        job_finish(ctld, record, run->state);
        return;
    }
    if (ended->outcome != JOB_REQUEUED)
        run->wait_s += run->eligible - ctld->clock.now;
    record->phase = PHASE_INELIGIBLE;
    run->state = JOB_PENDING;
}
