/* The hardware of nodes that the configuration no longer has. It is that of today's nearest node
 * with such a name, except where an event or the jobs that ran there show otherwise. */
#include "sim/history/node_lines.h"

#include "configs/record.h"
#include "text/units.h"

typedef enum { CPUS, MEM_MB, GPUS, AMOUNTS } Amount;

/* A job of one node taking its amounts, or giving them back. */
typedef struct {
    Time time;
    int sign;
    const History *history;
} UsageChange;

/* The least that the record demands of a node, or of nodes that are taken to be alike. */
typedef struct {
    int64_t largest[AMOUNTS], peak[AMOUNTS]; /* of one job, and of all at a time */
    const char *gpu_type;
    GPtrArray *features, *other_gres; /* of interned names */
    GArray *steps;
} NodeMinimum;

static NodeMinimum *demands_new(void)
{
    NodeMinimum *demands = g_new(NodeMinimum, 1);
    *demands = (NodeMinimum){.features = g_ptr_array_new(),
                             .other_gres = g_ptr_array_new(),
                             .steps = g_array_new(false, false, sizeof(UsageChange))};
    return demands;
}

static void demands_free(void *data)
{
    NodeMinimum *demands = data;
    g_ptr_array_unref(demands->features);
    g_ptr_array_unref(demands->other_gres);
    g_array_unref(demands->steps);
    g_free(demands);
}

static void add_name(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, (char *)intern(name));
}

static int64_t amount_held(const History *history, Amount amount)
{
    return amount == CPUS ? history->cpus : amount == GPUS ? history->gpus : history->mem_mb;
}

/* Of alternatives, the node had the one that its model has, or else the first. */
static void add_features(NodeMinimum *demands, const char *constraint, const Node *model)
{
    g_auto(GStrv) terms = g_strsplit_set(constraint, "&,", -1);
    for (char **term = terms; *term; term++) {
        g_auto(GStrv) choices = g_strsplit(g_strdelimit(*term, "[]()", ' '), "|", -1);
        const char *chosen = NULL;
        for (char **choice = choices; *choice; choice++) {
            (*choice)[strcspn(*choice, "*")] = '\0';
            if (*g_strstrip(*choice) && **choice != '!' &&
                (!chosen || (model && g_strv_contains(model->features, *choice))))
                chosen = *choice;
        }
        if (chosen)
            add_name(demands->features, chosen);
    }
}

static void add_request(NodeMinimum *demands, const Request *request, const Node *model)
{
    for (int i = 0; i < request->gres_count; i++) {
        const GresRequest *gres = &request->gres[i];
        if (is_gpu(gres->name)) {
            demands->gpu_type = gres->type ? gres->type : demands->gpu_type;
            demands->largest[GPUS] = MAX(demands->largest[GPUS], MAX(gres->per_node, 1));
        } else {
            add_name(demands->other_gres, gres->name);
        }
    }
    if (request->constraint)
        add_features(demands, request->constraint, model);
}

/* The least that a retired node gave this job, if today's nodes among its own gave all they had. */
static int64_t least_share(const History *history, const GPtrArray *nodes, Amount amount)
{
    int64_t rest = amount_held(history, amount), sharers = nodes->len;
    EACH (const PastNode, node, nodes)
        if (node->today && amount != MEM_MB) {
            rest -= amount == CPUS ? node->today->kind->cpus : node->today->kind->gpus;
            sharers--;
        }
    return rest > 0 && sharers ? (rest + sharers - 1) / sharers : 0;
}

static void add_attempt(GHashTable *by_node, const Job *job, const History *history,
                        const GPtrArray *nodes)
{
    int64_t shares[AMOUNTS];
    for (Amount amount = 0; amount < AMOUNTS; amount++)
        shares[amount] = least_share(history, nodes, amount);
    EACH (const PastNode, node, nodes) {
        NodeMinimum *demands = g_hash_table_lookup(by_node, node);
        if (!demands)
            continue;
        for (Amount amount = 0; amount < AMOUNTS; amount++)
            demands->largest[amount] = MAX(demands->largest[amount], shares[amount]);
        add_request(demands, job->request, node->model);
        UsageChange steps[] = {{history->start, 1, history}, {history->end, -1, history}};
        if (nodes->len == 1 && history->end > history->start && history->end != TIME_NEVER)
            g_array_append_vals(demands->steps, steps, G_N_ELEMENTS(steps));
    }
}

static GPtrArray *nodes_if_any_retired(const PastNodes *past, const char *hostlist)
{
    GPtrArray *nodes = past_nodes_named(past, hostlist);
    EACH (const PastNode, node, nodes)
        if (node->is_retired)
            return nodes;
    g_ptr_array_set_size(nodes, 0);
    return nodes;
}

static void add_jobs(const Amendments *amendments, GHashTable *by_node)
{
    g_autoptr(GHashTable) lists =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    EACH_JOB (job, amendments->trace)
        EACH_ATTEMPT (at, job) {
            const char *list = at.history->nodelist;
            if (!list || at.history->start == TIME_NEVER)
                continue;
            GPtrArray *nodes = g_hash_table_lookup(lists, list);
            if (!nodes)
                g_hash_table_insert(lists, (char *)list,
                                    nodes = nodes_if_any_retired(amendments->past, list));
            if (nodes->len)
                add_attempt(by_node, job, at.history, nodes);
        }
}

static int ends_first(const void *first, const void *second)
{
    const UsageChange *a = first, *b = second;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time) : a->sign - b->sign;
}

static void merge_demands(NodeMinimum *all, NodeMinimum *own)
{
    g_array_sort(own->steps, ends_first);
    for (Amount amount = 0; amount < AMOUNTS; amount++) {
        all->largest[amount] = MAX(all->largest[amount], own->largest[amount]);
        all->peak[amount] = MAX(all->peak[amount], own->largest[amount]);
        int64_t held = 0;
        EACH_VALUE (UsageChange, step, own->steps) {
            held += step->sign * amount_held(step->history, amount);
            all->peak[amount] = MAX(all->peak[amount], held);
        }
    }
    all->gpu_type = own->gpu_type;
    EACH (const char, name, own->features)
        add_name(all->features, name);
    EACH (const char, name, own->other_gres)
        add_name(all->other_gres, name);
}

/* Of "cpu=64,mem=500G,gres/gpu=4"; 0 if it is not told. */
static int64_t amount_told(const char *tres, Amount amount)
{
    static const char *const names[] = {"cpu=", "mem=", "gres/gpu="};
    g_auto(GStrv) items = split_list(tres ? tres : "");
    int64_t told = 0;
    for (char **item = items; *item; item++)
        if (g_str_has_prefix(*item, names[amount]) &&
            !(amount == MEM_MB ? parse_megabytes : parse_count)(*item + strlen(names[amount]),
                                                                &told))
            return 0;
    return told;
}

static int64_t amount_of_kind(const NodeKind *kind, Amount amount)
{
    return amount == CPUS ? kind->cpus : amount == GPUS ? kind->gpus : kind->mem_mb;
}

static int64_t choose_amount(const PastNode *node, const NodeMinimum *demands, Amount amount)
{
    int64_t told = amount_told(node->tres, amount);
    if (told)
        return MAX(told, demands->largest[amount]);
    int64_t modelled = node->model ? amount_of_kind(node->model->kind, amount) : -1;
    return modelled >= demands->largest[amount] ? modelled : demands->peak[amount];
}

static int64_t most_memory_per_cpu(const Cluster *cluster)
{
    int64_t most = 1;
    for (int i = 0; i < cluster->kind_count; i++)
        most = MAX(most, cluster->kinds[i].mem_mb / cluster->kinds[i].cpus);
    return most;
}

static bool has_gres(const NodeKind *kind, const char *name, const char *type)
{
    for (int i = 0; kind && i < kind->unit_count; i++)
        if (g_str_equal(kind->units[i].name, name) && (!type || kind->units[i].type == type))
            return true;
    return false;
}

/* Nothing tells how much there was of another resource than GPUs, so there is plenty. */
static char *describe_gres(const PastNode *node, const NodeMinimum *demands)
{
    const NodeKind *like = node->model ? node->model->kind : NULL;
    int64_t gpus = MIN(choose_amount(node, demands, GPUS), MAX_GRES_UNITS / 2);
    const char *type = demands->gpu_type;
    bool fits = like && gpus == like->gpus && (!type || has_gres(like, "gpu", type));
    EACH (const char, name, demands->other_gres)
        fits &= has_gres(like, name, NULL);
    GString *gres = g_string_new(NULL);
    if (fits && like->unit_count)
        append_gres_of_kind(gres, like, 0);
    else if (gpus)
        append_gres(gres, "gpu", type, gpus);
    EACH (const char, name, demands->other_gres)
        if (!fits)
            append_gres(gres, name, NULL, word_among(name, "shard mps") ? gpus * 100 : INT32_MAX);
    return g_string_free(gres, false);
}

static char *describe_features(const Node *model, const NodeMinimum *demands)
{
    g_autoptr(GString) asked = g_string_new(NULL);
    bool fits = model;
    EACH (const char, name, demands->features) {
        fits = fits && g_strv_contains(model->features, name);
        g_string_append_printf(asked, "%s%s", asked->len ? "," : "", name);
    }
    return fits ? g_strjoinv(",", (char **)model->features) : g_strdup(asked->str);
}

static NodeKind choose_shape(const NodeKind *like, int64_t wanted_cpus)
{
    if (like && like->cpus == wanted_cpus)
        return *like;
    int cpus = (int)CLAMP(wanted_cpus, 1, MAX_CORES);
    int threads = like && cpus % kind_cpus_per_core(like) == 0 ? kind_cpus_per_core(like) : 1;
    int sockets = cpus / threads % 2 ? 1 : 2;
    return (NodeKind){.cpus = cpus,
                      .sockets = sockets,
                      .cores_per_socket = cpus / threads / sockets,
                      .threads_per_core = threads};
}

/* In full, so that the line holds even where a proposal has removed the model. */
static char *describe(Amendments *amendments, const PastNode *node, const NodeMinimum *demands)
{
    const Node *model = node->model;
    NodeKind kind = choose_shape(model ? model->kind : NULL, choose_amount(node, demands, CPUS));
    int64_t mem_mb = choose_amount(node, demands, MEM_MB);
    if (!model && !amount_told(node->tres, MEM_MB))
        mem_mb = MAX(mem_mb, kind.cpus * most_memory_per_cpu(&amendments->site->cluster));
    g_autofree char *gres = describe_gres(node, demands),
                    *features = describe_features(model, demands);
    GString *line = g_string_new(NULL);
    g_string_printf(
        line,
        " CPUs=%d Sockets=%d CoresPerSocket=%d ThreadsPerCore=%d RealMemory=%" G_GINT64_FORMAT,
        kind.cpus, kind.sockets, kind.cores_per_socket, kind.threads_per_core, mem_mb);
    if (kind.cores && kind_count_cores(&kind, &kind.spec_cores))
        g_string_append_printf(line, " CoreSpecCount=%d",
                               kind_count_cores(&kind, &kind.spec_cores));
    if (model && model->weight != 1)
        g_string_append_printf(line, " Weight=%u", model->weight);
    if (*gres)
        g_string_append_printf(line, " Gres=%s", amend_name(amendments, gres));
    if (*features)
        g_string_append_printf(line, " Features=%s", amend_name(amendments, features));
    return g_string_free(line, false);
}

static bool is_unlike(const Node *model, const NodeMinimum *demands)
{
    bool fits = model && (!demands->gpu_type || has_gres(model->kind, "gpu", demands->gpu_type));
    for (Amount amount = 0; amount < AMOUNTS; amount++)
        fits = fits && demands->largest[amount] <= amount_of_kind(model->kind, amount);
    EACH (const char, name, demands->other_gres)
        fits = fits && has_gres(model->kind, name, NULL);
    EACH (const char, name, demands->features)
        fits = fits && g_strv_contains(model->features, name);
    return !fits;
}

/* Equal for nodes of which the evidence can be pooled. */
static char *key_of_alike(const PastNode *node, const NodeMinimum *own)
{
    return g_strdup_printf("%.*s %d %s %d %s", (int)name_stem_length(node->name), node->name,
                           node->model ? node->model->line : -1, node->tres ? node->tres : "",
                           own->largest[GPUS] > 0, own->gpu_type ? own->gpu_type : "");
}

static void write_retired(Amendments *amendments, GHashTable *by_node)
{
    g_autoptr(GHashTable) by_key =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, demands_free);
    g_autoptr(GHashTable) pooled = g_hash_table_new(NULL, NULL);
    EACH (PastNode, node, amendments->past->nodes) {
        NodeMinimum *own = g_hash_table_lookup(by_node, node);
        if (!own)
            continue;
        g_autofree char *key = key_of_alike(node, own);
        NodeMinimum *all = g_hash_table_lookup(by_key, key);
        if (!all)
            g_hash_table_insert(by_key, g_steal_pointer(&key), all = demands_new());
        merge_demands(all, own);
        g_hash_table_insert(pooled, node, all);
    }
    NodeLines *told = node_lines_new(amendments), *alike = node_lines_new(amendments),
              *guessed = node_lines_new(amendments);
    EACH (PastNode, node, amendments->past->nodes)
        if (node->is_retired) {
            const NodeMinimum *demands = g_hash_table_lookup(pooled, node);
            g_autofree char *settings = describe(amendments, node, demands);
            node->is_unlike = is_unlike(node->model, demands);
            node_lines_add(node->tres    ? told
                           : node->model ? alike
                                         : guessed,
                           "AddNodes=", node->name, settings);
        }
    node_lines_finish(told, NOTE_ASSUMED, "retired since; they had the TRES of their events");
    node_lines_finish(alike, NOTE_DOUBT,
                      "retired since, and taken to be like today's nodes of such a name; define "
                      "them in slurm.conf if they were not");
    node_lines_finish(guessed, NOTE_DOUBT,
                      "retired since, and taken to be only as large as their jobs show; define "
                      "them in slurm.conf if they were larger");
}

static void note_left_out(Amendments *amendments)
{
    NodeLines *lines = node_lines_new(amendments);
    EACH (const PastNode, node, amendments->past->nodes)
        if (node->attempts.count && !node->is_retired &&
            !site_defines_node(amendments->site, node->name))
            node_lines_add(lines, "", node->name, "");
    node_lines_finish(lines, NOTE_DOUBT,
                      amendments->past->is_foreign
                          ? "the recorded jobs ran on these and on no node of the configuration, "
                            "which is taken to describe the same cluster by other names"
                          : "ran recorded jobs and were still in the cluster when it was exported, "
                            "but slurm.conf lacks them, so the replay does without");
}

void amend_retired_nodes(Amendments *amendments)
{
    g_autoptr(GHashTable) by_node = g_hash_table_new_full(NULL, NULL, NULL, demands_free);
    EACH (PastNode, node, amendments->past->nodes)
        if (node->is_retired)
            g_hash_table_insert(by_node, node, demands_new());
    if (g_hash_table_size(by_node)) {
        add_jobs(amendments, by_node);
        write_retired(amendments, by_node);
    }
    note_left_out(amendments);
}
