/* Writes the submissions of a trace. */
#include "text/units.h"
#include "workloads/capacity.h"
#include "workloads/generate/generate.h"
#include "workloads/sbatch.h"

#include <cJSON.h>
#include <inttypes.h>

static void append_terms(GString *options, const Job *job)
{
    const Terms *terms = job->terms;
    sbatch_add_option(options, "partition", terms->partition);
    sbatch_add_option(options, "account", terms->account);
    sbatch_add_option(options, "qos", terms->qos);
    sbatch_add_option(options, "licenses", terms->licenses);
    if (terms->nice)
        g_string_append_printf(options, " --nice=%d", terms->nice);
    if (terms->requeue)
        g_string_append(options, terms->requeue == REQUEUE_YES ? " --requeue" : " --no-requeue");
    if (job->limit_s)
        g_string_append_printf(options, " -t %d",
                               job->limit_s == UNLIMITED ? 0 : (job->limit_s - 1) / MINUTE_S + 1);
}

static void write_native(const Trace *trace, FILE *out)
{
    g_autoptr(GHashTable) formatted = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GString) text = g_string_new(NULL);
    EACH_JOB (job, trace) {
        char *request = g_hash_table_lookup(formatted, job->request);
        if (!request)
            g_hash_table_insert(formatted, (void *)job->request,
                                request = sbatch_format_request(job->request));
        cJSON *object = cJSON_CreateObject();
        job_id_append(g_string_truncate(text, 0), &job->id);
        cJSON_AddStringToObject(object, "id", text->str);
        cJSON_AddNumberToObject(object, "submit", (double)job->submit);
        cJSON_AddNumberToObject(object, "runtime", MIN(job->runtime_s, UNLIMITED - 1));
        cJSON_AddStringToObject(object, "user", job->terms->user);
        append_terms(g_string_assign(text, request), job);
        cJSON_AddStringToObject(object, "sbatch", g_strchug(text->str));
        g_autofree char *line = cJSON_PrintUnformatted(object);
        fprintf(out, "%s\n", line);
        cJSON_Delete(object);
    }
}

static char *format_tres(const Request *request)
{
    GString *tres = g_string_new(NULL);
    double cpus = request_least_cpus(request), nodes = request_least_nodes(request), gpus = 0;
    g_string_printf(tres, "cpu=%.0f", cpus);
    for (const GresRequest *gres = request->gres; gres < request->gres + request->gres_count;
         gres++) {
        double count = request_least_gres(request, gres);
        gpus += is_gpu(gres->name) ? count : 0;
        if (gres->type || !is_gpu(gres->name))
            g_string_append_printf(tres, ",gres/%s%s%s=%.0f", gres->name, gres->type ? ":" : "",
                                   gres->type ? gres->type : "", count);
    }
    if (gpus > 0)
        g_string_append_printf(tres, ",gres/gpu=%.0f", gpus);
    const double times[] = {[MEM_PER_NODE] = nodes, [MEM_PER_CPU] = cpus, [MEM_PER_GPU] = gpus};
    if (request->mem.mb)
        g_string_append_printf(tres, ",mem=%.0fM",
                               times[request->mem.basis] * (double)request->mem.mb);
    if (request->min_nodes)
        g_string_append_printf(tres, ",node=%d", request->min_nodes);
    return g_string_free(tres, false);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void write_sacct(const Trace *trace, FILE *out)
{
    g_autoptr(GHashTable) formatted = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GString) id = g_string_new(NULL);
    fputs("JobID|User|Account|Partition|QOS|State|Submit|Elapsed|Timelimit|ReqNodes|ReqCPUS|"
          "ReqTRES\n",
          out);
    EACH_JOB (job, trace) {
        const Terms *terms = job->terms;
        char *tres = g_hash_table_lookup(formatted, job->request);
        if (!tres)
            g_hash_table_insert(formatted, (void *)job->request, tres = format_tres(job->request));
        job_id_append(g_string_truncate(id, 0), &job->id);
        g_autofree char *submit = format_time(job->submit),
                        *elapsed = format_duration(MIN(job->runtime_s, UNLIMITED - 1));
        g_autofree char *limit = format_duration(job->limit_s);
        fprintf(out, "%s|%s|%s|%s|%s|%s|%s|%s|%s|%d|%.0f|%s\n", id->str, terms->user,
                or_empty(terms->account), or_empty(terms->partition), or_empty(terms->qos),
                job_state_name(job->outcome), submit, elapsed,
                job->limit_s == UNLIMITED ? "UNLIMITED"
                : job->limit_s            ? limit
                                          : "Partition_Limit",
                job->request->min_nodes, request_least_cpus(job->request), tres);
    }
}

static void write_swf(const Trace *trace, FILE *out)
{
    g_autoptr(GHashTable) users = g_hash_table_new(g_str_hash, g_str_equal);
    fputs("; Version: 2.2\n; Note: a synthetic workload\n", out);
    if (trace->processors)
        fprintf(out, "; MaxProcs: %d\n", trace->processors);
    for (int i = 0; i < trace->job_count; i++) {
        const Job *job = &trace->jobs[i];
        guint user = GPOINTER_TO_UINT(g_hash_table_lookup(users, job->terms->user));
        if (!user) {
            user = g_hash_table_size(users) + 1;
            g_hash_table_insert(users, (void *)job->terms->user, GUINT_TO_POINTER(user));
        }
        double processors = request_least_cpus(job->request);
        fprintf(out, "%d %" PRId64 " -1 %d %.0f -1 -1 %.0f %d -1 1 %u -1 -1 -1 -1 -1 -1\n", i + 1,
                job->submit - trace->jobs[0].submit, job->runtime_s, processors, processors,
                job->limit_s ? job->limit_s : job->runtime_s, user);
    }
}

TraceWriter *trace_writer_find(const char *format, GError **error)
{
    static const struct {
        const char *name;
        TraceWriter *write;
    } writers[] = {{"jsonl", write_native}, {"sacct", write_sacct}, {"swf", write_swf}};
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++)
        if (g_str_equal(format, writers[i].name))
            return writers[i].write;
    fail(error, "there is no format \"%s\"; try jsonl, sacct or swf", format);
    return NULL;
}
