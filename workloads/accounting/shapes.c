#include "workloads/accounting/shapes.h"

#include "workloads/accounting/peers.h"
#include "workloads/accounting/rebuild.h"

static OptionSigns signs_of(const Evidence *evidence, const Request *request)
{
    const Amounts *asked = &evidence->resources->asked, *got = &evidence->resources->got;
    bool one_thread = uses_one_thread_per_core(request) || request->tasks_per_core == 1;
    bool shows_threads = !evidence->never_started && held_cpus_per_core(evidence) > 1 &&
                         asked->cpus > MAX(got->nodes, 1) && got->cpus > 0;
    bool types_tracked = false;
    for (int i = 0; i < got->with_gres.gres_count; i++)
        types_tracked |= got->with_gres.gres[i].type != NULL;
    return (OptionSigns){
        .threads = one_thread      ? THREADS_ONE
                   : shows_threads ? THREADS_ALL
                                   : THREADS_UNTOLD,
        .spread = !request->min_nodes && got->nodes > MAX(asked->nodes, 1),
        .options_known = evidence->typed.complete,
        .type_hidden = !evidence->typed.complete && !types_tracked && request->gres_count == 1 &&
                       is_gpu(request->gres[0].name) && !request->gres[0].type,
        .recorded_gpus = got->gpus || asked->gpus,
    };
}

/* Peers are the jobs that would have the same request if their allocations were not known. */
static Peers *find_peers(Accounting *accounting, Evidence evidence, const Request *request)
{
    RowAmounts resources = *evidence.resources;
    const Amounts *asked = &resources.asked, *got = &resources.got;
    bool differs = got->cpus != asked->cpus || got->nodes != asked->nodes;
    if (differs && !evidence.never_started && asked->cpus > 0 && asked->nodes) {
        resources.got = resources.asked;
        evidence.resources = &resources;
        Request unallocated = request_rebuild(&evidence, false);
        request = trace_request(accounting->reader->trace, &unallocated);
    }
    return peers_of(accounting, request);
}

static RowRequest *shape_new(Accounting *accounting, Evidence evidence, GError **error)
{
    Trace *trace = accounting->reader->trace;
    RowAmounts resources;
    if (!resources_parse(evidence.row, &resources, error))
        return NULL;
    g_autofree char *licenses = resources.licenses;
    evidence.resources = &resources;
    const Amounts *got = &resources.got;
    bool allocated =
        evidence.row->fields[FIELD_ALLOC_CPUS] || evidence.row->fields[FIELD_ALLOC_TRES];
    const Amounts *held = allocated || got->gpus ? got : &resources.asked;

    bool left_out[LEFT_OUT_KINDS] = {0};
    evidence.left_out = left_out;
    Request request = request_rebuild(&evidence, false);
    RowRequest *shape = g_new(RowRequest, 1);
    *shape = (RowRequest){
        .request = trace_request(trace, &request),
        .licenses = trace_string(trace, licenses),
        .cpus = allocated ? got->cpus : resources.asked.cpus,
        .gpus = (double)held->gpus,
        .signs = signs_of(&evidence, &request),
    };
    memcpy(shape->left_out, left_out, sizeof left_out);
    shape->peers = find_peers(accounting, evidence, shape->request);
    shape->peers->layout.shown |= shape->signs.spread || shape->signs.threads == THREADS_ONE;
    if (!evidence.never_started)
        shape->totals = (History){.nodes = got->nodes,
                                  .cpus = (int)got->cpus,
                                  .gpus = (int)got->gpus,
                                  .mem_mb = got->mem_mb};
    if (may_be_exclusive(&evidence)) {
        request = request_rebuild(&evidence, true);
        shape->exclusive = trace_request(trace, &request);
    }
    return shape;
}

const RowRequest *shape_find(Accounting *accounting, Evidence evidence, GError **error)
{
    GString *key = g_string_truncate(accounting->key, 0);
    /* Nodes that slurm.conf describes alike share a line. */
    intptr_t node_line = evidence.node ? evidence.node->line + 2 : evidence.on_unknown_node;
    const intptr_t context[] = {(intptr_t)evidence.typed.request, (intptr_t)evidence.partition,
                                node_line * 4 + (intptr_t)evidence.typed.complete * 2 +
                                    evidence.never_started};
    key_append(key, context, sizeof context);
    if ((evidence.typed.request->nodelist || evidence.typed.request->exclude) && evidence.node)
        g_string_append(key, evidence.row->fields[FIELD_NODELIST]);
    for (JobField field = 0; field < SHAPE_FIELD_COUNT; field++)
        if (evidence.row->fields[field]) {
            g_string_append_c(key, (char)field);
            key_append(key, evidence.row->fields[field], strlen(evidence.row->fields[field]) + 1);
        }
    RowRequest *shape = memo_find(accounting->shapes, key->str, key->len);
    if (!shape && (shape = shape_new(accounting, evidence, error)))
        memo_add(accounting->shapes, key->str, key->len, shape);
    return shape;
}

const Request *shape_request(Accounting *accounting, const RowRequest *shape, const History *held)
{
    static const char *const notes[] = {
        [LEFT_OUT_CONSTRAINT] = "a constraint that the job's own node no longer meets is left out",
        [LEFT_OUT_GPU_TYPE] =
            "a job asks for any type of GPU if its own node no longer has the one that it named",
        [LEFT_OUT_GRES] = "a GRES that the job's own node no longer has is left out",
        [LEFT_OUT_MEMORY] = "a job asks for no more memory than its own node has today"};
    for (LeftOut kind = 0; kind < LEFT_OUT_KINDS; kind++)
        if (shape->left_out[kind])
            reader_count(accounting->reader, &accounting->left_out[kind], NOTE_ASSUMED,
                         notes[kind]);
    if (!shape->exclusive || !held)
        return shape->request;
    const void *key[] = {shape->request, shape->exclusive, GINT_TO_POINTER(held->cpus),
                         GINT_TO_POINTER(held->gpus), held->nodelist};
    const Request *request = memo_find(accounting->whole_nodes, key, sizeof key);
    if (!request) {
        bool whole = fills_nodes(accounting->site_cluster, held);
        request = memo_add(accounting->whole_nodes, key, sizeof key,
                           (void *)(whole ? shape->exclusive : shape->request));
    }
    if (request != shape->request)
        reader_count(accounting->reader, &accounting->exclusive, NOTE_ASSUMED,
                     "a job that held whole nodes, with more than it asked for, was exclusive");
    return request;
}
