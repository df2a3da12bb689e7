/* The commands about steps: srun, and widen-mask for a change from outside Slurm. */
#include "sim/scenario/session.h"
#include "text/units.h"
#include "workloads/sbatch.h"

enum { MAX_LISTED_MASKS = 4096 };

typedef struct {
    const char *name; /* ends with ":" if something follows */
    int value;
    enum { PLAIN, COUNTED, MAPS, MASKS } form;
} BindType;

static const BindType cpu_bind_types[] = {
    {"none", CPU_BIND_NONE},
    {"no", CPU_BIND_NONE},
    {"threads", CPU_BIND_THREADS},
    {"cores", CPU_BIND_CORES},
    {"sockets", CPU_BIND_SOCKETS},
    {"ldoms", CPU_BIND_SOCKETS},
    {"map_cpu:", CPU_BIND_LISTED, MAPS},
    {"mask_cpu:", CPU_BIND_LISTED, MASKS},
    {NULL},
};

static const BindType gpu_bind_types[] = {
    {"none", GPU_BIND_NONE},
    {"closest", GPU_BIND_CLOSEST},
    {"single:", GPU_BIND_SINGLE, COUNTED},
    {"per_task:", GPU_BIND_PER_TASK, COUNTED},
    {"map_gpu:", GPU_BIND_LISTED, MAPS},
    {"mask_gpu:", GPU_BIND_LISTED, MASKS},
    {"map:", GPU_BIND_LISTED, MAPS},
    {"mask:", GPU_BIND_LISTED, MASKS},
    {NULL},
};

/* "0,1*2" or "0x3,0xc*2". */
static bool parse_masks(const char *text, bool hexadecimal, GArray *masks)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) parts = g_strsplit(*item, "*", 2);
        CpuSet mask = {0};
        int64_t repeats = 1;
        if (!parts[0] || !(hexadecimal ? cpuset_parse_mask : cpuset_parse_list)(parts[0], &mask) ||
            (parts[1] && !parse_integer(parts[1], 1, MAX_LISTED_MASKS, &repeats)) ||
            masks->len + repeats > MAX_LISTED_MASKS)
            return false;
        while (repeats--)
            g_array_append_val(masks, mask);
    }
    return masks->len > 0;
}

typedef struct {
    int value;
    int64_t count;
    GArray *masks;
} Binding;

static bool parse_binding(const char *text, const BindType *types, Binding *binding, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    if (!text)
        return true;
    if (g_str_has_prefix(text, "verbose,") || g_str_has_prefix(text, "quiet,"))
        text = strchr(text, ',') + 1;
    for (const BindType *type = types; type->name; type++) {
        g_string_append_printf(known, " %s", type->name);
        if (!g_str_has_prefix(text, type->name))
            continue;
        const char *rest = text + strlen(type->name);
        binding->value = type->value;
        if (type->form == PLAIN     ? !*rest
            : type->form == COUNTED ? parse_integer(rest, 1, MAX_STEP_TASKS, &binding->count)
                                    : parse_masks(rest, type->form == MASKS, binding->masks))
            return true;
    }
    return fail(error, "cannot bind by \"%s\"; the types are%s", text, known->str);
}

/* srun's own options. The rest are as sbatch's. */
typedef struct {
    char *job, *cpu_bind, *gpu_bind;
    gboolean exact, overlap;
    GStrv rest; /* after the command's name */
} Options;

static void options_clear(Options *options)
{
    g_free(options->job);
    g_free(options->cpu_bind);
    g_free(options->gpu_bind);
    g_strfreev(options->rest);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static bool parse_options(const char *const *words, Options *options, GError **error)
{
    const GOptionEntry entries[] = {
        {"jobid", 0, 0, G_OPTION_ARG_FILENAME, &options->job},
        {"cpu-bind", 0, 0, G_OPTION_ARG_FILENAME, &options->cpu_bind},
        {"gpu-bind", 0, 0, G_OPTION_ARG_FILENAME, &options->gpu_bind},
        {"exact", 0, 0, G_OPTION_ARG_NONE, &options->exact},
        {"overlap", 0, 0, G_OPTION_ARG_NONE, &options->overlap},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    options->rest = g_strdupv((char **)words - 1);
    if (!g_option_context_parse_strv(context, &options->rest, error))
        return false;
    return options->job || fail(error, "srun needs --jobid=N, a job that salloc or sbatch started");
}

static bool parse_request(Session *session, const Options *options, Request *request,
                          GError **error)
{
    Submission submission = {.id = {NULL, 0, NOT_A_PART, NOT_A_PART}, .user = "u1"};
    Trace *trace = session->trace;
    if (!sbatch_submit(trace, &submission, (const char *const *)options->rest + 1, NULL, error))
        return false;
    *request = *trace->jobs[trace->job_count - 1].request;
    return true;
}

static Watched *find_running(Session *session, const char *word, JobId id)
{
    for (guint i = 0; i < session->watched->len; i++) {
        Watched *watched = session->watched->pdata[i];
        const JobId *own = &watched->job->id;
        if (own->number == id.number && own->task == id.task && own->component == id.component &&
            watched->run && watched->run->state == JOB_RUNNING)
            return watched;
    }
    session_say(session, "srun: error: job %s is not running", word);
    return NULL;
}

static void show_task(Session *session, const Watched *watched, guint id)
{
    const Task *task = &g_array_index(watched->tasks, Task, id);
    const Node *node = &session->site->cluster.nodes[task->node];
    const Numbering *numbering = session->numberings[task->node];
    CpuSet os = numbering_to_os(numbering, &task->cpus);
    g_autoptr(GString) line = g_string_new(NULL);
    cpuset_append_list(g_string_append(line, "CPUs="), &os, 1);
    cpuset_append_mask(g_string_append(line, " Mask="), &os, numbering->cpus);
    const char *joint = " CUDA_VISIBLE_DEVICES=";
    CPUSET_EACH (gpu, &task->gpus) {
        g_string_append_printf(line, "%s%d", joint, gpu);
        joint = ",";
    }
    /* The kernel's answer when a process is put into a cpuset without CPUs. */
    session_say(session, "task %u %s %s", id, node->name,
                cpuset_is_empty(&os) ? "failed: No space left on device" : line->str);

    CoreSet cores = {0};
    CPUSET_EACH (cpu, &task->cpus)
        coreset_add(&cores, cpu / node->kind->threads_per_core);
    checker_see_task(session->checker, controller_now(session->ctld), watched->run, task->node,
                     &cores);
}

static bool launch(Session *session, Watched *watched, const Step *step, GError **error)
{
    const JobRun *run = watched->run;
    if (!session_number_cpus(session, run->placement, error))
        return false;
    Allocation allocation = {&session->site->cluster, (const Numbering *const *)session->numberings,
                             &run->partition->selection, run->job->request, run->placement};
    g_autoptr(GError) refusal = NULL;
    g_clear_pointer(&watched->tasks, g_array_unref);
    watched->tasks = step_launch(&allocation, step, &refusal);
    if (refusal)
        session_say(session, "srun: error: %s", refusal->message);
    for (guint id = 0; watched->tasks && id < watched->tasks->len; id++)
        show_task(session, watched, id);
    return true;
}

bool session_srun(Session *session, const char *const *words, GError **error)
{
    g_auto(Options) options = {0};
    g_autoptr(GArray) cpu_masks = g_array_new(FALSE, FALSE, sizeof(CpuSet));
    g_autoptr(GArray) gpu_masks = g_array_new(FALSE, FALSE, sizeof(CpuSet));
    Binding cpus = {.masks = cpu_masks}, gpus = {.masks = gpu_masks};
    Request request;
    JobId job;
    if (!parse_options(words, &options, error) || !session_parse_id(options.job, &job, error) ||
        !parse_request(session, &options, &request, error) ||
        !parse_binding(options.cpu_bind, cpu_bind_types, &cpus, error) ||
        !parse_binding(options.gpu_bind, gpu_bind_types, &gpus, error))
        return false;
    Step step = {request,         options.exact, cpus.value, gpus.value,
                 (int)gpus.count, cpu_masks,     gpu_masks};
    Watched *watched = find_running(session, options.job, job);
    return !watched || launch(session, watched, &step, error);
}

bool session_widen_mask(Session *session, const char *const *words, GError **error)
{
    JobId job;
    if (!session_parse_id(words[0], &job, error))
        return false;
    Watched *watched = find_running(session, words[0], job);
    int64_t id;
    CpuSet os = {0}, added;
    if (!watched)
        return true;
    if (!watched->tasks || !parse_integer(words[1], 0, (int64_t)watched->tasks->len - 1, &id))
        return fail(error, "the last step of job %s has no task %s", words[0], words[1]);
    Task *task = &g_array_index(watched->tasks, Task, id);
    if (!cpuset_parse_list(words[2], &os) ||
        !numbering_to_abstract(session->numberings[task->node], &os, &added))
        return fail(error, "\"%s\" is no list of the node's CPUs, such as 0-3,8", words[2]);
    cpuset_or(&task->cpus, &added);
    show_task(session, watched, (guint)id);
    return true;
}
