#include "sim/engine/recorded.h"

#include "sim/engine/catalogue.h"
#include "sim/engine/lifecycle.h"

static const History *history_of(const Entry *entry)
{
    return entry->earlier ? &entry->earlier->history : entry->run.job->history;
}

/* Today's files may not know the job's partition or account; it ran all the same. */
static void describe(Engine *engine, Entry *entry)
{
    const Job *job = entry->run.job;
    const History *history = history_of(entry);
    const GPtrArray *contracts = catalogue_standing(engine->catalogue, job->terms)->contracts;
    for (guint i = 0; i < contracts->len; i++) {
        const Contract *contract = contracts->pdata[i];
        if (i == 0 || (history && !g_strcmp0(history->partition, contract->partition->name)))
            run_set_contract(&entry->run, contract);
    }
    if (engine->cluster->partition_count) {
        const Partition *partition =
            entry->run.partition ? entry->run.partition : engine->partitions[0];
        entry->run.totals =
            catalogue_shape(engine->catalogue, job->request, partition)->needs->requested;
    }
}

/* Lets the next attempt start when it did. False if the trace does not tell when. */
static bool await_start(Engine *engine, Entry *entry)
{
    const History *history = history_of(entry);
    Time start = history ? history->start : TIME_NEVER;
    entry->run.eligible = history && history->eligible != TIME_NEVER
                              ? MAX(engine->now, MIN(start, history->eligible))
                              : engine->now;
    if (start != TIME_NEVER)
        entry->recorded_start_event =
            events_add(&engine->events, MAX(engine->now, start), EVENT_RECORDED_START, entry);
    return start != TIME_NEVER;
}

void recorded_submit(Engine *engine, Entry *entry)
{
    const Job *job = entry->run.job;
    entry->earlier = job->earlier;
    describe(engine, entry);
    bool starts = await_start(engine, entry);
    TELL(engine, submitted, &entry->run);
    if (!starts && job->cancel != TIME_NEVER)
        entry->give_up_event =
            events_add(&engine->events, MAX(engine->now, job->cancel), EVENT_GIVE_UP, entry);
    else if (!starts && job->outcome != JOB_PENDING)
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

static Placement *recorded_placement(const Engine *engine, const Entry *entry)
{
    const char *nodelist = history_of(entry)->nodelist;
    if (engine->cluster->is_pool)
        return spread_evenly(engine->present, &entry->run.totals);
    g_autoptr(NodeSet) nodes =
        nodelist ? cluster_parse_nodes(engine->cluster, nodelist, NULL) : NULL;
    if (nodelist && !nodes)
        notes_add(engine->notes, NOTE_ASSUMED,
                  "a job ran on nodes that the configuration lacks, so it has no placement");
    return nodes ? spread_evenly(nodes, &entry->run.totals) : NULL;
}

/* What the record leaves out is as requested, but memory that is no resource is not held. */
static Totals recorded_totals(const Engine *engine, const Entry *entry)
{
    const History *history = history_of(entry);
    const Partition *partition = entry->run.partition;
    Totals asked = entry->run.totals;
    if (!(partition ? partition->selection : engine->cluster->selection).tracks_memory)
        asked.mem_mb = 0;
    if (!history->cpus)
        return asked;
    return (Totals){history->nodes ? history->nodes : asked.nodes, history->cpus,
                    history->gpus ? history->gpus : asked.gpus,
                    history->mem_mb && asked.mem_mb ? history->mem_mb : asked.mem_mb};
}

void recorded_start(Engine *engine, Entry *entry)
{
    JobRun *run = &entry->run;
    describe(engine, entry);
    run->totals = recorded_totals(engine, entry);
    entry->phase = PHASE_RUNNING;
    run_begin_attempt(run, engine->now, STARTED_AS_RECORDED);
    run->placement = recorded_placement(engine, entry);
    entry->awaited_event =
        events_add(&engine->events, engine->now + entry_runtime_s(entry), EVENT_END, entry);
    TELL(engine, started, run);
}

void recorded_end(Engine *engine, Entry *entry)
{
    JobRun *run = &entry->run;
    const EarlierAttempt *ended = entry->earlier;
    run->state = ended ? ended->outcome : run->job->outcome;
    run->end = engine->now;
    TELL(engine, stopped, run);
    g_free((Placement *)g_steal_pointer(&run->placement));
    entry->earlier = ended ? ended->next : NULL;
    if (!ended || !await_start(engine, entry)) {
        job_finish(engine, entry, run->state);
        return;
    }
    if (ended->outcome != JOB_REQUEUED)
        run->wait_s += run->eligible - engine->now;
    entry->phase = PHASE_OUTSIDE;
    run->state = JOB_PENDING;
}
