#include "sim/engine/recorded.h"

#include "sim/engine/catalogue.h"
#include "sim/engine/lifecycle.h"

/* Today's files may not know the job's partition or account; it ran all the same. */
static void describe(Engine *engine, Entry *entry)
{
    const Job *job = entry->run.job;
    const GPtrArray *contracts = catalogue_standing(engine->catalogue, job->terms)->contracts;
    if (contracts->len)
        run_set_contract(&entry->run, contracts->pdata[0]);
    if (engine->cluster->partition_count) {
        const Partition *partition =
            entry->run.partition ? entry->run.partition : engine->partitions[0];
        entry->run.totals =
            catalogue_shape(engine->catalogue, job->request, partition)->needs->requested;
    }
}

void recorded_submit(Engine *engine, Entry *entry)
{
    const Job *job = entry->run.job;
    const History *history = job->history;
    Time start = history ? history->start : TIME_NEVER;
    describe(engine, entry);
    entry->run.eligible = history && history->eligible != TIME_NEVER
                              ? MAX(job->submit, MIN(start, history->eligible))
                              : job->submit;
    TELL(engine, submitted, &entry->run);
    if (start != TIME_NEVER)
        entry->recorded_start_event =
            events_add(&engine->events, MAX(engine->now, start), EVENT_RECORDED_START, entry);
    else if (job->cancel != TIME_NEVER)
        entry->give_up_event =
            events_add(&engine->events, MAX(engine->now, job->cancel), EVENT_GIVE_UP, entry);
    else if (job->outcome != JOB_PENDING)
        notes_add(engine->notes, NOTE_SKIPPED,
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

static Placement *recorded_placement(const Engine *engine, const JobRun *run)
{
    const char *nodelist = run->job->history->nodelist;
    if (engine->cluster->is_pool)
        return spread_evenly(engine->present, &run->totals);
    g_autoptr(NodeSet) nodes =
        nodelist ? cluster_parse_nodes(engine->cluster, nodelist, NULL) : NULL;
    if (nodelist && !nodes)
        notes_add(engine->notes, NOTE_ASSUMED,
                  "a job ran on nodes that the configuration lacks, so it has no placement");
    return nodes ? spread_evenly(nodes, &run->totals) : NULL;
}

void recorded_start(Engine *engine, Entry *entry)
{
    JobRun *run = &entry->run;
    const History *history = run->job->history;
    if (history->cpus)
        run->totals = (Totals){history->nodes ? history->nodes : run->totals.nodes, history->cpus,
                               history->gpus ? history->gpus : run->totals.gpus,
                               history->mem_mb ? history->mem_mb : run->totals.mem_mb};
    entry->phase = PHASE_RUNNING;
    run->state = JOB_RUNNING;
    run->attempt = 1;
    run->starter = STARTED_AS_RECORDED;
    run->start = engine->now;
    run->placement = recorded_placement(engine, run);
    entry->awaited_event =
        events_add(&engine->events, engine->now + run->job->runtime_s, EVENT_END, entry);
    TELL(engine, started, run);
}

void recorded_end(Engine *engine, Entry *entry)
{
    JobRun *run = &entry->run;
    run->state = run->job->outcome;
    run->end = engine->now;
    TELL(engine, stopped, run);
    g_free((Placement *)g_steal_pointer(&run->placement));
    job_finish(engine, entry, run->state);
}
