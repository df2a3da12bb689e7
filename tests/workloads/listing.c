#include "tests/workloads/listing.h"

#include "configs/config.h"
#include "workloads/sbatch.h"

#include <inttypes.h>

static GString *fresh_text(void)
{
    static GString *text;
    return text = text ? g_string_truncate(text, 0) : g_string_new(NULL);
}

static void append_time(GString *out, const char *name, Time time, Time origin)
{
    if (time != TIME_NEVER)
        g_string_append_printf(out, " %s=%" PRId64, name, time - origin);
}

/* Times count from the first submission. */
static void append_times(GString *out, const Job *job, Time origin)
{
    append_time(out, "submit", job->submit, origin);
    append_time(out, "eligible", job->history ? job->history->eligible : TIME_NEVER, origin);
    append_time(out, "start", job->history ? job->history->start : TIME_NEVER, origin);
    append_time(out, "cancel", job->cancel, origin);
    g_string_append_printf(out, " run=%d limit=%d %s", job->runtime_s, job->limit_s,
                           job_state_name(job->outcome));
}

static void append_terms(GString *out, const Terms *terms)
{
    g_string_append_printf(out, " %s", terms->user);
    sbatch_add_option(out, "partition", terms->partition);
    sbatch_add_option(out, "qos", terms->qos);
    sbatch_add_option(out, "licenses", terms->licenses);
    sbatch_add_option(out, "dependency", terms->dependency);
    if (terms->array_throttle)
        g_string_append_printf(out, " %%%d", terms->array_throttle);
    if (terms->hold)
        g_string_append(out, " --hold");
}

static void append_job(GString *out, const Job *job, Time origin, Shown shown)
{
    g_autofree char *request = sbatch_format_request(job->request);
    job_id_append(out, &job->id);
    if (shown & SHOW_REQUEST)
        g_string_append_printf(out, " %s", request);
    if (shown & SHOW_TIMES)
        append_times(out, job, origin);
    if (shown & SHOW_TERMS)
        append_terms(out, job->terms);
    if (shown & SHOW_NAME)
        g_string_append_printf(out, " <%s>", job->name ? job->name : "");
    g_string_append_c(out, '\n');
}

static TraceSource source_of(const char *text, const TraceSource *given, const char **paths)
{
    TraceSource source = given ? *given : (TraceSource){0};
    paths[0] = scratch_file("trace", text);
    if (!source.paths)
        source.paths = paths;
    return source;
}

const char *listing(const char *text, const TraceSource *given, Shown shown)
{
    const char *paths[2] = {0};
    TraceSource source = source_of(text, given, paths);
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = trace_read(&source, &error);
    GString *out = fresh_text();
    if (!trace)
        return g_string_append(out, error->message)->str;
    for (int i = 0; i < trace->job_count; i++)
        append_job(out, &trace->jobs[i], trace->jobs[0].submit, shown);
    for (guint i = 0; shown & SHOW_NOTES && i < trace->notes->list->len; i++) {
        const Note *note = trace->notes->list->pdata[i];
        g_string_append_printf(out, "%s %" PRId64 " %s\n", note_kind_name(note->kind), note->count,
                               note->text);
    }
    return out->str;
}

const char *census_of(const char *text, const TraceSource *given)
{
    const char *paths[2] = {0};
    TraceSource source = source_of(text, given, paths);
    Census census;
    g_autoptr(GError) error = NULL;
    g_autoptr(Trace) trace = trace_inspect(&source, &census, &error);
    GString *out = fresh_text();
    if (!trace)
        return g_string_append(out, error->message)->str;
    g_string_printf(out, "%" PRId64 " %" PRId64 " %.0f %.0f%s%s", census.jobs, census.ran,
                    census.cpu_seconds, census.gpu_seconds, census.missing ? " " : "",
                    census.missing ? census.missing : "");
    return out->str;
}

Site *mixed_site(const char *more, const char *accounts)
{
    g_autofree char *conf =
        g_strconcat("ClusterName=here\nSelectType=select/"
                    "cons_tres\nSelectTypeParameters=CR_Core_Memory\nGresTypes=gpu\n"
                    "NodeName=c[1-4] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=32000\n"
                    "NodeName=g[1-2] Sockets=2 CoresPerSocket=8 RealMemory=64000 Gres=gpu:a100:4\n"
                    "PartitionName=cpu Nodes=c[1-4] Default=YES DefaultTime=10 MaxTime=600\n"
                    "PartitionName=gpu Nodes=g[1-2]\n",
                    more, NULL);
    const ConfigFile files[] = {{"slurm.conf", conf}, {"accounts.cfg", accounts}};
    return site_read(&(ConfigSource){.files = files, .file_count = accounts ? 2 : 1}, NULL);
}
