#include "sim/controller/queue_entries.h"

#include "sim/controller/catalogue.h"
#include "sim/controller/lifecycle.h"
#include "sim/controller/reservations.h"

/* Why a partition cannot run a job: its pending reason, and the refusal if limits are enforced. */
typedef struct {
    const Reason *reason;
    Refusal refusal;
} PartitionCheck;

static int time_limit_s(const Job *job, const JobAssoc *assoc)
{
    const Partition *partition = assoc->partition;
    bool unbound = assoc->qos && assoc->qos->overrides_time_limit;
    if (job->limit_s && job->terms->min_limit_s && !unbound)
        return MAX(job->terms->min_limit_s,
                   MIN(job->limit_s, MIN(partition->max_time_s, assoc->max_time_s)));
    if (job->limit_s)
        return job->limit_s;
    if (partition->default_time_s)
        return partition->default_time_s;
    return unbound && assoc->max_time_s != UNLIMITED
               ? assoc->max_time_s
               : MIN(partition->max_time_s, assoc->max_time_s);
}

static bool breaks_node_limits(const JobAssoc *assoc, const RequestShape *shape)
{
    const Partition *partition = assoc->partition;
    const Needs *needs = shape->needs;
    const Qos *qos = assoc->qos;
    if (shape->refusal && needs->requested.nodes > nodeset_count(partition->nodes))
        return true;
    if (MAX(needs->requested.nodes, needs->max_nodes) > partition->max_nodes &&
        !(qos && qos->overrides_max_nodes))
        return true;
    return needs->max_nodes && needs->max_nodes < partition->min_nodes &&
           !(qos && qos->overrides_min_nodes);
}

static bool breaks_time_limit(const QueueEntry *entry)
{
    const JobAssoc *assoc = entry->assoc;
    return entry->limit_s > assoc->partition->max_time_s &&
           !(assoc->qos && assoc->qos->overrides_time_limit);
}

static bool redefinition_ahead(const Controller *ctld)
{
    for (int i = ctld->site->change_count; i-- && ctld->site->changes[i].time >= ctld->clock.now;)
        if (ctld->site->changes[i].partition)
            return true;
    return false;
}

/* The PartitionRule set from which a job that really ran is exempt. A partition's state is never
 * waived if the site has dated changes of it, since those say what it really was. */
static unsigned waived_rules(const Controller *ctld, const JobAssoc *assoc)
{
    const Partition *partition = assoc->partition;
    unsigned kept = partition->tightened & ~(assoc->was_denied ? RULE_ACCESS : 0U);
    if (partition != &ctld->cluster->partitions[partition->index] || redefinition_ahead(ctld))
        kept |= RULE_STATE;
    return ~kept;
}

/* A refusal without a reason holds whatever EnforcePartLimits says. */
static PartitionCheck check_partition(const Controller *ctld, const QueueEntry *entry,
                                      unsigned waived)
{
    const JobAssoc *assoc = entry->assoc;
    const RequestShape *shape = entry->shape;
    PartitionState state = waived & RULE_STATE ? PARTITION_UP : assoc->partition->state;
    if (state == PARTITION_INACTIVE ||
        (state == PARTITION_DRAIN && entry->record->run.job->submit == ctld->clock.now))
        return (PartitionCheck){NULL, REFUSED_PARTITION_STATE};
    if (shape->refusal && !shape->demand)
        return (PartitionCheck){NULL, shape->refusal};
    if (shape->needs->over_cpu_limit)
        return (PartitionCheck){&reason_partition_config, REFUSED_TOO_MANY_CPUS};
    if (!(waived & RULE_NODES) && breaks_node_limits(assoc, shape))
        return (PartitionCheck){&reason_partition_nodes, REFUSED_NODE_COUNT};
    if (!(waived & RULE_ACCESS) && !assoc->admitted_to_partition)
        return (PartitionCheck){&reason_partition_config, REFUSED_PARTITION_ACCESS};
    if (shape->refusal && !entry->record->immediate)
        return (PartitionCheck){NULL, shape->refusal};
    if (!(waived & RULE_TIME) && breaks_time_limit(entry))
        return (PartitionCheck){&reason_partition_time, REFUSED_TIME_LIMIT};
    if (!(waived & RULE_MEMORY) && shape->needs->over_memory_limit)
        return (PartitionCheck){&reason_memory_limit, REFUSED_MEMORY_LIMIT};
    return (PartitionCheck){state == PARTITION_DOWN ? &reason_partition_down : NULL};
}

static void describe_request(JobRecord *record, const QueueEntry *entry)
{
    run_set_assoc(&record->run, entry->assoc);
    record->run.limit_s = entry->limit_s;
    record->run.totals = entry->shape->needs->requested;
}

/* Under EnforcePartLimits=NO the controller keeps a job that its partition will never run. One
 * that is withdrawn for that counts as rejected. */
static bool may_wait_on_partition(const Controller *ctld, const Job *job)
{
    return ctld->cluster->enforce_part_limits == ENFORCE_NO &&
           (!(job->directives & WITHDRAWN_IF_UNRUNNABLE) || job->cancel != TIME_NEVER ||
            redefinition_ahead(ctld));
}

static QueueEntry *entry_new(Controller *ctld, JobRecord *record, int option)
{
    const Job *job = record->run.job;
    const JobAssoc *assoc = record->resolved->assocs->pdata[option];
    RequestShape *shape = catalogue_shape(ctld->catalogue, job->request, assoc->partition);
    int limit_s = time_limit_s(job, assoc);
    int planned_s = MIN(limit_s, job->terms->min_limit_s ? job->terms->min_limit_s : YEAR_S);
    QueueEntry *entry = slab_take(&ctld->entries);
    *entry = (QueueEntry){record,
                          shape,
                          assoc,
                          limit_s,
                          planned_s,
                          option,
                          record->run.reservation,
                          .sequence = record->run.sequence};
    return entry;
}

/* Copies the job's queue entries for each reservation that attracts them. `tail` ends their list.
 */
static void add_magnetic_entries(Controller *ctld, const JobRecord *record, QueueEntry **tail)
{
    for (const QueueEntry *own = record->entries; own && !own->reservation; own = own->next)
        for (guint i = 0; i < ctld->reservations->len; i++) {
            if (!reservations_attract(ctld, reservations_at(ctld, i), own))
                continue;
            QueueEntry *entry = *tail = entry_new(ctld, own->record, own->option);
            entry->reservation = reservations_at(ctld, i);
            tail = &entry->next;
        }
}

static Refusal create(Controller *ctld, JobRecord *record, bool exempt)
{
    PartitionCheck last = {0};
    QueueEntry **tail = &record->entries;
    for (guint i = 0; i < record->resolved->assocs->len; i++) {
        QueueEntry *entry = entry_new(ctld, record, (int)i);
        PartitionCheck check =
            check_partition(ctld, entry, exempt ? waived_rules(ctld, entry->assoc) : 0);
        bool valid = !check.reason && !check.refusal;
        if (i == 0 || (valid && !record->entries))
            describe_request(record, entry);
        if (valid) {
            *tail = entry;
            tail = &entry->next;
            continue;
        }
        slab_return(&ctld->entries, entry);
        if (check.reason && check.refusal && ctld->cluster->enforce_part_limits == ENFORCE_ALL) {
            entries_discard(ctld, record);
            return check.refusal;
        }
        if (check.reason || !last.reason)
            last = check;
    }
    add_magnetic_entries(ctld, record, tail);
    record->partition_reason = record->entries ? NULL : last.reason;
    return record->entries || (last.reason && may_wait_on_partition(ctld, record->run.job))
               ? NOT_REFUSED
               : last.refusal;
}

Refusal entries_create(Controller *ctld, JobRecord *record)
{
    const Job *job = record->run.job;
    const ResolvedTerms *resolved = record->resolved =
        catalogue_resolve(ctld->catalogue, job->terms);
    if (resolved->refusal)
        return resolved->refusal;
    if (resolved->unknown_license && !(job->directives & IGNORES_UNKNOWN_NAMES))
        return REFUSED_LICENSE;
    if (resolved->unknown_license)
        notes_add(ctld->notes, NOTE_ASSUMED,
                  "licence '%s' is not in Licenses=, so it is taken to be plentiful",
                  resolved->unknown_license);
    reservations_follow(ctld, record);
    Refusal refusal = create(ctld, record, false);
    if (record->entries || !(job->directives & EXEMPT_FROM_REFUSAL))
        return refusal;
    refusal = create(ctld, record, true);
    record->run.exempted |= record->entries != NULL;
    return refusal;
}

void entries_discard(Controller *ctld, JobRecord *record)
{
    for (QueueEntry *entry = g_steal_pointer(&record->entries); entry; entry = entry->next)
        slab_return(&ctld->entries, entry);
}
