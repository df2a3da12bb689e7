/* A request's GRES. Accounting tracks only the names and types in AccountingStorageTRES, so the
 * others show only in the options. */
#include "workloads/accounting/rebuild.h"
#include "workloads/capacity.h"
#include "workloads/sbatch/values.h"

#define GRES_EACH(item, request)                                                                   \
    for (const GresRequest *(item) = (request)->gres;                                              \
         (item) < (request)->gres + (request)->gres_count; (item)++)

static bool has_gres_type(const Cluster *cluster, const char *name)
{
    return !cluster || g_strv_contains(cluster->gres_types, name);
}

/* The database keeps TRES in lower case, but a request must spell a type as the nodes do. NULL if
 * no node of this kind has the GRES. */
static const GresUnit *find_unit(const NodeKind *kind, const GresRequest *gres)
{
    const GresUnit *found = NULL;
    for (const GresUnit *unit = kind->units; unit < kind->units + kind->unit_count; unit++) {
        if (unit->name == gres->name && (!gres->type || unit->type == gres->type))
            return unit;
        if (unit->name == gres->name && unit->type && !g_ascii_strcasecmp(unit->type, gres->type))
            found = unit;
    }
    return found;
}

/* On the node where the job ran, or else anywhere. */
static const GresUnit *find_on_site(const Evidence *evidence, const GresRequest *gres)
{
    if (evidence->node)
        return find_unit(evidence->node->kind, gres);
    const GresUnit *found = NULL;
    for (int k = 0; evidence->cluster && k < evidence->cluster->kind_count; k++) {
        const GresUnit *unit = find_unit(&evidence->cluster->kinds[k], gres);
        found = unit && (!found || unit->type == gres->type) ? unit : found;
    }
    return found;
}

/* The job's node may have been given other cards since. A node that has left is brought back with
 * what its jobs asked for. */
static const char *site_type(const Evidence *evidence, const GresRequest *gres)
{
    const GresUnit *unit = gres->type ? find_on_site(evidence, gres) : NULL;
    if (unit || !gres->type || (!evidence->node && !ran_on_unnamed_nodes(evidence)))
        return unit ? unit->type : gres->type;
    Evidence anywhere = {.cluster = evidence->cluster};
    if (recorded_nodes(evidence) > 1 && evidence->resources->asked.with_gres.gres_count > 2 &&
        (unit = find_on_site(&anywhere, gres)))
        return unit->type; /* one of several types, which another of its nodes may have had */
    evidence->left_out[LEFT_OUT_GPU_TYPE] |= is_gpu(gres->name);
    return NULL;
}

static bool site_has(const Evidence *evidence, const char *name)
{
    return !evidence->cluster || evidence->on_unknown_node ||
           find_on_site(evidence, &(GresRequest){.name = name});
}

/* Evenly over the nodes where that works out. Only GPUs can be asked for by the job. */
static void add_gres(Request *request, const char *name, const char *type, int64_t total)
{
    int nodes = request->min_nodes;
    GresRequest *entry = gres_entry(request, name, type);
    if (entry && is_gpu(name) && (!nodes || (total % nodes && total > nodes)))
        entry->per_job = total;
    else if (entry)
        entry->per_node = MAX(total / MAX(nodes, 1), 1);
}

/* The sum of the entries of this name with a type, or without one. */
static int64_t total_of(const Request *listed, const char *name, bool typed)
{
    int64_t total = 0;
    for (const GresRequest *gres = listed->gres; gres < listed->gres + listed->gres_count; gres++)
        if (gres->name == name && (gres->type != NULL) == typed)
            total += gres->per_job;
    return total;
}

static int64_t recorded_total(const Request *listed, const char *name)
{
    return MAX(total_of(listed, name, true), total_of(listed, name, false));
}

/* The least that the typed GRES of this name come to, with the nodes and tasks of `layout`. */
static double typed_total(const Request *typed, const Request *layout, const char *name)
{
    double total = 0;
    GRES_EACH (gres, typed)
        total += gres->name == name ? request_least_gres(layout, gres) : 0;
    return total;
}

static bool has_name(const Request *request, const char *name)
{
    GRES_EACH (gres, request)
        if (gres->name == name)
            return true;
    return false;
}

static bool same_tasks(const Request *a, const Request *b)
{
    return a->tasks == b->tasks && a->tasks_per_node == b->tasks_per_node &&
           a->sockets_per_node == b->sockets_per_node;
}

/* As typed where the record agrees or is silent. Where it has another count, the type is kept. */
static void add_typed(Request *request, const Evidence *evidence, const GresRequest *gres)
{
    const Request *typed = evidence->typed.request;
    const Amounts *asked = &evidence->resources->asked, *got = &evidence->resources->got;
    int64_t recorded = recorded_total(&asked->with_gres, gres->name);
    int64_t held = recorded_total(&got->with_gres, gres->name);
    double total = typed_total(typed, request, gres->name);
    bool countable = !(gres->per_task || gres->per_socket) || same_tasks(request, typed);
    GresRequest *entry;
    if (countable && (!recorded || total == (double)recorded || total == (double)held)) {
        if ((entry = gres_entry(request, gres->name, gres->type)))
            *entry = *gres;
    } else if (!recorded) {
        add_gres(request, gres->name, gres->type, (int64_t)request_least_gres(typed, gres));
    } else if (!has_name(request, gres->name) && !total_of(&asked->with_gres, gres->name, true)) {
        add_gres(request, gres->name, gres->type, recorded);
    }
}

/* ReqTRES reckons with the fewest nodes that the job would take; each further one adds GRES. */
static void add_recorded(Request *request, const Evidence *evidence, const GresRequest *gres)
{
    const Amounts *asked = &evidence->resources->asked, *got = &evidence->resources->got;
    if ((evidence->node || ran_on_unnamed_nodes(evidence)) && !is_gpu(gres->name) &&
        !site_has(evidence, gres->name)) {
        evidence->left_out[LEFT_OUT_GRES] = true;
        return;
    }
    const char *type = site_type(evidence, gres);
    bool grew = asked->nodes && got->nodes > asked->nodes && got->gpus > asked->gpus &&
                !evidence->row->fields[FIELD_REQ_GRES];
    GresRequest *entry = grew ? gres_entry(request, gres->name, type) : NULL;
    if (entry)
        entry->per_node = MAX(gres->per_job / asked->nodes, 1);
    else
        add_gres(request, gres->name, type, gres->per_job);
}

/* A type may have been Slurm's choice, so none is asked for. An exclusive job is given the GRES of
 * its nodes unasked. */
static void add_held(Request *request, const Evidence *evidence)
{
    const Amounts *got = &evidence->resources->got;
    bool exclusive =
        request->sharing == SHARING_EXCLUSIVE ||
        (evidence->partition && evidence->partition->over_subscribe == SHARE_EXCLUSIVE);
    bool asked_is_known =
        evidence->row->fields[FIELD_REQ_TRES] || evidence->row->fields[FIELD_REQ_GRES];
    if (got->gpus && !(exclusive && asked_is_known))
        add_gres(request, "gpu", NULL, got->gpus);
    else if (!asked_is_known && !exclusive)
        GRES_EACH (gres, &got->with_gres)
            add_gres(request, gres->name, NULL, recorded_total(&got->with_gres, gres->name));
}

void rebuild_gres(Request *request, const Evidence *evidence)
{
    if (evidence->resources->milli_gpu && has_gres_type(evidence->cluster, "shard")) {
        add_gres(request, "shard", NULL, evidence->resources->milli_gpu);
        return;
    }
    GRES_EACH (gres, evidence->typed.request) {
        bool recorded = has_name(&evidence->resources->asked.with_gres, gres->name);
        if (!site_has(evidence, gres->name)) {
            evidence->left_out[LEFT_OUT_GRES] |= !recorded;
            continue;
        }
        /* A submit plugin may have turned an unknown type into the one that is recorded. */
        if (evidence->cluster && recorded && !find_on_site(evidence, gres) &&
            total_of(&evidence->resources->asked.with_gres, gres->name, true))
            continue;
        GresRequest spelt = *gres;
        spelt.type = site_type(evidence, gres);
        if (evidence->cluster && !evidence->on_unknown_node && !find_on_site(evidence, &spelt)) {
            spelt.type = NULL;
            evidence->left_out[LEFT_OUT_GPU_TYPE] = true;
        }
        add_typed(request, evidence, &spelt);
    }
    const Request from_options = *request, *listed = &evidence->resources->asked.with_gres;
    GRES_EACH (gres, listed) {
        bool by_type = total_of(listed, gres->name, true) >= total_of(listed, gres->name, false);
        if (by_type == (gres->type != NULL) && !has_name(&from_options, gres->name))
            add_recorded(request, evidence, gres);
    }
    if (!request->gres_count)
        add_held(request, evidence);
}
