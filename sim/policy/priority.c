#include "sim/policy/priority.h"

#include "sim/engine/catalogue.h"
#include "sim/policy/shares.h"

/* priority/basic counts down from here, a submission at a time. */
static const double TOP_PRIORITY = 0xffff0000;

struct Priorities {
    Engine *engine;
    const PrioritySettings *settings;
    WeightedTres *tres_weights;
    /* What factors are measured against, as of this version of the site. */
    int site_version;
    double nodes, cpus, top_association, top_qos, top_partition;
    double *tres_in_partition; /* by partition, then by weight */
};

static int association_priority(const Engine *engine, const Association *association)
{
    return association ? (int)value_at(association->priority, association->priority_changes,
                                       engine->accounts_modified_at)
                       : 0;
}

int qos_priority(const Engine *engine, const Qos *qos)
{
    return qos ? (int)value_at(qos->priority, qos->priority_changes, engine->accounts_modified_at)
               : 0;
}

static void measure_partition(const Priorities *priorities, const Partition *partition)
{
    const Engine *engine = priorities->engine;
    int weights = priorities->settings->tres_weight_count;
    if (!weights)
        return;
    g_autoptr(NodeSet) nodes = nodeset_dup(partition->nodes);
    nodeset_and(nodes, engine->present);
    g_autofree WeightedTres *prices =
        tres_parse_weights(partition->billing_weights, partition->billing_weight_count);
    Billing billing = {prices, partition->billing_weight_count, priorities->settings};
    for (int w = 0; w < weights; w++) {
        const Tres *tres = &priorities->tres_weights[w].tres;
        priorities->tres_in_partition[partition->index * weights + w] =
            (double)(tres->kind == TRES_BILLING
                         ? tres_billing_capacity(&billing, engine->site, nodes)
                         : tres_capacity(tres, engine->site, nodes));
    }
}

static void take_measure(Priorities *priorities)
{
    const Engine *engine = priorities->engine;
    const Accounts *accounts = &engine->site->accounts;
    priorities->site_version = engine->site_version;
    priorities->nodes = nodeset_count(engine->present);
    priorities->cpus = (double)tres_capacity(&(Tres){TRES_CPU}, engine->site, engine->present);
    priorities->top_association = priorities->top_qos = priorities->top_partition = 1;
    for (int i = 0; i < accounts->association_count; i++)
        priorities->top_association = MAX(priorities->top_association,
                                          association_priority(engine, &accounts->associations[i]));
    for (int i = 0; i < accounts->qos_count; i++)
        priorities->top_qos = MAX(priorities->top_qos, qos_priority(engine, &accounts->qos[i]));
    for (int i = 0; i < engine->cluster->partition_count; i++) {
        const Partition *partition = engine->partitions[i];
        priorities->top_partition = MAX(priorities->top_partition, partition->priority_job_factor);
        measure_partition(priorities, partition);
    }
}

Priorities *priorities_new(Engine *engine)
{
    const PrioritySettings *settings = &engine->site->priority;
    Priorities *priorities = g_new(Priorities, 1);
    *priorities = (Priorities){
        .engine = engine,
        .settings = settings,
        .tres_weights = tres_parse_weights(settings->tres_weights, settings->tres_weight_count),
        .site_version = -1,
        .tres_in_partition =
            g_new0(double, (size_t)engine->cluster->partition_count * settings->tres_weight_count),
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
static int size_in_cpus(const Engine *engine, const Entry *entry, bool was_tried)
{
    Shape *shape = entry->tickets->shape;
    return was_tried && catalogue_typical_placement(engine->catalogue, shape)
               ? shape->typical_totals.cpus
               : shape->needs->requested.cpus;
}

/* The mean of the job's part of the CPUs and of the nodes, of which its least number counts. */
static double size_factor(const Priorities *priorities, const Ticket *ticket, bool was_tried)
{
    if (!priorities->nodes || !priorities->settings->weight_job_size)
        return 0;
    double nodes = ticket->shape->needs->requested.nodes / priorities->nodes,
           cpus = size_in_cpus(priorities->engine, ticket->entry, was_tried) / priorities->cpus;
    double factor = (nodes + cpus) / 2;
    if (priorities->settings->small_relative_to_time)
        factor = MAX(nodes, cpus) / MAX(1, ticket->limit_s / (double)MINUTE_S);
    return CLAMP(priorities->settings->favor_small ? 1 - factor : factor, 0, 1);
}

static const Contract *first_named_contract(const Entry *entry)
{
    const GPtrArray *contracts = entry->standing->contracts;
    const char *names = entry->run.job->terms->partition;
    for (guint i = 0; contracts->len > 1 && i < contracts->len; i++) {
        const Contract *contract = contracts->pdata[i];
        size_t length = strlen(contract->partition->name);
        if (!g_ascii_strncasecmp(names, contract->partition->name, length) && names[length] == ',')
            return contract;
    }
    return first_contract(entry);
}

/* A job has one ReqTRES, with the defaults and billing weights of the partition that it names
 * first, whether or not it can run there. */
static Holding requested_tres(const Engine *engine, const Ticket *ticket)
{
    Ticket first = *ticket;
    first.contract = first_named_contract(ticket->entry);
    Shape *shape =
        catalogue_shape(engine->catalogue, ticket->shape->request, first.contract->partition);
    first.shape = shape->demand ? shape : ticket->shape;
    return ticket_holding(engine->cluster, &first, NULL);
}

/* Each resource counts by the job's part of what the ticket's partition has. */
static double tres_points(const Priorities *priorities, const Ticket *ticket)
{
    int weights = priorities->settings->tres_weight_count;
    if (!weights)
        return 0;
    Holding holding = requested_tres(priorities->engine, ticket);
    double points = 0;
    for (int w = 0; w < weights; w++) {
        const WeightedTres *item = &priorities->tres_weights[w];
        double whole =
            priorities->settings->no_normal_tres
                ? 1
                : priorities->tres_in_partition[ticket->contract->partition->index * weights + w];
        if (whole > 0)
            points += item->weight * ((double)tres_amount(&item->tres, &holding) / whole);
    }
    return points;
}

static double points(uint32_t weight, int value, double top, bool as_is)
{
    return weight * (as_is ? value : value / top);
}

static double fixed_points(const Priorities *priorities, const Ticket *ticket, bool was_tried)
{
    const PrioritySettings *settings = priorities->settings;
    const Contract *contract = ticket->contract;
    return points(settings->weight_assoc,
                  association_priority(priorities->engine, contract->association),
                  priorities->top_association, settings->no_normal_assoc) +
           settings->weight_job_size * size_factor(priorities, ticket, was_tried) +
           points(settings->weight_partition, contract->partition->priority_job_factor,
                  priorities->top_partition, settings->no_normal_part) +
           points(settings->weight_qos, qos_priority(priorities->engine, contract->qos),
                  priorities->top_qos, settings->no_normal_qos) +
           tres_points(priorities, ticket);
}

void priority_prepare(Priorities *priorities, Ticket *ticket, bool was_tried)
{
    if (priorities->site_version != priorities->engine->site_version)
        take_measure(priorities);
    const Entry *entry = ticket->entry;
    double base = priorities->settings->multifactor ? fixed_points(priorities, ticket, was_tried)
                                                    : TOP_PRIORITY - entry->submission;
    ticket->fixed_priority = base - entry->run.job->terms->nice;
}

uint32_t priority_of(const Priorities *priorities, const Ticket *ticket)
{
    const PrioritySettings *settings = priorities->settings;
    double priority = ticket->fixed_priority;
    Time tick = priorities->engine->last_priority_tick;
    if (settings->multifactor && tick > ticket->accrues_from) {
        Time age_s = tick - ticket->accrues_from;
        priority += settings->weight_age *
                    (age_s < settings->max_age_s ? (double)age_s / settings->max_age_s : 1);
    }
    if (ticket->contract->share)
        priority += settings->weight_fairshare *
                    shares_factor(priorities->engine->shares, ticket->contract->share);
    return (uint32_t)CLAMP(priority, 1, UINT32_MAX);
}
