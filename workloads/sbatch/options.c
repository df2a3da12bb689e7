/* The rules are getopt_long's, which cannot be called here: it keeps global state. */
#include "workloads/sbatch/options.h"

#include "text/units.h"
#include "workloads/sbatch/table.h"
#include "workloads/sbatch/values.h"

#include <string.h>

enum { MAX_COMPONENTS = 128 };

typedef struct {
    const char *const *next; /* word */
    OptionsDraft draft;
    GPtrArray *given; /* the SbatchOptions of this component */
    Notes *notes;
} Scan;

static const SbatchOption *find_letter(char letter, GError **error)
{
    for (const SbatchOption *option = sbatch_options; option->name; option++)
        if (option->letter == letter)
            return option;
    fail(error, "invalid option -%c", g_ascii_isgraph(letter) ? letter : '?');
    return NULL;
}

/* Any unique beginning of a name will do. salloc's own options yield to sbatch's. */
static const SbatchOption *find_name(const char *name, int length, GError **error)
{
    const SbatchOption *found = NULL, *rival = NULL;
    for (const SbatchOption *option = sbatch_options; option->name; option++) {
        if (*option->name != *name || strncmp(option->name, name, length) != 0)
            continue;
        if (!option->name[length])
            return option;
        if (!found || found->standing == SALLOC_ONLY)
            found = option;
        else if (option->standing != SALLOC_ONLY)
            rival = option;
    }
    if (!found)
        fail(error, "unrecognized option --%.*s", MIN(length, 60), name);
    else if (rival)
        fail(error, "option --%.*s is ambiguous: it could be --%s or --%s", length, name,
             found->name, rival->name);
    return rival ? NULL : found;
}

static bool apply(Scan *scan, const SbatchOption *option, const char *value, GError **error)
{
    const Syntax *syntax = option->syntax;
    if (syntax->arity == NO_VALUE && value)
        return fail(error, "option --%s takes no value", option->name);
    if (syntax->arity == NEEDS_VALUE && !value) {
        if (!*scan->next)
            return fail(error, "option --%s needs a value", option->name);
        value = *scan->next++;
    }
    if (!syntax->store(G_STRUCT_MEMBER_P(&scan->draft, option->field), value))
        return fail(error, "invalid --%s specification \"%.60s\": expected %s", option->name, value,
                    syntax->expected);
    if (option->standing == NOT_MODELLED && scan->notes)
        notes_add(scan->notes, NOTE_NOT_MODELLED, "the sbatch option --%s", option->name);
    if (option->letter == 'N' && value && strpbrk(value, ",:") && scan->notes)
        notes_add(scan->notes, NOTE_NOT_MODELLED,
                  "a list of sizes in --nodes, but for its least and most");
    if (!g_ptr_array_find(scan->given, option, NULL))
        g_ptr_array_add(scan->given, (void *)option);
    return true;
}

static bool read_long(Scan *scan, const char *word, GError **error)
{
    const char *end = strchrnul(word, '=');
    const SbatchOption *option = find_name(word, (int)(end - word), error);
    return option && apply(scan, option, *end ? end + 1 : NULL, error);
}

/* Flags may run together; the first letter that takes a value takes the rest of the word. */
static bool read_letters(Scan *scan, const char *letters, GError **error)
{
    while (*letters) {
        const SbatchOption *option = find_letter(*letters++, error);
        if (option && option->syntax->arity != NO_VALUE)
            return apply(scan, option, *letters ? letters : NULL, error);
        if (!option || !apply(scan, option, NULL, error))
            return false;
    }
    return true;
}

static bool read_options(Scan *scan, GError **error)
{
    while (*scan->next && (*scan->next)[0] == '-' && (*scan->next)[1]) {
        const char *word = *scan->next++;
        if (g_str_equal(word, "--"))
            break;
        if (!(word[1] == '-' ? read_long(scan, word + 2, error)
                             : read_letters(scan, word + 1, error)))
            return false;
    }
    return true;
}

static bool was_given(const Scan *scan, const char *name)
{
    for (guint i = 0; i < scan->given->len; i++)
        if (g_str_equal(((const SbatchOption *)scan->given->pdata[i])->name, name))
            return true;
    return false;
}

/* --tres-per-task=cpu=4,gres/gpu=1 is another way to write -c and --gpus-per-task. */
static bool add_tres_per_task(Scan *scan, GError **error)
{
    Request *request = &scan->draft.job.request;
    g_auto(GStrv) items = g_strsplit(scan->draft.tres_per_task, ",", -1);
    for (char **item = items; *item; item++) {
        int64_t cpus;
        if (g_str_has_prefix(*item, "cpu") && (*item)[3] &&
            parse_integer(*item + 4, 1, UINT16_MAX, &cpus)) {
            if (was_given(scan, "cpus-per-task") && request->cpus_per_task != cpus)
                return fail(error, "--cpus-per-task and --tres-per-task=%s differ", *item);
            request->cpus_per_task = (int)cpus;
        } else if (g_str_has_prefix(*item, "license")) {
            if (scan->notes)
                notes_add(scan->notes, NOTE_NOT_MODELLED, "licenses in --tres-per-task");
        } else if (!g_str_has_prefix(*item, "gres") ||
                   !gres_parse(request, *item, NULL, offsetof(GresRequest, per_task))) {
            return fail(
                error, "invalid TRES for --tres-per-task: \"%.60s\"; expected cpu=N or gres/NAME=N",
                *item);
        }
    }
    return true;
}

static bool add_gres(Scan *scan, GError **error)
{
    OptionsDraft *draft = &scan->draft;
    const struct {
        const char *option, *list, *name;
        size_t basis;
    } lists[] = {
        {"gpus", draft->gpus, "gpu", offsetof(GresRequest, per_job)},
        {"gpus-per-node", draft->gpus_per_node, "gpu", offsetof(GresRequest, per_node)},
        {"gres", draft->gres, NULL, offsetof(GresRequest, per_node)},
        {"gpus-per-socket", draft->gpus_per_socket, "gpu", offsetof(GresRequest, per_socket)},
        {"gpus-per-task", draft->gpus_per_task, "gpu", offsetof(GresRequest, per_task)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (lists[i].list &&
            !gres_parse(&draft->job.request, lists[i].list, lists[i].name, lists[i].basis))
            return fail(
                error, "invalid --%s specification \"%.60s\": expected up to %d of %s[type:]count",
                lists[i].option, lists[i].list, MAX_GRES_REQUESTS, lists[i].name ? "" : "name:");
    return !draft->tres_per_task || add_tres_per_task(scan, error);
}

static bool check_rivals(const Scan *scan, GError **error)
{
    static const char *const rivals[][2] = {
        {"mem", "mem-per-cpu"},
        {"mem", "mem-per-gpu"},
        {"mem-per-cpu", "mem-per-gpu"},
        {"exclusive", "oversubscribe"},
        {"core-spec", "thread-spec"},
        {"ntasks-per-gpu", "tres-per-task"},
        {"ntasks-per-gpu", "gpus-per-task"},
        {"ntasks-per-gpu", "gpus-per-socket"},
        {"ntasks-per-gpu", "ntasks-per-node"},
        {"bb", "bbf"},
        {"quiet", "verbose"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++)
        if (was_given(scan, rivals[i][0]) && was_given(scan, rivals[i][1]))
            return fail(error, "--%s and --%s are mutually exclusive", rivals[i][0], rivals[i][1]);
    const OptionsDraft *draft = &scan->draft;
    if (draft->job.request.cpus_per_task && draft->job.request.cpus_per_gpu)
        return fail(error, "--cpus-per-task and --cpus-per-gpu are mutually exclusive");
    if (draft->gpus_per_node && draft->gres &&
        (g_str_has_prefix(draft->gres, "gpu") || strstr(draft->gres, ",gpu")))
        return fail(error, "--gpus-per-node and --gres=gpu are mutually exclusive");
    return true;
}

static bool has_shared_gres_per_task(const Request *request)
{
    for (const GresRequest *gres = request->gres; gres < request->gres + request->gres_count;
         gres++)
        if (gres->per_task && (g_str_equal(gres->name, "shard") || g_str_equal(gres->name, "mps")))
            return true;
    return false;
}

static bool check_shape(const Request *request, GError **error)
{
    int nodes = request->min_nodes;
    if (request->threads_per_core && request->tasks_per_core > request->threads_per_core)
        return fail(error, "--ntasks-per-core cannot be more than --threads-per-core");
    if (request->segment && nodes > request->segment && nodes % request->segment)
        return fail(error, "%d nodes cannot be divided into segments of %d", nodes,
                    request->segment);
    if (request->over_nodes == DIST_ARBITRARY && (nodes || !request->nodelist))
        return fail(error, "--distribution=arbitrary needs --nodelist, and no --nodes");
    if (request->plane_size && nodes > 1 &&
        (int64_t)(nodes - 1) * request->plane_size >= MAX(request->tasks, 1))
        return fail(error, "too few tasks for planes of %d on %d nodes", request->plane_size,
                    nodes);
    if (request->one_task_per_sharing && !has_shared_gres_per_task(request))
        return fail(error,
                    "--gres-flags=one-task-per-sharing needs a shared GRES in --tres-per-task");
    return true;
}

/* An option that states the node's shape outright silences the hint. */
static void settle_hint(Scan *scan)
{
    Request *request = &scan->draft.job.request;
    if (request->tasks_per_core || request->sockets_per_node || request->cores_per_socket ||
        request->threads_per_core || was_given(scan, "extra-node-info"))
        request->hint = HINT_NONE;
}

static bool read_component(Scan *scan, GError **error)
{
    if (!read_options(scan, error) || !add_gres(scan, error) || !check_rivals(scan, error))
        return false;
    settle_hint(scan);
    return check_shape(&scan->draft.job.request, error);
}

/* A component inherits its terms, times, --mem and --exclude from the one before. */
static void begin_next_component(Scan *scan)
{
    JobOptions job = scan->draft.job;
    job.request = (Request){.exclude = job.request.exclude};
    if (scan->draft.job.request.mem.basis == MEM_PER_NODE)
        job.request.mem = scan->draft.job.request.mem;
    job.terms.partition = job.terms.licenses = NULL;
    scan->draft = (OptionsDraft){.job = job};
    g_ptr_array_set_size(scan->given, 0);
}

GArray *sbatch_parse(const char *const *words, const char *const **rest, Notes *notes,
                     GError **error)
{
    g_autoptr(GPtrArray) given = g_ptr_array_sized_new(16);
    g_autoptr(GArray) components = g_array_new(false, false, sizeof(JobOptions));
    Scan scan = {.next = words, .given = given, .notes = notes};
    for (; read_component(&scan, error); scan.next++) {
        g_array_append_val(components, scan.draft.job);
        if (!*scan.next || !g_str_equal(*scan.next, ":")) {
            if (rest)
                *rest = scan.next;
            return g_steal_pointer(&components);
        }
        if (components->len == MAX_COMPONENTS) {
            fail(error, "a heterogeneous job can have at most %d components", MAX_COMPONENTS);
            break;
        }
        begin_next_component(&scan);
    }
    return NULL;
}

bool sbatch_amend(JobOptions *job, const char *const *words, GError **error)
{
    g_autoptr(GPtrArray) given = g_ptr_array_new();
    Scan scan = {.next = words, .draft.job = *job, .given = given};
    if (!read_options(&scan, error))
        return false;
    if (*scan.next)
        return fail(error, "expected an sbatch option, but found \"%.60s\"", *scan.next);
    const OptionsDraft *draft = &scan.draft;
    Request *request = &scan.draft.job.request;
    if (draft->gpus || draft->gres || draft->gpus_per_node || draft->gpus_per_socket ||
        draft->gpus_per_task) {
        memset(request->gres, 0, sizeof request->gres);
        request->gres_count = 0;
    }
    if (was_given(&scan, "cpus-per-task"))
        request->cpus_per_gpu = 0;
    else if (was_given(&scan, "cpus-per-gpu"))
        request->cpus_per_task = 0;
    if (!add_gres(&scan, error))
        return false;
    *job = draft->job;
    return true;
}

JobOptions sbatch_glean(const char *const *words)
{
    g_autoptr(GPtrArray) given = g_ptr_array_new();
    Scan scan = {.next = words, .given = given};
    while (!read_options(&scan, NULL))
        continue;
    add_gres(&scan, NULL);
    settle_hint(&scan);
    return scan.draft.job;
}
