#include "sim/controller/priority.h"

#include "sim/controller/catalogue.h"
#include "sim/controller/shares.h"

/* priority/basic counts down from here, a submission at a time. */
static const double TOP_PRIORITY = 0xffff0000;

struct Priorities {
    Controller *ctld;
    const PrioritySettings *settings;
    WeightedTres *tres_weights;
    /* What factors are measured against, as of this version of the site. */
    int site_version;
    double nodes, cpus, top_association, top_qos, top_partition;
    double *tres_in_partition; /* by partition, then by weight */
};

static int association_priority(const Controller *ctld, const Association *association)
{
    return association ? (int)value_at(association->priority, association->priority_changes,
                                       ctld->accounts_modified_at)
                       : 0;
}

int qos_priority(const Controller *ctld, const Qos *qos)
{
    return qos ? (int)value_at(qos->priority, qos->priority_changes, ctld->accounts_modified_at)
               : 0;
}

static void measure_partition(const Priorities *priorities, const Partition *partition)
{
    const Controller *ctld = priorities->ctld;
    int weights = priorities->settings->tres_weight_count;
    if (!weights)
        return;
    g_autoptr(NodeSet) nodes = nodeset_dup(partition->nodes);
    nodeset_and(nodes, ctld->present);
    g_autofree WeightedTres *prices =
        tres_parse_weights(partition->billing_weights, partition->billing_weight_count);
    Billing billing = {prices, partition->billing_weight_count, priorities->settings};
    for (int w = 0; w < weights; w++) {
        const Tres *tres = &priorities->tres_weights[w].tres;
        priorities->tres_in_partition[partition->index * weights + w] =
            (double)(tres->kind == TRES_BILLING ? tres_billing_capacity(&billing, ctld->site, nodes)
                                                : tres_capacity(tres, ctld->site, nodes));
    }
}

static void take_measure(Priorities *priorities)
{
    const Controller *ctld = priorities->ctld;
    const Accounts *accounts = &ctld->site->accounts;
    priorities->site_version = ctld->status.site_version;
    priorities->nodes = nodeset_count(ctld->present);
    priorities->cpus = (double)tres_capacity(&(Tres){TRES_CPU}, ctld->site, ctld->present);
    priorities->top_association = priorities->top_qos = priorities->top_partition = 1;
    for (int i = 0; i < accounts->association_count; i++)
        priorities->top_association = MAX(priorities->top_association,
                                          association_priority(ctld, &accounts->associations[i]));
    for (int i = 0; i < accounts->qos_count; i++)
        priorities->top_qos = MAX(priorities->top_qos, qos_priority(ctld, &accounts->qos[i]));
    for (int i = 0; i < ctld->cluster->partition_count; i++) {
        const Partition *partition = ctld->partitions[i];
        priorities->top_partition = MAX(priorities->top_partition, partition->priority_job_factor);
        measure_partition(priorities, partition);
    }
}

Priorities *priorities_new(Controller *ctld)
{
    const PrioritySettings *settings = &ctld->site->priority;
    Priorities *priorities = g_new(Priorities, 1);
    *priorities = (Priorities){
        .ctld = ctld,
        .settings = settings,
        .tres_weights = tres_parse_weights(settings->tres_weights, settings->tres_weight_count),
        .site_version = -1,
        .tres_in_partition =
            g_new0(double, (size_t)ctld->cluster->partition_count * settings->tres_weight_count),
    };
    return priorities;
}

void priorities_free(Priorities *priorities)
{
    g_free(priorities->tres_weights);
    g_free(priorities->tres_in_partition);
    g_free(priorities);
}

/* A job that has been tried counts the CPUs that it would get: whole cores, or whole nodes. Slurm
 * takes those of its last try, and we those of the empty partition. */
static int size_in_cpus(const Controller *ctld, const JobRecord *record, bool was_tested)
{
    RequestShape *shape = record->entries->shape;
    return was_tested && shape_typical_placement(ctld, shape) ? shape->typical_totals.cpus
                                                              : shape->needs->requested.cpus;
}

/* The mean of the job's part of the CPUs and of the nodes, of which its least number counts. */
static double size_factor(const Priorities *priorities, const QueueEntry *entry, bool was_tested)
{
    if (!priorities->nodes || !priorities->settings->weight_job_size)
        return 0;
    double nodes = entry->shape->needs->requested.nodes / priorities->nodes,
           cpus = size_in_cpus(priorities->ctld, entry->record, was_tested) / priorities->cpus;
    double factor = (nodes + cpus) / 2;
    if (priorities->settings->small_relative_to_time)
        factor = MAX(nodes, cpus) / MAX(1, entry->limit_s / (double)MINUTE_S);
    return CLAMP(priorities->settings->favor_small ? 1 - factor : factor, 0, 1);
}

static const JobAssoc *first_named_assoc(const JobRecord *record)
{
    const GPtrArray *assocs = record->resolved->assocs;
    const char *names = record->run.job->terms->partition;
    for (guint i = 0; assocs->len > 1 && i < assocs->len; i++) {
        const JobAssoc *assoc = assocs->pdata[i];
        size_t length = strlen(assoc->partition->name);
        if (!g_ascii_strncasecmp(names, assoc->partition->name, length) && names[length] == ',')
            return assoc;
    }
    return first_assoc(record);
}

/* A job has one ReqTRES, with the defaults and billing weights of the partition that it names
 * first, whether or not it can run there. */
static TresUse requested_tres(const Controller *ctld, const QueueEntry *entry)
{
    QueueEntry first = *entry;
    first.assoc = first_named_assoc(entry->record);
    RequestShape *shape =
        catalogue_shape(ctld->catalogue, entry->shape->request, first.assoc->partition);
    first.shape = shape->demand ? shape : entry->shape;
    return entry_tres_use(ctld->cluster, &first, NULL);
}

/* Each resource counts by the job's part of what the queue entry's partition has. */
static double tres_points(const Priorities *priorities, const QueueEntry *entry)
{
    int weights = priorities->settings->tres_weight_count;
    if (!weights)
        return 0;
    TresUse use = requested_tres(priorities->ctld, entry);
    double points = 0;
    for (int w = 0; w < weights; w++) {
        const WeightedTres *item = &priorities->tres_weights[w];
        double whole =
            priorities->settings->no_normal_tres
                ? 1
                : priorities->tres_in_partition[entry->assoc->partition->index * weights + w];
        if (whole > 0)
            points += item->weight * ((double)tres_amount(&item->tres, &use) / whole);
    }
    return points;
}

static double points(uint32_t weight, int value, double top, bool as_is)
{
    return weight * (as_is ? value : value / top);
}

static double fixed_points(const Priorities *priorities, const QueueEntry *entry, bool was_tested)
{
    const PrioritySettings *settings = priorities->settings;
    const JobAssoc *assoc = entry->assoc;
    return points(settings->weight_assoc,
                  association_priority(priorities->ctld, assoc->association),
                  priorities->top_association, settings->no_normal_assoc) +
           settings->weight_job_size * size_factor(priorities, entry, was_tested) +
           points(settings->weight_partition, assoc->partition->priority_job_factor,
                  priorities->top_partition, settings->no_normal_part) +
           points(settings->weight_qos, qos_priority(priorities->ctld, assoc->qos),
                  priorities->top_qos, settings->no_normal_qos) +
           tres_points(priorities, entry);
}

void priority_prepare(Controller *ctld, QueueEntry *entry, bool was_tested)
{
    Priorities *priorities = ctld->priorities;
    if (priorities->site_version != priorities->ctld->status.site_version)
        take_measure(priorities);
    const JobRecord *record = entry->record;
    double base = priorities->settings->multifactor ? fixed_points(priorities, entry, was_tested)
                                                    : TOP_PRIORITY - record->submission;
    entry->fixed_priority = base - record->run.job->terms->nice;
    entry->rank = (uint64_t)(entry->reservation != NULL) << 63 |
                  (uint64_t)entry->assoc->partition->priority_tier << 32;
}

void priority_update(Controller *ctld, QueueEntry *entry)
{
    const PrioritySettings *settings = &ctld->site->priority;
    double priority = entry->fixed_priority;
    Time tick = ctld->status.last_priority_calc;
    if (settings->multifactor && tick > entry->accrues_from) {
        Time age_s = tick - entry->accrues_from;
        priority += settings->weight_age *
                    (age_s < settings->max_age_s ? (double)age_s / settings->max_age_s : 1);
    }
    if (entry->assoc->share)
        priority += settings->weight_fairshare * shares_factor(ctld->shares, entry->assoc->share);
    entry->priority = (uint32_t)CLAMP(priority, 1, UINT32_MAX);
    entry->rank = (entry->rank & ~(uint64_t)UINT32_MAX) | entry->priority;
}
