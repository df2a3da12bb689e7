/* Writes a request as options again. */
#include "workloads/sbatch.h"

#include "text/units.h"
#include "text/words.h"
#include "workloads/sbatch/values.h"

#include <inttypes.h>

static void add_count(GString *out, const char *option, int64_t count)
{
    if (count)
        g_string_append_printf(out, " %s%" PRId64, option, count);
}

static void add_flag(GString *out, const char *option, bool given)
{
    if (given)
        g_string_append_printf(out, " %s", option);
}

void sbatch_add_option(GString *out, const char *option, const char *value)
{
    if (!value || !*value)
        return;
    g_autofree char *quoted = shell_word(value);
    g_string_append_printf(out, " --%s=%s", option, quoted);
}

static void add_memory(GString *out, MemAmount mem)
{
    static const char *const options[] = {"", "mem", "mem-per-cpu", "mem-per-gpu"};
    if (mem.basis == MEM_UNSET)
        return;
    bool in_gb = mem.mb && mem.mb % 1024 == 0;
    g_string_append_printf(out, " --%s=%" PRId64 "%s", options[mem.basis],
                           in_gb ? mem.mb / 1024 : mem.mb, in_gb ? "G" : "");
}

/* `prefix` comes before each name; without one the names, all "gpu", are left out. */
static void add_gres(GString *out, const Request *request, const char *option, const char *prefix,
                     size_t basis)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (const GresRequest *gres = request->gres; gres < request->gres + request->gres_count;
         gres++) {
        int64_t count = G_STRUCT_MEMBER(int64_t, gres, basis);
        if (!count)
            continue;
        if (list->len)
            g_string_append_c(list, ',');
        if (prefix)
            g_string_append_printf(list, "%s%s:", prefix, gres->name);
        if (gres->type)
            g_string_append_printf(list, "%s:", gres->type);
        g_string_append_printf(list, "%" PRId64, count);
    }
    sbatch_add_option(out, option, list->str);
}

static void add_all_gres(GString *out, const Request *request)
{
    bool only_gpus_per_task = true;
    for (int i = 0; i < request->gres_count; i++)
        if (request->gres[i].per_task && !is_gpu(request->gres[i].name))
            only_gpus_per_task = false;
    add_gres(out, request, "gpus", NULL, offsetof(GresRequest, per_job));
    add_gres(out, request, "gres", "", offsetof(GresRequest, per_node));
    add_gres(out, request, "gpus-per-socket", NULL, offsetof(GresRequest, per_socket));
    add_gres(out, request, only_gpus_per_task ? "gpus-per-task" : "tres-per-task",
             only_gpus_per_task ? NULL : "gres/", offsetof(GresRequest, per_task));

    const char *sharing = request->one_task_per_sharing         ? "one-task-per-sharing"
                          : request->multiple_tasks_per_sharing ? "multiple-tasks-per-sharing"
                                                                : "";
    g_autofree char *flags = g_strconcat(binding_words[request->binding],
                                         request->binding && *sharing ? "," : "", sharing, NULL);
    sbatch_add_option(out, "gres-flags", flags);
}

static void add_distribution(GString *out, const Request *request)
{
    g_autoptr(GString) value = g_string_new(distribution_words[request->over_nodes]);
    if (request->plane_size)
        g_string_append_printf(value, "=%d", request->plane_size);
    if (request->over_sockets)
        g_string_append_printf(value, ":%s", distribution_words[request->over_sockets]);
    if (request->over_cores)
        g_string_append_printf(value, ":%s", distribution_words[request->over_cores]);
    if (request->packing)
        g_string_append_printf(value, "%s%s", value->len ? "," : "",
                               packing_words[request->packing]);
    sbatch_add_option(out, "distribution", value->str);
}

static void add_tasks(GString *out, const Request *request)
{
    add_count(out, "-N", request->min_nodes);
    if (request->max_nodes > request->min_nodes)
        g_string_append_printf(out, "-%d", request->max_nodes);
    add_count(out, "-n", request->tasks);
    add_count(out, "-c", request->cpus_per_task);
    add_count(out, "--ntasks-per-node=", request->tasks_per_node);
    add_count(out, "--ntasks-per-socket=", request->tasks_per_socket);
    add_count(out, "--ntasks-per-core=", request->tasks_per_core);
    add_count(out, "--ntasks-per-gpu=", request->tasks_per_gpu);
    add_count(out, "--mincpus=", request->min_cpus_per_node);
    add_count(out, "--cpus-per-gpu=", request->cpus_per_gpu);
    add_count(out, "--sockets-per-node=", request->sockets_per_node);
    add_count(out, "--cores-per-socket=", request->cores_per_socket);
    add_count(out, "--threads-per-core=", request->threads_per_core);
    add_count(out, "--core-spec=", request->core_spec);
    add_count(out, "--thread-spec=", request->thread_spec);
    sbatch_add_option(out, "hint", hint_words[request->hint]);
    add_flag(out, "--overcommit", request->overcommit);
    add_distribution(out, request);
}

static void add_node_choice(GString *out, const Request *request)
{
    add_flag(out, "--oversubscribe", request->sharing == SHARING_OVERSUBSCRIBE);
    add_flag(out, "--exclusive", request->sharing == SHARING_EXCLUSIVE);
    if (request->sharing > SHARING_EXCLUSIVE)
        sbatch_add_option(out, "exclusive", sharing_words[request->sharing]);
    sbatch_add_option(out, "constraint", request->constraint);
    sbatch_add_option(out, "prefer", request->prefer);
    sbatch_add_option(out, "nodelist", request->nodelist);
    sbatch_add_option(out, "exclude", request->exclude);
    add_flag(out, "--contiguous", request->contiguous);
    add_flag(out, "--spread-job", request->spread);
    add_flag(out, "--use-min-nodes", request->use_min_nodes);
    add_count(out, "--tmp=", request->tmp_mb);
    add_count(out, "--segment=", request->segment);
    add_count(out, "--switches=", request->switches);
    if (request->switch_wait_s) {
        g_autofree char *wait = format_duration(request->switch_wait_s);
        g_string_append_printf(out, "@%s",
                               request->switch_wait_s == UNLIMITED ? "UNLIMITED" : wait);
    }
}

char *sbatch_format_request(const Request *request)
{
    GString *out = g_string_new(NULL);
    add_tasks(out, request);
    add_memory(out, request->mem);
    add_all_gres(out, request);
    add_node_choice(out, request);
    return g_strchug(g_string_free(out, false));
}
