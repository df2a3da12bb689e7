#include "workloads/sbatch/table.h"

#include "text/units.h"
#include "workloads/sbatch/values.h"

#include <string.h>

/* Above any real job, and low enough for the allocator's products to fit. */
enum { MAX_COUNT = 1 << 24 };

static bool store_nothing(G_GNUC_UNUSED void *field, G_GNUC_UNUSED const char *value)
{
    return true;
}

static bool store_true(void *field, G_GNUC_UNUSED const char *value)
{
    *(bool *)field = true;
    return true;
}

static bool store_text(void *field, const char *value)
{
    *(const char **)field = *value ? value : NULL;
    return true;
}

static bool store_integer(int *field, const char *value, int min, int max)
{
    int64_t number;
    if (!parse_integer(value, min, max, &number))
        return false;
    *field = (int)number;
    return true;
}

static bool store_count(void *field, const char *value)
{
    return store_integer(field, value, 1, MAX_COUNT);
}

static bool store_count_or_zero(void *field, const char *value)
{
    return store_integer(field, value, 0, MAX_COUNT);
}

static bool store_nice(void *field, const char *value)
{
    return store_integer(field, value ? value : "100", -INT_MAX + 2, INT_MAX - 2);
}

/* Limits are whole minutes, rounded up, and 0 means none. */
static bool store_limit(void *field, const char *value)
{
    int seconds;
    if (!parse_duration(value, &seconds))
        return false;
    bool endless = !seconds || seconds > UNLIMITED - MINUTE_S;
    *(int *)field = endless ? UNLIMITED : (seconds + MINUTE_S - 1) / MINUTE_S * MINUTE_S;
    return true;
}

static bool store_size(void *field, const char *value)
{
    return !strchr(value, '.') && parse_megabytes(value, field);
}

static bool store_memory(MemAmount *memory, const char *value, MemBasis basis)
{
    memory->basis = basis;
    return store_size(&memory->mb, value);
}

static bool store_mem(void *field, const char *value)
{
    return store_memory(field, value, MEM_PER_NODE);
}

static bool store_mem_per_cpu(void *field, const char *value)
{
    return store_memory(field, value, MEM_PER_CPU);
}

static bool store_mem_per_gpu(void *field, const char *value)
{
    return store_memory(field, value, MEM_PER_GPU);
}

static bool store_nodes(void *request, const char *value)
{
    return nodes_parse(request, value);
}

static bool store_distribution(void *request, const char *value)
{
    return distribution_parse(request, value);
}

static bool store_hint(void *field, const char *value)
{
    g_auto(GStrv) words = g_strsplit(value, ",", -1);
    for (char **word = words; *word; word++) {
        int hint = word_index(hint_words, *word);
        if (hint < 0)
            return false;
        *(Hint *)field = hint;
    }
    return true;
}

static bool store_exclusive(void *field, const char *value)
{
    bool plain = !value || !g_ascii_strcasecmp(value, "allocation");
    int sharing = plain ? SHARING_EXCLUSIVE : word_index(sharing_words, value);
    *(Sharing *)field = MAX(sharing, 0);
    return sharing > 0;
}

static bool store_oversubscribe(void *field, G_GNUC_UNUSED const char *value)
{
    *(Sharing *)field = SHARING_OVERSUBSCRIBE;
    return true;
}

static bool store_requeue(void *field, const char *value)
{
    *(Requeue *)field = REQUEUE_YES;
    return !value || !*value || !g_ascii_strcasecmp(value, "expedite");
}

static bool store_no_requeue(void *field, G_GNUC_UNUSED const char *value)
{
    *(Requeue *)field = REQUEUE_NO;
    return true;
}

static bool store_gres_flags(void *field, const char *value)
{
    Request *request = field;
    request->binding = BINDING_DEFAULT;
    request->one_task_per_sharing = false;
    g_auto(GStrv) words = g_strsplit(value, ",", -1);
    for (char **word = words; *word; word++) {
        int binding = word_index(binding_words, *word);
        if (binding > 0 && (!request->binding || (int)request->binding == binding))
            request->binding = binding;
        else if (!g_ascii_strcasecmp(*word, "one-task-per-sharing"))
            request->one_task_per_sharing = true;
        else if (!g_ascii_strcasecmp(*word, "multiple-tasks-per-sharing"))
            request->multiple_tasks_per_sharing = true;
        else
            return false;
    }
    return !(request->one_task_per_sharing && request->multiple_tasks_per_sharing);
}

static bool store_switches(void *field, const char *value)
{
    Request *request = field;
    g_autofree char *copy = g_strdup(value);
    char *wait = copy, *count = strsep(&wait, "@");
    return store_count(&request->switches, count) &&
           (!wait || parse_duration(wait, &request->switch_wait_s));
}

/* -B sockets[:cores[:threads]]. Of a range only the least counts, and `*` asks for nothing. */
static bool store_node_shape(void *field, const char *value)
{
    Request *request = field;
    int *counts[] = {&request->sockets_per_node, &request->cores_per_socket,
                     &request->threads_per_core};
    g_autofree char *copy = g_strdup(value);
    char *rest = copy;
    for (size_t i = 0; rest && i < G_N_ELEMENTS(counts); i++) {
        char *range = strsep(&rest, ":"), *least = strsep(&range, "-");
        if (*least && *least != '*' && !store_count(counts[i], least))
            return false;
    }
    return !rest;
}

#define A_SIZE "a whole number of megabytes, or of K, G or T, such as 4G"

static const Syntax ignored = {store_nothing, NO_VALUE};
static const Syntax ignored_value = {store_nothing, NEEDS_VALUE};
static const Syntax ignored_optional = {store_nothing, MAY_HAVE_VALUE};
static const Syntax flag = {store_true, NO_VALUE};
static const Syntax flag_optional = {store_true, MAY_HAVE_VALUE};
static const Syntax text = {store_text, NEEDS_VALUE};
static const Syntax count = {store_count, NEEDS_VALUE, "a whole number from 1 to 16777216"};
static const Syntax count_or_zero = {store_count_or_zero, NEEDS_VALUE, "a whole number"};
static const Syntax niceness = {store_nice, MAY_HAVE_VALUE, "a whole number"};
static const Syntax limit = {store_limit, NEEDS_VALUE, "minutes, or a time such as 1-12:00:00"};
static const Syntax size = {store_size, NEEDS_VALUE, A_SIZE};
static const Syntax mem = {store_mem, NEEDS_VALUE, A_SIZE};
static const Syntax mem_per_cpu = {store_mem_per_cpu, NEEDS_VALUE, A_SIZE};
static const Syntax mem_per_gpu = {store_mem_per_gpu, NEEDS_VALUE, A_SIZE};
static const Syntax nodes = {store_nodes, NEEDS_VALUE, "a node count such as 2 or 2-4"};
static const Syntax distribution = {store_distribution, NEEDS_VALUE,
                                    "methods such as block:cyclic or plane=4"};
static const Syntax hint = {store_hint, NEEDS_VALUE,
                            "[no]multithread, compute_bound or memory_bound"};
static const Syntax exclusive = {store_exclusive, MAY_HAVE_VALUE, "user, mcs, topo or nothing"};
static const Syntax oversubscribe = {store_oversubscribe, NO_VALUE};
static const Syntax requeue = {store_requeue, MAY_HAVE_VALUE, "expedite or nothing"};
static const Syntax no_requeue = {store_no_requeue, NO_VALUE};
static const Syntax gres_flags = {store_gres_flags, NEEDS_VALUE,
                                  "one of enforce-binding and disable-binding, or of "
                                  "one-task-per-sharing and multiple-tasks-per-sharing"};
static const Syntax switches = {store_switches, NEEDS_VALUE, "a count such as 1 or 1@30:00"};
static const Syntax node_shape = {store_node_shape, NEEDS_VALUE, "sockets[:cores[:threads]]"};

#define DRAFT(member) offsetof(OptionsDraft, member)
#define JOB(member) DRAFT(job.member)
#define TERMS(member) JOB(terms.member)
#define REQUEST(member) JOB(request.member)

const SbatchOption sbatch_options[] = {
    {"account", 'A', &text, TERMS(account)},
    {"acctg-freq", 0, &ignored_value},
    {"array", 'a', &text, JOB(array)},
    {"autocomplete", 0, &ignored_value},
    {"batch", 0, &ignored_value},
    {"bb", 0, &ignored_value, 0, NOT_MODELLED},
    {"bbf", 0, &ignored_value, 0, NOT_MODELLED},
    {"begin", 'b', &text, JOB(begin)},
    {"bell", 0, &ignored, 0, SALLOC_ONLY},
    {"chdir", 'D', &ignored_value},
    {"cluster", 0, &ignored_value},
    {"cluster-constraint", 0, &ignored_value},
    {"clusters", 'M', &ignored_value},
    {"comment", 0, &ignored_value},
    {"consolidate-segments", 0, &ignored, 0, NOT_MODELLED},
    {"constraint", 'C', &text, REQUEST(constraint)},
    {"container", 0, &ignored_value},
    {"container-id", 0, &ignored_value},
    {"container-type", 0, &ignored_value},
    {"context", 0, &ignored_value},
    {"contiguous", 0, &flag, REQUEST(contiguous)},
    {"core-spec", 'S', &count_or_zero, REQUEST(core_spec)},
    {"cores-per-socket", 0, &count, REQUEST(cores_per_socket)},
    {"cpu-freq", 0, &ignored_value},
    {"cpus-per-gpu", 0, &count, REQUEST(cpus_per_gpu)},
    {"cpus-per-task", 'c', &count, REQUEST(cpus_per_task)},
    {"deadline", 0, &text, JOB(deadline)},
    {"delay-boot", 0, &ignored_value},
    {"dependency", 'd', &text, TERMS(dependency)},
    {"distribution", 'm', &distribution, JOB(request)},
    {"error", 'e', &ignored_value},
    {"exclude", 'x', &text, REQUEST(exclude)},
    {"exclusive", 0, &exclusive, REQUEST(sharing)},
    {"export", 0, &ignored_value},
    {"export-file", 0, &ignored_value},
    {"external", 0, &ignored, 0, NOT_MODELLED},
    {"extra", 0, &ignored_value},
    {"extra-node-info", 'B', &node_shape, JOB(request)},
    {"get-user-env", 0, &ignored_optional},
    {"gid", 0, &ignored_value},
    {"gpu-bind", 0, &ignored_value},
    {"gpu-freq", 0, &ignored_value},
    {"gpus", 'G', &text, DRAFT(gpus)},
    {"gpus-per-node", 0, &text, DRAFT(gpus_per_node)},
    {"gpus-per-socket", 0, &text, DRAFT(gpus_per_socket)},
    {"gpus-per-task", 0, &text, DRAFT(gpus_per_task)},
    {"gres", 0, &text, DRAFT(gres)},
    {"gres-flags", 0, &gres_flags, JOB(request)},
    {"help", 'h', &ignored},
    {"hint", 0, &hint, REQUEST(hint)},
    {"hold", 'H', &flag, TERMS(hold)},
    {"ignore-pbs", 0, &ignored},
    {"immediate", 'I', &flag_optional, JOB(immediate), SALLOC_ONLY},
    {"input", 'i', &ignored_value},
    {"job-name", 'J', &text, JOB(name)},
    {"kill-command", 'K', &ignored_optional, 0, SALLOC_ONLY},
    {"kill-on-invalid-dep", 0, &ignored_value, 0, NOT_MODELLED},
    {"licenses", 'L', &text, TERMS(licenses)},
    {"mail-type", 0, &ignored_value},
    {"mail-user", 0, &ignored_value},
    {"mcs-label", 0, &ignored_value, 0, NOT_MODELLED},
    {"mem", 0, &mem, REQUEST(mem)},
    {"mem-bind", 0, &ignored_value},
    {"mem-per-cpu", 0, &mem_per_cpu, REQUEST(mem)},
    {"mem-per-gpu", 0, &mem_per_gpu, REQUEST(mem)},
    {"mem-update", 0, &ignored_value, 0, NOT_MODELLED},
    {"mincpus", 0, &count, REQUEST(min_cpus_per_node)},
    {"network", 0, &ignored_value},
    {"nice", 0, &niceness, TERMS(nice)},
    {"no-bell", 0, &ignored, 0, SALLOC_ONLY},
    {"no-kill", 'k', &ignored_optional},
    {"no-requeue", 0, &no_requeue, TERMS(requeue)},
    {"no-shell", 0, &ignored, 0, SALLOC_ONLY},
    {"nodefile", 'F', &ignored_value, 0, NOT_MODELLED},
    {"nodelist", 'w', &text, REQUEST(nodelist)},
    {"nodes", 'N', &nodes, JOB(request)},
    {"ntasks", 'n', &count, REQUEST(tasks)},
    {"ntasks-per-core", 0, &count, REQUEST(tasks_per_core)},
    {"ntasks-per-gpu", 0, &count, REQUEST(tasks_per_gpu)},
    {"ntasks-per-node", 0, &count, REQUEST(tasks_per_node)},
    {"ntasks-per-socket", 0, &count, REQUEST(tasks_per_socket)},
    {"ntasks-per-tres", 0, &count, REQUEST(tasks_per_gpu)},
    {"oom-kill-step", 0, &ignored_optional},
    {"open-mode", 0, &ignored_value},
    {"output", 'o', &ignored_value},
    {"overcommit", 'O', &flag, REQUEST(overcommit)},
    {"oversubscribe", 's', &oversubscribe, REQUEST(sharing)},
    {"parsable", 0, &ignored},
    {"partition", 'p', &text, TERMS(partition)},
    {"prefer", 0, &text, REQUEST(prefer)},
    {"priority", 0, &ignored_value, 0, NOT_MODELLED},
    {"profile", 0, &ignored_value},
    {"propagate", 0, &ignored_optional},
    {"qos", 'q', &text, TERMS(qos)},
    {"quiet", 'Q', &ignored},
    {"reboot", 0, &ignored, 0, NOT_MODELLED},
    {"requeue", 0, &requeue, TERMS(requeue)},
    {"reservation", 0, &text, TERMS(reservation)},
    {"resources", 0, &ignored_value, 0, NOT_MODELLED},
    {"resv-ports", 0, &ignored_optional},
    {"segment", 0, &count_or_zero, REQUEST(segment)},
    {"signal", 0, &ignored_value},
    {"sockets-per-node", 0, &count, REQUEST(sockets_per_node)},
    {"spread-job", 0, &flag, REQUEST(spread)},
    {"spread-segments", 0, &ignored, 0, NOT_MODELLED},
    {"stepmgr", 0, &ignored},
    {"switches", 0, &switches, JOB(request)},
    {"tasks-per-node", 0, &count, REQUEST(tasks_per_node)},
    {"test-only", 0, &ignored, 0, NOT_MODELLED},
    {"thread-spec", 0, &count, REQUEST(thread_spec)},
    {"threads-per-core", 0, &count, REQUEST(threads_per_core)},
    {"time", 't', &limit, JOB(limit_s)},
    {"time-min", 0, &limit, TERMS(min_limit_s)},
    {"tmp", 0, &size, REQUEST(tmp_mb)},
    {"tres-bind", 0, &ignored_value},
    {"tres-per-task", 0, &text, DRAFT(tres_per_task)},
    {"uid", 0, &text, TERMS(user)},
    {"usage", 0, &ignored},
    {"use-min-nodes", 0, &flag, REQUEST(use_min_nodes)},
    {"verbose", 'v', &ignored},
    {"version", 'V', &ignored},
    {"wait", 'W', &ignored},
    {"wait-all-nodes", 0, &ignored_value},
    {"wckey", 0, &ignored_value},
    {"wrap", 0, &ignored_value},
    {0},
};
