#include "workloads/accounting/shapes.h"

#include "text/units.h"
#include "workloads/sbatch/options.h"

#include <string.h>

/* The components of a heterogeneous job share one line, of which no part is surely a row's own. */
Typed submit_line_read(Accounting *accounting, const char *line)
{
    static const Request no_request;
    static const Terms no_terms;
    const char *options = line ? strchr(line, ' ') : NULL;
    if (!options || *++options != '-' || strstr(options, " : "))
        return (Typed){&no_request, &no_terms};
    Typed *typed = memo_find(accounting->submit_lines, options, strlen(options));
    if (typed)
        return *typed;

    Trace *trace = accounting->reader->trace;
    g_auto(GStrv) words = g_strsplit(options, " ", -1);
    JobOptions job = sbatch_glean((const char *const *)words);
    const char *percent = job.array ? strchr(job.array, '%') : NULL;
    int64_t throttle;
    if (percent && parse_integer(percent + 1, 0, INT_MAX, &throttle))
        job.terms.array_throttle = (int)throttle;
    typed = g_new(Typed, 1);
    *typed = (Typed){trace_request(trace, &job.request), trace_terms(trace, &job.terms)};
    return *(Typed *)memo_add(accounting->submit_lines, options, strlen(options), typed);
}

static Shape *shape_new(Accounting *accounting, Evidence evidence, GError **error)
{
    Trace *trace = accounting->reader->trace;
    Resources resources;
    if (!resources_parse(evidence.row, &resources, error))
        return NULL;
    g_autofree char *licenses = resources.licenses;
    evidence.resources = &resources;
    const Amounts *got = &resources.got;
    bool allocated =
        evidence.row->fields[FIELD_ALLOC_CPUS] || evidence.row->fields[FIELD_ALLOC_TRES];
    const Amounts *held = allocated || got->gpus ? got : &resources.asked;

    Request request = request_rebuild(&evidence, false);
    Shape *shape = g_new(Shape, 1);
    *shape = (Shape){
        .request = trace_request(trace, &request),
        .licenses = trace_string(trace, licenses),
        .cpus = allocated ? got->cpus : resources.asked.cpus,
        .gpus = (double)held->gpus,
    };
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

const Shape *shape_find(Accounting *accounting, Evidence evidence, GError **error)
{
    GString *key = g_string_truncate(accounting->key, 0);
    g_string_append_len(key, (const char *)&evidence.typed, sizeof evidence.typed);
    g_string_append_c(key, evidence.never_started);
    for (Field field = 0; field < SHAPE_FIELD_COUNT; field++)
        if (evidence.row->fields[field]) {
            g_string_append_c(key, (char)field);
            g_string_append_len(key, evidence.row->fields[field],
                                (gssize)strlen(evidence.row->fields[field]) + 1);
        }
    Shape *shape = memo_find(accounting->shapes, key->str, key->len);
    if (!shape && (shape = shape_new(accounting, evidence, error)))
        memo_add(accounting->shapes, key->str, key->len, shape);
    return shape;
}

const Request *shape_request(Accounting *accounting, const Shape *shape, const History *held)
{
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
