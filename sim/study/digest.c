#include "sim/study/digest.h"

#include "model/version.h"
#include "workloads/sbatch.h"

#include <string.h>

enum { DIGITS = 20 };

static void add_text(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)(text ? text : ""),
                      text ? (gssize)strlen(text) + 1 : 1);
}

static void add_numbers(GChecksum *digest, const int64_t *numbers, size_t size)
{
    g_checksum_update(digest, (const guchar *)numbers, (gssize)size);
}

static void add_terms(GChecksum *digest, const void *shared)
{
    const Terms *terms = shared;
    const char *texts[] = {terms->user,      terms->account,  terms->qos,       terms->reservation,
                           terms->partition, terms->licenses, terms->dependency};
    const int64_t numbers[] = {terms->nice,    terms->array_throttle, terms->min_limit_s,
                               terms->requeue, terms->hold,           terms->deadline};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        add_text(digest, texts[i]);
    add_numbers(digest, numbers, sizeof numbers);
}

static void add_request(GChecksum *digest, const void *shared)
{
    g_autofree char *options = sbatch_format_request(shared);
    add_text(digest, options);
}

/* What jobs share is added when first met, and known by its number after that. */
static int64_t number_of(GChecksum *digest, GHashTable *met, const void *shared,
                         void (*add)(GChecksum *, const void *))
{
    if (!g_hash_table_contains(met, shared)) {
        add(digest, shared);
        g_hash_table_insert(met, (void *)shared, GUINT_TO_POINTER(g_hash_table_size(met)));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(met, shared));
}

static void add_job(GChecksum *digest, GHashTable *met, const Job *job)
{
    int64_t request = number_of(digest, met, job->request, add_request);
    int64_t terms = number_of(digest, met, job->terms, add_terms);
    const int64_t numbers[] = {request,           terms,        job->id.number, job->id.task,
                               job->id.component, job->submit,  job->begin,     job->cancel,
                               job->runtime_s,    job->limit_s, job->outcome,   job->directives,
                               job_work_s(job)};
    add_numbers(digest, numbers, sizeof numbers);
    add_text(digest, job->id.text);
    add_text(digest, job->name);
    const History *history = job->history;
    if (history) {
        const int64_t past[] = {history->eligible, history->start, history->end, history->mem_mb,
                                history->nodes,    history->cpus,  history->gpus};
        add_numbers(digest, past, sizeof past);
        add_text(digest, history->nodelist);
    }
}

static void add_files(GChecksum *digest, const Site *site)
{
    int count = 0;
    const ConfigFile *files = site ? site_files(site, &count) : NULL;
    for (int i = 0; i < count; i++)
        add_text(digest, files[i].text);
}

GChecksum *digest_inputs(const Inputs *inputs)
{
    GChecksum *digest = g_checksum_new(G_CHECKSUM_MD5);
    add_text(digest, GRESIM_VERSION);
    add_files(digest, inputs->site);
    add_files(digest, inputs->proposal);
    add_numbers(digest, &(int64_t){inputs->trace->processors}, sizeof(int64_t));
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < inputs->trace->job_count; i++)
        add_job(digest, met, &inputs->trace->jobs[i]);
    return digest;
}

char *digest_plan(const GChecksum *of_inputs, const RunPlan *plan)
{
    static const char *const paths[] = {"trace", "config", "proposal", "rewrite", NULL};
    g_autoptr(GChecksum) digest = g_checksum_copy(of_inputs);
    const Choice *choice;
    for (int i = 0; (choice = plan_choice(plan, i)); i++) {
        if (!g_strv_contains(paths, choice->name)) {
            add_text(digest, choice->name);
            add_text(digest, choice->value);
        }
    }
    return g_strndup(g_checksum_get_string(digest), DIGITS);
}
